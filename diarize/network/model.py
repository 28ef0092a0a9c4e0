"""The trained network, and the rows of its embedding table for tokens in any script."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from diarize.features.background import Background
from diarize.features.comparison import Counts
from diarize.features.habits import count_habits
from diarize.features.items import Units, buckets, find_sorted
from diarize.features.matrices import run_members
from diarize.features.table import Table
from diarize.languages import lists_for
from diarize.network import layers
from diarize.network.encoding import Encoded
from diarize.text.words import SPACELESS

_ENDING_BITS, _LONGEST = 12, 15
_FLAGS = ("word", "function", "capital", "upper", "number")
# The table has a row for each ending, then for each shape, for an unknown word, and for each word.
_FIRST_SHAPE = 1 << _ENDING_BITS
UNKNOWN_WORD = _FIRST_SHAPE + ((_LONGEST + 1) << len(_FLAGS))
_SPACELESS_CHARACTER = re.compile(f"({SPACELESS.pattern})")
# Tokens are encoded about this many at a time, so that their states stay in the cache.
_TOKENS_AT_ONCE = 768


def tokenised(sentences: Sequence[str], word_lists: str) -> Units:
    """Tokenise with the lists of the language `word_lists`, and spaceless scripts by character."""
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


@dataclass(frozen=True, eq=False)
class Network:
    """A sentence encoder with two heads: one finds seams, and one compares two sets of sentences.

    Attributes:
        weights: By name, as `layers` reads them.
        vocabulary: The sorted hashes of the words that have an embedding of their own.
        word_lists: The languages whose word lists the network was trained with.
        backgrounds: Each language's background. In any other language, all items weigh the same.
        measures: The names of the inputs of the heads "pair" and "seam".
    """

    weights: Mapping[str, NDArray[np.float32]]
    vocabulary: NDArray[np.uint32]
    word_lists: tuple[str, ...]
    backgrounds: Mapping[str, Background]
    measures: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def only(self, languages: Collection[str]) -> "Network":
        """A copy with the backgrounds of `languages` alone."""
        kept = {name: own for name, own in self.backgrounds.items() if name in languages}
        return replace(self, backgrounds=kept)

    def tokenised(self, sentences: Sequence[str], language: str) -> Units:
        """The tokens of `sentences`, as in `Document.prose`."""
        return tokenised(sentences, lists_for(language, self.word_lists))

    def sentence_vectors(self, units: Units) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Each sentence's vector, which depends on that sentence alone, and its tokens."""
        rows = embedding_rows(units.tokens, self.vocabulary)
        is_token = ~units.tokens["newline"]
        edges = np.append(np.flatnonzero(~is_token), len(rows))
        starts = np.unique(edges[:-1] // _TOKENS_AT_ONCE, return_index=True)[1].tolist()
        table, vectors = self.weights["embeddings"], []
        for first, last in zip(starts, [*starts[1:], len(units)], strict=True):
            low, high = edges[first], edges[last]
            words, endings, shapes = (table.take(own, axis=0) for own in rows[low:high].T)
            mask = is_token[low:high, None].astype(np.float32)
            states = layers.token_states(np, self.weights, words + endings + shapes, mask)
            own = edges[first : last + 1] - low
            vectors.append(run_members(own[:-1] + 1, own[1:], high - low) @ states)
        return np.concatenate(vectors), (np.diff(edges) - 1).astype(np.float32)

    def encode(self, units: Units, language: str) -> Encoded:
        """Encode and count one or more `tokenised` sentences."""
        background = self.backgrounds.get(language) or Background.empty()
        counts = Counts.of(units, count_habits(units), background.common_words)
        return Encoded(counts, *self.sentence_vectors(units), background, self)

    def _inputs(self, head: str, measures: Table) -> NDArray[np.float32]:
        return layers.standardised(np, self.weights, head, measures.select(self.measures[head]))

    def log_odds(self, measures: Table) -> NDArray[np.float64]:
        """Pairs by `ODDS`, from `Encoded.pair_measures`."""
        inputs = self._inputs("pair", measures)
        return layers.pair_log_odds(np, self.weights, inputs).astype(np.float64)

    def contributions(self, measures: Table) -> Table:
        """For one pair: how far the sum of its log odds falls if a measure is set to its mean."""
        inputs = self._inputs("pair", measures)
        without = inputs * (1 - np.eye(inputs.shape[1], dtype=np.float32))
        odds = layers.pair_log_odds(np, self.weights, np.vstack([inputs, without])).sum(axis=1)
        return Table(self.measures["pair"], (odds[0] - odds[1:])[None])

    def seam_log_odds(self, measures: Table) -> NDArray[np.float64]:
        """For each gap of a text, from `Encoded.gap_measures`."""
        padding = ((0, layers.SEAM_PADDING), (0, 0))
        inputs = np.pad(self._inputs("seam", measures), padding)
        is_gap = np.pad(np.ones((len(measures), 1), np.float32), padding)
        odds = layers.seam_log_odds(np, self.weights, inputs, is_gap)
        return odds[: len(measures)].astype(np.float64)
