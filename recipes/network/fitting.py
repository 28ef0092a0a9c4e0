"""The stages of the network's training, each kept so that a stopped run goes on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing
from diarize.datasets.loading import data_folder
from diarize.languages import LANGUAGES
from diarize.network.model import Network
from recipes.network.encoder import choose_vocabulary, fit_encoder, pools_of
from recipes.network.pairs import draw_pairs, fit_pair_heads, with_embeddings
from recipes.network.samples import backgrounds_by_fold, balanced, count_texts
from recipes.prose_corpora import corpus_shares, kept, training_prose
from recipes.sliver import sized


class Effort(NamedTuple):
    """How long a network is trained: the encoder's steps, and the draws of pairs of spans."""

    steps: int
    draws: int


def _encoder(name: str, writings: Sequence[Writing], steps: int) -> Network:
    texts = {w: training_prose()[w] for w in writings if w in training_prose()}
    vocabulary = kept(f"{name}-vocabulary", lambda: choose_vocabulary(texts))

    def fit() -> dict[str, NDArray[np.float32]]:
        pools = list(pools_of(texts, vocabulary).values())
        checkpoint = data_folder() / "stages" / f"{name}-encoder.checkpoint"
        return fit_encoder(pools, vocabulary, sized(steps, 3), checkpoint)

    weights = kept(f"{name}-encoder", fit)
    # As a model's file stores them, so that the later parts are fitted on what will run.
    weights["embeddings"] = weights["embeddings"].astype(np.float16).astype(np.float32)
    return Network(weights, vocabulary, LANGUAGES, {})


def fit_networks(
    name: str, folds: Sequence[Sequence[Writing]], effort: Effort
) -> dict[int | None, Network]:
    """Train all but the seam head. The encoder does not see the first of `folds`.

    Returns:
        Under None the network for new texts. Under a fold's number, the one for that fold's
        texts: its backgrounds and its head have not seen them.
    """
    encoder = _encoder(name, [writing for fold in folds[1:] for writing in fold], effort.steps)
    texts = {w: training_prose()[w] for fold in folds for w in fold if w in training_prose()}
    chosen = balanced(folds, texts)

    @cache
    def counted() -> tuple[list[dict], dict]:
        parts, common = kept(f"{name}-counted", lambda: count_texts(chosen, texts))
        return [dict(zip(*fold, strict=True)) for fold in zip(chosen, parts, strict=True)], common

    backgrounds = kept(f"{name}-backgrounds", lambda: backgrounds_by_fold(*counted()))

    def heads() -> dict[int | None, Network]:
        by_fold, draws = counted()[0], sized(effort.draws, 300)
        shares = corpus_shares(texts)
        pairs = kept(f"{name}-pairs", lambda: draw_pairs(by_fold, backgrounds, shares, draws))
        parts = {writing: own for fold in by_fold for writing, own in fold.items()}
        table = with_embeddings(pairs, parts, texts, encoder)
        return fit_pair_heads(encoder, table, pairs, [len(fold) for fold in chosen])

    return {
        fold: replace(network, backgrounds=backgrounds[fold])
        for fold, network in kept(f"{name}-pair-heads", heads).items()
    }
