"""Fit the tables of item weights that the change scorers read, on labelled threads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

from diarize.datasets.threads import Thread
from diarize.features.lines import TABLE_VIEWS, ItemTable, Lines
from diarize.training.embedding import ContrastiveBatch, commonest_items, fit_cues, fit_embedding

_ITEMS = {"style": 50_000, "topic": 20_000, "cues": 120_000, "rarity": 120_000}
_DIMENSIONS = 48
_BATCH_THREADS = 80
_LINES_OF_A_THREAD = 10
_EPOCHS = {"style": 6, "topic": 4}


@dataclass(frozen=True, eq=False)
class CountedThreads:
    """The lines of many threads, counted once for all folds.

    Attributes:
        rarities: By table, its items with their inverse document frequencies.
        rows: By table, lines by items.
        starts: The first line of each thread, and then the number of lines.
        changes: For each line, whether the author changes before it.
        priors: For each line, the log odds of a change in its thread's set.
        runs: For each line, the number of its author's turn.
        threads: For each line, the number of its thread.
        has_short_lines: For each thread, whether its lines are sentences.
    """

    rarities: dict[str, ItemTable]
    rows: dict[str, sparse.csr_array]
    starts: NDArray[np.int64]
    changes: NDArray[np.int64]
    priors: NDArray[np.float64]
    runs: NDArray[np.int64]
    threads: NDArray[np.int64]
    has_short_lines: NDArray[np.bool_]

    @classmethod
    def of(cls, threads: Sequence[Thread], line_batches: Sequence[Lines]) -> "CountedThreads":
        """Count `threads`, whose lines `line_batches` hold in the same order."""
        rarities = {}
        for name, most in _ITEMS.items():
            lexicon, shares = commonest_items(line_batches, TABLE_VIEWS[name], most)
            rarities[name] = ItemTable(lexicon, -np.log(shares)[:, None])
        rows = {
            name: sparse.vstack(
                [rarities[name].lexicon.rows(c) for c in line_batches], format="csr"
            )
            for name in ("style", "topic", "cues")
        }
        sizes = [len(thread.lines) for thread in threads]
        changes = np.concatenate([(1, *thread.changes) for thread in threads])
        sets = np.unique([thread.set for thread in threads], return_inverse=True)[1]
        found = np.bincount(sets, [sum(thread.changes) for thread in threads])
        priors = logit((found + 1) / (np.bincount(sets, np.array(sizes) - 1) + 2))
        of_line = np.repeat(np.arange(len(threads)), sizes)
        starts = np.cumsum([0, *sizes])
        priors, short = priors[sets[of_line]], np.array([t.has_short_lines for t in threads])
        return cls(rarities, rows, starts, changes, priors, changes.cumsum(), of_line, short)

    def _batches(
        self, name: str, chosen: NDArray, rng: np.random.Generator
    ) -> Iterator[ContrastiveBatch]:
        while True:
            for part in np.array_split(rng.permutation(chosen), len(chosen) // _BATCH_THREADS + 1):
                low, high = self.starts[part], self.starts[part + 1]
                low = rng.integers(low, np.maximum(high - _LINES_OF_A_THREAD, low) + 1)
                lines = low[:, None] + np.arange(_LINES_OF_A_THREAD)
                lines = lines[lines < high[:, None]]
                yield ContrastiveBatch(
                    self.rows[name][lines], self.runs[lines], lines, self.threads[lines]
                )

    def _embedding(self, name: str, chosen: NDArray, seed: int, **options: float) -> ItemTable:
        lexicon = self.rarities[name].lexicon
        weights = fit_embedding(
            self._batches(name, chosen, np.random.default_rng(seed)),
            len(lexicon),
            steps=_EPOCHS[name] * (len(chosen) // _BATCH_THREADS + 1),
            size=_DIMENSIONS,
            seed=seed,
            **options,
        )
        return ItemTable(lexicon, weights)

    def _cues(self, chosen: NDArray) -> NDArray[np.float32]:
        gaps = np.setdiff1d(np.flatnonzero(np.isin(self.threads, chosen)), self.starts)
        return fit_cues(self.rows["cues"], gaps, self.changes[gaps], self.priors[gaps])

    def tables(self, chosen: NDArray, seed: int) -> dict[str, ItemTable]:
        """Fit the item tables on the threads with the indices `chosen`."""
        short = self.has_short_lines[chosen]
        cues = np.hstack([self._cues(chosen[short]), self._cues(chosen[~short])])
        tables = {
            "style": self._embedding("style", chosen, seed, hard_negative_weight=100, dropout=0.5),
            "topic": self._embedding("topic", chosen, seed, learning_rate=0.3),
            "cues": ItemTable(self.rarities["cues"].lexicon, cues),
            "rarity": self.rarities["rarity"],
        }
        return {name: table.rounded(name) for name, table in tables.items()}
