"""Habits of informal typing in short posts: punctuation, capitals and omissions."""

import re

import numpy as np
from numpy.typing import NDArray

from diarize.features.items import count_matches
from diarize.features.lines import Lines

_COUNTED = {
    "curly marks": "[‘’“”…]",
    "straight marks": "['\"]",
    "quotation marks": '["“”]',
    "contractions": r"['’](?:t|re|ve|ll|d|m)\b",
    "dropped apostrophes": r"\b(?:(?:do|does|did|is|ca|wo|was|are)nt|[Tt]hats|[Ii]m|[Ii]ve)\b",
    "small i": r" i[ '’]",
    "capital I": r"I(?<!\wI)\b",
    "you": r"[Yy]our?\b",
    "small sentence openings": r"^[a-z]|[.?!] [a-z]",
    "capital sentence openings": r"^[A-Z]|[.?!] [A-Z]",
    "sentence ends": r"[.?!](?: |$)",
    "commas": ",",
    "question marks": r"\?",
    "exclamation marks": "!",
    "ellipses": r"\.\.|…",
    "dashes": " - |--|[–—]",
    "colons and semicolons": "[:;]",
    "opening brackets": r"\(",
    "closing brackets": r"\)",
    "symbols": r"[*_/&%$~>\[]",
    "digits": r"\d",
    "signs beyond Latin": "[\u2100-\U0001ffff]",
    "missing or stray spaces": r" [,.?!]|[,.][A-Za-z]{2}",
}
_PATTERNS = {name: re.compile(pattern, re.MULTILINE) for name, pattern in _COUNTED.items()}
# Pairs of alternative habits. A writer usually keeps to one of each pair.
CHOICES = {
    "shape of marks": ("curly marks", "straight marks"),
    "apostrophes": ("contractions", "dropped apostrophes"),
    "case of I": ("capital I", "small i"),
    "case of openings": ("capital sentence openings", "small sentence openings"),
}


def typing_habits(lines: Lines) -> dict[str, NDArray[np.float64]]:
    """Measure each habit. Returns, by name, an array of threads by lines."""
    units, found = lines.units, count_matches(_PATTERNS, lines.texts)
    tokens = units.tokens
    found |= {
        "words": units.words,
        "characters": np.array([len(text) + 1 for text in lines.texts]),
        "sentence length": units.words / np.maximum(found["sentence ends"], 1),
        "word length": units.total(np.minimum(tokens["length"], 25) * tokens["word"]) / units.words,
        "share of commas": found["commas"] / units.words,
        "share of function words": units.total(tokens["function"]) / units.words,
        "share of capitalised words": units.total(tokens["capital"]) / units.words,
        "words in capitals": units.total(tokens["upper"]),
        "class of the first word": tokens["word_class"][np.roll(tokens["newline"], 1)],
        "closing mark": np.array(['.?!:")'.find(text[-1]) for text in units.texts]),
    }
    return {name: values.astype(np.float64).reshape(lines.shape) for name, values in found.items()}
