"""The number of authors of a long text, and the features of its confidences and breaches."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.comparison import ODDS
from diarize.features.membership import one_hot
from diarize.features.table import Table
from diarize.legacy.authors import k_feature
from diarize.legacy.books.blocks import style_cosines
from diarize.legacy.books.book import Book, mean_links
from diarize.legacy.books.pairs import above_usual, pair_weights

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


def affinities(book: Book, k: int) -> NDArray[np.float64]:
    """Sections by `k` authors: the mean probability of one author with that author's sections."""
    works = book.work_of_section
    same = np.where(works[:, None] == works, book.same_work, book.same_author[works][:, works])
    sets = one_hot(book.partitions[k][works]) * book.section_words
    return same @ sets.T / sets.sum(axis=1)


def confidence_table(book: Book, k: int, k_probability: float | None) -> Table:
    """Build a row for each section. `k_probability` is None where the caller gave `k`."""
    works, words = book.work_of_section, book.section_words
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
        "fit: expected BCubed": book.expected_bcubed[k],
        "count: one author": k == 1,
        **k_feature(k_probability),
    }
    return Table.of(columns, len(words))


def breach_table(book: Book, k: int, several: float) -> Table:
    """Build a row for each edge between sections. `several` is the probability of k > 1."""
    works, edges = book.work_of_section, book.cuts[1:-1] - 1
    labels = book.partitions[k][works]
    columns = {
        "border: here": book.source_changes[edges],
        "seam: here": book.blocks.seams[edges],
        "pair: one work": book.same_work.diagonal(1),
        "pair: one author": book.same_author[works[:-1], works[1:]],
        "pair: authors differ": labels[:-1] != labels[1:],
        "size: the smaller piece": np.minimum(book.section_words[:-1], book.section_words[1:]),
        "document: several authors": several,
    }
    return Table.of(columns, len(edges))
