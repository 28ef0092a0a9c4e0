"""A trained model: its scorers, style spaces and reference documents, and its file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from diarize.errors import InputError
from diarize.features.style import StyleSpace
from diarize.languages import FIRST_WORD_LISTS
from diarize.scoring import archive
from diarize.scoring.blend import BlendedScorer, LineScorer
from diarize.scoring.calibration import Calibration
from diarize.scoring.changes import ChangeScorer
from diarize.scoring.comparison import ComparisonModel
from diarize.scoring.encoders import NEURAL, Encoders
from diarize.scoring.scorer import Scorer
from diarize.stored import restore

SHIPPED = Path(__file__).parent.parent / "models"
# A model without the learned comparison divides a text once several authors are this likely.
LEAST_SEVERAL = {"prose": 0.72, "patchwork": 0.5}
_NEEDED = {"pairs", "outliers", "document", "count", "confidence", "breaches"}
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
    # The share of its training texts with 1, 2, 3, ... authors. Even, where it was not recorded.
    count_prior: tuple[float, ...] = (0.25, 0.25, 0.25, 0.25)
    # The fewest words that get a verdict.
    verdict_words: int = 250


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
    # In a model like "prose", this compares blocks in place of the style spaces.
    comparison: ComparisonModel | None = None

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
    def least_several(self) -> float | None:
        """The probability of several authors at which a text is divided. None for the likeliest."""
        return None if self.comparison else LEAST_SEVERAL[self.settings.like]

    @property
    def line_scorer(self) -> LineScorer | None:
        if self.changes and self.encoders:
            return BlendedScorer(self.changes, self.encoders, self.blend)
        return self.changes

    def _scoring_parts(self) -> dict[str, bytes]:
        parts = self.changes.to_parts() if self.changes else {}
        parts |= self.encoders.to_parts() if self.encoders else {}
        parts |= {"blend.json": archive.json_bytes(self.blend)} if self.blend else {}
        parts |= self.comparison.to_parts() if self.comparison else {}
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
        """Write the model to the file `path`."""
        lenders = _lenders(Path(path))
        parts = {
            "settings.json": archive.json_bytes(asdict(self.settings)),
            "calibration.json": self.calibration.to_bytes(),
        }
        archive.write_archive(path, "model", parts | self._scoring_parts(), lenders)

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        parts = archive.read_archive(path, "model")
        try:
            settings = json.loads(parts["settings.json"])
            names = [Path(p).stem for p in parts if p.startswith("scorers/") and p.endswith(".txt")]
            if not _NEEDED.issubset(names):
                raise KeyError("scorers")
            return cls(
                restore(Settings, settings),
                {name: Scorer.from_parts(parts, f"scorers/{name}") for name in names},
                spaces_from(parts),
                Calibration.from_bytes(parts["calibration.json"]),
                ChangeScorer.from_parts(parts),
                Encoders.from_parts(parts),
                tuple(json.loads(parts.get("blend.json", "[]"))),
                ComparisonModel.from_parts(parts),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} cannot be loaded as a model: it is incomplete") from error


def _lenders(path: Path) -> list[Path]:
    """The shipped neural model borrows what it shares, to keep the package small."""
    is_shipped = path.resolve() == (SHIPPED / f"forum-{NEURAL}.model").resolve()
    return [SHIPPED / "forum.model"] if is_shipped else []
