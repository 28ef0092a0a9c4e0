"""How many authors has a long text? Each one more must show that a division is real."""

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.books.book import Book, mean_links
from diarize.decoding.books.likeness import above_usual, pair_weights, style_cosines
from diarize.features.table import Table


def _mean(values: NDArray, weights: NDArray) -> float:
    return float((values * weights).sum() / weights.sum()) if weights.any() else np.nan


def _division(book: Book, k: int) -> dict[str, float]:
    """The two closest of k authors, seen as if their works were all of the text."""
    labels, likeness = book.partitions[k], book.likeness
    links = mean_links(book.same, book.shares, labels) - 2 * np.eye(k)
    works = np.flatnonzero(np.isin(labels, divmod(int(links.argmax()), k)))
    here, words = np.ix_(works, works), book.words[works]
    apart = 1 - likeness["work: the same, for the closest pieces"]
    pairs, together = pair_weights(book.words), labels[:, None] == labels
    # Only unrelated works show how far one author's style may range.
    within_any = pairs * together * apart
    within, across = within_any[here], (pairs * ~together)[here]
    cosines = style_cosines(book.style[works], words, book.outline.weights)
    style = above_usual(cosines, words, apart[here])
    gap = _mean(style, within) - _mean(style, across)
    measures = ["distance: all", "distance: words", "distance: phrasing"]
    measures += ["style: against the language", "work: the same", "names: cosine"]
    means = {name: _mean(likeness[name][here], across) for name in measures}
    distance, plain = likeness["distance: all"], likeness["style: against the language"]
    return means | {
        "distance: over that within": means["distance: all"] - _mean(distance[here], within),
        "distance: over that within any": means["distance: all"] - _mean(distance, within_any),
        "style: against the language, over that within": means["style: against the language"]
        / np.maximum(_mean(plain[here], within), 0.01),
        "style: gap, by its support": np.nan_to_num(gap) * np.sqrt(within.sum()),
        "pair: one author": links.max(),
        "fit: gain in expected BCubed": book.merits[k] - book.merits[k - 1],
        "border: the strongest": book.borders.max(),
        "size: unrelated pairs within": within.sum(),
        "size: the smaller author": min(np.bincount(labels, book.words)[labels[works]].min(), 3000),
        "size: the usual work": min(words @ words / words.sum(), 2000),
    }


def division_table(book: Book, most: int) -> Table:
    """A row for each k from 2 up to `most`, as far as there are works to share out."""
    rows = [_division(book, k) for k in book.partitions if 1 < k <= most]
    return Table.of({name: [row[name] for row in rows] for name in rows[0]}, len(rows))


def count_probabilities(book: Book, lowest: int, highest: int) -> dict[int, float]:
    table = division_table(book, highest + 1)
    # The probability of k authors or more, supposing k - 1 or more.
    onward = book.scorers["another"].probabilities(table)
    onward[0] = book.scorers["several"].probabilities(table)[0]
    onward = np.append(onward, 0)[lowest - 1 : highest]
    allowed = np.append(1, onward[:-1].cumprod()) * (1 - onward) + 1e-12
    return dict(enumerate((allowed / allowed.sum()).tolist(), lowest))
