"""A character-level recurrent network with an output head for each text. Needs torch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

_HIDDEN = 64
_SEQUENCE_LENGTH, _BATCH = 32, 64
_EPOCHS, _LEAST_STEPS = 5, 120
_RATE, _HEAD_RATE = 0.01, 0.004
_PADDING = -100


class _CharacterRnn(nn.Module):
    """A text's head is added to a shared one, because one text is too little to train on."""

    def __init__(self, n_texts: int, alphabet: int) -> None:
        super().__init__()
        # The last symbol opens a text.
        self.symbols = nn.Embedding(alphabet + 1, _HIDDEN // 2)
        self.rnn = nn.RNN(_HIDDEN // 2, _HIDDEN, nonlinearity="relu", batch_first=True)
        self.common = nn.Linear(_HIDDEN, alphabet)
        self.heads = nn.Parameter(torch.zeros(n_texts, _HIDDEN, alphabet))

    def states(self, symbols: Tensor) -> Tensor:
        return torch.sqrt(self.rnn(self.symbols(symbols))[0] + 1) - 1


def _sequences(texts: Sequence[NDArray[np.int64]], alphabet: int) -> tuple[Tensor, Tensor, Tensor]:
    """Rows of characters, the character before each of them, and each row's text."""
    rows = [
        np.pad(text, (0, -len(text) % _SEQUENCE_LENGTH), constant_values=_PADDING).reshape(
            -1, _SEQUENCE_LENGTH
        )
        for text in texts
    ]
    before = [np.append(alphabet, own.ravel()[:-1]).clip(0).reshape(own.shape) for own in rows]
    owners = np.repeat(np.arange(len(texts)), [len(own) for own in rows])
    return torch.tensor(np.vstack(rows)), torch.tensor(np.vstack(before)), torch.tensor(owners)


@contextmanager
def _repeatable() -> Iterator[None]:
    """The caller's random state and threads are put back afterwards."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.default_generator.manual_seed(0)
            yield
    finally:
        torch.set_num_threads(threads)


def _train(network: _CharacterRnn, targets: Tensor, inputs: Tensor, owners: Tensor) -> None:
    shared = [weights for weights in network.parameters() if weights is not network.heads]
    optimiser = torch.optim.Adam([{"params": shared}, {"params": [network.heads]}], fused=True)
    epochs = max(_EPOCHS, -(-_LEAST_STEPS * _BATCH // max(len(owners), _BATCH)))
    batches = [rows for _ in range(epochs) for rows in torch.randperm(len(owners)).split(_BATCH)]
    for step, rows in enumerate(batches):
        for group, rate in zip(optimiser.param_groups, (_RATE, _HEAD_RATE), strict=True):
            group["lr"] = rate * min(2 - 2 * step / len(batches), 1)
        states = network.states(inputs[rows])
        odds = network.common(states) + states @ network.heads.index_select(0, owners[rows])
        optimiser.zero_grad()
        cross_entropy(odds.flatten(0, 1), targets[rows].flatten(), ignore_index=_PADDING).backward()
        nn.utils.clip_grad_norm_(shared, 1)
        optimiser.step()


def cross_entropies(texts: Sequence[NDArray[np.int64]], alphabet: int) -> NDArray[np.float64]:
    """Texts by heads, in nats for a character."""
    targets, inputs, owners = _sequences(texts, alphabet)
    found = np.zeros((len(texts), len(texts)))
    with _repeatable():
        network = _CharacterRnn(len(texts), alphabet)
        _train(network, targets, inputs, owners)
        with torch.no_grad():
            for text in range(len(texts)):
                size, own = len(texts[text]), owners == text
                states = network.states(inputs[own]).flatten(0, 1)[:size]
                common, wanted = network.common(states), targets[own].flatten()[:size]
                for head, weights in enumerate(network.heads):
                    found[text, head] = cross_entropy(common.addmm(states, weights), wanted).item()
    return found
