"""Writing habits that a person can count: lengths, punctuation, small words, spelling."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diarize.features.items import Units, count_matches, item_hash
from diarize.features.word_lists import PATTERN_HABITS, WORD_CLASSES, habit_bit, phrase_patterns

_MARKS = {
    "commas": ",",
    "semicolons": ";",
    "colons": ":",
    "question marks": "?",
    "exclamation marks": "!",
    "brackets": "([",
    "slashes": "/",
    "symbols such as % and &": "%&$€£+=*#@",
}


@dataclass(frozen=True)
class Habits:
    """The habits of some units of text. A habit's rate is its count divided by its base.

    Attributes:
        names: The habits.
        counts: Units by habits.
        bases: Units by habits: the unit's number of words or of sentences, as the habit needs.
    """

    names: tuple[str, ...]
    counts: NDArray[np.float64]
    bases: NDArray[np.float64]

    def rates(self, members: NDArray[np.floating] | None = None) -> NDArray[np.float64]:
        """Return the rates of each unit, or of each set if `members` (sets by units) is given."""
        if members is None:
            return self.counts / self.bases
        return members @ self.counts / np.maximum(members @ self.bases, 1e-9)

    def merged(self, members: Any) -> "Habits":
        """Sum the units into larger ones. `members` is new units by present ones, 0 or 1."""
        return Habits(self.names, members @ self.counts, members @ self.bases)

    def extended(self, per_word: Mapping[str, NDArray], words: NDArray[np.float64]) -> "Habits":
        """Add the habits `per_word`, each a count for each unit, with `words` as their base."""
        return Habits(
            (*self.names, *per_word),
            np.column_stack([self.counts, *per_word.values()]),
            np.column_stack([self.bases, *[words] * len(per_word)]),
        )

    def columns(self, values: NDArray[np.float64], suffix: str = "") -> dict[str, NDArray]:
        """Name the columns of `values`, which is rows by habits, as features."""
        return {f"habit: {name}{suffix}": values[:, i] for i, name in enumerate(self.names)}

    @cached_property
    def variances(self) -> NDArray[np.float64]:
        """The variance of each habit's count between units, per word or sentence of base."""
        total = self.bases.sum(axis=0)
        residuals = self.counts - self.bases * self.counts.sum(axis=0) / total
        return ((residuals**2).sum(axis=0) + 1) / total


def _by_pattern(units: Units) -> dict[str, NDArray]:
    phrases = count_matches(phrase_patterns(units.language), units.texts)
    marked = np.flatnonzero(units.tokens["habits"])
    bits, owners = units.tokens["habits"][marked], units.token_units[marked]
    return {
        name: phrases[name]
        if name in phrases
        else np.bincount(owners[bits & habit_bit(name) > 0], minlength=len(units))
        for name in PATTERN_HABITS
    }


def _per_word(units: Units) -> dict[str, NDArray]:
    tokens = units.tokens
    length = np.minimum(tokens["length"], 25) * tokens["word"]
    found: dict[str, NDArray] = {
        "word length": units.total(length),
        "words of 7 letters or more": units.total(length >= 7),
        "words of 10 letters or more": units.total(length >= 10),
        "function words": units.total(tokens["function"]),
        "capitalised words": units.total(tokens["capital"] & ~np.roll(tokens["newline"], 1)),
        "words in capitals": units.total(tokens["upper"]),
        "numbers": units.total(tokens["number"]),
    }
    # The first column takes the words of no class.
    width = len(WORD_CLASSES) + 1
    cells = units.token_units * width + tokens["word_class"] + 1
    classes = np.bincount(cells, minlength=len(units) * width).reshape(-1, width)
    found |= dict(zip(WORD_CLASSES, classes.T[1:], strict=True))
    signs = units.field("lower").where(~tokens["word"])
    for name, marks in _MARKS.items():
        hashes = np.array([item_hash(mark) for mark in marks], dtype=np.uint64)
        marked = signs.units[(hashes[:, None] == signs.hashes).any(axis=0)]
        found[name] = np.bincount(marked, minlength=len(units))
    return found | _by_pattern(units)


def _per_sentence(units: Units) -> dict[str, NDArray[np.float64]]:
    tokens = units.tokens
    first = np.roll(tokens["newline"], 1)
    found = {
        "sentence length": units.words,
        "sentences under 10 words": units.words < 10,
        "sentences over 30 words": units.words > 30,
        "sentences without a comma": units.total(tokens["lower"] == item_hash(",")) == 0,
        "sentences with an early comma": units.total(
            (tokens["lower"] == item_hash(",")) & (np.roll(first, 1) | np.roll(first, 2))
        )
        > 0,
        "sentences opening with a content word": units.total(first & ~tokens["function"]),
    }
    for name in ("articles", "demonstratives", "prepositions", "coordinators", "subordinators"):
        opens = first & (tokens["word_class"] == WORD_CLASSES.index(name))
        found[f"sentences opening with {name}"] = units.total(opens)
    return {name: values.astype(np.float64) for name, values in found.items()}


def count_habits(sentences: Units) -> Habits:
    """Count every habit in each of `sentences`."""
    per_word, per_sentence = _per_word(sentences), _per_sentence(sentences)
    bases = [sentences.words] * len(per_word) + [np.ones(len(sentences))] * len(per_sentence)
    found = per_word | per_sentence
    return Habits(tuple(found), np.column_stack(list(found.values())), np.column_stack(bases))
