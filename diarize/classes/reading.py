"""Reading a batch's files, joining each student's into one text, and telling how much is judged."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from diarize.batch.inputs import InputFile
from diarize.batch.journal import Batch
from diarize.batch.names import finality
from diarize.batch.workers import Failure, Options, Work
from diarize.errors import InputError
from diarize.options import Progress
from diarize.spans import SetAside, Span
from diarize.text.source import SourceText
from diarize.text.word_runs import Words, are_versions, found_in
from diarize.text.words import count_words

# The kind of span for what only another version of a submission has. Its wording is compared.
OTHER_VERSION = "other version"
# These come with the work, and hide none of it.
NOT_THE_WORK = ("template", "declaration", "page header", "line number", OTHER_VERSION)
# No shorter passage is flagged for its wording, which of all tests needs the fewest words.
_MIN_JUDGED_WORDS = 40
MAX_TEXTS, MAX_CHARACTERS = 10_000, 100_000_000
_READING_OPTIONS = ("language", "quotations", "template")
_PARAGRAPH = re.compile(r"\S.*")
_BREAK = "\n\n"
# Fewer new words in a row are a correction, or a line that two formats break differently.
_MIN_NEW_WORDS = 5


def why_not_cleared(text: str, set_aside: Sequence[SetAside]) -> str | None:
    """Why too little of the text was judged to clear it, with advice. None if enough was."""
    sizes: Counter[str] = Counter()
    for start, end, kind in set_aside:
        sizes[kind] += count_words(text[start:end])
    judged = max(count_words(text) - sizes.total(), 0)
    hidden = Counter({kind: size for kind, size in sizes.items() if kind not in NOT_THE_WORK})
    if judged < hidden.total() >= _MIN_JUDGED_WORDS:
        return (
            f"Most of the text was set aside, chiefly as {hidden.most_common(1)[0][0]}, and not "
            "judged. Read it yourself."
        )
    if judged < _MIN_JUDGED_WORDS:
        return "Too few words are left to judge. Make sure that the whole work was handed in."
    return None


def unread_pages(text: SourceText) -> str | None:
    """The reader's note, if half of a PDF's pages or more are pictures."""
    for note in text.notes if text.page_starts else ():
        if "picture" in note and 2 * len(re.findall(r"page \d", note)) >= len(text.page_starts):
            return note.rstrip(".")
    return None


class TooMuchText(InputError):
    """The texts are too many, or too long, to be held at once."""


@dataclass(frozen=True)
class Reading:
    """One file's text, or a submission's.

    Attributes:
        text: What is checked.
        set_aside: What its wording is compared without.
        properties: By file name, what the files say of themselves.
        notes: How several files were joined.
        unread: By file name, why a file or most of it is missing from the text.
    """

    text: SourceText
    set_aside: tuple[SetAside, ...]
    properties: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    unread: dict[str, str] = field(default_factory=dict)


def reading_options(options: Options, **overrides: Any) -> dict[str, Any]:
    """Those of a check's `options` that `prepare` takes, with any `overrides`."""
    return {name: options[name] for name in _READING_OPTIONS if name in options} | overrides


def _read(file: InputFile, options: Options) -> dict[str, Any]:
    # Slow to load, and only a worker needs them.
    from diarize.batch.properties import read_properties
    from diarize.text.document import prepare

    text = file.read()
    return {
        "text": [str(text), text.marked, text.page_starts, text.notes],
        # What is set aside does not depend on the language, which is slow to detect.
        "set_aside": prepare(text, **reading_options(options, language="en")).set_aside,
        "properties": read_properties(file.data) if file.data else {},
    }


def _restored(file: InputFile, stored: dict[str, Any]) -> Reading:
    string, marked, page_starts, notes = stored["text"]
    text = SourceText(string, (SetAside(*span) for span in marked), page_starts, notes)
    return Reading(
        text,
        tuple(SetAside(*span) for span in stored["set_aside"]),
        {file.name: stored["properties"]} if stored["properties"] else {},
        unread={file.name: cause} if (cause := unread_pages(text)) else {},
    )


def read_all(
    files: Sequence[InputFile],
    work: Work,
    batch: Batch,
    progress: Progress,
    meanwhile: Callable[[], object] | None = None,
) -> dict[InputFile, Reading | Failure]:
    """Read every file, with the options of `work`. Raises `TooMuchText` past a limit.

    `meanwhile` is called once a worker has the first file, and so while that loads its model.
    """
    if len(files) > MAX_TEXTS:
        raise TooMuchText(f"there are {len(files):,} files, and the limit is {MAX_TEXTS:,}")

    def items() -> Iterator[tuple[InputFile, bytes, InputFile]]:
        for number, file in enumerate(files):
            loaded = file.loaded()
            yield file, loaded.content(), loaded
            if meanwhile and number == 0:
                meanwhile()

    results = batch.journal.results(
        batch.workers, replace(work, function=_read), items(), are_texts=True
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


def _new_wording(reading: Reading, words: Words, known: Sequence[Words]) -> Iterator[Span]:
    """The runs of paragraphs with wording that none of the `known` texts has."""
    is_new = ~np.any([found_in(words, own) for own in known], axis=0)
    places, span = words.starts[is_new], None
    for paragraph in _PARAGRAPH.finditer(reading.text):
        first, end = places.searchsorted(paragraph.span())
        if end - first >= _MIN_NEW_WORDS or (span and end > first):
            span = Span(span.start if span else paragraph.start(), paragraph.end())
        elif span:
            yield span
            span = None
    if span:
        yield span


def _moved(spans: Sequence[SetAside], part: Span, offset: int) -> Iterator[SetAside]:
    """The spans cut to `part`, and shifted so that the part starts at `offset`."""
    for start, end, kind in spans:
        if (start := max(start, part.start)) < (end := min(end, part.end)):
            yield SetAside(start - part.start + offset, end - part.start + offset, kind)


def _joined(wholes: Sequence[Reading], extracts: Sequence[tuple[Reading, Span]]) -> Reading:
    """Join whole texts and extracts, with what each has set aside. Extracts count for wording."""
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
    """Join a student's files into one text. It fails only if no file can be read.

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
