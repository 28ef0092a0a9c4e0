"""Train the linking model's perceptrons, and score its trials.

Each head is the mean of several members, and each member learns without some of the corpora. The
trials of a corpus are scored by the member that has not seen it, as texts of a new genre would be.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit
from torch.nn.functional import binary_cross_entropy_with_logits

from diarize.features.table import Table
from diarize.models.perceptron import Perceptron, standardised
from diarize.training.stages import Rows
from diarize.writers.clustering import trial_sizes
from diarize.writers.graph import BAYES, LinkGraph
from diarize.writers.grouping import members_of
from diarize.writers.known import MAX_LOG_RATIO
from diarize.writers.links import ScoredLinks, against_empirical_null, link_graph
from diarize.writers.model import Trials
from diarize.writers.normalisation import (
    Heads,
    are_unfamiliar,
    background_shares,
    collection_ratios,
    lineup_ratios,
    subject_ratios,
    with_ratio_alone,
)
from recipes.linking.draws import Cases, DrawnCollection, Draws
from recipes.linking.pools import PROBLEM
from recipes.network.optimising import DEVICE, Parameters, optimise
from recipes.sliver import sized

_MEMBERS, _UNITS = 5, 16
_STEPS, _BATCH, _RATE, _DECAY = 900, 512, 0.015, 0.15
# Noise on the standardised inputs keeps a head from leaning on them. The minor scores get more,
# since what they mean differs more between genres.
_NOISE, _MINOR_NOISE = 0.03, 0.35
_MINOR = re.compile(r"(score|standard|adaptive): (?!(writer|text|subject|word pairs|novelty)$)")
_CUT_WEIGHTS = {"whole": 1, "passages": 0.5, "paragraphs": 0.25, PROBLEM: 0.6}
_OTHER_LANGUAGE_WEIGHT = 0.6
# A pool with fewer writers repeats itself, so it weighs less and gives fewer trials.
_ENOUGH_WRITERS = 40
# The heads' inputs, by how their names start.
_ALONE = "score: ", "size: "
_WITH_BACKGROUND = "alone: ", "score: subject", "size: ", "standard: ", "adaptive: ", "background: "
# In a collection, strangers' pairs weigh so many times as much, since the likest of them decide.
_STRANGER_WEIGHT = 5
# Strangers on one subject weigh more: in a collection by so much for each standard deviation of
# that likeness, and in a verification without a background the nearest one so many times.
_SUBJECT_WEIGHT, _NEAREST_WEIGHT = 3, 2
# About so many pairs of a collection are trained on.
_STRANGER_PAIRS, _OWN_PAIRS = 100, 300
# The weight of a pool's classes, beside that of the strangers in its other collections.
_CLASS_SHARE = 0.5
# The heads for links learn from one class in so many.
_CLASS_STEP = 6
# Added to the strength of each link of a class, for corpora whose strangers are more alike.
_MARGIN = 1.2
# Added to a stranger's log ratio in a lineup, for the same reason.
_LINEUP_MARGIN = 0.25

Record = tuple[float, Sequence[float]]


class _Head(NamedTuple):
    """A head's members, and the perceptron that gives their mean."""

    members: list[Perceptron]

    def mean(self) -> Perceptron:
        first, outputs = self.members[0], np.array([own.output for own in self.members])
        hidden = np.hstack([own.hidden for own in self.members])
        output = np.append(outputs[:, :-1], outputs[:, -1].sum()) / len(outputs)
        return Perceptron(first.features, first.scaling, hidden, output.astype(np.float32))


def _train(
    rows: Sequence[tuple[int, Rows]], inputs: tuple[str, ...] = ("",), prior: float = 0
) -> _Head:
    """Each of `rows` comes with the member that must not see it.

    The head reads the features whose names start with one of `inputs`, and its log odds are less
    the `prior` ones of the weighted rows. Where the rows have a column BAYES, it corrects that.
    """
    names = tuple(name for name in rows[0][1].table.names if name.startswith(inputs))
    values = np.concatenate([own.table.select(names) for _, own in rows], dtype=np.float32)
    scaling = np.stack([values.mean(axis=0), values.std(axis=0) + 1e-3])
    targets, weights = (np.concatenate([own[field] for _, own in rows]) for field in (1, 2))
    unseen_by = np.repeat([member for member, _ in rows], [len(own.table) for _, own in rows])
    # Rows are drawn by the root of their weight, and the other root weighs their loss.
    roots = np.sqrt(weights)
    drawn = np.random.default_rng(0).choice(len(roots), (_STEPS, _BATCH), p=roots / roots.sum())
    shares = (roots / roots[drawn].mean())[:, None] * (unseen_by[:, None] != np.arange(_MEMBERS))
    offsets = prior + (values[:, [names.index(BAYES)]] if BAYES in names else 0 * values[:, :1])
    x, y, w, start = (
        torch.tensor(own, dtype=torch.float32, device=DEVICE)
        for own in (standardised(values, scaling), targets[:, None], shares, offsets)
    )
    noise = [_MINOR_NOISE if _MINOR.match(name) else _NOISE for name in names]
    scales = torch.tensor(noise, device=DEVICE)
    batches = iter(torch.tensor(drawn, device=DEVICE))

    def loss(own: Parameters, _: np.random.Generator) -> dict[str, torch.Tensor]:
        batch = next(batches)
        noisy = x[batch] + scales * torch.randn(_BATCH, len(names), device=DEVICE)
        units = torch.relu(noisy @ own["hidden"] + own["hidden bias"]).view(_BATCH, _MEMBERS, -1)
        odds = (units * own["output"]).sum(dim=2) + own["bias"] + start[batch]
        return {"loss": binary_cross_entropy_with_logits(odds, y[batch].expand_as(odds), w[batch])}

    torch.manual_seed(0)
    initial = {
        "hidden": torch.randn(len(names), _MEMBERS * _UNITS) * 0.5 / len(names) ** 0.5,
        "hidden bias": torch.zeros(_MEMBERS * _UNITS),
        "output": torch.randn(_MEMBERS, _UNITS) * 0.2,
        "bias": torch.zeros(_MEMBERS),
    }
    fitted = optimise(initial, loss, sized(_STEPS, 50), _RATE, _DECAY)
    hidden = np.hsplit(np.vstack([fitted["hidden"], fitted["hidden bias"]]), _MEMBERS)
    outputs = np.column_stack([fitted["output"], fitted["bias"]])
    return _Head([Perceptron(names, scaling, *own) for own in zip(hidden, outputs, strict=True)])


