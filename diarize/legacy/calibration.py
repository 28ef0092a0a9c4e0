"""The references of release 0.1.0, which hold several corpora and several kinds of document."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields

import numpy as np
from numpy.typing import NDArray

from diarize.models.calibration import Calibration, ReferenceDocument, conformal_p_value

# One-author documents with a change of subject may be accused this many times the rate.
_ALLOWANCES = {"shifted": 2, "patched": 2}


def _weighted_p_values(documents: Sequence[ReferenceDocument], score: float) -> NDArray[np.float64]:
    """A corpus weighs by the root of its size, so that a large one does not drown a small one."""
    sizes = Counter(one.corpus for one in documents)
    weights = np.array([sizes[one.corpus] ** -0.5 for one in documents])
    scores = [one.score for one in documents]
    return np.array([conformal_p_value(own, scores, weights) for own in (score, math.inf)])


class LegacyCalibration(Calibration):
    """For honest documents in one corpus, as in 0.2.0, it gives the plain conformal p-value."""

    @classmethod
    def of(cls, calibration: Calibration) -> "LegacyCalibration":
        return cls(**{field.name: getattr(calibration, field.name) for field in fields(cls)})

    def _p_values(
        self,
        score: float,
        honest: list[ReferenceDocument],
        words: int,
        language: str,
        sections: int,
    ) -> NDArray[np.float64]:
        shares = [_weighted_p_values(honest, score)]
        for kind, allowance in _ALLOWANCES.items():
            known = self._nearest(kind, words, language, sections)
            if len(known) >= len(honest) / 3:
                shares.append(_weighted_p_values(known, score) / allowance)
        return np.max(shares, axis=0)
