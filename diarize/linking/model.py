"""The linking model and its file."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.features.style import StyleSpace
from diarize.files import PathLike
from diarize.linking.network import Network
from diarize.linking.norms import HabitSpace, Norms
from diarize.scoring.archive import (
    array_bytes,
    array_from,
    fingerprint,
    json_bytes,
    read_archive,
    write_archive,
)

SHIPPED = Path(__file__).parents[1] / "models" / "linking.model"
_KIND = "linking model"
_NETWORKS = ("likeness", "links", "verifier", "classic")
# One for each text that was compared with other writing by its own, unseen author.
TRIAL = np.dtype([("corpus", "u1"), ("words", "f4"), ("known_words", "f4"), ("score", "f4")])


@dataclass(frozen=True, eq=False)
class LinkingModel:
    """`likeness` scores a pair of a collection, and `links` makes that a probability in view of
    the other pairs. `verifier` gives the log likelihood ratio for a text and known writing."""

    norms: Mapping[str, Norms]
    trials: Mapping[str, NDArray[np.void]]
    likeness: Network
    links: Network
    verifier: Network
    # A plain classifier of pairs, for the published method that needs one.
    classic: Network
    name: str = "linking"

    def save(self, path: PathLike) -> None:
        parts = {"languages.json": json_bytes(sorted(self.norms))}
        for name in _NETWORKS:
            parts |= getattr(self, name).to_parts(name)
        for language, norms in self.norms.items():
            arrays = {
                **{f"style/{f.name}": getattr(norms.style, f.name) for f in fields(StyleSpace)},
                **{f"habits/{f.name}": getattr(norms.habits, f.name) for f in fields(HabitSpace)},
                "style/nuisance": norms.style.nuisance.astype(np.float16),
                "cohort/counts": norms.cohort_counts,
                "cohort/words": norms.cohort_words,
                "trials": self.trials[language],
            }
            for key, array in arrays.items():
                parts[f"{language}/{key}.npy"] = array_bytes(np.asarray(array))
        write_archive(Path(path), _KIND, parts)


def _norms(parts: Mapping[str, bytes], language: str) -> Norms:
    def arrays(folder: str) -> dict:
        start = f"{language}/{folder}/"
        return {Path(k).stem: array_from(v) for k, v in parts.items() if k.startswith(start)}

    style, habits, cohort = arrays("style"), arrays("habits"), arrays("cohort")
    style["nuisance"] = style["nuisance"].astype(np.float32)
    habits["names"] = tuple(habits["names"].tolist())
    return Norms(StyleSpace(**style), HabitSpace(**habits), cohort["counts"], cohort["words"])


@lru_cache(maxsize=8)
def _load(path: str, _modified: float) -> LinkingModel:
    parts = read_archive(path, _KIND)
    languages = json.loads(parts["languages.json"])
    return LinkingModel(
        norms={language: _norms(parts, language) for language in languages},
        trials={language: array_from(parts[f"{language}/trials.npy"]) for language in languages},
        name=f"linking-{fingerprint(parts)}",
        **{name: Network.from_parts(parts, name) for name in _NETWORKS},
    )


def load_model(preset: PathLike = "prose") -> LinkingModel:
    """The shipped model, or the one at a path."""
    path = SHIPPED if preset == "prose" else preset
    if not isinstance(path, str | os.PathLike) or not os.path.isfile(path):
        raise InputError(f"preset must be 'prose' or the path of a linking model, not {preset!r}")
    return _load(os.path.realpath(path), os.path.getmtime(path))
