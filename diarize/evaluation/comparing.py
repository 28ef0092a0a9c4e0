"""Ranking methods on problems of one task."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from diarize.datasets.loading import load as load
from diarize.datasets.problem import Problem as Problem
from diarize.datasets.turns import check_tiling
from diarize.errors import InputError
from diarize.evaluation.bench import run_bench
from diarize.evaluation.comparison import Comparison
from diarize.evaluation.contests import contest
from diarize.evaluation.entrants import entrant_for
from diarize.evaluation.tuning import Tuner, preset_for
from diarize.files import PathLike
from diarize.models.encoders import EncoderChoice
from diarize.models.presets import PRESETS
from diarize.options import Progress
from diarize.spans import Turn as Turn
from diarize.text.annotation import resolve_annotator
from diarize.text.language import detect_language, language_code


def compare(
    methods: Mapping[str, Any] | Iterable[Any],
    problems: Iterable[Problem] | PathLike,
    *,
    folds: int = 5,
    seed: int = 0,
    annotator: object = None,
    encoder: EncoderChoice = None,
    progress: Progress | None = None,
) -> Comparison:
    """Rank methods, training or tuning those that need it on other folds than they answer.

    `methods` maps labels to methods. A method is "default"; a name in `diarize.methods.NAMES`; a
    preset or model, used as it is; a folder of answers; what `from_changepoints` takes or makes;
    a function of a `Problem`; an `Entrant`; or "module:name" for one of these.
    An `encoder` serves "default" and the presets.
    `progress` is called with a method's label, how many problems it has done, and their total.
    """
    labelled = _labelled(methods)
    if encoder is not None and not any(m in ("default", *PRESETS) for m in labelled.values()):
        raise InputError("an encoder serves the default method and the presets, and none is named")
    cases = _checked(load(problems) if isinstance(problems, str | os.PathLike) else problems)
    language = language_code(cases[0].language or detect_language(cases[0].text))
    resolved = resolve_annotator(annotator, language)
    tuner = Tuner(preset_for(cases), annotator, seed)
    # Loads the sentence splitter, whose time would otherwise go to the first method.
    with suppress(InputError):
        tuner.ask(cases[0])
    entrants = {
        label: entrant_for(m, cases, tuner, resolved, encoder) for label, m in labelled.items()
    }
    task = cases[0].task
    options = {"task": task, "preset": tuner.preset, "annotator": resolved and resolved.name}
    options |= {} if encoder is None else {"encoder": os.fspath(encoder)}
    return run_bench(
        entrants, cases, contest(task), folds=folds, seed=seed, options=options, progress=progress
    )


def _labelled(methods: Any) -> dict[str, Any]:
    if isinstance(methods, Mapping):
        return {str(label): method for label, method in methods.items()}
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        raise InputError("methods must be a list, or a dict from labels to methods")
    labelled = {}
    for method in methods:
        if isinstance(method, str | os.PathLike):
            label = os.fspath(method)
        else:
            label = getattr(method, "__name__", type(method).__name__.strip("_"))
        if label in labelled:
            raise InputError(f"two methods are called {label}: pass a dict from labels to methods")
        labelled[label] = method
    return labelled


def _checked(problems: Any) -> list[Problem]:
    cases = list(problems) if isinstance(problems, Iterable) else []
    if not cases or not all(isinstance(case, Problem) for case in cases):
        raise InputError("problems must be one or more Problem objects, as evaluation.load gives")
    if len(tasks := sorted({case.task for case in cases})) > 1:
        raise InputError(f"the problems mix tasks ({', '.join(tasks)}): compare one at a time")
    name, times = Counter(case.name for case in cases).most_common(1)[0]
    if times > 1:
        raise InputError(f"{times} problems are called {name}: give each a name of its own")
    for case in cases:
        if not case.truth:
            raise InputError(f"{case.name} has no truth to score against")
        try:
            check_tiling(case.truth, len(case.text))
        except InputError as error:
            raise InputError(f"the truth of {case.name} does not fit its text: {error}") from error
    return cases
