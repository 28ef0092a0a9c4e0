"""Validation of the texts and spans that a caller passes."""

import operator
import os
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

from diarize.errors import InputError
from diarize.spans import Span
from diarize.text.source import MAX_CHARACTERS, MAX_LINES, SourceText

_LONGEST_PATH = 4096
_SEPARATOR = "\n\n"


def _names_a_file(value: object) -> bool:
    """Whether `value` is an existing file's path. What was read from a file never counts as one."""
    if not isinstance(value, str) or isinstance(value, SourceText) or len(value) > _LONGEST_PATH:
        return False
    return os.path.isfile(value.strip())


def check_string(value: object, name: str) -> None:
    """Raise `InputError` unless `value` is a string, and more than the path of an existing file.

    The message calls it `name`.
    """
    if isinstance(value, os.PathLike) or _names_a_file(value):
        path = os.fspath(value) if isinstance(value, os.PathLike) else str(value).strip()
        raise InputError(f"{name} must be a string, not a path: pass diarize.read({path!r})")
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {type(value).__name__}")


def _check_length(value: str, name: str) -> None:
    if len(value) > MAX_CHARACTERS:
        raise InputError(f"{name} has {len(value):,} characters; the limit is {MAX_CHARACTERS:,}")


def check_text(text: str) -> None:
    """Raise `InputError` unless `text` is a string within the limits."""
    check_string(text, "the text")
    _check_length(text, "the text")
    if (lines := max(text.count("\n"), text.count("\r"))) > MAX_LINES:
        raise InputError(f"the text has {lines:,} lines; the limit is {MAX_LINES:,}")


def check_template(template: str) -> None:
    """Raise `InputError` unless `template` is a string within the limit, and not a file's name."""
    check_string(template, "the template")
    _check_length(template, "the template")


def checked_spans(pairs: Iterable[tuple[int, int]], length: int, name: str) -> list[Span]:
    """Convert the option `name` to spans that lie within a text of `length` characters."""
    try:
        spans = [Span(operator.index(start), operator.index(end)) for start, end in pairs]
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a list of (start, end) pairs of whole numbers") from None
    for start, end in spans:
        if not 0 <= start <= end <= length:
            raise InputError(
                f"{name} has ({start}, {end}), which is no span of a text of {length:,} characters"
            )
    return spans


def checked_units(pairs: Iterable[tuple[int, int]], length: int) -> list[Span]:
    """Like `checked_spans`, for units: at least one, in order and without overlap."""
    units = checked_spans(pairs, length, "units")
    if not units:
        raise InputError("units is empty: give at least one (start, end) pair, or leave it out")
    for before, after in pairwise(units):
        if after.start < before.end:
            raise InputError(
                f"units must be in order and must not overlap, but {tuple(after)} "
                f"follows {tuple(before)}"
            )
    return units


def joined_units(
    text: Any, units: Iterable[tuple[int, int]] | None
) -> tuple[str, Iterable[tuple[int, int]] | None]:
    """A list of strings as one text and their spans in it. Any other `text` is left as it is."""
    if not isinstance(text, list | tuple):
        return text, units
    if units is not None:
        raise InputError("give a list of strings, or one string with units=, not both")
    for number, unit in enumerate(text):
        check_string(unit, f"unit {number}")
    starts = accumulate((len(unit) + len(_SEPARATOR) for unit in text), initial=0)
    spans = [(start, start + len(unit)) for start, unit in zip(starts, text, strict=False)]
    return _SEPARATOR.join(text), spans or None
