"""Fit the outlier scorer, which chooses one of a text's candidates, or none."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.models.scorer import Scorer
from diarize.training.examples import Example
from diarize.training.progress import ProgressBar

# Beside KIND_PRIORS. A writer's own other work is the hard negative of the verdict.
VERDICT_WEIGHTS = {"intruded": 10, "patched": 22, "shifted": 3, "mixed": 1}
# Every candidate's log odds start here, so that a text starts at about even odds.
_START = -3.5
# The pretrained scorer counts as much as this many documents.
_PRETRAINED_DOCUMENTS = 250
_TREES: dict[str, Any] = {"rounds": 200, "num_leaves": 15, "learning_rate": 0.08}


class Choice(NamedTuple):
    """One document: its candidates, how its truth is shared among them, and its weight.

    The targets add up to 1 if there is a foreign part, and else to 0.
    """

    table: Table
    targets: NDArray[np.float64]
    weight: float


def _overlaps(example: Example, sets: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each of `sets` of blocks, its best intersection over union with a true foreign part."""
    blocks, foreign = example.analysis.blocks, example.is_foreign
    if example.n_authors == 1:
        return np.zeros(len(sets))
    turns = np.append(0, np.cumsum(np.diff(example.authors) != 0))
    parts = [foreign, *(one_hot(turns) & foreign), *one_hot(example.authors)]
    true = np.array([blocks.mean(part) for part in parts])
    both = (sets * blocks.shares) @ true.T
    found = both / (np.add.outer(sets @ blocks.shares, true @ blocks.shares) - both)
    # All that is foreign is a better answer than one of its passages.
    found[:, 1:] *= 0.9
    return found.max(axis=1)


def candidate_targets(example: Example, sets: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The truth, shared out among the `sets` of blocks that overlap it best."""
    targets = _overlaps(example, sets) ** 8
    return targets / (targets.sum() or 1)


def _choice(example: Example) -> Choice:
    weight = example.weight * VERDICT_WEIGHTS.get(example.problem.kind, 1)
    analysis = example.analysis
    return Choice(analysis.outlier_table, candidate_targets(example, analysis.candidates), weight)


def _objective(choices: Sequence[Choice]) -> Callable[..., tuple[NDArray, NDArray]]:
    """The gradient and Hessian of the cross-entropy of a softmax over candidates and "none"."""
    sizes = [len(choice.targets) for choice in choices]
    documents = np.repeat(np.arange(len(choices)), sizes)
    targets = np.concatenate([choice.targets for choice in choices])
    weights = np.array([choice.weight for choice in choices])
    weights = (weights / weights.mean())[documents]

    def derivatives(scores: NDArray, _: object) -> tuple[NDArray, NDArray]:
        odds = np.exp(scores + _START)
        shares = odds / (1 + np.bincount(documents, odds))[documents]
        return weights * (shares - targets), weights * shares * (1 - shares)

    return derivatives


def fit_choices(choices: Sequence[Choice], seed: int, **settings: Any) -> Scorer:
    """The trees for `choices`. `settings` are LightGBM's."""
    if not any(choice.targets.any() for choice in choices):
        raise InputError(
            "there is too little to train the outlier scorer: every fold needs documents by "
            "several authors, such as `diarize splice` makes"
        )
    table = Table.stacked([choice.table for choice in choices])
    # With very few rows LightGBM would drop every feature, and then fail.
    settings = {"feature_pre_filter": False} | settings
    settings = _TREES | {"min_sum_hessian_in_leaf": min(len(choices) / 200, 15)} | settings
    return Scorer.fit(
        table, np.zeros(len(table)), seed=seed, objective=_objective(choices), **settings
    )


def fit_outliers(
    examples: Sequence[Example], pretrained: Scorer | None, seed: int, progress: ProgressBar
) -> Scorer:
    """Fit on all `examples`, and give each its `candidate_odds` by a fit without its fold."""
    choices = []
    for example in progress(examples, "Rows for outliers"):
        choice = _choice(example)
        example.release()
        if example.labels_returning_authors:
            choices.append((example.fold, choice))
    share = _PRETRAINED_DOCUMENTS / (_PRETRAINED_DOCUMENTS + len(choices))
    for held_out in progress([*sorted({e.fold for e in examples}), None], "Fitting outliers"):
        scorer = fit_choices([choice for fold, choice in choices if fold != held_out], seed)
        if pretrained:
            scorer = replace(scorer, pretrained=pretrained, pretrained_weight=share)
        for analysis in (e.analysis for e in examples if e.fold == held_out):
            analysis.candidate_odds = scorer.log_odds(analysis.outlier_table)
    return scorer
