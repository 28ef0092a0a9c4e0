"""Choosing a method's parameters on labelled cases, within a budget that all methods share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import ParameterGrid

from diarize.datasets.folds import grouped_folds
from diarize.errors import InputError
from diarize.evaluation.bench import FAILURES, Answer, Case, Entrant, Scoring, Tuned
from diarize.evaluation.measure import (
    MeasureError,
    aggregate,
    failure_score,
    fill_failures,
    higher_is_better,
)
from diarize.methods.base import Parameters, Setting, are_numbers, checked_parameters

# The most settings that a method may try in a fold.
BUDGET = 20
_INNER_FOLDS = 3


def inner_splits(cases: Sequence[Case], seed: int) -> Iterator[tuple[list[Case], list[Case]]]:
    """Training and held-out cases, in up to three folds; by group, where there are several."""
    groups = [case.group or case.name for case in cases]
    if len(set(groups)) == 1:
        groups = [case.name for case in cases]
    fold_of = grouped_folds(groups, min(_INNER_FOLDS, len(set(groups))), seed=seed)
    for fold in np.unique(fold_of):
        yield list(compress(cases, fold_of != fold)), list(compress(cases, fold_of == fold))


class ParameterSearch(Generic[Case, Answer]):
    """Finds a method's best setting, and caches the scores across folds.

    `answers` takes a case and some settings, and gives an answer for each.
    """

    def __init__(
        self,
        parameters: Parameters,
        answers: Callable[[Case, list[Setting]], Sequence[Answer]],
        scoring: Scoring[Case, Answer],
        budget: int,
        seed: int,
    ) -> None:
        self._grid = ParameterGrid({name: list(values) for name, values in parameters.items()})
        varying = [values for values in parameters.values() if len(values) > 1]
        self._is_one_number = len(varying) == 1 and are_numbers(varying[0])
        self._answers, self._scoring, self._budget, self._seed = answers, scoring, budget, seed
        self._measure = scoring.measures[0]
        # By the case's id and the setting's number. The cases are kept, so that ids stay unique.
        self._values: dict[tuple[int, int], Any] = {}
        self._errors: dict[tuple[int, int], BaseException] = {}
        self._cases: list[Case] = []

    def best(self, cases: Sequence[Case]) -> tuple[Setting, int]:
        """The best setting on `cases`, and how many were tried."""
        self._cases += cases
        tried = self._to_try(cases)
        objective = self._objective(cases, tried)
        tied = list(compress(tried, objective == objective.max()))
        # The middle of a tie is safest. A tie up to the highest penalty means: find nothing.
        number = tried[-1] if tried[-1] in tied else tied[len(tied) // 2]
        if all((id(case), own) in self._errors for case in cases for own in tried):
            raise self._errors[id(cases[0]), tried[0]]
        return self._grid[number], len(tried)

    def _to_try(self, cases: Sequence[Case]) -> list[int]:
        size = len(self._grid)
        if size <= self._budget:
            return list(range(size))
        if not self._is_one_number:
            drawn = np.random.default_rng(self._seed).choice(size, self._budget, replace=False)
            return sorted(drawn.tolist())
        # Half the budget covers the range. Then half of what is left goes near the best, in turn.
        tried = np.linspace(0, size - 1, max(self._budget // 2, 2)).round().astype(int).tolist()
        while left := self._budget - len(tried):
            at = int(self._objective(cases, tried).argmax())
            around = range(tried[max(at - 1, 0)], tried[min(at + 1, len(tried) - 1)])
            if not (near := [number for number in around if number not in tried]):
                break
            parts = np.array_split(near, min((left + 1) // 2, len(near)))
            tried = sorted(tried + [int(part[len(part) // 2]) for part in parts])
        return tried

    def _objective(self, cases: Sequence[Case], numbers: list[int]) -> NDArray[np.float64]:
        for case in cases:
            if missing := [number for number in numbers if (id(case), number) not in self._values]:
                self._evaluate(case, missing)
        values = [[self._values[id(case), number] for case in cases] for number in numbers]
        totals = [aggregate(self._measure, own) for own in fill_failures(self._measure, values)]
        return higher_is_better(self._measure, np.round(totals, 9))

    def _evaluate(self, case: Case, numbers: list[int]) -> None:
        try:
            answers = self._answers(case, [self._grid[number] for number in numbers])
            for index, (number, answer) in enumerate(zip(numbers, answers, strict=True)):
                # Neighbouring settings often give one answer.
                is_repeat = index and answer is answers[index - 1]
                self._values[id(case), number] = (
                    self._values[id(case), numbers[index - 1]]
                    if is_repeat
                    else self._value(case, answer)
                )
        except MeasureError:
            raise
        except FAILURES as error:
            if len(numbers) == 1:
                self._errors[id(case), numbers[0]] = error
                self._values[id(case), numbers[0]] = self._value(case, None)
            else:
                # Only the settings that fail get the worst score.
                for number in numbers:
                    self._evaluate(case, [number])

    def _value(self, case: Case, answer: Answer | None) -> Any:
        if self._measure.pooled:
            return self._scoring.counts(case, answer)
        if answer is None:
            return failure_score(self._measure, case)
        return self._scoring.score([self._measure], case, answer)[self._measure.key]


def with_tuning(
    method: Entrant[Case, Answer], scoring: Scoring[Case, Answer], budget: int, seed: int
) -> Entrant[Case, Answer]:
    """A user's method, with a `fit` that tunes its parameters if it declares any."""
    answer, train = method.answer, method.fit
    if not callable(train or answer):
        raise InputError("an Entrant needs a function as answer= or fit=")
    if not (parameters := checked_parameters(method.parameters)):
        return method
    new_search = partial(ParameterSearch, parameters, scoring=scoring, budget=budget, seed=seed)

    def answers(case: Case, settings: list[Setting]) -> list[Answer]:
        assert answer is not None
        return [answer(scoring.without_truth(case), **setting) for setting in settings]

    shared_search = new_search(answers)

    def fit(training: Sequence[Case]) -> Tuned[Case, Answer]:
        if train is None:
            assert answer is not None
            setting, tried = shared_search.best(training)
            return Tuned(partial(answer, **setting), setting, tried)
        setting, tried = new_search(_held_out_answers(train, training, scoring, seed)).best(
            training
        )
        return Tuned(train(training, **setting), setting, tried)

    return replace(method, answer=None, fit=fit, parameters=parameters)


def _held_out_answers(
    train: Callable[..., Callable[[Case], Answer]],
    cases: Sequence[Case],
    scoring: Scoring[Case, Answer],
    seed: int,
) -> Callable[[Case, list[Setting]], list[Answer]]:
    """Answers each case by the method as trained on the other inner folds."""
    splits = list(inner_splits(cases, seed))
    fold_of = {id(case): fold for fold, (_, held_out) in enumerate(splits) for case in held_out}
    # By the ids of their values, which need not be hashable and which the grid keeps alive.
    known: dict[tuple[int, ...], Setting] = {}
    trained = cache(lambda fold, key: train(splits[fold][0], **known[key]))

    def answers(case: Case, settings: list[Setting]) -> list[Answer]:
        keys = [tuple(map(id, setting.values())) for setting in settings]
        known.update(zip(keys, settings, strict=True))
        return [trained(fold_of[id(case)], key)(scoring.without_truth(case)) for key in keys]

    return answers
