"""The recipe of `forum` with a transformer."""

from pathlib import Path
from typing import Any

import numpy as np

from diarize.cli.terminal import progress
from diarize.datasets.loading import data_folder
from diarize.datasets.threads import forum_parts
from diarize.files import replacing
from diarize.models.archive import write_archive
from diarize.models.encoders import CHANGES, NEURAL, Encoders
from diarize.models.model import Model
from diarize.neural.adapter import Adapter
from diarize.neural.transformer import Transformer
from diarize.training.adapters import fit_change_adapter
from diarize.training.neural import LAYERS, fit_blend
from recipes.catalogue import latest
from recipes.sliver import sized
from recipes.tiny_transformer import sized_transformer

_BASE = "FacebookAI/roberta-base"
_FORUM_STEPS = 1400
# The blend has only six weights, so it is fitted on every third thread.
_BLEND_EVERY = 3


def _forum_encoders(seed: int = 0) -> Encoders:
    """The adapter and its checkpoints are kept beside the corpora, so a stopped run goes on."""
    path = data_folder() / "adapters" / f"{CHANGES}-{seed}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    base, layers = sized_transformer(_BASE, LAYERS)
    if not path.exists():
        threads = forum_parts(data_folder() / "forum")["train"]
        adapter = fit_change_adapter(
            Transformer(base, layers),
            [(thread.lines, thread.changes) for thread in threads],
            steps=sized(_FORUM_STEPS, 2),
            seed=seed,
            progress=progress,
            checkpoint=path.with_suffix(".pt"),
        )
        arrays: Any = adapter.arrays()
        with replacing(path) as file:
            np.savez(file, **arrays)
    with np.load(path) as stored:
        return Encoders({CHANGES: Adapter.of(dict(stored), base, layers)})


def build(path: Path) -> None:
    """The file borrows the parts of forum.model, so it loads only in a folder with that."""
    forum = latest("forum", path.parent)
    unseen = forum_parts(data_folder() / "forum")["dev"][::_BLEND_EVERY]
    model = fit_blend(Model.load(forum), _forum_encoders(), unseen, f"forum-{NEURAL}", progress)
    write_archive(path, "model", model.to_parts(), shares_with=[forum])
