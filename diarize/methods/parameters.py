"""The parameters that a method declares for tuning."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from diarize.errors import InputError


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
