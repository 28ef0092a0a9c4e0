"""Fit the scorers for long texts, each on what the ones before it make of labelled texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from diarize.features.comparison import ODDS, OTHER_TEXT, OTHER_WRITER
from diarize.features.membership import one_hot
from diarize.features.table import Table
from diarize.legacy.authors import choose_count
from diarize.legacy.books.authors import (
    breach_table,
    confidence_table,
    count_probabilities,
    division_table,
)
from diarize.legacy.books.blocks import BookBlocks, read_blocks
from diarize.legacy.books.book import Book
from diarize.legacy.model import LegacyModel
from diarize.models.scorer import Scorer
from diarize.spans import Turn
from diarize.text.document import prepare
from recipes.books.splicing import LongText

_SMALL = {"num_leaves": 6, "feature_fraction": 0.5, "learning_rate": 0.05, "extra_trees": True}
_SMALLEST = _SMALL | {"rounds": 300, "min_data_in_leaf": 8, "num_leaves": 4, "lambda_l2": 3}
_HYPERPARAMETERS: dict[str, dict[str, Any]] = {
    "borders": {"rounds": 150, "min_data_in_leaf": 60},
    "works": {"rounds": 150, "min_data_in_leaf": 200, "feature_fraction": 0.5},
    "pools": {"rounds": 150, "min_data_in_leaf": 100, "feature_fraction": 0.5, "num_leaves": 8},
    "authors": _SMALL | {"rounds": 300, "min_data_in_leaf": 100},
    "several": _SMALLEST,
    "another": _SMALLEST,
    "confidence": _SMALL | {"rounds": 150, "min_data_in_leaf": 200},
    "breaches": _SMALL | {"rounds": 150},
}
_STYLES = ("masked words", "all of style")
_RELATIVE = (
    "above the usual",
    "in spreads",
    "below their best, least",
    "below their best, most",
    "agreement on others",
)
_OVER_WORKS = f"{OTHER_WRITER}, by pieces, over within works"
_DIVISION = {
    _OVER_WORKS: 1,
    **{f"{name}, over within authors": 1 for name in ODDS},
    **{f"gap: {name}, by its support": 1 for name in _STYLES},
    "work: the same": -1,
    "size: the smaller author": 1,
    OTHER_WRITER: 1,
    # These tell a change of subject or of genre, against which the others are judged.
    OTHER_TEXT: 0,
    f"{OTHER_TEXT}, by pieces, over within works": 0,
}
# Few authors have enough text, so these scorers get chosen features, and are told which way each
# points. The texts have two English novelists at most, so little may reveal the genre.
_DIRECTIONS = {
    "authors": {
        **{f"{name}, {detail}": 1 for name in ODDS for detail in _RELATIVE},
        **{f"in the text: {name}, {detail}": 1 for name in _STYLES for detail in _RELATIVE},
        OTHER_WRITER: -1,
        _OVER_WORKS: -1,
        "size: the smaller": 0,
        "work: the same": 1,
        "work: the same, for the closest pieces": 1,
        "border: none between": 1,
    },
    "several": {
        **_DIVISION,
        "border: the strongest": 1,
        "size: the smaller author's share": 1,
        "size: unrelated pairs within": 0,
    },
    "another": _DIVISION,
}
_MOST_AUTHORS = 10
# With this, two in three texts have one author, and most of those are one work.
_WEIGHT_OF_ONE_WORK = 3

# Features, targets and weights.
_Rows = tuple[Table, NDArray, NDArray]


@dataclass(frozen=True, eq=False)
class BookExample:
    """A long text's blocks, and the truth about them."""

    blocks: BookBlocks
    # Words, of shape (blocks, authors) and (blocks, sources).
    authors: NDArray[np.float64]
    sources: NDArray[np.float64]
    # For each inner edge of the blocks.
    source_changes: NDArray[np.bool_]
    author_changes: NDArray[np.bool_]

    @classmethod
    def of(cls, text: LongText, model: LegacyModel) -> "BookExample":
        document = prepare(text.text, language=text.language)
        blocks = read_blocks(document, model)
        starts = [document.sentences[index].start for index in document.judged]
        excerpts = np.searchsorted([turn.start for turn in text.sources], starts, "right") - 1
        words = np.array([len(sentence.split()) for sentence in document.prose])
        inner = blocks.edges[1:-1]

        def by_block(turns: Sequence[Turn]) -> tuple[NDArray, NDArray]:
            labels = np.unique([turns[index].author for index in excerpts], return_inverse=True)[1]
            held = np.add.reduceat((one_hot(labels) * words).T, blocks.edges[:-1])
            return held.astype(np.float64), labels[inner] != labels[inner - 1]

        authors, author_changes = by_block(text.authors)
        sources, source_changes = by_block(text.sources)
        return cls(blocks, authors, sources, source_changes, author_changes)

    @property
    def n_authors(self) -> int:
        return self.authors.shape[1]

    @property
    def weight(self) -> float:
        return _WEIGHT_OF_ONE_WORK if self.sources.shape[1] == 1 else 1


