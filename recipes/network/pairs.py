"""Train the head that compares two spans, on spans of one text, of one writer and of strangers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from diarize.datasets.corpus import Writing
from diarize.datasets.partners import ANY_TOPIC, Partners
from diarize.features.background import Background
from diarize.features.comparison import Counts, Parts
from diarize.features.matrices import members_between
from diarize.features.table import Table
from diarize.network import layers
from diarize.network.encoding import style_measures
from diarize.network.model import Network
from recipes.network.optimising import DEVICE, Parameters, linear_layers, optimise, scaled
from recipes.network.samples import Counted
from recipes.prose_corpora import Prose

SAME_TEXT, SAME_WRITER, STRANGER = range(3)
_NEAREST = (1, 3, 3, 10, 10, 40, ANY_TOPIC)
_SHAPES = {"passage": 0.34, "runs": 0.2, "blocks": 0.14, "halves": 0.1, "wholes": 0.22}
_PAIRS_OF_A_KIND = 6
_WITHOUT_BACKGROUND, _OTHER_CORPUS = 0.03, 0.04
_WIDTHS, _BATCH, _EPOCHS, _DECAY = (128, 32), 1024, 2.5, 0.5
_WEIGHT_OF_UNSEEN = 2


class Pairs(NamedTuple):
    """Pairs of spans.

    Attributes:
        counted: Their counted measures.
        sides: Two rows for each pair, by the parts of all texts in order.
        kinds: SAME_TEXT, SAME_WRITER or STRANGER.
        teaches: Pairs by the two log odds: whether the pair is an example for them.
        hosts: The number of the text that each was drawn for.
    """

    counted: Table
    sides: sparse.csr_array
    kinds: NDArray[np.int64]
    teaches: NDArray[np.bool_]
    hosts: NDArray[np.int64]


def _run(size: int, place: float, share: float) -> NDArray[np.bool_]:
    """About `share` of `size` parts, starting at `place` of the way that they can."""
    length = min(max(round(share * size), 1), size)
    start = int(place * (size - length + 1))
    return (np.arange(size) >= start) & (np.arange(size) < start + length)


def _span_pairs(
    sizes: Sequence[int], rng: np.random.Generator
) -> Iterator[tuple[int, bool, NDArray[np.bool_], NDArray[np.bool_]]]:
    """A text's number, whether both spans are whole texts, a span of it, and a span of text 0."""
    for shape in rng.choice(list(_SHAPES), _PAIRS_OF_A_KIND, p=list(_SHAPES.values())):
        if shape == "wholes":
            shares = np.minimum(rng.uniform(0.3, 2, 2), 1)
            host = _run(sizes[0], rng.random(), shares[0])
            for number in range(1, len(sizes)):
                yield number, True, _run(sizes[number], rng.random(), shares[1]), host
            continue
        place, share = rng.random(), np.exp(rng.uniform(np.log(0.04), np.log(0.5)))
        if shape == "halves":
            place, share = round(place) * 0.999, rng.uniform(0.3, 0.5)
        if shape == "blocks":
            share = min(rng.integers(1, 3) / sizes[0], 0.5)
        host = ~_run(sizes[0], place, share)
        if shape in ("runs", "blocks"):
            other = share if shape == "blocks" else np.exp(rng.uniform(np.log(0.03), 0))
            other = host & _run(sizes[0], rng.random(), other)
            host = other if other.any() else host
        words = share * sizes[0]
        for number, size in enumerate(sizes):
            # As long as the host's own span, or its size would tell whose it is.
            yield number, False, _run(size, place, words / size), host


