"""A document together with the question asked of it and, where known, the answer."""

from dataclasses import dataclass
from typing import Literal

from diarize.spans import Turn

Task = Literal["intrusions", "diarization", "breaches"]


@dataclass(frozen=True)
class Problem:
    name: str
    text: str
    task: Task
    # In order. For "breaches" every turn has a number of its own, as who returns is unknown.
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
