"""The scorers for long texts. They serve any prose model."""

from collections.abc import Mapping
from pathlib import Path

from diarize.models.archive import SHIPPED, load_archive, write_archive
from diarize.models.scorer import Scorer, scorers_from_parts, scorers_to_parts

_KIND = "model for books"


def save_scorers(scorers: Mapping[str, Scorer], path: str | Path) -> None:
    """Write `scorers` to the file `path`."""
    write_archive(path, _KIND, scorers_to_parts(scorers))


def load_scorers(path: str | Path = SHIPPED / "books.model") -> Mapping[str, Scorer]:
    """Read the scorers in the file `path`, by default the shipped ones."""
    return load_archive(path, _KIND, scorers_from_parts)
