"""What a method is asked, and what it answers. Arrays have a row for each judged sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from diarize.models.calibration import Calibration
from diarize.models.model import Model
from diarize.options import Progress
from diarize.pipeline.verdict import Judgement
from diarize.results import AuthorKind, Evidence
from diarize.text.document import Document


class Divisions(Protocol):
    """A document's blocks and their division among k authors, as known writing may revise them."""

    @property
    def block_of_sentence(self) -> NDArray[np.int64]:
        """The block of each judged sentence. Blocks are numbered in order, from 0."""

    @property
    def block_shares(self) -> NDArray[np.float64]:
        """Each block's share of the words."""

    @property
    def same_author(self) -> NDArray[np.float64]:
        """Blocks by blocks: the probability of one author."""

    def guide(self, start: NDArray[np.int64], evidence: NDArray[np.float64]) -> None:
        """Fit the HMM anew from the labels `start`, for as many authors as they have.

        `evidence` is blocks by those labels: log likelihood ratios to add to the emissions.
        """

    def labels(self, k: int) -> NDArray[np.int64]:
        """Each block's author among `k`."""


# Brings known writing into the HMM's fits, and revises the probability of each number of authors.
Guide = Callable[[Divisions, dict[int, float]], dict[int, float]]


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


class ModelMethod(Method, Protocol):
    """How a trained model is run. A request's annotator is loaded, and suits the model."""

    def statistic(self, request: Request) -> float:
        """The verdict's statistic, from 0 to 1, for a document that is one section."""
