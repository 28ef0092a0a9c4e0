"""A sliver of the corpora, on which a recipe or a benchmark runs in seconds (`--tiny`).

The sliver is a temporary data folder, so a tiny run neither reads nor writes the caches of a full
one. What it measures or trains shows only that the code runs.
"""

import json
import os
import shutil
from collections import defaultdict
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from diarize.datasets.loading import data_folder

# Texts kept of a corpus by known writers, where that is not `_TEXTS`.
_TEXTS_OF = {"university-uk-en": 72, "school-en": 48, "students-en": 36, "essays-en": 24}
_TEXTS, _TEXTS_OF_A_WRITER, _TEXT_WORDS = 12, 3, 450
_GENERATED_TEXTS = 120
# Of a larger corpus by known writers, only so many texts are read.
_MOST_LINES = 13_000
_PROBLEMS = {"forum": 24, "patchwork": 4}
_CLUSTERING_PROBLEMS = 1
_NOVEL_BYTES = 200_000
_MARKER = "sliver"

_Size = TypeVar("_Size")


def is_tiny() -> bool:
    """Whether the data folder is a sliver."""
    return (data_folder() / _MARKER).exists()


def sized(full: _Size, tiny: _Size) -> _Size:
    """`tiny` on a sliver, and otherwise `full`. Call it at run time, not on import."""
    return tiny if is_tiny() else full


def use_sliver() -> None:
    """Point `DIARIZE_DATA` at a sliver, for the rest of this process and for its children."""
    if not is_tiny():
        os.environ["DIARIZE_DATA"] = _temporary_sliver(data_folder()).name


@cache
def _temporary_sliver(corpora: Path) -> TemporaryDirectory:
    """The cache keeps the folder until the process ends."""
    folder = TemporaryDirectory(prefix="diarize-sliver-")
    write_sliver(corpora, Path(folder.name))
    return folder


def write_sliver(corpora: Path, sliver: Path) -> None:
    """Copy a little of each corpus in the folder `corpora` to the folder `sliver`."""
    if not (corpora / "students").is_dir():
        raise SystemExit(f"The corpora are not in {corpora}: unpack them, or set DIARIZE_DATA.")
    shortened = {
        "authors/*.jsonl": _few_writers,
        "students/*.jsonl": _few_writers,
        "genres/*.jsonl": _few_writers,
        "generated/*.jsonl": _few_lines,
        "recent/*.jsonl": _few_lines,
        "novels/*.txt": _first_chapters,
        "patchwork/groups.json": Path.read_bytes,
    }
    for pattern, shorten in shortened.items():
        for path in corpora.glob(pattern):
            target = sliver / path.relative_to(corpora)
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(shorten(path))
    for name, count in _PROBLEMS.items():
        for folder in corpora.glob(f"{name}/*/"):
            _copy_problems(folder, sliver / name / folder.name, count)
    for folder in corpora.glob("*-clustering"):
        _copy_collections(folder, sliver / folder.name)
    (sliver / "treebanks").symlink_to((corpora / "treebanks").resolve())
    (sliver / _MARKER).touch()


def _few_writers(path: Path) -> bytes:
    """The openings of a few texts by each of a few writers, those with several texts first."""
    by_writer = defaultdict(list)
    with path.open("rb") as file:
        lines = list(islice(file, _MOST_LINES))
    for record in map(json.loads, lines):
        by_writer[record["author"]].append(record)
    writers = sorted((own[:_TEXTS_OF_A_WRITER] for own in by_writer.values()), key=len)[::-1]
    records = [record for own in writers for record in own][: _TEXTS_OF.get(path.stem, _TEXTS)]
    for record in records:
        ends = accumulate(len(paragraph.split()) for paragraph in record["paragraphs"])
        del record["paragraphs"][1 + sum(end < _TEXT_WORDS for end in ends) :]
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def _few_lines(path: Path) -> bytes:
    lines = path.read_bytes().splitlines(keepends=True)
    return b"".join(lines[:: max(len(lines) // _GENERATED_TEXTS, 1)])


def _first_chapters(path: Path) -> bytes:
    return path.read_bytes()[:_NOVEL_BYTES].rpartition(b"\n")[0]


def _copy_problems(folder: Path, target: Path, count: int) -> None:
    """Short problems, but not the very shortest, which seldom have several authors."""
    target.mkdir(parents=True)
    texts = sorted(folder.glob("problem-*.txt"), key=lambda path: (path.stat().st_size, path))
    for text in texts[len(texts) // 8 :][:count]:
        names = (text.name, f"{text.stem}.meta", f"{text.stem}.truth", f"truth-{text.stem}.json")
        for path in filter(Path.exists, map(text.with_name, names)):
            shutil.copy(path, target)


def _copy_collections(folder: Path, target: Path) -> None:
    problems = json.loads((folder / "info.json").read_bytes())[:_CLUSTERING_PROBLEMS]
    for problem in problems:
        for name in (problem["folder"], f"truth/{problem['folder']}"):
            shutil.copytree(folder / name, target / name)
    (target / "info.json").write_text(json.dumps(problems))
