"""The training rows that each scorer takes from a labelled document."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from diarize.features.comparison import OTHER_TEXT
from diarize.features.membership import one_hot
from diarize.features.table import Table
from diarize.legacy.authors import choose_count, confidence_table, count_probabilities, count_table
from diarize.legacy.breaches import breach_table
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.training.examples import Example

# A writer's own other work can be told from a stranger's only in long texts, so those weigh more.
_OWN_WORK_WORDS, _MAX_OWN_WORK_WEIGHT = 800, 2.5


class TrainingRows(NamedTuple):
    """Features, with a target from 0 to 1 and a weight for each row."""

    table: Table
    targets: NDArray
    weights: NDArray

    def subsampled(self, probabilities: NDArray, rng: np.random.Generator) -> "TrainingRows":
        """Keep each row with its probability, and divide its weight by that."""
        probabilities = np.minimum(probabilities, 1)
        keep = rng.random(len(probabilities)) < probabilities
        return TrainingRows(
            self.table.rows(keep), self.targets[keep], self.weights[keep] / probabilities[keep]
        )


def _gap_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    seams, opens = example.seams, example.analysis.features.opens_paragraph[1:]
    rows = TrainingRows(example.analysis.gap_table, seams, np.ones(len(seams)))
    plain = 0.12 if opens.any() else 0.3
    return rows.subsampled(np.where(seams, 1, np.where(opens, 0.7, plain) * keep), rng)


def _pair_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    blocks, mixture = example.analysis.blocks, example.mixture
    first, second = np.triu_indices(len(blocks), 1)
    weights = np.sqrt(blocks.shares[first] * blocks.shares[second])
    weights *= (0.5 if example.problem.kind == "intruded" else 1) / weights.sum()
    if not example.labels_returning_authors:
        turns = mixture.argmax(axis=1)
        weights *= turns[second] - turns[first] <= 1
    elif not example.labels_all_authors:
        intrudes = mixture[:, (blocks.shares @ mixture).argmax()] < 0.5
        hosts_between: NDArray = np.cumsum(~intrudes)[second] - np.cumsum(~intrudes)[first]
        weights *= ~(intrudes[first] & intrudes[second] & (hosts_between > 0))
    rows = TrainingRows(example.analysis.pair_table, (mixture @ mixture.T)[first, second], weights)
    return rows.subsampled(weights * 60 * keep, rng)


def _overlaps(sets: NDArray, true: NDArray, shares: NDArray) -> NDArray[np.float64]:
    """For each of `sets`, its best intersection over union with a row of `true`. All by blocks."""
    both = (sets * shares) @ true.T
    return (both / (np.add.outer(sets @ shares, true @ shares) - both)).max(axis=1)


def _candidate_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    analysis, kind = example.analysis, example.problem.kind
    candidates, blocks = analysis.candidates, analysis.blocks
    weights = np.ones(len(candidates.sets))
    if kind in ("patched", "shifted"):
        weights *= np.clip(example.document.words / _OWN_WORK_WORDS, 1, _MAX_OWN_WORK_WEIGHT)
    if not kind and example.problem.task != "intrusions" and example.n_authors > 1:
        # PAN's texts for Tasks B and C have no main author.
        weights *= 0.02
    # Always keep the candidates that differ most from the rest: they hold the hard negatives.
    odds = candidates.table[OTHER_TEXT]
    probabilities = np.where(odds >= np.sort(odds)[-4:][0], 1, 3 * keep / len(odds))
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
        # In a text by several authors, a wrong candidate is no false alarm, so it weighs less.
        weights *= np.where(targets > 0, 1, 0.25)
        probabilities = np.where(overlaps > 0.75, 1, probabilities * 0.6)
    return TrainingRows(candidates.table, targets, weights).subsampled(probabilities, rng)


def _outlier_rows(example: Example, rng: np.random.Generator, keep: float) -> TrainingRows:
    words = example.analysis.features.words
    intrudes = example.authors != np.bincount(example.authors, words).argmax()
    # Task A supposes a main author. Splices without one weigh little. PAN's weigh almost nothing,
    # as they resemble its Task A texts and would inflate the scores of those.
    weight = 1 if example.problem.task == "intrusions" else 0.1 if example.problem.kind else 0.005
    rows = TrainingRows(
        example.analysis.outlier_table, intrudes, np.full(len(words), weight / len(words))
    )
    return rows.subsampled(np.where(intrudes, 70, 25) * keep * weight**0.5 / len(words), rng)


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
    """Concatenate the rows of several documents."""
    tables, targets, weights = zip(*rows, strict=True)
    return TrainingRows(Table.stacked(tables), np.concatenate(targets), np.concatenate(weights))


class RowSource(NamedTuple):
    """Where one scorer's training rows come from.

    Attributes:
        rows: Makes an example's rows. Its last argument scales the share of rows that is kept.
        applies_to: Whether an example has rows for this scorer.
        kind_weights: Extra weights by kind of splice. Scorers whose probability of several
            authors is reported have none, so that it follows the prior.
    """

    rows: Callable[[Example, np.random.Generator, float], TrainingRows]
    applies_to: Callable[[Example], bool] = lambda example: True
    kind_weights: Mapping[str, float] = {}


# A passage is harder to find than a turn.
_LOCATING_WEIGHTS = {"intruded": 2}
# A writer's own other work is the hard negative of the verdict. Mixed texts weigh little, as they
# are recognised by their many seams, which honest texts can have too.
_VERDICT_WEIGHTS = {"intruded": 8, "patched": 40, "shifted": 1.5, "mixed": 0.3}

ROW_SOURCES = {
    "gaps": RowSource(_gap_rows, lambda e: e.problem.kind != "honest", _LOCATING_WEIGHTS),
    "pairs": RowSource(_pair_rows, lambda e: e.n_authors > 1, _LOCATING_WEIGHTS),
    "candidates": RowSource(
        _candidate_rows, lambda e: e.labels_returning_authors, _VERDICT_WEIGHTS
    ),
    "outliers": RowSource(
        _outlier_rows, lambda e: e.n_authors > 1 and e.labels_returning_authors, _LOCATING_WEIGHTS
    ),
    "document": RowSource(_document_rows),
    "verdict": RowSource(_document_rows),
    "count": RowSource(_count_rows, lambda e: e.n_authors > 1 and e.labels_all_authors),
    "confidence": RowSource(_confidence_rows, lambda e: e.labels_all_authors or e.n_authors == 1),
    "breaches": RowSource(_breach_rows),
}
