"""A passage in another style than the rest of its essay."""

from dataclasses import replace
from statistics import NormalDist, median

from diarize.classes.essays import Essay
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, in_passages
from diarize.classes.whole_class import WholeClass
from diarize.report.wording import count, passages_kind

_LEAST_ESSAYS_TO_CONTRAST = 10
# In standard deviations. A larger shift would hide a class in which many essays have intrusions.
_MAX_SHIFT = 0.5
_NORMAL = NormalDist()


def measure(essay: Essay) -> Measurement | NotRun:
    check, excerpts = essay.check, essay.excerpts
    if check.p_value is None or check.reference is None:
        return NotRun(check.notes[0] if check.notes else "The text could not be judged.")
    summary = "The style varies more than is usual for one writer."
    if excerpts:
        words = count(sum(excerpt.words or 0 for excerpt in excerpts), "word")
        places = ", ".join(excerpt.place for excerpt in excerpts)
        summary = f"{words} differ in style from the rest ({places})."
        if passages_kind(excerpts) == "language model":
            summary += " They read like a language model's."
    found = Measurement(
        check.p_value,
        summary,
        author_kind=passages_kind(excerpts),
        finest=min(check.p_value, 1 / (check.reference.documents + 1)),
    )
    return in_passages(found, excerpts)


def _z_score(p_value: float) -> float:
    return -_NORMAL.inv_cdf(min(p_value, 0.999))


def _shifted(result: Measurement | NotRun, shift: float) -> Measurement | NotRun:
    # A text that is odder than every reference text may be so by any margin.
    if isinstance(result, NotRun) or result.p_value <= 1.01 * result.finest:
        return result
    p_value = round(_NORMAL.cdf(shift - _z_score(result.p_value)), 6)
    return replace(result, p_value=max(p_value, result.p_value))


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    """Some assignments make every essay uneven, so the class's middle essay is the background."""
    results = list(map(measure, whole.essays))
    scores = [_z_score(own.p_value) for own in results if isinstance(own, Measurement)]
    shift = min(median(scores), _MAX_SHIFT) if len(scores) >= _LEAST_ESSAYS_TO_CONTRAST else 0
    return [_shifted(own, shift) for own in results] if shift > 0 else results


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
    limits="A quotation without marks, a change of subject, a part written on another day or help "
    "with editing can each change the style.",
)
