"""A model's adapters, and the way to the transformers that they fit. Torch loads on first use."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.models import archive
from diarize.neural.adapter import Adapter

if TYPE_CHECKING:
    from diarize.neural.encoder import Encoder

NEURAL = "neural"
# Adapters are kept under a language, under ANY for the languages without one, or under CHANGES.
ANY, CHANGES = "any", "changes"

EncoderChoice = str | os.PathLike[str] | None


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            'a neural encoder needs the extra "neural": run pip install ".[neural]" in the '
            "project's folder"
        )


def folder_of(encoder: EncoderChoice) -> Path | None:
    if encoder is None or (isinstance(encoder, str) and encoder == NEURAL):
        return None
    if not isinstance(encoder, str | os.PathLike) or not os.path.isdir(encoder):
        raise InputError(
            f"the encoder must be '{NEURAL}' or the folder of a copy of its transformer, and "
            f"there is no folder {str(encoder)!r}. For another transformer, make a model with "
            "`diarize train --encoder`"
        )
    return Path(encoder).absolute()


@lru_cache(maxsize=3)
def _running(adapter: Adapter, source: str) -> "Encoder":
    require_extra()
    from diarize.neural.encoder import Encoder

    return Encoder(adapter, source)


@dataclass(frozen=True, eq=False)
class Encoders:
    adapters: Mapping[str, Adapter]
    # A copy of the transformer, or a folder of copies. Without it, they come from the hub.
    folder: Path | None = None

    def adapter_for(self, language: str) -> Adapter:
        return self.adapters.get(language) or self.adapters[ANY]

    def _encoder(self, adapter: Adapter) -> "Encoder":
        if self.folder is None:
            return _running(adapter, adapter.base)
        named = self.folder / Path(adapter.base).name
        return _running(adapter, str(named if named.is_dir() else self.folder))

    def embed(self, sentences: Sequence[str], language: str) -> NDArray[np.float32]:
        """A vector for each sentence. A passage's is their sum, weighted by their words."""
        return self._encoder(self.adapter_for(language)).embed(sentences)

    def changes(self, lines: Sequence[str]) -> NDArray[np.float64]:
        return self._encoder(self.adapters[CHANGES]).changes(lines)

    def to_parts(self) -> dict[str, bytes]:
        parts = {}
        for role, adapter in self.adapters.items():
            settings = {"base": adapter.base, "layers": adapter.layers}
            parts[f"encoders/{role}/settings.json"] = archive.json_bytes(settings)
            for name, values in adapter.arrays().items():
                parts[f"encoders/{role}/{name}.npy"] = archive.array_bytes(values)
        return parts

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "Encoders | None":
        adapters = {}
        for role in sorted({name.split("/")[1] for name in parts if name.startswith("encoders/")}):
            start = f"encoders/{role}/"
            arrays = {
                name.removeprefix(start).removesuffix(".npy"): archive.array_from(data)
                for name, data in parts.items()
                if name.startswith(start) and name.endswith(".npy")
            }
            adapters[role] = Adapter.of(arrays, **json.loads(parts[f"{start}settings.json"]))
        return cls(adapters) if adapters else None
