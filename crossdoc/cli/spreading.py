"""The steps that take one text at a time, done by a batch's workers."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from diarize.cli.toolkit import Batch, Failure, InputFile, Options, SetAside, Work, Workers, digest
from diarize.errors import InputError
from diarize.options import Progress
from diarize.writers import (
    LinkingModel,
    PreparedText,
    Profiles,
    Prose,
    batches,
    check_reading_options,
    load_model,
    profile,
    prose_of,
    reading_notes,
)

# Only these bear on what is stored of a file, so a run resumes after a change of the others.
_FOR_READING = ("language", "quotations", "template")


def _prepare(file: InputFile, options: Options) -> dict[str, Any]:
    text = file.read()
    prose, language = prose_of(text, **options)
    found = {"prose": prose, "language": language, "notes": reading_notes(text)}
    return {"text": str(text), "marked": text.marked, **found}


def _text(stored: dict[str, Any]) -> PreparedText:
    text = PreparedText(stored["text"], (SetAside(*aside) for aside in stored["marked"]))
    text.prose, text.language = tuple(stored["prose"]), stored["language"]
    text.notes = tuple(stored.get("notes", ()))
    return text


def prepare_files(
    inputs: Sequence[InputFile], options: Options, batch: Batch
) -> Iterator[tuple[int, PreparedText | Failure]]:
    """Each file's position and text, as they finish."""
    work = Work.of(_prepare, {name: options[name] for name in _FOR_READING}, check_reading_options)
    items = (
        (position, digest(PurePath(file.name).name, file.data), file)
        for position, file in enumerate(map(InputFile.loaded, inputs))
    )
    for position, found in batch.journal.results(batch.workers, work, items):
        yield position, found if isinstance(found, Failure) else _text(found)


def _count(texts: Sequence[Prose], options: Options) -> Profiles:
    return profile(texts, options["language"], load_model().network)


def profile_on(
    workers: Workers,
    texts: Sequence[Prose],
    language: str,
    model: LinkingModel,
    progress: Progress,
) -> Profiles:
    """What `profile` gives, with the batches counted by the workers."""
    if model is not load_model():
        # Workers have the shipped models only.
        return profile(texts, language, model.network, progress)
    parts, done = {}, 0
    work = Work.of(_count, {"language": language})
    for position, part in workers.results(work, enumerate(batches(texts))):
        if isinstance(part, Failure):
            raise InputError(f"a worker could not count the words of some texts: {part.cause}")
        parts[position] = part
        progress("Counting", done := done + len(part), len(texts))
    return Profiles.stacked([parts[position] for position in sorted(parts)])
