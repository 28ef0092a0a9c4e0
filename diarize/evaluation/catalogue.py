"""The measures by name, and those that each task reports unless others are chosen."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import rand_score

from diarize.datasets.lines import lines_of
from diarize.datasets.problem import Problem, Task
from diarize.datasets.turns import borders_of
from diarize.errors import InputError
from diarize.evaluation import metrics, segment_metrics
from diarize.evaluation.gap_metrics import POOLED, gap_counts
from diarize.evaluation.measure import Measure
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


def _on_ends(metric: Callable[..., float], problem: Problem, answer: Sequence[Turn]) -> float:
    both = (problem.truth or (), answer)
    return metric(*(run_edges(_turn_numbers(problem, turns))[1:].tolist() for turns in both))


def _rand_index(problem: Problem, answer: Sequence[Turn]) -> float:
    if problem.task != "diarization":
        return _on_ends(segment_metrics.rand_index, problem, answer)
    both = (problem.truth or (), answer)
    return rand_score(*([turns[n].author for n in _turn_numbers(problem, turns)] for turns in both))


def _n_units(problem: Problem) -> float:
    return len(_turn_numbers(problem, ()))


def _f1(key: str, margin: int) -> Measure:
    function = partial(_on_ends, partial(segment_metrics.f1_with_margin, margin=margin))
    return Measure(key, function, title=f"F1 (margin {margin})", on_failure=0)


def _score(key: str, title: str, function: Callable[..., float], **options: Any) -> Measure:
    return Measure(key, function, title=title, on_failure=0, **options)


def _error(
    key: str, title: str, function: Callable[..., float], worst: Any = 1, **options: Any
) -> Measure:
    return Measure(key, function, title=title, lower_is_better=True, on_failure=worst, **options)


def _plagiarism(field: str) -> Callable[..., float]:
    return lambda problem, answer: getattr(metrics.plagiarism(problem.truth, answer), field)


def _bcubed(field: str) -> Callable[..., float]:
    return lambda problem, answer: getattr(metrics.bcubed(problem.truth, answer), field)


def _windows(field: str) -> Callable[..., float]:
    return lambda problem, answer: getattr(
        metrics.windows(problem.text, borders_of(problem.truth), borders_of(answer)), field
    )


def _pooled(key: str, title: str) -> Measure:
    def of_one(problem: Problem, answer: Sequence[Turn]) -> float:
        return float(POOLED[key](np.array(gap_counts(problem, answer))))

    return _score(key, title, of_one, pooled=POOLED[key])


# PAN's measures. The first ranks the methods.
_USUAL: dict[Task, tuple[Measure, ...]] = {
    "intrusions": (
        _score("macro_f", "Macro F", _plagiarism("macro_f")),
        _score("macro_precision", "Macro P", _plagiarism("macro_precision")),
        _score("macro_recall", "Macro R", _plagiarism("macro_recall")),
        _score("micro_f", "Micro F", _plagiarism("micro_f")),
        _score("plagdet", "Plagdet", _plagiarism("plagdet")),
        _score("micro_precision", "Micro P", _plagiarism("micro_precision"), shown=False),
        _score("micro_recall", "Micro R", _plagiarism("micro_recall"), shown=False),
        _error("granularity", "Granularity", _plagiarism("granularity"), shown=False),
    ),
    "diarization": (
        _score("bcubed_f", "BCubed F", _bcubed("f")),
        _score("bcubed_precision", "BCubed P", _bcubed("precision")),
        _score("bcubed_recall", "BCubed R", _bcubed("recall")),
    ),
    "breaches": (
        _score("win_f", "WinF", _windows("win_f")),
        _error("window_diff", "WindowDiff", _windows("window_diff")),
        _score("win_precision", "WinP", _windows("win_precision")),
        _score("win_recall", "WinR", _windows("win_recall")),
    ),
    "changes": (
        _pooled("macro_f1", "Macro F1"),
        _pooled("change_precision", "Change P"),
        _pooled("change_recall", "Change R"),
    ),
    "any-change": (
        _score("accuracy", "Accuracy", lambda p, answer: (len(p.truth) > 1) == (len(answer) > 1)),
    ),
}
_FOR_EVERY_TASK = (
    *_USUAL["breaches"],
    _f1("f1", _MARGIN),
    _score("covering", "Covering", partial(_on_ends, segment_metrics.covering)),
    _error("pk", "Pk", partial(_on_ends, segment_metrics.pk)),
    _error("hausdorff", "Hausdorff", partial(_on_ends, segment_metrics.hausdorff), _n_units),
    _score("rand_index", "Rand index", _rand_index),
)
# It needs to know which author returns.
_DER = _error("der", "DER", lambda p, answer: metrics.diarization_error_rate(p.truth, answer))


def measures_for(task: Task, chosen: Metrics | None = None) -> tuple[Measure, ...]:
    """The measures that `metrics=` stands for."""
    if chosen is None:
        return _USUAL[task]
    if isinstance(chosen, Mapping):
        measures = [replace(_measure(m, task), key=str(k), title="") for k, m in chosen.items()]
    else:
        is_several = isinstance(chosen, Iterable) and not isinstance(chosen, str)
        listed: Any = chosen if is_several else [chosen]
        measures = [_measure(one, task) for one in listed]
    keys = [measure.key for measure in measures]
    if not keys:
        raise InputError("metrics must name at least one measure")
    for key in keys:
        if keys.count(key) > 1 or key in _RESERVED:
            raise InputError(f"the name {key} is taken: pass a dict from names to measures")
    return tuple(measures)


def _measure(metric: object, task: Task) -> Measure:
    if isinstance(metric, Measure) and callable(metric.function):
        return metric
    if callable(metric):
        return Measure(getattr(metric, "__name__", "own").strip("<>"), metric)
    if isinstance(metric, str) and (match := _F1_AT.fullmatch(metric)):
        return _f1(metric, int(match[1]))
    own = (*_USUAL[task], _DER) if task == "diarization" else _USUAL[task]
    known = {measure.key: measure for measure in (*own, *_FOR_EVERY_TASK)}
    if not isinstance(metric, str) or metric not in known:
        raise InputError(
            f"the task {task} has no measure {metric!r:.60}: choose from {', '.join(known)}, "
            "f1@MARGIN, or a function of a problem and an answer"
        )
    return replace(known[metric], shown=True)
