"""The forum corpus: its problems as threads, in parts that share no text."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from diarize.datasets.problem import lines_of
from diarize.errors import InputError

# "-test" after one of these names the part that the forum preset was not trained or tuned on.
FORUM_NAMES = (
    "pan18",
    "pan22",
    *(f"pan{year}-{level}" for year in (24, 25) for level in ("easy", "medium", "hard")),
)
# Each part ends at this share, in hundredths.
_PARTS = {"train": 80, "dev": 86, "test": 100}
# Sentences of this many words are not written twice by chance.
_SHARED_WORDS = 8
# A sentence in more problems than this is a moderator's notice, and would join them all.
_BOILERPLATE = 20
_SENTENCE_WORDS = 26


@dataclass(frozen=True)
class Thread:
    """A problem as its lines, and for each gap between two of them whether the author changes."""

    set: str
    name: str
    lines: tuple[str, ...]
    changes: tuple[int, ...]
    # The same for all threads that share text.
    group: int = 0
    n_authors: int | None = None

    @property
    def has_short_lines(self) -> bool:
        """Whether its lines are like sentences, and not like paragraphs."""
        return sum(len(line.split()) for line in self.lines) < _SENTENCE_WORDS * len(self.lines)


def _read_thread(path: Path) -> tuple[list[str], list[int], int | None]:
    text = path.read_bytes().decode()
    if not path.with_suffix(".truth").exists():
        truth = json.loads(path.with_name(f"truth-{path.stem}.json").read_bytes())
        return lines_of(text), truth["changes"], truth.get("authors")
    lines: list[str] = []
    changes: list[int] = []
    for run in runs_of(path):
        for index, line in enumerate(filter(str.strip, run.split("\n"))):
            lines.append(line)
            changes.append(int(index == 0))
    return lines, changes[1:], None


def _groups(texts: Sequence[str]) -> list[int]:
    """For each text, a hash of the first text that shared sentences connect it with."""
    holders = defaultdict(set)
    for index, text in enumerate(texts):
        for sentence in re.split(r"[.!?\n]+", text):
            if len(words := sentence.lower().split()) >= _SHARED_WORDS:
                holders[" ".join(words)].add(index)
    links = [(index, index) for index in range(len(texts))]
    links += [(min(it), one) for it in holders.values() if len(it) <= _BOILERPLATE for one in it]
    graph = coo_matrix((np.ones(len(links)), np.array(links).T))
    labels = connected_components(graph, directed=False)[1]
    firsts = np.unique(labels, return_index=True)[1]
    return [zlib.crc32(texts[firsts[label]].encode()) for label in labels]


def forum_parts(folder: Path) -> dict[str, list[Thread]]:
    """The threads of all sets as "train" (80%), "dev" (6%) and "test" (14%).

    The units of PAN 2018 are its paragraphs, cut where the author changes.
    """
    read = [
        (name, path.stem, *_read_thread(path))
        for name in FORUM_NAMES
        for path in sorted((folder / name).glob("problem-*.txt"))
    ]
    if not read:
        raise InputError(f"{folder}: no forum sets ({', '.join(FORUM_NAMES)}) in this folder")
    groups = _groups(["\n".join(lines) for _, _, lines, *_ in read])
    parts: dict[str, list[Thread]] = {part: [] for part in _PARTS}
    for (name, stem, lines, changes, n_authors), group in zip(read, groups, strict=True):
        if len(lines) == len(changes) + 1:
            part = next(part for part, end in _PARTS.items() if group % 100 < end)
            parts[part].append(Thread(name, stem, tuple(lines), tuple(changes), group, n_authors))
    return parts


def runs_of(path: Path) -> list[str]:
    """The text of each turn of a problem; none where its truth does not fit its lines."""
    text = path.read_bytes().decode()
    if path.with_suffix(".truth").exists():
        positions = json.loads(path.with_suffix(".truth").read_bytes())["positions"]
        return [text[start:end] for start, end in pairwise([0, *positions, len(text)])]
    changes = json.loads(path.with_name(f"truth-{path.stem}.json").read_bytes())["changes"]
    lines = lines_of(text)
    if len(lines) != len(changes) + 1:
        return []
    starts = [index + 1 for index, changed in enumerate(changes) if changed]
    return ["\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)])]
