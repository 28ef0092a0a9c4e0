"""A researcher's own changepoint search, as a method."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, get_args

from diarize.errors import InputError
from diarize.methods.adapters import (
    PENALTY_NAMES,
    DetectorAdapter,
    FunctionAdapter,
    RupturesAdapter,
    SearchLabeller,
    arguments_of,
)
from diarize.methods.base import Labeller
from diarize.methods.outputs import Returns
from diarize.methods.parameters import checked_parameters
from diarize.methods.signals import SignalSource, check_source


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
