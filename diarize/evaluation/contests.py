"""The tasks as the bench sees them: their measures and their breakdowns."""

from dataclasses import asdict, replace

from diarize.datasets.lines import POOLED, tally
from diarize.datasets.problem import FORUM_TASKS, Problem, Task
from diarize.datasets.turns import author_sizes, borders_of, main_author
from diarize.evaluation.answers import Turns
from diarize.evaluation.bench import Contest
from diarize.evaluation.comparison import Measure, binned
from diarize.evaluation.metrics import score

_MEASURES: dict[Task, tuple[Measure, ...]] = {
    "intrusions": (
        Measure("macro_f", "Macro F"),
        Measure("macro_precision", "Macro P"),
        Measure("macro_recall", "Macro R"),
        Measure("micro_f", "Micro F"),
        Measure("plagdet", "Plagdet"),
        Measure("micro_precision", "Micro P", shown=False),
        Measure("micro_recall", "Micro R", shown=False),
        Measure("granularity", "Granularity", lower_is_better=True, on_failure=1, shown=False),
    ),
    "diarization": (
        Measure("bcubed_f", "BCubed F"),
        Measure("bcubed_precision", "BCubed P"),
        Measure("bcubed_recall", "BCubed R"),
    ),
    "breaches": (
        Measure("win_f", "WinF"),
        Measure("window_diff", "WindowDiff", lower_is_better=True, on_failure=1),
        Measure("win_precision", "WinP"),
        Measure("win_recall", "WinR"),
    ),
    "changes": (
        Measure("macro_f1", "Macro F1", pooled=POOLED["macro_f1"]),
        Measure("change_precision", "Change P", pooled=POOLED["change_precision"]),
        Measure("change_recall", "Change R", pooled=POOLED["change_recall"]),
    ),
    "any-change": (Measure("accuracy", "Accuracy"),),
}


def without_truth(problem: Problem) -> Problem:
    return replace(problem, truth=None, kind="", host="", seams=())


def _at_paragraph(text: str, border: int) -> bool:
    before, after = text[max(border - 100, 0) : border], text[border : border + 100]
    return "\n" in before[len(before.rstrip()) :] + after[: len(after) - len(after.lstrip())]


def _facets(problem: Problem) -> dict[str, str]:
    """The classes of Tables 6 and 7 in Stamatatos et al. (2016)."""
    truth = problem.truth or ()
    borders, sizes = borders_of(truth), author_sizes(truth)
    facets = {"words": binned(len(problem.text.split()), (0, 1000, 2000, 3000, 4000))}
    if problem.task in ("breaches", *FORUM_TASKS):
        facets["borders"] = binned(len(borders), (0, 1, 3, 6))
    else:
        facets["authors"] = binned(len(sizes), (1, 2, 5, 8))
    at_paragraphs = all(_at_paragraph(problem.text, border) for border in borders)
    facets["kind of border"] = ("paragraph" if at_paragraphs else "sentence") if borders else "none"
    if problem.task == "intrusions":
        share = 1 - sizes[main_author(truth)] / len(problem.text)
        facets["intruding text"] = binned(100 * share, (0, 10, 20), "%")
    return facets | ({"kind of splice": problem.kind} if problem.kind else {})


def _sampling_unit(problem: Problem) -> str:
    """Splices come in a handful of groups, one for each fold of authors."""
    return f"{problem.corpus}/{problem.host}" if problem.host else problem.group


def contest(task: Task) -> Contest[Problem, Turns]:
    plain: Contest[Problem, Turns] = Contest(
        _MEASURES[task], score, without_truth, _facets, asdict, _sampling_unit
    )
    return replace(plain, tally=tally) if task == "changes" else plain
