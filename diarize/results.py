"""What the public calls return, and how it is stored as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.frozen import frozen
from diarize.spans import SetAside, Span
from diarize.stored import plain, restore

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from diarize.report.documents import Result

FORMAT_VERSION = 1

Verdict = Literal["suspicious", "consistent", "inconclusive"]


@dataclass(frozen=True, order=True)
class Segment:
    """A stretch by one author. `confidence` is the share of it expected to be rightly given."""

    start: int
    end: int
    author: int
    confidence: float


@dataclass(frozen=True)
class Evidence:
    """One measured difference. `description` says it in words, with both numbers."""

    kind: Literal["style", "topic"]
    feature: str
    here: float
    elsewhere: float
    description: str

    def __str__(self) -> str:
        return self.description


@dataclass(frozen=True)
class Passage:
    """A stretch that may not be the main author's, and the probability that it is not."""

    start: int
    end: int
    probability: float
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Breach:
    """The first character by another author than the text before it."""

    offset: int
    probability: float
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Reference:
    """The one-author documents that a p-value compares a text with."""

    documents: int
    description: str


def are_probabilities(values: NDArray[np.float64] | Iterable[float | None]) -> bool:
    """Whether all values but None lie between 0 and 1."""
    if not isinstance(values, np.ndarray):
        values = np.array([value for value in values if value is not None], float)
    # Sums of probabilities round to a little past either end.
    return bool((np.abs(values - 0.5) < 0.501).all())


def _are_in_order(stretches: Sequence[Span | SetAside | Segment | Passage]) -> bool:
    is_forward = all(one.start < one.end for one in stretches)
    return is_forward and all(one.end <= later.start for one, later in pairwise(stretches))


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredResult:
    _type: ClassVar[str]

    model: str
    language: str
    notes: tuple[str, ...] = ()
    set_aside: tuple[SetAside, ...] = field(default=(), repr=False)
    # Kept for drawing only: stored results hold offsets, never the text.
    text: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.__setstate__(vars(self))

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        # Also for pickle and deepcopy, which would give writeable arrays.
        vars(self).update({name: frozen(value) for name, value in state.items()})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StoredResult) and self.to_dict() == other.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """Everything but the text, in types that `json.dumps` takes."""
        stored = plain(self)
        del stored["text"]
        return {"format_version": FORMAT_VERSION, "type": self._type, **stored}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any], *, text: str | None = None) -> Self:
        """Load `stored`, as `to_dict` wrote it. Pass its `text` too, for a report to show it.

        Raises `InputError` if the result is damaged or does not fit the text.
        """
        if not isinstance(stored, Mapping) or stored.get("type") != cls._type:
            raise InputError(f"this is not a stored {cls._type} result")
        if stored.get("format_version") != FORMAT_VERSION:
            raise InputError(
                f"the result has format version {stored.get('format_version')!r}, and this "
                f"release reads version {FORMAT_VERSION}: upgrade author-diarize"
            )
        try:
            result = restore(cls, {**stored, "text": text})
        except ValueError as error:
            raise InputError(f"the stored result is damaged: {error}") from error
        if not result._is_coherent():
            raise InputError("the stored result is damaged: its parts contradict each other")
        if text is not None:
            result._check_text(text)
        return result

    def _is_coherent(self) -> bool:
        """Whether fields of the right types also fit together."""
        return _are_in_order(self.set_aside)

    def _extent(self) -> int:
        """How long the text must be for every offset to lie in it."""
        return max((aside.end for aside in self.set_aside), default=0)

    def _check_text(self, text: str) -> None:
        if self._extent() > len(text):
            raise InputError("the text is shorter than the one that this result was made from")

    def to_html(self, title: str = "Document") -> str:
        """The report as one page, headed `title`. Unlike `to_dict`, it holds the text."""
        from diarize.report.documents import page

        return page(cast("Result", self), title)

    def _repr_html_(self) -> str:
        from diarize.report.documents import frame

        return frame(self.to_html())


class _AlongText(StoredResult):
    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the probabilities along the text, on `ax` or a new figure. Needs matplotlib."""
        from diarize.report.plots import plot

        return plot(cast("Result", self), ax)


@dataclass(frozen=True, eq=False, kw_only=True)
class Segmentation(_AlongText):
    """Who wrote which part. Authors are numbered from 0 by first appearance."""

    _type = "segmentation"

    n_authors: int
    n_authors_probabilities: Mapping[int, float]
    segments: tuple[Segment, ...]
    sentences: tuple[Span, ...] = field(repr=False)
    posteriors: NDArray[np.float64] = field(repr=False)
    # One for each author when `known=` was given: a name, or None for a stranger.
    author_names: tuple[str | None, ...] = ()

    def _is_coherent(self) -> bool:
        chances, parts = self.n_authors_probabilities, self.segments
        return (
            super()._is_coherent()
            and self.posteriors.shape == (len(self.sentences), self.n_authors)
            and are_probabilities(self.posteriors)
            and self.n_authors in chances
            and are_probabilities([*chances.values(), *(part.confidence for part in parts)])
            and len(self.author_names) in (0, self.n_authors)
            and _are_in_order(self.sentences)
            and _are_in_order(parts)
            and 0 <= max((part.author for part in parts), default=-1) < self.n_authors
            and [part.start for part in parts] == [0, *(part.end for part in parts[:-1])]
            and self._extent() == parts[-1].end
        )

    def _extent(self) -> int:
        return max(super()._extent(), self.segments[-1].end, *(s.end for s in self.sentences[-1:]))

    def _check_text(self, text: str) -> None:
        super()._check_text(text)
        if text[self._extent() :].strip():
            raise InputError("the text is longer than the one that this result was made from")


@dataclass(frozen=True, eq=False, kw_only=True)
class IntrusionCheck(_AlongText):
    """Whether a text holds passages by someone other than its main author."""

    _type = "intrusion_check"

    verdict: Verdict
    p_value: float | None
    false_alarm_rate: float
    reference: Reference | None
    passages: tuple[Passage, ...]
    candidates: tuple[Passage, ...]
    sentences: tuple[Span, ...] = field(repr=False)
    sentence_scores: NDArray[np.float64] = field(repr=False)

    def _is_coherent(self) -> bool:
        chances = (passage.probability for passage in (*self.passages, *self.candidates))
        return (
            super()._is_coherent()
            and self.sentence_scores.shape == (len(self.sentences),)
            and are_probabilities(self.sentence_scores)
            and are_probabilities([self.p_value, self.false_alarm_rate, *chances])
            and (self.p_value is not None or self.verdict == "inconclusive")
            and _are_in_order(self.sentences)
            and _are_in_order(self.passages)
            and bool(self.sentences or not self.passages)
        )

    def _extent(self) -> int:
        ends = [one.end for one in (*self.passages, *self.candidates)]
        return max([super()._extent(), *ends, *(one.end for one in self.sentences[-1:])])


@dataclass(frozen=True, eq=False, kw_only=True)
class Breaches(_AlongText):
    """Where the author changes, in order."""

    _type = "breaches"

    breaches: tuple[Breach, ...]

    def _is_coherent(self) -> bool:
        return (
            super()._is_coherent()
            and are_probabilities(breach.probability for breach in self.breaches)
            and all(one.offset < later.offset for one, later in pairwise(self.breaches))
        )

    def _extent(self) -> int:
        return max([super()._extent(), *(breach.offset + 1 for breach in self.breaches)])
