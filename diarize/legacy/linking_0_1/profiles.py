"""Whole texts as counts, and their places among what is usual in their language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.habits import Habits, count_habits
from diarize.features.items import VIEWS, Units, buckets, sum_occurrences
from diarize.features.matrices import members_between, unit_length
from diarize.languages import FIRST_WORD_LISTS, lists_for
from diarize.legacy.spaces import BUCKET_BITS, SPACE_VIEWS, StyleSpace, bucket_occurrences
from diarize.writers.profiles import Prose, batches, word_count

PROFILE_VIEWS = (*SPACE_VIEWS, "content words", "names")
N_COLUMNS = len(PROFILE_VIEWS) << BUCKET_BITS
_MAX_WORDS = 20_000
_NEAREST_STRANGERS = 12


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row for each text. The columns of `counts` are hash buckets, one view after another."""

    counts: sparse.csr_array
    habits: Habits
    words: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.words)

    def rows(self, which: NDArray[np.integer] | Sequence[int]) -> "Profiles":
        which = np.asarray(which)
        habits = Habits(self.habits.names, self.habits.counts[which], self.habits.bases[which])
        return Profiles(self.counts[which], habits, self.words[which])

    def pooled(self) -> "Profiles":
        """All the texts as one."""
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
        return cls(counts, habits, np.concatenate([part.words for part in parts]))


def _thinned(prose: Prose) -> Prose:
    """At most about _MAX_WORDS words, in sentences from all along the text."""
    step = word_count(prose) // _MAX_WORDS + 1
    return [sentence[: 10 * _MAX_WORDS] for sentence in prose[::step]]


def _profile_batch(texts: Sequence[Prose], language: str) -> Profiles:
    units = Units([sentence for prose in texts for sentence in prose], language)
    sizes = [len(prose) for prose in texts]
    found = [bucket_occurrences(units)]
    for index, view in list(enumerate(PROFILE_VIEWS))[len(SPACE_VIEWS) :]:
        items = VIEWS[view](units)
        columns = buckets(items.hashes, view, BUCKET_BITS) + (index << BUCKET_BITS)
        found.append((items.units, columns))
    sentences, columns = map(np.concatenate, zip(*found, strict=True))
    owners = np.repeat(np.arange(len(texts)), sizes)
    counts = sum_occurrences(owners[sentences], columns, (len(texts), N_COLUMNS))
    members, habits = members_between(np.cumsum([0, *sizes])), count_habits(units)
    summed = Habits(habits.names, members @ habits.counts, members @ habits.bases)
    return Profiles(counts, summed, members @ units.words)


def profile(texts: Sequence[Prose], language: str) -> Profiles:
    """Each text is a `Document.prose`: one or more sentences without line breaks."""
    counted, thinned = lists_for(language, FIRST_WORD_LISTS), [_thinned(prose) for prose in texts]
    return Profiles.stacked([_profile_batch(batch, counted) for batch in batches(thinned)])


@dataclass(frozen=True, eq=False)
class HabitSpace:
    """A habit's rate varies by `spreads` between long texts, and by `noise` / base within one."""

    names: tuple[str, ...]
    means: NDArray[np.float64]
    spreads: NDArray[np.float64]
    noise: NDArray[np.float64]
    # Stretches the directions in which authors differ from each other more than from themselves.
    projection: NDArray[np.float64]

    def scores(self, habits: Habits) -> NDArray[np.float64]:
        """Standard scores, with the far ones pulled in."""
        columns = [habits.names.index(name) for name in self.names]
        deviations = habits.rates()[:, columns] - self.means
        return np.arcsinh(
            deviations / np.sqrt(self.spreads + self.noise / habits.bases[:, columns])
        )

    def embed(self, habits: Habits) -> NDArray[np.float32]:
        return (self.scores(habits) @ self.projection).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Placed:
    """Texts in a language's spaces. `strangers` holds their similarity to each of the cohort."""

    style: NDArray[np.float32]
    habits: NDArray[np.float32]
    strangers: NDArray[np.float32]

    @cached_property
    def nearest(self) -> NDArray[np.float32]:
        """Weights that average over the strangers who are most like each text."""
        size = min(_NEAREST_STRANGERS, self.strangers.shape[1])
        weights = np.zeros_like(self.strangers)
        np.put_along_axis(weights, np.argsort(-self.strangers)[:, :size], 1 / size, axis=1)
        return weights


@dataclass(frozen=True, eq=False)
class Norms:
    """The cohort is a sample of other authors, as counts of the style space's hash buckets."""

    style: StyleSpace
    habits: HabitSpace
    cohort_counts: NDArray[np.uint16]
    cohort_words: NDArray[np.float64]

    @cached_property
    def _cohort(self) -> NDArray[np.float32]:
        return self.style.embed(self.cohort_counts.astype(np.float32), self.cohort_words)

    def place(self, profiles: Profiles) -> Placed:
        style = self.style.embed(space_counts(self.style, profiles), profiles.words)
        return Placed(style, self.habits.embed(profiles.habits), style @ self._cohort.T)

    def similarities(self, a: Placed, b: Placed) -> dict[str, NDArray[np.float32]]:
        """Each of `a` by each of `b`."""
        ours, theirs = self.style.split(a.style), self.style.split(b.style)
        found = {part: ours[part] @ theirs[part].T for part in ours}
        found["style"] = style = np.sum(list(found.values()), axis=0)
        # Texts of one genre are alike whoever wrote them, and so are the strangers near them.
        usual = (a.nearest @ b.strangers.T + a.strangers @ b.nearest.T) / 2
        found["style beyond strangers"] = style - usual
        found["genre"] = unit_length(a.strangers) @ unit_length(b.strangers).T
        found["habits"] = unit_length(a.habits) @ unit_length(b.habits).T
        squares = (a.habits**2).sum(axis=1)[:, None] + (b.habits**2).sum(axis=1)
        found["habit nearness"] = -np.log(np.maximum(squares - 2 * a.habits @ b.habits.T, 0) + 0.1)
        return found


def space_columns(space: StyleSpace, buckets: NDArray[np.integer]) -> NDArray[np.int32]:
    """The space's column for each of a profile's, or -1."""
    lookup = space.column_of_bucket
    return np.where(buckets < len(lookup), lookup.take(buckets, mode="clip"), -1)


def space_counts(space: StyleSpace, profiles: Profiles) -> NDArray[np.float32]:
    counts, columns = profiles.counts, space_columns(space, profiles.counts.indices)
    # What the space does not know lands in a spare last column.
    dense = np.zeros((len(profiles), len(space.buckets) + 1), dtype=np.float32)
    dense[np.repeat(np.arange(len(profiles)), np.diff(counts.indptr)), columns] = counts.data
    return dense[:, :-1]
