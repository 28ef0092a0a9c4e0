"""Forum posts as writings. Nobody is named there, so each unchanged run is an author."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from diarize.training.corpus import Writing

# The "easy" sets change topic with the author, and the 2025 sets repeat the posts of 2024.
_SETS = ("pan18", "pan22", "pan24-medium", "pan24-hard")
_MIN_WORDS = 80


def _runs(path: Path) -> list[str]:
    text = path.read_bytes().decode()
    if path.with_suffix(".truth").exists():
        positions = json.loads(path.with_suffix(".truth").read_bytes())["positions"]
        return [text[start:end] for start, end in pairwise([0, *positions, len(text)])]
    changes = json.loads(path.with_name(f"truth-{path.stem}.json").read_bytes())["changes"]
    lines = text.removesuffix("\n").split("\n")
    if len(lines) != len(changes) + 1:
        return []
    starts = [index + 1 for index, changed in enumerate(changes) if changed]
    return ["\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)])]


def read_forum(folder: Path) -> Iterator[Writing]:
    seen = set()
    for name in _SETS:
        for path in sorted((folder / name).glob("problem-*.txt")):
            for index, run in enumerate(_runs(path)):
                if len(run.split()) >= _MIN_WORDS and run[:80] not in seen:
                    seen.add(run[:80])
                    yield Writing(name, f"{path.stem}/{index}", "en", tuple(run.split("\n")))