def _variety(draws: Draws) -> float:
    return 1 if draws.cut == PROBLEM else min(draws.writers / _ENOUGH_WRITERS, 1)


def _pool_weights(draws: Sequence[Draws]) -> list[float]:
    """A corpus with many pools weighs only a little more than one with few."""
    pools = Counter((own.corpus, own.cut) for own in draws)
    return [
        _CUT_WEIGHTS[own.cut]
        * _variety(own)
        * (1 if own.language == "en" else _OTHER_LANGUAGE_WEIGHT)
        / pools[own.corpus, own.cut] ** 0.6
        for own in draws
    ]


def _balanced(table: Table, same: NDArray, weights: NDArray, total: float) -> Iterator[Rows]:
    """Both answers get the same weight, so that the fitted log odds are likelihood ratios."""
    ours, theirs = weights[same].sum(), weights[~same].sum()
    if ours and theirs:
        yield Rows(table, same, weights * total / np.where(same, ours, theirs))


def _lineup_rows(cases: Cases, weight: float, needs_background: bool) -> Iterator[Rows]:
    # A text's pairs with all the wrong people weigh as much as one pair.
    weights = np.where(cases.same, 1, 1 / np.bincount(cases.texts)[cases.texts])
    if needs_background:
        weights *= background_shares(cases.table) + 0.1
    else:
        # A verification's last row is any stranger's, and the one before the nearest stranger's.
        is_last = np.diff(cases.cases, append=-1) != 0
        weights[(cases.sizes[:, -1] == 1) & ~cases.same & ~is_last] *= _NEAREST_WEIGHT
    return _balanced(cases.table, cases.same, weights, weight * np.sqrt(cases.same.sum()))


def _sampled(own: DrawnCollection, rng: np.random.Generator) -> Rows:
    """Some of the pairs. The strangers who look most alike are drawn oftener, and weigh less."""
    nearness = (own.table["standard: subject"].astype(np.float64) - 1).clip(0, 3)
    by_subject = np.where(own.same, 1, 1 + _SUBJECT_WEIGHT * nearness)
    likeness = np.exp(own.table["standard: writer"].clip(0, 3)) + (by_subject - 1) / 3
    own_chance = _OWN_PAIRS / (own.same.sum() + 1)
    chance = np.where(own.same, own_chance, likeness * _STRANGER_PAIRS / len(own.same)).clip(max=1)
    chosen = rng.random(len(chance)) < chance
    weights = by_subject / chance
    return Rows(own.table.rows(chosen), own.same[chosen], weights[chosen])


def _collection_rows(
    pools: Sequence[tuple[Draws, int, float]], rng: np.random.Generator
) -> Iterator[tuple[int, Rows]]:
    """Balanced within each pool, as far as the pools without a shared writer allow."""
    for draws, member, weight in pools:
        class_share = _CLASS_SHARE * (draws.cut in ("whole", "passages"))
        for drawn, share in ((draws.others, 1), (draws.classes, class_share)):
            parts = [_sampled(own, rng) for own in drawn if share]
            if not parts:
                continue
            same = np.concatenate([own.targets for own in parts])
            # A large collection weighs more than a small one, but not by all its pairs.
            weights = np.concatenate([own.weights / own.weights.sum() ** 0.5 for own in parts])
            totals = np.where(same, weights[same].sum(), weights[~same].sum())
            weights *= weight * np.where(same, 1 + class_share, share * _STRANGER_WEIGHT) / totals
            yield member, Rows(Table.stacked([own.table for own in parts]), same, weights)


