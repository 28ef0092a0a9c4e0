"""Training and tuning the methods other than the default on labelled problems."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.folds import grouped_folds
from diarize.datasets.problem import FORUM_TASKS, Problem
from diarize.evaluation.answers import Turns, around
from diarize.evaluation.contests import contest
from diarize.evaluation.metrics import score
from diarize.methods.base import MAX_AUTHORS, Labeller, Labels, Question, Tunable
from diarize.methods.kuznetsov import Kuznetsov
from diarize.methods.running import flagged_spans
from diarize.pipeline.offsets import tile
from diarize.spans import Turn
from diarize.text.annotation import resolve_annotator
from diarize.text.document import prepare

_INNER_FOLDS = 3


def preset_for(problems: Sequence[Problem]) -> Literal["prose", "patchwork", "forum"]:
    if any(problem.task in FORUM_TASKS for problem in problems):
        return "forum"
    return "prose" if any(problem.kind for problem in problems) else "patchwork"


def turns_of(question: Question, labels: Labels) -> Turns:
    document = question.document
    if question.task == "intrusions":
        return around(flagged_spans(document, labels), len(document.text))
    return tuple(Turn(s.start, s.end, s.author) for s in tile(document, labels, labels * 0.0))


def true_labels(question: Question, problem: Problem) -> Labels:
    """The author of the middle of each sentence."""
    document, truth = question.document, problem.truth or ()
    middles = [sum(document.sentences[index]) // 2 for index in document.judged]
    authors = np.unique([turn.author for turn in truth], return_inverse=True)[1]
    return authors[np.searchsorted([turn.end for turn in truth], middles, side="right")]


def needs_fitting(method: Labeller, task: str) -> bool:
    return isinstance(method, Kuznetsov) or (
        isinstance(method, Tunable) and bool(method.settings(task))
    )


def splits(problems: Sequence[Problem], seed: int) -> Iterator[tuple[list[Problem], list[Problem]]]:
    """Training and held-out problems, in up to three folds; by group, where there are several."""
    groups = [problem.group or problem.name for problem in problems]
    if len(set(groups)) == 1:
        groups = [problem.name for problem in problems]
    fold_of = grouped_folds(groups, min(_INNER_FOLDS, len(set(groups))), seed=seed)
    for fold in np.unique(fold_of):
        yield list(compress(problems, fold_of != fold)), list(compress(problems, fold_of == fold))


@dataclass
class Tuner:
    """Remembers each problem's features and scores, which every fold would compute again."""

    preset: str
    annotator: object = None
    seed: int = 0
    _questions: dict[Problem, Question] = field(default_factory=dict, init=False)
    _scores: dict[tuple[int, Problem], NDArray] = field(default_factory=dict, init=False)
    # Kept alive, so that no other method gets the identity under which scores are remembered.
    _methods: list[Labeller] = field(default_factory=list, init=False)

    def ask(self, problem: Problem) -> Question:
        prose_only = self.preset == "prose"
        document = prepare(problem.text, language=problem.language, prose_only=prose_only)
        fewest, most = problem.n_authors or 1, problem.n_authors or MAX_AUTHORS
        annotator = resolve_annotator(self.annotator, document.language)
        task = "breaches" if problem.task in ("changes", "any-change") else problem.task
        return Question(document, task, fewest, most, annotator, self.seed)

    def remembered(self, problem: Problem) -> Question:
        if problem not in self._questions:
            self._questions[problem] = self.ask(problem)
        return self._questions[problem]

    def answerer(self, method: Labeller) -> Callable[[Problem], Turns]:
        """It starts from the text each time, so that run times compare."""

        def answer(problem: Problem) -> Turns:
            question = self.ask(problem)
            return turns_of(question, method.labels(question))

        return answer

    def fit(self, method: Labeller, problems: Sequence[Problem]) -> Labeller:
        if not isinstance(method, Tunable):
            return method
        if isinstance(method, Kuznetsov):
            problems = _usable(self.remembered, problems)
            return self.tune_trees(method, problems)
        if not method.settings(problems[0].task):
            return method
        self._methods.append(method)

        def scores(problem: Problem) -> NDArray:
            if (id(method), problem) not in self._scores:
                self._scores[id(method), problem] = self._sweep(method, problem)
            return self._scores[id(method), problem]

        return _at_best(method, problems[0].task, [scores(p) for p in _usable(scores, problems)])

    def tune_trees(self, method: Kuznetsov, problems: Sequence[Problem]) -> Kuznetsov:
        trained = self._train(method, problems)
        if not method.settings(problems[0].task):
            return trained
        # The trees are too sure of their own training data to set a threshold by.
        scores = []
        for training, held_out in splits(problems, self.seed):
            inner = self._train(method, training)
            scores += [self._sweep(inner, problem) for problem in held_out]
        return replace(trained, setting=_at_best(method, problems[0].task, scores).setting)

    def _train(self, method: Kuznetsov, problems: Sequence[Problem]) -> Kuznetsov:
        questions = map(self.remembered, problems)
        return method.trained(
            [(q, true_labels(q, p)) for q, p in zip(questions, problems, strict=True)]
        )

    def _sweep(self, method: Tunable, problem: Problem) -> NDArray:
        question, key = self.remembered(problem), contest(problem.task).measures[0].key
        answers = method.sweep(question, method.settings(problem.task))
        distinct = {labels.tobytes(): labels for labels in answers}
        scored = {b: score(problem, turns_of(question, own))[key] for b, own in distinct.items()}
        return np.array([scored[labels.tobytes()] for labels in answers])


def _usable(attempt: Callable[[Problem], object], problems: Sequence[Problem]) -> list[Problem]:
    """A problem that a method fails on is counted when it is tested; tuning goes on without it."""
    usable, errors = [], []
    for problem in problems:
        try:
            attempt(problem)
            usable.append(problem)
        except Exception as error:
            errors.append(error)
    if not usable:
        raise errors[0]
    return usable


def _at_best(method: Tunable, task: str, scores: Sequence[NDArray]) -> Tunable:
    # Of settings that tie, the last finds the least.
    _, setting = max(zip(np.mean(scores, axis=0).round(9), method.settings(task), strict=True))
    return replace(method, setting=setting)
