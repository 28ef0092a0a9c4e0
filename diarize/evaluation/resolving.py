"""From whatever a user may name as a method to what the bench runs."""

import math
import os
import pkgutil
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from diarize.datasets.pan import check_answer_paths, read_answer
from diarize.datasets.problem import Problem
from diarize.errors import InputError
from diarize.evaluation.answers import Turns, as_turns, solve
from diarize.evaluation.bench import Entrant
from diarize.evaluation.labellers import Tuner, needs_fitting
from diarize.evaluation.scoring import scoring_for
from diarize.evaluation.tuning import with_tuning
from diarize.methods.adapters import PENALTY_NAMES, arguments_of, qualified_name
from diarize.methods.base import Labeller
from diarize.methods.catalogue import NAMES, by_name
from diarize.methods.custom import from_changepoints, is_estimator
from diarize.models.encoders import NEURAL, EncoderChoice
from diarize.models.model import Model
from diarize.models.presets import PRESETS, base_preset, load_model, preset_of, shipped_encoders
from diarize.models.seen import has_seen, holds_any
from diarize.text.annotation import Annotator
from diarize.training.fitting import fit_model
from diarize.training.forum_model import LEAST_GROUPS

IMPORTABLE = re.compile(r"[\w.]+:[\w.]+")
_SHIPPED_IDENTITY = re.compile(rf"({'|'.join(PRESETS)})(?:-{NEURAL})?-[0-9a-f]{{12}}")
_AS_IT_IS = "A model used as it is, not cross-validated."
_NO_RECORD = "The model does not record its training texts. Train it again with this release."
_SHIPPED_PARTS = "It keeps parts of a shipped model, which learned from these texts."
_TOO_FEW_THREADS = f"Training needs {LEAST_GROUPS} threads, so the preset forum stands in."
_WITH_ENCODER = "It ran with a neural encoder."
Answerer = Callable[[Problem], Turns]


def imported(name: str) -> object:
    try:
        return pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} cannot be imported: {type(error).__name__}: {error}") from error


