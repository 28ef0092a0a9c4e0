"""A pretrained transformer, cut to its first layers, on a GPU where there is one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.neural.adapter import Adapter

# The commits on the hub that the shipped models were trained on.
REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
_MAX_TOKENS = 512
_BATCH_TOKENS = {"cpu": 1024, "cuda": 12_000}
# The share of a batch that may be padding. A GPU prefers few large batches.
_PADDING = {"cpu": 0.12, "cuda": 0.3}
_SAMPLED_WEIGHTS = 256


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the log messages and progress bars of transformers."""
    logging = transformers.utils.logging
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


def _load(source: str, layers: int, **options: Any) -> tuple[Any, Any]:
    """The tokenizer and the model."""
    options["trust_remote_code"] = False
    config = transformers.AutoConfig.from_pretrained(source, **options)
    config.num_hidden_layers = min(layers, config.num_hidden_layers)
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
    # Without its files, a tokenizer is made with no vocabulary, and nothing is raised.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError("its tokenizer's files are missing")
    return tokenizer, transformers.AutoModel.from_pretrained(
        source, config=config, dtype=torch.float32, **options
    )


def _load_cached_first(source: str, layers: int) -> tuple[Any, Any]:
    """Prefer the cached copy: offline, each request to the hub waits for minutes."""
    if Path(source).is_dir():
        return _load(source, layers)
    revision = REVISIONS.get(source)
    if isinstance(config := try_to_load_from_cache(source, "config.json", revision=revision), str):
        # The download may have been cut short.
        with suppress(Exception):
            return _load(str(Path(config).parent), layers)
    return _load(source, layers, revision=revision)


class Transformer:
    """A frozen text encoder such as RoBERTa, with its tokenizer.

    Args:
        source: Its name on the model hub, or its folder.
        layers: How many of its first layers to keep.

    Raises:
        InputError: It cannot be loaded, or is another kind of model.
    """

    def __init__(self, source: str, layers: int) -> None:
        try:
            with _quiet():
                self.tokenizer, self.model = _load_cached_first(source, layers)
        except Exception as error:  # The hub, safetensors and tokenizers each raise their own.
            advice = (
                "The folder must hold a transformer, with its config.json and tokenizer."
                if Path(source).is_dir()
                else "Connect to the network once, without HF_HUB_OFFLINE, so that it is "
                "downloaded, or give the folder of a copy as the encoder."
            )
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"the encoder {source} cannot be loaded. {advice} The cause: {cause}"
            ) from error
        config = self.model.config
        self.source, self.width, self.layers = source, config.hidden_size, config.num_hidden_layers
        self.opener, self.separator = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        if self.opener is None or self.separator is None:
            raise InputError(f"{source} is no text encoder of the kind of BERT or RoBERTa")
        # RoBERTa reserves two positions, and two more hold the special tokens around a row.
        self.max_tokens = min(_MAX_TOKENS, getattr(config, "max_position_embeddings", 514) - 2) - 2
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.model.requires_grad_(False).eval().to(self.device)

    def in_half_precision(self) -> torch.autocast:
        """A context that runs in bfloat16 where the hardware supports that."""
        # Older releases of torch do not say what the processor has.
        has: dict = getattr(torch.cpu, "get_capabilities", dict)()
        is_native = self.device.type == "cuda" or has.get("avx512_bf16", False)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=is_native)

    def linear_layers(self) -> dict[str, torch.nn.Linear]:
        """The layers that an adapter may update, by name."""
        return {
            name: module
            for name, module in self.model.named_modules()
            if isinstance(module, torch.nn.Linear) and "pooler" not in name
        }

    def sample(self) -> NDArray[np.float16]:
        """A few weights that identify this transformer."""
        weights = list(self.linear_layers().values())[-1].weight
        return weights.flatten()[:_SAMPLED_WEIGHTS].cpu().numpy().astype(np.float16)

    def adapt(self, adapter: Adapter) -> None:
        """Merge in the updates of `adapter`. Raise `InputError` if it is another model's."""
        layers, sample = self.linear_layers(), self.sample().astype(np.float32)
        wanted = {f"{name}.{part}" for name in layers for part in ("down", "up")}
        fits = self.layers == adapter.layers and set(adapter.changes) in (wanted, set())
        if not fits or np.abs(sample - adapter.sample).mean() > 0.05 * np.abs(sample).mean():
            raise InputError(
                f"{self.source} is not the encoder that this model was trained on: "
                f"it needs a copy of {adapter.base}"
            )
        for name, layer in layers.items() if adapter.changes else ():
            up, down = (self.tensor(adapter.changes[f"{name}.{part}"]) for part in ("up", "down"))
            layer.weight.addmm_(up, down)

    def tensor(self, values: NDArray) -> torch.Tensor:
        """Copy `values` to the transformer's device."""
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Tokenise each of `texts`. A special token such as "</s>" in one is read as text."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        found = self.tokenizer(list(texts), **options)["input_ids"] if texts else []
        # Some vocabularies hold the special tokens as ordinary subwords too.
        unknown, framing = self.tokenizer.unk_token_id, (self.opener, self.separator)
        return [[unknown if t in framing else t for t in row] or [unknown] for row in found]

    def _batches(self, lengths: NDArray[np.int64]) -> Iterator[NDArray[np.int64]]:
        order, start = np.argsort(-lengths, kind="stable"), 0
        while start < len(order):
            longest = lengths[order[start]]
            batch = order[start : start + max(_BATCH_TOKENS[self.device.type] // longest, 1)]
            padding = 1 - lengths[batch].cumsum() / longest / np.arange(1, len(batch) + 1)
            batch = batch[padding <= _PADDING[self.device.type]]
            yield batch
            start += len(batch)

    def states(
        self, rows: Sequence[Sequence[int]]
    ) -> Iterator[tuple[NDArray[np.int64], Sequence[torch.Tensor], torch.Tensor]]:
        """Encode `rows` of tokens. Yield each batch's indices, states by layer, and mask."""
        lengths = np.array([len(row) + 2 for row in rows])
        for batch in self._batches(lengths):
            ids = np.full((len(batch), lengths[batch[0]]), self.tokenizer.pad_token_id or 0)
            for padded, index in zip(ids, batch, strict=True):
                padded[: lengths[index]] = [self.opener, *rows[index], self.separator]
            mask = torch.tensor(np.arange(ids.shape[1]) < lengths[batch, None], device=self.device)
            found = self.model(
                input_ids=torch.tensor(ids, device=self.device),
                attention_mask=mask,
                output_hidden_states=True,
            )
            yield batch, found.hidden_states, mask
