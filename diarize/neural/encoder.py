"""The output layers over a transformer, and running them: to embed sentences, or to score gaps."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from diarize.neural.adapter import Adapter
from diarize.neural.transformer import Transformer

Tokens = Sequence[int]
STYLE_DIMENSIONS = 192
_CHANGE_DIMENSIONS = 128


def pooled(transformer: Transformer, sentences: Sequence[Tokens]) -> torch.Tensor:
    """Mean-pool each sentence at the middle and the last layer: sentences by twice the width."""
    chunks = [
        (index, tokens[start : start + transformer.max_tokens])
        for index, tokens in enumerate(sentences)
        for start in range(0, len(tokens), transformer.max_tokens)
    ]
    owners = torch.tensor([index for index, _ in chunks], device=transformer.device)
    sums = torch.zeros(len(sentences), 2 * transformer.width, device=transformer.device)
    sizes = torch.zeros(len(sentences), device=transformer.device)
    for batch, states, mask in transformer.states([tokens for _, tokens in chunks]):
        both = torch.cat([states[transformer.layers // 2], states[-1]], dim=-1).float()
        sums.index_add_(0, owners[batch], (both * mask[..., None]).sum(dim=1))
        sizes.index_add_(0, owners[batch], mask.sum(dim=1).float())
    return sums / sizes[:, None]


class StyleHead(nn.Module):
    """Embeds each sentence on its own, by a linear map of its standardised `pooled` states."""

    mean: torch.Tensor
    scale: torch.Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(2 * width))
        self.register_buffer("scale", torch.ones(2 * width))
        self.project = nn.Linear(2 * width, STYLE_DIMENSIONS)

    def forward(self, transformer: Transformer, sentences: Sequence[Tokens]) -> torch.Tensor:
        """Sentences by STYLE_DIMENSIONS."""
        return self.project((pooled(transformer, sentences) - self.mean) / self.scale).float()


def clipped(transformer: Transformer, units: Sequence[Tokens]) -> list[list[int]]:
    """Cut the middle out of long units, so that any two neighbours fit one window."""
    half = (transformer.max_tokens - 1) // 4
    return [[*u[:half], *u[-half:]] if len(u) > 2 * half else list(u) for u in units]


def windows(transformer: Transformer, units: Sequence[Tokens]) -> list[range]:
    """Split clipped `units` into runs that overlap by half, so that every gap lies inside one."""
    before = np.cumsum([0, *(len(unit) + 1 for unit in units)])
    found: list[range] = []
    start = 0
    while True:
        end = int(before.searchsorted(before[start] + transformer.max_tokens + 1, "right")) - 1
        if not found or end > found[-1].stop:
            found.append(range(start, end))
        if end == len(units):
            return found
        start = max((start + end) // 2, start + 1)


class ChangeHead(nn.Module):
    """Classifies gaps. The units of a window are encoded together, with a separator at each gap."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.unit = nn.Linear(width, _CHANGE_DIMENSIONS)
        self.gap = nn.Linear(width, _CHANGE_DIMENSIONS)
        self.decide = nn.Sequential(
            nn.Linear(5 * _CHANGE_DIMENSIONS, _CHANGE_DIMENSIONS),
            nn.GELU(),
            nn.Linear(_CHANGE_DIMENSIONS, 1),
        )

    def forward(self, transformer: Transformer, runs: Sequence[Sequence[Tokens]]) -> torch.Tensor:
        """The log odds of a change at each gap of each run, one run after another."""
        rows = [[t for unit in run for t in (*unit, transformer.separator)][:-1] for run in runs]
        firsts = np.cumsum([0, *(len(run) - 1 for run in runs)])
        logits = torch.zeros(int(firsts[-1]), device=transformer.device)
        for batch, states, _ in transformer.states(rows):
            gaps = []
            for row, index in enumerate(batch):
                marks = [0, *accumulate(len(unit) + 1 for unit in runs[index])]
                gaps += [
                    (firsts[index] + gap, row, *marks[gap : gap + 3])
                    for gap in range(len(marks) - 2)
                ]
            place, rows_of, start, mark, end = torch.tensor(
                np.array(gaps).T, device=transformer.device
            )
            sums = self.unit(states[-1]).float().cumsum(dim=1)
            left = (sums[rows_of, mark - 1] - sums[rows_of, start]) / (mark - start - 1)[:, None]
            right = (sums[rows_of, end - 1] - sums[rows_of, mark]) / (end - mark - 1)[:, None]
            seen = [self.gap(states[-1][rows_of, mark]), left, right, left * right]
            found = self.decide(torch.cat([*seen, (left - right).abs()], dim=1))
            logits[place] = found[:, 0].float()
        return logits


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
