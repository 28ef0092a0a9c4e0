"""Whole texts as counts, so that any of them can be compared or pooled without reading again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.habits import Habits, count_habits
from diarize.features.items import VIEWS, Units, buckets
from diarize.features.similarity import grouping
from diarize.features.style import BUCKET_BITS, SPACE_VIEWS, bucket_occurrences, sum_occurrences
from diarize.languages import lists_for
from diarize.text.words import count_words

PROFILE_VIEWS = (*SPACE_VIEWS, "content words", "names")
N_COLUMNS = len(PROFILE_VIEWS) << BUCKET_BITS
# A style is long settled by then, and a book would cost as much as a class.
MAX_WORDS = 20_000
_CHARACTERS_AT_ONCE = 100_000

Prose = Sequence[str]


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row for each text. The columns of `counts` are hash buckets, one view after another."""

    counts: sparse.csr_array
    habits: Habits
    words: NDArray[np.float64]
    # Only with a neural encoder.
    voices: NDArray[np.float32] | None = None

    def __len__(self) -> int:
        return len(self.words)

    def rows(self, which: NDArray[np.integer] | Sequence[int]) -> "Profiles":
        which = np.asarray(which)
        habits = Habits(self.habits.names, self.habits.counts[which], self.habits.bases[which])
        voices = None if self.voices is None else self.voices[which]
        return Profiles(self.counts[which], habits, self.words[which], voices)

    def pooled(self) -> "Profiles":
        """All the texts as one, without a voice."""
        columns, inverse = np.unique(self.counts.indices, return_inverse=True)
        sums = np.bincount(inverse, self.counts.data).astype(np.float32)
        counts = sparse.csr_array((sums, columns, [0, len(columns)]), shape=(1, N_COLUMNS))
        totals = (part.sum(axis=0)[None] for part in (self.habits.counts, self.habits.bases))
        return Profiles(counts, Habits(self.habits.names, *totals), self.words.sum(keepdims=True))

    @classmethod
    def stacked(cls, parts: Sequence["Profiles"]) -> "Profiles":
        habits = Habits(
            parts[0].habits.names,
            np.concatenate([part.habits.counts for part in parts]),
            np.concatenate([part.habits.bases for part in parts]),
        )
        counts = sparse.vstack([part.counts for part in parts], format="csr")
        heard = [part.voices for part in parts if part.voices is not None]
        voices = np.concatenate(heard) if len(heard) == len(parts) else None
        return cls(counts, habits, np.concatenate([part.words for part in parts]), voices)


def word_count(prose: Prose) -> int:
    return sum(map(count_words, prose))


def thinned(prose: Prose, words: int = MAX_WORDS) -> Prose:
    """At most about so many words, in sentences from all along the text."""
    step = word_count(prose) // words + 1
    return [sentence[: 10 * words] for sentence in prose[::step]]


def batches(texts: Sequence[Prose]) -> Iterator[Sequence[Prose]]:
    start = size = 0
    for end, prose in enumerate(texts, 1):
        size += sum(map(len, prose))
        if size >= _CHARACTERS_AT_ONCE or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def _profile_batch(texts: Sequence[Prose], language: str) -> Profiles:
    units = Units([sentence for prose in texts for sentence in prose], lists_for(language))
    sizes = [len(prose) for prose in texts]
    found = [bucket_occurrences(units)]
    for index, view in list(enumerate(PROFILE_VIEWS))[len(SPACE_VIEWS) :]:
        items = VIEWS[view](units)
        columns = buckets(items.hashes, view, BUCKET_BITS) + (index << BUCKET_BITS)
        found.append((items.units, columns))
    sentences, columns = map(np.concatenate, zip(*found, strict=True))
    owners = np.repeat(np.arange(len(texts)), sizes)
    counts = sum_occurrences(owners[sentences], columns, (len(texts), N_COLUMNS))
    members, habits = grouping(np.cumsum([0, *sizes])), count_habits(units)
    summed = Habits(habits.names, members @ habits.counts, members @ habits.bases)
    return Profiles(counts, summed, members @ units.words)


def profile(
    texts: Sequence[Prose], language: str, progress: Callable[[str, int, int], object] | None = None
) -> Profiles:
    """Each text is a `Document.prose`: one or more sentences without line breaks."""
    parts, done = [], 0
    for batch in batches([thinned(prose) for prose in texts]):
        parts.append(_profile_batch(batch, language))
        if progress:
            progress("Counting", done := done + len(batch), len(texts))
    return Profiles.stacked(parts)
