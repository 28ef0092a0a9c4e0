"""What a researcher's own search returns, as the rows that start a new segment."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from diarize.errors import InputError

Returns = Literal["rows", "labels", "mask"]


def looks_like_labels(values: Sequence[Any], n_rows: int | None = None) -> bool:
    """Whether a list that should hold positions is rather a mask, or a label for each row."""
    if any(isinstance(value, bool | np.bool_) for value in values):
        return True
    distinct = len(set(values))
    has_one_a_row = n_rows is not None and len(values) >= n_rows - 1
    return distinct < len(values) and (has_one_a_row or len(values) >= max(2 * distinct, 3))


def breaks_from(output: Any, returns: Returns, n_rows: int) -> list[int]:
    """In ascending order, without 0 and `n_rows`."""
    if returns == "rows":
        return _rows(output, n_rows)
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


def _rows(output: Any, n_rows: int) -> list[int]:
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
