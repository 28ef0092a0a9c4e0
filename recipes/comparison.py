"""Learn the comparison of two spans: backgrounds, and a network over their measures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from diarize.datasets.corpus import Writing
from diarize.datasets.partners import ANY_TOPIC, Partners
from diarize.features.background import Background
from diarize.features.comparison import Counts, Parts
from diarize.features.habits import document_habits
from diarize.features.items import Units
from diarize.features.membership import members_between
from diarize.features.table import Table
from diarize.models.comparison import ComparisonModel
from diarize.models.network import Network
from diarize.text.document import prepare
from diarize.training.progress import ProgressBar, no_progress_bar
from recipes.backgrounds import Sample, Samples, common_words, fit_backgrounds
from recipes.networks import fit_ensemble, scaling_of

_SAME_TEXT, _SAME_WRITER, _STRANGER = range(3)
_PART_WORDS = 35
_NEAREST = (1, 3, 3, 10, 10, 40, ANY_TOPIC)
_PAIRS_OF_A_KIND = 6
_WITHOUT_BACKGROUND = 0.03
_NETWORK: dict[str, Any] = {
    "units": 32,
    "decay": 1.0,
    "epochs": 8,
    "batch": 512,
    "members": 3,
    "rate": 1e-3,
}


def _counts(writing: Writing, common: NDArray[np.uint32]) -> Counts | None:
    """In parts that end with a paragraph where they can. None if the writing makes only one."""
    document = prepare(writing.text, language=writing.language)
    if len(document.prose) < 2:
        return None
    units = Units(document.prose, writing.language)
    edges, words = [0], 0.0
    for index, size in enumerate(units.words):
        if words >= _PART_WORDS * (1 if document.opens_paragraph[index] else 2):
            edges.append(index)
            words = 0
        words += size
    if len(edges) < 2:
        return None
    counts = Counts.of(units, document_habits(document, units), common)
    return counts.merged(members_between(np.array([*edges, len(units)])))


def _samples(
    writings: Sequence[Writing], common: NDArray[np.uint32], rng: np.random.Generator
) -> tuple[Samples, Partners | None]:
    counts = {w: found for w in writings if (found := _counts(w, common))}
    if not counts:
        return {}, None
    partners = Partners(list(counts))
    return {
        w: Sample(
            found,
            tuple(partners.strangers(w, 8, rng)[:3]),
            tuple(partners.own(w, ANY_TOPIC, rng)[:4]),
        )
        for w, found in counts.items()
    }, partners


def _run(size: int, place: float, share: float) -> NDArray[np.bool_]:
    """About `share` of `size` parts, starting at `place` of the way that they can."""
    length = min(max(round(share * size), 1), size)
    start = int(place * (size - length + 1))
    return (np.arange(size) >= start) & (np.arange(size) < start + length)


def _span_pairs(
    sizes: Sequence[int], rng: np.random.Generator
) -> Iterator[tuple[int, NDArray[np.bool_], NDArray[np.bool_]]]:
    """A text's number, a span of it, and a span of text 0, in the shapes that are asked about."""
    for _ in range(_PAIRS_OF_A_KIND):
        shape, place = rng.choice(3, p=[0.5, 0.3, 0.2]), rng.random()
        share = np.exp(rng.uniform(np.log(0.04), np.log(0.5)))
        host = ~_run(sizes[0], place, share)
        if shape == 1:
            other = host & _run(sizes[0], rng.random(), np.exp(rng.uniform(np.log(0.03), 0)))
            host = other if other.any() else host
        for number, size in enumerate(sizes):
            if shape < 2:
                yield number, _run(size, place, share), host
            elif number:
                shares = np.minimum(rng.uniform(0.3, 1.5, 2), 1)
                yield number, _run(size, place, shares[0]), _run(sizes[0], rng.random(), shares[1])
            else:
                half = _run(size, round(place) * 0.999, rng.uniform(0.3, 0.5))
                yield number, half, ~half


