"""Cut a document into blocks at every gap that may be a seam."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.blocks import Blocks
from diarize.features.sentences import SentenceFeatures

# Blocks are compared pair by pair, so this bounds all work that grows with a square.
MAX_BLOCKS = 120
MIN_BLOCKS = 8
_PLAUSIBLE = 0.025
_LIKELY = 0.15


def cut_into_blocks(
    features: SentenceFeatures,
    seams: NDArray[np.float64],
    min_blocks: int,
    allowed: NDArray[np.bool_] | None = None,
) -> Blocks:
    """`seams` is the probability of a seam at each gap. Only `allowed` gaps are cut."""
    padded = np.pad(seams, 1)
    stands_out = (seams >= padded[:-2]) & (seams > padded[2:])
    priority = seams * np.where(
        stands_out | features.opens_paragraph[1:] | (seams > _LIKELY), 1, 0.1
    )
    n_cuts = np.clip(np.count_nonzero(priority > _PLAUSIBLE), min_blocks - 1, MAX_BLOCKS - 1)
    if allowed is not None:
        priority, n_cuts = (
            np.where(allowed, priority, -1),
            np.minimum(allowed.sum(), MAX_BLOCKS - 1),
        )
    cuts = np.sort(np.argsort(-priority, kind="stable")[:n_cuts])
    # Doubt over where exactly a seam lies spreads its probability over neighbouring gaps.
    uncut = padded.copy()
    uncut[cuts + 1] = 0
    strengths = np.minimum(seams[cuts] + uncut[cuts] + uncut[cuts + 2], 0.999)
    return Blocks(features, np.concatenate([[0], cuts + 1, [len(features)]]), strengths)
