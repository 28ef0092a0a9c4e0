"""What is learned for long texts. It serves any prose model, whose seams alone it reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from diarize.features.style import StyleSpace
from diarize.scoring import archive
from diarize.scoring.model import SHIPPED, space_parts, spaces_from
from diarize.scoring.scorer import Scorer

_KIND = "model for books"


@dataclass(frozen=True, eq=False)
class BookModel:
    scorers: Mapping[str, Scorer]
    # Without directions to remove, which would take most of the file.
    spaces: Mapping[str, StyleSpace]

    def save(self, path: str | Path) -> None:
        parts: dict[str, bytes] = {}
        for name, scorer in self.scorers.items():
            parts |= scorer.to_parts(f"scorers/{name}")
        for language, space in self.spaces.items():
            parts |= space_parts(language, space)
        archive.write_archive(path, _KIND, parts)

    @classmethod
    def load(cls, path: str | Path) -> "BookModel":
        parts = archive.read_archive(path, _KIND)
        names = [Path(part).stem for part in parts if part.endswith(".txt")]
        scorers = {name: Scorer.from_parts(parts, f"scorers/{name}") for name in names}
        return cls(scorers, spaces_from(parts))


@cache
def shipped_book_model() -> BookModel:
    return BookModel.load(SHIPPED / "books.model")
