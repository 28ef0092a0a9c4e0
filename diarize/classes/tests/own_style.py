"""A passage in another style than the rest of its essay."""

from diarize.classes.essays import Essay
from diarize.classes.tests.base import ClassTest, Measurement, NotRun
from diarize.classes.whole_class import WholeClass
from diarize.report.wording import count, passages_kind


def measure(essay: Essay) -> Measurement | NotRun:
    check, excerpts = essay.check, essay.excerpts
    if check.p_value is None or check.reference is None:
        return NotRun(check.notes[0] if check.notes else "The text could not be judged.")
    summary = "The style varies more than is usual for one writer."
    if excerpts:
        words = count(sum(excerpt.words or 0 for excerpt in excerpts), "word")
        places = ", ".join(excerpt.place for excerpt in excerpts)
        summary = f"{words} differ in style from the rest ({places})."
    return Measurement(
        check.p_value,
        summary,
        tuple(piece for excerpt in excerpts for piece in excerpt.pieces),
        evidence=tuple(piece for excerpt in excerpts for piece in excerpt.evidence),
        author_kind=passages_kind(excerpts),
        finest=min(check.p_value, 1 / (check.reference.documents + 1)),
    )


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    return list(map(measure, whole.essays))


TEST = ClassTest(
    "own style",
    "Does a passage differ in style from the rest of the essay?",
    (
        "Read the marked passage. A quotation without marks, a change of subject, a part written "
        "on another day or help with editing can each change the style.",
        "Search for a source of the passage.",
    ),
    _run,
    weight=0.32,
)
