"""Checking and preparing the lists of texts that callers pass."""

from collections.abc import Callable, Iterable, Mapping, Set, Sized
from itertools import islice
from numbers import Real
from typing import Any

from diarize.errors import InputError
from diarize.text.arguments import check_string
from diarize.text.document import Document, prepare
from diarize.text.normalise import normalise
from diarize.text.source import MAX_CHARACTERS

MAX_TOTAL_CHARACTERS = 200_000_000


def listed_texts(texts: object, name: str, most: int) -> list[str]:
    """The argument `name` as a list of at most `most` strings, or an `InputError`."""
    if isinstance(texts, str | bytes | Mapping | Set) or not isinstance(texts, Iterable):
        raise InputError(
            f"{name} must be a list of strings, one for each text, not {type(texts).__name__}"
        )
    listed = list(islice(texts, most + 1))
    if len(listed) > most:
        raise InputError(f"{name} holds more than the limit of {most:,} texts")
    for index, text in enumerate(listed):
        check_string(text, f"{name}[{index}]")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{name}[{index}] is over the limit of {MAX_CHARACTERS:,} characters")
    if sum(map(len, listed)) > MAX_TOTAL_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_TOTAL_CHARACTERS:,} characters in all")
    return listed


def one_each(values: object, name: str, texts: Sized) -> list[Any]:
    """The argument `name` as a list with an entry for each text, or an `InputError`."""
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if len(listed) != len(texts):
        raise InputError(f"{name} must be a list with an entry for each of {len(texts):,} texts")
    return listed


def text_names(names: object, argument: str, texts: Sized) -> list[str]:
    """The caller's names for texts, or else their places in the argument that held them."""
    if names is None:
        return [f"{argument}[{index}]" for index in range(len(texts))]
    return list(map(str, one_each(names, "names", texts)))


def checked_share(value: object, name: str) -> float:
    """The argument `name` as a number strictly between 0 and 1, or an `InputError`."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {value!r}")
    return float(value)


def prepared(
    text: str, prepare: Callable[..., Document] = prepare, **options: Any
) -> Document | None:
    """What `prepare` gives, or None for a text without words."""
    if not any(map(str.isalpha, text)):
        return None
    try:
        return prepare(text, **options)
    except InputError:
        # Some letters, such as invisible fillers, do not survive normalisation.
        if any(map(str.isalpha, normalise(text).text)):
            raise
        return None
