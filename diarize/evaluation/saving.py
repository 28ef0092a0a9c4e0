"""The files of a saved comparison: their names, recognising them, and reading them."""

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from diarize.datasets.pan import naming_errors, read_json
from diarize.errors import InputError
from diarize.files import PathLike

FORMAT_VERSION = 1
# What `Comparison.save` writes, and how each file begins.
_OF_ONE_SET = {
    "table.md": r"\| Method +\|.* Failed \|\n\| ---",
    "table.csv": r"method,.*,p_value,seconds,fit_seconds,failures(,tuned,seen_test_texts)?\n",
    "table.tex": r"\\begin\{tabular\}\{lr+\}\n\\toprule\nMethod & .* & Failed \\\\\n",
    "documents.csv": r"method,document,group,.*,seconds,failure\n",
    "breakdowns.md": r"## .* by .*\n\n\| Method +\|",
    "manifest.json": r'\{\n "format_version": \d+,\n "versions": \{[^}]*"author-diarize"',
    "comparison.json": r'\{"format_version": \d+, "type": "comparison"',
}
# The same for `MultiSetComparison.save`.
_OF_SEVERAL_SETS = {
    "ranks.md": r"\| Method +\|.* Mean rank \|\n\| ---",
    "ranks.csv": r"method,.*,mean_rank\n",
    "ranks.tex": r"\\begin\{tabular\}\{lr+\}\n\\toprule\nMethod & .* & Mean rank \\\\\n",
    "ranks.json": r'\{"format_version": \d+, "type": "comparison of sets"',
}
FILES, RANK_FILES = tuple(_OF_ONE_SET), tuple(_OF_SEVERAL_SETS)

_Loaded = TypeVar("_Loaded")


def is_saved(path: Path, name: str) -> bool:
    """Whether the file at `path` is one that a comparison saved as `name`."""
    with open(path, encoding="utf-8", newline="") as file:
        return bool(re.match((_OF_ONE_SET | _OF_SEVERAL_SETS)[name], file.read(100_000)))


def set_folder(number: int, name: str) -> str:
    """The subfolder for the tables of one of several sets."""
    return f"{number}-" + re.sub(r"[^\w-]+", "-", name).strip("-")[-60:]


def to_json(content: Mapping[str, Any], indent: int | None = None) -> str:
    return json.dumps(content, indent=indent, allow_nan=False) + "\n"


def load_saved(
    path: PathLike, name: str, kind: str, from_dict: Callable[[dict[str, Any]], _Loaded]
) -> _Loaded:
    """From the JSON file at `path`, or from the one called `name` in that folder."""
    file = Path(path, name) if os.path.isdir(path) else Path(path)
    old = "it was saved by release 0.1.0, which kept only the tables: compare again"
    if name in FILES and not file.exists() and Path(path, "manifest.json").exists():
        raise InputError(f"{path} has no {name}. If {old}")
    with naming_errors(file):
        stored = read_json(file, dict)
        if stored.get("type") != kind:
            raise InputError(f"it is no saved {kind}")
        if stored.get("format_version") != FORMAT_VERSION:
            raise InputError("it has a later format: upgrade author-diarize")
        try:
            loaded = from_dict(stored)
            # Printing reads the fields, so that damage shows now and not later.
            repr(loaded)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"it is damaged, or {old}") from error
    return loaded
