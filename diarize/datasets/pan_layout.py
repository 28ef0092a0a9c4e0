"""Sets of problems in the folders in which PAN hands them out.

From 2022, a set has a folder for each level, and in that perhaps one for each split. A problem in
such a set is named by its path, as in "easy/validation/problem-1".
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from diarize.datasets.folders import Folder, folders_under
from diarize.datasets.pan import has_truths, level_of, read_problems, split_of
from diarize.datasets.problem import Problem, Task
from diarize.errors import InputError
from diarize.files import PathLike


def read_set(
    source: PathLike, *, task: Task | None = None, split: str | None = None, with_truth: bool = True
) -> list[Problem]:
    """The problems of a folder or zip, or else those of the folders in it.

    `split` takes only the folders of that name. With `with_truth`, folders that have no truth at
    all are left out, unless all are such.
    """
    with folders_under(Path(source)) as found:
        folders = _problem_folders(found)
        if with_truth:
            folders = list(filter(has_truths, folders)) or folders
        if split is not None:
            folders = [folder for folder in folders if split_of(folder.path.name) == split]
            if not folders:
                kind = "labelled problems" if with_truth else "problems"
                raise InputError(f"{source} has no folder {split} with {kind}")
        return [
            _in_folder(problem, prefix)
            for folder, prefix in zip(folders, _prefixes(folders, Path(source)), strict=True)
            for problem in read_problems(folder, task=task, with_truth=with_truth)
        ]


def _has_problems(folder: Folder) -> bool:
    """A README.txt is no problem, but a text of any name beside truths is."""
    texts = [name for name in folder.names if name.endswith(".txt")]
    return any(name.startswith("problem-") for name in texts) or bool(texts and has_truths(folder))


def _problem_folders(folders: Iterator[Folder]) -> list[Folder]:
    top = next(folders)
    return [top] if _has_problems(top) else list(filter(_has_problems, folders)) or [top]


def _prefixes(folders: Sequence[Folder], source: Path) -> list[str]:
    """Each folder's path, without the outer folders that only wrap the whole set."""
    paths = [folder.path.relative_to(source).parts for folder in folders]
    common = Path(os.path.commonpath([Path(*path) for path in paths])).parts
    levels = [depth for depth, name in enumerate(common) if level_of(name) and not split_of(name)]
    start = levels[-1] if levels else len(common)
    return ["".join(f"{name}/" for name in path[start:]) for path in paths]


def _in_folder(problem: Problem, prefix: str) -> Problem:
    group = prefix + problem.group if problem.group == problem.name else problem.group
    return replace(problem, name=prefix + problem.name, group=group)
