"""An essay against its student's earlier work."""

import math

from diarize.classes.essays import Essay
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, odds_evidence, whole_text
from diarize.classes.whole_class import WholeClass
from diarize.report.wording import count
from diarize.writers import Verification


def measure(essay: Essay, comparison: Verification | None) -> Measurement | NotRun:
    if comparison is None and essay.doubt:
        return NotRun(f"The earlier work could not be matched safely: {essay.doubt}.")
    if comparison is None:
        return NotRun("There is no earlier work under the student's name.")
    if comparison.p_value is None or comparison.probability is None:
        return NotRun(f"The texts could not be compared: {comparison.notes[0]}")
    known = f"{count(comparison.known_words, 'word')} in {count(comparison.known_texts, 'text')}"
    unlike = math.log((1 - comparison.probability) / comparison.probability)
    return Measurement(
        comparison.p_value,
        f"Reads unlike the student's earlier work ({known}).",
        whole_text(essay.check),
        evidence=(odds_evidence(unlike, "from someone else", "from this student"),),
        is_whole=True,
        finest=1 / (comparison.reference.documents + 1) if comparison.reference else 0,
        can_flag=comparison.verdict == "different",
    )


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    return list(map(measure, whole.essays, whole.writers.comparisons))


TEST = ClassTest(
    "earlier work",
    "Does it read unlike the student's earlier work?",
    (
        "Make sure that the earlier files are this student's. Another kind of assignment, time, "
        "teaching or editing can change a style, and the earlier work may itself have had help.",
    ),
    _run,
    weight=0.22,
    limits="Another kind of assignment, time, teaching or editing can change a style, and the "
    "earlier files may have been matched wrongly.",
)