@dataclass(frozen=True)
class Resolver:
    """For one comparison. `annotator` is the tuner's, resolved for one of the problems."""

    problems: Sequence[Problem]
    folds: int
    tuner: Tuner
    annotator: Annotator | None
    encoder: EncoderChoice

    def resolve(self, method: Any) -> Entrant[Problem, Turns]:
        if isinstance(method, str):
            if method == "default":
                return self._default()
            if method in PRESETS:
                return self._model(load_model(method, self.encoder))
            is_path = os.path.exists(method) or os.sep in method
            if method.split("+")[0] in NAMES or not (IMPORTABLE.fullmatch(method) or is_path):
                method = by_name(method)
            elif IMPORTABLE.fullmatch(method):
                method = imported(method)
        if isinstance(method, str | os.PathLike):
            return self._path(method)
        if isinstance(method, Model):
            return self._model(method)
        if isinstance(method, Entrant):
            return self._own(method)
        if is_estimator(method) or _takes_signal(method):
            method = from_changepoints(method)
        if isinstance(method, Labeller):
            return self._labeller(method)
        if not callable(method):
            raise InputError(f"{method!r:.60} is no method: see docs/researchers.md for the kinds")
        notes = _notes_on_arguments(method)
        return self._own(Entrant(method, description=qualified_name(method), notes=notes))

    def _was_trained_on(self, preset: str | None) -> bool:
        return preset is not None and has_seen(preset, (p.text for p in self.problems))

    def _path(self, path: str | os.PathLike[str]) -> Entrant[Problem, Turns]:
        if os.path.isdir(path):
            check_answer_paths(self.problems)
            answer = partial(read_answer, path)
            return Entrant(answer, description=f"the answers in {path}", timed=False)
        if not os.path.exists(path):
            raise InputError(f"{path} does not exist")
        return self._model(load_model(path))

    def _labeller(self, method: Labeller) -> Entrant[Problem, Turns]:
        task = self.problems[0].task
        described: Entrant[Problem, Turns] = Entrant(
            description=method.describe(),
            notes=method.notes(self.annotator),
            parameters=method.parameters(task),
            seen_test_texts=self._was_trained_on(method.preset_used()),
        )
        if needs_fitting(method, task):
            return replace(described, fit=partial(self.tuner.fitted_answerer, method))
        return replace(described, answer=self.tuner.answerer(method))

    def _own(self, method: Entrant[Problem, Any]) -> Entrant[Problem, Turns]:
        """A user's function. Where it returns a shipped model's result, that model is checked."""
        presets, declared, train = set(), method.seen_test_texts, method.fit

        def answering(function: Callable[..., Any]) -> Callable[..., Turns]:
            def answer(problem: Problem, **setting: Any) -> Turns:
                found = function(problem, **setting)
                if shipped := _SHIPPED_IDENTITY.fullmatch(str(getattr(found, "model", ""))):
                    presets.add(shipped[1])
                return as_turns(found, problem)

            return answer

        def has_seen_texts() -> bool:
            is_declared = declared() if callable(declared) else declared
            return is_declared or any(map(self._was_trained_on, presets))

        if callable(train):
            method = replace(method, fit=lambda rest, **setting: answering(train(rest, **setting)))
        elif callable(method.answer):
            method = replace(method, answer=answering(method.answer))
        tuner = self.tuner
        scoring = scoring_for(self.problems[0].task, tuner.metrics)
        method = with_tuning(method, scoring, tuner.budget, tuner.seed)
        return replace(method, seen_test_texts=has_seen_texts)

    def _default(self) -> Entrant[Problem, Turns]:
        """With an encoder, the shipped adapters are kept and only the scorers are trained."""
        tuner = self.tuner
        if tuner.preset == "forum":
            if self.encoder is not None:
                raise InputError(
                    "on threads, default takes no encoder: compare the preset forum, or a model "
                    "from `diarize train --encoder`"
                )
            groups = len({problem.group or problem.name for problem in self.problems})
            if groups - math.ceil(groups / self.folds) < LEAST_GROUPS:
                shipped = self._model(load_model("forum"))
                return replace(shipped, notes=(_TOO_FEW_THREADS, *shipped.notes))
        encoders = None if self.encoder is None else shipped_encoders(self.encoder)

        def fit(training: Sequence[Problem]) -> Answerer:
            model = fit_model(
                [_for_training(problem) for problem in training],
                like=tuner.preset,
                annotator=tuner.annotator,
                encoders=encoders,
                seed=tuner.seed,
            )
            return partial(solve, preset=model, annotator=tuner.annotator)

        is_seen = tuner.preset != "forum" and self._was_trained_on("prose")
        notes = [_SHIPPED_PARTS] if is_seen else []
        if encoders:
            notes.append(_WITH_ENCODER)
        description = f"the default pipeline, trained like {tuner.preset}"
        return Entrant(None, fit, description, tuple(notes), seen_test_texts=is_seen)

    def _model(self, model: Model) -> Entrant[Problem, Turns]:
        notes = [_AS_IT_IS, _WITH_ENCODER] if model.encoders else [_AS_IT_IS]
        if shipped := preset_of(model):
            is_seen = self._was_trained_on(shipped)
        elif model.training_digests is None:
            notes.append(_NO_RECORD)
            is_seen = True
        else:
            is_seen = holds_any((p.text for p in self.problems), model.training_digests)
        # A model like patchwork or prose copies what prose has learned about style.
        if (
            not is_seen
            and shipped != base_preset(model)
            and not model.changes
            and self._was_trained_on(base_preset(model))
        ):
            notes.append(_SHIPPED_PARTS)
            is_seen = True
        annotator = self.tuner.annotator if model.settings.annotator else None
        return Entrant(
            partial(solve, preset=model, annotator=annotator),
            description=f"the model {model.identity}, as it is",
            notes=tuple(notes),
            seen_test_texts=is_seen,
        )


def _for_training(problem: Problem) -> Problem:
    """A splice knows its authors even where the task asks only for borders."""
    if problem.task != "breaches" or not problem.kind:
        return problem
    return replace(problem, task="intrusions" if problem.kind == "intruded" else "diarization")


def _takes_signal(method: Any) -> bool:
    """`search(signal, n_breaks)` needs two arguments, and a function of a problem one."""
    arguments = arguments_of(method)
    required = [
        name
        for name, one in arguments.items()
        if one.default is one.empty and one.kind <= one.POSITIONAL_OR_KEYWORD
    ]
    return "n_breaks" in arguments or len(set(required) - set(PENALTY_NAMES)) == 2


def _notes_on_arguments(function: Callable[..., Any]) -> tuple[str, ...]:
    """A search that lacks `n_breaks` looks like a function of a problem."""
    argument = next(iter(arguments_of(function)), "problem")
    forms = "a search takes (signal, n_breaks) and returns rows"
    if argument == "signal":
        raise InputError(
            f"{qualified_name(function)} takes only a signal, but {forms}: add n_breaks, even if "
            "it goes unused"
        )
    if argument == "problem":
        return ()
    return (f"called as function(problem), so its numbers are offsets in the text; {forms}.",)
