"""Learn a language's Background from writings whose authors are known."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from diarize.datasets.corpus import Writing
from diarize.features.background import (
    STEP,
    TEXT_AXES,
    WRITER_AXES,
    Background,
    find_sorted,
    style_vectors,
)
from diarize.features.comparison import Counts
from diarize.features.items import item_hash, token_pattern
from diarize.features.masking import HASH_BITS, ITEM_VIEWS, STYLE_VIEWS

_COMMON_WORDS, _COMMON_WRITERS = 1200, 12
# A word gains nothing by being in more than this share of one topic's texts.
_TOPIC_SHARE = 0.15
_LEAST_TEXTS, _ITEMS_IN_VIEW = 3, 50_000
# An item's rates are shrunk towards those of items as frequent, as if seen this many times.
_PRIOR_HITS = 3
_STYLE_ITEMS = 2000
_RIDGE = 2
_WEIGHT_OF_OWN_WORK = 2


class Sample(NamedTuple):
    """A writing in parts of a short paragraph's size, and the writings it is compared with."""

    counts: Counts
    near: tuple[Writing, ...]
    own: tuple[Writing, ...]


Samples = Mapping[Writing, Sample]


def common_words(writings: Sequence[Writing]) -> NDArray[np.uint32]:
    """The hashes of the words that are found under most topics, each corpus counting alike."""
    topics = defaultdict(list)
    for writing in writings:
        topics[writing.corpus, writing.topic or writing.author].append(writing)
    tokens = token_pattern(writings[0].language)
    sizes = Counter(corpus for corpus, _ in topics)
    spread, texts = Counter[str](), Counter[str]()
    for (corpus, _), own in topics.items():
        uses = Counter(word for w in own for word in set(tokens.findall(w.text.lower())))
        texts.update(uses)
        for word, count in uses.items():
            spread[word] += min(count / len(own), _TOPIC_SHARE) / sizes[corpus]  # type: ignore[assignment]
    words = [word for word in spread if word[0].isalpha() and texts[word] >= _COMMON_WRITERS]
    words.sort(key=lambda word: (-round(spread[word], 9), word))
    return np.unique(np.array([item_hash(word) for word in words[:_COMMON_WORDS]], np.uint32))


def _commonest(keys: NDArray, texts: NDArray, most: int) -> NDArray[np.bool_]:
    """Which items are in enough texts, and among the `most` commonest of their view."""
    order = np.lexsort((-texts, keys >> HASH_BITS))
    views = keys[order] >> HASH_BITS
    chosen = np.zeros(len(keys), bool)
    chosen[order] = np.arange(len(keys)) - views.searchsorted(views) < most
    return chosen & (texts >= _LEAST_TEXTS)


def _found_in(host: Counts, other: Counts) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """For each item of each part of `host`: whether `other` has it, and in how many words.

    The part at the same place in `other` is left out, as a foreign passage replaces that.
    """
    rows = np.repeat(np.arange(len(host.words)), np.diff(host.items.indptr))
    twins = ((np.arange(len(host.words)) + 0.5) * len(other.words) / len(host.words)).astype(int)
    other_rows = np.repeat(np.arange(len(other.words)), np.diff(other.items.indptr))
    parts = np.bincount(other.items.indices)
    only_part = np.where(parts == 1, np.bincount(other.items.indices, other_rows), -1)
    places, occurs = (found[host.items.indices] for found in find_sorted(other.keys, host.keys))
    is_found = occurs & (only_part.take(places, mode="clip") != twins[rows])
    return is_found, (other.words.sum() - other.words[twins])[rows]


@dataclass(frozen=True, eq=False)
class _Tallies:
    """Sums over one fold, so that any folds can be added up."""

    texts: NDArray[np.float64]
    # Hits and missing words, by items: in the same text, a stranger's, the writer's other work,
    # and a stranger's again for those texts whose writer has other work.
    trials: NDArray[np.float64]
    # Sums of products of style vectors, and their numbers: a half of a text with itself; with the
    # other half, less with strangers'; and with the writer's other work, less with strangers'.
    scatters: NDArray[np.float32]
    sizes: NDArray[np.float64]


