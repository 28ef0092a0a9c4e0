"""What each scorer learns from a labelled document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from diarize.datasets.problem import Problem
from diarize.features.comparison import OTHER_TEXT
from diarize.features.membership import one_hot
from diarize.features.table import Table
from diarize.models.scorer import Scorer
from diarize.models.settings import Settings
from diarize.pipeline.analysis import Analysis
from diarize.pipeline.author_count import choose_count, count_probabilities, count_table
from diarize.pipeline.breaches import breach_table
from diarize.pipeline.confidence import confidence_table
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.text.document import Document

# Own work can be told from a stranger's in a long text only. From so many words on, it counts more.
_OWN_WORK_WORDS, _MOST_FOR_OWN_WORK = 800, 2.5


class TrainingRows(NamedTuple):
    table: Table
    targets: NDArray
    weights: NDArray

    def thinned(self, chances: NDArray, rng: np.random.Generator) -> "TrainingRows":
        """A sample of the rows, weighted so that it stands for them all."""
        chances = np.minimum(chances, 1)
        keep = rng.random(len(chances)) < chances
        return TrainingRows(
            self.table.rows(keep), self.targets[keep], self.weights[keep] / chances[keep]
        )


@dataclass(eq=False)
class Example:
    """Its analysis runs on scorers that were fitted without its fold."""

    problem: Problem
    document: Document
    analyse: Callable[[], Analysis]
    settings: Settings
    fold: int
    weight: float
    scorers: dict[str, Scorer] = field(default_factory=dict)

    @cached_property
    def analysis(self) -> Analysis:
        analysis = self.analyse()
        analysis.scorers = self.scorers
        return analysis

    def score_with(self, scorers: dict[str, Scorer]) -> None:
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
        """Of each judged sentence."""
        truth = self.problem.truth or ()
        turns = self._intervals([turn.start for turn in truth[1:]])
        return np.unique(np.array([turn.author for turn in truth])[turns], return_inverse=True)[1]

    @property
    def n_authors(self) -> int:
        return int(self.authors.max()) + 1

    @property
    def knows_who_returns(self) -> bool:
        return self.problem.task != "breaches"

    @property
    def knows_all_authors(self) -> bool:
        """PAN's Task A lumps all intruders together; a splice tells them apart."""
        return self.problem.task == "diarization" or bool(self.problem.kind)

    @property
    def seams(self) -> NDArray[np.bool_]:
        sources = self._intervals(list(self.problem.seams))
        return (np.diff(self.authors) != 0) | (np.diff(sources) != 0)

    @cached_property
    def mixture(self) -> NDArray[np.float64]:
        """Blocks by authors: each one's share of the block."""
        blocks = self.analysis.blocks
        return np.column_stack([blocks.mean(own) for own in one_hot(self.authors)])


def _gap_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    seams, opens = example.seams, example.analysis.features.opens_paragraph[1:]
    rows = TrainingRows(example.analysis.gap_table, seams, np.ones(len(seams)))
    plain = 0.12 if opens.any() else 0.3
    return rows.thinned(np.where(seams, 1, np.where(opens, 0.7, plain) * keep), rng)


def _pair_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    blocks, mixture = example.analysis.blocks, example.mixture
    first, second = np.triu_indices(len(blocks), 1)
    weights = np.sqrt(blocks.shares[first] * blocks.shares[second])
    weights *= (0.5 if example.problem.kind == "intruded" else 1) / weights.sum()
    if not example.knows_who_returns:
        turns = mixture.argmax(axis=1)
        weights *= turns[second] - turns[first] <= 1
    elif not example.knows_all_authors:
        intrudes = mixture[:, (blocks.shares @ mixture).argmax()] < 0.5
        hosts_between: NDArray = np.cumsum(~intrudes)[second] - np.cumsum(~intrudes)[first]
        weights *= ~(intrudes[first] & intrudes[second] & (hosts_between > 0))
    rows = TrainingRows(example.analysis.pair_table, (mixture @ mixture.T)[first, second], weights)
    return rows.thinned(weights * 60 * keep, rng)


def _overlaps(sets: NDArray, true: NDArray, shares: NDArray) -> NDArray[np.float64]:
    """For each of `sets`, its best intersection over union with a row of `true`. All by blocks."""
    both = (sets * shares) @ true.T
    return (both / (np.add.outer(sets @ shares, true @ shares) - both)).max(axis=1)


