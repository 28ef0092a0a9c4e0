"""Finding the corpora, which are not shipped with the package."""

import os
from pathlib import Path

from diarize.errors import InputError
from diarize.evaluation.pan import read_problems
from diarize.evaluation.problem import Problem
from diarize.files import PathLike

NAMES = ("pan16-a", "pan16-b", "pan16-c", "pan17-breach")


def data_folder() -> Path:
    """Where the corpora are unpacked: `DIARIZE_DATA`, or else `~/.cache/diarize-data`."""
    return Path(os.path.expanduser(os.environ.get("DIARIZE_DATA") or "~/.cache/diarize-data"))


def load(name_or_folder: PathLike) -> list[Problem]:
    """The problems and truths of a corpus in `NAMES`, or of any PAN folder."""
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
        raise InputError(f"{name_or_folder} is neither a folder nor one of {', '.join(NAMES)}")
    return read_problems(name_or_folder)
