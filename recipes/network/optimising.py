"""Gradient descent on named weights, which goes on from its checkpoint after a stop."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from diarize.features.table import Table
from diarize.files import replacing
from diarize.network import layers

Parameters = dict[str, Tensor]
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_WARM_UP, _STEPS_BETWEEN_CHECKPOINTS = 0.02, 1000


def linear_layers(sizes: Mapping[str, tuple[int, int]]) -> Parameters:
    """Random weights and zero biases for layers of the given inputs and outputs."""
    weights = {name: torch.randn(size) / size[0] ** 0.5 for name, size in sizes.items()}
    return weights | {f"{name} bias": torch.zeros(size[1]) for name, size in sizes.items()}


def scaled(head: str, table: Table) -> tuple[dict[str, NDArray[np.float32]], Tensor]:
    """The weights by which a head standardises its inputs, and `table` standardised by them."""
    sample = table.values[:: len(table) // 100_000 + 1].astype(np.float64)
    scaling = {
        f"{head} means": sample.mean(axis=0).astype(np.float32),
        f"{head} deviations": sample.std(axis=0).astype(np.float32) + 1e-3,
    }
    inputs = torch.empty(table.values.shape, dtype=torch.float16)
    for start in range(0, len(table), 10_000):
        rows = slice(start, start + 10_000)
        inputs[rows] = torch.from_numpy(layers.standardised(np, scaling, head, table.values[rows]))
    return scaling, inputs.to(DEVICE)


def optimise(
    initial: Parameters,
    loss: Callable[[Parameters, np.random.Generator], dict[str, Tensor]],
    steps: int,
    rate: float,
    decay: float,
    checkpoint: Path | None = None,
) -> dict[str, NDArray[np.float32]]:
    """Minimise the sum of the terms of `loss` with AdamW, at a `rate` that falls to 0."""
    weights = {name: values.to(DEVICE).requires_grad_() for name, values in initial.items()}
    decays = [name for name in weights if weights[name].ndim == 2 and name != "temperature"]
    groups = [
        {"params": [weights[name] for name in decays], "weight_decay": decay},
        {"params": [v for name, v in weights.items() if name not in decays], "weight_decay": 0},
    ]
    optimiser, done = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True), 0
    if checkpoint and checkpoint.exists():
        done, saved, state = torch.load(checkpoint, DEVICE)
        optimiser.load_state_dict(state)
        for name, values in weights.items():
            values.data = saved[name].data
    sums, start = Counter[str](), time.process_time()
    for step in range(done + 1, steps + 1):
        for group in optimiser.param_groups:
            group["lr"] = rate * min(step / (_WARM_UP * steps), 1 - (step - 1) / steps)
        terms = loss(weights, np.random.default_rng(step))
        optimiser.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 2)
        optimiser.step()
        sums.update({name: term.item() for name, term in terms.items()})
        if step % _STEPS_BETWEEN_CHECKPOINTS == 0 or step == steps:
            means = ", ".join(f"{name} {total / (step - done):.3f}" for name, total in sums.items())
            print(f"step {step} of {steps}, {time.process_time() - start:.0f} s: {means}")
            sums, done = Counter[str](), step
            if checkpoint:
                with replacing(checkpoint, private=False) as file:
                    torch.save((step, weights, optimiser.state_dict()), file)
    return {name: values.detach().cpu().numpy() for name, values in weights.items()}
