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
    """Weights learned on top of a transformer. Adapters with the same weights are equal.

    Attributes:
        base: The transformer's name on the model hub, or its folder.
        layers: How many of its layers run.
        sample: A few of its weights, to detect another model under the same name.
        changes: Low-rank updates of its linear layers, as "NAME.down" and "NAME.up". Empty if
            the transformer is frozen.
        head: The weights of a `StyleHead` or a `ChangeHead`.
    """

    base: str
    layers: int
    sample: NDArray[np.float16]
    changes: Arrays
    head: Arrays

    def arrays(self) -> Arrays:
        """All the weights, by the names under which they are stored."""
        return {
            "sample": self.sample,
            **{f"changes/{name}": values for name, values in self.changes.items()},
            **{f"head/{name}": values for name, values in self.head.items()},
        }

    @classmethod
    def of(cls, arrays: Arrays, base: str, layers: int) -> "Adapter":
        """Undo `arrays`, given the `base` and the number of `layers`."""

        def under(folder: str) -> Arrays:
            return {k.removeprefix(folder): v for k, v in arrays.items() if k.startswith(folder)}

        return cls(base, layers, arrays["sample"], under("changes/"), under("head/"))

    @cached_property
    def digest(self) -> str:
        """A hash of the weights."""
        arrays = self.arrays()
        return sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Adapter) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)
