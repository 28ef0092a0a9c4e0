"""Run an adapter: embed sentences, or score the gaps between lines."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from diarize.neural.adapter import Adapter
from diarize.neural.heads import ChangeHead, StyleHead, clipped, windows
from diarize.neural.transformer import Transformer

# Sentences are read this many at a time, so that memory does not grow with the text.
_BATCH_SENTENCES = 2000


class Encoder:
    """A transformer, loaded from the hub name or folder `source`, with `adapter` applied."""

    def __init__(self, adapter: Adapter, source: str) -> None:
        self.transformer = Transformer(source, adapter.layers)
        self.transformer.adapt(adapter)
        kind = StyleHead if "project.weight" in adapter.head else ChangeHead
        # A new layer draws its weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]):
            self.head = kind(self.transformer.width).to(self.transformer.device)
        self.head.load_state_dict({k: self.transformer.tensor(v) for k, v in adapter.head.items()})

    @torch.no_grad()
    def embed(self, sentences: Sequence[str]) -> NDArray[np.float32]:
        """Embed `sentences`: sentences by dimensions. The adapter must have a `StyleHead`."""
        batches = (
            sentences[i : i + _BATCH_SENTENCES] for i in range(0, len(sentences), _BATCH_SENTENCES)
        )
        vectors = [self.head(self.transformer, self.transformer.tokens(part)) for part in batches]
        return torch.cat(vectors).cpu().numpy()

    @torch.no_grad()
    def changes(self, units: Sequence[str]) -> NDArray[np.float64]:
        """The log odds of a change at each gap between `units`. This needs a `ChangeHead`.

        Overlapping windows are averaged, weighted by the context that they have on both sides.
        """
        if len(units) < 2:
            return np.zeros(0)
        tokens = clipped(self.transformer, self.transformer.tokens(units))
        runs = windows(self.transformer, tokens)
        logits = self.head(self.transformer, [tokens[run.start : run.stop] for run in runs])
        gaps = np.concatenate([run[:-1] for run in runs])
        weights = [min(gap + 1 - run.start, run.stop - gap - 1) for run in runs for gap in run[:-1]]
        return np.bincount(gaps, logits.cpu().numpy() * weights) / np.bincount(gaps, weights)
