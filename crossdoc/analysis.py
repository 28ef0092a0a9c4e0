"""One collection, scored once, from which both the groups and the ranking are read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossdoc.grouping import Pairs, group, members_of
from crossdoc.methods import METHODS, Question
from crossdoc.results import Clustering, Group, Link, Ranking
from crossdoc.scoring import MAX_EXACT, score_pairs
from crossdoc.texts import Texts
from diarize.decoding.assembly import by_first_appearance
from diarize.linking.collection import LARGEST_LEARNED, Indices
from diarize.linking.copies import Copy
from diarize.linking.evidence import shared_habits, shared_subject
from diarize.linking.model import LinkingModel
from diarize.linking.profiles import Profiles, Prose, profile
from diarize.options import Progress
from diarize.results import Evidence

EXPLAINED = 20
_LEAST_SHOWN = 0.02
# Nobody is grouped unless one link is this sure, or a text expects so many partners. Without
# this, the likeliest of a class's many unlikely links would too often make a false group.
_SURE_LINK, _MANY_PARTNERS = 0.75, 2

Profiler = Callable[[Sequence[Prose], str, Progress], Profiles]


@dataclass(frozen=True, eq=False)
class Analysis:
    """`pairs` has the likeliest first. It and `labels` count in the order of `texts`."""

    texts: Texts
    names: Sequence[str]
    model: LinkingModel
    method: str
    pairs: Pairs
    # A published method's own groups.
    labels: Indices | None
    # For each language, its texts and their profiles.
    profiles: dict[str, tuple[list[int], Profiles]]
    notes: list[str]

    def _evidence(self, first: int, second: int) -> tuple[Evidence, ...]:
        language = self.texts.languages[first]
        members, profiles = self.profiles[language]
        pair, norms = [members.index(first), members.index(second)], self.model.norms.get(language)
        space = norms.habits if norms else None
        habits = shared_habits(profiles, pair, space, "in these two", "in the other texts")
        return (*habits, *shared_subject(profiles, pair))

    def _common(self, count: int | None, notes: Sequence[str] = ()) -> dict[str, Any]:
        index = self.texts.indices
        links: list[Link] = []
        for first, second, score in zip(*(a[:count].tolist() for a in self.pairs), strict=True):
            explained = self.profiles and len(links) < EXPLAINED and score >= _LEAST_SHOWN
            evidence = self._evidence(first, second) if explained else ()
            low, high = sorted((index[first], index[second]))
            links.append(Link(low, high, score, evidence))
        copies = sorted(
            (min(c.first, c.second), max(c.first, c.second), c.overlap) for c in self.texts.copies
        )
        return {
            "links": tuple(links),
            "copies": tuple(Copy(*copy) for copy in copies),
            "unjudged": tuple(sorted(self.texts.unjudged)),
            "names": tuple(self.names),
            "method": self.method,
            "model": self.model.name if self.method == "default" else self.method,
            "language": self.texts.language,
            "notes": (*self.texts.notes, *self.notes, *notes),
        }

    def ranking(self, top: int | None = None) -> Ranking:
        return Ranking(**self._common(top))

    def _judged_labels(self, fewest: int, most: int) -> Indices:
        size, scores = len(self.texts.indices), self.pairs.scores
        if self.labels is not None and fewest <= len(set(self.labels)) <= most:
            return by_first_appearance(self.labels)
        is_linked = scores.max(initial=0) >= _SURE_LINK or 2 * scores.sum() >= _MANY_PARTNERS * size
        return group(size, self.pairs, fewest if is_linked else most, most)

    def clustering(self, fewest: int, most: int) -> Clustering:
        judged, unjudged = self.texts.indices, self.texts.unjudged
        labels, notes = np.zeros(len(self.names), dtype=np.int64), []
        if judged:
            labels[judged] = self._judged_labels(*judged_range(self.texts, fewest, most))
        used = len(set(labels[judged]))
        # What was not judged stands alone, as far as the caller's number of authors allows.
        alone = unjudged[: most - used]
        labels[alone] = used + np.arange(len(alone))
        for copy in self.texts.copies if len(alone) < len(unjudged) else ():
            if labels[copy.second] < used:
                labels[copy.second] = labels[copy.first]
        if most < len(labels):
            notes.append("The number of authors was imposed, so a group may have no evidence.")
        labels = by_first_appearance(labels)
        first, second = (labels[judged][side] for side in self.pairs[:2])
        inside = np.bincount(first, self.pairs.scores * (first == second), len(labels))
        groups = [
            Group(
                author, tuple(own.tolist()), float(2 * inside[author] / len(own) / (len(own) - 1))
            )
            for author, own in enumerate(members_of(labels))
            if len(own) > 1
        ]
        return Clustering(
            labels=tuple(labels.tolist()),
            n_authors=int(labels.max()) + 1,
            groups=tuple(sorted(groups, key=lambda found: -found.probability)),
            **self._common(int((self.pairs.scores >= _LEAST_SHOWN).sum()), notes),
        )


def judged_range(texts: Texts, fewest: int, most: int) -> tuple[int, int]:
    """The bounds on the authors of the judged texts, since each of the others may be one more."""
    return max(fewest - len(texts.unjudged), 1), min(most, len(texts.indices))


def _size_notes(language: str, size: int, model: LinkingModel) -> list[str]:
    notes = []
    if language not in model.norms:
        notes.append(f"The model does not know {language}, so its probabilities are uncalibrated.")
    if size > MAX_EXACT:
        notes.append(
            f"Past {MAX_EXACT:,} texts, each is compared with its nearest neighbours only."
        )
    if size > LARGEST_LEARNED:
        notes.append(f"Past {LARGEST_LEARNED} texts, the probabilities are uncalibrated.")
    return notes


def analyse(
    texts: Texts,
    names: Sequence[str],
    model: LinkingModel,
    method: str,
    bounds: tuple[int, int],
    progress: Progress,
    top: int | None = None,
    profiler: Profiler = profile,
) -> Analysis:
    none = np.zeros(0, dtype=np.int64)
    parts, profiles, labels, notes = [Pairs(none, none, np.zeros(0))], {}, None, []
    if method != "default" and len(texts.prose) > 1:
        question = Question(texts.prose, texts.language, *judged_range(texts, *bounds), model)
        labels, parts[0] = METHODS[method].answer(question)
        notes.append(f"{METHODS[method].description} Its scores only rank: they are uncalibrated.")
    for language in sorted(set(texts.languages)) if method == "default" else ():
        members = [index for index, own in enumerate(texts.languages) if own == language]
        if len(members) > 1:
            prose = [texts.prose[index] for index in members]
            counted = profiler(prose, language, progress)
            if model.listener:
                counted = model.listener.heard(counted, prose, language, progress)
            norms, blend = model.norms.get(language), model.blend_for(language)
            found = score_pairs(counted, norms, model, progress, top=top, blend=blend)
            parts.append(
                Pairs(np.take(members, found.first), np.take(members, found.second), found.scores)
            )
            profiles[language] = members, counted
            notes += _size_notes(language, len(members), model)
    pairs = Pairs(*map(np.concatenate, zip(*parts, strict=True)))
    pairs = pairs.where(np.argsort(-pairs.scores, kind="stable"))
    return Analysis(texts, names, model, method, pairs, labels, profiles, notes)
