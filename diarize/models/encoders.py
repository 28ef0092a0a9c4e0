"""A model's adapters, and the loading of their transformers. Torch is imported on first use."""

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
# An adapter's key is a language, ANY for all other languages, or CHANGES for gaps between lines.
ANY, CHANGES = "any", "changes"

EncoderChoice = str | os.PathLike[str] | None


def require_extra() -> None:
    """Raise `InputError` unless the extra "neural" is installed."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            'a neural encoder needs the extra "neural": run pip install ".[neural]" in the '
            "project's folder"
        )


def folder_of(encoder: EncoderChoice) -> Path | None:
    """Return the folder that the option `encoder` names, or None for "neural" and for None.

    Raises:
        InputError: It is neither of those, nor an existing folder.
    """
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
def _load_encoder(adapter: Adapter, source: str) -> "Encoder":
    require_extra()
    from diarize.neural.encoder import Encoder

    return Encoder(adapter, source)


@dataclass(frozen=True, eq=False)
class Encoders:
    """The neural part of a model.

    Attributes:
        adapters: By language, or under ANY or CHANGES.
        folder: A copy of the transformer, or a folder of copies. None loads them from the hub.
    """

    adapters: Mapping[str, Adapter]
    folder: Path | None = None

    def adapter_for(self, language: str) -> Adapter:
        """The adapter that embeds sentences of `language`."""
        return self.adapters.get(language) or self.adapters[ANY]

    def _encoder(self, adapter: Adapter) -> "Encoder":
        if self.folder is None:
            return _load_encoder(adapter, adapter.base)
        named = self.folder / Path(adapter.base).name
        return _load_encoder(adapter, str(named if named.is_dir() else self.folder))

    def embed(self, sentences: Sequence[str], language: str) -> NDArray[np.float32]:
        """Sentences by dimensions. A passage's embedding is their sum, weighted by words."""
        return self._encoder(self.adapter_for(language)).embed(sentences)

    def changes(self, lines: Sequence[str]) -> NDArray[np.float64]:
        """The log odds of a change of author between each two neighbouring `lines`."""
        return self._encoder(self.adapters[CHANGES]).changes(lines)

    def to_parts(self) -> dict[str, bytes]:
        """Serialise as files of a model's archive."""
        parts = {}
        for role, adapter in self.adapters.items():
            settings = {"base": adapter.base, "layers": adapter.layers}
            parts[f"encoders/{role}/settings.json"] = archive.json_bytes(settings)
            parts |= archive.array_parts(adapter.arrays(), f"encoders/{role}/")
        return parts

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "Encoders | None":
        """Undo `to_parts`. Return None if the archive has no adapter."""
        adapters = {}
        for role in sorted({name.split("/")[1] for name in parts if name.startswith("encoders/")}):
            start = f"encoders/{role}/"
            arrays = archive.arrays_in(parts, start)
            adapters[role] = Adapter.of(arrays, **json.loads(parts[f"{start}settings.json"]))
        return cls(adapters) if adapters else None
