"""Conformal p-values: a text's score is ranked among those of held-out one-author documents."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diarize.errors import InputError
from diarize.files import write_whole
from diarize.stored import restore

FORMAT_VERSION = 1
# The kind of a long text that was scored as a whole, for chapters.
LONG = "long"
# The kind of a window of a long text, scored for passages.
WINDOW = "window"
_MAX_BYTES = 100_000_000
# Shrinks the trend with length. In a reference of one length, the tested text would set it alone.
_RIDGE = 4


def conformal_p_value(score: float, reference: ArrayLike, weights: NDArray | None = None) -> float:
    """The share of the `reference` scores, and of `score` itself, that are as high as `score`.

    With `weights` for the reference, `score` weighs as much as one drawn from it by weight.
    """
    is_as_high = np.asarray(reference) >= score
    if weights is None:
        return float((is_as_high.sum() + 1) / (len(is_as_high) + 1))
    own = weights @ weights / weights.sum()
    return float((weights @ is_as_high + own) / (weights.sum() + own))


class ReferenceDocument(NamedTuple):
    """A document by one author, or a section of a long one. Sections share their `document`."""

    score: float
    words: int
    language: str
    kind: str
    corpus: str
    document: int


# By kind: documents, and the words of each.
_ByKind = dict[str, tuple[list[ReferenceDocument], NDArray]]


class Rank(NamedTuple):
    """Where a score stands among the comparable reference documents."""

    p_value: float
    # The p-value of a text with a higher score than every document that it was compared with.
    finest: float
    honest: tuple[ReferenceDocument, ...]


def _at_length(
    known: Sequence[ReferenceDocument], score: float, words: int
) -> list[ReferenceDocument]:
    """The documents with their scores moved, along the trend with length, to `words` words.

    The text itself counts in the trend, so that its rank stays conformal.
    """
    lengths = np.log([*(one.words for one in known), words]) - math.log(words)
    centred = lengths - lengths.mean()
    slope = centred @ [*(one.score for one in known), score] / (centred @ centred + _RIDGE)
    moved = zip(known, (slope * lengths[:-1]).tolist(), strict=True)
    return [one._replace(score=one.score - shift) for one, shift in moved]


@dataclass(frozen=True, repr=False)
class Calibration:
    """The scores that one model gave to documents known to have one author. It holds no text.

    Attributes:
        model: The name and digest of that model.
        description: What a check calls these documents.
        notes: What was left out, and the finest false-alarm rate that it supports.
    """

    model: str
    description: str
    known: tuple[ReferenceDocument, ...]
    notes: tuple[str, ...] = ()
    # The option `quotations` that it was made with, which a check must then use. None allows any.
    quotations: str | None = None
    # A text is compared with this many documents, the nearest in length.
    neighbours: int = 300
    # A text in one of these languages is compared with the documents of all languages.
    pooled: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Calibration({self.documents} {self.description}, for {self.model})"

    @property
    def documents(self) -> int:
        """How many one-author documents it holds the scores of."""
        return len({one.document for one in self.known if one.kind == "honest"})

    @cached_property
    def of_windows(self) -> "Calibration | None":
        """The reference for the windows of a long text, if there are documents of that kind."""
        known = tuple(one._replace(kind="honest") for one in self.known if one.kind == WINDOW)
        own = replace(self, description="stretches of long one-author texts", known=known)
        return replace(own, neighbours=len(known)) if known else None

    def rank(
        self, score: float, words: int, language: str, sections: int, by_trend: bool = False
    ) -> Rank | None:
        """Rank one section's score, Bonferroni-corrected for `sections`. None without documents.

        With `by_trend`, a reference too small to choose from by length is adjusted for length.
        """
        honest = self._nearest("honest", words, language, sections)
        if not honest:
            return None
        if by_trend and len(honest) < self.neighbours:
            honest = _at_length(honest, score, words)
        shares = self._p_values(score, honest, words, language, sections)
        p_value, finest = np.minimum(shares * sections, 1).round(12).tolist()
        return Rank(p_value, finest, tuple(honest))

    def rank_whole(self, score: float) -> float | None:
        """The p-value of a long text as a whole, or None without documents of the kind LONG."""
        scores = [one.score for one in self.known if one.kind == LONG]
        return conformal_p_value(score, scores) if scores else None

    def _nearest(
        self, kind: str, words: int, language: str, sections: int
    ) -> list[ReferenceDocument]:
        """The documents of a kind and language that are nearest in length."""
        documents, lengths = self._comparable(language).get(kind, ([], np.zeros(0)))
        nearest = np.argsort(np.abs(np.log(lengths / words)), kind="stable")
        return [documents[row] for row in nearest[: self.neighbours * sections].tolist()]

    @cached_property
    def _by_language(self) -> dict[str, _ByKind]:
        return {}

    def _comparable(self, language: str) -> _ByKind:
        """The documents that a text in `language` is compared with."""
        if language not in self._by_language:
            kinds = defaultdict(list)
            for one in self.known:
                if language in self.pooled or one.language == language:
                    kinds[one.kind].append(one)
            self._by_language[language] = {
                kind: (own, np.array([one.words for one in own])) for kind, own in kinds.items()
            }
        return self._by_language[language]

    def longest(self, language: str) -> int:
        """The words of the longest document that a text in `language` is compared with."""
        kinds = self._comparable(language)
        lengths = (own for kind, (_, own) in kinds.items() if kind not in (LONG, WINDOW))
        return max((int(own.max()) for own in lengths), default=0)

    def _p_values(
        self,
        score: float,
        honest: list[ReferenceDocument],
        words: int,
        language: str,
        sections: int,
    ) -> NDArray[np.float64]:
        """The p-value of `score` among `honest`, and the least that any score could get."""
        scores = [one.score for one in honest]
        return np.array([conformal_p_value(own, scores) for own in (score, math.inf)])

    def to_bytes(self) -> bytes:
        stored = {
            "format_version": FORMAT_VERSION,
            "type": "calibration",
            "model": self.model,
            "description": self.description,
            "notes": self.notes,
            "quotations": self.quotations,
            "neighbours": self.neighbours,
            **({"pooled": self.pooled} if self.pooled else {}),
            "known": [one._asdict() for one in self.known],
        }
        return json.dumps(stored).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Calibration":
        try:
            stored = json.loads(data)
            if stored["type"] != "calibration":
                raise KeyError("type")
            version = stored["format_version"]
            if version == FORMAT_VERSION:
                calibration = restore(cls, stored)
                if not all(0 <= one.score <= 1 and one.words > 0 for one in calibration.known):
                    raise ValueError("out of range")
                return calibration
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise InputError("it is damaged, or another kind of file") from error
        raise InputError(
            f"it has format version {version!r}, and this release reads version "
            f"{FORMAT_VERSION}: upgrade author-diarize"
        )

    def save(self, path: str | Path) -> None:
        """Write the calibration to the file `path`, as JSON."""
        write_whole(path, self.to_bytes(), private=False)

    @classmethod
    def load(cls, path: str | Path) -> "Calibration":
        """Read the file `path`, as `save` wrote it."""
        try:
            with open(path, "rb") as file:
                return cls.from_bytes(file.read(_MAX_BYTES))
        except (InputError, OSError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"{path} cannot be loaded as a calibration: {cause}") from error