def _item_tallies(samples: Samples, keys: NDArray[np.uint32]) -> tuple[NDArray, NDArray]:
    size = len(keys) + len(ITEM_VIEWS)
    texts, trials = np.zeros(size), np.zeros((size, 4, 2))
    for counts, near, own in samples.values():
        places, is_known = find_sorted(keys, counts.keys)
        columns = np.where(is_known, places, len(keys) + (counts.keys >> HASH_BITS))
        texts[columns[is_known]] += 1
        found = np.zeros((len(columns), 4, 2))
        partners = [[counts], *([samples[w].counts for w in kind] for kind in (near, own))]
        for kind, others in enumerate(partners):
            for other in others:
                is_found, words = _found_in(counts, other)
                for index, values in enumerate((is_found, words * ~is_found)):
                    found[:, kind, index] += np.bincount(counts.items.indices, values) / len(others)
        found[:, 3] = found[:, 1] * bool(own)
        # The parts of one text are not independent trials.
        found /= np.sqrt(np.bincount(counts.items.indices))[:, None, None]
        trials[columns[is_known]] += found[is_known]
        views = np.eye(len(ITEM_VIEWS))[columns[~is_known] - len(keys)]
        trials[len(keys) :] += (views.T @ found[~is_known].reshape(-1, 8)).reshape(-1, 4, 2)
    return texts, trials


def _halves(counts: Counts, keys: NDArray[np.uint32]) -> tuple[NDArray, NDArray]:
    """The uses of `keys` in each half of a text, and its words."""
    middle = len(counts.words) // 2
    uses, words = (np.add.reduceat(v, [0, middle]) for v in (counts.uses(keys), counts.words))
    return uses, words


def _style_tallies(samples: Samples, styles: Mapping[Writing, NDArray]) -> tuple[NDArray, NDArray]:
    """`styles` has the centred style vectors of each writing's two halves."""

    halves = np.stack([styles[writing] for writing in samples])

    def mean(writings: Sequence[Writing]) -> NDArray:
        return sum((styles[w] for w in writings), np.zeros_like(halves[0])) / (len(writings) or 1)

    near = np.stack([mean(sample.near) for sample in samples.values()])
    own = np.stack([mean(sample.own) for sample in samples.values()])
    has_own = np.array([bool(sample.own) for sample in samples.values()])
    pairs = [
        (halves, halves),
        (halves, (halves - near)[:, ::-1]),
        (halves[has_own].mean(axis=1, keepdims=True), (own - near)[has_own].mean(1, keepdims=True)),
    ]
    rows = [[side.reshape(-1, halves.shape[-1]) for side in pair] for pair in pairs]
    return np.stack([a.T @ b for a, b in rows]), np.array([len(a) for a, _ in rows], np.float64)


def _shrunk(trials: NDArray, prior: NDArray) -> NDArray[np.float64]:
    return (trials[:, 0] + _PRIOR_HITS) / (trials[:, 1] + _PRIOR_HITS / prior)


def _statistics(views: NDArray, texts: NDArray, trials: NDArray, n_texts: float) -> NDArray:
    """The odds of finding an item grow with the words, so its rate is hits over missing words."""
    groups = np.unique(views * 100 + np.rint(2 * np.log(texts + 1)), return_inverse=True)[1]
    pooled = np.zeros((groups.max() + 1, 4, 2))
    np.add.at(pooled, groups, trials)
    usual = ((pooled[..., 0] + 1) / (pooled[..., 1] + 100))[groups]
    stranger = _shrunk(trials[:, 1], usual[:, 1])
    text, writer, of_writers = (stranger * usual[:, kind] / usual[:, 1] for kind in (0, 2, 3))
    found_of_writers = _shrunk(trials[:, 3], of_writers)
    ratios = (
        _shrunk(trials[:, 0], text) / stranger,
        _shrunk(trials[:, 2], writer * found_of_writers / of_writers) / found_of_writers,
    )
    # Rarity is capped, so that it means the same in a language with few texts.
    rarity = np.minimum((n_texts + 1) / (texts + 1), 1000)
    logs = np.log(np.column_stack([rarity, stranger, *ratios]))
    return np.rint(logs / STEP).clip(-127, 127).astype(np.int8)


