"""The probability of each link among texts in one language.

A likeness counts for more if neither text has a closer partner, if both are like a third, and if
the collection is full of likenesses.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from diarize.features.items import buckets
from diarize.features.matrices import unit_length
from diarize.features.table import Table
from diarize.legacy.linking_0_1.collection import Collection, Vectors
from diarize.legacy.linking_0_1.profiles import Norms, Profiles
from diarize.models.perceptron import Perceptron
from diarize.options import Progress
from diarize.writers.grouping import Pairs, members_of
from diarize.writers.links import candidate_pairs
from diarize.writers.profiles import Indices

# Only so many of each text's best partners are looked at, so the rest need not be kept.
PARTNERS = 10
_NO_PARTNER = -6.0
# The features of a pair that are looked at again in context.
CARRIED = (
    "length: shorter",
    "length: longer",
    "collection: size",
    "collection: has norms",
    "absolute: style beyond strangers",
    "absolute: all items",
    # A class that answers one question is full of likenesses that mean nothing.
    "collection: mean content words",
    "absolute: content words",
    "standardised: content words",
)
# Up to so many texts, every pair is scored.
MAX_EXACT = 2_000
# The model is too doubtful in collections up to this size. Past it, prior odds fall as 1/size.
_DOUBTFUL_UP_TO = 1_000
# The model saw hardly any text of fewer words, so such scores are drawn towards a plain one.
_SHORTEST_LEARNED, _UNLIKE = 15, -2
# The discount for answers to one question sets in below the first length and is full at the
# second; likewise above the first usual overlap of subject words, and full at the second.
_ANSWER_WORDS, _ONE_QUESTION, _ECHO_DISCOUNT = (150, 75), (0.006, 0.012), 2
_PAIRS_AT_ONCE = 50_000
_TEXTS_WITH_CANDIDATES = 24
_BITS = 10
# How much each part of a sketch counts, beside the items.
_STYLE, _HABITS = 0.8, 0.25


def _folded(vectors: sparse.csr_array | NDArray, salt: str) -> NDArray[np.float32]:
    """A count sketch: fewer columns with about the same dot products."""
    size = vectors.shape[1]
    drawn = buckets(np.arange(size, dtype=np.uint64), salt, _BITS + 1)
    signs = ((drawn & 1) * 2 - 1).astype(np.float32)
    folding = sparse.csr_array((signs, drawn >> 1, np.arange(size + 1)), shape=(size, 1 << _BITS))
    folded = vectors @ folding
    return folded.toarray() if sparse.issparse(folded) else folded


def sketch(block: Vectors) -> NDArray[np.float32]:
    views = _folded(block.items, "items").reshape(*block.shares.shape, -1)
    found = np.einsum("tv,tvc->tc", block.shares, views)
    if not block.placed:
        return found
    found += _STYLE * _folded(block.placed.style, "style")
    return np.hstack([found, _HABITS * unit_length(block.placed.habits)])


def carried_from(table: Table) -> NDArray[np.float32]:
    return np.column_stack([table[name] for name in CARRIED])


def partner_ranks(first: Indices, second: Indices, scores: NDArray) -> NDArray[np.int64]:
    """The place of each pair among its first text's pairs (row 0) and its second's (row 1)."""
    owners = np.concatenate([first, second])
    order = np.lexsort((np.concatenate([second, first]), -np.tile(scores, 2), owners))
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return ranks.reshape(2, -1)


class Context:
    """From log odds for pairs, which must include every text's best PARTNERS."""

    def __init__(self, size: int, first: Indices, second: Indices, scores: NDArray) -> None:
        ranks = partner_ranks(first, second, scores).ravel()
        near = ranks < PARTNERS
        owners, partners = np.append(first, second)[near], np.append(second, first)[near]
        self._best = np.full((size, PARTNERS), _NO_PARTNER, dtype=np.float32)
        self._best[owners, ranks[near]] = scores = np.tile(scores, 2)[near]
        self._paths = {}
        for name, level in (("weak", 0), ("strong", 2)):
            ties = sparse.csr_array((expit(scores - level), (owners, partners)), shape=(size, size))
            self._paths[name] = (ties @ ties.maximum(ties.T)).sorted_indices()
        best = self._best
        self._overall = {
            "collection: mean best link": best[:, 0].mean(),
            "collection: mean second link": best[:, 1].mean(),
            "collection: mean fourth link": best[:, 3].mean(),
            "collection: upper best link": np.quantile(best[:, 0], 0.8),
            "collection: lead of best links": (best[:, 0] - best[:, 3]).mean(),
            "collection: share with a strong link": expit(2 * (best[:, 0] - 2)).mean(),
        }

    def table(self, first: Indices, second: Indices, scores: NDArray, carried: NDArray) -> Table:
        """`carried` is pairs by CARRIED."""
        best = self._best[np.stack([first, second])]
        rival = np.where(best[..., 0] > scores, best[..., 0], best[..., 1])
        sides = {
            "rank": (best > scores[:, None]).sum(axis=2),
            "lead": scores - rival,
            "lead over the next few": scores - best[..., 1:5].mean(axis=2),
            "ties": expit(best - 1).sum(axis=2),
        }
        columns = {
            "link: score": scores,
            **self._overall,
            **dict(zip(CARRIED, carried.T, strict=True)),
        }
        for name, values in sides.items():
            columns[f"link: lower {name}"], columns[f"link: higher {name}"] = np.sort(
                values, axis=0
            )
        for name, paths in self._paths.items():
            through = (paths[first, second] + paths[second, first]) / 2
            columns[f"link: {name} paths"] = through
            columns[f"link: share of {name} paths"] = through / (sides["ties"].sum(axis=0) + 0.5)
        return Table.of(columns, len(scores))


