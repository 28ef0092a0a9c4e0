"""A researcher's own changepoint search, as a method."""

import copy
import inspect
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from ruptures.exceptions import BadSegmentationParameters

from diarize.errors import InputError
from diarize.methods.base import MAX_AUTHORS, Labeller, Labels, Question, Tunable
from diarize.methods.grouping import answer_from_breaks
from diarize.methods.signals import Signal, SignalSource, check_source, signal_of

# Wide, because the scale of an unknown cost is unknown.
_PENALTIES = tuple(np.round(np.geomspace(0.05, 500, 29), 3).tolist())


def qualified_name(thing: object) -> str:
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{named.__module__}:{getattr(named, '__qualname__', '')}"


def is_estimator(thing: object) -> bool:
    return hasattr(thing, "fit") and hasattr(thing, "predict")


def _checked(breaks: Iterable[Any], n_sentences: int) -> list[int]:
    try:
        found = {operator.index(at) for at in breaks}
    except TypeError:
        raise InputError(f"breaks must be a list of row numbers, not {breaks!r:.60}") from None
    for at in found:
        if not 0 <= at <= n_sentences:
            raise InputError(f"the break {at} is outside the signal's {n_sentences} rows")
    # ruptures ends every answer with the length, and other libraries open it with 0.
    return sorted(found - {0, n_sentences})


def _signal_name(source: SignalSource) -> str:
    return source if isinstance(source, str) else qualified_name(source)


@dataclass(frozen=True)
class _Function(Labeller):
    search: Callable[[Signal, int | None], Iterable[int]]
    signal: SignalSource

    def describe(self) -> str:
        return f"{qualified_name(self.search)}, {_signal_name(self.signal)} signal"

    def labels(self, question: Question) -> Labels:
        values = signal_of(question, self.signal)
        n_breaks = None if question.n_authors is None else question.n_authors - 1
        breaks = [] if n_breaks == 0 else self.search(values.copy(), n_breaks)
        return answer_from_breaks(question, values, _checked(breaks, len(question)))


@dataclass(frozen=True)
class _Estimator(Tunable):
    estimator: Any
    signal: SignalSource

    def describe(self) -> str:
        options = [
            f"{name}={value}"
            for name, value in vars(self.estimator).items()
            if isinstance(value, int | float | str)
        ]
        if cost := getattr(self.estimator, "cost", None):
            options.append(type(cost).__name__)
        name = qualified_name(self.estimator)
        return f"{name}({', '.join(options)}), {_signal_name(self.signal)} signal"

    def settings(self, task: str) -> Sequence[float]:
        return _PENALTIES if self.setting is None else ()

    def sweep(self, question: Question, settings: Sequence[float]) -> list[Labels]:
        values = signal_of(question, self.signal)
        # A copy, because the rbf cost keeps the bandwidth and Gram matrix of its first signal.
        estimator = copy.deepcopy(self.estimator)
        estimator.fit(values.copy())
        takes = inspect.signature(estimator.predict).parameters
        answers: list[Labels] = []
        exhausted = False
        for penalty in settings:
            if exhausted:
                answers.append(answers[-1])
                continue
            breaks: list[int] = []
            try:
                ends = (
                    estimator.predict(pen=penalty) if "pen" in takes else _grown(estimator, penalty)
                )
                breaks = _checked(ends, len(values))
                exhausted = not breaks
                if len(breaks) + 1 < question.fewest and "n_bkps" in takes:
                    breaks = _checked(estimator.predict(n_bkps=question.fewest - 1), len(values))
            except BadSegmentationParameters:
                pass  # The text is too short for that many breaks.
            answers.append(answer_from_breaks(question, values, breaks))
        return answers


def _grown(estimator: Any, penalty: float) -> list[int]:
    """For a search that takes no penalty: add breaks while each gains more than that."""
    ends, cost = [estimator.n_samples], estimator.cost.sum_of_costs
    for count in range(1, MAX_AUTHORS):
        try:
            more = estimator.predict(n_bkps=count)
        except BadSegmentationParameters:
            break
        if cost(ends) - cost(more) <= penalty:
            break
        ends = more
    return ends


def from_changepoints(
    search: Any, *, signal: SignalSource = "tfidf", penalty: float | None = None
) -> Labeller:
    """A method for every task, from `search(signal, n_breaks)` or from a ruptures estimator.

    The function returns the rows that open a new segment; `n_breaks` is None unless the number of
    authors is given. An estimator's penalty is tuned by `evaluation.compare` unless it is given.
    `signal` is one of the kinds that `methods.signal` takes, or a function from sentences to rows.
    """
    check_source(signal)
    if penalty is not None and not (isinstance(penalty, Real) and 0 < penalty < math.inf):
        raise InputError(f"penalty must be a number above 0, not {penalty!r}")
    if is_estimator(search):
        if isinstance(search, type):
            raise InputError(f"pass an estimator, such as {search.__name__}(jump=1), not its class")
        return _Estimator(search, signal, setting=penalty)
    if not callable(search):
        raise InputError(f"{search!r:.60} is neither a function nor a ruptures estimator")
    if penalty is not None:
        raise InputError("penalty is for ruptures estimators; a function sets its own")
    return _Function(search, signal)
