"""Forum posts as writings. Nobody is named there, so each unchanged run is an author."""

from collections.abc import Iterator
from pathlib import Path

from diarize.datasets.corpus import Writing
from diarize.datasets.threads import runs_of

# The "easy" sets change topic with the author, and the 2025 sets repeat the posts of 2024.
_SETS = ("pan18", "pan22", "pan24-medium", "pan24-hard")
_MIN_WORDS = 80


def read_forum(folder: Path) -> Iterator[Writing]:
    seen = set()
    for name in _SETS:
        for path in sorted((folder / name).glob("problem-*.txt")):
            for index, run in enumerate(runs_of(path)):
                if len(run.split()) >= _MIN_WORDS and run[:80] not in seen:
                    seen.add(run[:80])
                    yield Writing(name, f"{path.stem}/{index}", "en", tuple(run.split("\n")))
