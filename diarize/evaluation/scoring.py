"""Scoring answers to problems: one at a time, and on the bench."""

import math
import operator
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from numbers import Integral
from typing import Any

from diarize.datasets.pan import check_task
from diarize.datasets.problem import FORUM_TASKS, Problem, Task
from diarize.datasets.turns import author_sizes, borders_of, check_tiling, main_author
from diarize.errors import InputError
from diarize.evaluation.answers import Turns, as_turns
from diarize.evaluation.bench import Scoring
from diarize.evaluation.catalogue import Metrics, measures_for
from diarize.evaluation.comparison import binned
from diarize.evaluation.gap_metrics import gap_counts
from diarize.evaluation.measure import Measure, MeasureError
from diarize.spans import Turn


def score(problem: Problem, answer: Any, metrics: Metrics | None = None) -> dict[str, float]:
    """Score one answer.

    Args:
        problem: A problem with its truth.
        answer: The character offsets of borders; `(start, end, author)` triples that cover the
            text; or a result of `segment`, `find_intrusions` or `find_breaches`. For the task
            changes also a 0 or 1 for each gap between lines, and for any-change True or False.
        metrics: Names such as "f1", "f1@2", "covering", "pk", "hausdorff", "rand_index" and "der";
            functions of a problem and the answer's turns; `Measure`s; or a dict from names to
            those. By default, PAN's measures for the task.

    Returns:
        The value of each measure, by its name.

    Raises:
        InputError: The truth or the answer does not fit the text, or a measure is unknown.

    Examples:
        >>> problem = diarize.evaluation.load("sample")[0]
        >>> borders = [turn.start for turn in problem.truth[1:]]
        >>> diarize.evaluation.score(problem, borders, ["win_f", "covering", "pk"])
        {'win_f': 1.0, 'covering': 1.0, 'pk': 0.0}
    """
    problem = checked_problem(problem)
    if getattr(answer, "text", None) not in (None, problem.text):
        raise InputError(f"the result was made from another text than that of {problem.name}")
    return _scores(measures_for(problem.task, metrics), problem, as_turns(answer, problem))


def checked_problem(problem: object) -> Problem:
    """The problem with its truth as a tuple of turns. Raises where it cannot be scored."""
    if not isinstance(problem, Problem):
        raise InputError(f"expected a Problem, as evaluation.load gives, not {problem!r:.60}")
    name, count = problem.name, problem.n_authors
    if not (isinstance(name, str) and isinstance(problem.text, str) and problem.task):
        raise InputError(f"the problem {name!r:.60} needs strings as its name, text and task")
    check_task(problem.task)
    if count is not None and not (isinstance(count, Integral) and count > 0):
        raise InputError(f"n_authors of {name} must be a whole number of 1 or more, or None")
    if problem.truth is None:
        raise InputError(f"{name} has no truth to score against")
    try:
        truth = tuple(Turn(*map(operator.index, turn)) for turn in problem.truth)
        check_tiling(truth, len(problem.text) or 1)
    except TypeError:
        raise InputError(
            f"the truth of {name} must be turns (start, end, author) of whole numbers that cover "
            f"its text, not {problem.truth!r:.60}"
        ) from None
    except InputError as error:
        raise InputError(f"the truth of {name} does not fit its text: {error}") from error
    return replace(problem, truth=truth, seams=tuple(problem.seams))


def scoring_for(task: Task, metrics: Metrics | None = None) -> Scoring[Problem, Turns]:
    measures = measures_for(task, metrics)
    scoring = Scoring(measures, _scores, _without_truth, _categories, asdict, _sampling_unit)
    return replace(scoring, counts=gap_counts) if task == "changes" else scoring


def _scores(measures: Sequence[Measure], problem: Problem, answer: Turns) -> dict[str, float]:
    check_tiling(answer, len(problem.text))
    return {measure.key: _value(measure, problem, answer) for measure in measures}


def _value(measure: Measure, problem: Problem, answer: Turns) -> float:
    assert measure.function is not None
    failed = partial("the measure {} failed on {}: {}".format, measure.key, problem.name)
    try:
        value = float(measure.function(problem, answer))
    except InputError:
        raise
    except Exception as error:
        raise MeasureError(failed(f"{type(error).__name__}: {error}")) from error
    if not math.isfinite(value):
        raise MeasureError(failed(f"it gave {value}"))
    return value


def _without_truth(problem: Problem) -> Problem:
    return replace(problem, truth=None, kind="", host="", seams=())


def _at_paragraph(text: str, border: int) -> bool:
    before, after = text[max(border - 100, 0) : border], text[border : border + 100]
    return "\n" in before[len(before.rstrip()) :] + after[: len(after) - len(after.lstrip())]


def _categories(problem: Problem) -> dict[str, str]:
    """Those of Tables 6 and 7 in Stamatatos et al. (2016), the kind of splice, and the folder."""
    truth = problem.truth or ()
    borders, sizes = borders_of(truth), author_sizes(truth)
    found = {"words": binned(len(problem.text.split()), (0, 1000, 2000, 3000, 4000))}
    if problem.task in ("breaches", *FORUM_TASKS):
        found["borders"] = binned(len(borders), (0, 1, 3, 6))
    else:
        found["authors"] = binned(len(sizes), (1, 2, 5, 8))
    at_paragraphs = all(_at_paragraph(problem.text, border) for border in borders)
    found["kind of border"] = ("paragraph" if at_paragraphs else "sentence") if borders else "none"
    if problem.task == "intrusions":
        share = 1 - sizes[main_author(truth)] / len(problem.text)
        found["intruding text"] = binned(100 * share, (0, 10, 20), "%")
    found |= {"kind of splice": problem.kind, "folder": problem.name.rpartition("/")[0]}
    return {name: category for name, category in found.items() if category}


def _sampling_unit(problem: Problem) -> str:
    """Splices come in a handful of groups, one for each fold of authors."""
    return f"{problem.corpus}/{problem.host}" if problem.host else problem.group
