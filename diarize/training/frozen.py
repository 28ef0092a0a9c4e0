"""A style head for a transformer that is left as it is: one pass over the text, and no steps."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy import linalg

from diarize.errors import InputError
from diarize.neural.adapter import Adapter
from diarize.neural.heads import STYLE_DIMENSIONS, pooled
from diarize.neural.transformer import Transformer
from diarize.training.progress import ProgressBar
from diarize.training.samples import AuthorSample

_PASSAGE_WORDS = 100
# Sentences of like length share a batch, so many pieces are read at once.
_SAMPLES_AT_ONCE = 100
_SHRINKAGE = 1
# What sets one author's documents apart is mostly their subject, so it counts this much more.
_WEIGHT_OF_SUBJECTS = 10
# Few authors span few directions. Those in which passages differ make up the number.
_SHARE_OF_PASSAGES = 0.05


def _passages(sentences: Sequence[str], states: np.ndarray) -> np.ndarray:
    words = np.array([len(sentence.split()) for sentence in sentences])
    passage = (words.cumsum() - words) // _PASSAGE_WORDS
    weights = (np.unique(passage)[:, None] == passage) * words
    return weights @ states / weights.sum(axis=1, keepdims=True)


def _read(
    transformer: Transformer, samples: Sequence[AuthorSample], progress: ProgressBar
) -> Iterator[np.ndarray]:
    """For each piece, the mean state of each of its passages."""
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
    """Best first: the axes on which authors of one corpus differ more than one author's texts."""
    of_author = _means(states, authors)
    within = np.cov((states - of_author).T)
    subjects = np.cov((_means(states, documents) - of_author).T)
    between = np.cov((of_author - _means(states, corpora)).T) + _SHARE_OF_PASSAGES * within
    within += _SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    return linalg.eigh(between, within + _WEIGHT_OF_SUBJECTS * subjects)[1].T[::-1]


def fit_frozen_adapter(
    transformer: Transformer, samples: Sequence[AuthorSample], progress: ProgressBar
) -> Adapter:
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