def _axes(signal: NDArray, total: NDArray, count: int) -> NDArray[np.float64]:
    """The `count` axes with the most signal for their variance, best first, scaled by it."""
    rank = min(count, len(total))
    values, axes = linalg.eigh(signal, total, subset_by_index=[len(total) - rank, len(total) - 1])
    return np.pad((axes * np.sqrt(np.maximum(values, 0)))[:, ::-1], ((0, 0), (0, count - rank)))


def _style_weights(scatters: NDArray, sizes: NDArray) -> tuple[NDArray, NDArray[np.float16]]:
    """Weights and axes on which a writer's texts agree more than near-topic strangers' do."""
    means = (scatters + scatters.mT) / np.maximum(2 * sizes, 1).astype(np.float32)[:, None, None]
    total, text, own = means
    # Few writers with several works would be learned one by one.
    writer = text + np.float32(_WEIGHT_OF_OWN_WORK * sizes[2] / (sizes[2] + 200)) * own
    variances = total.diagonal() + 1e-7
    total = total + np.diag(_RIDGE * (variances + np.median(variances)))
    axes = np.hstack([_axes(text, total, TEXT_AXES), _axes(writer, total, WRITER_AXES)])
    agreement = np.maximum((writer - 0.8 * text).diagonal(), 0) / variances
    return np.sqrt(agreement / variances), axes.astype(np.float16)


def _background(
    common: NDArray, keys: NDArray, style_keys: NDArray, norms: NDArray, folds: Sequence[_Tallies]
) -> Background:
    if not folds:
        return Background.empty()
    texts, trials, scatters, sizes = (
        np.sum([vars(fold)[name] for fold in folds], axis=0) for name in vars(folds[0])
    )
    views = np.append(keys >> HASH_BITS, np.arange(len(ITEM_VIEWS)))
    kept = _commonest(keys, texts[: len(keys)], _ITEMS_IN_VIEW)
    dropped = np.flatnonzero(~kept)
    np.add.at(trials, len(keys) + views[dropped], trials[dropped])
    rows = np.append(kept, np.ones(len(ITEM_VIEWS), bool))
    statistics = _statistics(views[rows], texts[rows], trials[rows], sizes[0] / 2)
    weights, axes = _style_weights(scatters, sizes)
    norms = np.vstack([norms, weights], dtype=np.float32)
    return Background(common, keys[kept], statistics, style_keys, norms, axes)


def fit_backgrounds(
    folds: Sequence[Samples], common: NDArray[np.uint32]
) -> dict[int | None, Background]:
    """For one language: under each fold's number a background without it, under None with all.

    Which items there are, and how common, is taken from all folds, as that needs no labels.
    """
    counts = {writing: sample.counts for fold in folds for writing, sample in fold.items()}
    keys, texts = np.unique(np.concatenate([c.keys for c in counts.values()]), return_counts=True)
    kept = _commonest(keys, texts, 2 * _ITEMS_IN_VIEW)
    keys, texts = keys[kept], texts[kept]
    is_style = np.isin(keys >> HASH_BITS, [ITEM_VIEWS.index(view) for view in STYLE_VIEWS])
    # With many more items than texts, the axes would only learn those texts.
    size = min(_STYLE_ITEMS, 300 + len(counts) // 2)
    style_keys = np.sort(keys[is_style][np.argsort(-texts[is_style], kind="stable")[:size]])
    uses, words = map(
        np.concatenate, zip(*(_halves(c, style_keys) for c in counts.values()), strict=True)
    )
    rates = (uses.sum(axis=0) / words.sum()).astype(np.float32)
    vectors = style_vectors(uses, words, rates)
    norms = np.stack([rates, vectors.mean(axis=0)])
    styles = dict(zip(counts, np.split(vectors - norms[1], len(counts)), strict=True))
    tallies = {
        number: _Tallies(*_item_tallies(fold, keys), *_style_tallies(fold, styles))
        for number, fold in enumerate(folds)
        if fold
    }
    return {
        held_out: _background(
            common, keys, style_keys, norms, [own for n, own in tallies.items() if n != held_out]
        )
        for held_out in (*range(len(folds)), None)
    }
