"""What a test is, and what it gives for one submission."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from diarize.classes.essays import WholeClass
from diarize.classes.results import ExcerptPair, Finding, FlaggedPassage
from diarize.report.excerpts import Excerpt
from diarize.results import AuthorKind, Evidence, IntrusionCheck
from diarize.spans import Span

# The trials behind the ratios are too few to support longer odds than 400 to 1.
_MAX_LOG_RATIO = 6


class NotRun(NamedTuple):
    """`reason` is a sentence. A summary quotes it up to its first colon."""

    reason: str


@dataclass(frozen=True)
class Measurement:
    """A p-value, and what to say if it turns out low enough. The fields are those of `Finding`.

    Attributes:
        least_p_value: The lowest p-value that the test could have given.
        can_flag: False where the evidence points the other way, whatever the p-value.
        fixed_weight: If given, the test has this part of the rate, whichever others ran.
    """

    p_value: float
    summary: str = ""
    spans: tuple[Span, ...] = ()
    others: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    is_whole: bool = False
    author_kind: AuthorKind = "unknown"
    least_p_value: float = 0.0
    can_flag: bool = True
    passages: tuple[FlaggedPassage, ...] = ()
    excerpts: tuple[ExcerptPair, ...] = ()
    fixed_weight: float | None = None

    def finding(self, test: str, threshold: float) -> Finding:
        if self.p_value > threshold or not self.can_flag:
            return Finding(test, False, self.p_value, threshold=threshold)
        details = self.spans, self.others, self.evidence, threshold, self.summary
        shown = self.is_whole, self.author_kind, self.passages, self.excerpts
        return Finding(test, True, self.p_value, *details, *shown)


@dataclass(frozen=True)
class ClassTest:
    """One test.

    Attributes:
        name: What results and reports call it.
        question: What it asks, for a teacher.
        advice: What to do about a flag, and the innocent explanations.
        run: Gives a result for each essay of a class.
        weight: Its part of the false-alarm rate, by how much more it catches with a larger part.
            The weights of all tests sum to 1.
        limits: What else can raise its flag, for the student or a panel.
    """

    name: str
    question: str
    advice: tuple[str, ...]
    run: Callable[[WholeClass], Sequence[Measurement | NotRun]]
    weight: float
    limits: str


def part_of_rate(false_alarm_rate: float, weight: float) -> float:
    """Šidák's threshold: independent tests whose weights sum to 1 flag this rate together."""
    return 1 - (1 - false_alarm_rate) ** weight


def odds_evidence(log_ratio: float, likelier: str, other: str) -> Evidence:
    """A likelihood ratio in words, for a test whose countable habits may be few or none."""
    times = f"{float(f'{math.exp(min(log_ratio, _MAX_LOG_RATIO)):.1g}'):,.0f}"
    times = f"{'at least' if log_ratio >= _MAX_LOG_RATIO else 'about'} {times}"
    description = f"the style as a whole is {times} times as likely {likelier} as {other}"
    return Evidence("style", "log likelihood ratio", round(log_ratio, 2), 0.0, description)


def in_passages(measurement: Measurement, excerpts: Sequence[Excerpt]) -> Measurement:
    """With these passages. Where they are several, each reason in `evidence` names its own."""
    evidence = (
        replace(piece, description=f"{own.place}: {piece}") if len(excerpts) > 1 else piece
        for own in excerpts
        for piece in own.evidence
    )
    return replace(
        measurement,
        spans=tuple(piece for own in excerpts for piece in own.pieces),
        evidence=tuple(evidence),
        passages=tuple(FlaggedPassage(own.pieces, own.place, own.evidence) for own in excerpts),
    )


def whole_text(check: IntrusionCheck) -> tuple[Span, ...]:
    return (Span(check.sentences[0].start, check.sentences[-1].end),) if check.sentences else ()
