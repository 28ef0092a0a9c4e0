"""Train the linking model.

Each part learns from the output of earlier parts that had not seen the same writers, as in use.
The networks, the trials and the cohorts learn without the held-out writers, on the measures of the
out-of-fold comparisons of the others. The shipped model puts them beside the comparison of the
preset "prose", which has the same recipe, so the benchmarks measure the networks that are shipped.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from diarize.datasets.corpus import Writing
from diarize.datasets.loading import data_folder
from diarize.datasets.pan_clustering import ClusteringProblem, read_problems
from diarize.legacy.model import as_legacy
from diarize.models.comparison import ComparisonModel
from diarize.models.model import Model
from diarize.training.stages import N_FOLDS
from diarize.writers.cohort import Cohort
from diarize.writers.model import LinkingModel
from diarize.writers.trials import Trials
from recipes.catalogue import latest
from recipes.linking.links import CollectionParts, fit_collections
from recipes.linking.people import PeopleParts, fit_people
from recipes.linking.sources import (
    PAN_2016,
    PAN_2017,
    POOLS,
    FoldMeasurer,
    Pool,
    fit_cohorts,
    pan_fold,
)
from recipes.presets import prose_comparisons
from recipes.prose_corpora import held_out_split, split_writings


@dataclass(frozen=True, eq=False)
class FittedLinking:
    """A linking model, and for each fold of PAN's problems one whose networks have not seen it."""

    model: LinkingModel
    without_pan_fold: list[LinkingModel]


def _novelty_trials(pools: Sequence[Pool], language: str) -> Trials:
    own = [pool for pool in pools if pool.language == language and pool.corpus in POOLS]
    scores = np.concatenate([pool.novelty for pool in own]).astype(np.float32)
    words = np.concatenate([pool.words for pool in own])
    return Trials(scores, np.log(words[:, None]).astype(np.float16))


def assemble(
    pools: Sequence[Pool],
    people: PeopleParts,
    collections: CollectionParts,
    comparison: ComparisonModel,
    cohorts: Mapping[str, Cohort],
) -> FittedLinking:
    """Put the fitted parts together."""
    trials = people.trials | collections.trials
    pooled = {pool.language for pool in pools if pool.corpus in POOLS}
    trials |= {f"novelty, {c}": _novelty_trials(pools, c) for c in cohorts if c in pooled}
    model = LinkingModel(
        comparison,
        cohorts,
        alone=people.alone.mean,
        among=people.among.mean,
        likeness=collections.likeness.mean,
        links=collections.links.mean,
        classic=collections.classic.mean,
        attribution=people.attribution,
        trials=trials,
    )
    networks = collections.likeness, collections.links, collections.classic
    by_fold = [
        replace(model, likeness=likeness, links=links, classic=classic)
        for likeness, links, classic in zip(*(own.without for own in networks), strict=True)
    ]
    return FittedLinking(model, by_fold)


def pan_problems() -> dict[str, list[ClusteringProblem]]:
    """PAN's training problems, by corpus."""
    return {name: read_problems(data_folder() / name) for name in (PAN_2016, PAN_2017)}


def fit_linking(
    writings: Sequence[Writing], problems: Mapping[str, Sequence[ClusteringProblem]]
) -> FittedLinking:
    """On the folds and comparisons that the recipe of "prose" makes of `writings`."""
    folds = split_writings(writings, N_FOLDS, 0)
    comparisons, pools = prose_comparisons(folds), list[Pool]()
    for number, fold in enumerate(folds):
        comparison = comparisons[f"fold-{number}"]
        others = [writing for other in folds if other is not fold for writing in other]
        measurer = FoldMeasurer(number, comparison, fit_cohorts(others, comparison))
        pools += measurer.pools(fold)
        for corpus, own in problems.items():
            pools += measurer.pan_pools(corpus, [p for p in own if pan_fold(p, N_FOLDS) == number])
    cohorts = fit_cohorts([writing for fold in folds for writing in fold], comparisons[None])
    return assemble(pools, fit_people(pools), fit_collections(pools), comparisons[None], cohorts)


def with_comparison(
    model: LinkingModel, comparison: ComparisonModel, writings: Sequence[Writing]
) -> LinkingModel:
    """The model beside another comparison, with cohorts of `writings` that are counted for it."""
    return replace(model, comparison=comparison, cohorts=fit_cohorts(writings, comparison))


def build(path: Path) -> None:
    """Write the shipped model."""
    training = held_out_split()[0]
    comparison = as_legacy(Model.load(latest("prose", path.parent))).comparison
    assert comparison is not None
    model = fit_linking(training, pan_problems()).model
    by_fold = [writing for fold in split_writings(training, N_FOLDS, 0) for writing in fold]
    with_comparison(model, comparison, by_fold).save(path)
