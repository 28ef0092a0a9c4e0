"""A document together with the question asked of it and, where known, the answer."""

from dataclasses import dataclass
from typing import Literal

from diarize.spans import Turn

Task = Literal["intrusions", "diarization", "breaches", "changes", "any-change"]
# PAN 2022 to 2025 ask about each pair of neighbouring lines, and PAN 2018 about the whole text.
FORUM_TASKS = ("changes", "any-change")


@dataclass(frozen=True)
class Problem:
    name: str
    text: str
    task: Task
    # In order. Where the task asks only for borders, every turn has a number of its own.
    truth: tuple[Turn, ...] | None = None
    language: str | None = None
    # The number of authors that a method is told (Task B); None in Task C.
    n_authors: int | None = None
    # Problems that share text or authors have one group, and stay in one fold.
    group: str = ""
    # Splices only: honest, shifted, intruded, patched or mixed; the host's corpus and author;
    # and the offsets at which the source document changes, whether or not the author does.
    kind: str = ""
    corpus: str = ""
    host: str = ""
    seams: tuple[int, ...] = ()
