"""A trained model: its scorers, style spaces and reference documents, and its file."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from diarize.errors import InputError
from diarize.features.style import StyleSpace
from diarize.languages import FIRST_WORD_LISTS
from diarize.scoring import archive
from diarize.scoring.blend import BlendedScorer, LineScorer
from diarize.scoring.calibration import Calibration
from diarize.scoring.changes import ChangeScorer
from diarize.scoring.encoders import NEURAL, EncoderChoice, Encoders, folder_of, require_extra
from diarize.scoring.scorer import Scorer
from diarize.stored import restore

PRESETS = ("prose", "patchwork", "forum")
SHIPPED = Path(__file__).parent.parent / "models"
SCORERS = ("gaps", "pairs", "outliers", "document", "verdict", "count", "confidence", "breaches")
_SPACE_TYPES = {"buckets": "i4", "rates": "f4", "weights": "f4", "nuisance": "f2"}


@dataclass(frozen=True)
class Settings:
    name: str
    # The preset whose priors the model follows.
    like: str
    languages: tuple[str, ...]
    annotator: str | None = None
    # The languages whose word lists it was trained with. Any other is counted without lists.
    word_lists: tuple[str, ...] = FIRST_WORD_LISTS


def space_parts(language: str, space: StyleSpace) -> dict[str, bytes]:
    return {
        f"spaces/{language}/{name}.npy": archive.array_bytes(getattr(space, name).astype(dtype))
        for name, dtype in _SPACE_TYPES.items()
    }


def spaces_from(parts: Mapping[str, bytes]) -> dict[str, StyleSpace]:
    spaces = {}
    for language in sorted({name.split("/")[1] for name in parts if name.startswith("spaces/")}):
        arrays = {n: archive.array_from(parts[f"spaces/{language}/{n}.npy"]) for n in _SPACE_TYPES}
        arrays["nuisance"] = arrays["nuisance"].astype(np.float32)
        spaces[language] = StyleSpace(**arrays)
    return spaces


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    settings: Settings
    scorers: Mapping[str, Scorer]
    spaces: Mapping[str, StyleSpace]
    calibration: Calibration
    # In a model like "forum", this finds the seams in place of the gap scorer.
    changes: ChangeScorer | None = None
    encoders: Encoders | None = None
    # With both of these, the weights that join their odds.
    blend: tuple[float, ...] = ()

    def __repr__(self) -> str:
        return f"Model({self.identity})"

    @property
    def languages(self) -> tuple[str, ...]:
        return self.settings.languages

    @property
    def prose_only(self) -> bool:
        """In a patchwork, headings, lists and quotations have their source like all else."""
        return self.settings.like == "prose"

    @property
    def line_scorer(self) -> LineScorer | None:
        if self.changes and self.encoders:
            return BlendedScorer(self.changes, self.encoders, self.blend)
        return self.changes

    def _scoring_parts(self) -> dict[str, bytes]:
        parts = self.changes.to_parts() if self.changes else {}
        parts |= self.encoders.to_parts() if self.encoders else {}
        parts |= {"blend.json": archive.json_bytes(self.blend)} if self.blend else {}
        for name, scorer in self.scorers.items():
            parts |= scorer.to_parts(f"scorers/{name}")
        for language, space in self.spaces.items():
            parts |= space_parts(language, space)
        return parts

    @cached_property
    def identity(self) -> str:
        """The name, and a digest of everything that decides a score."""
        return f"{self.settings.name}-{archive.fingerprint(self._scoring_parts())}"

    def with_own_calibration(self) -> "Model":
        """After the last change to a model: its reference is marked as made by it."""
        return replace(self, calibration=replace(self.calibration, model=self.identity))

    def save(self, path: str | Path) -> None:
        parts = {
            "settings.json": archive.json_bytes(asdict(self.settings)),
            "calibration.json": self.calibration.to_bytes(),
        }
        archive.write_archive(path, "model", parts | self._scoring_parts(), _lenders(Path(path)))

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        parts = archive.read_archive(path, "model")
        try:
            settings = json.loads(parts["settings.json"])
            changes = ChangeScorer.from_parts(parts)
            names = [name for name in SCORERS if not (changes and name == "gaps")]
            return cls(
                restore(Settings, settings),
                {name: Scorer.from_parts(parts, f"scorers/{name}") for name in names},
                spaces_from(parts),
                Calibration.from_bytes(parts["calibration.json"]),
                changes,
                Encoders.from_parts(parts),
                tuple(json.loads(parts.get("blend.json", "[]"))),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} cannot be loaded as a model: it is incomplete") from error


def _lenders(path: Path) -> list[Path]:
    """Shipped neural models borrow what they share, to keep the package small. No other does."""
    preset, _, weight = path.stem.partition("-")
    if weight != NEURAL or path.parent.resolve() != SHIPPED.resolve():
        return []
    names = [preset, *[f"prose-{NEURAL}"] * (preset == "patchwork")]
    return [SHIPPED / f"{name}.model" for name in names]


@lru_cache(maxsize=4)
def _load(path: Path, changed: int, size: int) -> Model:
    return Model.load(path)


@lru_cache(maxsize=4)
def _with_folder(model: Model, encoders: Encoders, folder: Path) -> Model:
    return replace(model, encoders=replace(encoders, folder=folder))


def load_model(preset: "str | os.PathLike[str] | Model", encoder: EncoderChoice = None) -> Model:
    """With an `encoder`, a preset's name stands for its neural model."""
    folder = folder_of(encoder)
    model = _stored(preset, "" if encoder is None else f"-{NEURAL}")
    if model.encoders is None:
        if encoder is not None:
            raise InputError(
                f"the model {model.settings.name} was trained without an encoder: leave the "
                "encoder out, or make a model that uses one with `diarize train --encoder`"
            )
        return model
    require_extra()
    return _with_folder(model, model.encoders, folder) if folder else model


def _stored(preset: object, weight: str) -> Model:
    if isinstance(preset, Model):
        return preset
    if isinstance(preset, str | os.PathLike):
        path = SHIPPED / f"{preset}{weight}.model" if preset in PRESETS else Path(preset)
        if os.path.isfile(path):
            status = path.stat()
            return _load(path.absolute(), status.st_mtime_ns, status.st_size)
        if preset in PRESETS:
            raise InputError(f"{path} is missing: install author-diarize again")
    raise InputError(
        f"the preset must be {' or '.join(PRESETS)}, or the path of a model file, not {preset!r}"
    )
