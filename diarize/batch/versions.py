"""Which files are replaced by later ones: in a second download, a later attempt or a revision."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.contents import Contents, are_copies
from diarize.batch.inputs import InputFile
from diarize.batch.names import is_part, may_be_student, name_key, short_names, split_copy_number

_ZIP = re.compile(r"\.zip$", re.IGNORECASE)
# Safari and Finder number a second download without brackets.
_BARE_NUMBER = re.compile(r"(.+)[ -](\d{1,2})")
_FILES_COMPARED = 8
# Files that were written closer together than this were copied or unpacked at once.
_SECONDS_APART = 60


class Place(NamedTuple):
    """A file's `name` as the first download would have it. `edition` is higher in a later one."""

    name: str
    edition: tuple[int, ...] = ()


class Version(NamedTuple):
    """What its path says of one of a student's files.

    Attributes:
        name: What the student called it.
        series: Equal for the files that `attempt` puts in order.
        attempt: Higher for a later one.
        upload: Higher for a later file in another series, or 0 if that is not known.
    """

    name: str
    series: object
    attempt: tuple[int, ...] = ()
    upload: int = 0


def _parts(name: str) -> list[str]:
    return name.replace(os.sep, "/").split("/")


def first_place(name: str) -> Place:
    """The path in the first download, if each numbered folder and zip is a further download."""
    *folders, file = _parts(name)
    split = [split_copy_number(_ZIP.sub("", folder)) for folder in folders]
    return Place("/".join([*(base for base, _ in split), file]), tuple(n for _, n in split))


def _is_same_class(
    one: Mapping[str, InputFile], other: Mapping[str, InputFile], contents: Contents
) -> bool:
    """Whether two downloads, each given as files by inner path, are of one class."""
    common = sorted(one.keys() & other.keys())
    named = [path for path in common if any(map(may_be_student, _parts(os.path.splitext(path)[0])))]
    # Each section may have its own "Candidate 1" and "IMG_0001".
    series = Counter(re.sub(r"\d+", "", path) for path in named)
    named = [path for path in named if series[re.sub(r"\d+", "", path)] == 1]
    if 2 * len(named) > min(len(one), len(other)) and max(len(one), len(other)) > 1:
        return True
    same = [contents.same_text(one[path], other[path]) for path in islice(common, _FILES_COMPARED)]
    return any(same) and 2 * sum(same) >= len(same)


def _copies(folders: Sequence[str]) -> list[list[tuple[int, str]]]:
    """The folders and zips that are named as copies of each other, in order, with their numbers."""
    bases = {_ZIP.sub("", folder) for folder in folders}
    found = defaultdict(list)
    for folder in folders:
        base, number = split_copy_number(_ZIP.sub("", folder))
        if not number and (bare := _BARE_NUMBER.fullmatch(base)) and bare[1] in bases:
            base, number = bare[1], int(bare[2])
        found[base].append((number, folder))
    return [sorted(own) for own in found.values() if len(own) > 1]


def find_places(files: Sequence[InputFile], contents: Contents) -> dict[InputFile, Place]:
    """Lay each further download of a class, such as "class (1).zip", over the first."""
    paths = {file: _parts(file.name) for file in files}
    editions: defaultdict[InputFile, tuple[int, ...]] = defaultdict(tuple)
    for depth in range(1, max(map(len, paths.values()), default=0)):
        inside: defaultdict[str, dict[str, InputFile]] = defaultdict(dict)
        for file, path in paths.items():
            if depth < len(path):
                inside["/".join(path[:depth])]["/".join(path[depth:])] = file
        moves = {}
        for (_, first), *later in _copies(list(inside)):
            for edition, (_, folder) in enumerate(later, 1):
                if _is_same_class(inside[first], inside[folder], contents):
                    moves[folder] = first, edition
        for file, path in paths.items() if moves else ():
            if move := moves.get("/".join(path[:depth])):
                path[:depth] = move[0].split("/")
                editions[file] += (move[1],)
    return {
        file: Place("/".join(path) if editions[file] else file.name, editions[file])
        for file, path in paths.items()
    }


def _title(name: str) -> tuple[str, int]:
    """A file's name without its copy number, and that number."""
    path = PurePath(name)
    stem, number = split_copy_number(path.stem)
    return name_key(stem + path.suffix), number


def _is_revision(
    file: InputFile, later: InputFile, versions: Mapping[InputFile, Version], contents: Contents
) -> bool:
    """Whether `later` revises `file`, where no attempts order them. False if in doubt."""
    ours, theirs = versions[file], versions[later]
    (title, number), (later_title, later_number) = _title(ours.name), _title(theirs.name)
    if ours.series == theirs.series and ours.attempt != theirs.attempt:
        return False
    if ours.series != theirs.series and ours.upload and theirs.upload:
        is_later = theirs.upload > ours.upload
    elif title != later_title or (ours.upload and ours.series == theirs.series):
        return False
    elif number != later_number:
        is_later = later_number > number
    else:
        times = file.modified(), later.modified()
        is_later = all(times) and times[1] - times[0] > _SECONDS_APART
        is_later = is_later and not are_copies(file, later)
    return is_later and contents.same_text(file, later)


def _in_later_attempt(
    file: InputFile,
    later: Sequence[InputFile],
    versions: Mapping[InputFile, Version],
    contents: Contents,
) -> InputFile | None:
    """The file among `later` that replaces `file`. A note or a further part replaces no essay."""
    if same := [own for own in later if _title(versions[own].name) == _title(versions[file].name)]:
        is_note = not are_copies(file, same[0]) and contents.is_note(same[0])
        if not is_note or not contents.hold_essays([file], 1):
            return same[0]
    if same := [own for own in later if contents.same_text(file, own)]:
        later = same
    else:
        later = [own for own in later if not is_part(PurePath(versions[own].name).stem)]
    length = contents.length(file) or 0
    return next((own for own in later if 2 * (contents.length(own) or 0) >= length), None)


def latest(
    versions: Mapping[InputFile, Version], contents: Contents
) -> tuple[tuple[InputFile, ...], tuple[InputFile, ...]]:
    """Of one student's files, those that count, and the others, each with its `replaced_by`."""
    successors: dict[InputFile, InputFile] = {}
    for file in sorted(versions, key=lambda file: versions[file].attempt, reverse=True):
        own, others = versions[file], [f for f in versions if f != file and f not in successors]
        later = [
            other
            for other in others
            if versions[other].series == own.series and versions[other].attempt > own.attempt
        ]
        successor = _in_later_attempt(file, later, versions, contents) if later else None
        revisions = (other for other in others if _is_revision(file, other, versions, contents))
        if successor := successor or next(revisions, None):
            successors[file] = successor
    replaced = []
    for file in filter(successors.__contains__, versions):
        last = file
        while last in successors:
            last = successors[last]
        replaced.append(replace(file, replaced_by=short_names([file.name, last.name])[1]))
    return tuple(file for file in versions if file not in successors), tuple(replaced)
