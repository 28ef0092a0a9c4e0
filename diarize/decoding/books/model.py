"""The scorers for long texts. They serve any prose model."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from diarize.scoring import archive
from diarize.scoring.model import SHIPPED
from diarize.scoring.scorer import Scorer

_KIND = "model for books"


def save_scorers(scorers: Mapping[str, Scorer], path: str | Path) -> None:
    parts: dict[str, bytes] = {}
    for name, scorer in scorers.items():
        parts |= scorer.to_parts(f"scorers/{name}")
    archive.write_archive(path, _KIND, parts)


def load_scorers(path: str | Path) -> dict[str, Scorer]:
    parts = archive.read_archive(path, _KIND)
    names = [Path(part).stem for part in parts if part.endswith(".txt")]
    return {name: Scorer.from_parts(parts, f"scorers/{name}") for name in names}


@cache
def shipped_scorers() -> Mapping[str, Scorer]:
    return load_scorers(SHIPPED / "books.model")
