"""Labelled documents during training, with their truth mapped to sentences and blocks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.folds import grouped_folds
from diarize.datasets.problem import Problem
from diarize.errors import InputError
from diarize.features.matrices import one_hot
from diarize.models.core import Core
from diarize.models.encoders import Encoders
from diarize.network.model import Network
from diarize.pipeline.analysis import Analysis, encoded_analysis
from diarize.text.annotation import resolve_annotator
from diarize.text.document import Document, prepare
from diarize.training.embedding_cache import with_disk_cache
from diarize.training.progress import ProgressBar, no_progress_bar

N_FOLDS = 3
# The mix of documents for which probabilities are calibrated: seven in ten have one author.
KIND_PRIORS = {"honest": 0.59, "shifted": 0.09, "patched": 0.02, "intruded": 0.05, "mixed": 0.25}
# One document in this many is read as of unknown language, so that the scorer handles those too.
_UNKNOWN_LANGUAGE_EVERY = 32


@dataclass(eq=False)
class Example:
    """A labelled document and its analysis.

    Attributes:
        problem: The text and its truth.
        document: The prepared text.
        analysis: Its scores, by the model in training.
        fold: Its cross-validation fold.
        weight: Its weight under KIND_PRIORS.
        could_have_more: False if its corpus has too few writers for it to have had a further one.
    """

    problem: Problem
    document: Document
    analysis: Analysis
    fold: int
    weight: float
    could_have_more: bool = True

    def release(self) -> None:
        """Free the arrays that the comparison of blocks keeps, which are the largest."""
        if "blocks" in vars(self.analysis):
            vars(self.analysis.blocks).pop("encoded", None)

    def _intervals(self, borders: list[int]) -> NDArray[np.int64]:
        middles = [sum(self.document.sentences[index]) / 2 for index in self.document.judged]
        return np.searchsorted(borders, middles)

    @cached_property
    def authors(self) -> NDArray[np.int64]:
        """The true author of each judged sentence, numbered from 0."""
        truth = self.problem.truth or ()
        turns = self._intervals([turn.start for turn in truth[1:]])
        return np.unique(np.array([turn.author for turn in truth])[turns], return_inverse=True)[1]

    @property
    def n_authors(self) -> int:
        """The number of authors with a judged sentence."""
        return int(self.authors.max()) + 1

    @property
    def is_foreign(self) -> NDArray[np.bool_]:
        """Whether each sentence is by someone other than the main author."""
        return self.authors != np.bincount(self.authors, self.analysis.sentences.words).argmax()

    @property
    def labels_returning_authors(self) -> bool:
        """False for breach problems, whose truth gives only the borders."""
        return self.problem.task != "breaches"

    @property
    def labels_all_authors(self) -> bool:
        """False also for PAN's Task A, whose truth does not tell intruders apart."""
        return self.problem.task == "diarization" or bool(self.problem.kind)

    @property
    def seams(self) -> NDArray[np.bool_]:
        """For each gap, whether the author or the source text changes."""
        sources = self._intervals(list(self.problem.seams))
        return (np.diff(self.authors) != 0) | (np.diff(sources) != 0)

    @cached_property
    def mixture(self) -> NDArray[np.float64]:
        """Blocks by authors: each one's share of the block."""
        blocks = self.analysis.blocks
        return np.column_stack([blocks.mean(own) for own in one_hot(self.authors)])


def require_truth(problems: Sequence[Problem]) -> None:
    """Raise `InputError` if one of `problems` is unlabelled."""
    if missing := [problem.name for problem in problems if not problem.truth]:
        raise InputError(f"training needs the truth of every document, and {missing[0]} has none")


def _weights(problems: Sequence[Problem]) -> list[float]:
    """Weight each corpus by its texts with several authors, and each kind in it by KIND_PRIORS."""
    sizes = Counter((problem.kind, problem.corpus) for problem in problems)
    spliced = Counter(p.corpus for p in problems if p.kind in ("intruded", "mixed"))
    return [
        KIND_PRIORS.get(p.kind, 1) * (spliced[p.corpus] + 1) / sizes[p.kind, p.corpus]
        if p.kind
        else 1
        for p in problems
    ]


def folds_of(problems: Sequence[Problem], seed: int) -> list[int]:
    """Assign each problem a fold, keeping groups together. Raise `InputError` for one group."""
    groups = [problem.group or problem.name for problem in problems]
    if len(set(groups)) < 2:
        raise InputError(
            "training needs two or more groups that share no author, as `splice --folds 2` makes"
        )
    return grouped_folds(groups, min(N_FOLDS, len(set(groups))), seed=seed).tolist()


def make_examples(
    problems: Sequence[Problem],
    core: Core,
    *,
    prose_only: bool,
    keep_lines: bool = False,
    networks: Mapping[str, Network] | None = None,
    kind: type[Analysis] = Analysis,
    annotator: Any = None,
    encoders: Encoders | None = None,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> list[Example]:
    """Prepare and encode labelled documents. Those of under two sentences are left out.

    Args:
        problems: The documents with their truth.
        core: The parts in training, which every example's analysis shares.
        prose_only: Whether headings, quotations and the like are set aside.
        keep_lines: Whether each line is a paragraph however it ends.
        networks: By group, a network to encode it with whose backgrounds have not seen it.
        kind: The class of the analyses.
        annotator: "stanza" or a folder of its models, for features of syntax.
        encoders: Adapters whose embeddings become features.
        seed: Seeds the folds.
        progress: Wraps the loop over the documents.

    Raises:
        InputError: A document has no truth or cannot be read, or there is only one group.
    """
    require_truth(problems)
    annotator_for = cache(lambda language: resolve_annotator(annotator, language))
    entries = list(zip(problems, folds_of(problems, seed), _weights(problems), strict=True))
    examples = []
    for index, (problem, fold, weight) in enumerate(progress(entries, "Reading"), 1):
        try:
            document = prepare(
                problem.text,
                language=problem.language,
                prose_only=prose_only,
                keep_lines=keep_lines,
            )
        except InputError as error:
            raise InputError(f"{problem.name}: {error}") from error
        if len(document.prose) < 2:
            continue
        language = document.language
        embeddings = with_disk_cache(encoders).embed(document.prose, language) if encoders else None
        if index % _UNKNOWN_LANGUAGE_EVERY == 0 and annotator is None:
            document = replace(document, language="und")
        own = replace(core, network=(networks or {}).get(problem.group, core.network))
        analysis = encoded_analysis(document, own, annotator_for(language), embeddings, kind)
        analysis.core = core
        # The tokens are the largest part of an analysis, and training has no further use for them.
        del vars(analysis.units)["tokens"]
        vars(analysis.units).pop("characters", None)
        examples.append(Example(problem, document, analysis, fold, weight))
    if not examples:
        raise InputError("no training document has two sentences or more")
    return examples
