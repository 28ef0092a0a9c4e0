"""One submission after the steps that `check` and `class` share."""

from dataclasses import dataclass, field

from diarize.batch.inputs import InputFile
from diarize.classes.results import SharedPassage
from diarize.report.excerpts import Excerpt
from diarize.results import IntrusionCheck
from diarize.writers import Verification


@dataclass(frozen=True)
class Sharing:
    """The p-value of a submission's largest overlap, and the passages that are enough to flag."""

    p_value: float
    passages: tuple[SharedPassage, ...] = ()


@dataclass(frozen=True)
class Essay:
    """One submission that could be read.

    Attributes:
        name: The student's, or the document's.
        check: The check of its own style.
        words: Its length.
        excerpts: The passages of the check, as a reader looks them up.
        text: None in a batch that is too large to hold its texts.
        sharing: None if there is nothing to compare its wording with.
        earlier: The student's earlier work.
        doubt: Why earlier work that might be the student's is not used.
        comparison: With the earlier work, if a worker was asked for it.
        properties: What its files say of themselves.
        notes: Which of its files were used.
        unread: By file name, why a file or most of it is missing from the text.
    """

    name: str
    check: IntrusionCheck
    words: int
    excerpts: tuple[Excerpt, ...] = ()
    text: str | None = None
    sharing: Sharing | None = None
    earlier: tuple[InputFile, ...] = ()
    doubt: str | None = None
    comparison: Verification | None = None
    properties: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    unread: dict[str, str] = field(default_factory=dict)
