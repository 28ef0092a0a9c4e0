"""Matching each submission with its student's earlier work."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from diarize.batch.inputs import InputFile
from diarize.batch.outputs import short_names


@dataclass(frozen=True)
class Student:
    """Whose a submission is. `name` is None where that cannot be told; `earlier` may be empty."""

    name: str | None
    earlier: tuple[InputFile, ...] = ()


def _key(name: str | None) -> str | None:
    # macOS stores accents apart from their letters.
    return name and unicodedata.normalize("NFC", name).strip().casefold()


def _by_pattern(files: Sequence[InputFile], pattern: re.Pattern[str]) -> list[str | None]:
    paths = (file.name.replace(os.sep, "/") for file in files)
    matches = (pattern.search(path.rpartition("/")[2]) or pattern.search(path) for path in paths)
    return [(match[min(pattern.groups, 1)] or None) if match else None for match in matches]


def _in_folders(files: Sequence[InputFile]) -> list[str | None]:
    """The first folder in which the files differ, for those that have one."""
    names = short_names([file.name for file in files])
    return [name.partition("/")[0] if "/" in name else None for name in names]


def _common_folder(files: Sequence[InputFile]) -> str | None:
    folders = {PurePath(os.path.abspath(file.name)).parent for file in files}
    return folders.pop().name if len(folders) == 1 else None


def _by_place(files: Sequence[InputFile], others: Sequence[InputFile]) -> list[str | None]:
    """A loose file is called after its student, unless it lies in that one student's folder."""
    folder, students = _common_folder(files), _in_folders(others)
    stems = [PurePath(file.name).stem for file in files]
    other_stems = {_key(PurePath(file.name).stem) for file in others}
    if min(len(files), len(others)) == 1 and other_stems.isdisjoint(map(_key, stems)):
        students.append(_common_folder(others))
    if folder and _key(folder) in map(_key, students):
        return [folder] * len(files)
    return [own or stem for own, stem in zip(_in_folders(files), stems, strict=True)]


def match_students(
    files: Sequence[InputFile], known: Sequence[InputFile], pattern: re.Pattern[str] | None
) -> tuple[list[Student], list[InputFile]]:
    """A student for each of `files`, and the known files that are nobody's among them."""
    # The earlier work may lie beside the submissions, but a submission is not earlier work.
    submitted = {(os.path.realpath(file.path), file.member) for file in files}
    earlier = [f for f in known if (os.path.realpath(f.path), f.member) not in submitted]
    if pattern:
        names, owners = _by_pattern(files, pattern), _by_pattern(earlier, pattern)
    else:
        names, owners = _by_place(files, earlier), _by_place(earlier, files)
    work = defaultdict(list)
    for file, owner in zip(earlier, owners, strict=True):
        work[_key(owner)].append(file)
    students = [Student(name, tuple(work[_key(name)]) if name else ()) for name in names]
    used = {file for student in students for file in student.earlier}
    return students, [file for file in earlier if file not in used]
