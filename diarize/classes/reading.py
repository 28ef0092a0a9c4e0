"""Reading every text of a batch first, for the steps that need them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from diarize.batch.inputs import InputFile
from diarize.batch.journal import Batch
from diarize.batch.properties import read_properties
from diarize.batch.word_runs import Words
from diarize.batch.work import Failure, Options, Work
from diarize.errors import InputError
from diarize.options import Progress
from diarize.spans import SetAside
from diarize.text.source import SourceText

MAX_TEXTS, MAX_CHARACTERS = 10_000, 100_000_000
_READING_OPTIONS = ("language", "quotations", "template")
# A file is a version of another if that has this share of its runs of five words.
_VERSION_SHARE = 0.5


class TooMuchText(InputError):
    """The texts are too many, or too long, to be held at once."""


@dataclass(frozen=True)
class Reading:
    """A text, what is set aside in it, and by file name what the files say of themselves."""

    text: SourceText
    set_aside: tuple[SetAside, ...]
    properties: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def _read(file: InputFile, options: Options) -> dict[str, Any]:
    # Slow to load, and only a worker needs it.
    from diarize.text.document import prepare

    text = file.read()
    reading: Any = {name: options[name] for name in _READING_OPTIONS if name in options}
    return {
        "text": [str(text), text.marked, text.page_starts, text.notes],
        # What is set aside does not depend on the language, which is slow to detect.
        "set_aside": prepare(text, **reading | {"language": "en"}).set_aside,
        "properties": read_properties(file.data) if file.data else {},
    }


def _restored(file: InputFile, stored: dict[str, Any]) -> Reading:
    string, marked, page_starts, notes = stored["text"]
    return Reading(
        SourceText(string, (SetAside(*span) for span in marked), page_starts, notes),
        tuple(SetAside(*span) for span in stored["set_aside"]),
        {file.name: stored["properties"]} if stored["properties"] else {},
    )


def read_all(
    files: Sequence[InputFile], work: Work, batch: Batch, progress: Progress
) -> dict[InputFile, Reading | Failure]:
    """`work` gives the options and their trial. Raises `TooMuchText` past a limit."""
    if len(files) > MAX_TEXTS:
        raise TooMuchText(f"there are {len(files):,} files, and the limit is {MAX_TEXTS:,}")
    loaded = ((file, file.loaded()) for file in files)
    items = ((file, own.content(), own) for file, own in loaded)
    results = batch.journal.results(
        batch.workers, replace(work, function=_read), items, are_texts=True
    )
    found: dict[InputFile, Reading | Failure] = {}
    size = 0
    progress("Reading", 0, len(files))
    for file, stored in results:
        if isinstance(stored, Failure):
            found[file] = Failure(file.cause(stored.cause))
        else:
            found[file] = _restored(file, stored)
            size += len(stored["text"][0])
        if size > MAX_CHARACTERS:
            raise TooMuchText(f"the files are over the limit of {MAX_CHARACTERS:,} characters")
        progress("Reading", len(found), len(files))
    return found


def _distinct(texts: Sequence[str]) -> Iterator[int]:
    """The positions of the texts that are no version of a later one, from the last."""
    seen = np.zeros(0, np.uint64)
    for position in reversed(range(len(texts))):
        runs = Words.of(texts[position]).runs(5)
        if not len(runs) or np.isin(runs, seen).mean() < _VERSION_SHARE:
            seen = np.union1d(seen, runs)
            yield position


def _joined(readings: Sequence[Reading]) -> tuple[SourceText, tuple[SetAside, ...]]:
    """Each part keeps what was set aside in it, such as the references at its end."""
    if len(readings) == 1:
        return readings[0].text, readings[0].set_aside
    spans, offset = [], 0
    for reading in readings:
        spans += [SetAside(a + offset, b + offset, kind) for a, b, kind in reading.set_aside]
        offset += len(reading.text) + 2
    notes = dict.fromkeys(note for reading in readings for note in reading.text.notes)
    return SourceText("\n\n".join(own.text for own in readings), spans, (), notes), tuple(spans)


def as_one(
    files: Sequence[InputFile], found: dict[InputFile, Reading | Failure]
) -> Reading | Failure:
    """A submission's files as one text. It fails only if none of them can be read."""
    if len(files) == 1:
        return found[files[0]]
    names, readings, causes = [], [], []
    for file in files:
        if isinstance(own := found[file], Failure):
            causes.append(f"{PurePath(file.name).name}: {own.cause}")
        else:
            names.append(PurePath(file.name).name)
            readings.append(own)
    if not readings:
        return Failure("; ".join(causes))
    kept = sorted(_distinct([reading.text for reading in readings]))
    notes = [f"Not read: {cause}." for cause in causes]
    notes += [
        f"Left out, as another file has much the same text: {name}."
        for position, name in enumerate(names)
        if position not in kept
    ]
    if len(kept) > 1:
        notes.append(f"Read as one text: {', '.join(names[position] for position in kept)}.")
    properties = {name: own for reading in readings for name, own in reading.properties.items()}
    return Reading(*_joined([readings[position] for position in kept]), properties, tuple(notes))
