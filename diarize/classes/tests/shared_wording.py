"""Passages that a submission shares with another, with earlier work or with a source."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from diarize.classes.essays import Essay, Sharing, WholeClass
from diarize.classes.reference import HonestClasses
from diarize.classes.results import SharedPassage
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, part_of_rate
from diarize.report.wording import count, listed
from diarize.results import Evidence
from diarize.spans import Span

if TYPE_CHECKING:
    from diarize.classes.wording.sharing import Overlap

STATISTIC = "shared wording"


def statistic(overlaps: Sequence["Overlap"]) -> float:
    return overlaps[0].statistic if overlaps else 0.0


def sharing(overlaps: Sequence["Overlap"], rate: float, reference: HonestClasses) -> Sharing:
    """`overlaps` are one submission's, the largest first. `rate` is the false-alarm rate."""
    threshold = part_of_rate(rate, TEST.weight)
    large = (own for own in overlaps if reference.p_value(STATISTIC, own.statistic) <= threshold)
    passages = tuple(passage for overlap in large for passage in overlap.passages)
    return Sharing(reference.p_value(STATISTIC, statistic(overlaps)), passages)


def _merged(spans: Sequence[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return tuple(merged)


def described(passages: Sequence[SharedPassage]) -> tuple[str, tuple[Evidence, ...]]:
    """A summary, and the evidence for each other text."""
    words, numbers = Counter[str](), Counter(passage.description for passage in passages)
    for passage in passages:
        words[passage.description] += passage.words
    evidence = []
    for other, size in words.items():
        amount = f"{count(size, 'word')} in {count(numbers[other], 'passage')}"
        description = f"{amount} in common with {other}"
        evidence.append(Evidence("wording", "shared words", size, size, description))
    amounts = [f"{count(size, 'word')} with {other}" for other, size in words.items()]
    return f"Shares {listed(amounts, 3)}.", tuple(evidence)


def measure(essay: Essay) -> Measurement | NotRun:
    if essay.sharing is None:
        return NotRun("There is no other text to compare with.")
    passages = essay.sharing.passages
    summary, evidence = described(passages)
    students = (own.other for own in passages if own.relation in ("submission", "earlier work"))
    return Measurement(
        essay.sharing.p_value,
        summary,
        _merged([passage.span for passage in passages]),
        tuple(dict.fromkeys(students)),
        evidence,
        # So that both sides of a passage are flagged, or neither.
        fixed_weight=TEST.weight,
    )


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    return list(map(measure, whole.essays))


TEST = ClassTest(
    "shared wording",
    "Does it share a passage with a classmate, with earlier work or with a given source?",
    (
        "Read the passages side by side. They do not prove who copied: both may have used one "
        "source or shared notes, or one text may have been taken without its writer's knowledge.",
        "If the passage is the assignment's own wording, nobody is at fault. Check the class again "
        "and give the assignment's text too, as its template, so that it is set aside.",
    ),
    _run,
    weight=0.05,
    limits="Both writers may have used one source or shared notes, or one text may have been "
    "taken without its writer's knowledge.",
)
