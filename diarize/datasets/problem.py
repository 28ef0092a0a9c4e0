"""A document, the task to solve on it and, where known, the true answer."""

from dataclasses import dataclass
from typing import Literal

from diarize.spans import Turn

Task = Literal["intrusions", "diarization", "breaches", "changes", "any-change"]
# PAN 2022 to 2026 ask about each pair of neighbouring lines, and PAN 2018 about the whole text.
FORUM_TASKS = ("changes", "any-change")


@dataclass(frozen=True)
class Problem:
    """A labelled document.

    Attributes:
        name: Unique in its set.
        text: The whole text. All offsets count its characters.
        task: "intrusions" (Task A), "diarization" (Tasks B and C), "breaches", "changes" (between
            which neighbouring lines the author changes) or "any-change" (whether it does at all).
        truth: Turns that cover the text, in order. A method is given None. Where the task asks
            only for borders, the start of every turn but the first is one.
        language: An ISO 639 code. Detected when left out.
        n_authors: The number of authors that a method is told (Task B); None in Task C.
        group: Problems that share text or authors have one group, and stay in one fold.
        kind: Of a splice: "honest", "shifted", "intruded", "patched" or "mixed".
        corpus: Where the text comes from.
        host: Of a splice: the author whose document the others were put into.
        seams: Of a splice: the offsets at which the source document changes, whether or not the
            author does.

    Examples:
        >>> from diarize.evaluation import Problem, Turn
        >>> truth = (Turn(0, 9, 0), Turn(9, 21, 1))
        >>> Problem("first", "By Bell. And by Cole.", "breaches", truth).truth[1].start
        9
    """

    name: str
    text: str
    task: Task
    truth: tuple[Turn, ...] | None = None
    language: str | None = None
    n_authors: int | None = None
    group: str = ""
    kind: str = ""
    corpus: str = ""
    host: str = ""
    seams: tuple[int, ...] = ()
