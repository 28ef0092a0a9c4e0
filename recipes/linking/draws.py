"""Lineups and collections like the ones users bring, drawn from a pool of labelled texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.training.stages import Rows
from diarize.writers.known import MIN_WORDS, Lineup
from diarize.writers.links import MIN_TEXTS, Collection
from diarize.writers.normalisation import (
    MAX_BACKGROUND,
    MAX_TEXTS_COUNTED,
    Sides,
    background_sample,
)
from diarize.writers.profiles import Indices
from diarize.writers.scores import BACKGROUND_WIDTH, SUBJECT
from recipes.linking.pools import PROBLEM, Pool

# Kinds of collection, by the share of their texts whose writer has another among them.
_REPEATS = {"class": (0, 0), "few": (0.03, 0.15), "some": (0.15, 0.5), "most": (0.5, 0.9)}
_MAX_PEOPLE, _USUAL_SIZE = 12, 45
_SMALL = MIN_TEXTS, _USUAL_SIZE + 1
# The share of backgrounds, and of collections, that are given texts of another kind.
_FOREIGN_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Case:
    """Questioned texts against a lineup.

    Attributes:
        table: That of their `Comparisons`, with a row for each text and person.
        same: Texts by people.
        sizes: For each text, the lineup's `sizes` without a background.
    """

    table: Table
    same: NDArray[np.bool_]
    sizes: list[tuple[float, ...]]


@dataclass(frozen=True, eq=False)
class DrawnCollection:
    """A collection. `table` and `same` have a row for each pair, in row order."""

    words: NDArray[np.float64]
    shared_subject: float
    table: Table
    same: NDArray[np.bool_]


class Cases(NamedTuple):
    """Many of `Case`, with a row for each questioned text and person.

    Attributes:
        table: Their tables.
        same: Whether the person wrote the text.
        cases: The number of the row's case.
        texts: The number of the row's questioned text, counted through all cases.
        sizes: The `sizes` of that text.
    """

    table: Table
    same: NDArray[np.bool_]
    cases: Indices
    texts: Indices
    sizes: NDArray[np.float64]

    @classmethod
    def of(cls, cases: Sequence[Case]) -> "Cases | None":
        if not cases:
            return None
        people = [len(row) for case in cases for row in case.same]
        return cls(
            Table.stacked([case.table for case in cases]),
            np.concatenate([case.same.ravel() for case in cases]),
            np.repeat(np.arange(len(cases)), [case.same.size for case in cases]),
            np.repeat(np.arange(len(people)), people),
            np.repeat([own for case in cases for own in case.sizes], people, axis=0),
        )


class Draws(NamedTuple):
    """What was drawn from one pool. In its `classes`, nobody shares a writer."""

    corpus: str
    cut: str
    language: str
    writers: int
    cases: Cases | None
    classes: list[DrawnCollection]
    others: list[DrawnCollection]
    baseline: Rows


@dataclass(frozen=True, eq=False)
class Drawer:
    """Draws from a pool, whose `scores` are texts by texts by SCORES."""

    pool: Pool
    scores: NDArray[np.float32]
    rng: np.random.Generator

    @property
    def _sides(self) -> Sides:
        return Sides.of(self.pool.profiles)

    @property
    def _authors(self) -> Indices:
        """The writer of each text, foreign or not."""
        return np.array([*self.pool.authors, *self.pool.foreign_authors])

    def _foreign(self) -> Indices:
        """Now and then some texts of one other corpus, and else none."""
        if not self.pool.foreign or self.rng.random() > _FOREIGN_SHARE:
            return np.zeros(0, np.int64)
        rows = self.pool.foreign[self.rng.integers(len(self.pool.foreign))]
        return np.roll(rows, self.rng.integers(len(rows)))[: self.rng.integers(1, len(rows) + 1)]

    def _by_subject(self, text: int) -> Indices:
        return np.argsort(-self.scores[text, : len(self.pool.authors), SUBJECT], kind="stable")

    def _order(self, text: int) -> Indices:
        """The pool's texts, half the time with those nearest to the subject of `text` first."""
        is_near = self.rng.random() < 0.5
        return self._by_subject(text) if is_near else self.rng.permutation(len(self.pool.authors))

    def _first_of_each(self, order: Indices) -> Indices:
        return order[np.sort(np.unique(self._authors[order], return_index=True)[1])]

    def _other_work(self, text: int) -> Indices:
        """One of the writer's other works, or half the time several."""
        authors, works = self.pool.authors, self.pool.works
        own = np.flatnonzero((authors == authors[text]) & (works != works[text]))
        count = 1 if self.rng.random() < 0.5 else self.rng.integers(2, MAX_TEXTS_COUNTED + 1)
        return self.rng.permutation(own)[:count]

    def _case(self, texts: list[int], known: list[Indices], people: int) -> Case:
        owners = np.repeat(np.arange(len(known)), [len(own) for own in known])
        flat, scores, authors = np.concatenate(known), self.scores, self.pool.authors
        sample = background_sample(len(flat))
        among = scores[np.ix_(flat[owners < people], flat[sample])]
        lineup = Lineup(owners, self._sides.rows(flat), people, sample, among)
        pairs = lineup.comparisons(scores[np.ix_(np.array(texts), flat)], self._sides.rows(texts))
        same = authors[texts][:, None] == authors[[own[0] for own in known[:people]]]
        sizes = [lineup.sizes(words, 0) for words in self._sides.words[texts]]
        return Case(pairs.table, same, sizes)

    def _verification(self, text: int) -> Case:
        """A writer's text, the stranger's nearest in subject and any stranger's, against the
        writer's other work and a background."""
        authors, own = self.pool.authors, self._other_work(text)
        known, asked = (own, [text]) if len(own) else (np.array([text]), [])
        strangers = self._by_subject(known[0])
        strangers = strangers[authors[strangers] != authors[text]]
        asked += [strangers[0], self.rng.choice(strangers)]
        order = self._order(known[0])
        others = order[~np.isin(authors[order], authors[[text, *asked]])]
        others = others[: int(MAX_BACKGROUND ** self.rng.random())]
        if len(foreign := self._foreign()):
            others = np.append(foreign, others[: self.rng.choice([0, 0, 2])])
        return self._case(asked, [known, *others[:, None]], 1)

    def _attribution(self, text: int) -> Iterator[Case]:
        """Some people, a further text by one of them, and the texts of two outsiders."""
        size = int(np.exp(self.rng.uniform(*np.log((2, _MAX_PEOPLE)))))
        firsts = self.rng.permutation(self._first_of_each(self._order(text))[: size + 2])
        others = [self._other_work(first) for first in firsts[2:]]
        known = [own if len(own) else firsts[[n]] for n, own in enumerate(others, 2)]
        inside = [first for first, own in zip(firsts[2:], others, strict=True) if len(own)]
        if len(known) > 1:
            yield self._case([*inside[:1], *firsts[:2]], known, len(known))

    def cases(self, count: int) -> Iterator[Case]:
        """Verifications of up to `count` texts, and half as many attributions."""
        words = self._sides.words[: len(self.pool.authors)]
        judged = np.flatnonzero(words >= MIN_WORDS)
        if self.pool.cut == PROBLEM or 2 * len(judged) < len(words):
            return
        for number, text in enumerate(self.rng.permutation(judged)[:count]):
            yield self._verification(text)
            yield from self._attribution(text) if number % 2 else ()

    def _members(self, kind: str, is_large: bool) -> Indices:
        authors, works, rng = self.pool.authors, self.pool.works, self.rng
        order = self._order(int(rng.integers(len(authors))))
        order = order[np.sort(np.unique(works[order], return_index=True)[1])]
        if self.pool.cut == PROBLEM and kind != "class":
            return order
        bounds = (_USUAL_SIZE, max(len(order), _USUAL_SIZE)) if is_large else _SMALL
        size = int(np.exp(rng.uniform(*np.log(bounds))))
        repeats = int(np.ceil(size * rng.uniform(*_REPEATS[kind])))
        firsts = self._first_of_each(order)[: size - repeats]
        further = order[np.isin(authors[order], authors[firsts]) & ~np.isin(order, firsts)]
        # Writer by writer, so that there are groups of three and more.
        further = further[
            np.argsort(rng.random(authors.max() + 1)[authors[further]], kind="stable")
        ]
        return np.append(firsts, further[rng.random(len(further)) < 0.9][:repeats])

    def _collection(self, texts: Indices) -> DrawnCollection:
        sample, (first, second) = background_sample(len(texts)), np.triu_indices(len(texts), 1)
        against = self.scores[..., :BACKGROUND_WIDTH][np.ix_(texts, texts[sample])]
        collection = Collection(self._sides.rows(texts), sample, against)
        pairs = collection.comparisons(first, second, self.scores[texts[first], texts[second]])
        table = Table.stacked([own.table for own in pairs])
        authors = self._authors[texts]
        return DrawnCollection(
            collection.sides.words,
            collection.shared_subject,
            Table(table.names, table.values.astype(np.float16)),
            authors[first] == authors[second],
        )

    def collections(self, kind: str, count: int, is_large: bool) -> Iterator[DrawnCollection]:
        """Up to `count` of a `kind` in _REPEATS. In a "class", nobody shares a writer."""
        for _ in range(count):
            if len(texts := self._members(kind, is_large)) >= MIN_TEXTS:
                foreign = (
                    self._first_of_each(self._foreign()) if kind == "class" else self._foreign()
                )
                yield self._collection(np.append(texts, foreign[: max(len(texts) // 6, 2)]))
