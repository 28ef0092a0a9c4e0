"""The terms of use that a model's file names. They are no part of its identity."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from diarize.models.archive import json_bytes
from diarize.stored import restore

TERMS_PART = "terms.json"


@dataclass(frozen=True)
class Terms:
    """What a model may be used for, which follows from the corpora that it learned from.

    Attributes:
        licence: An SPDX identifier.
        allows_commercial_use: Whether the stated terms of all those corpora allow it.
        notice: The terms in a sentence.
    """

    licence: str
    allows_commercial_use: bool
    notice: str

    def to_parts(self) -> dict[str, bytes]:
        return {TERMS_PART: json_bytes(asdict(self))}

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "Terms":
        """The files of releases 0.1.0 and 0.2.0 name none, and all have the stricter terms."""
        if TERMS_PART not in parts:
            return NON_COMMERCIAL
        return restore(cls, json.loads(parts[TERMS_PART]))


_CREDITS = "LICENSE-MODELS.md of author-diarize has the terms in full."
NON_COMMERCIAL = Terms(
    "LicenseRef-Non-Commercial-Models",
    False,
    f"For non-commercial research and teaching only. {_CREDITS}",
)
SHARE_ALIKE = Terms(
    "CC-BY-SA-4.0",
    True,
    f"Free for any use, commercial too. Share it only with credit, under CC BY-SA 4.0. {_CREDITS}",
)
