"""What a report reads of each kind of result. The result classes describe the fields.

Results import their reports, so reports know results only by these protocols. Each is a frozen
dataclass, which tells a type checker that its fields are read-only.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from diarize.records import AuthorKind, Breach, Evidence, Passage, Segment, Verdict
from diarize.spans import SetAside, Span


@dataclass(frozen=True)
class ResultLike(Protocol):
    text: str | None
    set_aside: tuple[SetAside, ...]


@dataclass(frozen=True)
class CheckLike(ResultLike, Protocol):
    verdict: Verdict
    p_value: float | None
    false_alarm_rate: float
    passages: tuple[Passage, ...]
    sentences: tuple[Span, ...]
    sentence_scores: NDArray[np.float64]


@dataclass(frozen=True)
class SegmentationLike(ResultLike, Protocol):
    n_authors: int
    n_authors_probabilities: Mapping[int, float]
    segments: tuple[Segment, ...]
    sentences: tuple[Span, ...]
    posteriors: NDArray[np.float64]
    author_names: tuple[str | None, ...]
    author_kinds: tuple[AuthorKind, ...]
    author_evidence: tuple[tuple[Evidence, ...], ...]


@dataclass(frozen=True)
class BreachesLike(ResultLike, Protocol):
    breaches: tuple[Breach, ...]


@dataclass(frozen=True)
class VerificationLike(Protocol):
    verdict: str
    probability: float | None
    p_value: float | None
    stranger_p_value: float | None
    prior: float
    false_alarm_rate: float
    known_words: int
    known_texts: int


@dataclass(frozen=True)
class AttributionLike(Protocol):
    author: str | None
    probabilities: Mapping[str, float]
    someone_else: float
    prior: float
    method: str


@dataclass(frozen=True)
class RollingLike(ResultLike, Protocol):
    starts: tuple[int, ...]
    ends: tuple[int, ...]
    names: tuple[str, ...]
    authors: tuple[str, ...]
    scores: NDArray[np.float64]
    window: int
    method: str

    def _extent(self) -> int: ...
