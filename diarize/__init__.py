"""Tell who wrote which part of a text, with no samples of the authors."""

from typing import TYPE_CHECKING

from diarize.lazy import on_first_use

if TYPE_CHECKING:
    from diarize.api import calibrate, find_breaches, find_intrusions, segment
    from diarize.errors import InputError
    from diarize.results import (
        Breach,
        Breaches,
        Evidence,
        IntrusionCheck,
        Passage,
        Reference,
        Segment,
        Segmentation,
    )
    from diarize.scoring.calibration import Calibration
    from diarize.spans import SetAside, Span
    from diarize.text.reading import read

    __version__: str
else:
    __getattr__, __dir__ = on_first_use(
        __name__,
        {
            "diarize.api": ["calibrate", "find_breaches", "find_intrusions", "segment"],
            "diarize.errors": ["InputError"],
            "diarize.results": [
                "Breach",
                "Breaches",
                "Evidence",
                "IntrusionCheck",
                "Passage",
                "Reference",
                "Segment",
                "Segmentation",
            ],
            "diarize.scoring.calibration": ["Calibration"],
            "diarize.spans": ["SetAside", "Span"],
            "diarize.text.reading": ["read"],
        },
    )

__all__ = [
    "Breach",
    "Breaches",
    "Calibration",
    "Evidence",
    "InputError",
    "IntrusionCheck",
    "Passage",
    "Reference",
    "Segment",
    "Segmentation",
    "SetAside",
    "Span",
    "calibrate",
    "find_breaches",
    "find_intrusions",
    "read",
    "segment",
]
