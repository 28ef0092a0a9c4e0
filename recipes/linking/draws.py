"""Collections and lineups like the ones users bring, drawn from a pool of labelled texts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diarize.writers.collection import MIN_TEXTS
from diarize.writers.lineup import Lineup
from diarize.writers.measures import SUBJECT
from diarize.writers.normalisation import MAX_TEXTS_COUNTED, background_sample
from diarize.writers.profiles import Indices
from recipes.linking.sources import ANONYMOUS, MIXTURE, PAN_2017, Pool

# Kinds of collection, by how many writers have several texts: nobody, a few, some or most.
_KINDS = {"class": 0.35, "few": 0.25, "some": 0.15, "most": 0.25}
_MAX_PEOPLE, _MAX_QUESTIONED = 30, 6
# Of a pool's texts, about this share is of one field.
_FIELD = 0.08


@dataclass(frozen=True, eq=False)
class Case:
    """Questioned `texts` and the `known` texts of a lineup. `same` is texts by people."""

    pool: Pool
    texts: Indices
    known: Indices
    lineup: Lineup
    same: NDArray[np.bool_]


def _first_of_each(authors: Indices, order: Indices) -> Indices:
    """The first text of each author, in the order given."""
    return order[np.sort(np.unique(authors[order], return_index=True)[1])]


def _by_subject(pool: Pool, text: int) -> Indices:
    return np.argsort(-pool.measures[text, :, SUBJECT].astype(np.float32), kind="stable")


def _order(pool: Pool, rng: np.random.Generator) -> Indices:
    """The pool's texts, often with those on one subject first."""
    order = rng.permutation(len(pool.authors))
    return _by_subject(pool, order[0]) if rng.random() < 0.5 else order


def draw_collection(pool: Pool, rng: np.random.Generator, kind: str | None = None) -> Indices:
    """The texts of a collection, of a `kind` in _KINDS or of a random one."""
    authors, order = pool.authors, _order(pool, rng)
    if pool.corpus == PAN_2017:
        # These are collections already.
        return order[: rng.integers(len(order) * 3 // 4, len(order) + 1)]
    kind = kind or str(rng.choice(list(_KINDS), p=list(_KINDS.values())))
    if pool.cut == "paragraphs" and kind == "some":
        kind = "most"
    largest = len(authors) if rng.random() < 0.3 and pool.cut != "paragraphs" else 45
    size = int(np.exp(rng.uniform(*np.log((MIN_TEXTS, largest + 1)))))
    firsts = _first_of_each(authors, order)
    if kind == "class" or pool.corpus in ANONYMOUS:
        return firsts[:size]
    if kind == "few":
        repeats = int(rng.integers(1, 3 + size // 25))
    else:
        repeats = int(size * (rng.uniform(0.1, 0.5) if kind == "some" else rng.uniform(0.5, 0.85)))
    repeats = int(np.clip(repeats, 1, size - 2))
    firsts = firsts[: size - repeats]
    further = order[np.isin(authors[order], authors[firsts]) & ~np.isin(order, firsts)]
    # Author by author, so that there are groups of three and more.
    further = further[np.argsort(rng.random(authors.max() + 1)[authors[further]], kind="stable")]
    return np.concatenate([firsts, further[rng.random(len(further)) < 0.8][:repeats]])


def _case(pool: Pool, texts: Indices, known: list[Indices], people: int) -> Case:
    owners = np.repeat(np.arange(len(known)), [len(own) for own in known])
    flat = np.concatenate(known)
    sample = background_sample(len(flat))
    lineup = Lineup(owners, pool.words[flat], people, sample, pool.between(flat, flat[sample]))
    same = pool.authors[texts, None] == pool.authors[[own[0] for own in known[:people]]]
    return Case(pool, texts, flat, lineup, same)


def _other_work(pool: Pool, text: int, rng: np.random.Generator) -> Indices:
    """The writer's texts from other works, in random order."""
    is_own = (pool.authors == pool.authors[text]) & (pool.works != pool.works[text])
    return rng.permutation(np.flatnonzero(is_own))


def _how_many(rng: np.random.Generator) -> int:
    return 1 if rng.random() < 0.5 else int(rng.integers(2, MAX_TEXTS_COUNTED + 1))


def _stranger(pool: Pool, text: int, known: Indices, rng: np.random.Generator) -> int:
    """Of the same corpus: on the known writing's subject, in the writer's field, or any."""
    near, share = [(known[0], _FIELD / 2), (text, _FIELD), (text, _FIELD), (text, 1)][
        rng.integers(4)
    ]
    order = _by_subject(pool, near)
    order = order[pool.authors[order] != pool.authors[text]]
    order = order[np.argsort(pool.corpora[order] != pool.corpora[text], kind="stable")]
    count = share * np.count_nonzero(pool.corpora[order] == pool.corpora[text])
    return int(rng.choice(order[: max(int(count), 3)]))


def draw_verifications(
    pool: Pool, rng: np.random.Generator, with_background: bool
) -> Iterator[Case]:
    """For each text with another by its writer: it and a stranger's, against the writer's other
    work. Where writers have no ids there is only the stranger's."""
    is_anonymous = pool.corpus in ANONYMOUS
    for text in range(len(pool.authors)):
        known = np.array([text]) if is_anonymous else _other_work(pool, text, rng)[: _how_many(rng)]
        if not len(known):
            continue
        stranger, others = _stranger(pool, text, known, rng), []
        if with_background:
            order = _by_subject(pool, text) if rng.random() < 0.5 else _order(pool, rng)
            order = order[~np.isin(pool.authors[order], pool.authors[[text, stranger]])]
            if pool.corpus == MIXTURE and rng.random() < 0.6:
                # Users will also give texts of quite another kind.
                order = order[pool.corpora[order] != pool.corpora[text]]
            others = list(order[: int(np.exp(rng.uniform(0, np.log(64)))), None])
        texts = np.array([stranger] if is_anonymous else [text, stranger])
        yield _case(pool, texts, [known, *others], 1)


def draw_lineup(pool: Pool, rng: np.random.Generator) -> Case | None:
    """Some people, a further text by the first few that have one, and two texts by outsiders.

    None if none of the people has a further text.
    """
    size = int(np.exp(rng.uniform(*np.log((2, _MAX_PEOPLE)))))
    firsts = rng.permutation(_first_of_each(pool.authors, _order(pool, rng))[: size + 2])
    most, known, questioned = rng.choice([1, 2, 3, MAX_TEXTS_COUNTED]), [], []
    for text in firsts[2:]:
        own = _other_work(pool, text, rng)[: most if rng.random() < 0.7 else 1]
        known.append(own if len(own) else np.array([text]))
        questioned += [text] if len(own) else []
    if not questioned or len(known) < 2:
        return None
    return _case(pool, np.array([*firsts[:2], *questioned[:_MAX_QUESTIONED]]), known, len(known))
