"""Augment patchwork documents, by leaving some of their sources out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from diarize.datasets.problem import Problem, Task, author_sizes
from diarize.spans import Turn

_MIN_MAIN_CHARACTERS = 2500
_MAX_INTRUDING_SHARE = 0.3


def _keeping(problem: Problem, turns: Sequence[Turn], task: Task) -> Problem:
    text, truth = "", []
    for author, run in groupby(sorted(turns), lambda turn: turn.author):
        part = "".join(problem.text[turn.start : turn.end] for turn in run)
        truth.append(Turn(len(text), len(text) + len(part), author))
        text += part
    return replace(problem, name=f"{problem.name}+", text=text, truth=tuple(truth), task=task)


def _with_main_author(truth: Sequence[Turn], main: int, rng: np.random.Generator) -> list[Turn]:
    kept = [turn for turn in truth if turn.author == main]
    share = rng.uniform(0.05, _MAX_INTRUDING_SHARE)
    room = sum(turn.end - turn.start for turn in kept) * share / (1 - share)
    for turn in (truth[index] for index in rng.permutation(len(truth))):
        if turn.author != main and turn.end - turn.start <= room:
            kept.append(turn)
            room -= turn.end - turn.start
    return kept


def _variations(problem: Problem, rng: np.random.Generator) -> Iterator[Problem]:
    truth = problem.truth or ()
    sizes = author_sizes(truth)
    for main in sorted(sizes, key=sizes.__getitem__)[-3:]:
        if sizes[main] >= _MIN_MAIN_CHARACTERS:
            yield _keeping(problem, _with_main_author(truth, main, rng), "intrusions")
    for _ in range(min(len(sizes) - 2, 3)):
        authors = rng.permutation(list(sizes))[: rng.integers(max(len(sizes) // 2, 2), len(sizes))]
        yield _keeping(problem, [turn for turn in truth if turn.author in authors], "diarization")


def with_variations(problems: Sequence[Problem], seed: int) -> list[Problem]:
    """Return `problems`, then their variations. Each stays in its original's group."""
    rng = np.random.default_rng(seed)
    whole = [replace(p, group=p.group or p.name) for p in problems]
    varied = [v for p in whole if p.task == "diarization" for v in _variations(p, rng)]
    return [*whole, *(problem for problem in varied if len(problem.truth or ()) > 1)]
