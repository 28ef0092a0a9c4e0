"""The shipped models, and the choice among them by preset, encoder and calibration."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from diarize.errors import InputError
from diarize.models.archive import SHIPPED, load_archive
from diarize.models.encoders import NEURAL, EncoderChoice, Encoders, folder_of, require_extra
from diarize.models.model import Model

Preset = str | os.PathLike[str] | Model

_FILES = {
    "prose": "prose-3.model",
    "open": "open.model",
    "patchwork": "patchwork-3.model",
    "forum": "forum-2.model",
}
_NEURAL_FILES = {"forum": "forum-neural-2.model"}
# Every released model, by its identity. Calibrations name them, so they stay unchanged.
_RELEASED = {
    "prose-1fc2ac4744a2": "prose.model",
    "prose-neural-11be3b82d020": "prose-neural.model",
    "patchwork-8bd0695c934a": "patchwork.model",
    "patchwork-neural-86e8da0d405a": "patchwork-neural.model",
    "prose-ae7579d332f3": "prose-2.model",
    "patchwork-104233b6454f": "patchwork-2.model",
    "forum-65ccbe42799d": "forum.model",
    "forum-neural-f89b919bee17": "forum-neural.model",
    "prose-63f73e19f9ea": "prose-3.model",
    "open-139d9d200300": "open.model",
    "patchwork-6c41655f3167": "patchwork-3.model",
    "forum-1dbd5df8b064": "forum-2.model",
    "forum-neural-7697849c4fec": "forum-neural-2.model",
}

PRESETS = tuple(_FILES)
# The released models that no preset stands for now.
SUPERSEDED = {
    identity: file
    for identity, file in _RELEASED.items()
    if file not in (*_FILES.values(), *_NEURAL_FILES.values())
}
# Stored linking models, and stored models that read a long text, borrow this file's comparison.
PROSE_OF_0_2 = SHIPPED / "prose-2.model"
_WITH_ADAPTERS = SHIPPED / "prose-neural.model"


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
        f"the preset must be {', '.join(PRESETS)} or the path of a model file, not {preset!r}"
    )


@lru_cache(maxsize=4)
def _with_folder(model: Model, encoders: Encoders, folder: Path) -> Model:
    return replace(model, encoders=replace(encoders, folder=folder))


def load_model(
    preset: Preset, encoder: EncoderChoice = None, calibrated: str | None = None
) -> Model:
    """Load the model that `preset` names. With an `encoder`, that is the preset's neural model.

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
    if model.identity in _RELEASED:
        return name
    file = (_NEURAL_FILES if model.encoders else _FILES).get(name)
    return name if file is not None and _shipped(file).identity == model.identity else ""


def base_preset(preset: Preset) -> str:
    """The preset whose other shipped parts, such as its linking model, go with `preset`.

    No non-commercial part may serve a model that allows commercial use.
    """
    if isinstance(preset, str) and preset in PRESETS:
        return "open" if preset == "open" else "prose"
    return "open" if _stored(preset, False, None).terms.allows_commercial_use else "prose"


def shipped_encoders(encoder: EncoderChoice = NEURAL) -> Encoders:
    """The adapters that give sentences their style vectors."""
    folder = folder_of(encoder)
    require_extra()
    encoders = load_archive(_WITH_ADAPTERS, "model", Encoders.from_parts, "encoders/")
    assert encoders is not None
    return replace(encoders, folder=folder) if folder else encoders
