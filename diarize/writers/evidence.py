"""Habits that a reader can count, to set beside a probability. They describe, not decide."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from diarize.features.habits import Habits
from diarize.features.masking import view_edges
from diarize.pipeline.evidence import habit_evidence
from diarize.results import Evidence
from diarize.writers.profiles import Profiles

_MOST_PIECES = 4
# In standard deviations between texts.
_UNUSUAL, _DIFFERENT = 1.0, 1.5
_LEAST_OCCURRENCES = 3
# Beside chance, the rate of a habit varies between texts by about this share.
_SPREAD = 0.25


def side_by_side(one: Habits, other: Habits) -> Habits:
    counts, bases = np.vstack([one.counts, other.counts]), np.vstack([one.bases, other.bases])
    return Habits(one.names, counts, bases)


def _strongest(strengths: NDArray, least: float) -> list[int]:
    order = np.argsort(-strengths, kind="stable")[:_MOST_PIECES]
    return order[strengths[order] >= least].tolist()


def _piece(habits: Habits, index: int, rates: NDArray, here: str, there: str) -> Evidence:
    return habit_evidence(habits, index, rates[:, index], {"here": here, "there": there})


def _deviations(habits: Habits, usual: NDArray) -> NDArray[np.float64]:
    """Texts by habits."""
    return np.sqrt((usual + 1 / habits.bases) / habits.bases + (_SPREAD * usual) ** 2)


def shared_habits(
    pair: Habits, usual: NDArray, here: tuple[str, str], there: str
) -> list[Evidence]:
    """Where both texts depart from the `usual` rates the same way. `here` says where each is."""
    scores = (pair.rates() - usual) / _deviations(pair, usual)
    seen = np.maximum(pair.counts, pair.bases * usual).min(axis=0) >= _LEAST_OCCURRENCES
    strengths = np.abs(scores).min(axis=0) * (scores.prod(axis=0) > 0) * seen
    rates = np.stack([pair.counts.sum(axis=0) / pair.bases.sum(axis=0), usual])
    found = []
    for index in _strongest(strengths, _UNUSUAL):
        pooled = _piece(pair, index, rates, "", there)
        each = _piece(pair, index, pair.rates(), *here).description
        usually = pooled.description.rpartition(", ")[2]
        found.append(replace(pooled, description=f"{each}, against {usually}"))
    return found


def differing_habits(pair: Habits, there: str) -> list[Evidence]:
    rates = pair.rates()
    seen = pair.counts.max(axis=0) >= _LEAST_OCCURRENCES
    strengths = np.abs(rates[0] - rates[1]) / np.hypot(*_deviations(pair, rates.mean(0))) * seen
    return [_piece(pair, i, rates, "here", there) for i in _strongest(strengths, _DIFFERENT)]


def shared_subject(profiles: Profiles, pair: list[int]) -> list[Evidence]:
    """A warning where the pair is much closer in subject than its texts are to the others."""
    others = np.setdiff1d(np.linspace(0, len(profiles) - 1, 40).astype(np.int64), pair)
    if not len(others):
        return []
    counts = profiles.rows([*pair, *others]).counts()
    # The content words are the first view.
    content = counts.items[:, : view_edges(counts.keys)[1]]
    sizes, roots = np.sqrt(content.sum(axis=1) + 1), content.sqrt()
    overlaps = 100 * (roots[:2] @ roots.T).toarray() / np.outer(sizes[:2], sizes)
    here, usual = float(overlaps[0, 1]), float(np.median(overlaps[:, 2:]))
    if here < 1.5 * usual + 5:
        return []
    wording = f"their subject words overlap by {here:.0f}%, against {usual:.0f}% with other texts"
    return [Evidence("topic", "shared subject words", round(here, 2), round(usual, 2), wording)]
