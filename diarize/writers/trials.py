"""Scores of texts whose writers the model had not seen, by which a new score is judged."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from diarize.models.archive import array_bytes, array_from

COMPARABLE = 400


@dataclass(frozen=True, eq=False)
class Trials:
    """Trials of one kind.

    Attributes:
        scores: The score of each trial, or a row of scores.
        sizes: Trials by the logarithms of what makes them comparable, such as lengths in words.
    """

    scores: NDArray[np.float32]
    sizes: NDArray[np.float16]

    def comparable(self, *sizes: float) -> NDArray[np.float32]:
        """The scores of the trials that are nearest in these sizes."""
        gaps = ((self.sizes.astype(np.float32) - np.log(sizes, dtype=np.float32)) ** 2).sum(axis=1)
        return self.scores[np.argsort(gaps, kind="stable")[:COMPARABLE]]

    def to_parts(self, name: str) -> dict[str, bytes]:
        return {f"{name}/{key}.npy": array_bytes(values) for key, values in vars(self).items()}

    @classmethod
    def from_parts(cls, parts: dict[str, bytes], name: str) -> "Trials":
        return cls(*(array_from(parts[f"{name}/{field.name}.npy"]) for field in fields(cls)))
