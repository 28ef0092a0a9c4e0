"""The probability of every link, or of every likely one, among texts in one language."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from crossdoc.grouping import Pairs, members_of
from crossdoc.neighbours import candidates, sketch
from diarize.features.table import Table
from diarize.linking.blend import Blend, revised
from diarize.linking.collection import Collection, Indices, Vectors
from diarize.linking.context import PARTNERS, Context, carried_from, partner_ranks
from diarize.linking.model import LinkingModel
from diarize.linking.norms import Norms
from diarize.linking.profiles import Profiles
from diarize.options import Progress

# Up to so many texts, every pair is scored.
MAX_EXACT = 2_000
# The model is too doubtful in collections up to this size. Past it, prior odds fall as 1/size.
_DOUBTFUL_UP_TO = 1_000
# The model saw hardly any text of fewer words, so such scores are drawn towards a plain one.
_SHORTEST_LEARNED, _UNLIKE = 15, -2
# The discount for answers to one question sets in below the first length and is full at the
# second; likewise above the first usual overlap of subject words, and full at the second.
_ANSWER_WORDS, _ONE_QUESTION, _ECHO_DISCOUNT = (150, 75), (0.006, 0.012), 2
_MOST_BY_VOICE = -1
_PAIRS_AT_ONCE = 50_000
_TEXTS_WITH_CANDIDATES = 24


def _all_pairs(collection: Collection) -> Iterator[tuple[Indices, Indices]]:
    for rows, columns in combinations_with_replacement(collection.blocks(), 2):
        first, second = np.nonzero(rows[:, None] < columns)
        if len(first):
            yield rows[first], columns[second]


def _pruned(parts: list[tuple[Pairs, NDArray]], top: int | None) -> tuple[Pairs, NDArray]:
    """With `top`, only the pairs that give context or may end up among the best."""
    pairs = Pairs(*map(np.concatenate, zip(*(own for own, _ in parts), strict=True)))
    carried = np.concatenate([values for _, values in parts])
    if top is None:
        return pairs, carried
    kept = partner_ranks(*pairs).min(axis=0) < PARTNERS
    kept[np.argsort(-pairs.scores, kind="stable")[: 4 * top + _PAIRS_AT_ONCE]] = True
    return pairs.where(kept), carried[kept]


def _tempered(odds: NDArray, likeness: NDArray) -> NDArray:
    """Context alone must not make a link likely: the texts left over when all the others have
    found their partners need not be each other's."""
    return odds - 0.8 * np.maximum(odds - np.maximum(likeness, -1), 0)


def _brevity(table: Table) -> NDArray:
    return np.interp(-table["length: shorter"], -np.log(_ANSWER_WORDS), (0, 1))


def _blended(blend: Blend | None, network: str, odds: NDArray, table: Table) -> NDArray:
    """A transformer hears the subject too, so it may not make a pair likely on its own."""
    heard = np.minimum(revised(blend, network, odds, table), np.maximum(odds, _MOST_BY_VOICE))
    return odds + (1 - _brevity(table)) * (heard - odds)


def _echo(table: Table) -> NDArray:
    """What to take off the log odds of short answers. The model learned on paragraphs of one
    article that shared words mean a shared writer, but in a class they echo the question."""
    overlap = np.interp(table["collection: mean content words"], _ONE_QUESTION, (0, 1))
    return _ECHO_DISCOUNT * _brevity(table) * overlap


def score_pairs(
    profiles: Profiles,
    norms: Norms | None,
    model: LinkingModel,
    progress: Progress,
    *,
    top: int | None = None,
    blend: Blend | None = None,
    max_exact: int = MAX_EXACT,
) -> Pairs:
    """There are two texts or more. With `top`, memory grows with the texts, not with the pairs."""
    size, sketches = len(profiles), []

    def visit(block: Vectors) -> None:
        if size > max_exact:
            sketches.append(sketch(block))
        progress("Weighing", int(block.texts[-1]) + 1, size)

    collection = Collection(profiles, norms, visit)
    batches, total = _all_pairs(collection), size * (size - 1) // 2
    if sketches:
        first, second = candidates(np.concatenate(sketches), progress)
        sketches.clear()
        chunks, total = members_of(first // _TEXTS_WITH_CANDIDATES), len(first)
        batches = ((first[chunk], second[chunk]) for chunk in chunks)
    parts, done, pruned_at = [], 0, 0
    rarity = np.log(max(size / _DOUBTFUL_UP_TO, 1))
    for rows, columns in batches:
        table = collection.table(rows, columns)
        trust = np.minimum(np.exp(table["length: shorter"]) / _SHORTEST_LEARNED, 1) ** 2
        scores = _blended(blend, "likeness", model.likeness.log_odds(table), table)
        scores = trust * scores + (1 - trust) * _UNLIKE
        parts.append((Pairs(rows, columns, scores), carried_from(table)))
        progress("Comparing", done := done + len(rows), total)
        if top is not None and done - pruned_at > 2 * _PAIRS_AT_ONCE:
            parts, pruned_at = [_pruned(parts, top)], done
    pairs, carried = _pruned(parts, top)
    context, chances = Context(size, *pairs), []
    for start in range(0, len(carried), _PAIRS_AT_ONCE):
        chunk = slice(start, start + _PAIRS_AT_ONCE)
        table = context.table(*pairs.where(chunk), carried[chunk])
        odds = _blended(blend, "links", model.links.log_odds(table), table)
        chances.append(expit(_tempered(odds, pairs.scores[chunk]) - _echo(table) - rarity))
    return pairs._replace(scores=np.concatenate(chances))
