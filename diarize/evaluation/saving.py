"""The files of a saved comparison: their names, recognising them, and reading them."""

import csv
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

_DAMAGE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, csv.Error)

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


def _has_tables_of_0_1(folder: Path) -> bool:
    """Release 0.1.0 saved no comparison.json, and its table.csv ends with the failures."""
    table = folder / "table.csv"
    if not table.is_file():
        return False
    with open(table, "rb") as file:
        return file.readline().rstrip().endswith(b",failures")


def _in_todays_format(file: Path) -> dict[str, Any]:
    """The JSON in `file`, or what release 0.1.0 saved in its place."""
    is_absent = file.name in FILES and not file.exists()
    stored = None if is_absent and _has_tables_of_0_1(file.parent) else read_json(file, dict)
    if stored is not None:
        is_first_format = (stored.get("type"), stored.get("format_version")) == ("comparison", 1)
        if not is_first_format or "cases" in stored or "measures" in stored:
            return stored
    from diarize.legacy.saved_comparison import migrated, read_folder

    try:
        return migrated(stored or read_folder(file.parent))
    except _DAMAGE as error:
        raise InputError("it is damaged") from error


def load_saved(
    path: PathLike, name: str, kind: str, from_dict: Callable[[dict[str, Any]], _Loaded]
) -> _Loaded:
    """Load the JSON file at `path`, or the one called `name` in that folder."""
    file = Path(path, name) if os.path.isdir(path) else Path(path)
    with naming_errors(file):
        stored = _in_todays_format(file)
        if stored.get("type") != kind:
            raise InputError(f"it is no saved {kind}")
        if stored.get("format_version") != FORMAT_VERSION:
            raise InputError("it has a later format: upgrade author-diarize")
        try:
            loaded = from_dict(stored)
            # Printing reads the fields, so that damage shows now and not later.
            repr(loaded)
        except _DAMAGE as error:
            raise InputError("it is damaged") from error
    return loaded
