"""Whether a text reads like an author's known writing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from diarize.features.table import Table
from diarize.legacy.linking.profiles import Norms, Profiles, profile
from diarize.legacy.perceptron import Network
from diarize.models.conformal import conformal_p_value
from diarize.results import Reference
from diarize.writers.evidence import differing_habits, side_by_side
from diarize.writers.profiles import Prose
from diarize.writers.results import Verification

# The verifier has seen few longer texts, and must not grow surer without end.
_LONGEST = 5_000
_COMPARABLE_TRIALS = 250
# The trials are too few to bear out longer odds than 400 to 1.
_MAX_LOG_RATIO = 6
_UNTESTED = (
    'The linking model is of release 0.1.0, which has no test for "same". Here that verdict means '
    'only that the text is not "different".'
)
_FEW_GENRES = (
    "In this language the model knows only newspaper columns and reviews. In other kinds of "
    "writing, the probability of one writer runs far too high."
)


def against_known(texts: Profiles, known: Profiles, norms: Norms) -> Table:
    """A row for each of `texts`.

    Subject and genre are left out. In the corpora no student writes twice on one subject, and a
    verifier that saw it would hold that against one who does.
    """
    pooled = known.pooled()
    placed, each = norms.place(texts), norms.place(known)
    weights = np.sqrt(known.words) / np.sqrt(known.words).sum()
    columns = {}
    for name, values in norms.similarities(placed, norms.place(pooled)).items():
        columns[f"pooled: {name}"] = values[:, 0]
    for name, values in norms.similarities(placed, each).items():
        columns[f"mean: {name}"] = values @ weights
    # An author whose own texts differ may well write another that differs.
    pairs = np.outer(weights, weights) * ~np.eye(len(known), dtype=bool)
    among = norms.similarities(each, each)
    for name in ("style beyond strangers", "habits"):
        columns[f"among known: {name}"] = (among[name] * pairs).sum()
    columns["known: spread over texts"] = pairs.sum()
    del columns["pooled: genre"], columns["mean: genre"]
    columns["length: text"] = np.log(np.minimum(texts.words, _LONGEST))
    columns["length: known"] = np.log(min(pooled.words[0], 2 * _LONGEST))
    return Table.of(columns, len(texts))


def _p_value(score: float, words: int, known_words: int, trials: NDArray) -> tuple[float, int]:
    """Among trials of like lengths. The corpus in which the score is least odd decides."""
    found = []
    for corpus in np.unique(trials["corpus"]):
        own = trials[trials["corpus"] == corpus]
        gaps = np.hypot(np.log(own["words"] / words), np.log(own["known_words"] / known_words) / 2)
        scores = own["score"][np.argsort(gaps, kind="stable")[:_COMPARABLE_TRIALS]]
        found.append((conformal_p_value(-score, -scores.astype(np.float64)), len(scores)))
    return max(found)


def with_verdict(
    result: Verification,
    prose: Prose,
    known_prose: Sequence[Prose],
    norms: Norms,
    verifier: Network,
    trials: NDArray,
) -> Verification:
    """Fill in an inconclusive `result`. `norms` and `trials` are those of its language."""
    text, known = profile([prose], result.language), profile(known_prose, result.language)
    odds = verifier.log_odds(against_known(text, known, norms))
    score = float(odds.clip(-_MAX_LOG_RATIO, _MAX_LOG_RATIO)[0])
    probability = float(expit(score + logit(result.prior)))
    p_value, count = _p_value(score, result.words, result.known_words, trials)
    differs = p_value <= result.false_alarm_rate and probability < 0.5
    notes = [] if differs else [_UNTESTED]
    if result.false_alarm_rate < 1 / (count + 1):
        notes.append(f'No text can be called "different" at a rate below {1 / (count + 1):.2g}.')
    if result.language != "en":
        notes.append(_FEW_GENRES)
    pair = side_by_side(text.habits, known.pooled().habits)
    return replace(
        result,
        verdict="different" if differs else "same",
        probability=probability,
        p_value=p_value,
        reference=Reference(count, "texts of like length, each against its author's other writing"),
        evidence=tuple(
            differing_habits(pair, "in the known writing") if score < 0 or differs else ()
        ),
        notes=(*notes, *result.notes),
    )
