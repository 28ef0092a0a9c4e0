"""What a method is asked, and what it answers. Arrays have a row for each judged sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from diarize.models.calibration import Calibration
from diarize.models.model import Model
from diarize.options import Progress
from diarize.pipeline.verdict import Judgement
from diarize.results import AuthorKind, Evidence
from diarize.text.document import Document

if TYPE_CHECKING:
    from diarize.pipeline.analysis import Analysis

# Brings known writing into the HMM's fits, and revises the probability of each number of authors.
Guide = Callable[["Analysis", dict[int, float]], dict[int, float]]


@dataclass(frozen=True)
class Request:
    """`annotator` is as the caller gave it."""

    document: Document
    model: Model
    annotator: Any = None
    progress: Progress | None = None
    guide: Guide | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class MethodAnswer:
    model: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class AuthorsAnswer(MethodAnswer):
    labels: NDArray[np.int64]
    confidences: NDArray[np.float64]
    # Sentences by authors.
    posteriors: NDArray[np.float64]
    count_probabilities: dict[int, float]
    names: tuple[str | None, ...] = ()
    kinds: tuple[AuthorKind, ...] = ()


class FlaggedRun(NamedTuple):
    """The judged sentences from `first` up to `last`, as a possible intrusion."""

    first: int
    last: int
    probability: float
    evidence: tuple[Evidence, ...] = ()
    kind: AuthorKind = "unknown"


@dataclass(frozen=True, eq=False, kw_only=True)
class IntrusionsAnswer(MethodAnswer):
    scores: NDArray[np.float64]
    candidates: Sequence[FlaggedRun]
    judgement: Judgement
    passages: Sequence[FlaggedRun] = ()
    # None where the method cannot tell a language model's sentences.
    model_scores: NDArray[np.float64] | None = None


class Change(NamedTuple):
    """A change of author just before the judged sentence `sentence`."""

    sentence: int
    probability: float
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class BreachesAnswer(MethodAnswer):
    changes: Sequence[Change]


class Method(Protocol):
    def authors(self, request: Request, fewest: int, most: int) -> AuthorsAnswer:
        """Task B where `fewest` equals `most`, and else Task C."""

    def intrusions(
        self, request: Request, false_alarm_rate: float, calibration: Calibration | None
    ) -> IntrusionsAnswer:
        """Task A."""

    def breaches(self, request: Request) -> BreachesAnswer:
        """Where the author changes."""
