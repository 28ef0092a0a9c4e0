"""In which essay a shared passage is at home."""

import diarize
from tests.support.sample_class import ESSAYS, by_student


def with_paragraphs(student, paragraphs):
    first, *rest = ESSAYS[student].split("\n\n")
    return "\n\n".join([first, *paragraphs, *rest])


def test_a_passage_fits_its_writer_and_neither_of_two_who_copied_it():
    taken = ESSAYS["B"].split("\n\n")[1:3]
    texts = {
        "Bo": ESSAYS["B"],
        "Gil": with_paragraphs("G", taken),
        "Di": with_paragraphs("D", taken),
    }
    report = diarize.check_class(texts)
    fits = {(own.student, p.other): p.fits for own in report.submissions for p in own.shared}
    assert (fits["Bo", "Gil"], fits["Gil", "Bo"], fits["Gil", "Di"]) == ("here", "there", None)
    assert all(own.flagged for own in by_student(report).values())
    assert diarize.ClassReport.from_dict(report.to_dict()) == report
    assert "the rest of the text of <bdi>Bo</bdi>" in report.case_file("Bo")


def test_two_copies_of_one_essay_fit_neither():
    report = diarize.check_class({"Bo": ESSAYS["B"], "Gil": ESSAYS["B"]})
    assert [p.fits for own in report.submissions for p in own.shared] == [None, None]
