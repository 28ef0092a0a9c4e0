"""Results built by hand, so that tests of drawing depend on no model."""

import re

import numpy as np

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
from diarize.spans import SetAside, Span
from tests.support.paths import ROOT

ESSAYS = ROOT / "examples" / "essays"
TEXT = (ESSAYS / "two-voices.txt").read_text(encoding="utf-8")
START, END = TEXT.index("The public library,"), TEXT.index("\n\nOf course")
AFTER = END + 2
HEADING = SetAside(0, TEXT.index("\n"), "heading")
HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)"> &amp; {{ 7*7 }} \x1b[2J\u202e'
EVIDENCE = (
    Evidence("style", "length", 34, 17, "sentences average 34 words here, 17 elsewhere"),
    Evidence("topic", "shared", 0.1, 0.4, "10% of its words recur, against 40% elsewhere"),
)


def _sentences(text):
    return tuple(Span(*match.span()) for match in re.finditer(r"\S[^.?\n]*[.?]?", text))


def _scores(text):
    return np.array([0.9 if START <= start < END else 0.1 for start, _ in _sentences(text)])


def _common(text):
    return {"model": "hand-built", "language": "en", "text": text, "set_aside": (HEADING,)}


def check(verdict="suspicious", text=TEXT, **changes):
    passages = (Passage(START, END, 0.9, EVIDENCE),)
    values = {
        "verdict": verdict,
        "p_value": {"suspicious": 0.02, "consistent": 0.4, "inconclusive": None}[verdict],
        "false_alarm_rate": 0.05,
        "reference": None if verdict == "inconclusive" else Reference(1200, "student essays"),
        "passages": passages if verdict == "suspicious" else (),
        "candidates": passages,
        "sentences": _sentences(text),
        "sentence_scores": _scores(text),
    }
    return IntrusionCheck(**_common(text) | values | changes)


def segmentation(text=TEXT, **changes):
    values = {
        "n_authors": 2,
        "n_authors_probabilities": {1: 0.19, 2: 0.8, 3: 0.01},
        "segments": (
            Segment(0, START, 0, 0.95),
            Segment(START, AFTER, 1, 0.85),
            Segment(AFTER, len(text), 0, 0.9),
        ),
        "sentences": _sentences(text),
        "posteriors": np.column_stack([1 - _scores(text), _scores(text)]),
    }
    return Segmentation(**_common(text) | values | changes)


def breaches(text=TEXT, **changes):
    found = Breach(START, 0.9, EVIDENCE), Breach(AFTER, 0.7)
    return Breaches(**_common(text) | {"breaches": found} | changes)


ALL = check, segmentation, breaches
