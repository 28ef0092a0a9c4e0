"""Values that cannot be changed, for the fields of results."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np


class FrozenDict(dict):
    """A read-only dict. Unlike `MappingProxyType`, it can be pickled and written as JSON."""

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a result cannot be changed; make a copy of this with dict()")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


def frozen(value: Any) -> Any:
    """A read-only copy of a mapping, a list or an array. Other values are returned unchanged."""
    if isinstance(value, np.ndarray):
        # An array that owns its memory could be made writeable again.
        return np.frombuffer(value.tobytes(), value.dtype).reshape(value.shape)
    if isinstance(value, Mapping):
        return FrozenDict({key: frozen(item) for key, item in value.items()})
    return tuple(map(frozen, value)) if isinstance(value, list) else value