def _evenly_weighted(table: Table, targets: Any, weight: float = 1) -> _Rows:
    return table, np.asarray(targets, dtype=np.float64), np.full(len(table), weight)


def _pairs(table: Table, labels: NDArray, truth: NDArray) -> _Rows:
    """The target is the chance that a word of each part has the same origin."""
    held = one_hot(labels) @ truth
    words, pairs = held.sum(axis=1), np.triu_indices(len(held), 1)
    targets = (held @ held.T / np.outer(words, words))[pairs]
    weights = np.sqrt(np.outer(words, words))[pairs]
    # A text of many small parts must not outweigh the others by its square.
    return table, targets.clip(0, 1), weights / weights.sum() * len(held) ** 0.5


def _divisions(book: Book, example: BookExample, most: int) -> _Rows:
    table = division_table(book, most)
    return _evenly_weighted(
        table, np.arange(2, len(table) + 2) <= example.n_authors, example.weight
    )


def _confidences(book: Book, example: BookExample, k: int, k_probability: float | None) -> _Rows:
    labels = book.partitions[k][book.work_of_section]
    held = one_hot(book.section_of_block) @ example.authors
    found, true = linear_sum_assignment(one_hot(labels) @ held, maximize=True)
    matched = np.zeros((k, example.n_authors))
    matched[found, true] = 1
    right = (held * matched[labels]).sum(axis=1) / held.sum(axis=1)
    weights = example.weight * held.sum(axis=1) / held.sum()
    return confidence_table(book, k, k_probability), right, weights


def fit_book_scorers(examples: Sequence[BookExample]) -> dict[str, Scorer]:
    scorers: dict[str, Scorer] = {}
    books = [(Book(example.blocks, scorers), example) for example in examples]
    mixed = [(book, example) for book, example in books if example.n_authors > 1]

    def fit(name: str, rows: Iterable[_Rows]) -> None:
        tables, targets, weights = zip(*rows, strict=True)
        table = Table.stacked(tables)
        directions = _DIRECTIONS.get(name) or dict.fromkeys(table.names, 0)
        columns = [table.names.index(feature) for feature in directions]
        scorers[name] = Scorer.fit(
            Table(tuple(directions), table.values[:, columns]),
            np.concatenate(targets),
            np.concatenate(weights),
            monotone_constraints=list(directions.values()),
            **_HYPERPARAMETERS[name],
        )

    fit(
        "borders",
        (_evenly_weighted(b.source_change_table, known.source_changes) for b, known in books),
    )
    fit("works", (_pairs(b.work_table, b.section_of_block, known.sources) for b, known in books))
    fit(
        "pools",
        (
            _pairs(b.cluster_table, b.cluster_of_section[b.section_of_block], known.sources)
            for b, known in books
        ),
    )
    fit("authors", (_pairs(b.author_table, b.work_of_block, known.authors) for b, known in mixed))
    fit("several", (_divisions(book, known, 2) for book, known in books))
    fit("another", (_divisions(book, known, known.n_authors + 1) for book, known in books))
    confidences, breaches = [], []
    for book, example in books:
        chances = count_probabilities(book, 1, _MOST_AUTHORS)
        k = choose_count(chances, None)
        confidences.append(_confidences(book, example, k, chances[k]))
        if 1 < example.n_authors <= len(book.partitions):
            confidences.append(_confidences(book, example, example.n_authors, None))
        if k > 1:
            changes = example.author_changes[book.cuts[1:-1] - 1]
            breaches.append(
                _evenly_weighted(breach_table(book, k, 1 - chances[1]), changes, example.weight)
            )
    fit("confidence", confidences)
    fit("breaches", breaches)
    return scorers