def _draw(
    texts: Sequence[Counts], background: Background, rng: np.random.Generator
) -> tuple[Table, NDArray[np.bool_], NDArray[np.int64], NDArray[np.bool_]]:
    """Measures, two rows of parts for each pair, and the first two values of `_span_pairs`."""
    starts = np.cumsum([0, *(len(text.words) for text in texts)])
    pairs = list(_span_pairs(np.diff(starts).tolist(), rng))
    sets = np.zeros((len(pairs), 2, starts[-1]), bool)
    for pair, (number, _, span, of_host) in zip(sets, pairs, strict=True):
        pair[0, starts[number] : starts[number + 1]], pair[1, : starts[1]] = span, of_host
    # Parts that no span tells apart are merged, which leaves far fewer items to compare.
    sets = sets.reshape(-1, starts[-1])
    edges = np.flatnonzero(np.r_[True, np.diff(sets).any(axis=0), True])
    parts = Parts(Counts.joined(texts).merged(members_between(edges)), background)
    first = np.arange(0, len(sets), 2)
    numbers, are_whole = (np.array([pair[field] for pair in pairs]) for field in (0, 1))
    return parts.compare(sets[:, edges[:-1]], first, first + 1), sets, numbers, are_whole


def draw_pairs(
    folds: Sequence[Mapping[Writing, Counted]],
    backgrounds: Mapping[int | None, Mapping[str, Background]],
    shares: Mapping[str, float],
    draws: int,
) -> Pairs:
    """Each draw gives some 14 pairs, measured against a background that has not seen their fold."""
    rng, texts = np.random.default_rng(0), {w: own for fold in folds for w, own in fold.items()}
    edges = np.cumsum([0, *(len(own.counts.words) for own in texts.values())])
    columns = {w: np.arange(*span) for w, span in zip(texts, pairwise(edges), strict=True)}
    index = {writing: number for number, writing in enumerate(texts)}
    sizes, found = Counter(writing.corpus for writing in texts), []
    for number, fold in enumerate(folds):
        for language in sorted({writing.language for writing in fold}):
            own = [w for w in fold if w.language == language and len(columns[w]) > 1]
            repeats = rng.poisson([draws * shares[w.corpus] / sizes[w.corpus] for w in own])
            if len({w.author for w in own}) < 2:
                continue
            partners = Partners(own)
            for host in (own[i] for i in np.repeat(np.arange(len(own)), repeats)):
                nearest = int(rng.choice(_NEAREST))
                strangers = partners.strangers(host, nearest, rng, rng.random() < _OTHER_CORPUS)
                writings = [host, *strangers[:1], *partners.own(host, nearest, rng)[:1]]
                if not strangers:
                    continue
                background = backgrounds[number].get(language)
                if background is None or rng.random() < _WITHOUT_BACKGROUND:
                    background = Background.empty()
                counts = [texts[writing].counts for writing in writings]
                table, sets, sources, are_whole = _draw(counts, background, rng)
                kinds = np.array([SAME_TEXT, STRANGER, SAME_WRITER])[sources]
                # Only writers with other work teach the second odds, or it learns who has some.
                teaches = [
                    (kinds != SAME_WRITER) & ~are_whole,
                    (kinds != SAME_TEXT) & (len(writings) > 2),
                ]
                parts = np.concatenate([columns[writing] for writing in writings])
                sides = parts[sets.nonzero()[1]].astype(np.int32), sets.sum(axis=1)
                hosts = np.full(len(kinds), index[host])
                found.append((table, *sides, kinds, np.transpose(teaches), hosts))
    tables, *arrays = zip(*found, strict=True)
    parts, lengths, kinds, teach, hosts = map(np.concatenate, arrays)
    members = (np.ones(len(parts), np.float32), parts, np.append(0, lengths.cumsum()))
    both = sparse.csr_array(members, shape=(len(lengths), edges[-1]))
    return Pairs(Table.stacked(tables), both, kinds, teach, hosts)


