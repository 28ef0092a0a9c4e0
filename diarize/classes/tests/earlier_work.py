"""An essay against its student's earlier work.

In a class, the statistic is how far the two fall short of the likeness that classmates have with
their own earlier work.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from diarize.classes.essays import EarlierComparison, Essay, WholeClass
from diarize.classes.reference import HonestClasses
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, odds_evidence, whole_text
from diarize.report.wording import count
from diarize.writers import Verification

if TYPE_CHECKING:
    from diarize.writers import EarlierMatch

STATISTIC = "earlier work"


def _match_log_ratio(match: "EarlierMatch") -> float:
    """That of two normal distributions, damped to fit the heavier tails of real scores."""
    variance = (0.65 + 0.4 * match.expected) * match.spread**2
    return match.expected * (match.score - match.expected / 2) / variance


def log_ratio(comparison: EarlierComparison | None) -> float:
    """The log likelihood ratio that the student wrote the essay, or NaN."""
    if comparison and comparison.match:
        return _match_log_ratio(comparison.match)
    probability = comparison and comparison.verification and comparison.verification.probability
    return math.log(probability / (1 - probability)) if probability else math.nan


def _measurement(essay: Essay, p_value: float, comparison: EarlierComparison) -> Measurement:
    known = f"{count(comparison.words, 'word')} in {count(comparison.texts, 'text')}"
    unlike = -log_ratio(comparison)
    return Measurement(
        p_value,
        f"Reads unlike the student's earlier work ({known}).",
        whole_text(essay.check),
        evidence=(odds_evidence(unlike, "from someone else", "from this student"),),
        is_whole=True,
        can_flag=unlike > 0,
    )


def measure(essay: Essay, verification: Verification | None) -> Measurement | NotRun:
    """By the answer of `verify` alone."""
    if verification is None and essay.doubt:
        return NotRun(f"The earlier work could not be matched safely: {essay.doubt}.")
    if verification is None:
        return NotRun("There is no earlier work under the student's name.")
    if verification.p_value is None or verification.probability is None:
        return NotRun(f"The texts could not be compared: {verification.notes[0]}")
    known = EarlierComparison(
        verification=verification, words=verification.known_words, texts=verification.known_texts
    )
    return replace(
        _measurement(essay, verification.p_value, known),
        least_p_value=1 / (verification.reference.documents + 1) if verification.reference else 0,
        can_flag=verification.verdict == "different",
    )


def _measure_in_class(
    essay: Essay, comparison: EarlierComparison | None, reference: HonestClasses
) -> Measurement | NotRun:
    if comparison and comparison.match:
        p_value = reference.p_value(STATISTIC, comparison.match.shortfall)
        return _measurement(essay, p_value, comparison)
    if comparison and comparison.obstacle:
        return NotRun(f"The texts could not be compared: {comparison.obstacle}")
    return measure(essay, comparison.verification if comparison else None)


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    return [
        _measure_in_class(essay, whole.earlier(position), whole.reference)
        for position, essay in enumerate(whole.essays)
    ]


TEST = ClassTest(
    "earlier work",
    "Does it read unlike the student's earlier work?",
    (
        "Make sure that the earlier files are this student's. Another kind of assignment, time, "
        "teaching or editing can change a style, and the earlier work may itself have had help.",
    ),
    _run,
    weight=0.3,
    limits="Another kind of assignment, time, teaching or editing can change a style, and the "
    "earlier files may have been matched wrongly.",
)
