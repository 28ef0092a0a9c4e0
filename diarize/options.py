"""Checks of the options that mean the same in `diarize` and in `crossdoc`."""

from collections.abc import Callable
from numbers import Integral, Real

from diarize.errors import InputError

# Called with the name of a step, how much of it is done, and its total.
Progress = Callable[[str, int, int], object]


def check_progress(progress: object) -> None:
    if progress is not None and not callable(progress):
        raise InputError("progress must be a function of a step's name, its count and its total")


def check_count(name: str, value: object) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of 1 or more, not {value!r}")


def check_counts(**optional: object) -> None:
    for name, value in optional.items():
        if value is not None:
            check_count(name, value)


def checked_rate(false_alarm_rate: object) -> float:
    if not isinstance(false_alarm_rate, Real) or not 0 < float(false_alarm_rate) < 1:
        raise InputError(f"false_alarm_rate must lie between 0 and 1, not {false_alarm_rate!r}")
    return float(false_alarm_rate)
