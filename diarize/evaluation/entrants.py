"""Turning whatever a user names as a method into an `Entrant`, which the bench trains and runs."""

import math
import os
import pkgutil
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from diarize.datasets.pan import check_answer_paths, read_answer
from diarize.datasets.problem import FORUM_TASKS, Problem
from diarize.errors import InputError
from diarize.evaluation.answers import Turns, around, as_turns, solve
from diarize.evaluation.bench import Entrant, Tuned
from diarize.evaluation.scoring import Metrics, scoring_for
from diarize.evaluation.tuning import BUDGET, ParameterSearch, inner_splits, with_tuning
from diarize.methods.adapters import (
    PENALTY_NAMES,
    arguments_of,
    from_changepoints,
    is_estimator,
    qualified_name,
)
from diarize.methods.base import MAX_AUTHORS, Labeller, LabellingInput, Labels, Setting
from diarize.methods.catalogue import NAMES, by_name
from diarize.methods.kuznetsov import Kuznetsov
from diarize.methods.running import flagged_spans
from diarize.models.encoders import NEURAL, EncoderChoice
from diarize.models.model import Model
from diarize.models.presets import PRESETS, base_preset, load_model, preset_of, shipped_encoders
from diarize.models.seen import has_seen, holds_any
from diarize.pipeline.offsets import tile
from diarize.spans import Turn
from diarize.text.annotation import Annotator, resolve_annotator
from diarize.text.document import prepare
from diarize.training.fitting import fit_model
from diarize.training.forum_model import LEAST_GROUPS


def preset_for(problems: Sequence[Problem]) -> Literal["prose", "patchwork", "forum"]:
    if any(problem.task in FORUM_TASKS for problem in problems):
        return "forum"
    return "prose" if any(problem.kind for problem in problems) else "patchwork"


def _turns_of(inputs: LabellingInput, labels: Labels) -> Turns:
    document = inputs.document
    if inputs.task == "intrusions":
        return around(flagged_spans(document, labels), len(document.text))
    return tuple(Turn(s.start, s.end, s.author) for s in tile(document, labels, labels * 0.0))


