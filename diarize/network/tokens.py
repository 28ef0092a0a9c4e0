"""From sentences in any script to the rows of the network's embedding table."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.features.background import find_sorted
from diarize.features.items import Units, buckets
from diarize.text.words import SPACELESS

_ENDING_BITS, _LONGEST = 12, 15
_FLAGS = ("word", "function", "capital", "upper", "number")
# The table has a row for each ending, then for each shape, for an unknown word, and for each word.
_FIRST_SHAPE = 1 << _ENDING_BITS
UNKNOWN_WORD = _FIRST_SHAPE + ((_LONGEST + 1) << len(_FLAGS))
_SPACELESS_CHARACTER = re.compile(f"({SPACELESS.pattern})")


def tokenised(sentences: Sequence[str], word_lists: str) -> Units:
    """`word_lists` is a language. In a script without spaces, each character is a token."""
    spaced = [s if s.isascii() else _SPACELESS_CHARACTER.sub(r" \1 ", s) for s in sentences]
    return Units(spaced, word_lists)


def embedding_rows(tokens: NDArray[np.void], vocabulary: NDArray[np.uint32]) -> NDArray[np.int32]:
    """For each token, the rows of its word, its ending and its shape.

    Args:
        tokens: As `Units.tokens` has them.
        vocabulary: The sorted hashes of the words that have a row of their own.
    """
    places, is_known = find_sorted(vocabulary, tokens["lower"].astype(np.uint32))
    shapes = np.minimum(tokens["length"], _LONGEST)
    for flag in _FLAGS:
        shapes = 2 * shapes + tokens[flag]
    words = UNKNOWN_WORD + np.where(is_known, places + 1, 0)
    endings = buckets(tokens["ending"], "endings", _ENDING_BITS)
    return np.stack([words, endings, _FIRST_SHAPE + shapes], axis=1, dtype=np.int32)
