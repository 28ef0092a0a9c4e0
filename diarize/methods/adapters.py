"""Labellers around other people's searches: functions, ruptures' estimators, and detectors."""

import copy
import inspect
from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import ruptures
from ruptures.exceptions import BadSegmentationParameters

from diarize.errors import InputError
from diarize.methods.base import (
    MAX_AUTHORS,
    NOT_TUNED,
    Labeller,
    LabellingInput,
    Labels,
    Parameters,
    Setting,
)
from diarize.methods.changepoints import HOLDS_EVERY_PAIR, RELATIVE_PENALTIES, TRIES_EVERY_SEGMENT
from diarize.methods.grouping import answer_from_breaks
from diarize.methods.outputs import Returns, breaks_from
from diarize.methods.signals import SIGNAL_PRESETS, Signal, SignalSource, signal_of

# Wide, because the cost is unknown. Tuning tries them coarsely first, and then finely.
_PENALTIES = np.geomspace(0.05, 500, 91).round(4).tolist()
_PENALTY_SCALES = np.geomspace(0.002, 20, 91).round(5).tolist()
_CANDIDATES = {
    "penalty": _PENALTIES,
    "pen": _PENALTIES,
    "penalty_scale": _PENALTY_SCALES,
    "relative_penalty": list(RELATIVE_PENALTIES),
}
PENALTY_NAMES = tuple(_CANDIDATES)
_DEFAULT_JUMP = 5

# From the penalties among a setting to the rows that start a new segment.
Search = Callable[[Setting], list[int]]


def qualified_name(thing: object) -> str:
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{named.__module__}:{getattr(named, '__qualname__', '')}"


def arguments_of(function: Any) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return {}


def _without_penalties(setting: Setting) -> dict[str, Any]:
    return {name: value for name, value in setting.items() if name not in PENALTY_NAMES}


@dataclass(frozen=True, eq=False)
class SearchLabeller(Labeller):
    search: Any
    signal: SignalSource
    returns: Returns
    fixed: Setting = field(default_factory=dict)
    to_tune: Parameters = field(default_factory=dict)

    @abstractmethod
    def accepted(self) -> Collection[str] | None:
        """The names of the parameters that the search takes; None if it takes any."""

    @abstractmethod
    def usual_parameter(self) -> str | None:
        """The penalty that is tuned unless the user says otherwise."""

    @abstractmethod
    def _fit(self, inputs: LabellingInput, signal: Signal, options: Setting) -> Search: ...

    def usual_parameters(self) -> dict[str, list[float]]:
        return {name: _CANDIDATES[name]} if (name := self.usual_parameter()) else {}

    def _name(self) -> str:
        return qualified_name(self.search)

    def describe(self) -> str:
        signal = self.signal if isinstance(self.signal, str) else qualified_name(self.signal)
        fixed = [f"{name}={value}" for name, value in self.fixed.items()]
        return ", ".join([self._name(), *fixed, f"{signal} signal"])

    def preset_used(self) -> str | None:
        return SIGNAL_PRESETS.get(self.signal) if isinstance(self.signal, str) else None

    def parameters(self, task: str) -> Parameters:
        return self.to_tune

    def configured(self, setting: Setting) -> Labeller:
        return replace(self, fixed={**self.fixed, **setting}, to_tune={})

    def labels(self, inputs: LabellingInput) -> Labels:
        if self.to_tune:
            raise InputError(NOT_TUNED)
        return self.sweep(inputs, [{}])[0]

    def sweep(self, inputs: LabellingInput, settings: Sequence[Setting]) -> list[Labels]:
        signal, answers = signal_of(inputs, self.signal), []
        answer = cache(lambda breaks: answer_from_breaks(inputs, signal, breaks))
        complete = [{**self.fixed, **setting} for setting in settings]
        for options, run in groupby(complete, _without_penalties):
            search, breaks = self._fit(inputs, signal, options), None
            for setting in run:
                penalties = {name: setting[name] for name in setting.keys() - options.keys()}
                # Once a penalty leaves no break, a higher one leaves none either.
                if breaks != [] or len(penalties) > 1:
                    breaks = search(penalties)
                answers.append(answer(tuple(breaks or ())))
        return answers


class FunctionAdapter(SearchLabeller):
    """`search(signal, n_breaks, **parameters)`."""

    def accepted(self) -> Collection[str] | None:
        arguments = arguments_of(self.search)
        takes_any = any(one.kind is one.VAR_KEYWORD for one in arguments.values())
        return None if takes_any else list(arguments)[2:]

    def usual_parameter(self) -> str | None:
        further = list(arguments_of(self.search).values())[2:]
        required = [one.name for one in further if one.default is one.empty]
        return next((name for name in required if name in PENALTY_NAMES), None)

    def _fit(self, inputs: LabellingInput, signal: Signal, options: Setting) -> Search:
        n_breaks = None if inputs.n_authors is None else inputs.n_authors - 1

        def search(penalties: Setting) -> list[int]:
            if n_breaks == 0:
                return []
            output = self.search(signal.copy(), n_breaks, **options, **penalties)
            return breaks_from(output, self.returns, len(signal))

        return search


