"""The network's layers, written once: `xp` is NumPy when it runs, and torch when it is trained."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

# A NumPy array or a torch tensor.
Array = Any
Weights = Mapping[str, Array]

TOKEN_WIDTH, SENTENCE_WIDTH, STYLE_WIDTH, LINK_WIDTH = 64, 256, 64, 24
CONVOLUTIONS = ("first convolution", "second convolution")
SEAM_CONVOLUTIONS = {"seam near": 1, "seam far": 3}
SEAM_PADDING = max(SEAM_CONVOLUTIONS.values())


def _linear(weights: Weights, name: str, inputs: Array) -> Array:
    return inputs @ weights[name] + weights[f"{name} bias"]


def _relu(xp: ModuleType, values: Array) -> Array:
    # torch's own is several times faster to differentiate than its `clip`.
    return xp.relu(values) if hasattr(xp, "relu") else xp.maximum(values, 0)


def _with_neighbours(xp: ModuleType, rows: Array, distance: int = 1) -> Array:
    """Each row between the rows `distance` before and after it. The two ends wrap around."""
    return xp.concat([xp.roll(rows, distance, 0), rows, xp.roll(rows, -distance, 0)], axis=1)


def token_states(xp: ModuleType, weights: Weights, embedded: Array, is_token: Array) -> Array:
    """Tokens by SENTENCE_WIDTH. A sentence's vector is the sum of its tokens' states.

    Args:
        xp: The array library.
        weights: The network's weights.
        embedded: Tokens by TOKEN_WIDTH, with a separator before each sentence.
        is_token: A column that is 0 at separators, and else 1. No state sees past a separator.
    """
    states = embedded * is_token
    for name in CONVOLUTIONS:
        mixed = _linear(weights, name, _with_neighbours(xp, states))
        states = (states + mixed[:, :TOKEN_WIDTH] * xp.tanh(mixed[:, TOKEN_WIDTH:])) * is_token
    return _relu(xp, _linear(weights, "states", states))


def style_embeddings(xp: ModuleType, weights: Weights, sums: Array, tokens: Array) -> Array:
    """Spans by 2 by STYLE_WIDTH: what is stable within a text, and across a writer's texts.

    `sums` adds up the sentence vectors of each span, and the column `tokens` counts its tokens.
    """
    rates = xp.sqrt(sums / tokens + 0.01)
    return _linear(weights, "style", rates).reshape(-1, 2, STYLE_WIDTH)


def sentence_links(xp: ModuleType, weights: Weights, vectors: Array) -> tuple[Array, Array, Array]:
    """For each sentence vector: what it follows, what it leads to, and two log odds.

    The dot product of the first two is high for consecutive sentences. The log odds are that the
    sentence opens a paragraph, and that it closes one.
    """
    links = _linear(weights, "links", xp.sqrt(vectors + 0.1))
    return links[:, :LINK_WIDTH], links[:, LINK_WIDTH:-2], links[:, -2:]


def standardised(xp: ModuleType, weights: Weights, head: str, values: Array) -> Array:
    """The z-scores of a head's inputs, with the largest compressed."""
    return 4 * xp.tanh((values - weights[f"{head} means"]) / (4 * weights[f"{head} deviations"]))


def pair_log_odds(xp: ModuleType, weights: Weights, inputs: Array) -> Array:
    """Pairs by the comparison's two log odds, from their `standardised` measures."""
    hidden = _relu(xp, _linear(weights, "pair measures", inputs))
    return _linear(weights, "pair odds", _relu(xp, _linear(weights, "pair hidden", hidden)))


def seam_log_odds(xp: ModuleType, weights: Weights, inputs: Array, is_gap: Array) -> Array:
    """For each gap, the log odds of a seam, from the `standardised` measures of the gaps near it.

    The column `is_gap` is 0 in the SEAM_PADDING rows that follow each text, and else 1.
    """
    states = _relu(xp, _linear(weights, "seam measures", inputs)) * is_gap
    for name, distance in SEAM_CONVOLUTIONS.items():
        mixed = _linear(weights, name, _with_neighbours(xp, states, distance))
        states = (states + _relu(xp, mixed)) * is_gap
    return _linear(weights, "seam odds", states)[:, 0]
