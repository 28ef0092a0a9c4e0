"""Whole texts as the counts that the comparison reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.comparison import Counts
from diarize.features.habits import Habits, document_habits
from diarize.features.items import Units
from diarize.features.masking import HASH_BITS, ITEM_VIEWS
from diarize.features.membership import members_between
from diarize.languages import lists_for
from diarize.models.comparison import ComparisonModel
from diarize.options import Progress
from diarize.text.document import Document
from diarize.text.words import count_words

# Longer texts are sampled: the comparison was trained on few, and they cost time and memory.
MAX_WORDS = 6_000
_N_KEYS = len(ITEM_VIEWS) << HASH_BITS
_CHARACTERS_AT_ONCE = 100_000

Prose = Sequence[str]
Indices = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row for each text. An item's column in `items` is its key."""

    items: sparse.csr_array
    habits: Habits
    words: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def of(cls, counts: Counts) -> "Profiles":
        own = counts.items
        parts = own.data.astype(np.float32), counts.keys[own.indices].astype(np.int64), own.indptr
        items = sparse.csr_array(parts, shape=(len(counts.words), _N_KEYS))
        return cls(items, counts.habits, counts.words)

    def counts(self) -> Counts:
        keys, columns = np.unique(self.items.indices, return_inverse=True)
        parts = self.items.data.copy(), columns, self.items.indptr
        items = sparse.csr_array(parts, shape=(len(self), len(keys)))
        return Counts(keys.astype(np.uint32), items, self.habits, self.words)

    def rows(self, which: NDArray[np.integer] | Sequence[int]) -> "Profiles":
        which = np.asarray(which)
        habits = Habits(self.habits.names, self.habits.counts[which], self.habits.bases[which])
        return Profiles(self.items[which], habits, self.words[which])

    @classmethod
    def stacked(cls, parts: Sequence["Profiles"]) -> "Profiles":
        habits = Habits(
            parts[0].habits.names,
            np.concatenate([part.habits.counts for part in parts]),
            np.concatenate([part.habits.bases for part in parts]),
        )
        items = sparse.vstack([part.items for part in parts], format="csr")
        return cls(items, habits, np.concatenate([part.words for part in parts]))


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


def _profile_batch(texts: Sequence[Prose], language: str, comparison: ComparisonModel) -> Profiles:
    sentences = tuple(sentence for prose in texts for sentence in prose)
    units = Units(sentences, lists_for(language, tuple(comparison.backgrounds)))
    # Paragraph breaks are not counted: between two files they may reflect only the file formats.
    unbroken = Document("", language, (), (), sentences, (False,) * len(sentences))
    common_words = comparison.for_language(language).background.common_words
    counts = Counts.of(units, document_habits(unbroken, units), common_words)
    return Profiles.of(counts.merged(members_between(np.cumsum([0, *map(len, texts)]))))


def profile(
    texts: Sequence[Prose],
    language: str,
    comparison: ComparisonModel,
    progress: Progress | None = None,
) -> Profiles:
    """Count texts. Each is a `Document.prose`: one or more sentences without line breaks."""
    parts, done = [], 0
    for batch in batches([sampled_sentences(prose) for prose in texts]):
        parts.append(_profile_batch(batch, language, comparison))
        if progress:
            progress("Counting", done := done + len(batch), len(texts))
    return Profiles.stacked(parts)
