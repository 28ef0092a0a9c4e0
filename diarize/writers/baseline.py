"""A plain classifier of pairs over counted measures, for the published method that needs one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.writers.grouping import Pairs
from diarize.writers.model import AnyLinkingModel, LinkingModel
from diarize.writers.profiles import Indices, Prose, profile
from diarize.writers.scores import Scorer, score_against

_VIEWS = ("vocabulary: content words", "phrasing: masked words", "phrasing: masked pairs")
_FEATURES = ("habits", *_VIEWS)


def baseline_table(scorer: Scorer) -> Table:
    """For every pair in row order, its measures as standard scores within the collection."""

    def measure(first: Indices, second: Indices) -> NDArray[np.float32]:
        measures = scorer.measures(first, second)
        habits = measures.values[:, [name.startswith("habit:") for name in measures.names]]
        return np.column_stack([habits.mean(axis=1), *(measures[f"{v}, cosine"] for v in _VIEWS)])

    texts = np.arange(len(scorer.profiles))
    measures = score_against(measure, texts, texts, len(_FEATURES))
    means, (first, second) = measures.sum(axis=1) / (len(texts) - 1), np.triu_indices(len(texts), 1)
    excess = measures[first, second] - means[first] - means[second] + means.mean(axis=0)
    return Table(_FEATURES, excess / (excess.std(axis=0) + 1e-6))


def baseline_links(texts: Sequence[Prose], language: str, model: AnyLinkingModel) -> Pairs:
    """Every pair of two texts or more, in row order, scored by the model's plain classifier."""
    if not isinstance(model, LinkingModel):
        return model.baseline_links(texts, language)
    scorer = model.scorer(profile(texts, language, model.network), language)
    first, second = np.triu_indices(len(texts), 1)
    return Pairs(first, second, model.baseline.probabilities(baseline_table(scorer)))
