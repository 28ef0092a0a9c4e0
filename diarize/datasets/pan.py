"""Folders of problems and answers in the formats of PAN 2016 to 2018 and 2022 to 2026.

A problem is `NAME.txt`, with `NAME.meta` (2016) and `NAME.truth` beside it. An answer is a
`NAME.truth` in a folder of its own. From 2022, the two are `truth-NAME.json` and
`solution-NAME.json`. Offsets count the code points of the text as it is stored:
a byte order mark is one, and a CRLF two.

From 2022, a set has a folder for each level, and in that perhaps one for each split. A problem in
such a set is named by its path, as in "easy/validation/problem-1".
"""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

from diarize.datasets.folders import Folder, folders_under, is_inside
from diarize.datasets.problem import (
    Problem,
    Task,
    borders_of,
    changes_of,
    check_tiling,
    turns_between,
    turns_from,
)
from diarize.errors import InputError
from diarize.files import PathLike, write_whole
from diarize.spans import Turn

_TYPE_OF_TASK: dict[Task, str] = {
    "intrusions": "plagiarism",
    "diarization": "diarization",
    "breaches": "breaches",
    "changes": "changes",
    "any-change": "any-change",
}
_TASK_OF_TYPE = {name: task for task, name in _TYPE_OF_TASK.items()}
# Keys of a .meta file that fill the field of the same name.
_META_STRINGS = ("language", "group", "kind", "corpus", "host")
_ANSWER_KEYS = (("authors",), ("borders",), ("changes",), ("changes", "positions"))
SPLITS = ("train", "validation", "test")
# Some years put a prefix before these names, as in "pan23-multi-author-analysis-dataset1-train".
_LEVEL = re.compile(rf"(?:^|-)(easy|medium|hard|dataset[1-3])(?:-(?:{'|'.join(SPLITS)}))?$")
_SPLIT = re.compile(rf"(?:^|-)({'|'.join(SPLITS)})$")


def read_problems(
    folder: PathLike | Folder, *, task: Task | None = None, with_truth: bool = True
) -> list[Problem]:
    """Every problem in one folder, in natural order.

    A problem's task is that of its .meta file; without those, that of the truths; without those,
    "changes" in a folder named after a level. `task` overrules this, except that "diarization" is
    also PAN's name for all three tasks of 2016, and so leaves Task A problems as they are.
    """
    check_task(task)
    folder = folder if isinstance(folder, Folder) else Folder.on_disk(Path(folder))
    paths, groups = _text_paths(folder), _read_groups(folder)
    with_meta = any(name.endswith(".meta") for name in folder.names)
    usual = task or _task_of_folder(folder)
    if usual is None and not with_meta and not with_truth:
        raise InputError(
            f"{folder.path}: nothing here tells the task. Add --task breaches (PAN 2017), "
            "any-change (2018), changes (2022 and later) or diarization"
        )
    problems = []
    for path in paths:
        group = groups.get(path.name, path.stem)
        problem = Problem(path.stem, _read_text(folder, path), usual or "breaches", group=group)
        if with_meta:
            problem = _with_meta(problem, folder)
        stays_task_a = task == "diarization" and problem.task == "intrusions"
        if task and task != problem.task and not stays_task_a:
            problem = replace(problem, task=task, n_authors=None)
        problems.append(_with_truth(problem, folder) if with_truth else problem)
    return problems


def check_task(task: object) -> None:
    if task is not None and task not in get_args(Task):
        raise InputError(f"unknown task {task!r}: choose from {', '.join(get_args(Task))}")


def _level_of(folder_name: str) -> str | None:
    """The level of difficulty or the data set that a folder is named after, if any."""
    return match[1] if (match := _LEVEL.search(folder_name.lower())) else None


def _split_of(folder_name: str) -> str | None:
    """The one of `SPLITS` that a folder is named after, if any."""
    return match[1] if (match := _SPLIT.search(folder_name.lower())) else None


def _has_truths(folder: Folder) -> bool:
    return any(name.endswith(".truth") or _is_later_truth(name) for name in folder.names)


