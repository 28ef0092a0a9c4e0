"""Stretches of a text, as half-open offsets into the string that the caller passed."""

from typing import NamedTuple


class Span(NamedTuple):
    """The characters `text[start:end]`."""

    start: int
    end: int


class SetAside(NamedTuple):
    """Text that is openly someone else's, or no prose, and so is not judged."""

    start: int
    end: int
    kind: str


class Turn(NamedTuple):
    """A stretch by one author."""

    start: int
    end: int
    author: int