def true_labels(inputs: LabellingInput, problem: Problem) -> Labels:
    """The author of the middle of each sentence."""
    document, truth = inputs.document, problem.truth or ()
    middles = [sum(document.sentences[index]) // 2 for index in document.judged]
    authors = np.unique([turn.author for turn in truth], return_inverse=True)[1]
    return authors[np.searchsorted([turn.end for turn in truth], middles, side="right")]


def _needs_fitting(method: Labeller, task: str) -> bool:
    return isinstance(method, Kuznetsov) or bool(method.parameters(task))


@dataclass
class Tuner:
    """Trains and tunes labellers. It caches each problem's features and scores across folds."""

    preset: str
    annotator: object = None
    seed: int = 0
    budget: int = BUDGET
    metrics: Metrics | None = None
    _inputs: dict[Problem, LabellingInput] = field(default_factory=dict, init=False)
    # By the method's id and the task. A search keeps its method alive, so ids stay unique.
    _searches: dict[tuple[int, str], ParameterSearch] = field(default_factory=dict, init=False)

    def inputs_for(self, problem: Problem) -> LabellingInput:
        reading: Any = {"prose_only": self.preset == "prose", "keep_lines": self.preset == "forum"}
        document = prepare(problem.text, language=problem.language, **reading)
        fewest, most = problem.n_authors or 1, problem.n_authors or MAX_AUTHORS
        annotator = resolve_annotator(self.annotator, document.language)
        task = "breaches" if problem.task in ("changes", "any-change") else problem.task
        return LabellingInput(document, task, fewest, most, annotator, self.seed)

    def cached_inputs(self, problem: Problem) -> LabellingInput:
        if problem not in self._inputs:
            self._inputs[problem] = self.inputs_for(problem)
        return self._inputs[problem]

    def answerer(self, method: Labeller) -> Callable[[Problem], Turns]:
        """A function that answers a problem, without the cache, so that run times compare."""

        def answer(problem: Problem) -> Turns:
            inputs = self.inputs_for(problem)
            return _turns_of(inputs, method.labels(inputs))

        return answer

    def fit(self, method: Labeller, problems: Sequence[Problem]) -> Labeller:
        """The method, trained and tuned as far as it needs."""
        return self._fit(method, problems)[0]

    def fitted_answerer(
        self, method: Labeller, problems: Sequence[Problem]
    ) -> Callable[[Problem], Turns]:
        fitted, setting, tried = self._fit(method, problems)
        return Tuned(self.answerer(fitted), setting, tried) if tried else self.answerer(fitted)

    def _fit(self, method: Labeller, problems: Sequence[Problem]) -> tuple[Labeller, Setting, int]:
        task, original = problems[0].task, method
        if isinstance(method, Kuznetsov):
            method = self._train(method, problems)
        if not method.parameters(task):
            return method, {}, 0
        if isinstance(original, Kuznetsov):
            # The trees overfit their training data, so the threshold is set on held-out problems.
            held_out: dict[Problem, Labeller] = {}
            for training, rest in inner_splits(problems, self.seed):
                held_out |= dict.fromkeys(rest, self._train(original, training))
            search = self._search(method, held_out.__getitem__, problems[0])
        else:
            new = self._search(method, lambda _: original, problems[0])
            search = self._searches.setdefault((id(method), task), new)
        setting, tried = search.best(problems)
        return method.configured(setting), setting, tried

    def _search(
        self, method: Labeller, method_for: Callable[[Problem], Labeller], first: Problem
    ) -> ParameterSearch[Problem, Turns]:
        def answers(problem: Problem, settings: list[Setting]) -> list[Turns]:
            inputs = self.cached_inputs(problem)
            found = method_for(problem).sweep(inputs, settings)
            distinct = {labels.tobytes(): labels for labels in found}
            turns = {key: _turns_of(inputs, labels) for key, labels in distinct.items()}
            return [turns[labels.tobytes()] for labels in found]

        parameters, scoring = method.parameters(first.task), scoring_for(first.task, self.metrics)
        return ParameterSearch(parameters, answers, scoring, self.budget, self.seed)

    def _train(self, method: Kuznetsov, problems: Sequence[Problem]) -> Kuznetsov:
        examples = []
        for problem in problems:
            # A text that cannot be used counts as a failure when it is tested.
            with suppress(InputError):
                inputs = self.cached_inputs(problem)
                examples.append((inputs, true_labels(inputs, problem)))
        if not examples:
            raise InputError("none of the training texts can be used")
        return method.trained(examples)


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
    """Makes an `Entrant` of each method of one comparison. `annotator` is the tuner's, loaded."""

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
        if _needs_fitting(method, task):
            return replace(described, fit=partial(self.tuner.fitted_answerer, method))
        return replace(described, answer=self.tuner.answerer(method))

    def _own(self, method: Entrant[Problem, Any]) -> Entrant[Problem, Turns]:
        """Wrap a user's method. If it returns a shipped model's result, it has seen its texts."""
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
        """The default pipeline, trained in each fold. An encoder keeps its shipped adapters."""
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
        # A model like patchwork or prose holds the network of its base preset.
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
    """Give a splice the task that shows its authors, where its own asks only for borders."""
    if problem.task != "breaches" or not problem.kind:
        return problem
    return replace(problem, task="intrusions" if problem.kind == "intruded" else "diarization")


def _takes_signal(method: Any) -> bool:
    """Whether a function is a `search(signal, n_breaks)`, and not a function of a problem."""
    arguments = arguments_of(method)
    required = [
        name
        for name, one in arguments.items()
        if one.default is one.empty and one.kind <= one.POSITIONAL_OR_KEYWORD
    ]
    return "n_breaks" in arguments or len(set(required) - set(PENALTY_NAMES)) == 2


def _notes_on_arguments(function: Callable[..., Any]) -> tuple[str, ...]:
    """Warn of a function that may be a search without `n_breaks`."""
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
