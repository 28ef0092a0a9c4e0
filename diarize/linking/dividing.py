"""Dividing an author whom the style alone took for one, where known writing shows two."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from diarize.decoding.assembly import by_first_appearance, spread, tile
from diarize.linking.profiles import Prose, word_count
from diarize.linking.verification import MIN_WORDS
from diarize.results import Segmentation
from diarize.text.document import Document
from diarize.text.words import count_words

# Texts by people: the log likelihood ratio against a stranger.
Ratios = Callable[[Sequence[Prose]], NDArray[np.float64]]

_BLOCK_WORDS, _MOST_BLOCKS = 80, 200
# The chance of another writer at a paragraph's start, and inside one.
_TURN, _TURN_INSIDE = 0.15, 0.05
# Each of two parts must be so much likelier from its own writer than from the other's, in log
# odds. The parts were picked to differ, so some margin is to be expected by chance.
_APART = 1.0


def authors_of(result: Segmentation, document: Document) -> NDArray[np.int64]:
    """The author of each judged sentence."""
    starts = [document.sentences[index].start for index in document.judged]
    places = np.searchsorted([segment.start for segment in result.segments], starts, "right")
    return np.array([segment.author for segment in result.segments])[places - 1]


def _block_edges(words: NDArray, opens: Sequence[bool], authors: NDArray) -> NDArray[np.int64]:
    """Blocks end with a paragraph where they can, and never hold two of the authors."""
    least = max(_BLOCK_WORDS, words.sum() / _MOST_BLOCKS)
    before, edges = np.append(0, np.cumsum(words)), [0]
    stops = np.append(np.flatnonzero(np.logical_or(opens[1:], np.diff(authors))) + 1, len(words))
    for index in range(1, len(words)):
        size, left = (
            before[index] - before[edges[-1]],
            before[stops[stops.searchsorted(index)]] - before[index],
        )
        is_full = size >= least / 2 if left == 0 else min(size, 2 * left) >= least
        if is_full or authors[index] != authors[index - 1]:
            edges.append(index)
    return np.array([*edges, len(words)])


def _posteriors(ratios: NDArray, turns: NDArray) -> NDArray[np.float64]:
    """Blocks by writers. `turns` is the chance, before each block, that one is drawn anew."""
    likelihoods, sides = softmax(ratios, axis=1), []
    for own, chances in ((likelihoods, turns[1:]), (likelihoods[::-1], turns[:0:-1])):
        expected = [np.ones(own.shape[1])]
        for likelihood, chance in zip(own, chances, strict=False):
            belief = expected[-1] * likelihood
            expected.append((1 - chance) * belief / belief.sum() + chance / len(belief))
        sides.append(np.array(expected))
    found = sides[0] * likelihoods * sides[1][::-1]
    return found / found.sum(axis=1, keepdims=True)


def _confirmed(sentences: Prose, writers: NDArray, words: NDArray, ratios: Ratios) -> NDArray:
    """The writers whose parts, each read whole, are surely not by the one who wrote most."""
    sizes = np.bincount(writers, words)
    main, *others = np.argsort(-sizes, kind="stable")
    found = [main, *(other for other in others if sizes[other] >= MIN_WORDS)]
    if len(found) == 1:
        return np.array(found)
    odds = ratios([[sentences[int(i)] for i in np.flatnonzero(writers == w)] for w in found])[
        :, found
    ]
    margins = np.minimum(odds.diagonal() - odds[:, 0], odds[0, 0] - odds[0])
    return np.array([main, *np.array(found)[margins >= _APART]])


def divided(
    result: Segmentation, document: Document, usable: set[str], known: Ratios
) -> Segmentation:
    """`result` itself if nobody is divided. Only the `usable` sentences are read."""

    def ratios(texts: Sequence[Prose]) -> NDArray[np.float64]:
        """The last column is a stranger's. A few words say nothing."""
        texts = [[sentence for sentence in text if sentence in usable] for text in texts]
        read = [index for index, text in enumerate(texts) if word_count(text) >= _BLOCK_WORDS / 2]
        rows = known([texts[index] for index in read]) if read else np.zeros((0, 0))
        found = np.zeros((len(texts), rows.shape[1] + 1))
        found[read, :-1] = rows
        return found

    prose, authors = document.prose, authors_of(result, document)
    words = np.array([count_words(sentence) * (sentence in usable) for sentence in prose])
    edges = _block_edges(words, document.opens_paragraph, authors)
    turns = np.where(np.take(document.opens_paragraph, edges[:-1]), _TURN, _TURN_INSIDE)
    turns[1:][np.diff(authors[edges[:-1]]) != 0] = 1
    blocks = _posteriors(ratios([prose[a:b] for a, b in pairwise(edges)]), turns)
    chances = np.repeat(blocks, np.diff(edges), axis=0)
    # For each new author: the one it comes from, and its share of that one in every sentence.
    parents: list[int] = []
    shares, labels = [], np.empty_like(authors)
    for author in range(result.n_authors):
        own = np.flatnonzero(authors == author)
        writers = _confirmed(
            [prose[i] for i in own], chances[own].argmax(axis=1), words[own], ratios
        )
        parts = chances[:, writers] / chances[:, writers].sum(axis=1, keepdims=True)
        labels[own] = len(parents) + parts[own].argmax(axis=1)
        parents += [author] * len(writers)
        shares.append(parts)
    if len(parents) == result.n_authors:
        return result
    posteriors = result.posteriors[:, parents] * spread(document, np.hstack(shares))
    # A sentence's own author stays its likeliest.
    posteriors[np.arange(len(posteriors)), spread(document, labels)] = posteriors.max(axis=1) + 1e-6
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    confidences = posteriors[list(document.judged), labels]
    order = list(dict.fromkeys(labels.tolist()))
    return replace(
        result,
        n_authors=len(parents),
        segments=tile(document, by_first_appearance(labels), confidences),
        posteriors=posteriors[:, order],
    )
