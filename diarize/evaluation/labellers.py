"""Running, training and tuning labellers on problems."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from diarize.datasets.problem import FORUM_TASKS, Problem
from diarize.errors import InputError
from diarize.evaluation.answers import Turns, around
from diarize.evaluation.bench import Tuned
from diarize.evaluation.catalogue import Metrics
from diarize.evaluation.scoring import scoring_for
from diarize.evaluation.tuning import BUDGET, ParameterSearch, inner_splits
from diarize.methods.base import MAX_AUTHORS, Labeller, LabellingInput, Labels, Setting
from diarize.methods.kuznetsov import Kuznetsov
from diarize.methods.running import flagged_spans
from diarize.pipeline.offsets import tile
from diarize.spans import Turn
from diarize.text.annotation import resolve_annotator
from diarize.text.document import prepare


def preset_for(problems: Sequence[Problem]) -> Literal["prose", "patchwork", "forum"]:
    if any(problem.task in FORUM_TASKS for problem in problems):
        return "forum"
    return "prose" if any(problem.kind for problem in problems) else "patchwork"


def turns_of(inputs: LabellingInput, labels: Labels) -> Turns:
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


def needs_fitting(method: Labeller, task: str) -> bool:
    return isinstance(method, Kuznetsov) or bool(method.parameters(task))


@dataclass
class Tuner:
    """Remembers each problem's features and scores, which every fold would compute again."""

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

    def remembered(self, problem: Problem) -> LabellingInput:
        if problem not in self._inputs:
            self._inputs[problem] = self.inputs_for(problem)
        return self._inputs[problem]

    def answerer(self, method: Labeller) -> Callable[[Problem], Turns]:
        """It starts from the text each time, so that run times compare."""

        def answer(problem: Problem) -> Turns:
            inputs = self.inputs_for(problem)
            return turns_of(inputs, method.labels(inputs))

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
            inputs = self.remembered(problem)
            found = method_for(problem).sweep(inputs, settings)
            distinct = {labels.tobytes(): labels for labels in found}
            turns = {key: turns_of(inputs, labels) for key, labels in distinct.items()}
            return [turns[labels.tobytes()] for labels in found]

        parameters, scoring = method.parameters(first.task), scoring_for(first.task, self.metrics)
        return ParameterSearch(parameters, answers, scoring, self.budget, self.seed)

    def _train(self, method: Kuznetsov, problems: Sequence[Problem]) -> Kuznetsov:
        examples = []
        for problem in problems:
            # A text that cannot be used counts as a failure when it is tested.
            with suppress(InputError):
                inputs = self.remembered(problem)
                examples.append((inputs, true_labels(inputs, problem)))
        if not examples:
            raise InputError("none of the training texts can be used")
        return method.trained(examples)
