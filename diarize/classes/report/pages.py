"""The class page, and the students' pages with the passages of all tests marked in the text."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from markupsafe import Markup

from diarize.batch.names import shared_depth
from diarize.batch.reports import case_file_name, page_names
from diarize.classes.judging import TESTS
from diarize.classes.report import picture
from diarize.classes.results import ClassReportLike, Finding, FlaggedPassage, Submission
from diarize.classes.summary import in_short
from diarize.classes.tests import own_style
from diarize.classes.tests.base import ClassTest
from diarize.report import excerpts, marking, pages
from diarize.results import Evidence
from diarize.spans import SetAside, Span
from diarize.text.aside.overlap import joined, outside

_CLOSING = re.compile(r"[.?!]*")
_SCRIPT = Path(__file__).with_name("templates").joinpath("table.js").read_text(encoding="utf-8")
# For `script-src` in a content security policy. The pages have no other script.
SCRIPT_HASH = f"'sha256-{b64encode(sha256(_SCRIPT.encode()).digest()).decode()}'"


class MarkedText(NamedTuple):
    """A text's paragraphs, and for each marked passage the name of the test behind it."""

    paragraphs: Iterator[marking.MarkedParagraph]
    tests: list[str]


def _past_stop(text: str, offset: int) -> int:
    stop = _CLOSING.match(text, offset)
    return stop.end() if stop else offset


def reasons_of(submission: Submission) -> marking.Reasons:
    """The evidence that a student's page lists."""
    return marking.Reasons(
        piece
        for finding in submission.findings
        for holder in finding.passages or [finding]
        for piece in holder.evidence
    )


def own_reasons(
    submission: Submission, finding: Finding, passage: FlaggedPassage
) -> list[Evidence]:
    """A passage's evidence. What a later, more specific finding lists is left to that one."""
    later = submission.findings[submission.findings.index(finding) + 1 :]
    listed = {piece for own in later for one in own.passages for piece in one.evidence}
    return [piece for piece in passage.evidence if piece not in listed]


def marked_text(submission: Submission, text: str, reasons: marking.Reasons) -> MarkedText:
    """Mark the flagged passages. Where those of two tests overlap, the more specific test wins."""
    findings = [own for own in reversed(submission.findings) if own.flagged and not own.is_whole]
    findings.sort(key=lambda finding: finding.test == own_style.TEST.name)
    marks: list[SetAside] = []
    for finding in findings:
        spans = [
            SetAside(start, _past_stop(text, end), finding.test) for start, end in finding.spans
        ]
        marks += list(outside(spans, marks))
    # What is left of a passage beside another test's may be a full stop.
    marks = [own for own in joined(text, marks) if any(map(str.isalnum, text[own.start : own.end]))]
    found = excerpts.of_spans(text, [Span(start, end) for start, end, _ in marks])
    paragraphs = marking.paragraphs(text, found, submission.set_aside, reasons)
    return MarkedText(paragraphs, [mark.kind for mark in marks])


class Cell(NamedTuple):
    """One test for one student. `reason` says why it has no `finding`, or had too little text."""

    test: ClassTest
    finding: Finding | None
    reason: str

    @property
    def verdict(self) -> str:
        if self.finding is None:
            return "not run"
        if self.finding.flagged:
            return "flagged"
        return "inconclusive" if self.reason else "not flagged"


def results_of(submission: Submission) -> list[Cell]:
    """A cell for every test, in the order of the report's columns."""
    findings = {finding.test: finding for finding in submission.findings}
    reasons = dict.fromkeys(findings, submission.incomplete or "") | dict(submission.not_run)
    return [Cell(test, findings.get(test.name), reasons.get(test.name, "")) for test in TESTS]


def _where_at_home(submission: Submission) -> str:
    """Which side the shared wording fits, if all passages with an answer agree."""
    answers = [passage.fits for passage in submission.shared]
    if len(sides := set(answers) - {None}) != 1:
        return ""
    what = "The shared wording" if all(answers) else "Some of the shared wording"
    return f"{what} reads more like {'this essay' if 'here' in sides else 'the other text'}."


def why(submission: Submission) -> str:
    """What the class page and the tables say beside the verdict."""
    if submission.error:
        return submission.error
    flagged = [finding for finding in submission.findings if finding.flagged]
    # A test that flags the same passage as a later one says less about it.
    distinct = {(own.spans, own.is_whole and own.test): own.summary for own in flagged}
    reason = submission.not_run.get(own_style.TEST.name)
    said = " ".join(
        filter(None, [*distinct.values(), _where_at_home(submission), submission.incomplete])
    )
    return said or (in_short(reason) if reason else "")


def fates(submission: Submission) -> dict[str, str]:
    """What became of each file that the student handed in."""
    found = dict.fromkeys(submission.files, "judged")
    if submission.verdict == "inconclusive" and not submission.unread:
        found = dict.fromkeys(found, "read, but too little of it was judged")
    found |= {name: f"not read: {cause}" for name, cause in submission.unread.items()}
    later = submission.replaced.items()
    return found | {name: f"replaced by {own}" for name, own in later if name not in found}


def _shown_paths(names: Sequence[str]) -> dict[str, str]:
    """Each path without the teacher's own folders, since a student may be shown the page."""
    depth = shared_depth(PurePath(name).parts[:-1] for name in names)
    return {name: "/".join(PurePath(name).parts[max(depth - 1, 0) :]) for name in names}


def student_pages(students: Iterable[str]) -> dict[str, str]:
    """The file name of each student's page, whatever their order."""
    ordered = sorted(students)
    return dict(zip(ordered, page_names(ordered), strict=True))


class ClassPages:
    """The pages of one report. They link to each other by the file names in `names`."""

    def __init__(self, report: ClassReportLike) -> None:
        self._report = report
        self.names = student_pages(own.student for own in report.submissions)
        files = [file for own in report.submissions for file in fates(own)]
        earlier = [file for own in report.submissions for file in own.earlier_files]
        self._paths = _shown_paths(files) | _shown_paths(earlier)

    def _render(self, template: str, **values: Any) -> str:
        common = {"report": self._report, "names": self.names, "results_of": results_of}
        common |= {"paths": self._paths, "fates": fates}
        return pages.render(
            template, package=__package__, index=pages.INDEX_PAGE, **common, **values
        )

    def index(self) -> str:
        return self._render(
            "class.html",
            title=self._report.title,
            tests=TESTS,
            why=why,
            picture=picture.draw(self._report.submissions),
            arc_space=picture.ARC_SPACE,
            tables={"Excel": pages.CLASS_XLSX, "CSV": pages.CLASS_CSV, "JSON": pages.CLASS_JSON},
            script=Markup(_SCRIPT),
            script_hash=Markup(SCRIPT_HASH),
        )

    def student(self, position: int) -> str:
        """The page of the report's submission at this position."""
        submission, *later = self._report.submissions[position : position + 2]
        reasons, text = reasons_of(submission), submission.text
        return self._render(
            "student.html",
            title=submission.student,
            submission=submission,
            cells=results_of(submission),
            false_alarm_rate=self._report.false_alarm_rate,
            following=later[0] if later else None,
            reasons=reasons,
            own_reasons=own_reasons,
            file_name=lambda path: PurePath(path).name,
            marked=marked_text(submission, text, reasons) if text else None,
            case_file=case_file_name(self.names[submission.student]),
        )
