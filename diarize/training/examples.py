"""A labelled document during training, with its truth mapped to sentences and blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.problem import Problem
from diarize.errors import InputError
from diarize.features.membership import one_hot
from diarize.legacy.analysis import Analysis
from diarize.legacy.settings import LegacySettings
from diarize.models.scorer import Scorer
from diarize.text.document import Document


@dataclass(eq=False)
class Example:
    """A labelled document and its analysis.

    Attributes:
        problem: The text and its truth.
        document: The prepared text.
        analyse: Computes the features, when they are first needed.
        settings: Those of the model in training.
        fold: Its cross-validation fold.
        weight: The weight of its rows.
        scorers: The scorers fitted so far, without its fold.
    """

    problem: Problem
    document: Document
    analyse: Callable[[], Analysis]
    settings: LegacySettings
    fold: int
    weight: float
    scorers: dict[str, Scorer] = field(default_factory=dict)

    @cached_property
    def analysis(self) -> Analysis:
        """The document's analysis by `scorers`."""
        analysis = self.analyse()
        analysis.scorers = self.scorers
        return analysis

    def score_with(self, scorers: dict[str, Scorer]) -> None:
        """Use `scorers` from now on. The dict is shared, and grows as training goes on."""
        self.scorers = scorers
        if "analysis" in vars(self):
            self.analysis.scorers = scorers

    def release(self) -> None:
        """Free the tables that have been scored, and the counts once the last of them is built."""
        analysis = self.analysis
        steps = vars(analysis)
        for table, result in (
            ("gap_table", "seams"),
            ("pair_table", "same_author"),
            ("outlier_table", "outlier_scores"),
        ):
            if result in steps:
                steps.pop(table, None)
        if "blocks" in steps:
            vars(analysis.blocks).pop("parts", None)
        if "candidates" in steps and analysis.features.views:
            analysis.features = replace(analysis.features, views={}, counts=None, embeddings=None)
            analysis.blocks = replace(analysis.blocks, features=analysis.features)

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
