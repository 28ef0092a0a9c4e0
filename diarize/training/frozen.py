"""Fit a style head to a frozen transformer, by linear discriminant analysis."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy import linalg

from diarize.errors import InputError
from diarize.neural.adapter import Adapter
from diarize.neural.encoder import STYLE_DIMENSIONS, pooled
from diarize.neural.transformer import Transformer
from diarize.training.progress import ProgressBar
from diarize.training.samples import AuthorSample

_PASSAGE_WORDS = 100
# Batches hold sentences of similar length, so many samples are encoded together.
_SAMPLES_AT_ONCE = 100
_SHRINKAGE = 1
# One author's documents differ mostly in topic, so their covariance is penalised this much more.
_TOPIC_WEIGHT = 10
# With few authors the between-author covariance has low rank. This share of the other is added.
_WITHIN_SHARE = 0.05


def _passages(sentences: Sequence[str], states: np.ndarray) -> np.ndarray:
    words = np.array([len(sentence.split()) for sentence in sentences])
    passage = (words.cumsum() - words) // _PASSAGE_WORDS
    weights = (np.unique(passage)[:, None] == passage) * words
    return weights @ states / weights.sum(axis=1, keepdims=True)


def _read(
    transformer: Transformer, samples: Sequence[AuthorSample], progress: ProgressBar
) -> Iterator[np.ndarray]:
    """For each sample, the mean state of each of its passages."""
    for start in progress(
        range(0, len(samples), _SAMPLES_AT_ONCE), f"Reading with {transformer.source}"
    ):
        texts = [sample.sentences for sample in samples[start : start + _SAMPLES_AT_ONCE]]
        with torch.no_grad(), transformer.in_half_precision():
            states = pooled(transformer, transformer.tokens([s for text in texts for s in text]))
        ends = np.cumsum([len(text) for text in texts])
        yield from map(_passages, texts, np.split(states.cpu().numpy(), ends[:-1]))


def _means(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row, the mean of the rows with its label."""
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, groups, values)
    return (sums / sizes[:, None])[groups]


def discriminants(
    states: np.ndarray, corpora: np.ndarray, authors: np.ndarray, documents: np.ndarray
) -> np.ndarray:
    """Find the axes on which the authors of a corpus differ more than one author's passages.

    Args:
        states: Passages by dimensions.
        corpora: Each passage's corpus.
        authors: Each passage's author.
        documents: Each passage's document.

    Returns:
        Axes by dimensions, the best first.
    """
    of_author = _means(states, authors)
    within = np.cov((states - of_author).T)
    topics = np.cov((_means(states, documents) - of_author).T)
    between = np.cov((of_author - _means(states, corpora)).T) + _WITHIN_SHARE * within
    within += _SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    return linalg.eigh(between, within + _TOPIC_WEIGHT * topics)[1].T[::-1]


def fit_frozen_adapter(
    transformer: Transformer, samples: Sequence[AuthorSample], progress: ProgressBar
) -> Adapter:
    """Fit an adapter that embeds sentences and leaves the transformer's weights as they are.

    Args:
        transformer: The pretrained model.
        samples: Text by known authors.
        progress: Wraps the loop over the samples.

    Raises:
        InputError: There are under two authors, or only one passage by each.
    """
    found = list(_read(transformer, samples, progress))
    sizes, states = [len(passages) for passages in found], np.concatenate(found)
    corpora = np.repeat([sample.corpus for sample in samples], sizes)
    authors = np.repeat([f"{sample.corpus}/{sample.author}" for sample in samples], sizes)
    if not 1 < len(set(authors)) < len(authors):
        raise InputError("an encoder's head needs two authors or more, with some pages by each")
    mean, scale = states.mean(axis=0), states.std(axis=0) + 1e-3
    states = (states - mean) / scale
    documents = np.repeat(np.arange(len(samples)), sizes)
    axes = discriminants(states, corpora, authors, documents)[:STYLE_DIMENSIONS]
    head = {
        "mean": mean,
        "scale": scale,
        "project.weight": np.pad(axes, ((0, STYLE_DIMENSIONS - len(axes)), (0, 0))),
        "project.bias": np.zeros(STYLE_DIMENSIONS),
    }
    stored = {name: values.astype(np.float16) for name, values in head.items()}
    return Adapter(transformer.source, transformer.layers, transformer.sample(), {}, stored)