def _draw(
    host: Writing,
    samples: Samples,
    partners: Partners,
    background: Background,
    rng: np.random.Generator,
) -> tuple[Table, NDArray[np.int64]]:
    """Spans of `host` against its other spans, its writer's other work and a stranger's."""
    nearest = int(rng.choice(_NEAREST))
    strangers = partners.strangers(host, nearest, rng, other_corpus=rng.random() < 0.04)[:1]
    own = partners.own(host, nearest, rng)[:1]
    kinds = np.array([_SAME_TEXT, *[_STRANGER] * len(strangers), *[_SAME_WRITER] * len(own)])
    texts = [samples[writing].counts for writing in (host, *strangers, *own)]
    sizes = [len(text.words) for text in texts]
    starts = np.cumsum([0, *sizes])
    pairs = list(_span_pairs(sizes, rng))
    sets = np.zeros((len(pairs), 2, starts[-1]), bool)
    for pair, (number, span, of_host) in zip(sets, pairs, strict=True):
        pair[0, starts[number] : starts[number + 1]], pair[1, : sizes[0]] = span, of_host
    # Parts that no span tells apart are merged, which leaves far fewer items to compare.
    sets = sets.reshape(-1, starts[-1])
    edges = np.flatnonzero(np.r_[True, np.diff(sets).any(axis=0), True])
    parts = Parts(Counts.joined(texts).merged(members_between(edges)), background)
    first = np.arange(0, len(sets), 2)
    return parts.compare(sets[:, edges[:-1]], first, first + 1), kinds[[pair[0] for pair in pairs]]


def _network(table: Table, kinds: NDArray, has_own: NDArray[np.bool_]) -> Network:
    """Two networks side by side, one for each of the comparison's odds.

    The second learns from writers with several texts only, or it would learn who has them.
    """
    scaling = scaling_of(table)
    nets = [
        fit_ensemble(
            table.rows(rows), kinds[rows] == _STRANGER, np.ones(rows.sum()), scaling, **_NETWORK
        )
        for rows in (kinds != _SAME_WRITER, (kinds != _SAME_TEXT) & has_own)
    ]
    weights = linalg.block_diag(*(net.output[:-1, None] for net in nets))
    output = np.vstack([weights, [net.output[-1] for net in nets]], dtype=np.float32)
    hidden = np.hstack([net.hidden for net in nets], dtype=np.float32)
    return Network(table.names, scaling, hidden, output)


def fit_comparisons(
    folds: Sequence[Sequence[Writing]],
    shares: Mapping[str, float],
    draws: int,
    *,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> dict[int | None, ComparisonModel]:
    """Under each fold's number a comparison that has not seen it, and under None one from all.

    `shares` weights the corpora. Each of the `draws` gives some 16 pairs of spans, which are
    measured against a background without their fold, as a new text's are.
    """
    rng = np.random.default_rng(seed)
    backgrounds, hosts = {}, []
    languages = sorted({writing.language for fold in folds for writing in fold})
    for language in progress(languages, "Fitting backgrounds"):
        own = [[w for w in fold if w.language == language] for fold in folds]
        common = common_words([writing for fold in own for writing in fold])
        sampled = [_samples(fold, common, rng) for fold in own]
        backgrounds[language] = fit_backgrounds([samples for samples, _ in sampled], common)
        hosts += [(w, n, *found) for n, found in enumerate(sampled) for w in found[0]]
    sizes = Counter(host[0].corpus for host in hosts)
    odds = np.array([shares[host[0].corpus] / sizes[host[0].corpus] for host in hosts])
    tables, labels = [], []
    for index in progress(
        rng.choice(len(hosts), draws, p=odds / odds.sum()).tolist(), "Comparing spans"
    ):
        host, fold, samples, partners = hosts[index]
        assert partners is not None
        is_bare = rng.random() < _WITHOUT_BACKGROUND
        background = Background.empty() if is_bare else backgrounds[host.language][fold]
        table, kinds = _draw(host, samples, partners, background, rng)
        tables.append(table)
        labels += [(kind, fold, _SAME_WRITER in kinds) for kind in kinds]
    table, (kinds, of_fold, has_own) = Table.stacked(tables), np.array(labels).T
    models = {}
    for held_out in progress([*range(len(folds)), None], "Fitting the comparison"):
        seen = of_fold != held_out
        models[held_out] = ComparisonModel(
            {language: own[held_out] for language, own in backgrounds.items()},
            _network(table.rows(seen), kinds[seen], has_own[seen] > 0),
        )
    return models
