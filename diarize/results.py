"""What the public calls return, and how it is stored as JSON.

A result imports its report inside the method that draws it, since Jinja is slow to load.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from diarize import exports
from diarize.errors import InputError
from diarize.frozen import frozen
from diarize.records import AuthorKind, Breach, Evidence, Passage, Reference, Segment, Verdict
from diarize.spans import SetAside, Span
from diarize.stored import plain, restore
from diarize.text.arguments import check_string

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pyannote.core import Annotation

FORMAT_VERSION = 1


def are_probabilities(values: NDArray[np.float64] | Iterable[float | None]) -> bool:
    """Whether all values but None lie between 0 and 1."""
    if not isinstance(values, np.ndarray):
        values = np.array([value for value in values if value is not None], float)
    # Sums of probabilities round to a little past either end.
    return bool((np.abs(values - 0.5) < 0.501).all())


def _are_in_order(stretches: Sequence[Span | SetAside | Segment | Passage]) -> bool:
    # The caller's own units may be empty.
    is_forward = all(one.start < one.end + isinstance(one, Span) for one in stretches)
    return is_forward and all(one.end <= later.start for one, later in pairwise(stretches))


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredResult:
    """What every result has.

    Attributes:
        model: The name and digest of the model, or the description of the method.
        language: The ISO 639 code that the text was read in.
        notes: Why a result is inconclusive, what was set aside, and what is uncalibrated.
        set_aside: The spans that were not judged, each with its kind.
        text: The text, for reports. None in a result that was loaded without it.
    """

    _type: ClassVar[str]

    model: str
    language: str
    notes: tuple[str, ...] = ()
    set_aside: tuple[SetAside, ...] = field(default=(), repr=False)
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
        if text is not None:
            check_string(text, "the text")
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
        raise NotImplementedError

    def _repr_html_(self) -> str:
        from diarize.report.pages import notebook_frame

        return notebook_frame(self.to_html())


@dataclass(frozen=True, eq=False, kw_only=True)
class Segmentation(StoredResult):
    """Who wrote which part. Iterating gives the segments.

    Attributes:
        n_authors: The number of authors, which may be 1.
        n_authors_probabilities: The probability of each number that was considered.
        segments: In order, covering the whole text.
        sentences: The span of each sentence, or of each of the caller's own units.
        posteriors: Probabilities, of shape (sentences, authors). Rows sum to 1.
        author_names: With `known=`, a name for each author, or None for a stranger.
        author_kinds: For each author, "person", "language model" or "unknown".
        author_evidence: For each author, how their parts differ from the others' beyond chance.
            Empty unless a number of two authors or more was given.
    """

    _type = "segmentation"

    n_authors: int
    n_authors_probabilities: Mapping[int, float]
    segments: tuple[Segment, ...]
    sentences: tuple[Span, ...] = field(repr=False)
    posteriors: NDArray[np.float64] = field(repr=False)
    author_names: tuple[str | None, ...] = ()
    author_kinds: tuple[AuthorKind, ...] = ()
    author_evidence: tuple[tuple[Evidence, ...], ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not self.author_kinds:
            # A damaged file's `n_authors` may be huge.
            vars(self)["author_kinds"] = ("unknown",) * min(self.n_authors, len(self.segments))
        super().__post_init__()

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    @property
    def labels(self) -> tuple[int, ...]:
        """The author of each of `sentences`."""
        starts = [segment.start for segment in self.segments]
        places = (bisect_right(starts, sentence.start) - 1 for sentence in self.sentences)
        return tuple(self.segments[place].author for place in places)

    @property
    def texts(self) -> tuple[str, ...]:
        """The text of each segment. A result that was loaded without its text has none."""
        if self.text is None:
            raise InputError("this result was loaded without its text: pass it to from_dict")
        return tuple(self.text[segment.start : segment.end] for segment in self.segments)

    def to_records(self) -> list[dict[str, Any]]:
        """A row for each segment, for `pandas.DataFrame`: its fields, its author's name and kind,
        and its text. The name and the text are None where they are not known."""
        return exports.records(self.segments, self.author_names, self.author_kinds, self.text)

    def to_rttm(self, uri: str = "document") -> str:
        """The segments as RTTM, with offsets in characters in place of seconds.

        Args:
            uri: What the lines call the document. White space in it becomes "_".
        """
        return exports.rttm(self.segments, uri)

    def to_annotation(self, uri: str | None = None) -> Annotation:
        """The segments as a `pyannote.core.Annotation`, with offsets in place of seconds.

        Args:
            uri: What the annotation calls the document.

        Raises:
            InputError: pyannote.core is not installed.
        """
        return exports.annotation(self.segments, uri)

    def to_html(self, title: str = "Document") -> str:
        """The report as one page, headed `title`. Unlike `to_dict`, it holds the text."""
        from diarize.report.documents import segmentation_page

        return segmentation_page(self, title)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the probabilities along the text, on `ax` or a new figure. Needs matplotlib."""
        from diarize.report.plots import plot_segmentation

        return plot_segmentation(self, ax)

    def _is_coherent(self) -> bool:
        chances, parts = self.n_authors_probabilities, self.segments
        return (
            super()._is_coherent()
            and self.posteriors.shape == (len(self.sentences), self.n_authors)
            and are_probabilities(self.posteriors)
            and self.n_authors in chances
            and are_probabilities([*chances.values(), *(part.confidence for part in parts)])
            and len(self.author_names) in (0, self.n_authors)
            and len(self.author_evidence) in (0, self.n_authors)
            and len(self.author_kinds) == self.n_authors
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
class IntrusionCheck(StoredResult):
    """Whether a text holds passages by someone other than its main author.

    Attributes:
        verdict: "suspicious", "consistent" or "inconclusive".
        p_value: The share of comparable one-author documents that look at least this odd. None
            if inconclusive.
        false_alarm_rate: The p-value up to which a text is suspicious.
        reference: The documents behind the p-value.
        passages: The passages behind a "suspicious". Empty otherwise.
        candidates: The likeliest intrusions, supposing that there are some. PAN's Task A answer.
        sentences: The span of each sentence.
        sentence_scores: For each sentence, the probability that it is not the main author's. It
            is 0 where the sentence is set aside.
        model_scores: For each sentence, the probability that a language model wrote it, or 0 where
            it is set aside. All are NaN if the model cannot tell in this language. Polished
            writers score high too, so compare a passage with the rest of its text.
    """

    _type = "intrusion_check"

    verdict: Verdict
    p_value: float | None
    false_alarm_rate: float
    reference: Reference | None
    passages: tuple[Passage, ...]
    candidates: tuple[Passage, ...]
    sentences: tuple[Span, ...] = field(repr=False)
    sentence_scores: NDArray[np.float64] = field(repr=False)
    model_scores: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0), repr=False)

    def __post_init__(self) -> None:
        if not len(self.model_scores):
            vars(self)["model_scores"] = np.full(len(self.sentences), np.nan)
        super().__post_init__()

    def to_records(self, *, candidates: bool = False) -> list[dict[str, Any]]:
        """A row for each of `passages`, for `pandas.DataFrame`: its fields and its text.

        The pieces of one passage share a number under "passage". The evidence is one string, with
        a line for each difference. The text is None where it is not known.

        Args:
            candidates: List `candidates` instead. An honest text has them too.
        """
        pieces = self.candidates if candidates else self.passages
        return exports.passage_records(pieces, self.sentences, self.sentence_scores, self.text)

    def to_html(self, title: str = "Document") -> str:
        """The report as one page, headed `title`. Unlike `to_dict`, it holds the text."""
        from diarize.report.documents import check_page

        return check_page(self, title)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the probabilities along the text, on `ax` or a new figure. Needs matplotlib."""
        from diarize.report.plots import plot_check

        return plot_check(self, ax)

    def _is_coherent(self) -> bool:
        chances = (passage.probability for passage in (*self.passages, *self.candidates))
        return (
            super()._is_coherent()
            and self.sentence_scores.shape == (len(self.sentences),)
            and are_probabilities(self.sentence_scores)
            and self.model_scores.shape == self.sentence_scores.shape
            and are_probabilities(np.nan_to_num(self.model_scores))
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
class Breaches(StoredResult):
    """Where the author changes.

    Attributes:
        breaches: In order. There may be none.
    """

    _type = "breaches"

    breaches: tuple[Breach, ...]

    def to_records(self) -> list[dict[str, Any]]:
        """A row for each breach, for `pandas.DataFrame`: its fields, with the evidence as one
        string, and the text up to the next breach, or None where that is not known."""
        return exports.breach_records(self.breaches, self.text)

    def to_html(self, title: str = "Document") -> str:
        """The report as one page, headed `title`. Unlike `to_dict`, it holds the text."""
        from diarize.report.documents import breaches_page

        return breaches_page(self, title)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the probabilities along the text, on `ax` or a new figure. Needs matplotlib."""
        from diarize.report.plots import plot_breaches

        return plot_breaches(self, ax)

    def _is_coherent(self) -> bool:
        return (
            super()._is_coherent()
            and are_probabilities(breach.probability for breach in self.breaches)
            and all(one.offset < later.offset for one, later in pairwise(self.breaches))
        )

    def _extent(self) -> int:
        return max([super()._extent(), *(breach.offset + 1 for breach in self.breaches)])
