"""Fit the change scorer: its item tables, then its trees on out-of-fold features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.threads import Thread
from diarize.features.line_gaps import LineGaps
from diarize.features.lines import Lines, batches, clean_line
from diarize.features.table import Table
from diarize.models.changes import ChangeScorer, windows
from diarize.models.scorer import Scorer
from diarize.training.line_tables import CountedThreads
from diarize.training.progress import ProgressBar

N_FOLDS = 4
# LightGBM's hyperparameters for each of the scorer's two passes.
_PASSES: dict[str, dict[str, Any]] = {
    "first": {"rounds": 150, "num_leaves": 40, "learning_rate": 0.12},
    "second": {"rounds": 500, "num_leaves": 48, "learning_rate": 0.05},
}


def windows_of(thread: Thread) -> list[Thread]:
    """Split a thread as the scorer does: without blank lines, and in windows if it is long."""
    written = {index: text for index, line in enumerate(thread.lines) if (text := clean_line(line))}
    texts, runs = tuple(written.values()), np.cumsum([0, *thread.changes])[list(written)]
    return [
        Thread(thread.set, thread.name, texts[lines], tuple(np.sign(np.diff(runs[lines])).tolist()))
        for lines, _ in windows(len(texts))
    ]


def _batched(threads: Sequence[Thread]) -> tuple[list[Thread], list[Lines]]:
    parts = [part for thread in threads for part in windows_of(thread)]
    found = list(batches([part.lines for part in parts]))
    return [parts[i] for indices, _ in found for i in indices], [lines for _, lines in found]


def _fit_pass(name: str, tables: Sequence[Table], targets: Sequence[NDArray], seed: int) -> Scorer:
    settings: dict[str, Any] = _PASSES[name] | {"min_data_in_leaf": 60, "feature_fraction": 0.25}
    return Scorer.fit(Table.stacked(tables), np.concatenate(targets), seed=seed, **settings)


def fit_change_scorer(
    folds: Sequence[Sequence[Thread]], held_out: Sequence[Thread], seed: int, progress: ProgressBar
) -> tuple[ChangeScorer, ChangeScorer]:
    """Fit the change scorer of a forum model.

    Args:
        folds: Labelled threads, in folds that share no text.
        held_out: Threads kept for training the later scorers. The trees do not see them.
        seed: Seeds the embeddings and the trees.
        progress: Wraps each long loop.

    Returns:
        The scorer to keep, and one whose item tables have not seen `held_out` either.
    """
    parts = [_batched(threads) for threads in (*folds, held_out)]
    counted = CountedThreads.of(
        [thread for threads, _ in parts for thread in threads],
        [lines for _, line_batches in parts for lines in line_batches],
    )
    part_of = np.repeat(np.arange(len(parts)), [len(threads) for threads, _ in parts])
    gaps, targets, learned = [], [], []
    for fold in progress(range(len(folds)), "Fitting embeddings"):
        learned.append(counted.tables(np.flatnonzero(part_of % len(folds) != fold), seed))
        threads, line_batches = parts[fold]
        gaps.append([LineGaps.of(lines, learned[fold]) for lines in line_batches])
        targets.append(np.concatenate([thread.changes for thread in threads]))
        line_batches.clear()
    tables = counted.tables(np.arange(len(part_of)), seed)
    del counted
    plain = [Table.stacked([batch.table for batch in fold]) for fold in gaps]
    halves = [
        _fit_pass("first", plain[1 - half :: 2], targets[1 - half :: 2], seed)
        for half in progress(range(2), "Fitting the first pass")
    ]
    first = _fit_pass("first", plain, targets, seed)
    with_runs = [
        batch.with_runs(halves[fold % 2].log_odds(batch.table))
        for fold in progress(range(len(folds)), "Fitting the second pass")
        for batch in gaps[fold]
    ]
    second = _fit_pass("second", with_runs, targets, seed)
    return ChangeScorer(tables, first, second), ChangeScorer(learned[0], first, second)