def _graph(own: DrawnCollection, heads: Heads) -> LinkGraph:
    ratios = collection_ratios(own.table, heads)
    ratios = against_empirical_null(ratios, ratios)
    first, second = np.triu_indices(len(own.words), 1)
    subjects = subject_ratios(own.table)
    return link_graph(own.words, own.shared_subject, first, second, ratios, subjects)


def _link_rows(same: NDArray, graph: LinkGraph, weight: float, rng: np.random.Generator) -> Rows:
    # Importance sampling: most pairs are clearly unlike, and a few of those stand for the rest.
    likeness = 10 * expit(graph.ratios + graph.prior)
    chance = np.minimum(likeness + 30 / len(same) + same, 1)
    chosen = np.flatnonzero(rng.random(len(chance)) < chance)
    weight *= min(1, 30 / len(graph.words)) ** 0.5
    return Rows(graph.table(chosen), same[chosen], weight / chance[chosen])


def _class_statistic(graph: LinkGraph, head: Perceptron) -> float:
    links = ScoredLinks.of(graph, {"style links": head}, None)
    return links.statistic(graph, np.ones(len(graph.ratios), bool), _MARGIN)


def _lineup_records(cases: Cases, heads: Heads) -> Iterator[tuple[str, Record]]:
    """Of each case: the writer's own ratio, and the best of its two strangers.

    The better of two is a margin for genres in which strangers are more alike than usual.
    Unfamiliar texts are no trials for strangers, since they are never called alike.
    """
    ratios = lineup_ratios(cases.table, heads).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO)
    sizes = cases.sizes.copy()
    sizes[:, -2] = np.exp(background_shares(cases.table))
    is_stranger = np.bincount(cases.texts, cases.same)[cases.texts] == 0
    is_familiar = ~are_unfamiliar(cases.table)
    strangers = np.where(is_stranger & is_familiar, ratios + _LINEUP_MARGIN, -np.inf)
    for row in np.flatnonzero(cases.same):
        yield "own", (ratios[row], sizes[row])
    for rows in members_of(cases.cases):
        if np.isfinite(strangers[best := rows[strangers[rows].argmax()]]):
            yield "strangers", (strangers[best], sizes[best])


def _trials(records: Iterable[Record], rng: np.random.Generator) -> Trials:
    """In random order, so that no corpus is favoured among trials of equal sizes."""
    scores, sizes = zip(*records, strict=True)
    order = rng.permutation(len(scores))
    # Half precision is enough, and compresses well.
    return Trials(
        np.array(scores, "f2").astype("f4")[order], np.log(sizes).astype(np.float16)[order]
    )


def fit_heads(draws: Sequence[Draws]) -> tuple[dict[str, Perceptron], dict[str, Trials]]:
    """The heads and the trials of a `LinkingModel`."""
    rng, corpora = np.random.default_rng(0), sorted({(d.language, d.corpus) for d in draws})
    members = [corpora.index((d.language, d.corpus)) % _MEMBERS for d in draws]
    pools = list(zip(draws, members, _pool_weights(draws), strict=True))

    def lineups(needs_background: bool) -> Iterator[tuple[int, Rows]]:
        for own, member, weight in pools:
            for rows in _lineup_rows(own.cases, weight, needs_background) if own.cases else ():
                yield member, rows

    def after_alone(rows: Iterable[tuple[int, Rows]], prior: float = 0) -> _Head:
        stacked = [
            (n, own._replace(table=with_ratio_alone(own.table, {"alone": alone.members[n]})))
            for n, own in rows
        ]
        return _train(stacked, _WITH_BACKGROUND, prior)

    alone = _train(list(lineups(needs_background=False)), _ALONE)
    heads = {
        "alone": alone,
        "among": after_alone(lineups(needs_background=True)),
        "collection": after_alone(_collection_rows(pools, rng), -np.log(_STRANGER_WEIGHT)),
    }
    records, link_rows = defaultdict[str, list[Record]](list), defaultdict(list)
    graphs: dict[DrawnCollection, LinkGraph] = {}
    for own, member, weight in pools:
        unseen = {name: head.members[member] for name, head in heads.items()}
        for kind, record in _lineup_records(own.cases, unseen) if own.cases else ():
            records[kind] += [record] if rng.random() < _variety(own) else []
        graphs |= {drawn: _graph(drawn, unseen) for drawn in (*own.classes, *own.others)}
        for drawn in (*own.classes[::_CLASS_STEP], *own.others):
            by_style = graphs[drawn]
            for name, graph in (("links", by_style.with_subject()), ("style links", by_style)):
                link_rows[name].append((member, _link_rows(drawn.same, graph, weight, rng)))
    heads |= {name: _train(rows) for name, rows in link_rows.items()}
    records["collections"] = [
        (_class_statistic(graph, heads["style links"].members[member]), sizes)
        for own, member, _ in pools
        for graph in map(graphs.__getitem__, own.classes)
        if rng.random() < _variety(own)
        for sizes in [trial_sizes(graph)]
    ]
    trials = {name: _trials(own, rng) for name, own in records.items()}
    return {name: head.mean() for name, head in heads.items()}, trials
