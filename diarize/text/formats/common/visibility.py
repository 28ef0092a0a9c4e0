"""Text that a file holds and a reader cannot see."""

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from diarize.text.places import listed

Colour = tuple[float, float, float]  # red, green and blue, from 0 to 1

WHITE: Colour = (1, 1, 1)
LARGEST_TINY = 4  # points
_SAME_COLOUR = 0.125


class Invisible(Enum):
    """Why text cannot be seen, in the words of the note."""

    HIDDEN = "hidden text"
    BLENDED = "text that is white or has the colour of its background"
    COVERED = "text that is covered by a shape"
    TINY = "tiny text"


class Omission(NamedTuple):
    """A number of invisible characters that were left out at one place."""

    cause: Invisible
    characters: int
    place: str


def hex_colour(value: str | None) -> Colour | None:
    """The colour of six hexadecimal digits, or None for anything else, such as "auto"."""
    try:
        red, green, blue = bytes.fromhex((value or "").removeprefix("#"))
    except ValueError:
        return None
    return red / 255, green / 255, blue / 255


def blends(colour: Colour | None, background: Colour | None) -> bool:
    """Whether text has nearly its background's colour. False if either is unknown (None)."""
    if colour is None or background is None:
        return False
    return all(abs(a - b) <= _SAME_COLOUR for a, b in zip(colour, background, strict=True))


def why_invisible(
    hidden: bool, size: float | None, colour: Colour | None, background: Colour | None
) -> Invisible | None:
    """Why text with these properties cannot be seen, or None if it can. `size` is in points."""
    if hidden:
        return Invisible.HIDDEN
    if size is not None and size <= LARGEST_TINY:
        return Invisible.TINY
    return Invisible.BLENDED if blends(colour, background) else None


def describe(omissions: Iterable[Omission]) -> Iterator[str]:
    """One note for each cause, with its amount and its places."""
    by_cause: dict[Invisible, list[Omission]] = {}
    for omission in omissions:
        by_cause.setdefault(omission.cause, []).append(omission)
    for cause, own in by_cause.items():
        size = sum(omission.characters for omission in own)
        yield (
            f"The file holds {cause.value}, which cannot be seen and was left out: "
            f"{size:,} character{'s' * (size != 1)} at {listed(found.place for found in own)}."
        )