def answer_path(folder: PathLike, problem: Problem) -> Path:
    """Where a folder keeps its answer to a problem: under its level, but not under its split."""
    *above, name = problem.name.split("/")
    if above and not is_inside("/".join(above)):
        raise InputError(f"the problem's name {problem.name!r} is no plain file name")
    if above and _split_of(above[-1]):
        level = _level_of(above.pop())
        # The level may be named only in the split's folder, as in "dataset1-train".
        above += [level] if level and level not in map(_level_of, above) else []
    prefix, suffix = ("solution-", ".json") if problem.task == "changes" else ("", ".truth")
    return _path(Path(folder, *above), replace(problem, name=name), suffix, prefix)


def check_answer_paths(problems: Sequence[Problem]) -> None:
    """Raise `InputError` if two problems, of different splits, would have one file as answer."""
    owners: dict[Path, str] = {}
    for problem in problems:
        if (other := owners.setdefault(answer_path("", problem), problem.name)) != problem.name:
            raise InputError(
                f"{other} and {problem.name} would share one answer: choose a split, as with "
                "--split validation"
            )


def truth_path(folder: PathLike, problem: Problem) -> Path:
    if problem.task == "changes":
        return _path(folder, problem, ".json", "truth-")
    return _path(folder, problem, ".truth")


def read_answer(folder: PathLike, problem: Problem) -> tuple[Turn, ...]:
    """The answer to a problem, as turns that cover its text."""
    path = answer_path(folder, problem)
    with naming_errors(path):
        return _parse_turns(read_json(path, dict), problem)


def write_answer(folder: PathLike, problem: Problem, turns: Sequence[Turn]) -> None:
    """Write turns that cover the problem's text, in the format of its task."""
    write_whole(answer_path(folder, problem), _format_turns(turns, problem), private=False)


def is_answer(path: Path) -> bool:
    """Whether a file is exactly as `write_answer` lays one out. PAN's own truths are not."""
    content = read_json(path, dict)
    is_laid_out = path.read_bytes() == f"{json.dumps(content)}\n".encode()
    return is_laid_out and tuple(content) in _ANSWER_KEYS


def write_problem(folder: PathLike, problem: Problem) -> None:
    """Write the text, its .meta file and, where known, its truth."""
    meta = {
        "type": _TYPE_OF_TASK[problem.task],
        "numAuthors": int(problem.n_authors or 0),
        **{key: getattr(problem, key) for key in _META_STRINGS},
        "seams": [int(seam) for seam in problem.seams],
    }
    stated = {key: value for key, value in meta.items() if value}
    files = {
        _path(folder, problem, ".meta"): json.dumps(stated) + "\n",
        _path(folder, problem, ".txt"): problem.text,
    }
    if problem.truth is not None:
        files[truth_path(folder, problem)] = _format_turns(problem.truth, problem)
    for path, content in files.items():
        write_whole(path, content)


def _path(folder: PathLike, problem: Problem, suffix: str, prefix: str = "") -> Path:
    if not problem.name or Path(problem.name).name != problem.name:
        raise InputError(f"the problem's name {problem.name!r} is no plain file name")
    return Path(folder, prefix + problem.name + suffix)


