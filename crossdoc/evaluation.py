"""The measures of PAN's author clustering task, and methods ranked by them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from crossdoc.api import analyse_texts
from crossdoc.methods import METHODS, check
from crossdoc.methods.baselines import random_answer
from diarize.datasets.loading import data_folder
from diarize.datasets.pan_clustering import (
    ClusteringProblem,
    read_labels,
    read_problems,
    read_ranking,
)
from diarize.datasets.sample import SAMPLE_CORPUS, SAMPLE_NOTE, sample_collections
from diarize.errors import InputError
from diarize.evaluation.bench import Entrant, Scoring, check_whole_number, run_bench
from diarize.evaluation.comparison import Comparison, binned
from diarize.evaluation.entrants import IMPORTABLE, imported
from diarize.evaluation.measure import Measure
from diarize.evaluation.tuning import BUDGET, with_tuning
from diarize.files import PathLike
from diarize.models.seen import has_seen

__all__ = ["Answer", "ClusteringProblem", "compare", "load", "score"]

NAMES = ("pan16-clustering", "pan17-clustering")
_RANDOM_DRAWS = 50
_SHORT_WORDS = 200
_MEASURES = (
    Measure("bcubed_f", title="BCubed F"),
    Measure("bcubed_precision", title="Precision"),
    Measure("bcubed_recall", title="Recall"),
    Measure("average_precision", title="MAP"),
    Measure("r_precision", title="R-precision"),
    Measure("precision_at_10", title="P@10"),
)


class Answer(NamedTuple):
    """What a method of yours returns.

    Attributes:
        labels: An author's number for each text.
        links: `(first, second, score)` for any pairs of texts, by index. Higher is likelier.
    """

    labels: Sequence[int]
    links: Sequence[tuple[int, int, float]] = ()


def load(name_or_folder: PathLike) -> list[ClusteringProblem]:
    """Read a set of clustering problems with their truths.

    Args:
        name_or_folder: "sample", a small model-written set that ships with the package; an
            unpacked folder in PAN's format; or "pan16-clustering" or "pan17-clustering", which
            are folders under `$DIARIZE_DATA`.

    Raises:
        InputError: The set is missing, or one of its files cannot be used.
    """
    if os.path.isdir(name_or_folder):
        return read_problems(name_or_folder)
    if name_or_folder == "sample":
        return sample_collections()
    folder = data_folder() / name_or_folder if name_or_folder in NAMES else name_or_folder
    if not os.path.isdir(folder):
        raise InputError(
            f"{folder} is no folder with an info.json. Get PAN's sets at https://pan.webis.de and "
            "unpack them, or try things out on the set sample"
        )
    return read_problems(folder)


def score(truth: Sequence[int], answer: Answer) -> dict[str, float]:
    """Score one answer by the measures of PAN 2016.

    A link counts once, at its best rank, and ties keep their order. With no true link, the
    measures of the ranking are 0.

    Args:
        truth: The true author's number for each text.
        answer: The groups and the links that a method gave.

    Returns:
        BCubed F, precision and recall, average precision, R-precision and precision at 10.

    Raises:
        InputError: The answer does not fit the truth.

    Examples:
        >>> from crossdoc.evaluation import Answer, score
        >>> score([0, 0, 1], Answer([5, 5, 7]))["bcubed_f"]
        1.0
    """
    if not len(truth) or len(answer.labels) != len(truth):
        raise InputError(f"the answer has {len(answer.labels)} labels for {len(truth)} texts")
    true, given = (np.unique(labels, return_inverse=True)[1] for labels in (truth, answer.labels))
    _, cell, shared = np.unique(true * len(true) + given, return_inverse=True, return_counts=True)
    sizes = np.bincount(true)
    precision = float(np.mean(shared[cell] / np.bincount(given)[given]))
    recall = float(np.mean(shared[cell] / sizes[true]))
    ranked = sorted(answer.links, key=lambda link: -link[2])
    pairs = dict.fromkeys((min(a, b), max(a, b)) for a, b, _ in ranked if a != b)
    if not all(a >= 0 and b < len(true) for a, b in pairs):
        raise InputError("a link names a text that the problem does not have")
    hits = np.array([true[a] == true[b] for a, b in pairs], dtype=bool)
    wanted = max(int(sizes @ (sizes - 1)) // 2, 1)
    return {
        "bcubed_f": 2 * precision * recall / (precision + recall),
        "bcubed_precision": precision,
        "bcubed_recall": recall,
        "average_precision": float((hits.cumsum() / np.arange(1, len(hits) + 1)) @ hits / wanted),
        "r_precision": float(hits[:wanted].sum() / wanted),
        "precision_at_10": float(hits[:10].sum() / 10),
    }


def solve(problem: ClusteringProblem, **options: Any) -> Answer:
    """The links of `rank_links`, and the best guess at the groups.

    PAN scores a missed group like a false one, so groups are not tested as those of `cluster` are.
    Short texts have no words to spare, so in those the default method reads quotations too.
    """
    bounds = 1, len(problem.texts)
    options["language"] = options.get("language") or problem.language
    words = np.median([len(text.split()) for text in problem.texts])
    if options.get("method", "default") == "default" and words < _SHORT_WORDS:
        options.setdefault("quotations", "keep")
    analysis = analyse_texts(problem.texts, bounds, names=problem.documents, **options)
    links = [(link.first, link.second, link.probability) for link in analysis.ranking().links]
    return Answer(analysis.clustering(*bounds, None).labels, links)


def read_answer(folder: PathLike, problem: ClusteringProblem) -> Answer:
    own = Path(folder, problem.name)
    return Answer(read_labels(own, problem.documents), read_ranking(own, problem.documents))


def _mean_score(
    _: object, problem: ClusteringProblem, answers: Answer | list[Answer]
) -> dict[str, float]:
    if not isinstance(answers, Answer | list):
        raise InputError("a method must return an Answer")
    listed = answers if isinstance(answers, list) else [answers]
    scores = [score(problem.truth or (), answer) for answer in listed]
    return {key: fmean(found[key] for found in scores) for key in scores[0]}


def _categories(problem: ClusteringProblem) -> dict[str, str]:
    authors = np.unique(problem.truth or (), return_counts=True)[1]
    alone = binned(100 * (authors == 1).sum() / len(problem.texts), (0, 10, 40, 70), "%")
    found = {"language": problem.language, "genre": problem.genre, "share of singletons": alone}
    return {name: value for name, value in found.items() if value}


_SCORING: Scoring[ClusteringProblem, Any] = Scoring(
    _MEASURES,
    _mean_score,
    without_truth=lambda problem: replace(problem, truth=None),
    categories=_categories,
    content=lambda problem: [problem.texts, problem.truth],
)


def _random(problem: ClusteringProblem) -> list[Answer]:
    size = len(problem.texts)
    draws = (random_answer(size, 1, size, seed) for seed in range(_RANDOM_DRAWS))
    return [Answer(labels.tolist(), list(zip(*pairs, strict=True))) for labels, pairs in draws]


def _resolve(
    method: Any, models: PathLike | None, problems: Sequence[ClusteringProblem]
) -> Entrant[ClusteringProblem, Any]:
    if isinstance(method, str) and IMPORTABLE.fullmatch(method) and not os.path.exists(method):
        method = imported(method)
    if isinstance(method, Entrant):
        return method
    if callable(method):
        return Entrant(method)
    if method == "random":
        return Entrant(_random, notes=(f"the mean of {_RANDOM_DRAWS} draws.",), timed=False)
    if method not in ("default", *METHODS) and os.path.isdir(str(method)):
        return Entrant(partial(read_answer, method), description="stored answers", timed=False)
    check(method, 0)

    def answer(problem: ClusteringProblem) -> Answer:
        preset = Path(models, f"{problem.group}.model") if models else "prose"
        return solve(problem, method=method, preset=preset)

    description = METHODS[method].description if method in METHODS else "The linking model."
    texts = (text for problem in problems for text in problem.texts)
    is_seen = method in ("default", "zmiycharov") and not models and has_seen("prose", texts)
    notes = (description,) if method in METHODS else ()
    return Entrant(answer, description=description, notes=notes, seen_test_texts=is_seen)


def compare(
    methods: Mapping[str, Any] | Iterable[str],
    problems: Iterable[ClusteringProblem] | PathLike,
    *,
    models: PathLike | None = None,
    seed: int = 0,
    progress: Callable[[str, int, int], object] | None = None,
) -> Comparison:
    """Rank methods on clustering problems. A method that trains leaves a whole group out.

    Args:
        methods: A list of methods, or a dict from labels to methods. A method is a name that
            `method=` takes, a folder of answers, a function from a problem to an `Answer`, a
            `diarize.evaluation.Entrant`, or "module:name" for one of these.
        problems: Problems with their truths, or a name or path that `load` takes.
        models: A folder with a linking model `GROUP.model` for each group of problems, trained
            without that group.
        seed: Decides the resampling.
        progress: Called with a method's label, how many problems it has done, and their total.

    Raises:
        InputError: A method, a problem or an option cannot be used.

    Examples:
        >>> from crossdoc.evaluation import compare
        >>> compare(["singleton"], "sample")["singleton"].estimates["bcubed_precision"].mean
        1.0
    """
    check_whole_number("seed", seed, 0)
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        raise InputError("methods must be a list, or a dict from labels to methods")
    labelled = methods if isinstance(methods, Mapping) else {str(m): m for m in methods}
    cases = load(problems) if isinstance(problems, str | os.PathLike) else list(problems)
    if not all(isinstance(case, ClusteringProblem) and case.truth for case in cases):
        raise InputError("problems must be ClusteringProblem objects with their truths")
    for case in cases:
        if np.shape(case.truth or ()) != (len(case.texts),):
            raise InputError(f"the truth of {case.name} must be one author's number for each text")
    resolved = {
        label: with_tuning(_resolve(method, models, cases), _SCORING, BUDGET, seed)
        for label, method in labelled.items()
    }
    return run_bench(
        resolved,
        cases,
        _SCORING,
        # One fold for each group.
        folds=max(len(cases), 2),
        seed=seed,
        options={"task": "clustering", "held_out_models": bool(models), "budget": BUDGET},
        notes=[SAMPLE_NOTE] if any(case.genre == SAMPLE_CORPUS for case in cases) else [],
        progress=progress,
    )
