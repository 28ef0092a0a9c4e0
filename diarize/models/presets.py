"""From a preset's name, an encoder and a calibration to the model that they stand for."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from diarize.errors import InputError
from diarize.models.archive import SHIPPED
from diarize.models.encoders import NEURAL, EncoderChoice, Encoders, folder_of, require_extra
from diarize.models.model import Model

Preset = str | os.PathLike[str] | Model

_FILES = {"prose": "prose-2.model", "patchwork": "patchwork-2.model", "forum": "forum.model"}
_NEURAL_FILES = {"forum": "forum-neural.model"}
PRESETS = tuple(_FILES)
# Released models that no preset stands for now. Calibrations name them, so they stay unchanged.
SUPERSEDED = {
    "prose-1fc2ac4744a2": "prose.model",
    "prose-neural-11be3b82d020": "prose-neural.model",
    "patchwork-8bd0695c934a": "patchwork.model",
    "patchwork-neural-86e8da0d405a": "patchwork-neural.model",
}


def _shipped(name: str) -> Model:
    return Model.load(SHIPPED / name)


def _stored(preset: object, has_encoder: bool, calibrated: str | None) -> Model:
    if isinstance(preset, Model):
        return preset
    if isinstance(preset, str) and preset in PRESETS:
        if calibrated in SUPERSEDED and calibrated.startswith(f"{preset}-"):
            return _shipped(SUPERSEDED[calibrated])
        if has_encoder and preset not in _NEURAL_FILES:
            raise InputError(
                f"the preset {preset} takes no encoder, as it does no better with one: leave the "
                "encoder out"
            )
        return _shipped((_NEURAL_FILES if has_encoder else _FILES)[preset])
    if isinstance(preset, str | os.PathLike) and os.path.isfile(preset):
        return Model.load(Path(preset))
    raise InputError(
        f"the preset must be {' or '.join(PRESETS)}, or the path of a model file, not {preset!r}"
    )


@lru_cache(maxsize=4)
def _with_folder(model: Model, encoders: Encoders, folder: Path) -> Model:
    return replace(model, encoders=replace(encoders, folder=folder))


def load_model(
    preset: Preset, encoder: EncoderChoice = None, calibrated: str | None = None
) -> Model:
    """With an `encoder`, a preset's name stands for its neural model.

    `calibrated` is the identity of the model that a calibration was made with. If a preset once
    stood for that model, it does so again.
    """
    folder = folder_of(encoder)
    model = _stored(preset, encoder is not None, calibrated)
    if model.encoders is None:
        if encoder is not None:
            raise InputError(
                f"the model {model.settings.name} was trained without an encoder: leave the "
                "encoder out, or make a model that uses one with `diarize train --encoder`"
            )
        return model
    require_extra()
    return _with_folder(model, model.encoders, folder) if folder else model


def preset_of(model: Model) -> str:
    """The preset that stands or stood for `model`, or "" for a model of the user's own."""
    name = model.settings.name.removesuffix(f"-{NEURAL}")
    file = (_NEURAL_FILES if model.encoders else _FILES).get(name)
    is_present = file is not None and _shipped(file).identity == model.identity
    return name if is_present or model.identity in SUPERSEDED else ""


def shipped_encoders(encoder: EncoderChoice = NEURAL) -> Encoders:
    """The adapters that give sentences their style vectors."""
    encoders = load_model(SHIPPED / "prose-neural.model", encoder).encoders
    assert encoders is not None
    return encoders
