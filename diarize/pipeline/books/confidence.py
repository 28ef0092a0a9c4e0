"""The features from which a long text's confidences and breach probabilities are scored."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.membership import one_hot
from diarize.features.table import Table
from diarize.pipeline.books.book import Book
from diarize.pipeline.confidence import k_feature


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
