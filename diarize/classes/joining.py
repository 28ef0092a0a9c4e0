"""A student's files as one text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from diarize.batch.inputs import InputFile
from diarize.batch.labels import finality
from diarize.batch.work import Failure
from diarize.classes.coverage import OTHER_VERSION
from diarize.classes.reading import Reading
from diarize.spans import SetAside, Span
from diarize.text.source import SourceText
from diarize.text.word_runs import Words, are_versions, found_in

_PARAGRAPH = re.compile(r"\S.*")
_BREAK = "\n\n"
# Fewer new words in a row are a correction, or a line that two formats break differently.
_LEAST_NEW_WORDS = 5


def _new_wording(reading: Reading, words: Words, known: Sequence[Words]) -> Iterator[Span]:
    """The runs of paragraphs with wording that none of the `known` texts has."""
    is_new = ~np.any([found_in(words, own) for own in known], axis=0)
    places, span = words.starts[is_new], None
    for paragraph in _PARAGRAPH.finditer(reading.text):
        first, end = places.searchsorted(paragraph.span())
        if end - first >= _LEAST_NEW_WORDS or (span and end > first):
            span = Span(span.start if span else paragraph.start(), paragraph.end())
        elif span:
            yield span
            span = None
    if span:
        yield span


def _moved(spans: Sequence[SetAside], part: Span, offset: int) -> Iterator[SetAside]:
    """What lies in the `part`, once that starts at `offset`."""
    for start, end, kind in spans:
        if (start := max(start, part.start)) < (end := min(end, part.end)):
            yield SetAside(start - part.start + offset, end - part.start + offset, kind)


def _joined(wholes: Sequence[Reading], extracts: Sequence[tuple[Reading, Span]]) -> Reading:
    """Each part keeps what was set aside in it. The extracts count for their wording only."""
    if len(wholes) == 1 and not extracts:
        return wholes[0]
    parts = [*((own, Span(0, len(own.text))) for own in wholes), *extracts]
    marked: list[SetAside] = []
    set_aside: list[SetAside] = []
    offset = 0
    for position, (reading, part) in enumerate(parts):
        own, end = list(_moved(reading.set_aside, part, offset)), offset + part.end - part.start
        marked += own if position < len(wholes) else [SetAside(offset, end, OTHER_VERSION)]
        set_aside += own
        offset = end + len(_BREAK)
    notes = dict.fromkeys(note for reading in wholes for note in reading.text.notes)
    text = _BREAK.join(reading.text[slice(*part)] for reading, part in parts)
    return Reading(SourceText(text, marked, (), notes), tuple(set_aside))


def as_one(
    files: Sequence[InputFile], found: Mapping[InputFile, Reading | Failure]
) -> Reading | Failure:
    """It fails only if no file can be read.

    Of several versions of a text, one is taken whole, and of the others what they add to it.
    """
    if len(files) == 1:
        return found[files[0]]
    names = {file: PurePath(file.name).name for file in files}
    readings = {file: own for file in files if isinstance(own := found[file], Reading)}
    causes = {file: own.cause for file in files if isinstance(own := found[file], Failure)}
    if not readings:
        return Failure("; ".join(f"{names[file]}: {cause}" for file, cause in causes.items()))
    words = {file: Words.of(own.text).outside(own.set_aside) for file, own in readings.items()}

    def preference(file: InputFile) -> tuple[int, int]:
        return finality(PurePath(file.name).stem), len(words[file])

    wholes: list[InputFile] = []
    extracts: list[tuple[Reading, Span]] = []
    known: list[Words] = []
    notes = []
    for file in sorted(readings, key=preference, reverse=True):
        # A long text is no version of a short one that it contains.
        longer = (own for own in wholes if 2 * len(words[own]) >= len(words[file]))
        whole = next((own for own in longer if are_versions(words[file], words[own])), None)
        whole = whole or next(
            (own for own in wholes if readings[own].text == readings[file].text), None
        )
        if whole is None:
            wholes.append(file)
        elif spans := list(_new_wording(readings[file], words[file], known)):
            extracts += [(readings[file], span) for span in spans]
            notes.append(
                f"{names[file]} is another version of {names[whole]}. What it adds stands at the "
                "end of the text, and was checked for shared wording."
            )
        elif names[file] != names[whole]:
            notes.append(f"{names[file]} has the same text as {names[whole]}.")
        known.append(words[file])
    wholes.sort(key=files.index)
    if len(wholes) > 1:
        notes.append(f"Read as one text: {', '.join(names[file] for file in wholes)}.")
    unread = {file.name: cause for file, cause in causes.items()}
    return replace(
        _joined([readings[file] for file in wholes], extracts),
        properties={name: own for one in readings.values() for name, own in one.properties.items()},
        notes=tuple(notes),
        unread=unread
        | {name: own for one in readings.values() for name, own in one.unread.items()},
    )
