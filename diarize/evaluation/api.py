"""The public calls that rank methods, on one set of problems or on several."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from diarize.datasets.loading import load as load
from diarize.datasets.problem import Problem as Problem
from diarize.datasets.sample import SAMPLE_CORPUS, SAMPLE_NOTE
from diarize.errors import InputError
from diarize.evaluation.bench import check_whole_number, run_bench
from diarize.evaluation.comparison import Comparison
from diarize.evaluation.entrants import Resolver, Tuner, preset_for
from diarize.evaluation.multiset import MultiSetComparison
from diarize.evaluation.scoring import Metrics, checked_problem, measures_for, scoring_for
from diarize.evaluation.tuning import BUDGET
from diarize.files import PathLike
from diarize.models.encoders import EncoderChoice
from diarize.models.presets import PRESETS
from diarize.options import Progress
from diarize.spans import Turn as Turn
from diarize.text.annotation import resolve_annotator
from diarize.text.language import detect_language, language_code

Methods = Mapping[str, Any] | Iterable[Any]
Problems = Iterable[Problem] | PathLike


def compare(
    methods: Methods,
    problems: Problems,
    *,
    metrics: Metrics | None = None,
    folds: int = 5,
    budget: int = BUDGET,
    seed: int = 0,
    annotator: object = None,
    encoder: EncoderChoice = None,
    progress: Progress | None = None,
) -> Comparison:
    """Rank methods, training or tuning those that need it on other folds than they answer.

    Args:
        methods: A list of methods, or a dict from labels to methods. A method is "default"; a
            name in `methods.NAMES`; a preset or model, used as it is; a folder of answers; what
            `methods.from_changepoints` takes or makes; a function from a `Problem` to an answer,
            as `score` takes one; an `Entrant`; or "module:name" for one of these.
        problems: Labelled problems of one task, or a name or path that `load` takes.
        metrics: The measures, as for `score`. The first ranks the methods, and tuning optimises
            it. By default, PAN's for the task.
        folds: The number of folds. Problems of one group stay in one fold.
        budget: The most settings that any method may try in a fold.
        seed: Decides the folds, the resampling, and what is drawn in training and tuning.
        annotator: "stanza" or a folder of its models, for the methods that use syntax.
        encoder: "neural" or the folder of a copy of its transformer, for "default" and presets.
        progress: Called with a method's label, how many problems it has done, and their total.

    Returns:
        The table. A method that fails on a problem gets the worst score there.

    Raises:
        InputError: A method, a problem, its truth, a measure or an option cannot be used.

    Examples:
        >>> table = diarize.evaluation.compare(["no-border", "pelt+relational"], "sample")
        >>> [(row.method, row.tuned) for row in table.rows]
        [('pelt+relational', True), ('no-border', False)]
    """
    labelled = _by_label(methods)
    if encoder is not None and not any(m in ("default", *PRESETS) for m in labelled.values()):
        raise InputError("an encoder serves the default method and the presets, and none is named")
    for name, value, least in (("folds", folds, 2), ("budget", budget, 2), ("seed", seed, 0)):
        check_whole_number(name, value, least)
    cases = _checked_problems(problems)
    task = cases[0].task
    scoring = scoring_for(task, metrics)
    language = language_code(cases[0].language or detect_language(cases[0].text))
    tagger = resolve_annotator(annotator, language)
    tuner = Tuner(preset_for(cases), annotator, seed, int(budget), scoring.measures)
    # Loads the sentence splitter, whose time would otherwise go to the first method.
    with suppress(InputError):
        tuner.inputs_for(cases[0])
    resolver = Resolver(cases, folds, tuner, tagger, encoder)
    options: dict[str, Any] = {"task": task, "preset": tuner.preset}
    options |= {"annotator": tagger and tagger.name}
    options |= {"metrics": [measure.key for measure in scoring.measures], "budget": int(budget)}
    options |= {} if encoder is None else {"encoder": os.fspath(encoder)}
    return run_bench(
        {label: resolver.resolve(method) for label, method in labelled.items()},
        cases,
        scoring,
        folds=folds,
        seed=seed,
        options=options,
        notes=[SAMPLE_NOTE] if any(case.corpus == SAMPLE_CORPUS for case in cases) else [],
        progress=progress,
    )


def compare_sets(
    methods: Methods, sets: Mapping[str, Problems] | Iterable[PathLike], **options: Any
) -> MultiSetComparison:
    """Compare methods on each of several sets, and give their mean ranks.

    Args:
        methods: As for `compare`. They are trained and tuned within each set.
        sets: Two or more names or paths that `load` takes, or a dict from names to problems.
            The sets may be of different tasks.
        **options: The keyword arguments of `compare`.

    Raises:
        InputError: As for `compare`. All sets are read and checked before any method runs.

    Examples:
        >>> sets = ["sample-b", "sample-c"]
        >>> diarize.evaluation.compare_sets(["no-border", "pelt+relational"], sets).mean_ranks
        {'pelt+relational': 1.0, 'no-border': 2.0}
    """
    if not isinstance(sets, Mapping):
        names = list(sets) if isinstance(sets, Iterable) and not isinstance(sets, str) else []
        are_names = all(isinstance(name, str | os.PathLike) for name in names)
        sets = {os.fspath(name): name for name in names} if are_names else {}
    if len(sets) < 2:
        raise InputError("sets must be two or more names, or a dict from names to problems")
    labelled, checked = (
        _by_label(methods),
        {str(name): _checked_problems(own) for name, own in sets.items()},
    )
    for cases in checked.values():
        measures_for(cases[0].task, options.get("metrics"))
    return MultiSetComparison({n: compare(labelled, own, **options) for n, own in checked.items()})


def _by_label(methods: Any) -> dict[str, Any]:
    if isinstance(methods, Mapping):
        return {str(label): method for label, method in methods.items()}
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        raise InputError("methods must be a list, or a dict from labels to methods")
    labelled = {}
    for method in methods:
        if isinstance(method, str | os.PathLike):
            label = os.fspath(method)
        else:
            named = getattr(method, "search", method)
            label = getattr(named, "__name__", type(named).__name__)
        if label in labelled:
            raise InputError(f"two methods are called {label}: pass a dict from labels to methods")
        labelled[label] = method
    return labelled


def _checked_problems(problems: Any) -> list[Problem]:
    if isinstance(problems, str | os.PathLike):
        problems = load(problems)
    given = list(problems) if isinstance(problems, Iterable) else []
    if not given or not all(isinstance(case, Problem) for case in given):
        raise InputError(
            "problems must be one or more Problem objects, as evaluation.load gives; for several "
            "sets, use compare_sets"
        )
    cases = [checked_problem(case) for case in given]
    if len(tasks := sorted({case.task for case in cases})) > 1:
        raise InputError(
            f"the problems mix tasks ({', '.join(tasks)}): choose one with load(..., task=...)"
        )
    name, times = Counter(case.name for case in cases).most_common(1)[0]
    if times > 1:
        raise InputError(f"{times} problems are called {name}: give each a name of its own")
    return cases
