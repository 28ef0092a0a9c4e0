"""Whole texts as the network encodes them, in a form that is cheap to select from and to stack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import Background
from diarize.features.comparison import Counts
from diarize.features.habits import Habits
from diarize.features.masking import HASH_BITS, ITEM_VIEWS
from diarize.features.matrices import members_between
from diarize.network.blas import on_one_thread
from diarize.network.encoding import Encoded
from diarize.network.model import Network
from diarize.options import Progress
from diarize.text.words import count_words

# Longer texts are sampled: the comparison was trained on few, and they cost time and memory.
MAX_WORDS = 6_000
_N_KEYS = len(ITEM_VIEWS) << HASH_BITS
_CHARACTERS_AT_ONCE = 100_000
# For each word. In Greek as it is printed, every word of two syllables has one.
_LEAST_ACCENTS = 0.2

Prose = Sequence[str]
Indices = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row for each text. An item's column in `items` is its key. The rest is as in `Encoded`."""

    items: sparse.csr_array
    habits: Habits
    words: NDArray[np.float64]
    vectors: NDArray[np.float32]
    tokens: NDArray[np.float32]
    # Greek typed without accents. That changes most words, so any two such texts look alike.
    unaccented: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def of(cls, counts: Counts, vectors: NDArray, tokens: NDArray) -> "Profiles":
        own = counts.items
        parts = own.data.astype(np.float32), counts.keys[own.indices].astype(np.int64), own.indptr
        items = sparse.csr_array(parts, shape=(len(counts.words), _N_KEYS))
        sums = counts.words, vectors.astype(np.float32), tokens
        return cls(items, counts.habits, *sums, np.zeros(len(tokens), bool))

    def counts(self) -> Counts:
        keys, columns = np.unique(self.items.indices, return_inverse=True)
        parts = self.items.data.copy(), columns, self.items.indptr
        items = sparse.csr_array(parts, shape=(len(self), len(keys)))
        return Counts(keys.astype(np.uint32), items, self.habits, self.words)

    def encoded(self, network: Network, language: str) -> Encoded:
        background = network.backgrounds.get(language) or Background.empty()
        return Encoded(self.counts(), self.vectors, self.tokens, background, network)

    def rows(self, which: NDArray[np.integer] | Sequence[int]) -> "Profiles":
        which = np.asarray(which)
        habits = Habits(self.habits.names, self.habits.counts[which], self.habits.bases[which])
        sums = self.words[which], self.vectors[which], self.tokens[which], self.unaccented[which]
        return Profiles(self.items[which], habits, *sums)

    @classmethod
    def stacked(cls, parts: Sequence["Profiles"]) -> "Profiles":
        habits = Habits(
            parts[0].habits.names,
            np.concatenate([part.habits.counts for part in parts]),
            np.concatenate([part.habits.bases for part in parts]),
        )
        items = sparse.vstack([part.items for part in parts], format="csr")
        sums = zip(*((p.words, p.vectors, p.tokens, p.unaccented) for p in parts), strict=True)
        return cls(items, habits, *map(np.concatenate, sums))


def word_count(prose: Prose) -> int:
    return sum(map(count_words, prose))


def sampled_sentences(prose: Prose, words: int = MAX_WORDS) -> Prose:
    """At most about so many words, in sentences from all along the text."""
    share = words / max(word_count(prose), words)
    kept = np.flatnonzero(np.diff(np.ceil(np.arange(len(prose) + 1) * share)))
    return [prose[index][: 10 * words] for index in kept.tolist()]


def batches(texts: Sequence[Prose]) -> Iterator[Sequence[Prose]]:
    """Consecutive texts, in batches small enough to count at once."""
    start = size = 0
    for end, prose in enumerate(texts, 1):
        size += sum(map(len, prose))
        if size >= _CHARACTERS_AT_ONCE or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def _profile_batch(texts: Sequence[Prose], language: str, network: Network) -> Profiles:
    units = network.tokenised([sentence for prose in texts for sentence in prose], language)
    members = members_between(np.cumsum([0, *map(len, texts)]))
    encoded = network.encode(units, language).merged(members)
    profiles = Profiles.of(encoded.counts, encoded.vectors, encoded.tokens)
    if language != "el":
        return profiles
    accents = np.array([normalize("NFD", " ".join(prose)).count("\u0301") for prose in texts])
    return replace(profiles, unaccented=accents < _LEAST_ACCENTS * profiles.words)


@on_one_thread
def profile(
    texts: Sequence[Prose],
    language: str,
    network: Network,
    progress: Progress | None = None,
) -> Profiles:
    """Encode texts. Each is a `Document.prose`: one or more sentences without line breaks."""
    parts, done = [], 0
    # A vector's last bits depend on its batch, so workers must be able to form the same batches.
    for batch in batches(texts):
        parts.append(_profile_batch(list(map(sampled_sentences, batch)), language, network))
        if progress:
            progress("Counting", done := done + len(batch), len(texts))
    return Profiles.stacked(parts)
