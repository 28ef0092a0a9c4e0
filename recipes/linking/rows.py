"""Labelled pairs, and networks that are fitted to them with each fold left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.models.network import Network
from diarize.training.stages import N_FOLDS
from diarize.writers.normalisation import ABSOLUTE
from diarize.writers.profiles import Indices
from diarize.writers.trials import Trials
from recipes.networks import fit_ensemble, scaling_of

# In a genre that the comparison never saw, all texts look alike, by up to these log odds.
_NEW_GENRE_SHIFT = 6
# The settings of the networks that read measures relative to a background.
RELATIVE = {"units": 24, "decay": 1.5, "epochs": 8, "batch": 512, "members": 1, "rate": 2e-3}


@dataclass(frozen=True, eq=False)
class LabelledPairs:
    """The features of pairs from one fold, whether each has one writer, and their weights."""

    fold: int
    table: Table
    same: NDArray[np.bool_]
    weights: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class FoldNetworks:
    """For each fold, a network that was trained `without` it."""

    without: list[Network]

    @classmethod
    def fit(cls, parts: Sequence[LabelledPairs], **settings: Any) -> "FoldNetworks":
        """`settings` are those of `fit_ensemble`."""
        table = Table.stacked([part.table for part in parts])
        same = np.concatenate([part.same for part in parts])
        weights = np.concatenate([part.weights for part in parts])
        folds = np.repeat([part.fold for part in parts], [len(part.same) for part in parts])
        scaling = scaling_of(table)
        networks = [
            fit_ensemble(table.rows(seen), same[seen], weights[seen], scaling, **settings)
            for seen in (folds != fold for fold in range(N_FOLDS))
        ]
        return cls(networks)

    @property
    def mean(self) -> Network:
        """One network whose log odds are the mean of theirs."""
        weights = [network.output[:-1] for network in self.without]
        output = np.append(weights, sum(network.output[-1] for network in self.without))
        hidden = np.hstack([network.hidden for network in self.without])
        return replace(self.without[0], hidden=hidden, output=output / len(self.without))


def with_genre_shift(table: Table, rng: np.random.Generator) -> Table:
    """Raise the unnormalised odds in half of the draws, so that a network relies on the rest."""
    shift = max(rng.uniform(-_NEW_GENRE_SHIFT, _NEW_GENRE_SHIFT), 0)
    shifts = (shift * np.isin(table.names, ABSOLUTE)).astype(np.float32)
    return replace(table, values=table.values + shifts)


def balanced_sample(
    same: NDArray[np.bool_], max_links: int, rng: np.random.Generator
) -> tuple[Indices, NDArray[np.float64]]:
    """Some rows, with weights that balance the classes, so that odds are likelihood ratios."""
    links = rng.permutation(np.flatnonzero(same))[:max_links]
    others = rng.permutation(np.flatnonzero(~same))[: 3 * len(links)]
    if not len(others):
        return others, np.zeros(0)
    weights = np.repeat([1, len(links) / len(others)], [len(links), len(others)])
    return np.append(links, others), weights


def trials_of(records: Sequence[tuple[float, Sequence[float]]]) -> Trials:
    """Each record is a trial's score, and its sizes."""
    scores, sizes = zip(*records, strict=True)
    return Trials(np.array(scores, np.float32), np.log(sizes).astype(np.float16))
