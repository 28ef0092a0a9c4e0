"""What is learned on top of a pretrained transformer, as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[np.float16]]


@dataclass(frozen=True, eq=False)
class Adapter:
    """Adapters with the same weights are equal, so that two models can share one transformer."""

    # The transformer's name on the model hub, or its folder, and how many of its layers run.
    base: str
    layers: int
    # A few of its weights, by which another model under the same name is found out.
    sample: NDArray[np.float16]
    # Low-rank changes to its linear layers, "NAME.down" and "NAME.up". None if it is frozen.
    changes: Arrays
    head: Arrays

    def arrays(self) -> Arrays:
        return {
            "sample": self.sample,
            **{f"changes/{name}": values for name, values in self.changes.items()},
            **{f"head/{name}": values for name, values in self.head.items()},
        }

    @classmethod
    def of(cls, arrays: Arrays, base: str, layers: int) -> "Adapter":
        def under(folder: str) -> Arrays:
            return {k.removeprefix(folder): v for k, v in arrays.items() if k.startswith(folder)}

        return cls(base, layers, arrays["sample"], under("changes/"), under("head/"))

    @cached_property
    def digest(self) -> str:
        arrays = self.arrays()
        return sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Adapter) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)
