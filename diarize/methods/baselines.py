"""Answers that read nothing but the lengths of the sentences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from diarize.methods.base import Labeller, Labels, Question, all_but_main, between


def _cut(question: Question, shares: ArrayLike) -> Labels:
    """Each sentence goes to the part that holds its middle."""
    middles = (np.cumsum(question.lengths) - question.lengths / 2) / question.lengths.sum()
    return np.searchsorted(shares, middles)


@dataclass(frozen=True)
class EqualParts(Labeller):
    description = "baseline: equal parts, three where the number is open and four for breaches"

    def labels(self, question: Question) -> Labels:
        parts = 4 if question.task == "breaches" else np.clip(3, question.fewest, question.most)
        labels = _cut(question, np.arange(1, parts) / parts)
        return (labels == parts - 1).astype(np.int64) if question.task == "intrusions" else labels


@dataclass(frozen=True)
class RandomBorders(Labeller):
    description = "baseline: borders at random sentences, for 2 to 10 parts if the number is open"

    def labels(self, question: Question) -> Labels:
        rng, n = question.random(), len(question)
        breaks = 1 + rng.choice(n - 1, question.random_count(rng) - 1, replace=False)
        labels = between(breaks, n)
        return (
            all_but_main(labels % 2, question.lengths) if question.task == "intrusions" else labels
        )


@dataclass(frozen=True)
class NoBorder(Labeller):
    description = "baseline: one author throughout"

    def labels(self, question: Question) -> Labels:
        return np.zeros(len(question), dtype=np.int64)


@dataclass(frozen=True)
class LastFifth(Labeller):
    description = "baseline: the last fifth is someone else's"

    def labels(self, question: Question) -> Labels:
        return _cut(question, [0.8])
