"""Answers to problems, as turns that cover the text."""

import operator
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from numpy.typing import NDArray

from diarize.datasets.lines import lines_of, turns_from
from diarize.datasets.problem import FORUM_TASKS, Problem
from diarize.datasets.turns import check_tiling, turns_between
from diarize.errors import InputError
from diarize.models.changes import decide, decide_any
from diarize.models.presets import load_model
from diarize.results import Breaches, IntrusionCheck, Segmentation
from diarize.spans import Turn

Turns = tuple[Turn, ...]


def solve(problem: Problem, **options: Any) -> Turns:
    """Answer through the public calls, which take the options; forum tasks line by line."""
    from diarize import api

    if problem.task in FORUM_TASKS and "\n" not in problem.text and "\r" in problem.text.strip():
        raise InputError("its lines end in carriage returns alone: save it with line feeds")
    is_default = options.get("method", "default") == "default" and not options.get("annotator")
    if problem.task in FORUM_TASKS and is_default:
        model = load_model(options.setdefault("preset", "forum"), options.get("encoder"))
        if model.line_scorer:
            return by_line(problem, model.line_scorer.log_odds(lines_of(problem.text)))
    options["language"] = options.get("language") or problem.language
    if problem.task == "diarization":
        return as_turns(api.segment(problem.text, problem.n_authors, **options), problem)
    find = api.find_intrusions if problem.task == "intrusions" else api.find_breaches
    return as_turns(find(problem.text, **options), problem)


def by_line(problem: Problem, log_odds: NDArray) -> Turns:
    changes = decide(log_odds) if problem.task == "changes" else decide_any(log_odds)
    return turns_from(changes, problem.text)


def around(intrusions: Iterable[tuple[int, int]], length: int) -> Turns:
    """Author 0 wrote all but the spans, each of which has an author of its own."""
    turns, reached = [], 0
    for number, (start, end) in enumerate(sorted(intrusions), 1):
        turns += [Turn(reached, start, 0), Turn(start, end, number)]
        reached = end
    return tuple(turn for turn in [*turns, Turn(reached, length, 0)] if turn.start != turn.end)


def as_turns(answer: Any, problem: Problem) -> Turns:
    """From a result of the public calls, offsets of borders, or (start, end, author) triples."""
    length = len(problem.text)
    if isinstance(answer, IntrusionCheck):
        return around(((passage.start, passage.end) for passage in answer.candidates), length)
    if isinstance(answer, Breaches):
        answer = [breach.offset for breach in answer.breaches]
    elif isinstance(answer, Segmentation):
        answer = [(segment.start, segment.end, segment.author) for segment in answer.segments]
    try:
        items = list(answer)
        if all(isinstance(item, Integral) for item in items):
            return turns_between(map(int, items), length)
        turns = sorted(Turn(*map(operator.index, item)) for item in items)
    except TypeError:
        raise InputError(
            f"an answer is a list of offsets or of (start, end, author), not {answer!r:.60}"
        ) from None
    check_tiling(turns, length)
    # An answer given sentence by sentence has no border between two by one author.
    joined = turns[:1]
    for turn in turns[1:]:
        if turn.author == joined[-1].author:
            turn = turn._replace(start=joined.pop().start)
        joined.append(turn)
    return tuple(joined)
