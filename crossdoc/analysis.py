"""One collection, scored once, from which both the groups and the ranking are built."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossdoc.methods import METHODS, ClusteringInput
from crossdoc.records import EXPLAINED, Group, Link
from crossdoc.results import Clustering, Ranking
from diarize.options import Progress
from diarize.writers import (
    AnyLinkingModel,
    CollectionLinks,
    Copy,
    Indices,
    Pairs,
    PreparedCollection,
    Profiler,
    by_first_appearance,
    group,
    members_of,
)

_MIN_PROBABILITY_SHOWN = 0.02


def _judged_bounds(texts: PreparedCollection, fewest: int, most: int) -> tuple[int, int]:
    """The bounds on the authors of the judged texts, since each of the others may be one more."""
    return max(fewest - len(texts.unjudged), 1), min(most, len(texts.indices))


@dataclass(frozen=True, eq=False)
class CollectionAnalysis:
    """What a method found. Texts are numbered as in `texts.prose`.

    Attributes:
        texts: The collection.
        method: "default", or the name of a published method.
        pairs: The scored pairs, the likeliest first.
        notes: What limits the scores.
        links: The default method's links, else None.
        labels: A published method's own groups, else None.
    """

    texts: PreparedCollection
    method: str
    pairs: Pairs
    notes: Sequence[str] = ()
    links: CollectionLinks | None = None
    labels: Indices | None = None

    def _fields(self, top: int | None, notes: Sequence[str] = ()) -> dict[str, Any]:
        """The fields that a ranking and a clustering share, with the caller's indices."""
        index = self.texts.indices
        links: list[Link] = []
        for first, second, score in zip(*(a[:top].tolist() for a in self.pairs), strict=True):
            is_explained = len(links) < EXPLAINED and score >= _MIN_PROBABILITY_SHOWN
            evidence = self.links.evidence(first, second) if self.links and is_explained else ()
            low, high = sorted((index[first], index[second]))
            links.append(Link(low, high, score, evidence))
        copies = sorted(
            (min(c.first, c.second), max(c.first, c.second), c.overlap) for c in self.texts.copies
        )
        return {
            "links": tuple(links),
            "copies": tuple(Copy(*copy) for copy in copies),
            "unjudged": tuple(sorted(self.texts.unjudged)),
            "names": tuple(self.texts.names),
            "method": self.method,
            "model": self.links.model.name if self.links else self.method,
            "language": self.texts.language,
            "notes": (*self.texts.notes, *self.notes, *notes),
        }

    def ranking(self, top: int | None = None) -> Ranking:
        """The `top` likeliest links, or all."""
        return Ranking(**self._fields(top))

    def _judged_labels(
        self, fewest: int, most: int, rate: float | None
    ) -> tuple[Indices, float | None]:
        """The labels of the judged texts, and the false-alarm rate if it holds for them."""
        size = len(self.texts.indices)
        labels = self.links.labels(rate) if self.links else self.labels
        assert labels is not None
        if fewest <= (count := len(set(labels))) <= most:
            is_tested = self.links is not None and self.links.lowest_rate is not None
            return by_first_appearance(labels), rate if is_tested else None
        if self.links:
            fewest = most = min(max(count, fewest), most)
        return group(size, self.pairs, fewest, most), None

    def _with_unjudged(self, judged_labels: Indices, most: int) -> Indices:
        """A label for each of the caller's texts. An unjudged one stands alone if `most` allows."""
        labels, used = np.zeros(len(self.texts.names), dtype=np.int64), len(set(judged_labels))
        labels[self.texts.indices] = judged_labels
        alone = self.texts.unjudged[: most - used]
        labels[alone] = used + np.arange(len(alone))
        if len(alone) < len(self.texts.unjudged):
            for copy in self.texts.copies:
                if labels[copy.second] < used:
                    labels[copy.second] = labels[copy.first]
        return by_first_appearance(labels)

    def _groups(self, labels: Indices) -> tuple[Group, ...]:
        first, second = (labels[self.texts.indices][side] for side in self.pairs[:2])
        sums = np.bincount(first, self.pairs.scores * (first == second), len(labels))
        groups = [
            Group(author, tuple(own.tolist()), float(2 * sums[author] / len(own) / (len(own) - 1)))
            for author, own in enumerate(members_of(labels))
            if len(own) > 1
        ]
        return tuple(sorted(groups, key=lambda found: -found.probability))

    def clustering(self, fewest: int, most: int, false_alarm_rate: float | None) -> Clustering:
        """Between `fewest` and `most` authors. Without a rate, the groups are not tested."""
        labels, rate, notes = np.zeros(0, np.int64), None, []
        if self.texts.indices:
            bounds = _judged_bounds(self.texts, fewest, most)
            labels, rate = self._judged_labels(*bounds, false_alarm_rate)
        labels = self._with_unjudged(labels, most)
        if self.links and rate and rate < (lowest := self.links.lowest_rate or 0):
            notes.append(f"No group can be shown at a false-alarm rate below {lowest:.2g}.")
        if most < len(labels):
            notes.append("The number of authors was imposed, so a group may have no evidence.")
        return Clustering(
            labels=tuple(labels.tolist()),
            n_authors=int(labels.max()) + 1,
            groups=self._groups(labels),
            false_alarm_rate=rate,
            **self._fields(int((self.pairs.scores >= _MIN_PROBABILITY_SHOWN).sum()), notes),
        )


def analyse(
    texts: PreparedCollection,
    model: AnyLinkingModel,
    method: str,
    bounds: tuple[int, int],
    progress: Progress,
    profiler: Profiler | None = None,
) -> CollectionAnalysis:
    """Run a method on a collection. `bounds` are the fewest and the most authors."""
    if method == "default":
        links = CollectionLinks.of(texts, model, progress, profiler)
        return CollectionAnalysis(texts, method, links.pairs, links.notes, links=links)
    if len(texts.prose) < 2:
        return CollectionAnalysis(texts, method, Pairs.empty(), labels=np.arange(len(texts.prose)))
    inputs = ClusteringInput(texts.prose, texts.language, *_judged_bounds(texts, *bounds), model)
    labels, pairs = METHODS[method].answer(inputs)
    note = f"{METHODS[method].description} Its scores only rank: they are uncalibrated."
    return CollectionAnalysis(texts, method, pairs.ranked(), [note], labels=labels)
