"""A folder of known writing, with a subfolder for each person."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from diarize.batch.inputs import InputFile, collect
from diarize.batch.outputs import Output
from diarize.batch.workers import Failure, Work, Workers
from diarize.cli.terminal import progress
from diarize.errors import InputError

_MAX_FILES, _MAX_CHARACTERS = 10_000, 200_000_000


@dataclass(frozen=True)
class KnownFolder:
    """Each person's files, and those that lie in nobody's subfolder."""

    files: dict[str, list[InputFile]]
    loose: list[InputFile]

    @property
    def paths(self) -> set[str]:
        return {file.path for own in (*self.files.values(), self.loose) for file in own}


@dataclass(frozen=True)
class People:
    """Each person's texts and their files' names, and a message for each file that was not used."""

    texts: dict[str, list[str]]
    names: dict[str, list[str]]
    unread: list[str]
    loose: list[str]

    def notes_with(self, notes: Iterable[str]) -> tuple[str, ...]:
        """A result's `notes`, with files called by their names, and then those on the folder."""
        found = list(notes)
        for person, names in self.names.items():
            for index, name in enumerate(names):
                found = [note.replace(f"known[{person!r}][{index}]", name) for note in found]
        found += [f"Left out, as it is in nobody's subfolder: {name}." for name in self.loose]
        return (*found, *(f"Not read: {message}" for message in self.unread))

    def raise_for_unread(self) -> None:
        if self.unread:
            raise InputError(f"{len(self.unread):,} of the known files could not be read")


def find_people(folder: str, questioned: str, outputs: Sequence[Output]) -> KnownFolder:
    """List each person's files, less the `questioned` one, which may lie in its author's folder."""
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is no folder: give one with a subfolder for each person")
    files: dict[str, list[InputFile]] = defaultdict(list)
    loose: list[InputFile] = []
    itself = os.path.realpath(questioned)
    for file in collect([folder], outputs=outputs):
        if os.path.realpath(file.path) != itself:
            parts = PurePath(os.path.relpath(file.path, folder)).parts
            (files[parts[0]] if len(parts) > 1 else loose).append(file)
    if not files:
        raise InputError(f"{folder} needs a subfolder of documents for each person, and has none")
    if (count := sum(map(len, files.values()))) > _MAX_FILES:
        raise InputError(f"{folder} holds {count:,} files, and the limit is {_MAX_FILES:,}")
    return KnownFolder(dict(files), loose)


def _read(file: InputFile, _: object) -> str:
    return file.read()


def read_people(folder: KnownFolder) -> People:
    files = [(person, file) for person, own in folder.files.items() for file in own]
    results = Workers().results(Work.of(_read, {}), enumerate(file for _, file in files))
    found, size = {}, 0
    for position, text in progress(results, "Reading", len(files)):
        found[position] = text
        size += 0 if isinstance(text, Failure) else len(text)
        if size > _MAX_CHARACTERS:
            raise InputError(
                f"the known files are over the limit of {_MAX_CHARACTERS:,} characters"
            )
    loose = [file.name for file in folder.loose]
    people = People({p: [] for p in folder.files}, {p: [] for p in folder.files}, [], loose)
    for position, (person, file) in enumerate(files):
        if isinstance(text := found[position], Failure):
            people.unread.append(f"{file.name}: {file.cause(text.cause)}")
        else:
            people.texts[person].append(text)
            people.names[person].append(file.name)
    return people
