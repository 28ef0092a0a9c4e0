"""Train the linking model: `python -m recipes.linking.fitting OUT`.

Each of its parts learns from the output of earlier parts that had not seen the same writers, as
will be the case in use.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit

from diarize.datasets.corpus import Writing
from diarize.features.table import Table
from diarize.models.comparison import ComparisonModel
from diarize.models.network import Network
from diarize.training.stages import N_FOLDS
from diarize.writers.cohort import Cohort
from diarize.writers.collection import MIN_TEXTS, Collection
from diarize.writers.lineup import CANDIDATE_PRIOR, attribution_terms
from diarize.writers.link_graph import LinkGraph
from diarize.writers.model import LinkingModel
from diarize.writers.normalisation import ABSOLUTE, background_sample
from diarize.writers.profiles import Indices
from diarize.writers.trials import Trials
from recipes.linking.draws import Case, draw_collection, draw_lineup, draw_verifications
from recipes.linking.sources import (
    ANONYMOUS,
    MIXTURE,
    Pool,
    fit_cohorts,
    measure_pools,
)
from recipes.networks import fit_ensemble, scaling_of
from recipes.presets import prose_comparisons
from recipes.prose_corpora import prose_writings, split_writings

# Draws from each pool.
_LINEUPS, _COLLECTIONS, _CLASSES = 30, 36, 24
_ALONE = {"units": 16, "decay": 1.0, "epochs": 14, "batch": 256, "members": 2, "rate": 2e-3}
_AMONG = {"units": 24, "decay": 1.5, "epochs": 8, "batch": 512, "members": 1, "rate": 2e-3}
_LINKS = {"units": 24, "decay": 0.03, "epochs": 10, "batch": 1024, "members": 1}
_CLASSIC = {"units": 8, "decay": 0.1, "epochs": 5, "batch": 512, "members": 1}
_CLASSIC_FEATURES = tuple(
    f"standard: {name}"
    for name in (
        "habit",
        *(f"{v}, cosine" for v in ("content words", "masked words", "masked pairs")),
    )
)
# In a genre that the comparison never saw, everyone looks alike, by up to these log odds.
_NEW_GENRE = 6


@dataclass(frozen=True, eq=False)
class Rows:
    """Pairs from one fold, and whether each has one writer."""

    fold: int
    table: Table
    same: NDArray[np.bool_]
    weights: NDArray[np.float64]


def _fit(rows: Sequence[Rows], **settings: Any) -> tuple[Network, list[Network]]:
    """The networks that lack each fold, and first their mean."""
    table = Table.stacked([part.table for part in rows])
    same, weights = (np.concatenate([getattr(r, key) for r in rows]) for key in ("same", "weights"))
    folds, scaling = (
        np.repeat([r.fold for r in rows], [len(r.same) for r in rows]),
        scaling_of(table),
    )
    nets = [
        fit_ensemble(table.rows(seen), same[seen], weights[seen], scaling, **settings)
        for seen in (folds != fold for fold in range(N_FOLDS))
    ]
    output = np.append([net.output[:-1] for net in nets], sum(net.output[-1] for net in nets))
    hidden = np.hstack([net.hidden for net in nets])
    return Network(table.names, scaling, hidden, output / N_FOLDS), nets


def _in_any_genre(table: Table, rng: np.random.Generator) -> Table:
    """Half of the draws are made more alike throughout, so that only the others can tell."""
    shift = max(rng.uniform(-_NEW_GENRE, _NEW_GENRE), 0)
    shifts = (shift * np.isin(table.names, ABSOLUTE)).astype(np.float32)
    return replace(table, values=table.values + shifts)


def _balanced(
    same: NDArray[np.bool_], most: int, rng: np.random.Generator
) -> tuple[Indices, NDArray[np.float64]]:
    """Some rows, and weights by which both kinds count the same, so that odds are ratios."""
    links = rng.permutation(np.flatnonzero(same))[:most]
    others = rng.permutation(np.flatnonzero(~same))[: 3 * len(links)]
    if not len(others):
        return others, np.zeros(0)
    weights = np.repeat([1, len(links) / len(others)], [len(links), len(others)])
    return np.append(links, others), weights


def _case_table(case: Case) -> Table:
    return case.lineup.table(case.pool.between(case.texts, case.known), case.pool.words[case.texts])


def _case_rows(cases: Sequence[tuple[Case, Table]], rng: np.random.Generator) -> Iterator[Rows]:
    for case, table in cases:
        kept, weights = _balanced(case.same.ravel(), 6, rng)
        own = _in_any_genre(table, rng) if case.lineup.has_background else table
        yield Rows(case.pool.fold, own.rows(kept), case.same.ravel()[kept], weights)


def _trials(records: Sequence[tuple[float, ...]]) -> Trials:
    """Each record is a score and its sizes."""
    found = np.array(records)
    return Trials(found[:, 0].astype(np.float32), np.log(found[:, 1:]).astype(np.float16))


def _verification_trials(
    cases: Sequence[tuple[Case, Table]], networks: Sequence[Network]
) -> dict[str, Trials]:
    records = defaultdict(list)
    for case, table in cases:
        pool, lineup = case.pool, case.lineup
        if pool.cut in ("paragraphs", "openings") or pool.corpus == MIXTURE:
            continue
        ratios = networks[pool.fold].log_odds(table)
        for ratio, words, same in zip(ratios, pool.words[case.texts], case.same[:, 0], strict=True):
            record = (ratio, *lineup.sizes(words))
            records[f"{lineup.setting}, {'own' if same else 'strangers'}"].append(record)
    return {name: _trials(own) for name, own in records.items()}


def _attribution_weights(
    cases: Sequence[tuple[Case, Table]], networks: Sequence[Network]
) -> NDArray[np.float64]:
    by_size = defaultdict(list)
    for case, table in cases:
        ratios = networks[case.pool.fold].log_odds(table).reshape(case.same.shape)
        is_inside = case.same.any(axis=1)
        weights = np.where(is_inside, CANDIDATE_PRIOR, 1 - CANDIDATE_PRIOR)
        weights /= np.where(is_inside, is_inside.sum(), (~is_inside).sum())
        truth = np.column_stack([case.same, ~is_inside]) * weights[:, None]
        by_size[case.lineup.people].append((attribution_terms(ratios), truth))
    stacked = {n: [*map(np.concatenate, zip(*own, strict=True))] for n, own in by_size.items()}

    def loss(weights: NDArray) -> float:
        total = 0.0
        for people, (terms, truth) in stacked.items():
            odds = terms @ weights + logit(CANDIDATE_PRIOR) - np.log(people)
            total -= (truth * log_softmax(np.pad(odds, [(0, 0), (0, 1)]), axis=1)).sum()
        return total / len(cases)

    return minimize(loss, [1, 0, 0, 0, 0]).x


def fit_people(pools: Sequence[Pool]) -> tuple[Network, Network, NDArray, dict[str, Trials]]:
    """The networks `alone` and `among`, the weights for attribution, and the trials of both."""
    rng = np.random.default_rng(0)
    pools = [pool for pool in pools if pool.cut != "paragraphs"]

    def tabled(cases: Iterator[Case]) -> list[tuple[Case, Table]]:
        # The measures of a lineup would fill the memory.
        tables = ((case, _case_table(case)) for case in cases)
        return [
            (replace(c, lineup=replace(c.lineup, among=np.zeros(0, np.float32))), t)
            for c, t in tables
        ]

    lone = tabled(c for p in pools * 2 for c in draw_verifications(p, rng, with_others=False))
    beside = tabled(c for p in pools for c in draw_verifications(p, rng, with_others=True))
    named = [pool for pool in pools if pool.corpus not in (*ANONYMOUS, MIXTURE)]
    named = [pool for pool in named if (np.bincount(pool.authors) > 1).sum() >= 4]
    lineups = tabled(draw_lineup(pool, rng) for pool in named for _ in range(_LINEUPS))
    alone, lacking = _fit(list(_case_rows(lone, rng)), **_ALONE)
    trials = _verification_trials(lone, lacking)
    among, lacking = _fit(list(_case_rows([*beside, *lineups], rng)), **_AMONG)
    trials |= _verification_trials(beside, lacking)
    return alone, among, _attribution_weights(lineups, lacking), trials


@dataclass(frozen=True, eq=False)
class _Drawn:
    """A collection, and all its pairs."""

    pool: Pool
    texts: Indices
    collection: Collection
    first: Indices
    second: Indices

    @classmethod
    def of(cls, pool: Pool, texts: Indices) -> "_Drawn":
        block = np.arange(len(texts)), pool.between(texts, texts[background_sample(len(texts))])
        collection = Collection.of(pool.words[texts], [block])
        return cls(pool, texts, collection, *np.triu_indices(len(texts), 1))

    @property
    def same(self) -> NDArray[np.bool_]:
        authors = self.pool.authors[self.texts]
        return authors[self.first] == authors[self.second]

    def table(self, pairs: NDArray | slice) -> Table:
        first, second = self.first[pairs], self.second[pairs]
        measures = self.pool.measures[self.texts[first], self.texts[second]]
        return self.collection.table(first, second, measures.astype(np.float32))

    def context(self, likeness: Sequence[Network], rng: np.random.Generator) -> LinkGraph:
        ratios = likeness[self.pool.fold].log_odds(_in_any_genre(self.table(slice(None)), rng))
        own = self.collection
        return LinkGraph(own.words, own.shared_subject, self.first, self.second, ratios)


def _draw(
    pools: Sequence[Pool], count: int, rng: np.random.Generator, kind: str | None = None
) -> list[_Drawn]:
    found = ((pool, draw_collection(pool, rng, kind)) for pool in pools for _ in range(count))
    return [_Drawn.of(pool, texts) for pool, texts in found if len(texts) >= MIN_TEXTS]


def _link_rows(drawn: _Drawn, context: LinkGraph, rng: np.random.Generator) -> Rows:
    size, same = len(drawn.texts), drawn.same
    # Most pairs are plainly unlike, and a few of those count for the rest.
    odds = np.minimum(expit(context.ratios + context.prior + 1) + 30 / len(same) + same, 1)
    kept = np.flatnonzero(rng.random(len(same)) < odds)
    return Rows(drawn.pool.fold, context.table(kept), same[kept], min(1, 30 / size) / odds[kept])


def fit_collections(pools: Sequence[Pool]) -> tuple[Network, Network, Network, Trials]:
    """The networks `likeness`, `links` and `classic`, and the best links among strangers."""
    rng, rows = np.random.default_rng(0), []
    collections = _draw(pools, _COLLECTIONS, rng)
    for drawn in collections:
        kept, weights = _balanced(drawn.same, 40, rng)
        if len(kept):
            table = _in_any_genre(drawn.table(kept), rng)
            rows.append(Rows(drawn.pool.fold, table, drawn.same[kept], weights))
    likeness, lacking = _fit(rows, **_AMONG)
    plain = [
        Rows(r.fold, Table(_CLASSIC_FEATURES, r.table.select(_CLASSIC_FEATURES)), r.same, weights)
        for r in rows
        # Ten false links for each true one.
        for weights in [r.weights * np.where(r.same, 1, 10)]
    ]
    rows = [_link_rows(drawn, drawn.context(lacking, rng), rng) for drawn in collections]
    links, lacking_links = _fit(rows, **_LINKS)
    records = []
    for drawn in _draw(pools, _CLASSES, rng, "class"):
        context = drawn.context(lacking, rng)
        best = lacking_links[drawn.pool.fold].log_odds(context.table(slice(None))).max()
        records.append((best, len(drawn.texts), np.median(context.words)))
    return likeness, links, _fit(plain, **_CLASSIC)[0], _trials(records)


def _strangeness_trials(pools: Sequence[Pool], language: str) -> Trials:
    own = [p for p in pools if p.language == language and p.corpus != MIXTURE]
    scores = np.concatenate([pool.novelty for pool in own]).astype(np.float32)
    words = np.concatenate([pool.words for pool in own])
    return Trials(scores, np.log(words[:, None]).astype(np.float16))


def assemble(
    pools: Sequence[Pool], comparison: ComparisonModel, references: Mapping[str, Cohort]
) -> LinkingModel:
    alone, among, attribution, trials = fit_people(pools)
    likeness, links, classic, trials["classes"] = fit_collections(pools)
    trials |= {f"strangeness, {code}": _strangeness_trials(pools, code) for code in references}
    networks = alone, among, likeness, links, classic
    return LinkingModel(comparison, references, *networks, attribution, trials)


def fit_linking(writings: Sequence[Writing]) -> LinkingModel:
    """On the folds and comparisons that the recipe of "prose" makes of `writings`."""
    folds = split_writings(writings, N_FOLDS, 0)
    comparisons, pools = prose_comparisons(folds), list[Pool]()
    for number, fold in enumerate(folds):
        comparison = comparisons[f"fold-{number}"]
        others = [writing for other in folds if other is not fold for writing in other]
        pools += measure_pools(fold, number, comparison, fit_cohorts(others, comparison))
    return assemble(pools, comparisons[None], fit_cohorts(writings, comparisons[None]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    fit_linking(prose_writings()).save(parser.parse_args().out)
