"""The recipe of `forum` with a transformer."""

from typing import Any

import numpy as np

from diarize.datasets.loading import data_folder
from diarize.datasets.threads import forum_parts
from diarize.files import replacing
from diarize.models.encoders import CHANGES, NEURAL, Encoders
from diarize.models.model import Model
from diarize.models.presets import load_model
from diarize.neural.adapter import Adapter
from diarize.neural.transformer import Transformer
from diarize.training.adapters import fit_change_adapter
from diarize.training.neural import LAYERS, fit_blend
from diarize.training.progress import ProgressBar, no_progress_bar

_BASE = "FacebookAI/roberta-base"
_FORUM_STEPS = 1400
# Six weights need few threads.
_BLEND_EVERY = 3


def _forum_encoders(seed: int, progress: ProgressBar) -> Encoders:
    """The adapter and its checkpoints are kept beside the corpora, so a stopped run goes on."""
    path = data_folder() / "adapters" / f"{CHANGES}-{seed}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        threads = forum_parts(data_folder() / "forum")["train"]
        adapter = fit_change_adapter(
            Transformer(_BASE, LAYERS),
            [(thread.lines, thread.changes) for thread in threads],
            steps=_FORUM_STEPS,
            seed=seed,
            progress=progress,
            checkpoint=path.with_suffix(".pt"),
        )
        arrays: Any = adapter.arrays()
        with replacing(path) as file:
            np.savez(file, **arrays)
    with np.load(path) as stored:
        return Encoders({CHANGES: Adapter.of(dict(stored), _BASE, LAYERS)})


def fit_neural_forum(*, seed: int = 0, progress: ProgressBar = no_progress_bar) -> Model:
    encoders = _forum_encoders(seed, progress)
    unseen = forum_parts(data_folder() / "forum")["dev"][::_BLEND_EVERY]
    return fit_blend(load_model("forum"), encoders, unseen, f"forum-{NEURAL}", progress)
