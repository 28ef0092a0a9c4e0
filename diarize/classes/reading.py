"""Reading every text of a batch first, for the steps that need them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from diarize.batch.inputs import InputFile
from diarize.batch.journal import Batch
from diarize.batch.properties import read_properties
from diarize.batch.work import Failure, Options, Work
from diarize.classes.coverage import unread_pages
from diarize.errors import InputError
from diarize.options import Progress
from diarize.spans import SetAside
from diarize.text.source import SourceText

MAX_TEXTS, MAX_CHARACTERS = 10_000, 100_000_000
_READING_OPTIONS = ("language", "quotations", "template")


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
    text = SourceText(string, (SetAside(*span) for span in marked), page_starts, notes)
    return Reading(
        text,
        tuple(SetAside(*span) for span in stored["set_aside"]),
        {file.name: stored["properties"]} if stored["properties"] else {},
        unread={file.name: cause} if (cause := unread_pages(text)) else {},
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
