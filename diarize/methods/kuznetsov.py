"""After Kuznetsov et al. (2016), reconstructed: a learned style function and an HMM.

Chosen here: two neighbours a side; features standardised in the document; 100 LightGBM trees of
depth 4, trained on the bench's other folds and not on PAN 2011; a threshold from inner folds. The
HMM runs on the style function and may leave a state unused. Cluster discrepancy is the
Calinski-Harabasz ratio.
"""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from hmmlearn.hmm import GaussianHMM
from numpy.typing import NDArray
from sklearn.metrics import calinski_harabasz_score

from diarize.features.habits import count_habits
from diarize.features.relational import RELATIONAL_VIEWS, relational_percentiles
from diarize.features.syntax import tag_rates
from diarize.features.table import Table
from diarize.methods.base import (
    UNTAGGED,
    LabellingInput,
    Labels,
    Tunable,
    all_but_main,
    standardised,
)
from diarize.models.scorer import Scorer
from diarize.text.annotation import Annotator

_NEIGHBOURS = 2
_THRESHOLDS = tuple(np.round(np.arange(0.04, 0.62, 0.02), 2).tolist())
_LENGTHS = ("sentence length", "word length")
_PUNCTUATION = ("commas", "semicolons", "colons", "question marks", "exclamation marks", "hyphens")
_UNTAGGED_CLASSES = (
    *("articles", "third person", "prepositions", "coordinators", "subordinators", "numbers"),
    *("capitalised words", "words ending in -ly", "words ending in -ing", "words ending in -ed"),
)
_SHIPPED_UNTAGGED = (
    "Its shipped trees were trained without a tagger, so the annotator is not used. "
    "evaluation.compare trains them with one."
)

# hmmlearn logs a warning whenever a short text has fewer sentences than the model parameters.
logging.getLogger("hmmlearn").addHandler(logging.NullHandler())


def _features(inputs: LabellingInput, tagged: bool) -> Table:
    units, habits = inputs.units, count_habits(inputs.units)
    rates = dict(zip(habits.names, habits.rates().T, strict=True))
    own = relational_percentiles({view: units.counts(view) for view in RELATIONAL_VIEWS})
    own = {name: values for name, values in own.items() if "%" in name}
    own |= {name: rates[name] for name in _LENGTHS + _PUNCTUATION} | {"size": inputs.lengths}
    if tagged and inputs.annotation:
        own |= {name: found / units.words for name, found in tag_rates(inputs.annotation).items()}
    else:
        own |= {name: rates[name] for name in _UNTAGGED_CLASSES}
    rows = np.arange(len(inputs))
    columns = {
        f"{name}, {shift:+}": values[(rows + shift).clip(0, rows[-1])]
        for name, values in zip(own, map(standardised, own.values()), strict=True)
        for shift in range(-_NEIGHBOURS, _NEIGHBOURS + 1)
    }
    return Table.of(columns, len(rows))


def _decode(style: NDArray, k: int) -> Labels:
    """A Gaussian HMM with no prior for staying, started on k quantiles."""
    # The priors only keep a state that is never visited from dividing by zero.
    hmm = GaussianHMM(
        k,
        init_params="",
        transmat_prior=1.01,
        startprob_prior=1.01,
        means_weight=0.01,
        covars_weight=2,
        implementation="log",
    )
    hmm.n_features, hmm.startprob_ = 1, np.full(k, 1 / k)
    hmm.transmat_ = 0.9 * np.eye(k) + 0.1 / k
    hmm.means_ = np.quantile(style, (np.arange(k) + 0.5) / k)[:, None]
    hmm.covars_ = np.ones((k, 1))
    # hmmlearn assigns to `ndarray.shape`, which NumPy 2.5 deprecates.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return hmm.fit(style[:, None]).predict(style[:, None])


def discrepancy(style: NDArray, labels: Labels) -> float:
    """The Calinski-Harabasz ratio, or 0 where it is not defined."""
    is_defined = 1 < len(set(labels)) < len(style)
    return float(calinski_harabasz_score(style[:, None], labels)) if is_defined else 0.0


@dataclass(frozen=True)
class Kuznetsov(Tunable):
    description = "after Kuznetsov et al. 2016, reconstructed"
    parameter = "threshold"

    trees: Scorer | None = field(default=None, repr=False)
    tagged: bool = False

    def notes(self, annotator: Annotator | None) -> tuple[str, ...]:
        if annotator is None:
            return (UNTAGGED,)
        return (_SHIPPED_UNTAGGED,) if self.trees and not self.tagged else ()

    def _table(self, inputs: LabellingInput) -> Table:
        return inputs.cached(f"kuznetsov {self.tagged}", lambda q: _features(q, self.tagged))

    def trained(self, examples: Sequence[tuple[LabellingInput, Labels]]) -> "Kuznetsov":
        """`examples` hold the true author of each sentence."""
        method = replace(self, tagged=examples[0][0].annotator is not None)
        table = Table.stacked([method._table(inputs) for inputs, _ in examples])
        foreign = np.concatenate([all_but_main(truth, q.lengths) for q, truth in examples])
        trees = Scorer.fit(table, foreign, rounds=100, seed=examples[0][0].seed, max_depth=4)
        return replace(method, trees=trees)

    def candidates(self, task: str) -> Sequence[float]:
        return _THRESHOLDS if task == "intrusions" else ()

    def labels_at(self, inputs: LabellingInput, thresholds: Sequence[float]) -> list[Labels]:
        assert self.trees is not None
        mismatch = self.trees.probabilities(self._table(inputs))
        if inputs.task == "intrusions":
            return [(mismatch > threshold).astype(np.int64) for threshold in thresholds]
        inputs.refuse_if_long("it fits HMMs of up to 20 states to single sentences")
        style, most = standardised(mismatch), min(inputs.most, len(inputs))
        if most == 1:
            return [np.zeros(len(inputs), dtype=np.int64)]
        fits = [_decode(style, k) for k in range(max(inputs.fewest, 2), most + 1)]
        return [max(fits, key=lambda labels: discrepancy(style, labels))]
