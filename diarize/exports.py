"""Results in other libraries' formats."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.records import Breach, Evidence, Passage, Segment
from diarize.spans import Span

if TYPE_CHECKING:
    from pyannote.core import Annotation


def _label(segment: Segment) -> str:
    return f"author_{segment.author}"


def records(
    segments: Sequence[Segment],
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


def _are_one_passage(
    piece: Passage, later: Passage, sentences: Sequence[Span], scores: NDArray[np.float64]
) -> bool:
    """Whether two pieces have the same finding, and only what is set aside lies between them."""
    first, last = (
        bisect_left(sentences, offset, key=lambda sentence: sentence.start)
        for offset in (piece.end, later.start)
    )
    between = (index for index in range(first, last) if sentences[index].end <= later.start)
    return (
        piece.end < later.start
        and replace(piece, start=later.start, end=later.end) == later
        and not any(scores[index] for index in between)
    )


def _described(evidence: Sequence[Evidence]) -> str:
    return "\n".join(map(str, evidence))


def passage_records(
    pieces: Sequence[Passage],
    sentences: Sequence[Span],
    scores: NDArray[np.float64],
    text: str | None,
) -> list[dict[str, Any]]:
    opens = (not _are_one_passage(*pair, sentences, scores) for pair in pairwise(pieces))
    return [
        {
            "passage": number,
            "start": piece.start,
            "end": piece.end,
            "probability": piece.probability,
            "author_kind": piece.author_kind,
            "evidence": _described(piece.evidence),
            "text": None if text is None else text[piece.start : piece.end],
        }
        for number, piece in zip(accumulate(opens, initial=0), pieces, strict=False)
    ]


def breach_records(breaches: Sequence[Breach], text: str | None) -> list[dict[str, Any]]:
    ends = [*(breach.offset for breach in breaches[1:]), None]
    return [
        {
            "offset": breach.offset,
            "probability": breach.probability,
            "evidence": _described(breach.evidence),
            "text": None if text is None else text[breach.offset : end],
        }
        for breach, end in zip(breaches, ends, strict=False)
    ]


def rttm(segments: Sequence[Segment], uri: str) -> str:
    uri = re.sub(r"\s", "_", str(uri)) or "<NA>"
    return "".join(
        f"SPEAKER {uri} 1 {segment.start:.3f} {segment.end - segment.start:.3f} <NA> <NA> "
        f"{_label(segment)} {segment.confidence:.3f} <NA>\n"
        for segment in segments
    )


def annotation(segments: Sequence[Segment], uri: str | None) -> "Annotation":
    try:
        from pyannote import core
    except ImportError as error:
        raise InputError("an Annotation needs pyannote.core: pip install pyannote.core") from error
    found = core.Annotation(uri=uri, modality="author")
    for segment in segments:
        found[core.Segment(segment.start, segment.end)] = _label(segment)
    return found
