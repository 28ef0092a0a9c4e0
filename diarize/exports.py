"""A segmentation's segments in other libraries' formats."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from diarize.errors import InputError

if TYPE_CHECKING:
    from pyannote.core import Annotation

    from diarize.results import Segment


def _label(segment: "Segment") -> str:
    return f"author_{segment.author}"


def records(
    segments: Sequence["Segment"],
    names: Sequence[str | None],
    kinds: Sequence[str],
    text: str | None,
) -> list[dict[str, Any]]:
    return [
        {
            **asdict(segment),
            "author_name": names[segment.author] if names else None,
            "author_kind": kinds[segment.author],
            "text": None if text is None else text[segment.start : segment.end],
        }
        for segment in segments
    ]


def rttm(segments: Sequence["Segment"], uri: str) -> str:
    uri = re.sub(r"\s", "_", str(uri)) or "<NA>"
    return "".join(
        f"SPEAKER {uri} 1 {segment.start:.3f} {segment.end - segment.start:.3f} <NA> <NA> "
        f"{_label(segment)} {segment.confidence:.3f} <NA>\n"
        for segment in segments
    )


def annotation(segments: Sequence["Segment"], uri: str | None) -> "Annotation":
    try:
        from pyannote import core
    except ImportError as error:
        raise InputError("an Annotation needs pyannote.core: pip install pyannote.core") from error
    found = core.Annotation(uri=uri, modality="author")
    for segment in segments:
        found[core.Segment(segment.start, segment.end)] = _label(segment)
    return found
