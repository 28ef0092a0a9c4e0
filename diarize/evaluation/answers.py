"""Answers to problems, as turns that cover the text."""

import operator
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.problem import (
    FORUM_TASKS,
    Problem,
    check_tiling,
    join_same_author,
    lines_of,
    turns_between,
    turns_from,
)
from diarize.errors import InputError
from diarize.methods.base import looks_like_labels
from diarize.models.changes import decide
from diarize.models.line_head import ANY_CHANGE
from diarize.models.model import Model
from diarize.models.presets import load_model
from diarize.network.threads import cuts_of
from diarize.results import Breaches, IntrusionCheck, Segmentation
from diarize.spans import Turn

Turns = tuple[Turn, ...]


def solve(problem: Problem, **options: Any) -> Turns:
    """Answer a problem with the public call for its task, or a forum task line by line."""
    from diarize import api

    if problem.task in FORUM_TASKS and "\n" not in problem.text and "\r" in problem.text.strip():
        raise InputError("its lines end in carriage returns alone: save it with line feeds")
    is_default = options.get("method", "default") == "default" and not options.get("annotator")
    if problem.task in FORUM_TASKS and is_default:
        model = load_model(options.setdefault("preset", "forum"), options.get("encoder"))
        if model.line_scorer:
            return by_line(problem, model, model.line_scorer.log_odds(lines_of(problem.text)))
    options["language"] = options.get("language") or problem.language
    if problem.task == "diarization":
        return as_turns(api.segment(problem.text, problem.n_authors, **options), problem)
    find = api.find_intrusions if problem.task == "intrusions" else api.find_breaches
    return as_turns(find(problem.text, **options), problem)


def by_line(problem: Problem, model: Model, log_odds: NDArray) -> Turns:
    """Answer a forum task, given the `log_odds` of a change between each two lines.

    Where the question is whether there is any change, most texts have none. So doubtful gaps do
    not add up to one, and a change may lie inside a line.
    """
    if problem.task == "changes" or (log_odds > 0).any():
        return turns_from(decide(log_odds), problem.text)
    borders = []
    if model.core and (regression := model.core.regressions.get(ANY_CHANGE)):
        cuts = cuts_of(model.core.network, problem.text)
        borders = [cuts.best] if cuts and regression.values(cuts.table)[0] > 0 else []
    return turns_between(borders, len(problem.text))


def around(intrusions: Iterable[tuple[int, int]], length: int) -> Turns:
    """Turns in which each intrusion has an author of its own, and author 0 has the rest."""
    turns, reached = [], 0
    for number, (start, end) in enumerate(sorted(intrusions), 1):
        turns += [Turn(reached, start, 0), Turn(start, end, number)]
        reached = end
    return tuple(turn for turn in [*turns, Turn(reached, length, 0)] if turn.start != turn.end)


def as_turns(answer: Any, problem: Problem) -> Turns:
    """Convert any form of answer that `evaluation.score` takes to turns."""
    length = len(problem.text)
    if isinstance(answer, IntrusionCheck):
        return around(((passage.start, passage.end) for passage in answer.candidates), length)
    if isinstance(answer, Breaches):
        return turns_between((breach.offset for breach in answer.breaches), length)
    if isinstance(answer, Segmentation):
        answer = [(segment.start, segment.end, segment.author) for segment in answer.segments]
    elif isinstance(answer, bool | np.bool_) and problem.task == "any-change":
        return turns_between([length // 2] if answer else [], length)
    try:
        items = list(answer)
        if all(isinstance(item, Integral | np.bool_) for item in items):
            return _from_numbers(items, problem)
        turns = sorted(Turn(*map(operator.index, item)) for item in items)
    except TypeError:
        raise InputError(
            f"an answer is a list of offsets or of (start, end, author), not {answer!r:.60}"
        ) from None
    check_tiling(turns, length)
    # An answer given sentence by sentence has no border between two by one author.
    return join_same_author(turns)


def _from_numbers(numbers: list[Any], problem: Problem) -> Turns:
    if numbers and problem.task == "changes" and set(numbers) <= {0, 1}:
        return turns_from(numbers, problem.text)
    if looks_like_labels(numbers):
        raise InputError(
            "the answer looks like a mask or labels: give the offsets of the borders, or "
            "(start, end, author) for each sentence"
        )
    return turns_between(map(int, numbers), len(problem.text))
