"""Habits that a reader can count, to set beside a probability. They describe, not decide."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.decoding.evidence import habit_evidence
from diarize.features.habits import Habits
from diarize.features.style import BUCKET_BITS
from diarize.linking.norms import HabitSpace
from diarize.linking.profiles import PROFILE_VIEWS, Profiles
from diarize.results import Evidence

_CONTENT = PROFILE_VIEWS.index("content words")
_MOST_PIECES = 4
# In standard deviations between texts.
_UNUSUAL, _DIFFERENT = 0.8, 1.5
_LEAST_OCCURRENCES = 3
_LEAST_TEXTS_FOR_USUAL = 6


def _strongest(strengths: NDArray, least: float) -> list[int]:
    order = np.argsort(-strengths, kind="stable")[:_MOST_PIECES]
    return order[strengths[order] >= least].tolist()


def _piece(habits: Habits, index: int, rates: NDArray, here: str, there: str) -> Evidence:
    return habit_evidence(habits, index, rates[:, index], {"here": here, "there": there})


def _deviations(habits: Habits, space: HabitSpace) -> NDArray[np.float64]:
    """Texts by habits. A habit that the space does not know never stands out."""
    columns = [habits.names.index(name) for name in space.names]
    variances = np.full(habits.counts.shape, np.inf)
    variances[:, columns] = space.spreads + space.noise / habits.bases[:, columns]
    return np.sqrt(variances)


def shared_habits(
    profiles: Profiles,
    pair: list[int],
    space: HabitSpace | None,
    here: str | tuple[str, str],
    there: str,
) -> list[Evidence]:
    """Where both texts of the pair depart from the others, or from the language, the same way.

    `here` says where each text is, or where both are if the reader does not know their order.
    """
    habits, both = profiles.habits, profiles.rows(pair).habits
    if len(profiles) >= _LEAST_TEXTS_FOR_USUAL:
        usual = (habits.counts.sum(axis=0) - both.counts.sum(axis=0)) / (
            habits.bases.sum(axis=0) - both.bases.sum(axis=0)
        )
    elif space:
        usual, there = np.zeros(len(habits.names)), "in writing at large"
        usual[[habits.names.index(name) for name in space.names]] = space.means
    else:
        return []
    deviations = _deviations(both, space) if space else habits.rates().std(axis=0) + 1e-9
    scores = (both.rates() - usual) / deviations
    seen = np.maximum(both.counts, both.bases * usual).min(axis=0) >= _LEAST_OCCURRENCES
    strengths = np.abs(scores).min(axis=0) * (scores.prod(axis=0) > 0) * seen
    rates = np.stack([both.counts.sum(axis=0) / both.bases.sum(axis=0), usual])
    if isinstance(here, str):
        here = here.replace("in ", "in one of ", 1), "in the other"
    found = []
    for index in _strongest(strengths, _UNUSUAL):
        pooled = _piece(habits, index, rates, "", there)
        each = _piece(habits, index, both.rates(), *here).description
        usually = pooled.description.rpartition(", ")[2]
        found.append(replace(pooled, description=f"{each}, against {usually}"))
    return found


def differing_habits(pair: Profiles, space: HabitSpace, there: str) -> list[Evidence]:
    rates, deviations = pair.habits.rates(), _deviations(pair.habits, space)
    seen = pair.habits.counts.max(axis=0) >= _LEAST_OCCURRENCES
    strengths = np.abs(rates[0] - rates[1]) / np.hypot(*deviations) * seen
    return [_piece(pair.habits, i, rates, "here", there) for i in _strongest(strengths, _DIFFERENT)]


def _subjects(profiles: Profiles) -> sparse.csr_array:
    """Vectors of content words, of about length 1."""
    content = profiles.counts[:, _CONTENT << BUCKET_BITS : (_CONTENT + 1) << BUCKET_BITS]
    return sparse.diags_array(1 / np.sqrt(content.sum(axis=1) + 1)) @ content.sqrt()


def shared_subject(profiles: Profiles, pair: list[int]) -> list[Evidence]:
    """A warning where the pair is much closer in subject than its texts are to the others."""
    others = np.setdiff1d(np.linspace(0, len(profiles) - 1, 40).astype(np.int64), pair)
    if not len(others):
        return []
    vectors = _subjects(profiles.rows([*pair, *others]))
    overlaps = 100 * (vectors[:2] @ vectors.T).toarray().astype(np.float64)
    here, usual = overlaps[0, 1], float(np.median(overlaps[:, 2:]))
    if here < 1.5 * usual + 5:
        return []
    wording = f"their subject words overlap by {here:.0f}%, against {usual:.0f}% with other texts"
    return [
        Evidence("topic", "shared subject words", round(float(here), 2), round(usual, 2), wording)
    ]