@contextmanager
def naming_errors(source: object) -> Iterator[None]:
    """Put the name of the file in front of whatever is wrong with it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def _is_later_truth(name: str) -> bool:
    return name.startswith("truth-") and name.endswith(".json")


def _text_paths(folder: Folder) -> list[Path]:
    texts = {name.removesuffix(".txt") for name in folder.names if name.endswith(".txt")}
    # Beside problem-N.txt, a text such as README.txt is no problem.
    names = {name for name in texts if name.startswith("problem-")} or texts
    if not names:
        has_zips = any(name.lower().endswith(".zip") for name in folder.names)
        remedy = "; give the path of one of the zips in it, once unpacked" if has_zips else ""
        raise InputError(f"{folder.path}: no PAN problems (problem-N.txt) in this folder{remedy}")
    # A truth without its text is reported, not passed over.
    names |= {Path(name).stem for name in folder.names if name.endswith((".meta", ".truth"))}
    names |= {Path(n).stem.removeprefix("truth-") for n in folder.names if _is_later_truth(n)}
    return [folder.path / f"{name}.txt" for name in sorted(sorted(names), key=_natural_order)]


def _task_of_folder(folder: Folder) -> Task | None:
    if any(map(_is_later_truth, folder.names)):
        return "changes"
    if first := min((name for name in folder.names if name.endswith(".truth")), default=None):
        # A truth that cannot be read is reported where it is needed.
        with suppress(OSError, InputError):
            keys = read_json(folder.path / first, dict, folder.read)
            if "changes" in keys or "authors" in keys:
                return "any-change" if "changes" in keys else "diarization"
        return "breaches"
    path = Path(os.path.abspath(folder.path))
    is_level = _level_of(path.name) or (_split_of(path.name) and _level_of(path.parent.name))
    return "changes" if is_level else None


def _natural_order(name: str) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _read_text(folder: Folder, path: Path) -> str:
    with naming_errors(path):
        try:
            text = folder.read(path).decode("utf-8")
        except UnicodeDecodeError as error:
            raise InputError(f"not UTF-8, as PAN texts must be (byte {error.start})") from error
        if not text.strip():
            raise InputError("the text is blank")
    return text


def read_json(path: Path, kind: type, read: Callable[[Path], bytes] = Path.read_bytes) -> Any:
    data = read(path)
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON ({error})") from error
    if not isinstance(content, kind):
        raise InputError(f"expected a JSON {'object' if kind is dict else 'list'}")
    return content


def is_list_of(value: object, kind: type) -> bool:
    # Exact types, since true and false would pass as integers.
    return isinstance(value, list) and all(type(item) is kind for item in value)


def _read_groups(folder: Folder) -> dict[str, str]:
    """The group of each file name. A group is called after its first member, in every folder."""
    own = folder.path.resolve() if folder.path.is_dir() else folder.path
    for path in (own / "groups.json", own.parent / "groups.json"):
        with naming_errors(path):
            try:
                groups = read_json(path, list, folder.read)
            except FileNotFoundError:
                continue
            if not all(is_list_of(group, str) for group in groups):
                raise InputError("expected a list of lists of file names")
        members = ((path.parent / name, group[0]) for group in groups for name in group)
        return {member.name: first for member, first in members if member.parent == own}
    return {}


def _with_meta(problem: Problem, folder: Folder) -> Problem:
    with naming_errors(path := folder.path / f"{problem.name}.meta"):
        stated = read_json(path, dict, folder.read)
        meta = {key: value for key, value in stated.items() if value is not None}
        for key in ("type", *_META_STRINGS):
            if not isinstance(meta.get(key, ""), str):
                raise InputError(f'"{key}" must be a string')
        task = _TASK_OF_TYPE.get(meta.get("type", "plagiarism"))
        if task is None:
            raise InputError(f'"type" must be one of {", ".join(_TASK_OF_TYPE)}')
        n_authors = meta.get("numAuthors")
        if n_authors is not None and (type(n_authors) is not int or n_authors < 1):
            raise InputError('"numAuthors" must be a whole number, 1 or more')
        seams = meta.get("seams", [])
        if not is_list_of(seams, int) or not all(0 <= at <= len(problem.text) for at in seams):
            raise InputError('"seams" must be a list of offsets into the text')
    strings = {key: meta[key] for key in _META_STRINGS if meta.get(key)}
    return replace(problem, task=task, n_authors=n_authors, seams=tuple(seams), **strings)


def _with_truth(problem: Problem, folder: Folder) -> Problem:
    with naming_errors(path := truth_path(folder.path, problem)):
        return replace(problem, truth=_parse_turns(read_json(path, dict, folder.read), problem))


def _parse_turns(content: dict[str, Any], problem: Problem) -> tuple[Turn, ...]:
    if problem.task == "changes":
        changes = content.get("changes")
        if not isinstance(changes, list) or any(change not in (0, 1) for change in changes):
            raise InputError('expected "changes": a list of 0 and 1')
        return turns_from(changes, problem.text)
    if problem.task == "any-change":
        return _parse_any_change(content, problem.text)
    if problem.task != "breaches":
        return _parse_authors(content.get("authors"), problem.text)
    if "authors" in content and "borders" not in content:
        turns = _parse_authors(content["authors"], problem.text)
        borders = [b.start for a, b in pairwise(turns) if a.author != b.author]
    elif is_list_of(content.get("borders"), int):
        borders = content["borders"]
    else:
        raise InputError('expected "borders": a list of whole numbers')
    return turns_between(borders, len(problem.text))


def _parse_any_change(content: dict[str, Any], text: str) -> tuple[Turn, ...]:
    changes, positions = content.get("changes"), content.get("positions", [])
    if not isinstance(changes, bool) or not is_list_of(positions, int):
        raise InputError('expected "changes": true or false, and any "positions" as whole numbers')
    # An answer need not say where, and only whether is scored.
    return turns_between((positions or [len(text) // 2]) if changes else [], len(text))


def _parse_authors(authors: Any, text: str) -> tuple[Turn, ...]:
    if not isinstance(authors, list) or not all(
        is_list_of(spans, dict)
        and all(is_list_of([span.get("from"), span.get("to")], int) for span in spans)
        for spans in authors
    ):
        raise InputError('expected "authors": for each a list of spans {"from": N, "to": N}')
    turns = sorted(
        Turn(span["from"], span["to"] + 1, author)
        for author, spans in enumerate(authors)
        for span in spans
    )
    # Blank space left to nobody goes to the turn before it, or at the very start to the first.
    for index, turn in enumerate(turns):
        following = turns[index + 1].start if index + 1 < len(turns) else len(text)
        if 0 <= turn.start < turn.end and text[turn.end : following].isspace():
            turns[index] = turn._replace(end=following)
    if turns and 0 < turns[0].start < turns[0].end and text[: turns[0].start].isspace():
        turns[0] = turns[0]._replace(start=0)
    check_tiling(turns, len(text))
    return tuple(turns)


def _format_turns(turns: Sequence[Turn], problem: Problem) -> str:
    with naming_errors(problem.name):
        check_tiling(turns, len(problem.text))
    if problem.task == "breaches":
        return json.dumps({"borders": borders_of(turns)}) + "\n"
    if problem.task == "changes":
        return json.dumps({"changes": changes_of(turns, problem.text)}) + "\n"
    if problem.task == "any-change":
        return json.dumps({"changes": len(turns) > 1, "positions": borders_of(turns)}) + "\n"
    spans: dict[int, list[dict[str, int]]] = {}
    for turn in turns:
        spans.setdefault(turn.author, []).append({"from": int(turn.start), "to": int(turn.end) - 1})
    return json.dumps({"authors": [spans[author] for author in sorted(spans)]}) + "\n"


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
            folders = list(filter(_has_truths, folders)) or folders
        if split is not None:
            folders = [folder for folder in folders if _split_of(folder.path.name) == split]
            if not folders:
                kind = "labelled problems" if with_truth else "problems"
                raise InputError(f"{source} has no folder {split} with {kind}")
        return [
            _in_folder(problem, prefix)
            for folder, prefix in zip(folders, _prefixes(folders, Path(source)), strict=True)
            for problem in read_problems(folder, task=task, with_truth=with_truth)
        ]


def _has_problems(folder: Folder) -> bool:
    """Whether a folder has a problem-N.txt, or any text beside truths."""
    texts = [name for name in folder.names if name.endswith(".txt")]
    return any(name.startswith("problem-") for name in texts) or bool(texts and _has_truths(folder))


def _problem_folders(folders: Iterator[Folder]) -> list[Folder]:
    top = next(folders)
    return [top] if _has_problems(top) else list(filter(_has_problems, folders)) or [top]


def _prefixes(folders: Sequence[Folder], source: Path) -> list[str]:
    """Each folder's path, without the outer folders that only wrap the whole set."""
    paths = [folder.path.relative_to(source).parts for folder in folders]
    common = Path(os.path.commonpath([Path(*path) for path in paths])).parts
    levels = [depth for depth, name in enumerate(common) if _level_of(name) and not _split_of(name)]
    start = levels[-1] if levels else len(common)
    return ["".join(f"{name}/" for name in path[start:]) for path in paths]


def _in_folder(problem: Problem, prefix: str) -> Problem:
    group = prefix + problem.group if problem.group == problem.name else problem.group
    return replace(problem, name=prefix + problem.name, group=group)
