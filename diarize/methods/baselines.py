"""Answers that read nothing but the lengths of the sentences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from diarize.methods.base import Labeller, LabellingInput, Labels, all_but_main, between


def _cut(inputs: LabellingInput, shares: ArrayLike) -> Labels:
    """Each sentence goes to the part that holds its middle."""
    middles = (np.cumsum(inputs.lengths) - inputs.lengths / 2) / inputs.lengths.sum()
    return np.searchsorted(shares, middles)


@dataclass(frozen=True)
class EqualParts(Labeller):
    description = "baseline: equal parts, three where the number is open and four for breaches"

    def labels(self, inputs: LabellingInput) -> Labels:
        parts = 4 if inputs.task == "breaches" else np.clip(3, inputs.fewest, inputs.most)
        labels = _cut(inputs, np.arange(1, parts) / parts)
        return (labels == parts - 1).astype(np.int64) if inputs.task == "intrusions" else labels


@dataclass(frozen=True)
class RandomBorders(Labeller):
    description = "baseline: borders at random sentences, for 2 to 10 parts if the number is open"

    def labels(self, inputs: LabellingInput) -> Labels:
        rng, n = inputs.random(), len(inputs)
        breaks = 1 + rng.choice(n - 1, inputs.random_count(rng) - 1, replace=False)
        labels = between(breaks, n)
        return all_but_main(labels % 2, inputs.lengths) if inputs.task == "intrusions" else labels


@dataclass(frozen=True)
class NoBorder(Labeller):
    description = "baseline: one author throughout"

    def labels(self, inputs: LabellingInput) -> Labels:
        return np.zeros(len(inputs), dtype=np.int64)


@dataclass(frozen=True)
class LastFifth(Labeller):
    description = "baseline: the last fifth is someone else's"

    def labels(self, inputs: LabellingInput) -> Labels:
        return _cut(inputs, [0.8])
