"""The items by which two spans are compared. In most views, topic words are masked."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from diarize.features.items import Items, Units, buckets, find_sorted

VOCABULARY_VIEWS = ("content words", "word pairs", "uncommon words")
PHRASING_VIEWS = (
    "masked words",
    "masked pairs",
    "masked triples",
    "punctuation and capitals",
    "sentence openings",
)
ITEM_VIEWS = (*VOCABULARY_VIEWS, *PHRASING_VIEWS)
# The views whose commonest items make up a style vector.
STYLE_VIEWS = ("masked words", "masked pairs", "punctuation and capitals", "sentence openings")
# An item's key is its view's index, followed by this many bits of hash.
HASH_BITS = 28
_FIRST_KEYS = np.arange(len(ITEM_VIEWS) + 1, dtype=np.uint32) << HASH_BITS
_LETTER, _SPACE = ord("a"), ord(" ")


def _character_class(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "é" if unicodedata.decomposition(character) else "a"
    return "0" if character.isdigit() else character


# Up to the end of general punctuation. Later characters count as letters.
_CHARACTER_CLASSES = np.array([*(ord(_character_class(chr(c))) for c in range(0x2100)), _LETTER])


def _punctuation_runs(units: Units) -> Items:
    """Four classes of character in a row, such as "a,A ", unless they are only plain words."""
    characters = units.characters
    classes = _CHARACTER_CLASSES.take(characters.hashes.astype(np.intp), mode="clip")
    changes = np.append(True, (classes[1:] != classes[:-1]) | (np.diff(characters.units) != 0))
    runs = Items(characters.units[changes], classes[changes].astype(np.uint64)).ngrams(4)
    words = np.array([_LETTER, _SPACE, _LETTER, _SPACE, _LETTER], np.uint64)
    first, second = Items(np.zeros(5, np.int64), words).ngrams(4).hashes
    return runs.where((runs.hashes != first) & (runs.hashes != second))


def _openings(masked: Items, newline: NDArray[np.bool_]) -> Items:
    starts = np.flatnonzero(newline)
    first, second = (masked.hashes.take(starts + shift, mode="clip") for shift in (1, 2))
    hashes = np.concatenate([first, first << np.uint64(32) ^ second])
    return Items(np.tile(masked.units[starts], 2), hashes)


def _views(units: Units, common_words: NDArray[np.uint32]) -> Iterator[Items]:
    """Yield the occurrences of each of ITEM_VIEWS, in that order."""
    tokens = units.tokens
    is_common = tokens["function"] | find_sorted(common_words, tokens["lower"].astype(np.uint32))[1]
    hashes = np.where(is_common, tokens["lower"] + tokens["capital"], tokens["shape"])
    masked = Items(units.token_units, hashes)
    yield units.field("stem").where(units.is_content)
    yield units.field("lower").ngrams(2)
    yield units.field("lower").where(tokens["word"] & ~is_common)
    yield masked.where(~tokens["newline"])
    yield masked.ngrams(2)
    yield masked.ngrams(3)
    yield _punctuation_runs(units)
    yield _openings(masked, tokens["newline"])


def item_occurrences(
    units: Units, common_words: NDArray[np.uint32]
) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """Find the items of all ITEM_VIEWS.

    Args:
        units: The text.
        common_words: Sorted hashes of the words that stay unmasked, beside function words.

    Returns:
        For each occurrence: its unit, and its item's key.
    """
    found = list(_views(units, common_words))
    views = np.repeat(np.arange(len(found)), [len(view.units) for view in found])
    hashes = buckets(np.concatenate([view.hashes for view in found]), "items", HASH_BITS)
    keys = (views << HASH_BITS | hashes).astype(np.uint32)
    return np.concatenate([view.units for view in found]), keys


def view_slices(keys: NDArray[np.uint32]) -> dict[str, slice]:
    """Where each of ITEM_VIEWS lies among `keys`, which are in the order of their views."""
    edges = pairwise(keys.searchsorted(_FIRST_KEYS).tolist())
    return {view: slice(*pair) for view, pair in zip(ITEM_VIEWS, edges, strict=True)}
