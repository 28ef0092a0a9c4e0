"""Scoring answers to problems: the measures of each task by name, and `score`."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import lru_cache, partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import rand_score

from diarize.datasets.pan import check_task
from diarize.datasets.problem import (
    FORUM_TASKS,
    Problem,
    Task,
    author_sizes,
    borders_of,
    check_tiling,
    lines_of,
    main_author,
)
from diarize.errors import InputError
from diarize.evaluation import metrics as formulas
from diarize.evaluation.answers import Turns, as_turns
from diarize.evaluation.bench import Scoring
from diarize.evaluation.comparison import binned
from diarize.evaluation.measure import Measure, MeasureError
from diarize.evaluation.metrics import POOLED, gap_counts
from diarize.pipeline.offsets import run_edges
from diarize.spans import Turn
from diarize.text.document import prepare

Metric = str | Measure | Callable[[Problem, tuple[Turn, ...]], float]
Metrics = Metric | Iterable[Metric] | Mapping[str, Metric]

# In sentences. The Turing Change Point benchmark uses five time steps.
_MARGIN = 5
_F1_AT = re.compile(r"f1@([0-9]{1,6})")
# The other columns of a comparison's records.
_RESERVED = ("method", "document", "group", "seconds", "failure", "failures", "p_value", "tuned")


@lru_cache(maxsize=4096)
def _unit_middles(text: str, language: str | None, by_line: bool) -> NDArray:
    if by_line:
        sizes = np.array([len(line) + 1 for line in lines_of(text)])
        return np.cumsum(sizes) - sizes / 2 - 0.5
    sentences = prepare(text, language=language, prose_only=False).sentences
    return np.array([(start + end) / 2 for start, end in sentences] or [0])


def _turn_numbers(problem: Problem, turns: Sequence[Turn]) -> NDArray[np.int64]:
    """The turn that holds the middle of each sentence or, in the task changes, of each line."""
    middles = _unit_middles(problem.text, problem.language, problem.task == "changes")
    return np.searchsorted(borders_of(turns), middles, side="right")


def _on_segment_ends(
    metric: Callable[..., float], problem: Problem, answer: Sequence[Turn]
) -> float:
    both = (problem.truth or (), answer)
    return metric(*(run_edges(_turn_numbers(problem, turns))[1:].tolist() for turns in both))


def _rand_index(problem: Problem, answer: Sequence[Turn]) -> float:
    if problem.task != "diarization":
        return _on_segment_ends(formulas.rand_index, problem, answer)
    both = (problem.truth or (), answer)
    return rand_score(*([turns[n].author for n in _turn_numbers(problem, turns)] for turns in both))


def _n_units(problem: Problem) -> float:
    return len(_turn_numbers(problem, ()))


def _f1(key: str, margin: int) -> Measure:
    function = partial(_on_segment_ends, partial(formulas.f1_with_margin, margin=margin))
    return Measure(key, function, title=f"F1 (margin {margin})", on_failure=0)


def _higher_better(key: str, title: str, function: Callable[..., float], **options: Any) -> Measure:
    return Measure(key, function, title=title, on_failure=0, **options)


def _lower_better(
    key: str, title: str, function: Callable[..., float], worst: Any = 1, **options: Any
) -> Measure:
    return Measure(key, function, title=title, lower_is_better=True, on_failure=worst, **options)


def _plagiarism(field: str) -> Callable[..., float]:
    return lambda problem, answer: getattr(formulas.plagiarism(problem.truth, answer), field)


def _bcubed(field: str) -> Callable[..., float]:
    return lambda problem, answer: getattr(formulas.bcubed(problem.truth, answer), field)


def _windows(field: str) -> Callable[..., float]:
    return lambda problem, answer: getattr(
        formulas.windows(problem.text, borders_of(problem.truth), borders_of(answer)), field
    )


def _pooled(key: str, title: str) -> Measure:
    def of_one(problem: Problem, answer: Sequence[Turn]) -> float:
        return float(POOLED[key](np.array(gap_counts(problem, answer))))

    return _higher_better(key, title, of_one, pooled=POOLED[key])


# PAN's measures. The first ranks the methods.
_DEFAULT_MEASURES: dict[Task, tuple[Measure, ...]] = {
    "intrusions": (
        _higher_better("macro_f", "Macro F", _plagiarism("macro_f")),
        _higher_better("macro_precision", "Macro P", _plagiarism("macro_precision")),
        _higher_better("macro_recall", "Macro R", _plagiarism("macro_recall")),
        _higher_better("micro_f", "Micro F", _plagiarism("micro_f")),
        _higher_better("plagdet", "Plagdet", _plagiarism("plagdet")),
        _higher_better("micro_precision", "Micro P", _plagiarism("micro_precision"), shown=False),
        _higher_better("micro_recall", "Micro R", _plagiarism("micro_recall"), shown=False),
        _lower_better("granularity", "Granularity", _plagiarism("granularity"), shown=False),
    ),
    "diarization": (
        _higher_better("bcubed_f", "BCubed F", _bcubed("f")),
        _higher_better("bcubed_precision", "BCubed P", _bcubed("precision")),
        _higher_better("bcubed_recall", "BCubed R", _bcubed("recall")),
    ),
    "breaches": (
        _higher_better("win_f", "WinF", _windows("win_f")),
        _lower_better("window_diff", "WindowDiff", _windows("window_diff")),
        _higher_better("win_precision", "WinP", _windows("win_precision")),
        _higher_better("win_recall", "WinR", _windows("win_recall")),
    ),
    "changes": (
        _pooled("macro_f1", "Macro F1"),
        _pooled("change_precision", "Change P"),
        _pooled("change_recall", "Change R"),
    ),
    "any-change": (
        _higher_better(
            "accuracy", "Accuracy", lambda p, answer: (len(p.truth) > 1) == (len(answer) > 1)
        ),
    ),
}
_FOR_EVERY_TASK = (
    *_DEFAULT_MEASURES["breaches"],
    _f1("f1", _MARGIN),
    _higher_better("covering", "Covering", partial(_on_segment_ends, formulas.covering)),
    _lower_better("pk", "Pk", partial(_on_segment_ends, formulas.pk)),
    _lower_better(
        "hausdorff", "Hausdorff", partial(_on_segment_ends, formulas.hausdorff), _n_units
    ),
    _higher_better("rand_index", "Rand index", _rand_index),
)
# DER needs the authors' identities, which only the task diarization has.
_DER = _lower_better(
    "der", "DER", lambda p, answer: formulas.diarization_error_rate(p.truth, answer)
)


def measures_for(task: Task, chosen: Metrics | None = None) -> tuple[Measure, ...]:
    """The measures that `metrics=` stands for."""
    if chosen is None:
        return _DEFAULT_MEASURES[task]
    if isinstance(chosen, Mapping):
        measures = [
            replace(_resolve_measure(m, task), key=str(k), title="") for k, m in chosen.items()
        ]
    else:
        is_several = isinstance(chosen, Iterable) and not isinstance(chosen, str)
        listed: Any = chosen if is_several else [chosen]
        measures = [_resolve_measure(one, task) for one in listed]
    keys = [measure.key for measure in measures]
    if not keys:
        raise InputError("metrics must name at least one measure")
    for key in keys:
        if keys.count(key) > 1 or key in _RESERVED:
            raise InputError(f"the name {key} is taken: pass a dict from names to measures")
    return tuple(measures)


def _resolve_measure(metric: object, task: Task) -> Measure:
    if isinstance(metric, Measure) and callable(metric.function):
        return metric
    if callable(metric):
        return Measure(getattr(metric, "__name__", "own").strip("<>"), metric)
    if isinstance(metric, str) and (match := _F1_AT.fullmatch(metric)):
        return _f1(metric, int(match[1]))
    own = (*_DEFAULT_MEASURES[task], _DER) if task == "diarization" else _DEFAULT_MEASURES[task]
    known = {measure.key: measure for measure in (*own, *_FOR_EVERY_TASK)}
    if not isinstance(metric, str) or metric not in known:
        raise InputError(
            f"the task {task} has no measure {metric!r:.60}: choose from {', '.join(known)}, "
            "f1@MARGIN, or a function of a problem and an answer"
        )
    return replace(known[metric], shown=True)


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
    """A problem's category in each breakdown, after Tables 6 and 7 of Stamatatos et al. (2016)."""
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
    """The unit to resample: for a splice its host, since splices have only one group a fold."""
    return f"{problem.corpus}/{problem.host}" if problem.host else problem.group
