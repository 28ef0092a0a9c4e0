"""Score a user's one-author texts, to serve as the reference of a verdict."""

from collections.abc import Iterable
from typing import Any

from diarize.errors import InputError
from diarize.models.calibration import Calibration, ReferenceDocument
from diarize.models.model import Model
from diarize.pipeline.default import DefaultMethod
from diarize.pipeline.method import Request
from diarize.pipeline.verdict import too_short
from diarize.pipeline.windows import sections_of, window
from diarize.text.document import Document

_NEEDED_FOR_DEFAULT_RATE = 19


def _notes(scored: int, used: int, total: int) -> tuple[str, ...]:
    notes = [f"The finest false-alarm rate that it supports is {1 / (scored + 1):.3g}."]
    if scored < _NEEDED_FOR_DEFAULT_RATE:
        notes.append(
            f"At the default rate of 0.05 every verdict will be inconclusive: that needs "
            f"{_NEEDED_FOR_DEFAULT_RATE} documents."
        )
    if used < total:
        notes.append(f"{total - used} of {total} texts were left out as too short or as repeats.")
    return tuple(notes)


def calibration_from(
    documents: Iterable[Document], model: Model, annotator: Any, description: str, quotations: str
) -> Calibration:
    scored, seen, number, least_words = [], set(), 0, model.settings.verdict_words
    for number, document in enumerate(documents, 1):
        if too_short(document, least_words) or hash(document.prose) in seen:
            continue
        seen.add(hash(document.prose))
        language = document.language
        for start, end in sections_of(document, model.settings):
            section = window(document, start, end)
            score = DefaultMethod().statistic(Request(section, model, annotator))
            scored.append(
                ReferenceDocument(score, section.words, language, "honest", "own", number)
            )
    if not scored:
        raise InputError(
            f"a calibration needs documents of {least_words} words or more, and got none"
        )
    notes = _notes(len(scored), len(seen), number)
    return Calibration(model.identity, description, tuple(scored), notes, quotations)
