"""A class's files and roster, from paths or from texts."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from diarize.batch.contents import open_contents
from diarize.batch.inputs import InputFile, collect
from diarize.batch.outputs import Output
from diarize.batch.students import Roster, find_students
from diarize.errors import InputError
from diarize.files import PathLike
from diarize.text.arguments import check_string

MAX_STUDENTS = 1_000

Texts = PathLike | Iterable[PathLike] | Mapping[str, str | Iterable[str]]
_MAX_PATH_LENGTH = 400


def _given(texts: Mapping[Any, Any], argument: str) -> list[InputFile]:
    files = []
    for student, own in texts.items():
        if not isinstance(student, str) or not student.strip():
            raise InputError(f"the keys of {argument} must be names, not {student!r}")
        listed = list(own) if isinstance(own, Iterable) and not isinstance(own, str) else [own]
        for text in listed:
            check_string(text, f"each text of {argument}[{student!r}]")
        for number, text in enumerate(listed or [""] * (argument == "submissions"), 1):
            name = student if isinstance(own, str) else f"{student}, text {number}"
            # The path tells a submission from earlier work with the same name.
            files.append(InputFile(name, f"<{argument}>", text=text, owner=student))
    return files


def paths_in(texts: Texts | None, argument: str) -> list[str]:
    """The paths that `texts` names, which are none for a mapping."""
    if texts is None or isinstance(texts, Mapping):
        return []
    listed = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    if not all(isinstance(path, str | os.PathLike) for path in listed):
        raise InputError(f"{argument} must be a folder, a zip, a list of paths or {{name: text}}")
    return list(map(os.fsdecode, listed))


def files_in(texts: Texts | None, argument: str, outputs: Sequence[Output] = ()) -> list[InputFile]:
    """The files of `texts`, which errors call `argument`. A missing submission is listed too."""
    if isinstance(texts, Mapping):
        return _given(texts, argument)
    paths, are_submissions = paths_in(texts, argument), argument == "submissions"
    missing = [path for path in paths if not os.path.exists(path)]
    if missing and (len(missing) == len(paths) or not are_submissions):
        is_text = "\n" in missing[0] or len(missing[0]) > _MAX_PATH_LENGTH
        if is_text:
            raise InputError(f"{argument}: this path does not exist. Pass texts as {{name: text}}")
        raise InputError(f"{argument}: {missing[0]} does not exist")
    return collect(paths, outputs=outputs, empty_attempts=are_submissions)


def read_roster(
    submissions: Texts,
    known: Texts | None = None,
    pattern: re.Pattern[str] | None = None,
    outputs: Sequence[Output] = (),
    seconds: float | None = None,
) -> Roster:
    """The students and their earlier work. A file is read only where its name leaves a doubt.

    Earlier `outputs` that lie among the files are left out. `seconds` is as in `open_contents`.
    """
    if not (files := files_in(submissions, "submissions", outputs)):
        raise InputError("there are no submissions")
    with open_contents(seconds) as contents:
        roster = find_students(files, files_in(known, "known", outputs), pattern, contents)
    if len(roster.students) > MAX_STUDENTS:
        raise InputError(
            f"there are {len(roster.students):,} students, and the limit for a class is "
            f"{MAX_STUDENTS:,}; `diarize check` takes any number of documents"
        )
    return roster


def title_of(paths: Sequence[str]) -> str:
    """The name of the one folder or zip that holds a class."""
    name = PurePath(os.path.abspath(paths[0])).name if len(paths) == 1 else ""
    return re.sub(r"(?i)\.zip$", "", name) or "Class"


def sample_folder() -> Path:
    """The model-written sample class: `submissions/`, `earlier/` and `assignment.txt`.

    The wheel holds it inside the package, and a checkout among the examples.
    """
    packaged = Path(__file__).with_name("sample")
    return packaged if packaged.is_dir() else Path(__file__).parents[2] / "examples" / "class"