def with_embeddings(
    pairs: Pairs, counted: Mapping[Writing, Counted], texts: Mapping[Writing, Prose], net: Network
) -> Table:
    """All inputs of the head: the counted measures, and those of the encoder of `net`."""
    found = []
    for writing, (edges, counts) in counted.items():
        vectors, tokens = net.sentence_vectors(
            net.tokenised(texts[writing].sentences, writing.language)
        )
        sums = np.add.reduceat(np.column_stack([vectors, tokens]), edges[:-1])
        found.append(np.column_stack([sums, counts.words.astype(np.float32)]))
    parts, tables = np.concatenate(found), []
    for start in range(0, pairs.sides.shape[0], 20_000):
        sums = pairs.sides[start : start + 20_000] @ parts
        styles = layers.style_embeddings(np, net.weights, sums[:, :-2], sums[:, -2:-1].clip(1))
        first = np.arange(0, len(sums), 2)
        tables.append(style_measures(styles, sums[:, -1], first, first + 1))
    return Table.side_by_side([pairs.counted, Table.stacked(tables)])


def _fit_head(
    inputs: Tensor, pairs: Pairs, learned: Tensor, is_seen: NDArray[np.bool_], drawn: NDArray
) -> dict[str, NDArray[np.float32]]:
    """Train on the rows `drawn`. The columns `learned` of `inputs` are the encoder's measures."""
    targets = torch.from_numpy(pairs.kinds == STRANGER).float().to(DEVICE)[:, None].expand(-1, 2)
    teaches, seen = (torch.from_numpy(v).float().to(DEVICE) for v in (pairs.teaches, is_seen))

    def loss(weights: Parameters, rng: np.random.Generator) -> dict[str, Tensor]:
        rows = torch.from_numpy(drawn[rng.integers(len(drawn), size=_BATCH)]).to(DEVICE)
        batch = inputs[rows].float()
        shift = seen[rows, None] * (batch[:, learned] @ weights["seen"] + weights["seen bias"])
        shifted = weights | {"pair measures bias": weights["pair measures bias"] + shift}
        errors = functional.binary_cross_entropy_with_logits(
            layers.pair_log_odds(torch, shifted, batch), targets[rows], reduction="none"
        )
        means = (errors * teaches[rows]).sum(0) / teaches[rows].sum(0).clamp(min=1)
        return dict(zip(("text", "writer"), means, strict=True))

    torch.manual_seed(0)
    sizes = pairwise((inputs.shape[1], *_WIDTHS, 2))
    names = ("pair measures", "pair hidden", "pair odds")
    initial = linear_layers(dict(zip(names, sizes, strict=True)))
    initial["seen"] = torch.zeros(int(learned.sum()), _WIDTHS[0])
    initial["seen bias"] = torch.zeros(_WIDTHS[0])
    return optimise(initial, loss, max(round(_EPOCHS * len(drawn) / _BATCH), 100), 3e-3, _DECAY)


def fit_pair_heads(
    encoder: Network, table: Table, pairs: Pairs, fold_sizes: Sequence[int]
) -> dict[int | None, Network]:
    """`encoder` with a head that has not seen each fold, and under None with one for new texts.

    `table` has a row for each of `pairs`. The encoder is surer of the writers that it learned
    from, those of all folds but the first, so a head has further weights for those.
    """
    scaling, inputs = scaled("pair", table)
    learned = torch.tensor([name.startswith("embedding") for name in table.names])
    folds, heads = np.cumsum(fold_sizes).searchsorted(pairs.hosts, "right"), {}
    for fold in (*range(len(fold_sizes)), None):
        repeats = (folds != fold) * np.where(folds > 0, 1, _WEIGHT_OF_UNSEEN)
        drawn = np.repeat(np.arange(len(table)), repeats)
        weights = _fit_head(inputs, pairs, learned.to(DEVICE), folds > 0, drawn)
        slopes, bias = weights.pop("seen"), weights.pop("seen bias")
        # Without the first fold, a head has met no other writers than the seen.
        if fold is not None:
            weights["pair measures"][learned.numpy()] += slopes
            weights["pair measures bias"] += bias
        weights = {**encoder.weights, **weights, **scaling}
        heads[fold] = replace(encoder, weights=weights, measures={"pair": table.names})
    return heads
