"""The verdict of a check: suspicious, consistent, or inconclusive with a reason."""

from collections.abc import Sequence
from dataclasses import dataclass

from diarize.languages import language_name
from diarize.models.calibration import Calibration, ReferenceDocument
from diarize.results import Reference, Verdict
from diarize.text.document import Document

MIN_SENTENCES = 6
# A text gets no verdict if it is this many times longer than every document of the reference.
_MAX_STRETCH = 4
_CHAPTERS_PASS = (
    "A whole chapter by someone else can pass this check: `diarize segment` looks for those."
)


@dataclass(frozen=True)
class Judgement:
    """A verdict, and the indices of the sections that caused it."""

    verdict: Verdict = "inconclusive"
    p_value: float | None = None
    reference: Reference | None = None
    suspicious_sections: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()


def too_short(document: Document, min_words: int) -> str | None:
    """The note that `document` is too short for a verdict, or None if it is long enough."""
    if document.words >= min_words and len(document.prose) >= MIN_SENTENCES:
        return None
    return (
        f"The text is too short to judge: a verdict needs {min_words} words of the author's own "
        f"and {MIN_SENTENCES} sentences, and it has {document.words} and {len(document.prose)}."
    )


def _reference(honest: Sequence[ReferenceDocument], calibration: Calibration) -> Reference:
    lengths = [one.words for one in honest]
    is_alike = len({one.language for one in honest}) == 1
    return Reference(
        len({one.document for one in honest}),
        f"{calibration.description} in {'the same language' if is_alike else 'several languages'}, "
        f"of {min(lengths):,} to {max(lengths):,} words",
    )


def _inconclusive(reason: str) -> Judgement:
    return Judgement(notes=(reason,))


def judge(
    scores: Sequence[float],
    words: Sequence[int],
    language: str,
    calibration: Calibration,
    false_alarm_rate: float,
    by_trend: bool = False,
    share: float = 1,
) -> Judgement:
    """Give the verdict. `scores` and `words` have an entry for each section of the text.

    `by_trend` is as in `Calibration.rank`. The sections get this `share` of the rate.
    """
    if not calibration.known:
        return _inconclusive(
            "This model has no one-author documents to compare with, so it gives no verdict. "
            "Use the prose preset to check a writer's work."
        )
    found = [
        calibration.rank(*s, language, len(scores), by_trend)
        for s in zip(scores, words, strict=True)
    ]
    ranks = [
        rank._replace(p_value=min(rank.p_value / share, 1), finest=rank.finest / share)
        for rank in found
        if rank
    ]
    if not ranks:
        return _inconclusive(
            f"There are no one-author documents in this language ({language_name(language)}) to "
            "compare with, so a verdict would be uncalibrated. `diarize calibrate` makes a "
            "reference of your own."
        )
    lowest = min(ranks, key=lambda rank: rank.p_value)
    reference = _reference(lowest.honest, calibration)
    if lowest.finest > false_alarm_rate:
        return _inconclusive(
            f"A false-alarm rate of {false_alarm_rate:.3g} is finer than the {reference.documents} "
            f"comparable documents can support: the finest for this text is {lowest.finest:.3g}."
        )
    longest = calibration.longest(language)
    if max(words) > _MAX_STRETCH * longest:
        return _inconclusive(
            f"The text is far longer than any document of the reference ({longest:,} words)."
        )
    suspicious = tuple(i for i, rank in enumerate(ranks) if rank.p_value <= false_alarm_rate)
    notes = [
        f"This long text was judged in {len(scores)} sections, each against its own main "
        "author, and the p-value allows for that many tries.",
        _CHAPTERS_PASS,
    ] * (len(scores) > 1)
    verdict: Verdict = "suspicious" if suspicious else "consistent"
    return Judgement(verdict, lowest.p_value, reference, suspicious, tuple(notes))
