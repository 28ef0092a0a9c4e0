"""Tokenise units of text and count their items, such as words or character n-grams, by hash."""

import re
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.word_lists import word_classes, word_habits
from diarize.languages import either, load_language
from diarize.text.normalise import code_points

TOKEN = re.compile(r"\w+(?:'\w+)*|\S|\n")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
STEM_LETTERS = 5
# In a language without lists, the shortest words stand in for function words.
_SHORT_WORD = 3
# Longer tokens are not words, and patterns take quadratic time on them.
LONGEST_WORD = 60
_TOKEN_FIELDS = np.dtype(
    [(name, np.uint64) for name in ("lower", "stem", "ending", "frame", "shape")]
    + [("length", np.int32), ("word_class", np.int32), ("habits", np.int32)]
    + [(name, bool) for name in ("word", "function", "capital", "upper", "number", "apostrophe")]
    + [("newline", bool)]
)
_TOKEN_RECORD = struct.Struct("=5Q3i7?")


def item_hash(text: str) -> int:
    """A 32-bit hash that is the same in every process."""
    return crc32(text.encode())


@lru_cache(maxsize=100_000)
def _describe(token: str, language: str) -> bytes:
    """Pack a token's _TOKEN_FIELDS. "frame" masks content words, "shape" keeps their endings."""
    lower = token.lower()
    is_word, is_number = token[0].isalpha(), token[0].isdigit()
    classes = word_classes(language)
    is_function = lower in classes if classes else is_word and len(token) <= _SHORT_WORD
    if is_number:
        frame = shape = "0"
    elif is_function or not is_word:
        frame, shape = token, f"class {classes[lower]}" if lower in classes else token
    elif token[0].isupper():
        frame = shape = "Name"
    else:
        frame, shape = "word", f"-{lower[-2:]}"
    hashes = map(item_hash, (lower, lower[:STEM_LETTERS], lower[-3:], frame, shape))
    flags = (is_word, is_function, token[0].isupper(), token.isupper() and len(token) > 1)
    others = (is_number, is_word and "'" in token, token == "\n")
    habits = word_habits(lower, language) if is_word and len(token) <= LONGEST_WORD else 0
    return _TOKEN_RECORD.pack(*hashes, len(token), classes.get(lower, -1), habits, *flags, *others)


@cache
def token_pattern(language: str) -> re.Pattern[str]:
    """The pattern of a token in `language`. An elision, such as French "l'", is a token."""
    elisions = load_language(language).elisions
    return re.compile(rf"(?i:{either(elisions)})'(?=\w)|{TOKEN.pattern}") if elisions else TOKEN


class Items(NamedTuple):
    """For each occurrence of an item, in order: the unit that it is in, and the item's hash."""

    units: NDArray[np.int64]
    hashes: NDArray[np.uint64]

    def where(self, keep: NDArray[np.bool_]) -> "Items":
        """Keep the occurrences where `keep` is true."""
        return Items(self.units[keep], self.hashes[keep])

    def ngrams(self, n: int) -> "Items":
        """Combine each `n` consecutive items of a unit into one."""
        count = max(len(self.units) - n + 1, 0)
        hashes = self.hashes[:count]
        for shift in range(1, n):
            hashes = hashes * _MULTIPLIER + self.hashes[shift : shift + count]
        return Items(self.units[:count], hashes).where(self.units[:count] == self.units[n - 1 :])


@dataclass(frozen=True, eq=False)
class Units:
    """Sentences, lines or whole documents, tokenised on first use.

    Attributes:
        texts: The normalised text of each unit, without line breaks.
        language: Selects the word lists and patterns. For a stored model, it is from `lists_for`.
    """

    texts: Sequence[str]
    language: str

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def tokens(self) -> NDArray[np.void]:
        """A record for each token. A newline token opens each unit, so n-grams see its start."""
        found = token_pattern(self.language).findall("".join("\n" + text for text in self.texts))
        described = {token: _describe(token, self.language) for token in set(found)}
        return np.frombuffer(b"".join(map(described.__getitem__, found)), dtype=_TOKEN_FIELDS)

    @cached_property
    def token_units(self) -> NDArray[np.int64]:
        """The unit of each token."""
        return np.cumsum(self.tokens["newline"]) - 1

    @cached_property
    def characters(self) -> Items:
        """The code points of each unit, with a space at either end."""
        codes = code_points("".join(f" {text} " for text in self.texts))
        units = np.repeat(np.arange(len(self)), [len(text) + 2 for text in self.texts])
        return Items(units, codes.astype(np.uint64))

    @cached_property
    def words(self) -> NDArray[np.float64]:
        """The number of words in each unit, at least 1."""
        return np.maximum(self.total(self.tokens["word"] | self.tokens["number"]), 1)

    @property
    def is_content(self) -> NDArray[np.bool_]:
        """Mark the words that are no function words."""
        return self.tokens["word"] & ~self.tokens["function"]

    @property
    def is_mark(self) -> NDArray[np.bool_]:
        """Mark the tokens that are punctuation or symbols."""
        return ~(self.tokens["word"] | self.tokens["number"] | self.tokens["newline"])

    def total(self, per_token: NDArray) -> NDArray[np.float64]:
        """Sum a value of each token over each unit."""
        return np.bincount(self.token_units, per_token, len(self)).astype(np.float64, copy=False)

    def field(self, name: str) -> Items:
        """Use one of the tokens' hashed fields, such as "lower" or "stem", as items."""
        return Items(self.token_units, self.tokens[name])

    @cached_property
    def _counted(self) -> dict[str, sparse.csr_array]:
        return {}

    def counts(self, view: str) -> sparse.csr_array:
        """Count the items of one of VIEWS: units by the items that occur."""
        if view not in self._counted:
            self._counted[view] = count(VIEWS[view](self), len(self))
        return self._counted[view]


