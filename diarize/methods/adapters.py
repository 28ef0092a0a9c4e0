"""A researcher's own search as a method: a function, a ruptures estimator, or a detector."""

import copy
import inspect
import math
import operator
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from numbers import Real
from typing import Any, Literal, get_args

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
    checked_parameters,
    looks_like_labels,
)
from diarize.methods.changepoints import HOLDS_EVERY_PAIR, RELATIVE_PENALTIES, TRIES_EVERY_SEGMENT
from diarize.methods.grouping import answer_from_breaks
from diarize.methods.signals import SIGNAL_PRESETS, Signal, SignalSource, check_source, signal_of

Returns = Literal["rows", "labels", "mask"]


def _breaks_from(output: Any, returns: Returns, n_rows: int) -> list[int]:
    """The rows that start a new segment in a search's `output`, ascending, without the ends."""
    if returns == "rows":
        return _checked_rows(output, n_rows)
    values = np.ravel(output) if np.shape(output) == (n_rows, 1) else np.asarray(output)
    sizes = (n_rows,) if returns == "labels" else (n_rows, n_rows - 1)
    if values.ndim != 1 or len(values) not in sizes:
        raise InputError(f"the {returns} must have {n_rows} values, one for each row of the signal")
    if returns == "labels":
        return (np.flatnonzero(values[1:] != values[:-1]) + 1).tolist()
    if not np.isin(values, (0, 1)).all():
        raise InputError("a mask must hold only True and False, or 1 and 0")
    gaps = values[1:] if len(values) == n_rows else values
    return (np.flatnonzero(gaps) + 1).tolist()


def _checked_rows(output: Any, n_rows: int) -> list[int]:
    wrong = InputError(f"breaks must be a list of row numbers, not {output!r:.60}")
    if isinstance(output, Mapping):
        raise wrong
    try:
        values = list(output)
        if looks_like_labels(values, n_rows):
            raise InputError(
                "the search returned a mask or labels where row numbers were expected: tell "
                'from_changepoints which, with returns="mask" or returns="labels"'
            )
        found = {operator.index(at) for at in values}
    except TypeError:
        raise wrong from None
    for at in found:
        if not 0 <= at <= n_rows:
            raise InputError(f"the break {at} is outside the signal's {n_rows} rows")
    # ruptures ends every answer with the length, and other libraries start it with 0.
    return sorted(found - {0, n_rows})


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
    """Runs `search` on a signal, with parameters that are `fixed` or still `to_tune`."""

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
    """A function `search(signal, n_breaks, **parameters)`."""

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
            return _breaks_from(output, self.returns, len(signal))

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
            return _breaks_from(output, self.returns, len(signal))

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
                ends = (
                    estimator.predict(pen=pen)
                    if "pen" in takes
                    else _add_breaks_while_gaining(estimator, pen)
                )
                breaks = _breaks_from(ends, self.returns, n_rows)
                if len(breaks) + 1 < inputs.fewest and "n_bkps" in takes:
                    ends = estimator.predict(n_bkps=inputs.fewest - 1)
                    breaks = _breaks_from(ends, self.returns, n_rows)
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


def _add_breaks_while_gaining(estimator: Any, penalty: float) -> list[int]:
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


def is_estimator(thing: object) -> bool:
    return hasattr(thing, "fit_predict") or (hasattr(thing, "fit") and hasattr(thing, "predict"))


def from_changepoints(
    search: Any,
    *,
    signal: SignalSource = "tfidf",
    penalty: float | None = None,
    parameters: Mapping[str, Iterable[Any]] | None = None,
    returns: Returns = "rows",
) -> Labeller:
    """Make a method for every task from a changepoint search.

    Args:
        search: A function `search(signal, n_breaks)`, a ruptures estimator, or a detector in
            scikit-learn's style, such as skchange's. `signal` is an array of sentences by
            features; `n_breaks` is None unless the number of authors is given. A ruptures
            estimator's default `jump` of 5 is replaced by 1.
        signal: One of the kinds that `methods.signal` takes, or a function from a list of
            sentences to their rows. Those rows are divided by one number, so that the features'
            mean variance in each text is 1.
        penalty: Fixes the penalty. Otherwise `evaluation.compare` tunes it: that of an estimator
            or a detector, and a function's further argument `penalty` if it has no default.
        parameters: The values that `evaluation.compare` may try for each of a function's further
            arguments, or of an estimator's or detector's parameters. A single value is fixed.
            With an empty dict, a detector runs as it is.
        returns: What the search returns. "rows": the rows that start a new segment, where 0 and
            the number of rows are ignored. "labels": a label for each row. "mask": for each row
            whether it starts a new segment, or the same for each row but the first.

    Returns:
        A method for `evaluation.compare` or, with nothing left to tune, for `method=`.

    Raises:
        InputError: The search or an option cannot be used.

    Examples:
        >>> import ruptures
        >>> search = ruptures.Pelt("rbf")
        >>> method = diarize.methods.from_changepoints(search, signal="relational", penalty=1)
        >>> text = diarize.read("examples/essays/two-voices.txt")
        >>> len(diarize.find_breaches(text, method=method).breaches) > 0
        True
    """
    check_source(signal)
    if returns not in get_args(Returns):
        raise InputError(f"returns must be {' or '.join(get_args(Returns))}, not {returns!r}")
    adapter = _adapter_for(search)(search, signal, returns)
    declared = {} if parameters is None else checked_parameters(parameters)
    accepted = adapter.accepted()
    if penalty is not None:
        declared[_penalty_name(adapter, penalty, declared)] = [penalty]
    if accepted is not None and (unknown := [name for name in declared if name not in accepted]):
        raise InputError(
            f"the search has no parameter {unknown[0]}; it has {', '.join(accepted) or 'none'}"
        )
    runs_as_it_is = parameters is not None and not declared and isinstance(adapter, DetectorAdapter)
    if declared.keys().isdisjoint(PENALTY_NAMES) and not runs_as_it_is:
        declared |= adapter.usual_parameters()
    fixed = {name: values[0] for name, values in declared.items() if len(values) == 1}
    to_tune = {name: values for name, values in declared.items() if len(values) > 1}
    return replace(adapter, fixed=fixed, to_tune=to_tune)


def _adapter_for(search: Any) -> type[SearchLabeller]:
    if not is_estimator(search):
        if not callable(search):
            raise InputError(f"{search!r:.60} is neither a function, an estimator nor a detector")
        return FunctionAdapter
    if isinstance(search, type):
        raise InputError(f"pass an estimator, such as {search.__name__}(), not its class")
    takes = arguments_of(getattr(search, "predict", None))
    return RupturesAdapter if "pen" in takes or "n_bkps" in takes else DetectorAdapter


def _penalty_name(adapter: SearchLabeller, penalty: object, declared: Mapping[str, object]) -> str:
    if not (isinstance(penalty, Real) and 0 < float(penalty) < math.inf):
        raise InputError(f"penalty must be a number above 0, not {penalty!r}")
    accepted = adapter.accepted()
    names = [name for name in ("penalty", "pen") if accepted is None or name in accepted]
    if not names:
        raise InputError("the search has no parameter called penalty, so it sets its own")
    if not declared.keys().isdisjoint(PENALTY_NAMES):
        raise InputError("the penalty is given twice: as penalty and among the parameters")
    return names[0]
