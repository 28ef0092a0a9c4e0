"""The notes on look-alike and invisible characters."""

import re
from collections.abc import Iterator

from diarize.text.normalise import BLANK_LOOKING, Normalised
from diarize.text.places import listed, places
from diarize.text.source import SourceText

_ZERO_WIDTH = "\u034f\u180e\u200b-\u200d\u2060-\u2064\ufeff"
_LETTER = "A-Za-zÀ-ž\u0370-\u052f"
# Some scripts and emoji need zero-width characters; no Latin or Greek word does.
_INVISIBLE = re.compile(
    rf"[{BLANK_LOOKING}{_ZERO_WIDTH}\U000e0020-\U000e007f]"
    rf"(?:(?<=[{BLANK_LOOKING}])|(?<=[{_LETTER} .,].)[{_ZERO_WIDTH}\U000e0020-\U000e007f]*+"
    rf"(?=[{_LETTER} .,]))"
)


def _where(text: str, offsets: list[int], unit: str) -> str:
    amount = f"{len(offsets):,} {unit}{'s' * (len(offsets) > 1)}"
    return f"{amount}, at {listed(places(text, offsets))}"


def describe_reading(text: str, copy: Normalised) -> tuple[str, ...]:
    """The notes of the text's file, and those on its characters. `copy` is `normalise(text)`."""
    return (*(text.notes if isinstance(text, SourceText) else ()), *_disguises(text, copy))


def _disguises(text: str, copy: Normalised) -> Iterator[str]:
    if copy.lookalikes:
        yield (
            "Look-alike letters of another alphabet were read as they look: "
            f"{_where(text, list(copy.lookalikes), 'word')}."
        )
    if copy.has_invisible and (found := [match.start() for match in _INVISIBLE.finditer(text)]):
        yield (
            "Invisible or blank-looking characters were read as they look: "
            f"{_where(text, found, 'place')}."
        )