def count(occurrences: Items, n_units: int) -> sparse.csr_array:
    """Count occurrences: `n_units` units by the items that occur."""
    items, columns = np.unique(occurrences.hashes, return_inverse=True)
    return sum_occurrences(occurrences.units, columns, (n_units, max(len(items), 1)))


def sum_occurrences(rows: NDArray, columns: NDArray, shape: tuple[int, int]) -> sparse.csr_array:
    """Build a sparse matrix of `shape` that counts each (row, column) pair."""
    bits = int(shape[1]).bit_length()
    # Narrow numbers sort twice as fast.
    narrowest = np.int32 if int(shape[0]) << bits < 2**31 else np.int64
    cells, counts = np.unique((rows << bits | columns).astype(narrowest), return_counts=True)
    row_starts = cells.searchsorted((np.arange(shape[0] + 1) << bits).astype(narrowest))
    found = (cells & (1 << bits) - 1).astype(np.int32)
    return sparse.csr_array((counts.astype(np.float32), found, row_starts.astype(np.int32)), shape)


def count_matches(patterns: Mapping[str, re.Pattern], texts: Sequence[str]) -> dict[str, NDArray]:
    """For each of `patterns`, how many of its matches start in each of the one-line `texts`."""
    joined, ends, found = "\n".join(texts), np.cumsum([len(text) + 1 for text in texts]), {}
    for name, pattern in patterns.items():
        starts = [match.start() for match in pattern.finditer(joined)]
        found[name] = np.bincount(ends.searchsorted(starts, "right"), minlength=len(texts))
    return found


def buckets(hashes: NDArray[np.uint64], salt: str, bits: int) -> NDArray[np.int64]:
    """Map `hashes` to 2**`bits` columns. Each `salt` gives another mapping."""
    mixed = (hashes ^ np.uint64(item_hash(salt))) * _MULTIPLIER
    mixed = (mixed ^ (mixed >> np.uint64(32))) * _MULTIPLIER
    return (mixed >> np.uint64(64 - bits)).astype(np.int64)


def find_sorted(known: NDArray, keys: NDArray) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Each key's place in the sorted array `known`, and whether it is there."""
    places = known.searchsorted(keys)
    if not len(known):
        return places, np.zeros(len(keys), bool)
    return places, known.take(places, mode="clip") == keys


# A view is one way to turn text into items.
VIEWS: dict[str, Callable[[Units], Items]] = {
    "words": lambda units: units.field("lower").where(units.tokens["word"]),
    "word pairs": lambda units: units.field("lower").ngrams(2),
    "content words": lambda units: units.field("stem").where(units.is_content),
    "names": lambda units: units.field("stem").where(units.is_content & units.tokens["capital"]),
    "word endings": lambda units: units.field("ending").where(units.is_content),
    "function words": lambda units: units.field("frame").where(units.tokens["function"]),
    "punctuation": lambda units: units.field("frame").where(units.is_mark),
    # Function words and punctuation as they stand, with every other word blanked.
    "phrasing pairs": lambda units: units.field("frame").ngrams(2),
    "phrasing triples": lambda units: units.field("frame").ngrams(3),
    # Classes of function words and the endings of the others: a stand-in for parts of speech.
    "grammar pairs": lambda units: units.field("shape").ngrams(2),
    "characters": lambda units: units.characters,
    "character 3-grams": lambda units: units.characters.ngrams(3),
    "character 4-grams": lambda units: units.characters.ngrams(4),
}