def _candidate_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    analysis, kind = example.analysis, example.problem.kind
    candidates, blocks = analysis.candidates, analysis.blocks
    weights = np.ones(len(candidates.sets))
    if kind in ("patched", "shifted"):
        weights *= np.clip(example.document.words / _OWN_WORK_WORDS, 1, _MOST_FOR_OWN_WORK)
    if not kind and example.problem.task != "intrusions" and example.n_authors > 1:
        # PAN's texts for Tasks B and C have no main author.
        weights *= 0.02
    # The parts that look foreign are the ones to learn from, whether or not they are.
    odds = candidates.table[OTHER_TEXT]
    chances = np.where(odds >= np.sort(odds)[-4:][0], 1, 3 * keep / len(odds))
    targets = np.zeros(len(odds))
    if example.n_authors > 1:
        is_foreign = (
            example.authors != np.bincount(example.authors, analysis.features.words).argmax()
        )
        turns = np.append(0, np.cumsum(np.diff(example.authors) != 0))
        true = [
            is_foreign,
            *(one_hot(turns) & is_foreign),
            *(one_hot(example.authors) & is_foreign),
        ]
        overlaps = _overlaps(
            candidates.sets, np.array([blocks.mean(t) for t in true]), blocks.shares
        )
        targets = np.clip((overlaps - 0.5) / 0.4, 0, 1)
        # A near miss is no false alarm. Nor is the main author's part, in a text by several.
        weights *= np.where(targets > 0, 1, 0.25)
        chances = np.where(overlaps > 0.75, 1, chances * 0.6)
    return TrainingRows(candidates.table, targets, weights).thinned(chances, rng)


def _outlier_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    words = example.analysis.features.words
    intrudes = example.authors != np.bincount(example.authors, words).argmax()
    # Task A supposes a main author. Texts without one count for little, and PAN's for next to
    # nothing: they cannot be told from its Task A texts, whose scores they would inflate.
    weight = 1 if example.problem.task == "intrusions" else 0.1 if example.problem.kind else 0.005
    rows = TrainingRows(
        example.analysis.outlier_table, intrudes, np.full(len(words), weight / len(words))
    )
    return rows.thinned(np.where(intrudes, 70, 25) * keep * weight**0.5 / len(words), rng)


def _document_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    return TrainingRows(
        example.analysis.document_table, np.array([example.n_authors > 1]), np.ones(1)
    )


def _count_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    table = count_table(example.analysis)
    return TrainingRows(table, table["count: k"] == example.n_authors, np.ones(len(table)))


def _labelled_rows(example: Example, k: int, k_probability: float | None) -> TrainingRows:
    blocks, labels = example.analysis.blocks, example.analysis.fit(k).labels
    overlaps = (one_hot(labels) * blocks.shares) @ example.mixture
    matched = np.zeros_like(overlaps)
    matched[linear_sum_assignment(overlaps, maximize=True)] = 1
    right = (matched[labels] * example.mixture).sum(axis=1)
    return TrainingRows(confidence_table(example.analysis, k, k_probability), right, blocks.shares)


def _confidence_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    probabilities = count_probabilities(example.analysis, 1, MAX_AUTHORS)
    chosen = choose_count(probabilities, example.settings.several_threshold)
    rows = [_labelled_rows(example, chosen, probabilities[chosen])]
    if example.n_authors > 1 and example.n_authors in example.analysis.partitions:
        rows.append(_labelled_rows(example, example.n_authors, None))
    return joined(rows)


def _breach_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    changes = np.diff(example.authors)[example.analysis.blocks.edges[1:-1] - 1] != 0
    weight = 3 if example.problem.task == "breaches" else 1
    return TrainingRows(breach_table(example.analysis), changes, np.full(len(changes), weight))


def joined(rows: list[TrainingRows]) -> TrainingRows:
    tables, targets, weights = zip(*rows, strict=True)
    return TrainingRows(Table.stacked(tables), np.concatenate(targets), np.concatenate(weights))


class RowSource(NamedTuple):
    """How a scorer's rows are made, which examples have any, and how much each kind counts.

    A scorer that gives the caller a probability of several authors counts kinds by the prior alone.
    """

    rows: Callable[[Example, np.random.Generator, float], TrainingRows]
    applies_to: Callable[[Example], bool] = lambda example: True
    kind_weights: Mapping[str, float] = {}


# A passage is harder to find than a turn.
_LOCATING = {"intruded": 2}
# A writer's own other work is the hard negative of the verdict. Turns by many authors are known by
# their many seams, which honest texts can have too.
_ACCUSING = {"intruded": 8, "patched": 40, "shifted": 1.5, "mixed": 0.3}

ROW_SOURCES = {
    "gaps": RowSource(_gap_rows, lambda e: e.problem.kind != "honest", _LOCATING),
    "pairs": RowSource(_pair_rows, lambda e: e.n_authors > 1, _LOCATING),
    "candidates": RowSource(_candidate_rows, lambda e: e.knows_who_returns, _ACCUSING),
    "outliers": RowSource(
        _outlier_rows, lambda e: e.n_authors > 1 and e.knows_who_returns, _LOCATING
    ),
    "document": RowSource(_document_rows),
    "verdict": RowSource(_document_rows),
    "count": RowSource(_count_rows, lambda e: e.n_authors > 1 and e.knows_all_authors),
    "confidence": RowSource(_confidence_rows, lambda e: e.knows_all_authors or e.n_authors == 1),
    "breaches": RowSource(_breach_rows),
}
