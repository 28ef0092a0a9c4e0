"""Fine-tune a transformer through low-rank changes to its linear layers (LoRA, Hu et al. 2021)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from diarize.errors import InputError
from diarize.neural.adapter import Adapter
from diarize.neural.encoder import ChangeHead, StyleHead, Tokens, clipped, pooled, windows
from diarize.neural.transformer import Transformer
from diarize.training.progress import ProgressBar
from diarize.training.samples import AuthorSample

_RANK = 16
_LEARNING_RATE = 4e-4
_CHECKPOINT_STEPS = 50
# Small batches and no dropout give the most steps in a given time on a CPU.
_BATCH_WINDOWS, _BATCH_AUTHORS = 4, 12
_TEMPERATURE = 0.07
_EXCERPT_TOKENS = ((60, 250), (150, 400))


class _LowRank(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(_RANK, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, _RANK))
        layer.register_forward_hook(lambda _, inputs, output: output + self(inputs[0]))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return states @ self.down.T @ self.up.T


def _tune(
    transformer: Transformer,
    head: nn.Module,
    loss_at: Callable[[int], torch.Tensor],
    steps: int,
    seed: int,
    checkpoint: Path | None,
    progress: ProgressBar,
) -> Adapter:
    layers = transformer.linear_layers()
    changes = nn.ModuleList(map(_LowRank, layers.values()))
    learned = nn.ModuleList([changes, head]).to(transformer.device)
    optimiser = torch.optim.AdamW(learned.parameters(), _LEARNING_RATE, fused=True)
    done = 0
    if checkpoint and checkpoint.exists():
        done, weights, moments = torch.load(checkpoint, transformer.device, weights_only=True)
        learned.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step in progress(range(done + 1, steps + 1), f"Fine-tuning {transformer.source}"):
        share = min(step / (0.06 * steps), 1.06 - step / steps)
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * share
        with transformer.in_half_precision():
            loss = loss_at(step)
        loss.backward()
        nn.utils.clip_grad_norm_(learned.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        if checkpoint and step % _CHECKPOINT_STEPS == 0:
            draft = checkpoint.with_suffix(".draft")
            torch.save((step, learned.state_dict(), optimiser.state_dict()), draft)
            draft.replace(checkpoint)

    def stored(module: nn.Module, prefix: str = "") -> dict[str, np.ndarray]:
        return {k: v.cpu().half().numpy() for k, v in module.state_dict(prefix=prefix).items()}

    arrays = [stored(change, f"{name}.") for name, change in zip(layers, changes, strict=True)]
    merged = {name: values for found in arrays for name, values in found.items()}
    return Adapter(
        transformer.source, transformer.layers, transformer.sample(), merged, stored(head)
    )


class _ExcerptSampler:
    """Draws two excerpts by each of several authors, those of one thread side by side."""

    def __init__(self, transformer: Transformer, samples: Sequence[AuthorSample]) -> None:
        tokens = iter(transformer.tokens([s for sample in samples for s in sample.sentences]))
        grouped: dict[str, dict] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
        for sample in samples:
            sentences = [next(tokens)[:128] for _ in sample.sentences]
            grouped[sample.corpus][sample.thread][sample.author].append(sentences)
        self.threads = {}
        for corpus, threads in grouped.items():
            usable = [
                [own for own in authors.values() if sum(map(len, own)) > 1]
                for authors in threads.values()
            ]
            if sum(map(len, usable)) > 1:
                self.threads[corpus] = [authors for authors in usable if authors]

    @staticmethod
    def _two(own: list[list[Tokens]], rng: np.random.Generator) -> Iterable[list[Tokens]]:
        if len(own) > 1:
            sources = [own[index] for index in rng.choice(len(own), 2, replace=False)]
        else:
            cut = int(rng.binomial(len(own[0]) - 2, 0.5)) + 1
            sources = [own[0][:cut], own[0][cut:]][:: rng.choice([-1, 1])]
        for sentences, limits in zip(sources, _EXCERPT_TOKENS, strict=True):
            size, before = rng.integers(*limits), np.cumsum([0, *map(len, sentences)])
            start = int(rng.integers(max(before.searchsorted(before[-1] - size), 1)))
            yield sentences[start : before.searchsorted(before[start] + size)]

    def draw(self, corpus: str, rng: np.random.Generator) -> list[list[Tokens]]:
        threads, size = self.threads[corpus], 0
        excerpts: list[list[Tokens]] = []
        for index in rng.choice(len(threads), min(len(threads), 4 * _BATCH_AUTHORS), replace=False):
            for own in threads[index]:
                excerpts += self._two(own, rng)
                size += sum(len(sentence) for sentence in excerpts[-1] + excerpts[-2])
            if size > _BATCH_AUTHORS * np.sum(_EXCERPT_TOKENS) / 2:
                break
        return excerpts


def _contrastive_loss(vectors: torch.Tensor) -> torch.Tensor:
    """InfoNCE, where rows 0 and 1 are by one author, rows 2 and 3 by the next, and so on."""
    units = functional.normalize(vectors, dim=1)
    with torch.autocast(vectors.device.type, enabled=False):
        scores = (units @ units.T / _TEMPERATURE).fill_diagonal_(-1e4)
    return functional.cross_entropy(scores, torch.arange(len(units), device=units.device) ^ 1)


def fit_style_adapter(
    transformer: Transformer,
    samples: Sequence[AuthorSample],
    *,
    steps: int,
    seed: int,
    progress: ProgressBar,
    checkpoint: Path | None = None,
) -> Adapter:
    """Fine-tune an adapter that embeds sentences. Each step contrasts the authors of one corpus.

    Args:
        transformer: The pretrained model.
        samples: Text by known authors.
        steps: The number of updates.
        seed: Seeds the weights and the batches.
        progress: Wraps the loop over the steps.
        checkpoint: A file in which training is saved, and from which it resumes.

    Raises:
        InputError: No corpus has two authors with two sentences each.
    """
    torch.manual_seed(seed)
    excerpts, head = (
        _ExcerptSampler(transformer, samples),
        StyleHead(transformer.width).to(transformer.device),
    )
    if not (corpora := sorted(excerpts.threads)):
        raise InputError("fine-tuning needs two authors or more, with some pages by each")
    rng = np.random.default_rng(seed)
    usual = [s for corpus in corpora for e in excerpts.draw(corpus, rng) for s in e[:1]]
    with torch.no_grad():
        scale, head.mean = torch.std_mean(pooled(transformer, usual), dim=0)
        head.scale = scale + 1e-3

    def loss_at(step: int) -> torch.Tensor:
        rng = np.random.default_rng([seed, step])
        drawn = excerpts.draw(rng.choice(corpora), rng)
        sentences = [sentence for excerpt in drawn for sentence in excerpt]
        owners = np.repeat(np.arange(len(drawn)), [len(excerpt) for excerpt in drawn])
        weights = (np.arange(len(drawn))[:, None] == owners) * [len(s) for s in sentences]
        return _contrastive_loss(
            (transformer.tensor(weights) @ head(transformer, sentences)).float()
        )

    return _tune(transformer, head, loss_at, steps, seed, checkpoint, progress)


def fit_change_adapter(
    transformer: Transformer,
    texts: Sequence[tuple[Sequence[str], Sequence[int]]],
    *,
    steps: int,
    seed: int,
    progress: ProgressBar,
    checkpoint: Path | None = None,
) -> Adapter:
    """Fine-tune an adapter that scores the gaps between lines.

    Args:
        transformer: The pretrained model.
        texts: For each text, its lines, and for each gap whether the author changes there.
        steps: The number of updates.
        seed: Seeds the weights and the batches.
        progress: Wraps the loop over the steps.
        checkpoint: A file in which training is saved, and from which it resumes.
    """
    torch.manual_seed(seed)
    head, examples = ChangeHead(transformer.width), []
    tokens = iter(transformer.tokens([unit for units, _ in texts for unit in units]))
    for lines, changes in texts:
        units = clipped(transformer, [next(tokens) for _ in lines])
        if len(units) > 1:
            runs = windows(transformer, units)
            examples.append(
                [(units[r.start : r.stop], changes[r.start : r.stop - 1]) for r in runs]
            )
    # Every text gives one of its windows before any gives a second.
    order = np.random.default_rng(seed).permutation(len(examples))

    def loss_at(step: int) -> torch.Tensor:
        rng = np.random.default_rng([seed, step])
        chosen = order.take(step * _BATCH_WINDOWS + np.arange(_BATCH_WINDOWS), mode="wrap")
        drawn = [examples[index][rng.integers(len(examples[index]))] for index in chosen]
        logits = head(transformer, [units for units, _ in drawn])
        targets = transformer.tensor(np.concatenate([changes for _, changes in drawn]))
        # Otherwise texts of many short units would drown those of few long ones.
        weights = np.concatenate([np.full(len(c), len(c) ** -0.5) for _, c in drawn])
        scaled = transformer.tensor(weights / weights.mean())
        return functional.binary_cross_entropy_with_logits(logits, targets, scaled)

    return _tune(transformer, head, loss_at, steps, seed, checkpoint, progress)