def _all_pairs(collection: Collection) -> Iterator[tuple[Indices, Indices]]:
    for rows, columns in combinations_with_replacement(collection.blocks(), 2):
        first, second = np.nonzero(rows[:, None] < columns)
        if len(first):
            yield rows[first], columns[second]


def _tempered(odds: NDArray, likeness: NDArray) -> NDArray:
    """Context alone must not make a link likely: the texts left over when all the others have
    found their partners need not be each other's."""
    return odds - 0.8 * np.maximum(odds - np.maximum(likeness, -1), 0)


def _brevity(table: Table) -> NDArray:
    return np.interp(-table["length: shorter"], -np.log(_ANSWER_WORDS), (0, 1))


def _echo(table: Table) -> NDArray:
    """What to take off the log odds of short answers. The model learned on paragraphs of one
    article that shared words mean a shared writer, but in a class they echo the question."""
    overlap = np.interp(table["collection: mean content words"], _ONE_QUESTION, (0, 1))
    return _ECHO_DISCOUNT * _brevity(table) * overlap


def score_pairs(
    profiles: Profiles,
    norms: Norms | None,
    likeness: Perceptron,
    links: Perceptron,
    progress: Progress,
) -> Pairs:
    """Score two texts or more: all pairs up to MAX_EXACT texts, else nearest neighbours."""
    size, sketches = len(profiles), []

    def visit(block: Vectors) -> None:
        if size > MAX_EXACT:
            sketches.append(sketch(block))
        progress("Weighing", int(block.texts[-1]) + 1, size)

    collection = Collection(profiles, norms, visit)
    batches, total = _all_pairs(collection), size * (size - 1) // 2
    if sketches:
        first, second = candidate_pairs(np.concatenate(sketches), progress)
        chunks, total = members_of(first // _TEXTS_WITH_CANDIDATES), len(first)
        batches = ((first[chunk], second[chunk]) for chunk in chunks)
    parts, done = [], 0
    for rows, columns in batches:
        table = collection.table(rows, columns)
        trust = np.minimum(np.exp(table["length: shorter"]) / _SHORTEST_LEARNED, 1) ** 2
        scores = trust * likeness.log_odds(table) + (1 - trust) * _UNLIKE
        parts.append((rows, columns, scores, carried_from(table)))
        progress("Comparing", done := done + len(rows), total)
    *scored, carried = map(np.concatenate, zip(*parts, strict=True))
    pairs, rarity = Pairs(*scored), np.log(max(size / _DOUBTFUL_UP_TO, 1))
    context, chances = Context(size, *pairs), []
    for start in range(0, len(carried), _PAIRS_AT_ONCE):
        chunk = slice(start, start + _PAIRS_AT_ONCE)
        table = context.table(*pairs.where(chunk), carried[chunk])
        odds = _tempered(links.log_odds(table), pairs.scores[chunk])
        chances.append(expit(odds - _echo(table) - rarity))
    return pairs._replace(scores=np.concatenate(chances))
