"""Tell who wrote which part of a text, with no samples of the authors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from diarize.api import calibrate, find_breaches, find_intrusions, segment
    from diarize.errors import InputError
    from diarize.results import (
        Breach,
        Breaches,
        Evidence,
        IntrusionCheck,
        Passage,
        Segment,
        Segmentation,
    )
    from diarize.scoring.calibration import Calibration
    from diarize.text.reading import read

__all__ = [
    "Breach",
    "Breaches",
    "Calibration",
    "Evidence",
    "InputError",
    "IntrusionCheck",
    "Passage",
    "Segment",
    "Segmentation",
    "calibrate",
    "find_breaches",
    "find_intrusions",
    "read",
    "segment",
]
# Lightest first. Names load on first use, so that `diarize --help` does not wait for LightGBM.
_HOMES = ("errors", "results", "text.reading", "scoring.calibration", "api")


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("author-diarize")
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"diarize.{home}"), name, None):
                return found
    raise AttributeError(f"module 'diarize' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
