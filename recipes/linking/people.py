"""Fit the parts of the linking model that compare a text with people's known writing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, logit

from diarize.features.table import Table
from diarize.writers.known import MAX_LOG_RATIO, default_prior
from diarize.writers.lineup import attribution_terms
from diarize.writers.trials import Trials
from recipes.linking.draws import Case, draw_lineup, draw_verifications
from recipes.linking.rows import (
    RELATIVE,
    FoldNetworks,
    LabelledPairs,
    balanced_sample,
    trials_of,
    with_genre_shift,
)
from recipes.linking.sources import ANONYMOUS, MIXTURE, POOLS, Pool
from recipes.sliver import sized

_LINEUPS_OF_A_POOL = 30
_ALONE = {"units": 16, "decay": 1.0, "epochs": 14, "batch": 256, "members": 2, "rate": 2e-3}

_Cases = Sequence[tuple[Case, Table]]


class PeopleParts(NamedTuple):
    """The parts of a `LinkingModel` that have these names."""

    alone: FoldNetworks
    among: FoldNetworks
    attribution: NDArray[np.float64]
    trials: dict[str, Trials]


def _with_tables(cases: Iterable[Case | None]) -> _Cases:
    """Each case with its features, and without its measures, which would fill the memory."""
    found = []
    for case in filter(None, cases):
        measures = case.pool.between(case.texts, case.known)
        table = case.lineup.table(measures, case.pool.words[case.texts])
        lineup = replace(case.lineup, among=np.zeros(0, np.float32))
        found.append((replace(case, lineup=lineup), table))
    return found


def _labelled(cases: _Cases, rng: np.random.Generator) -> Iterator[LabelledPairs]:
    for case, table in cases:
        kept, weights = balanced_sample(case.same.ravel(), 6, rng)
        own = with_genre_shift(table, rng) if case.lineup.has_background else table
        yield LabelledPairs(case.pool.fold, own.rows(kept), case.same.ravel()[kept], weights)


def _verification_trials(cases: _Cases, networks: FoldNetworks) -> dict[str, Trials]:
    records = defaultdict(list)
    for case, table in cases:
        pool, lineup = case.pool, case.lineup
        if pool.cut == "openings" or pool.corpus == MIXTURE:
            continue
        ratios = networks.without[pool.fold].log_odds(table)
        for ratio, words, same in zip(ratios, pool.words[case.texts], case.same[:, 0], strict=True):
            record = ratio, lineup.sizes(words)
            records[f"{lineup.setting}, {'own' if same else 'strangers'}"].append(record)
    return {name: trials_of(own) for name, own in records.items()}


def _attribution_weights(cases: _Cases, networks: FoldNetworks) -> NDArray[np.float64]:
    """Multinomial logistic regression, with outsiders weighted as the default prior has them."""
    by_size = defaultdict(list)
    for case, table in cases:
        ratios = networks.without[case.pool.fold].log_odds(table).reshape(case.same.shape)
        terms = attribution_terms(ratios.clip(-MAX_LOG_RATIO, MAX_LOG_RATIO))
        is_inside, prior = case.same.any(axis=1), default_prior(case.lineup.people)
        weights = np.where(is_inside, prior / is_inside.sum(), (1 - prior) / (~is_inside).sum())
        truth = np.column_stack([case.same, ~is_inside]) * weights[:, None]
        by_size[case.lineup.people].append((terms, truth))
    stacked = {n: [*map(np.concatenate, zip(*own, strict=True))] for n, own in by_size.items()}

    def loss(weights: NDArray) -> float:
        total = 0.0
        for people, (terms, truth) in stacked.items():
            odds = terms @ weights + logit(default_prior(people)) - np.log(people)
            total -= (truth * log_softmax(np.pad(odds, [(0, 0), (0, 1)]), axis=1)).sum()
        return total / len(cases)

    return minimize(loss, np.eye(terms.shape[2])[0]).x


def draw_lineups(pools: Sequence[Pool], rng: np.random.Generator) -> _Cases:
    """Lineups from the pools whose writers have ids."""
    named = [pool for pool in pools if pool.corpus not in (*ANONYMOUS, MIXTURE)]
    count = sized(_LINEUPS_OF_A_POOL, 4)
    return _with_tables(draw_lineup(pool, rng) for pool in named for _ in range(count))


def fit_people(pools: Sequence[Pool]) -> PeopleParts:
    """PAN's pools are left out, as the comparisons of all folds saw some of their writers."""
    rng = np.random.default_rng(0)
    pools = [p for p in pools if p.corpus in (*POOLS, MIXTURE) and p.cut != "paragraphs"]
    lone = _with_tables(
        case for pool in pools * 2 for case in draw_verifications(pool, rng, with_background=False)
    )
    accompanied = _with_tables(
        case for pool in pools for case in draw_verifications(pool, rng, with_background=True)
    )
    lineups = draw_lineups(pools, rng)
    alone = FoldNetworks.fit(list(_labelled(lone, rng)), **_ALONE)
    among = FoldNetworks.fit(list(_labelled([*accompanied, *lineups], rng)), **RELATIVE)
    trials = _verification_trials(lone, alone) | _verification_trials(accompanied, among)
    return PeopleParts(alone, among, _attribution_weights(lineups, among), trials)
