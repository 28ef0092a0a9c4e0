"""Fit the parts of the linking model that link the texts of a collection."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.table import Table
from diarize.writers.collection import MIN_TEXTS, Collection
from diarize.writers.link_graph import LinkGraph
from diarize.writers.normalisation import background_sample
from diarize.writers.profiles import Indices
from diarize.writers.significance import trial_sizes, trials_name
from diarize.writers.trials import Trials
from recipes.linking.draws import draw_collection
from recipes.linking.rows import (
    RELATIVE,
    FoldNetworks,
    LabelledPairs,
    balanced_sample,
    trials_of,
    with_genre_shift,
)
from recipes.linking.sources import PAN_2016, PAN_2017, Pool
from recipes.sliver import sized

# Draws from each pool. Each of PAN's many problems is a pool, and gets a share of them.
_COLLECTIONS, _CLASSES = 36, 72
_SHARES = {PAN_2016: 1 / 2, PAN_2017: 1 / 4}
_LINKS = {"units": 24, "decay": 0.03, "epochs": 10, "batch": 1024, "members": 1}
_CLASSIC = {"units": 8, "decay": 0.1, "epochs": 5, "batch": 512, "members": 1}
_CLASSIC_FEATURES = (
    "standard: habit",
    *(f"standard: {view}, cosine" for view in ("content words", "masked words", "masked pairs")),
)
# The plain classifier expects so many false links for each true one.
_CLASSIC_PRIOR_ODDS = 10


class CollectionParts(NamedTuple):
    """The parts of a `LinkingModel` that have these names."""

    likeness: FoldNetworks
    links: FoldNetworks
    classic: FoldNetworks
    trials: dict[str, Trials]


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

    def graph(self, likeness: FoldNetworks, rng: np.random.Generator) -> LinkGraph:
        table = with_genre_shift(self.table(slice(None)), rng)
        ratios, own = likeness.without[self.pool.fold].log_odds(table), self.collection
        return LinkGraph(own.words, own.shared_subject, self.first, self.second, ratios)


def _draw(
    pools: Sequence[Pool], count: int, rng: np.random.Generator, kind: str | None = None
) -> list[_Drawn]:
    found = (
        (pool, draw_collection(pool, rng, kind))
        for pool in pools
        for _ in range(round(sized(count, 4) * _SHARES.get(pool.corpus, 1)))
    )
    return [_Drawn.of(pool, texts) for pool, texts in found if len(texts) >= MIN_TEXTS]


def _likeness_pairs(collections: Sequence[_Drawn], rng: np.random.Generator) -> list[LabelledPairs]:
    parts = []
    for drawn in collections:
        kept, weights = balanced_sample(drawn.same, 40, rng)
        if len(kept):
            table = with_genre_shift(drawn.table(kept), rng)
            parts.append(LabelledPairs(drawn.pool.fold, table, drawn.same[kept], weights))
    return parts


def _classic_pairs(part: LabelledPairs) -> LabelledPairs:
    table = Table(_CLASSIC_FEATURES, part.table.select(_CLASSIC_FEATURES))
    weights = part.weights * np.where(part.same, 1, _CLASSIC_PRIOR_ODDS)
    return LabelledPairs(part.fold, table, part.same, weights)


def _link_pairs(drawn: _Drawn, graph: LinkGraph, rng: np.random.Generator) -> LabelledPairs:
    size, same = len(drawn.texts), drawn.same
    # Importance sampling: most pairs are clearly unlike, and a few of those stand for the rest.
    chance = np.minimum(expit(graph.ratios + graph.prior + 1) + 30 / len(same) + same, 1)
    kept = np.flatnonzero(rng.random(len(same)) < chance)
    weights = min(1, 30 / size) / chance[kept]
    return LabelledPairs(drawn.pool.fold, graph.table(kept), same[kept], weights)


def stranger_trials(
    pools: Sequence[Pool], likeness: FoldNetworks, links: FoldNetworks, seed: int
) -> dict[str, Trials]:
    """The best link of each of many collections in which nobody shares a writer."""
    rng, records = np.random.default_rng(seed), defaultdict(list)
    for drawn in _draw(pools, _CLASSES, rng, "class"):
        graph = drawn.graph(likeness, rng)
        best = links.without[drawn.pool.fold].log_odds(graph.table(slice(None))).max()
        records[trials_name(drawn.pool.language)].append((best, trial_sizes(graph)))
    return {name: trials_of(own) for name, own in records.items()}


def fit_collections(pools: Sequence[Pool]) -> CollectionParts:
    """Fit `likeness`, and then `links` on its out-of-fold ratios."""
    rng = np.random.default_rng(0)
    collections = _draw(pools, _COLLECTIONS, rng)
    parts = _likeness_pairs(collections, rng)
    likeness = FoldNetworks.fit(parts, **RELATIVE)
    classic = FoldNetworks.fit([_classic_pairs(part) for part in parts], **_CLASSIC)
    parts = [_link_pairs(drawn, drawn.graph(likeness, rng), rng) for drawn in collections]
    links = FoldNetworks.fit(parts, **_LINKS)
    trials = stranger_trials([p for p in pools if p.corpus not in _SHARES], likeness, links, 1)
    # Only PAN has Dutch and Greek. Its English writers are kept for checking the false-alarm rate.
    of_pan = [p for p in pools if p.corpus == PAN_2016 and p.language != "en"]
    trials |= stranger_trials(of_pan, likeness, links, 2)
    return CollectionParts(likeness, links, classic, trials)
