"""Finding the corpora, which are not shipped with the package."""

import os
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from diarize.datasets.pan import read_problems
from diarize.datasets.problem import Problem
from diarize.datasets.threads import FORUM_NAMES, forum_parts
from diarize.errors import InputError
from diarize.files import PathLike

NAMES = ("pan16-a", "pan16-b", "pan16-c", "pan17-breach")


def data_folder() -> Path:
    """Where the corpora are unpacked: `DIARIZE_DATA`, or else `~/.cache/diarize-data`."""
    return Path(os.path.expanduser(os.environ.get("DIARIZE_DATA") or "~/.cache/diarize-data"))


@lru_cache(maxsize=1)
def _forum_groups(corpus: Path) -> dict[str, dict[str, str]]:
    """For each set and its held-out part, the group of each problem. Finding them takes seconds."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for part, threads in forum_parts(corpus).items():
        for thread in threads:
            for name in (thread.set, f"{thread.set}-{part}"):
                groups[name][thread.name] = str(thread.group)
    return groups


def _forum_set(name: str) -> list[Problem]:
    own, corpus = name.removesuffix("-test"), data_folder() / "forum"
    if not os.path.isdir(corpus / own):
        raise InputError(
            f"the corpus {own} is not in {corpus}: unpack it there, "
            "or set DIARIZE_DATA to the folder that holds forum/"
        )
    groups, problems = _forum_groups(corpus)[name], read_problems(corpus / own)
    return [replace(p, group=groups[p.name], corpus=own) for p in problems if p.name in groups]


def load(name_or_folder: PathLike) -> list[Problem]:
    """The problems and truths of a corpus in `NAMES` or `FORUM_NAMES`, or of any PAN folder."""
    is_forum = (
        isinstance(name_or_folder, str) and name_or_folder.removesuffix("-test") in FORUM_NAMES
    )
    if is_forum and not os.path.isdir(name_or_folder):
        return _forum_set(str(name_or_folder))
    if name_or_folder in NAMES:
        corpus = data_folder() / "patchwork" / name_or_folder
        if os.path.isdir(corpus):
            return read_problems(corpus)
        if not os.path.isdir(name_or_folder):
            raise InputError(
                f"the corpus {name_or_folder} is not in {corpus.parent}: unpack it there, "
                "or set DIARIZE_DATA to the folder that holds patchwork/"
            )
    if not os.path.isdir(name_or_folder):
        names = ", ".join((*NAMES, *FORUM_NAMES))
        raise InputError(f"{name_or_folder} is neither a folder nor one of {names}")
    return read_problems(name_or_folder)
