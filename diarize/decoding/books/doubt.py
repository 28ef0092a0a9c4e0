"""What the scorers see that say how sure a long text's answer is."""

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.books.book import Book, mean_links
from diarize.features.blocks import one_hot
from diarize.features.table import Table


def _mean(values: NDArray, weights: NDArray) -> float:
    return float((values * weights).sum() / weights.sum()) if weights.any() else np.nan


def several_table(book: Book) -> Table:
    """One row. Works by several authors fall into groups, and those of one author do not."""
    likeness, shares = book.likeness, book.shares
    best = max(list(book.merits)[1:], key=book.merits.__getitem__)
    labels = book.partitions[best]
    pairs = np.outer(shares, shares) * (1 - np.eye(len(shares)))
    across = pairs * (labels[:, None] != labels)
    unrelated = (pairs - across) * (1 - likeness["work: the same"])
    distance, style = likeness["style: distance"], likeness["style: above the usual"]
    plain = likeness["style: against the language"]
    columns = {
        "group: style across": _mean(plain, across),
        "group: style across, over that within": _mean(plain, across)
        / np.maximum(_mean(plain, unrelated), 0.01),
        "group: subjects across": _mean(likeness["subjects: cosine"], across),
        "border: the strongest": book.borders.max(),
        "work: pairs of words from two": (pairs * (1 - likeness["work: the same"])).sum(),
        "work: the least alike two": likeness["work: the same"].min(),
        "group: pairs of words from two": across.sum(),
        "group: one work across": _mean(likeness["work: the same"], across),
        "group: one author across": _mean(book.same, across),
        "group: names across": _mean(likeness["names: cosine"], across),
        "group: distance across": _mean(distance, across),
        "group: distance across, over that within": _mean(distance, across)
        / (abs(_mean(distance, unrelated)) + 0.05),
        "group: style within, over that across": _mean(style, unrelated) - _mean(style, across),
        "group: one author within": _mean(book.same, unrelated),
        "group: pairs of unrelated words within": unrelated.sum(),
    }
    return Table.of(columns, 1)


def count_table(book: Book) -> Table:
    """A row for each k from 2 up."""
    counts = np.array(list(book.partitions)[1:])
    merits = np.array([book.merits[k] for k in counts])
    closest, least = [], []
    for k in counts:
        labels = book.partitions[k]
        closest.append((mean_links(book.same, book.shares, labels) - np.eye(k)).max())
        least.append(np.bincount(labels, book.words).min())
    columns = {
        "count: k above the best": counts - counts[merits.argmax()],
        "count: k over the expected authors": counts
        / (book.shares / (book.same @ book.shares)).sum(),
        "fit: expected BCubed, below the best": merits - merits.max(),
        "fit: closest two authors": closest,
        "fit: closest two authors, with one more": [*closest[1:], 1],
        "fit: closest two authors, step to one more": np.diff(closest, append=1),
        "fit: words of the least author": np.minimum(least, 2000),
    }
    return Table.of(columns, len(counts))


def count_probabilities(book: Book, lowest: int, highest: int) -> dict[int, float]:
    several = book.scorers["several"].probabilities(several_table(book))[0]
    odds = book.scorers["count"].probabilities(count_table(book)) + 1e-9
    allowed = np.append(1 - several, several * odds / odds.sum())[lowest - 1 : highest] + 1e-12
    return dict(enumerate((allowed / allowed.sum()).tolist(), lowest))


def affinities(book: Book, k: int) -> NDArray[np.float64]:
    """Pieces by authors: the probability of one author with that author's other pieces."""
    works = book.work_of_piece
    same = np.where(works[:, None] == works, book.same_work, book.same[works][:, works])
    sets = one_hot(book.partitions[k][works]) * book.piece_words
    return same @ sets.T / sets.sum(axis=1)


def confidence_table(book: Book, k: int, k_probability: float | None) -> Table:
    """A row for each piece. `k_probability` is None where the caller gave k."""
    works, words = book.work_of_piece, book.piece_words
    labels = book.partitions[k][works]
    links, is_own = affinities(book, k), one_hot(labels).T
    own, rival = links[is_own], np.where(is_own, 0, links).max(axis=1)
    claims = links * np.bincount(labels, words)
    columns = {
        "pair: with its author": own,
        "pair: with the closest other author": rival,
        "pair: margin": own - rival,
        "pair: share of its writer that its author holds": claims[is_own] / claims.sum(axis=1),
        "size: words": words,
        "size: its work's words": np.minimum(book.words[works], 5000),
        "fit: expected BCubed": book.merits[k],
        "count: one author": k == 1,
        "count: probability of k": 2 if k_probability is None else k_probability,
    }
    return Table.of(columns, len(words))


def breach_table(book: Book, k: int, several: float) -> Table:
    """A row for each border between two pieces."""
    works, edges = book.work_of_piece, book.cuts[1:-1] - 1
    labels = book.partitions[k][works]
    columns = {
        "border: here": book.borders[edges],
        "seam: here": book.outline.seams[edges],
        "pair: one work": book.same_work.diagonal(1),
        "pair: one author": book.same[works[:-1], works[1:]],
        "pair: authors differ": labels[:-1] != labels[1:],
        "size: the smaller piece": np.minimum(book.piece_words[:-1], book.piece_words[1:]),
        "document: several authors": several,
    }
    return Table.of(columns, len(edges))
