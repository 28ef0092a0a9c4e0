"""A style head for a transformer that is left as it is: one pass over the text, and no steps."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import linalg

from diarize.errors import InputError
from diarize.neural.adapter import Adapter
from diarize.neural.heads import STYLE_DIMENSIONS, pooled
from diarize.neural.network import Network
from diarize.training.pieces import Piece
from diarize.training.stages import Progress

_PASSAGE_WORDS = 100
_SHRINKAGE = 4
# Few authors span few directions. Those in which passages differ make up the number.
_SHARE_OF_PASSAGES = 0.05


@torch.no_grad()
def _passages(network: Network, sentences: Sequence[str]) -> np.ndarray:
    words = np.array([len(sentence.split()) for sentence in sentences])
    passage = (words.cumsum() - words) // _PASSAGE_WORDS
    weights = (np.unique(passage)[:, None] == passage) * words
    states = pooled(network, network.tokens(sentences)).cpu().numpy()
    return weights @ states / weights.sum(axis=1, keepdims=True)


def _means(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row, the mean of the rows with its label."""
    members = np.unique(labels)[:, None] == labels
    return members.T @ (members @ values / members.sum(axis=1, keepdims=True))


def fit_frozen_adapter(network: Network, pieces: Sequence[Piece], progress: Progress) -> Adapter:
    """Linear discriminants: where authors of one corpus differ more than one author's passages."""
    found = [
        _passages(network, piece.sentences)
        for piece in progress(pieces, f"Reading with {network.source}")
    ]
    sizes, states = [len(passages) for passages in found], np.concatenate(found)
    corpora = np.repeat([piece.corpus for piece in pieces], sizes)
    authors = np.repeat([f"{piece.corpus}/{piece.author}" for piece in pieces], sizes)
    if not 1 < len(set(authors)) < len(authors):
        raise InputError("an encoder's head needs two authors or more, with some pages by each")
    mean, scale = states.mean(axis=0), states.std(axis=0) + 1e-3
    states = (states - mean) / scale
    of_author = _means(states, authors)
    within, between = (
        np.cov((states - of_author).T),
        np.cov((of_author - _means(states, corpora)).T),
    )
    between += _SHARE_OF_PASSAGES * within
    within += _SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    axes = linalg.eigh(between, within)[1].T[::-1][:STYLE_DIMENSIONS]
    head = {
        "mean": mean,
        "scale": scale,
        "project.weight": np.pad(axes, ((0, STYLE_DIMENSIONS - len(axes)), (0, 0))),
        "project.bias": np.zeros(STYLE_DIMENSIONS),
    }
    stored = {name: values.astype(np.float16) for name, values in head.items()}
    return Adapter(network.source, network.layers, network.sample(), {}, stored)
