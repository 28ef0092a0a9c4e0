"""The contract of a method: a labeller, its input, and its parameters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.features.items import Units
from diarize.languages import lists_for
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.text.annotation import Annotation, Annotator
from diarize.text.document import Document

# For methods whose time or memory grows with the square of the length.
MAX_SENTENCES = 3_000

# One for each judged sentence: 1 for an intrusion and else 0; an author's number; or, for
# breaches, any numbers that change where the style does.
Labels = NDArray[np.int64]
# The values to try for each parameter, and one value for each.
Parameters = Mapping[str, Sequence[Any]]
Setting = Mapping[str, Any]
NOT_TUNED = (
    "the method is not tuned: run it through evaluation.compare, or give from_changepoints a "
    "penalty, or one value for each parameter"
)
UNTAGGED = (
    "It ran without a tagger: classes of function words and word endings stand in for parts of "
    "speech. Pass an annotator to run it as published."
)
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class LabellingInput:
    """The sentences to label, the task, and features that several labellers share."""

    document: Document
    task: Literal["intrusions", "diarization", "breaches"]
    # The numbers of authors allowed; both the same in Task B.
    fewest: int = 1
    most: int = MAX_AUTHORS
    annotator: Annotator | None = None
    seed: int = 0
    _cache: dict[object, Any] = field(default_factory=dict, repr=False, init=False)

    def __post_init__(self) -> None:
        if not len(self):
            raise InputError("the text has no sentences of its own to judge")
        if self.fewest > len(self):
            raise InputError(f"{self.fewest} authors cannot share {len(self)} sentences")

    def __len__(self) -> int:
        return len(self.document.prose)

    @property
    def n_authors(self) -> int | None:
        return self.fewest if self.task == "diarization" and self.fewest == self.most else None

    @cached_property
    def units(self) -> Units:
        return Units(self.document.prose, lists_for(self.document.language))

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """The characters in each sentence."""
        return np.array([len(sentence) + 1 for sentence in self.document.prose])

    @cached_property
    def annotation(self) -> Annotation | None:
        return self.annotator.annotate(self.document.prose) if self.annotator else None

    def cached(self, key: object, compute: Callable[["LabellingInput"], _Value]) -> _Value:
        """Cache features, which cross-validation asks for in every fold."""
        if key not in self._cache:
            self._cache[key] = compute(self)
        return self._cache[key]

    def refuse_if_long(self, cause: str) -> None:
        """Raise `InputError` for a book. `cause` says why the method cannot take one."""
        if len(self) > MAX_SENTENCES:
            raise InputError(
                f"the text has {len(self):,} sentences, and this method takes {MAX_SENTENCES:,} at "
                f"most, because {cause}: use pelt, binseg, bottomup or window, without rbf"
            )

    def random(self) -> np.random.Generator:
        """A generator that is seeded by the seed and the text's size."""
        return np.random.default_rng([self.seed, len(self), self.document.words])

    def random_count(self, rng: np.random.Generator) -> int:
        """The number of authors if given, and else one from 2 to 10, the range of PAN 2016."""
        drawn = np.clip(rng.integers(2, 11), self.fewest, self.most)
        return min(int(drawn), len(self))


class Labeller(ABC):
    """Gives each sentence a label. Subclasses are frozen dataclasses: tuning makes a copy."""

    description: ClassVar[str]

    @abstractmethod
    def labels(self, inputs: LabellingInput) -> Labels: ...

    def notes(self, annotator: Annotator | None) -> tuple[str, ...]:
        """What a reader of the results must know."""
        return ()

    def describe(self) -> str:
        return self.description

    def preset_used(self) -> str | None:
        """The shipped model that it relies on, whose training texts it has then seen."""
        return None

    def parameters(self, task: str) -> Parameters:
        """What is left to tune for the task."""
        return {}

    def configured(self, setting: Setting) -> "Labeller":
        """The labeller with a value for each of its `parameters`."""
        return self

    def sweep(self, inputs: LabellingInput, settings: Sequence[Setting]) -> list[Labels]:
        """An answer for each setting. Numbers ascend, so that a subclass can share work."""
        return [self.configured(setting).labels(inputs) for setting in settings]


@dataclass(frozen=True, kw_only=True)
class Tunable(Labeller):
    """A labeller with one number to choose, such as a penalty."""

    parameter: ClassVar[str]
    setting: float | None = None

    @abstractmethod
    def candidates(self, task: str) -> Sequence[float]:
        """The values to try; none where the task needs no tuning."""

    @abstractmethod
    def labels_at(self, inputs: LabellingInput, values: Sequence[float]) -> list[Labels]:
        """An answer for each of the values."""

    def parameters(self, task: str) -> Parameters:
        return {self.parameter: values} if (values := self.candidates(task)) else {}

    def configured(self, setting: Setting) -> Labeller:
        return replace(self, setting=setting[self.parameter])

    def sweep(self, inputs: LabellingInput, settings: Sequence[Setting]) -> list[Labels]:
        return self.labels_at(inputs, [setting[self.parameter] for setting in settings])

    def labels(self, inputs: LabellingInput) -> Labels:
        if self.setting is None and self.candidates(inputs.task):
            raise InputError(NOT_TUNED)
        return self.labels_at(inputs, [self.setting or 0.0])[0]


def between(breaks: Sequence[int] | NDArray, n_sentences: int) -> Labels:
    """A number for each segment, given the sentences that open all but the first."""
    return np.searchsorted(np.unique(breaks), np.arange(n_sentences), side="right")


def all_but_main(labels: Labels, lengths: NDArray) -> Labels:
    """1 for the sentences that are not by the author who wrote the most."""
    return (labels != np.bincount(labels, lengths).argmax()).astype(np.int64)


def standardised(values: NDArray) -> NDArray[np.float64]:
    values = values.astype(np.float64)
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 1e-12, spread, 1)


def looks_like_labels(values: Sequence[Any], n_rows: int | None = None) -> bool:
    """Whether a list that should hold positions is rather a mask, or a label for each row."""
    if any(isinstance(value, bool | np.bool_) for value in values):
        return True
    distinct = len(set(values))
    has_one_a_row = n_rows is not None and len(values) >= n_rows - 1
    return distinct < len(values) and (has_one_a_row or len(values) >= max(2 * distinct, 3))


def are_numbers(values: Iterable[Any]) -> bool:
    return all(isinstance(value, Real) for value in values)


def checked_parameters(parameters: object) -> dict[str, list[Any]]:
    """A list of values for each name, with numbers in ascending order."""
    if not isinstance(parameters, Mapping):
        raise InputError('parameters must map names to lists of values, as in {"width": [4, 8]}')
    checked = {}
    for name, given in parameters.items():
        is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
        values = [v.item() if isinstance(v, np.generic) else v for v in given] if is_list else []
        if not isinstance(name, str) or not values:
            raise InputError(f"the parameter {name!r} needs a list of values, not {given!r:.60}")
        checked[name] = sorted(values) if are_numbers(values) else values
    return checked
