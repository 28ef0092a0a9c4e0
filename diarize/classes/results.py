"""What was found in one submission: a row of the report of `class` or `check`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from diarize.frozen import frozen
from diarize.results import AuthorKind, Evidence
from diarize.spans import SetAside, Span
from diarize.stored import plain

Relation = Literal["submission", "earlier work", "own earlier work", "source"]
Side = Literal["here", "there"]
# In the order in which a report lists them.
VERDICTS = ("flagged", "not flagged", "inconclusive", "error")


@dataclass(frozen=True)
class FlaggedPassage:
    """One passage of a finding, with its own reasons.

    Attributes:
        spans: Its pieces. They are several where something that is set aside cuts it.
        place: Where it stands, such as "paragraphs 3-4".
        evidence: How it differs from the rest of the text. Empty where the difference lies in many
            small things.
    """

    spans: tuple[Span, ...]
    place: str
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class ExcerptPair:
    """A few sentences of a submission, and a few of a text that it was compared with as a whole.

    Attributes:
        other: The classmate, or the name of the file with the earlier work.
        feature: The habit that they were chosen to show, as `Evidence` names it, or None.
        span: The sentences of the submission.
        other_span: Those of the other text.
        marked: The occurrences of the habit in `span`.
        other_marked: Those in `other_span`.
        other_text: The whole of the other text. It is not stored.
    """

    other: str
    feature: str | None
    span: Span
    other_span: Span
    marked: tuple[Span, ...] = ()
    other_marked: tuple[Span, ...] = ()
    other_text: str | None = field(default=None, repr=False, compare=False)


def _without_other_text(record: ExcerptPair | SharedPassage) -> dict[str, Any]:
    return {name: value for name, value in plain(record).items() if name != "other_text"}


@dataclass(frozen=True)
class Finding:
    """What one test found in one submission.

    Attributes:
        test: "own style", "language model", "shared wording", "earlier work" or "same writer".
        flagged: Whether this test flags the student.
        p_value: The share of honest students for whom the test finds at least as much.
        spans: The flagged parts of the submission's text. Empty unless flagged.
        others: The other students concerned. Empty unless flagged.
        evidence: What was measured. Empty unless flagged.
        threshold: The p-value up to which the test flags: its part of the false-alarm rate.
        summary: The finding in one sentence. Empty unless flagged.
        is_whole: Whether it concerns the submission as a whole, and no passage.
        author_kind: "person", "language model" or "unknown", for the writer of the spans.
        passages: For "own style" and "language model", each flagged passage with its own part of
            `evidence`.
        excerpts: For "earlier work" and "same writer", sentences from both sides.
    """

    test: str
    flagged: bool
    p_value: float
    spans: tuple[Span, ...] = ()
    others: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    threshold: float = 0.0
    summary: str = ""
    is_whole: bool = False
    author_kind: AuthorKind = "unknown"
    passages: tuple[FlaggedPassage, ...] = field(default=(), repr=False)
    excerpts: tuple[ExcerptPair, ...] = field(default=(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the other texts, in types that `json.dumps` takes."""
        return plain(self) | {"excerpts": list(map(_without_other_text, self.excerpts))}


