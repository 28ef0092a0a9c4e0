"""Train the head that finds the gaps where a text goes over to another source."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from diarize.features.table import Table
from diarize.network import layers
from diarize.network.model import Network
from diarize.training.examples import Example
from recipes.network.optimising import DEVICE, Parameters, linear_layers, optimise, scaled

_WIDTH, _GAPS_OF_A_STEP, _EPOCHS, _DROPOUT = 40, 2048, 5, 0.1


class SeamHead(NamedTuple):
    weights: Mapping[str, NDArray[np.float32]]
    measures: tuple[str, ...]

    @classmethod
    def of(cls, network: Network) -> "SeamHead":
        weights = {name: own for name, own in network.weights.items() if name.startswith("seam")}
        return cls(weights, network.measures["seam"])

    def added_to(self, network: Network) -> Network:
        measures = {**network.measures, "seam": self.measures}
        return replace(network, weights={**network.weights, **self.weights}, measures=measures)


def fit_seam_head(examples: Sequence[Example]) -> SeamHead:
    """Train on those of `examples` that have a seam."""
    spliced = [example for example in examples if example.seams.any()]
    tables = [e.analysis.sentences.gap_measures(e.analysis.opens_paragraph) for e in spliced]
    scaling, inputs = scaled("seam", Table.stacked(tables))
    targets = torch.from_numpy(np.concatenate([e.seams for e in spliced])).float().to(DEVICE)
    sizes = np.array([len(table) for table in tables])
    ends, padding = sizes.cumsum(), np.full(layers.SEAM_PADDING, -1)
    texts = [np.append(np.arange(*span), padding) for span in zip(ends - sizes, ends, strict=True)]

    def loss(weights: Parameters, rng: np.random.Generator) -> dict[str, Tensor]:
        drawn = rng.integers(len(texts), size=round(_GAPS_OF_A_STEP / sizes.mean()) + 1)
        rows = torch.from_numpy(np.concatenate([texts[text] for text in drawn])).to(DEVICE)
        is_gap, batch = (rows >= 0).float(), functional.dropout(inputs[rows].float(), _DROPOUT)
        odds = layers.seam_log_odds(torch, weights, batch, is_gap[:, None])
        return {"seams": functional.binary_cross_entropy_with_logits(odds, targets[rows], is_gap)}

    torch.manual_seed(0)
    initial = linear_layers(
        {"seam measures": (inputs.shape[1], _WIDTH), "seam odds": (_WIDTH, 1)}
        | dict.fromkeys(layers.SEAM_CONVOLUTIONS, (3 * _WIDTH, _WIDTH))
    )
    initial["seam odds"] *= 0.1
    initial["seam odds bias"] -= 3
    steps = max(_EPOCHS * len(inputs) // _GAPS_OF_A_STEP, 100)
    return SeamHead(optimise(initial, loss, steps, 3e-3, 0.3) | scaling, tables[0].names)
