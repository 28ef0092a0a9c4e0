"""The check of a long text, in which a passage or a chapter is set against its neighbourhood.

One writer's chapters differ as much as two writers' passages do. What shows a foreign passage is
that it interrupts: the text before it and the text after it belong together.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax

from diarize.features.comparison import ODDS
from diarize.features.table import Table
from diarize.models.calibration import LONG, WINDOW
from diarize.pipeline.analysis import Analysis
from diarize.pipeline.blocks import named_odds
from diarize.pipeline.outliers import neighbourhood_odds, runs_of

# The words of the neighbourhood on either side of a run.
_NEIGHBOURHOOD_WORDS = 1000
# So many runs are compared in full with their neighbourhoods.
_COMPARED = 16


@dataclass(eq=False)
class WindowAnalysis(Analysis):
    """Looks for a passage in a window of a long text."""

    min_blocks: int = 36
    # The fewest and the most words of the runs of blocks that are tried.
    run_words: ClassVar[tuple[float, float]] = (120, 2500)

    @cached_property
    def runs(self) -> NDArray[np.bool_]:
        """The runs that are least like their neighbours, by the comparison of single blocks."""
        blocks, (shortest, longest) = self.blocks, self.run_words
        start, end, runs = runs_of(blocks, shortest, min(longest, blocks.words.sum() / 2))
        if not len(runs):
            return self.candidates
        nearer, bridge = neighbourhood_odds(blocks, runs)
        # A run at either end of the text has one neighbour, and is set against the usual pair.
        usual = blocks.pair_odds.mean(axis=(1, 2))[:, None]
        seams = logit(np.pad(blocks.strengths, 1, constant_values=0.1))
        promise = (nearer - np.where(np.isnan(bridge), usual, bridge)).sum(axis=0)
        promise *= np.sqrt(np.minimum(end - start, 4))
        return runs[np.argsort(-(promise + seams[start] + seams[end]), kind="stable")[:_COMPARED]]

    def interruption_table(self) -> Table:
        """A row for each of `runs`: it against its neighbours, and those against each other."""
        blocks, sets = self.blocks, self.runs
        before, after = (
            (gap >= 0) & (gap < _NEIGHBOURHOOD_WORDS) & ~sets for gap in blocks.distances(sets)
        )
        has_both = np.asarray(before.any(axis=1) & after.any(axis=1))
        around, rows = np.where(has_both[:, None], before | after, ~sets), np.arange(len(sets))
        sides = [sets, around, before[has_both], after[has_both]]
        bridged = 2 * len(sets) + np.arange(has_both.sum())
        odds = blocks.compare(
            np.concatenate(sides),
            np.append(rows, bridged),
            np.append(rows + len(sets), bridged + len(bridged)),
        ).T
        bridge = np.zeros((len(ODDS), len(sets)))
        bridge[:, has_both] = odds[:, len(sets) :]
        nearer, by_blocks = np.nan_to_num(neighbourhood_odds(blocks, sets))
        cuts, seams = np.diff(sets, axis=1), logit(blocks.strengths)
        measures = {
            "the neighbourhood": odds[:, : len(sets)],
            "between the neighbours": bridge,
            "blocks, the nearer neighbour": nearer,
            "blocks, between the neighbours": by_blocks,
            "blocks, in the whole window": blocks.pair_odds.mean(axis=(1, 2)),
        }
        columns = named_odds(measures) | {
            "seam: weakest": np.where(cuts, seams, np.inf).min(axis=1),
            "seam: strongest": np.where(cuts, seams, -np.inf).max(axis=1),
            "size: words, log": np.log(sets @ blocks.words),
            "position: has both neighbours": has_both,
        }
        return Table.of(columns, len(sets))

    @cached_property
    def _run_odds(self) -> NDArray[np.float64]:
        return self._values("interruption", self.interruption_table())

    @property
    def _interruption_odds(self) -> float:
        return float(np.logaddexp.reduce(self._run_odds))

    @cached_property
    def verdict_odds(self) -> float:
        generated = self.generated.best.log_odds if self.generated else -np.inf
        handicap, _ = self.core.search.long_handicaps
        return float(np.logaddexp(self._interruption_odds, generated - handicap))

    @cached_property
    def p_several(self) -> float:
        return float(expit(self.verdict_odds))

    def _foreign_by_style(self) -> NDArray[np.float64]:
        return softmax(self._run_odds) @ self.runs


@dataclass(eq=False)
class BookAnalysis(WindowAnalysis):
    """Looks for a chapter in the whole text: one that interrupts, or a co-author's part."""

    min_blocks: int = 0
    run_words = (1500, np.inf)

    @property
    def _signs(self) -> list[float]:
        _, handicap = self.core.search.long_handicaps
        return [self._interruption_odds, self.divided_odds - handicap]

    @cached_property
    def verdict_odds(self) -> float:
        return float(np.logaddexp.reduce(self._signs))

    @cached_property
    def p_several(self) -> float:
        return float(expit(np.logaddexp(self._interruption_odds, self.divided_odds)))

    def _foreign_by_style(self) -> NDArray[np.float64]:
        either = super()._foreign_by_style(), Analysis._foreign_by_style(self)
        return softmax(self._signs) @ np.array(either)


# How a text is analysed to be compared with each kind of reference document.
ANALYSES = {"honest": Analysis, WINDOW: WindowAnalysis, LONG: BookAnalysis}
