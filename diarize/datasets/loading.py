"""Finding a labelled set by its name or path."""

import os
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from diarize.datasets.folders import zip_of
from diarize.datasets.pan import check_task, read_problems, read_set
from diarize.datasets.problem import Problem, Task, join_same_author
from diarize.datasets.sample import SAMPLE_NAMES, sample_problems
from diarize.datasets.threads import FORUM_NAMES, forum_parts
from diarize.errors import InputError
from diarize.files import PathLike

NAMES = ("pan16-a", "pan16-b", "pan16-c", "pan17-breach")
WHERE_TO_GET = (
    "PAN's sets are at https://pan.webis.de, and the later ones at https://zenodo.org/records/N, "
    "where N is 6334245 (2022), 7729177 (2023), 10677876 (2024), 14891299 (2025) or 19068842 "
    "(2026). Give the path of the zip as it is downloaded, or try things out on the set sample"
)


def data_folder() -> Path:
    """Where the corpora are unpacked: `DIARIZE_DATA`, or else `~/.cache/diarize-data`."""
    return Path(os.path.expanduser(os.environ.get("DIARIZE_DATA") or "~/.cache/diarize-data"))


def load(
    name_or_folder: PathLike, *, task: Task | None = None, split: str | None = None
) -> list[Problem]:
    """Read a set of labelled problems.

    Args:
        name_or_folder: "sample", a small model-written set that ships with the package; a folder
            or zip in one of PAN's formats, or a folder in such a zip; or the name of a corpus
            under `$DIARIZE_DATA`, such as "pan17-breach".
        task: Take only the problems of this task. If none is of the task "breaches", all are
            turned into such. The sample has every task, and gives breaches unless told otherwise.
        split: Take only the folders "train", "validation" or "test".

    Returns:
        The problems with their truths, in natural order. Those of a set with several folders
        have names such as "easy/validation/problem-1".

    Raises:
        InputError: The set is missing, or one of its files cannot be used.

    Examples:
        >>> problems = diarize.evaluation.load("sample", task="intrusions")
        >>> len(problems), problems[0].task
        (30, 'intrusions')
    """
    check_task(task)
    if not isinstance(name_or_folder, str | os.PathLike):
        raise InputError(f"a set is given by its name or path, not by {name_or_folder!r:.60}")
    problems = _named(name_or_folder, task) if isinstance(name_or_folder, str) else None
    if problems is None:
        if not os.path.isdir(name_or_folder) and not zip_of(Path(name_or_folder)):
            names = ", ".join((*SAMPLE_NAMES, *NAMES, *FORUM_NAMES))
            raise InputError(
                f"{name_or_folder} is neither a folder, a zip nor one of {names}. {WHERE_TO_GET}"
            )
        problems = read_set(name_or_folder, split=split)
    elif split is not None:
        raise InputError(f"{name_or_folder} has no splits to choose from")
    chosen = [problem for problem in problems if task in (None, problem.task)]
    if not chosen and task != "breaches":
        raise InputError(f"{name_or_folder} has no problems of the task {task}")
    return chosen or [_as_breaches(problem) for problem in problems]


def _named(name: str, task: Task | None) -> list[Problem] | None:
    """The set of that name, or None where the name stands for a path."""
    if name in NAMES and os.path.isdir(corpus := data_folder() / "patchwork" / name):
        return read_problems(corpus)
    if os.path.isdir(name):
        return None
    if name in SAMPLE_NAMES:
        return sample_problems(name, task)
    if name in NAMES:
        raise _missing(name, "patchwork")
    own, forum = name.removesuffix("-test"), data_folder() / "forum"
    if own not in FORUM_NAMES:
        return None
    if not os.path.isdir(forum / own):
        raise _missing(own, "forum")
    groups, problems = _forum_groups(forum)[name], read_problems(forum / own)
    return [replace(p, group=groups[p.name], corpus=own) for p in problems if p.name in groups]


def _missing(name: str, subfolder: str) -> InputError:
    return InputError(
        f"the corpus {name} is not in {data_folder() / subfolder}: unpack it there, or set "
        f"DIARIZE_DATA to the folder that holds {subfolder}/. {WHERE_TO_GET}"
    )


@lru_cache(maxsize=1)
def _forum_groups(corpus: Path) -> dict[str, dict[str, str]]:
    """For each set and its held-out part, the group of each problem. Finding them takes seconds."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for part, threads in forum_parts(corpus).items():
        for thread in threads:
            for name in (thread.set, f"{thread.set}-{part}"):
                groups[name][thread.name] = str(thread.group)
    return groups


def _as_breaches(problem: Problem) -> Problem:
    truth = join_same_author(problem.truth or ())
    return replace(problem, task="breaches", truth=truth, n_authors=None)
