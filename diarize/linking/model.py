"""The linking model and its file."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.features.style import StyleSpace
from diarize.files import PathLike
from diarize.linking.blend import Blend, blend_name
from diarize.linking.norms import HabitSpace, Norms
from diarize.linking.voices import Listener
from diarize.scoring.archive import (
    array_bytes,
    array_from,
    fingerprint,
    json_bytes,
    read_archive,
    write_archive,
)
from diarize.scoring.encoders import NEURAL, EncoderChoice, Encoders
from diarize.scoring.network import Network
from diarize.scoring.presets import shipped_encoders

SHIPPED = Path(__file__).parents[1] / "models" / "linking.model"
_KIND, _NEURAL_KIND = "linking model", "neural stage of a linking model"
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
    # Only with a neural encoder, and then `trials` are scored with the blends.
    listener: Listener | None = None
    blends: Mapping[str, Blend] = field(default_factory=dict)
    base: "LinkingModel | None" = None

    def blend_for(self, language: str) -> Blend | None:
        return self.blends[blend_name(language)] if self.listener else None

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
    networks: dict = {name: Network.from_parts(parts, name) for name in _NETWORKS}
    return LinkingModel(
        norms={language: _norms(parts, language) for language in languages},
        trials={language: array_from(parts[f"{language}/trials.npy"]) for language in languages},
        name=f"linking-{fingerprint(parts)}",
        **networks,
    )


def _path(preset: object) -> Path:
    path = SHIPPED if preset == "prose" else preset
    if not isinstance(path, str | os.PathLike) or not os.path.isfile(path):
        raise InputError(f"preset must be 'prose' or the path of a linking model, not {preset!r}")
    return Path(path)


def _neural_path(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-{NEURAL}")


def _made_for(model: LinkingModel, encoders: Encoders) -> bytes:
    adapters = {role: adapter.digest for role, adapter in sorted(encoders.adapters.items())}
    return json_bytes({"model": model.name, "adapters": adapters})


def save_neural(
    preset: PathLike, listener: Listener, blends: Mapping[str, Blend], trials: Mapping[str, NDArray]
) -> None:
    """Write a model's neural stage beside it."""
    parts = {
        "made_for.json": _made_for(load_model(preset), listener.encoders),
        "blends.json": json_bytes(blends),
    }
    for language, centre in listener.centres.items():
        parts[f"{language}/centre.npy"] = array_bytes(centre.astype(np.float32))
        parts[f"{language}/trials.npy"] = array_bytes(trials[language])
    write_archive(_neural_path(_path(preset)), _NEURAL_KIND, parts)


def _with_neural(model: LinkingModel, path: Path, encoders: Encoders) -> LinkingModel:
    remedy = "leave the encoder out, or run python -m diarize.training.linking_neural"
    if not path.is_file():
        raise InputError(f"the linking model has no neural stage ({path} is missing): {remedy}")
    parts = read_archive(path, _NEURAL_KIND)
    if parts["made_for.json"] != _made_for(model, encoders):
        raise InputError(f"{path} was fitted for another model or encoder: {remedy}")
    centres, trials = (
        {language: array_from(parts[f"{language}/{key}.npy"]) for language in model.norms}
        for key in ("centre", "trials")
    )
    return replace(
        model,
        name=f"linking-{NEURAL}-{fingerprint(parts)}",
        trials=trials,
        listener=Listener(encoders, centres),
        blends=json.loads(parts["blends.json"]),
        base=model,
    )


def load_model(
    preset: "PathLike | LinkingModel" = "prose", encoder: EncoderChoice = None
) -> LinkingModel:
    """The shipped model, or the one at a path. With an `encoder`, its neural stage too."""
    if isinstance(preset, LinkingModel) and encoder is None:
        return preset
    path = _path(preset)
    model = _load(os.path.realpath(path), os.path.getmtime(path))
    if encoder is None:
        return model
    return _with_neural(model, _neural_path(path), shipped_encoders(encoder))
