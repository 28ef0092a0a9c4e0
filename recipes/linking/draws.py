"""Lineups and collections like the ones users bring, drawn from a pool of labelled texts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.writers.known import MIN_WORDS
from diarize.writers.lineup import Lineup
from diarize.writers.links import MIN_TEXTS, Collection
from diarize.writers.normalisation import MAX_TEXTS_COUNTED, Sides, background_sample
from diarize.writers.profiles import Indices
from diarize.writers.scores import SUBJECT
from recipes.linking.pools import PROBLEM, Pool

# Kinds of collection, by the share of their texts whose writer has another among them.
_REPEATS = {"class": (0, 0), "few": (0.03, 0.15), "some": (0.15, 0.5), "most": (0.5, 0.85)}
_MAX_PEOPLE, _USUAL_SIZE = 20, 45


@dataclass(frozen=True, eq=False)
class Case:
    """Questioned texts against a lineup. `table` and `are_unfamiliar` have a row for each pair.

    Attributes:
        table: The inputs of the regression "ratio".
        are_unfamiliar: As in `Comparisons`.
        same: Texts by people.
        setting: That of the lineup.
        sizes: For each text, the lineup's `sizes`.
    """

    table: Table
    are_unfamiliar: NDArray[np.bool_]
    same: NDArray[np.bool_]
    setting: str
    sizes: list[tuple[float, ...]]


@dataclass(frozen=True, eq=False)
class DrawnCollection:
    """A collection. `table`, `are_unfamiliar` and `same` have a row for each pair, in row order."""

    words: NDArray[np.float64]
    shared_subject: float
    table: Table
    are_unfamiliar: NDArray[np.bool_]
    same: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Drawer:
    """Draws from a pool, whose texts have the rows of `sides`."""

    pool: Pool
    sides: Sides
    rng: np.random.Generator

    def _by_subject(self, text: int) -> Indices:
        return np.argsort(-self.pool.scores[text, :, SUBJECT], kind="stable")

    def _order(self, text: int) -> Indices:
        """The pool's texts, half the time with those nearest to the subject of `text` first."""
        is_near = self.rng.random() < 0.5
        return self._by_subject(text) if is_near else self.rng.permutation(len(self.pool.authors))

    def _first_of_each(self, order: Indices) -> Indices:
        return order[np.sort(np.unique(self.pool.authors[order], return_index=True)[1])]

    def _other_work(self, text: int) -> Indices:
        """One of the writer's other works, or half the time several."""
        authors, works = self.pool.authors, self.pool.works
        own = np.flatnonzero((authors == authors[text]) & (works != works[text]))
        count = 1 if self.rng.random() < 0.5 else self.rng.integers(2, MAX_TEXTS_COUNTED + 1)
        return self.rng.permutation(own)[:count]

    def _case(self, texts: list[int], known: list[Indices], people: int) -> Case:
        owners = np.repeat(np.arange(len(known)), [len(own) for own in known])
        flat, scores, authors = np.concatenate(known), self.pool.scores, self.pool.authors
        sample = background_sample(len(flat))
        among = scores[np.ix_(flat[owners < people], flat[sample])]
        lineup = Lineup(owners, self.sides.rows(flat), people, sample, among)
        pairs = lineup.comparisons(scores[np.ix_(np.array(texts), flat)], self.sides.rows(texts))
        same = authors[texts][:, None] == authors[[own[0] for own in known[:people]]]
        sizes = [lineup.sizes(words) for words in self.sides.words[texts]]
        return Case(pairs.table(), pairs.are_unfamiliar, same, lineup.setting, sizes)

    def _verifications(self, text: int) -> Iterator[Case]:
        """A writer's text, the stranger's nearest in subject and any stranger's, against the
        writer's other work: without a background, and with one."""
        authors, own = self.pool.authors, self._other_work(text)
        known, asked = (own, [text]) if len(own) else (np.array([text]), [])
        strangers = self._by_subject(known[0])
        strangers = strangers[authors[strangers] != authors[text]]
        asked += [strangers[0], self.rng.choice(strangers)]
        yield self._case(asked, [known], 1)
        order = self._order(known[0])
        order = order[~np.isin(authors[order], authors[[text, *asked]])]
        yield self._case(asked, [known, *order[: int(64 ** self.rng.random()), None]], 1)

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
        judged = np.flatnonzero(self.sides.words >= MIN_WORDS)
        if self.pool.cut == PROBLEM or 2 * len(judged) < len(self.sides.words):
            return
        for number, text in enumerate(self.rng.permutation(judged)[:count]):
            yield from self._verifications(text)
            yield from self._attribution(text) if number % 2 else ()

    def _members(self, kind: str) -> Indices:
        authors, works, rng = self.pool.authors, self.pool.works, self.rng
        order = self._order(int(rng.integers(len(authors))))
        order = order[np.sort(np.unique(works[order], return_index=True)[1])]
        if self.pool.cut == PROBLEM and kind != "class":
            return order
        largest = len(authors) if rng.random() < 0.2 else _USUAL_SIZE
        size = int(np.exp(rng.uniform(*np.log((MIN_TEXTS, max(largest, MIN_TEXTS) + 1)))))
        repeats = int(np.ceil(size * rng.uniform(*_REPEATS[kind])))
        firsts = self._first_of_each(order)[: size - repeats]
        further = order[np.isin(authors[order], authors[firsts]) & ~np.isin(order, firsts)]
        # Writer by writer, so that there are groups of three and more.
        further = further[
            np.argsort(rng.random(authors.max() + 1)[authors[further]], kind="stable")
        ]
        return np.append(firsts, further[rng.random(len(further)) < 0.85][:repeats])

    def collections(self, kind: str, count: int) -> Iterator[DrawnCollection]:
        """Up to `count` of a `kind` in _REPEATS. In a "class", nobody shares a writer."""
        for texts in (self._members(kind) for _ in range(count)):
            if len(texts) < MIN_TEXTS:
                continue
            sample, (first, second) = background_sample(len(texts)), np.triu_indices(len(texts), 1)
            scores, authors = self.pool.scores[np.ix_(texts, texts)], self.pool.authors[texts]
            collection = Collection(self.sides.rows(texts), sample, scores[:, sample])
            pairs = collection.comparisons(first, second, scores[first, second])
            yield DrawnCollection(
                collection.sides.words,
                collection.shared_subject,
                pairs.table(),
                pairs.are_unfamiliar,
                authors[first] == authors[second],
            )
