"""An adapter at work: style vectors for sentences, or the odds of a change between units."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from diarize.neural.adapter import Adapter
from diarize.neural.heads import ChangeHead, StyleHead, clipped, windows
from diarize.neural.transformer import Transformer

# Sentences are read this many at a time, so that memory does not grow with the text.
_STRETCH = 2000


class Encoder:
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
        stretches = (sentences[i : i + _STRETCH] for i in range(0, len(sentences), _STRETCH))
        vectors = [self.head(self.transformer, self.transformer.tokens(part)) for part in stretches]
        return torch.cat(vectors).cpu().numpy()

    @torch.no_grad()
    def changes(self, units: Sequence[str]) -> NDArray[np.float64]:
        """Log odds for each gap. A window counts most where it sees most on both sides."""
        if len(units) < 2:
            return np.zeros(0)
        tokens = clipped(self.transformer, self.transformer.tokens(units))
        runs = windows(self.transformer, tokens)
        logits = self.head(self.transformer, [tokens[run.start : run.stop] for run in runs])
        gaps = np.concatenate([run[:-1] for run in runs])
        weights = [min(gap + 1 - run.start, run.stop - gap - 1) for run in runs for gap in run[:-1]]
        return np.bincount(gaps, logits.cpu().numpy() * weights) / np.bincount(gaps, weights)
