"""The trained network."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from diarize.features.background import Background
from diarize.features.comparison import Counts
from diarize.features.habits import count_habits
from diarize.features.items import Units
from diarize.features.membership import run_members
from diarize.features.table import Table
from diarize.languages import lists_for
from diarize.network import layers
from diarize.network.encoding import Encoded
from diarize.network.tokens import embedding_rows, tokenised

# Tokens are encoded about this many at a time, so that their states stay in the cache.
_TOKENS_AT_ONCE = 768


@dataclass(frozen=True, eq=False)
class Network:
    """A sentence encoder with two heads: one finds seams, and one compares two sets of sentences.

    Attributes:
        weights: By name, as `layers` reads them.
        vocabulary: The sorted hashes of the words that have an embedding of their own.
        word_lists: The languages whose word lists it counts with.
        backgrounds: By language. In any other language, all items count alike.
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
