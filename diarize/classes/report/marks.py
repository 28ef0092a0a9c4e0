"""A student's text with the passages of all tests marked in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from diarize.classes.results import Submission
from diarize.classes.tests import own_style
from diarize.report import excerpts, marking
from diarize.spans import SetAside, Span
from diarize.text.aside.overlap import joined, outside

_CLOSING = re.compile(r"[.?!]*")


class MarkedText(NamedTuple):
    """`tests` has the name of the test behind each marked passage."""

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


def marked_text(submission: Submission, text: str, reasons: marking.Reasons) -> MarkedText:
    """Where the passages of two tests overlap, the more specific test marks them."""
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
