"""One collection, scored once, from which both the groups and the ranking are read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossdoc.methods import METHODS, Question
from crossdoc.results import Clustering, Group, Link, Ranking
from crossdoc.texts import Texts
from diarize.models.comparison import ComparisonModel
from diarize.options import Progress
from diarize.pipeline.offsets import by_first_appearance
from diarize.results import Evidence
from diarize.writers.context import LARGEST_LEARNED
from diarize.writers.copies import Copy
from diarize.writers.evidence import shared_habits, shared_subject
from diarize.writers.grouping import Pairs, group, members_of
from diarize.writers.links import MAX_EXACT, Scored, score_pairs
from diarize.writers.model import LinkingModel
from diarize.writers.profiles import Indices, Profiles, Prose, profile
from diarize.writers.trials import COMPARABLE

EXPLAINED = 20
_LEAST_SHOWN = 0.02
_LEAST_TEXTS_FOR_USUAL = 6
# Nobody is put in a group in which they are likelier a stranger.
_LEAST_TO_JOIN = 0.5

Profiler = Callable[[Sequence[Prose], str, ComparisonModel, Progress], Profiles]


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
    # For each language: its texts, their profiles and their scores.
    languages: dict[str, tuple[list[int], Profiles, Scored]]
    notes: list[str]

    def _evidence(self, first: int, second: int) -> tuple[Evidence, ...]:
        language = self.texts.languages[first]
        members, profiles, _ = self.languages[language]
        pair, places = (
            [members.index(first), members.index(second)],
            ("in one of these two", "in the other"),
        )
        both, habits = profiles.rows(pair).habits, []
        if len(members) >= _LEAST_TEXTS_FOR_USUAL:
            usual = profiles.habits.rates(1.0 - np.isin(np.arange(len(members)), pair))
            habits = shared_habits(both, usual, places, "in the other texts")
        elif references := self.model.references.get(language):
            habits = shared_habits(both, references.habit_rates, places, "in writing at large")
        return (*habits, *shared_subject(profiles, pair))

    def _common(self, count: int | None, notes: Sequence[str] = ()) -> dict[str, Any]:
        index = self.texts.indices
        links: list[Link] = []
        for first, second, score in zip(*(a[:count].tolist() for a in self.pairs), strict=True):
            explained = self.languages and len(links) < EXPLAINED and score >= _LEAST_SHOWN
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

    def _own_labels(self, rate: float | None) -> Indices:
        """The groups that stand on their own evidence or, without a `rate`, the best guess."""
        size = len(self.texts.indices)
        if rate is None:
            return group(size, self.pairs, 1, size)
        labels = group(size, self.pairs, 1, size, _LEAST_TO_JOIN)
        for members, _, scored in self.languages.values():
            stands = scored.standing(labels[members], rate / len(self.languages))
            labels[members] = np.where(stands, labels[members], size + np.array(members))
        return by_first_appearance(labels)

    def _judged_labels(
        self, fewest: int, most: int, rate: float | None
    ) -> tuple[Indices, float | None]:
        """The labels, and the false-alarm rate if it holds for them."""
        size = len(self.texts.indices)
        labels = self._own_labels(rate) if self.labels is None else self.labels
        if fewest <= (count := len(set(labels))) <= most:
            return by_first_appearance(labels), rate if self.method == "default" else None
        if self.labels is None:
            fewest = most = min(max(count, fewest), most)
        return group(size, self.pairs, fewest, most), None

    def clustering(self, fewest: int, most: int, false_alarm_rate: float | None) -> Clustering:
        judged, unjudged = self.texts.indices, self.texts.unjudged
        labels, notes, rate = np.zeros(len(self.names), dtype=np.int64), [], None
        if judged:
            bounds = judged_range(self.texts, fewest, most)
            labels[judged], rate = self._judged_labels(*bounds, false_alarm_rate)
        if rate and rate < (least := len(self.languages) / (COMPARABLE + 1)):
            notes.append(f"No group can be shown at a false-alarm rate below {least:.2g}.")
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
            false_alarm_rate=rate,
            **self._common(int((self.pairs.scores >= _LEAST_SHOWN).sum()), notes),
        )


def judged_range(texts: Texts, fewest: int, most: int) -> tuple[int, int]:
    """The bounds on the authors of the judged texts, since each of the others may be one more."""
    return max(fewest - len(texts.unjudged), 1), min(most, len(texts.indices))


def _size_notes(language: str, size: int, model: LinkingModel) -> list[str]:
    notes = []
    if language not in model.comparison.backgrounds:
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
    profiler: Profiler = profile,
) -> Analysis:
    none = np.zeros(0, dtype=np.int64)
    parts, languages, labels, notes = [Pairs(none, none, np.zeros(0))], {}, None, []
    if method != "default" and len(texts.prose) > 1:
        question = Question(texts.prose, texts.language, *judged_range(texts, *bounds), model)
        labels, parts[0] = METHODS[method].answer(question)
        notes.append(f"{METHODS[method].description} Its scores only rank: they are uncalibrated.")
    for language in sorted(set(texts.languages)) if method == "default" else ():
        members = [index for index, own in enumerate(texts.languages) if own == language]
        if len(members) > 1:
            prose = [texts.prose[index] for index in members]
            counted = profiler(prose, language, model.comparison, progress)
            scored = score_pairs(counted, language, model, progress)
            first, second, scores = scored.pairs
            parts.append(Pairs(np.take(members, first), np.take(members, second), scores))
            languages[language] = members, counted, scored
            notes += scored.notes
            notes += _size_notes(language, len(members), model)
    pairs = Pairs(*map(np.concatenate, zip(*parts, strict=True)))
    pairs = pairs.where(np.argsort(-pairs.scores, kind="stable"))
    return Analysis(texts, names, model, method, pairs, labels, languages, notes)
