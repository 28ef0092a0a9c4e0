"""The digests by which the bench recognises the shipped models' training texts."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from diarize.datasets.loading import data_folder
from diarize.datasets.threads import forum_parts
from diarize.models.seen import run_digests
from recipes.presets import OPEN, patchwork_problems
from recipes.prose_corpora import split


def _least_digests(texts: Iterable[str]) -> np.ndarray:
    return np.array(sorted({min(run_digests(text), default=0) for text in texts} - {0}), np.uint64)


def build(path: Path) -> None:
    threads = {
        part: [" ".join(thread.lines) for thread in own]
        for part, own in forum_parts(data_folder() / "forum").items()
    }
    # Moderators' notices recur in threads that were not trained on.
    recurring = np.fromiter((d for text in threads["test"] for d in run_digests(text)), np.uint64)
    np.savez(
        path,
        forum=np.setdiff1d(_least_digests(threads["train"]), recurring),
        open=_least_digests(writing.text for fold in OPEN.folds for writing in fold),
        patchwork=_least_digests(problem.text for problem in patchwork_problems()),
        prose=_least_digests(writing.text for fold in split().folds for writing in fold),
    )
