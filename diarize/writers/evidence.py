"""Habits that a reader can count, shown beside a probability. They do not enter it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from diarize.features.habits import Habits
from diarize.features.masking import view_slices
from diarize.pipeline.occurrences import Occurrences
from diarize.records import Evidence
from diarize.text.document import Document
from diarize.writers.profiles import MAX_WORDS, Profiles, Prose

_MAX_SHOWN = 4
# In standard deviations between texts.
_UNUSUAL, _DIFFERENT = 1.0, 1.5
_MIN_OCCURRENCES = 3
# Beside chance, the rate of a habit varies between texts by about this share.
_SPREAD = 0.25
# In a smaller collection, the usual rates are taken from the cohort.
_MIN_TEXTS_FOR_USUAL = 6
# A text of so many words may be a sample of a longer one, whose counts a reader would not find.
_SAMPLED_WORDS = 0.9 * MAX_WORDS
_AVERAGES = {
    "sentence length": "sentences average {:.0f} words {here}, {:.0f} {there}",
    "word length": "words average {:.1f} letters {here}, {:.1f} {there}",
}

_AS_PRINTED = {"brackets": "opening brackets"}


def side_by_side(one: Habits, other: Habits) -> Habits:
    """The habits of two texts, as two rows."""
    counts, bases = np.vstack([one.counts, other.counts]), np.vstack([one.bases, other.bases])
    return Habits(one.names, counts, bases)


def _strongest(strengths: NDArray, minimum: float) -> list[int]:
    order = np.argsort(-strengths, kind="stable")[:_MAX_SHOWN]
    return order[strengths[order] >= minimum].tolist()


def _described(habits: Habits, index: int, rates: NDArray, here: str, there: str) -> Evidence:
    name, both = habits.names[index], rates[:, index]
    if name in _AVERAGES:
        wording = _AVERAGES[name]
    elif name.startswith("sentences"):
        both, wording = both * 100, name + ": {:.0f}% {here}, {:.0f}% {there}"
    else:
        both, wording = both * 1000, name + ": {:.0f} per 1,000 words {here}, {:.0f} {there}"
    ours, theirs = both.tolist()
    return Evidence("style", name, ours, theirs, wording.format(*both, here=here, there=there))


def _with_count(piece: Evidence, pair: Habits) -> Evidence:
    """Add the occurrences of its habit in both texts, if a reader can count them."""
    if piece.feature in _AVERAGES or pair.bases.max() >= _SAMPLED_WORDS:
        return piece
    return replace(piece, count=round(pair.counts[:, pair.names.index(piece.feature)].sum()))


def with_spans(
    evidence: Sequence[Evidence], document: Document, prose: Prose
) -> tuple[Evidence, ...]:
    """Add where each habit occurs in the sentences `prose`, if a reader can find it there."""
    text, compared = Occurrences(document), set(prose)
    sentences = np.array([sentence in compared for sentence in document.prose])
    columns, found = {habit.name: column for column, habit in enumerate(text.habits)}, []
    for piece in evidence:
        column = columns.get(_AS_PRINTED.get(piece.feature, piece.feature))
        spans = None if column is None else text.spans(column, sentences)
        found.append(piece if spans is None else replace(piece, count=len(spans), spans=spans))
    return tuple(found)


def _deviations(habits: Habits, usual: NDArray) -> NDArray[np.float64]:
    """Texts by habits: the standard deviation of a rate around the `usual` one."""
    return np.sqrt((usual + 1 / habits.bases) / habits.bases + (_SPREAD * usual) ** 2)


def shared_habits(
    pair: Habits,
    usual: NDArray,
    here: tuple[str, str],
    there: str,
    rivals: Sequence[NDArray] = (),
) -> list[Evidence]:
    """The habits in which two texts depart from the usual rates in the same direction.

    Args:
        pair: The two texts.
        usual: The usual rate of each habit.
        here: How the description refers to each of the two texts.
        there: How it refers to the source of the usual rates.
        rivals: Other people's rates. A habit is left out if one of them is nearer the first text
            than the second text is.
    """
    scores = (pair.rates() - usual) / _deviations(pair, usual)
    seen = np.maximum(pair.counts, pair.bases * usual).min(axis=0) >= _MIN_OCCURRENCES
    strengths = np.abs(scores).min(axis=0) * (scores.prod(axis=0) > 0) * seen
    first, second = pair.rates()
    for rival in rivals:
        strengths *= np.abs(first - second) < np.abs(first - rival)
    rates = np.stack([pair.counts.sum(axis=0) / pair.bases.sum(axis=0), usual])
    found = []
    for index in _strongest(strengths, _UNUSUAL):
        pooled = _described(pair, index, rates, "", there)
        each = _described(pair, index, pair.rates(), *here).description
        usually = pooled.description.rpartition(", ")[2]
        found.append(replace(pooled, description=f"{each}, against {usually}"))
    return found


def differing_habits(pair: Habits, there: str) -> list[Evidence]:
    """The habits in which two texts differ most. `there` refers to the second."""
    rates = pair.rates()
    seen = pair.counts.max(axis=0) >= _MIN_OCCURRENCES
    strengths = np.abs(rates[0] - rates[1]) / np.hypot(*_deviations(pair, rates.mean(0))) * seen
    return [_described(pair, i, rates, "here", there) for i in _strongest(strengths, _DIFFERENT)]


def _shared_subject(profiles: Profiles, pair: list[int]) -> list[Evidence]:
    """A warning where the pair is much closer in subject than its texts are to the others."""
    others = np.setdiff1d(np.linspace(0, len(profiles) - 1, 40).astype(np.int64), pair)
    if not len(others):
        return []
    counts = profiles.rows([*pair, *others]).counts()
    # The content words are the first view.
    content = counts.items[:, view_slices(counts.keys)["content words"]]
    sizes, roots = np.sqrt(content.sum(axis=1) + 1), content.sqrt()
    overlaps = 100 * (roots[:2] @ roots.T).toarray() / np.outer(sizes[:2], sizes)
    here, usual = float(overlaps[0, 1]), float(np.median(overlaps[:, 2:]))
    if here < 1.5 * usual + 5:
        return []
    wording = f"their subject words overlap by {here:.0f}%, against {usual:.0f}% with other texts"
    return [Evidence("topic", "shared subject words", round(here, 2), round(usual, 2), wording)]


def link_evidence(
    profiles: Profiles, pair: list[int], at_large: NDArray | None
) -> tuple[Evidence, ...]:
    """The habits that two texts of a collection share, and a warning if they share a subject.

    `at_large` has the rates of the habits in the cohort, if there is one.
    """
    both, places = profiles.rows(pair).habits, ("in one of these two", "in the other")
    habits = []
    if len(profiles) >= _MIN_TEXTS_FOR_USUAL:
        usual = profiles.habits.rates(1.0 - np.isin(np.arange(len(profiles)), pair))
        habits = shared_habits(both, usual, places, "in the other texts")
    elif at_large is not None:
        habits = shared_habits(both, at_large, places, "in writing at large")
    return (*(_with_count(piece, both) for piece in habits), *_shared_subject(profiles, pair))
