"""The counts and excerpts behind "earlier work" and "same writer"."""

import json
import re
from dataclasses import replace

import pytest
from lxml import html

import diarize
from diarize.batch.inputs import InputFile
from diarize.classes.essays import Essay
from diarize.classes.habit_evidence import HabitEvidence
from diarize.classes.report.pages import ClassPages
from diarize.classes.results import Finding
from diarize.classes.tests.base import odds_evidence
from diarize.report import wording
from tests.support import drawn_results as drawn
from tests.support.sample_class import EARLIER, ESSAYS, by_student, sample_report

ODDS = odds_evidence(3, "from someone else", "from this student")
UNLIKE = Finding("earlier work", True, 0.001, evidence=(ODDS,), is_whole=True)
ALIKE = replace(UNLIKE, test="same writer", others=("B",))


def with_semicolons(text):
    return re.sub(r",| (?=(?:and|the|to|is|I) )", "; ", text)


def shown(finding, texts, earlier=EARLIER["A"]):
    """For student A, in the sample class with these `texts` changed."""
    files = (InputFile("lear.txt", "", text=earlier),)
    essays = [
        Essay(n, drawn.check(), 0, text=t, earlier=files) for n, t in (ESSAYS | texts).items()
    ]
    return HabitEvidence(essays, {}).shown_in(finding, 0)


def with_finding(finding, text):
    student = replace(by_student(sample_report())["Student A"], text=text, set_aside=())
    return replace(sample_report(), submissions=(replace(student, findings=(finding,)),))


@pytest.mark.parametrize(("finding", "other"), [(UNLIKE, "lear.txt"), (ALIKE, "B")])
def test_a_habit_is_counted_and_shown_on_both_sides_for_the_teacher_only(finding, other):
    texts = {name: with_semicolons(ESSAYS[name]) for name in "AB"}
    finding = shown(finding, texts)
    piece = next(piece for piece in finding.evidence if piece.feature == "semicolons")
    assert [texts["A"][slice(*span)] for span in piece.spans] == [";"] * texts["A"].count(";")
    pair = next(pair for pair in finding.excerpts if pair.feature == "semicolons")
    here, there = texts["A"][slice(*pair.span)], pair.other_text[slice(*pair.other_span)]
    assert (pair.other, pair.other_text) == (other, texts.get(other, EARLIER["A"]))
    assert (len(pair.marked), len(pair.other_marked)) == (here.count(";"), there.count(";"))
    assert (";" in here, ";" in there) == (True, other == "B")

    report, words = with_finding(finding, texts["A"]), " ".join(there.split()[:8])
    stored = json.dumps(report.to_dict())
    assert words in html.fromstring(ClassPages(report).student(0)).text_content()
    assert words not in html.fromstring(report.case_file("Student A")).text_content() + stored
    assert diarize.ClassReport.from_dict(json.loads(stored)).submissions[0].findings == (finding,)


@pytest.mark.parametrize(
    ("finding", "sentence"), [(UNLIKE, wording.SMALL_THINGS), (ALIKE, wording.SMALL_LIKENESSES)]
)
def test_without_a_habit_beyond_chance_the_page_says_so_and_still_shows_both(finding, sentence):
    finding = shown(finding, {})
    assert (finding.evidence, [pair.feature for pair in finding.excerpts]) == ((ODDS,), [None])
    assert sentence in ClassPages(with_finding(finding, ESSAYS["A"])).student(0)


def test_earlier_work_without_words_leaves_the_finding_as_it_is():
    assert shown(UNLIKE, {}, earlier="") == UNLIKE


@pytest.mark.parametrize(("log_ratio", "said"), [(3, "about 20 times"), (9, "at least 400 times")])
def test_odds_beyond_what_was_measured_are_given_as_a_bound(log_ratio, said):
    assert said in odds_evidence(log_ratio, "from one", "from two").description
