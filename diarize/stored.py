"""Converting records to JSON's types and back, with checks against their annotations.

Stored files hold named tuples as objects, which msgspec does not read. cattrs converts a wrong
value (1.7 to 1, None to "None") where a damaged file must be refused.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

_Record = TypeVar("_Record")
_Loader = Callable[[Any], Any]
_JSON_SCALARS = frozenset({str, int, float, bool, NoneType})
# JSON holds whole numbers exactly up to here.
_MAX_EXACT_INTEGER = 2**53


def plain(value: Any) -> Any:
    """Convert dataclasses, named tuples, mappings and arrays to dicts, lists and numbers."""
    if type(value) in _JSON_SCALARS:
        return value
    if is_dataclass(value):
        return {item.name: plain(getattr(value, item.name)) for item in fields(value)}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, np.ndarray) and np.isnan(value).any():
        # JSON has no NaN.
        return [None if math.isnan(item) else item for item in value.tolist()]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def restore(kind: type[_Record], stored: Any) -> _Record:
    """Undo `plain` for a dataclass or a named tuple, or raise `ValueError`.

    A field with a default may be missing and an unknown one is ignored, so that a release
    can add fields and still read its older files.
    """
    try:
        return _loader(kind)(stored)  # type: ignore[arg-type]
    except (OverflowError, TypeError) as error:
        raise ValueError(str(error)) from error


def _expect(value: Any, is_right: object, wanted: str) -> Any:
    if not is_right:
        raise ValueError(f"expected {wanted}")
    return value


def _flag(value: Any) -> bool:
    return _expect(value, type(value) is bool, "true or false")


def _count(value: Any) -> int:
    return _expect(value, type(value) is int and 0 <= value <= _MAX_EXACT_INTEGER, "a whole number")


def _number(value: Any) -> float:
    return _expect(value, type(value) in (int, float) and math.isfinite(value), "a number")


def _string(value: Any) -> str:
    return _expect(value, isinstance(value, str), "a string")


def _items(value: Any) -> list[Any]:
    return _expect(value, isinstance(value, list | tuple), "a list")


def _object(value: Any) -> Mapping[str, Any]:
    return _expect(value, isinstance(value, Mapping), "an object")


def _array(value: Any) -> np.ndarray:
    array = np.array([np.nan if item is None else item for item in _items(value)])
    _expect(array, array.dtype.kind in "fi" and not np.isinf(array).any(), "numbers")
    return array.astype(np.float64)


def _record(kind: type) -> _Loader:
    loaders = {name: _loader(hint) for name, hint in get_type_hints(kind).items() if name[0] != "_"}

    def load(stored: Any) -> Any:
        values = {}
        for name, value in _object(stored).items():
            try:
                if name in loaders:
                    values[name] = loaders[name](value)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from error
        return kind(**values)

    return load


@cache
def _loader(kind: Any) -> _Loader:
    """A function that checks a JSON value against the annotation `kind` and converts it."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return lambda value: _expect(value, value in arguments, " or ".join(arguments))
    if origin in (Union, UnionType):
        (given,) = (_loader(one) for one in arguments if one is not NoneType)
        return lambda value: None if value is None else given(value)
    if origin is tuple:
        item = _loader(arguments[0])
        return lambda value: tuple(map(item, _items(value)))
    if origin in (dict, Mapping):
        item = _loader(arguments[1])
        key, parse = _loader(arguments[0]), arguments[0]
        return lambda value: {key(parse(k)): item(v) for k, v in _object(value).items()}
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        return _record(kind)
    # Newer numpy hides an array's type behind an alias.
    if getattr(origin, "__name__", "") in ("ndarray", "NDArray"):
        return _array
    simple: dict[Any, _Loader] = {bool: _flag, int: _count, float: _number, str: _string}
    return simple[kind]
