"""From the lines of a thread to the log odds of a change of author at each gap."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.errors import InputError
from diarize.features.line_gaps import LineGaps
from diarize.features.lines import TABLE_VIEWS, ItemTable, batches, clean_line
from diarize.models import archive
from diarize.models.scorer import Scorer
from diarize.text.source import MAX_CHARACTERS

MAX_LINES = 200_000
# Lines are compared pair by pair, so a long thread is read in windows, each with a margin.
_WINDOW, _MARGIN = 60, 10
_PASSES = ("first", "second")
# The log odds at the gap before a blank line, and at any gap before the first line with text.
NEVER = -20.0


def _check_size(lines: Sequence[str]) -> None:
    sizes = {"lines": (len(lines), MAX_LINES), "characters": (sum(map(len, lines)), MAX_CHARACTERS)}
    for unit, (size, limit) in sizes.items():
        if size > limit:
            raise InputError(f"the text has {size:,} {unit}; the limit is {limit:,}")


def windows(n_lines: int) -> list[tuple[slice, slice]]:
    """Split a long thread. Return each window's lines, and the slice of its gaps that is kept."""
    if n_lines <= _WINDOW + 2 * _MARGIN:
        return [(slice(None), slice(None))]
    return [
        (slice(low, start + _WINDOW + _MARGIN), slice(start - low, start - low + _WINDOW))
        for start in range(0, n_lines - 1, _WINDOW)
        for low in [max(start - _MARGIN, 0)]
    ]


def score_in_windows(
    threads: Sequence[Sequence[str]],
    score: Callable[[list[list[str]]], Iterable[tuple[int, NDArray]]],
) -> list[NDArray[np.float64]]:
    """The log odds at each gap of each thread.

    `score` takes windows of two or more cleaned lines, and yields each one's index and log odds.
    """
    for thread in threads:
        _check_size(thread)
    answers = [np.full(max(len(thread) - 1, 0), NEVER) for thread in threads]
    parts, places = [], []
    for thread, answer in zip(threads, answers, strict=True):
        written = {index: text for index, line in enumerate(thread) if (text := clean_line(line))}
        texts, gaps = list(written.values()), np.array(list(written), dtype=int) - 1
        for lines, own in windows(len(texts)) if len(texts) > 1 else ():
            parts.append(texts[lines])
            places.append((answer, gaps[lines][1:], own))
    for index, odds in score(parts):
        answer, gaps, own = places[index]
        answer[gaps[own]] = odds[own]
    return answers


@dataclass(frozen=True, eq=False)
class ChangeScorer:
    """Scores the gaps between a thread's lines in two passes.

    Attributes:
        tables: The item weights, by the names of TABLE_VIEWS.
        first: Scores each gap from the lines around it.
        second: Scores it again, knowing the first scores of all gaps.
    """

    tables: Mapping[str, ItemTable]
    first: Scorer
    second: Scorer

    def log_odds(self, lines: Sequence[str]) -> NDArray[np.float64]:
        """The log odds of a change of author between each two neighbouring `lines`."""
        return self.log_odds_of_many([lines])[0]

    def log_odds_of_many(self, threads: Sequence[Sequence[str]]) -> list[NDArray[np.float64]]:
        """Run `log_odds` on each of `threads`, in batches, which is several times as fast.

        Raises:
            InputError: A thread has too many lines or characters.
        """
        return score_in_windows(threads, self._scored)

    def _scored(self, parts: Sequence[Sequence[str]]) -> Iterator[tuple[int, NDArray]]:
        for indices, batch in batches(parts):
            features = LineGaps.of(batch, self.tables)
            found = self.second.log_odds(features.with_runs(self.first.log_odds(features.table)))
            yield from zip(indices, found.reshape(len(indices), -1), strict=True)

    def to_parts(self) -> dict[str, bytes]:
        """Serialise as files of a model's archive."""
        parts = self.first.to_parts("changes/first") | self.second.to_parts("changes/second")
        for name, table in self.tables.items():
            parts |= archive.array_parts(table.to_arrays(name), "changes/")
        return parts

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "ChangeScorer | None":
        """Undo `to_parts`. Return None if the archive has no change scorer."""
        arrays = archive.arrays_in(parts, "changes/")
        if not arrays:
            return None
        tables = {name: ItemTable.from_arrays(arrays, name) for name in TABLE_VIEWS}
        return cls(tables, *(Scorer.from_parts(parts, f"changes/{name}") for name in _PASSES))


def odds_of_any(log_odds: NDArray[np.float64]) -> float:
    """The log odds of a change at any gap of one thread, if the gaps are independent."""
    surprise_at_none = max(np.logaddexp(0, log_odds).sum(), np.exp(NEVER))
    return float(surprise_at_none + np.log(-np.expm1(-surprise_at_none)))


def decide(log_odds: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Mark the gaps of one thread to report as changes, given their `log_odds`.

    That is none unless some change is likelier than not, and then at least the likeliest. Macro F1
    rewards finding the rarer class, so the threshold moves toward the thread's own rate.
    """
    if odds_of_any(log_odds) <= 0:
        return np.zeros(len(log_odds), dtype=bool)
    probabilities = expit(log_odds)
    rate = probabilities[log_odds > NEVER].mean()
    return probabilities >= min(0.5 + 0.3 * (rate - 0.5), probabilities.max())
