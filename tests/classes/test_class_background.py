"""Essays are judged against their classmates."""

import pytest

import diarize
from tests.support import made_writers as made
from tests.support.sample_class import by_student, finding


def flagged(report, test):
    found = ((own.student, finding(own, test)) for own in report.submissions)
    return sorted(student for student, own in found if own and own.flagged)


def check(parts, earlier=None, **options):
    texts = {str(student): made.joined(own) for student, own in enumerate(parts)}
    return diarize.check_class(texts, earlier, language="en", **options)


def test_a_section_that_every_essay_has_is_the_assignments_and_an_outsiders_passage_is_not():
    parts = [made.paragraphs(student, "results", 6) for student in range(12)]
    for student, own in enumerate(parts):
        own[1:3] = made.paragraphs("the manual", "method", 2, seed=student)
    assert (
        sum(
            diarize.find_intrusions(made.joined(own), language="en").p_value <= 0.05
            for own in parts[:4]
        )
        >= 3
    )
    assert flagged(check(parts), "own style") == []


def test_an_outsiders_passage_is_flagged_and_marked():
    parts = [made.paragraphs(student, "one", 6) for student in range(12)]
    parts[0][3:5] = foreign = made.paragraphs("outsider", "one", 2)
    report = check(parts)
    assert flagged(report, "own style") == ["0"]
    student = by_student(report)["0"]
    marked = " ".join(student.text[slice(*span)] for span in finding(student, "own style").spans)
    assert sum(sentence in marked for own in foreign for sentence in own) >= 9


@pytest.mark.parametrize("preset", ["prose", "open"])
def test_a_ghostwriters_three_students_are_flagged_and_named_to_each_other(preset):
    writers = ["ghost"] * 3 + [*range(3, 14)]
    parts = [made.paragraphs(writer, "now", 3, seed) for seed, writer in enumerate(writers)]
    earlier = {str(n): [made.joined(made.paragraphs(n, "before", 3))] for n in range(14)}
    report = check(parts, earlier, preset=preset)
    assert flagged(report, "same writer") == flagged(report, "earlier work") == ["0", "1", "2"]
    assert sorted(finding(by_student(report)["0"], "same writer").others) == ["1", "2"]