class DetectorAdapter(SearchLabeller):
    """An object in scikit-learn's style, with `fit_predict(X)`, or `fit(X)` and `predict(X)`."""

    def _own_values(self) -> dict[str, Any]:
        if hasattr(self.search, "get_params"):
            return self.search.get_params()
        return getattr(self.search, "__dict__", {})

    def _name(self) -> str:
        return f"{qualified_name(self.search)}({', '.join(_plain_values(self._own_values()))})"

    def accepted(self) -> Collection[str]:
        return list(self._own_values())

    def usual_parameter(self) -> str | None:
        return next((n for n in ("penalty_scale", "penalty", "pen") if n in self.accepted()), None)

    def labels(self, inputs: LabellingInput) -> Labels:
        """Untuned, a detector runs with the values that it was made with."""
        return self.sweep(inputs, [{}])[0]

    def _fit(self, inputs: LabellingInput, signal: Signal, options: Setting) -> Search:
        def search(penalties: Setting) -> list[int]:
            detector, values = copy.deepcopy(self.search), {**options, **penalties}
            if hasattr(detector, "set_params"):
                detector.set_params(**values)
            else:
                for name, value in values.items():
                    setattr(detector, name, value)
            if hasattr(detector, "fit_predict"):
                output = detector.fit_predict(signal.copy())
            else:
                detector.fit(signal.copy())
                output = detector.predict(signal.copy())
            return breaks_from(output, self.returns, len(signal))

        return search


class RupturesAdapter(SearchLabeller):
    """An estimator with `fit(signal)`, and `predict` that takes `pen` or `n_bkps`."""

    def _copy(self, options: Setting) -> Any:
        # A copy, because the rbf cost keeps the bandwidth and Gram matrix of its first signal.
        estimator = copy.deepcopy(self.search)
        # With its default, ruptures considers a border only at every fifth sentence.
        if getattr(estimator, "jump", None) == _DEFAULT_JUMP:
            estimator.jump = 1
        vars(estimator).update(options)
        return estimator

    def _name(self) -> str:
        estimator = self._copy(_without_penalties(self.fixed))
        costs = [type(estimator.cost).__name__] if hasattr(estimator, "cost") else []
        return f"{qualified_name(estimator)}({', '.join(_plain_values(vars(estimator)) + costs)})"

    def accepted(self) -> Collection[str]:
        return ["penalty", "relative_penalty", *vars(self.search)]

    def usual_parameter(self) -> str:
        return "relative_penalty"

    def sweep(self, inputs: LabellingInput, settings: Sequence[Setting]) -> list[Labels]:
        if getattr(getattr(self.search, "cost", None), "model", None) in ("rbf", "cosine"):
            inputs.refuse_if_long(HOLDS_EVERY_PAIR)
        if isinstance(self.search, ruptures.Pelt | ruptures.Dynp):
            inputs.refuse_if_long(f"{TRIES_EVERY_SEGMENT}, in Python")
        return super().sweep(inputs, settings)

    def _fit(self, inputs: LabellingInput, signal: Signal, options: Setting) -> Search:
        estimator = self._copy(options)
        estimator.fit(signal.copy())
        takes, n_rows = arguments_of(estimator.predict), len(signal)
        unit = cache(lambda: _mean_cost(estimator, signal))

        def search(penalties: Setting) -> list[int]:
            if not penalties:
                raise InputError(NOT_TUNED)
            if n_rows < 2 * getattr(estimator, "min_size", 1):
                return []
            pen = penalties.get("penalty") or penalties["relative_penalty"] * unit()
            breaks: list[int] = []
            try:
                ends = estimator.predict(pen=pen) if "pen" in takes else _grown(estimator, pen)
                breaks = breaks_from(ends, self.returns, n_rows)
                if len(breaks) + 1 < inputs.fewest and "n_bkps" in takes:
                    ends = estimator.predict(n_bkps=inputs.fewest - 1)
                    breaks = breaks_from(ends, self.returns, n_rows)
            except BadSegmentationParameters:
                pass  # The text is too short for that many breaks.
            return breaks

        return search


def _plain_values(values: Setting) -> list[str]:
    return [f"{name}={v}" for name, v in values.items() if isinstance(v, int | float | str)]


def _mean_cost(estimator: Any, signal: Signal) -> float:
    """A sentence's mean cost. For a log likelihood, which has no scale, the number of features."""
    cost = getattr(estimator, "cost", None)
    if cost is not None and getattr(cost, "model", "") != "normal":
        mean = float(cost.error(0, len(signal))) / len(signal)
        if mean > 1e-9:
            return mean
    return signal.shape[1]


def _grown(estimator: Any, penalty: float) -> list[int]:
    """For a search that takes no penalty: add breaks while each lowers the cost by more."""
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
