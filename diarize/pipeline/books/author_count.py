"""The number of authors of a long text, as a chain of decisions: is there one more?"""

import numpy as np
from numpy.typing import NDArray

from diarize.features.comparison import ODDS
from diarize.features.table import Table
from diarize.pipeline.books.book import Book, mean_links
from diarize.pipeline.books.pairs import above_usual, pair_weights
from diarize.pipeline.books.weighting import style_cosines

_ACROSS = (*ODDS, *(f"{name}, by pieces, over within works" for name in ODDS), "work: the same")


def _mean(values: NDArray, weights: NDArray) -> float:
    return float((values * weights).sum() / weights.sum()) if weights.any() else np.nan


def _division(book: Book, k: int) -> dict[str, float]:
    """Features of the two closest of k authors, computed from their works alone."""
    labels, columns = book.partitions[k], book.work_pairs
    links = mean_links(book.same_author, book.shares, labels) - 2 * np.eye(k)
    works = np.flatnonzero(np.isin(labels, divmod(int(links.argmax()), k)))
    here, smaller = np.ix_(works, works), np.bincount(labels, book.words)[labels[works]].min()
    apart = 1 - columns["work: the same, for the closest pieces"]
    pairs, together = pair_weights(book.words), labels[:, None] == labels
    # Unrelated works show how far one author's style may range.
    within_any = pairs * together * apart
    within, across = within_any[here], (pairs * ~together)[here]
    found = {name: _mean(columns[name][here], across) for name in _ACROSS}
    for name in ODDS:
        found[f"{name}, over within authors"] = found[name] - _mean(columns[name], within_any)
    uses, words = (values[works] for values in book.styles)
    styles = style_cosines(uses, words, book.blocks.comparer.background)
    for name, cosines in styles.items():
        style = above_usual(cosines, words, apart[here])
        gap = _mean(style, within) - _mean(style, across)
        found[f"gap: {name}, by its support"] = np.nan_to_num(gap) * np.sqrt(within.sum())
    return found | {
        "border: the strongest": book.source_changes.max(),
        "size: unrelated pairs within": within.sum(),
        "size: the smaller author": min(smaller, 4000),
        # A longer text has more chances of an odd passage.
        "size: the smaller author's share": min(smaller / book.words.sum(), 0.15),
    }


def division_table(book: Book, most: int) -> Table:
    """Build a row for each k from 2 up to `most`, or up to the number of works."""
    rows = [_division(book, k) for k in book.partitions if 1 < k <= most]
    return Table.of({name: [row[name] for row in rows] for name in rows[0]}, len(rows))


def count_probabilities(book: Book, fewest: int, most: int) -> dict[int, float]:
    """The probability of each number of authors from `fewest` to `most`."""
    if fewest == most:
        return {fewest: 1.0}
    table = division_table(book, most + 1)
    # The probability of k authors or more, supposing k - 1 or more.
    onward = book.scorers["another"].probabilities(table)
    onward[0] = book.scorers["several"].probabilities(table)[0]
    onward = np.append(onward, 0)[fewest - 1 : most]
    allowed = np.append(1, onward[:-1].cumprod()) * (1 - onward) + 1e-12
    return dict(enumerate((allowed / allowed.sum()).tolist(), fewest))
