"""Whatever a user may name as a method, made ready for the bench."""

import inspect
import os
import pkgutil
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from diarize.datasets.pan import read_answer
from diarize.datasets.problem import Problem
from diarize.errors import InputError
from diarize.evaluation.answers import Turns, as_turns, solve
from diarize.evaluation.bench import Entrant
from diarize.evaluation.tuning import Tuner, needs_fitting, preset_for
from diarize.methods.base import Labeller
from diarize.methods.catalogue import NAMES, by_name
from diarize.methods.custom import from_changepoints, is_estimator, qualified_name
from diarize.models.encoders import EncoderChoice
from diarize.models.model import Model
from diarize.models.presets import PRESETS, load_model, preset_of, shipped_encoders
from diarize.models.seen import has_seen
from diarize.text.annotation import Annotator

IMPORTABLE = re.compile(r"[\w.]+:[\w.]+")
_PROSE_CORPORA = re.compile(
    r"(?:essays|students|newswire|opinion|reviews|university-u[ks]|school|learners|proposals"
    r"|fiction)-[a-z]{2}"
)
_AUTHORS_SEEN = (
    "WARNING: its scorers are cross-validated, but it keeps the shipped comparison of spans, "
    "which was learned from these authors."
)
_WITH_ENCODER = "It ran with a neural encoder."
Answerer = Callable[[Problem], Turns]


def entrant_for(
    method: Any,
    problems: Sequence[Problem],
    tuner: Tuner,
    annotator: Annotator | None,
    encoder: EncoderChoice,
) -> Entrant[Problem, Turns]:
    """`annotator` is the tuner's, resolved for one of the problems."""
    if isinstance(method, str):
        if method == "default":
            return _default(problems, tuner, encoder)
        if method in PRESETS:
            return _as_it_is(load_model(method, encoder), problems, tuner)
        if method.split("+")[0] in NAMES or not (IMPORTABLE.fullmatch(method) or _is_path(method)):
            method = by_name(method)
        elif IMPORTABLE.fullmatch(method):
            method = imported(method)
    if isinstance(method, str | os.PathLike):
        if os.path.isdir(method):
            answer = partial(read_answer, method)
            return Entrant(answer, description=f"the answers in {method}", timed=False)
        if not os.path.exists(method):
            raise InputError(f"{method} does not exist")
        return _as_it_is(load_model(method), problems, tuner)
    if isinstance(method, Model):
        return _as_it_is(method, problems, tuner)
    if isinstance(method, Entrant):
        return _own(method)
    if is_estimator(method) or _takes_signal(method):
        method = from_changepoints(method)
    if isinstance(method, Labeller):
        entrant: Entrant[Problem, Turns] = Entrant(
            description=method.describe(), notes=method.notes(annotator)
        )
        if needs_fitting(method, problems[0].task):
            return replace(entrant, fit=lambda rest: tuner.answerer(tuner.fit(method, rest)))
        return replace(entrant, answer=tuner.answerer(method))
    if not callable(method):
        raise InputError(f"{method!r:.60} is no method: see docs/researchers.md for the kinds")
    return _own(Entrant(method, description=qualified_name(method), notes=_doubts(method)))


def _doubts(function: Callable[..., Any]) -> tuple[str, ...]:
    """A search that lacks `n_breaks` looks like a function of a problem."""
    try:
        argument = next(iter(inspect.signature(function).parameters), "problem")
    except (TypeError, ValueError):
        return ()
    forms = "a search takes (signal, n_breaks) and returns rows"
    if argument == "signal":
        raise InputError(
            f"{qualified_name(function)} takes only a signal, but {forms}: add n_breaks, even if "
            "it goes unused"
        )
    if argument == "problem":
        return ()
    return (f"called as function(problem), so its numbers are offsets in the text; {forms}.",)


def _is_path(name: str) -> bool:
    return os.path.exists(name) or os.sep in name


def imported(name: str) -> object:
    try:
        return pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} cannot be imported: {type(error).__name__}: {error}") from error


def _takes_signal(method: Any) -> bool:
    """`search(signal, n_breaks)` needs two arguments, and a function of a problem one."""
    try:
        signature = inspect.signature(method)
    except (TypeError, ValueError):
        return False
    return (
        "n_breaks" in signature.parameters
        or sum(
            p.default is p.empty and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
            for p in signature.parameters.values()
        )
        == 2
    )


def _own(entrant: Entrant[Problem, Any]) -> Entrant[Problem, Turns]:
    def checked(answer: Callable[[Problem], Any]) -> Answerer:
        return lambda problem: as_turns(answer(problem), problem)

    if fit := entrant.fit:
        return replace(entrant, fit=lambda training: checked(fit(training)))
    if entrant.answer is None:
        raise InputError("an Entrant needs answer= or fit=")
    return replace(entrant, answer=checked(entrant.answer))


def _from_prose_corpora(problems: Sequence[Problem]) -> bool:
    is_named = any(_PROSE_CORPORA.fullmatch(problem.corpus) for problem in problems)
    return is_named or has_seen("prose", (problem.text for problem in problems))


def _default(
    problems: Sequence[Problem], tuner: Tuner, encoder: EncoderChoice
) -> Entrant[Problem, Turns]:
    """With an encoder, the shipped adapters are kept and only the scorers are trained."""
    if encoder is not None and tuner.preset == "forum":
        raise InputError(
            "on threads, default takes no encoder: compare the preset forum, or a model from "
            "`diarize train --encoder`"
        )
    encoders = None if encoder is None else shipped_encoders(encoder)

    def fit(training: Sequence[Problem]) -> Answerer:
        from diarize.training import fit_model

        like, annotator = preset_for(training), tuner.annotator
        model = fit_model(
            training, like=like, annotator=annotator, encoders=encoders, seed=tuner.seed
        )
        return partial(solve, preset=model, annotator=annotator)

    description = f"the default pipeline, trained like {tuner.preset}"
    notes = (_AUTHORS_SEEN,) * _from_prose_corpora(problems) + (_WITH_ENCODER,) * bool(encoders)
    return Entrant(fit=fit, description=description, notes=notes)


def _as_it_is(model: Model, problems: Sequence[Problem], tuner: Tuner) -> Entrant[Problem, Turns]:
    shipped = preset_of(model)
    texts = (problem.text for problem in problems)
    if _from_prose_corpora(problems) if shipped == "prose" else has_seen(shipped, texts):
        note = (
            "WARNING: the shipped model was trained on some or all of these very texts, so its "
            "row is too good."
        )
    else:
        note = "A model used as it is, not cross-validated: too good if it has seen these texts."
    answer = partial(
        solve, preset=model, annotator=tuner.annotator if model.settings.annotator else None
    )
    notes = (note, *[_WITH_ENCODER] * bool(model.encoders))
    return Entrant(answer, description=f"the model {model.identity}, as it is", notes=notes)