@dataclass(frozen=True)
class SharedPassage:
    """A passage that a submission has in common with another text.

    Attributes:
        other: The other text's student, or the name of a source.
        relation: "submission", "earlier work", "own earlier work" or "source".
        description: The other text in words, such as "Ann's earlier work (lear.docx)".
        words: How many words are the same.
        pieces: The spans of the submission that are the same word for word. They hold no word
            that is set aside.
        other_pieces: The same spans in the other text.
        other_text: The whole of the other text. It is not stored.
        fits: "here" where the passage reads like the rest of this submission and unlike the rest
            of the other student's text, and "there" for the reverse. None where the evidence is
            weak, or the passage is foreign to both. Only `check_class` sets it.
    """

    other: str
    relation: Relation
    description: str
    words: int
    pieces: tuple[Span, ...]
    other_pieces: tuple[Span, ...]
    other_text: str | None = field(default=None, repr=False, compare=False)
    fits: Side | None = None

    @property
    def span(self) -> Span:
        """From the passage's first shared word to its last."""
        return Span(self.pieces[0].start, self.pieces[-1].end)

    @property
    def other_span(self) -> Span:
        """The same in the other text."""
        return Span(self.other_pieces[0].start, self.other_pieces[-1].end)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the other text, in types that `json.dumps` takes."""
        return _without_other_text(self)


@dataclass(frozen=True)
class Submission:
    """One student's row in a class report.

    Attributes:
        student: The name on the platform, or else the folder's or the file's. Where two students
            have one name, a number or a path follows it in brackets.
        files: The files that were handed in, less those that are `replaced`.
        flagged: Whether any test flags the student.
        findings: One for each test that ran, flagged or not.
        error: Why the submission could not be checked, or None.
        not_run: The reason for each test that did not run.
        shared: The passages behind a flag for shared wording.
        earlier_files: The files that were taken for this student's earlier work.
        properties: For each file, what it says of its author, dates and editing time, and who
            made its tracked changes and comments.
        words: The length of the text, with what was set aside.
        language: The ISO 639 code that the text was read in.
        notes: What was left out or set aside, and what limits the result.
        set_aside: The spans that were not judged, each with its kind.
        text: The text that spans point into. Several files are joined by a blank line. It is not
            stored.
        replaced: For each further file that was handed in, the later version that counts instead.
        unread: For each of `files` that could not be read, or mostly not, why and what to do.
        incomplete: Why the work cannot be called "not flagged" although tests ran, or None.
        sha256: For each file that could be opened, also a replaced or an earlier one, the SHA-256
            of its bytes in hexadecimal. For a text that was given as a string, that of its UTF-8.
    """

    student: str
    files: tuple[str, ...]
    flagged: bool = False
    findings: tuple[Finding, ...] = ()
    error: str | None = None
    not_run: Mapping[str, str] = field(default_factory=dict)
    shared: tuple[SharedPassage, ...] = field(default=(), repr=False)
    earlier_files: tuple[str, ...] = ()
    properties: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    words: int | None = None
    language: str | None = None
    notes: tuple[str, ...] = ()
    set_aside: tuple[SetAside, ...] = field(default=(), repr=False)
    text: str | None = field(default=None, repr=False, compare=False)
    replaced: Mapping[str, str] = field(default_factory=dict)
    unread: Mapping[str, str] = field(default_factory=dict)
    incomplete: str | None = None
    sha256: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        for name in ("not_run", "properties", "replaced", "unread", "sha256"):
            vars(self)[name] = frozen(getattr(self, name))

    @property
    def verdict(self) -> str:
        """One of "flagged", "not flagged", "inconclusive" (not judged in full) and "error"."""
        if self.error:
            return "error"
        if not self.findings or (self.incomplete and not self.flagged):
            return "inconclusive"
        return "flagged" if self.flagged else "not flagged"

    def to_dict(self) -> dict[str, Any]:
        """Everything but the texts, in types that `json.dumps` takes."""
        stored = plain(self) | {"shared": [passage.to_dict() for passage in self.shared]}
        stored["findings"] = [finding.to_dict() for finding in self.findings]
        del stored["text"]
        return stored


class ClassReportLike(Protocol):
    """What the pages and tables read of a `ClassReport`, which imports them to save itself."""

    @property
    def submissions(self) -> tuple[Submission, ...]: ...
    @property
    def false_alarm_rate(self) -> float: ...
    @property
    def assignment(self) -> tuple[str, ...]: ...
    @property
    def notes(self) -> tuple[str, ...]: ...
    @property
    def title(self) -> str: ...
    @property
    def model(self) -> str: ...

    def to_dict(self) -> dict[str, Any]: ...
