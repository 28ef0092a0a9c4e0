"""The plain records that results are made of, and that reports and exports show."""

from dataclasses import dataclass, field
from typing import Literal

from diarize.spans import Span

Verdict = Literal["suspicious", "consistent", "inconclusive"]
AuthorKind = Literal["person", "language model", "unknown"]


@dataclass(frozen=True, order=True)
class Segment:
    """A run of sentences by one author.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        author: The author's number, from 0 by first appearance.
        confidence: The share of the segment that is expected to be rightly given, from 0 to 1.
    """

    start: int
    end: int
    author: int
    confidence: float


@dataclass(frozen=True)
class Evidence:
    """One measured difference.

    Attributes:
        kind: "style", "topic", "language model", or "wording" that two texts share.
        feature: What was measured.
        here: Its value in the passage, in the unit that `description` names.
        elsewhere: Its value in the text that the passage is compared with.
        description: The difference in words, with both numbers.
        count: How often the thing occurs in the passage, outside what is set aside. None for what
            is no count, such as an average.
        spans: Where each of those occurrences lies in the text. A passage that is cut in pieces
            has the same count and spans in each.
    """

    kind: Literal["style", "topic", "language model", "wording"]
    feature: str
    here: float
    elsewhere: float
    description: str
    count: int | None = None
    spans: tuple[Span, ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        return self.description


@dataclass(frozen=True)
class Passage:
    """A span that may not be the main author's.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        probability: The probability that it is someone else's.
        evidence: How it differs from the rest beyond chance, the weightiest first. Empty where
            the difference lies in many small things.
        author_kind: "person", "language model", or "unknown" where the evidence or the contrast
            with the rest of the text is lacking.
    """

    start: int
    end: int
    probability: float
    evidence: tuple[Evidence, ...] = ()
    author_kind: AuthorKind = "unknown"


@dataclass(frozen=True)
class Breach:
    """A change of author.

    Attributes:
        offset: The offset of the first character by the new author.
        probability: The probability that the author changes at this very sentence.
        evidence: How the text after it differs from the text before it.
    """

    offset: int
    probability: float
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Reference:
    """The one-author documents that a p-value compares a text with.

    Attributes:
        documents: Their number.
        description: Their kind, language and length.
    """

    documents: int
    description: str
