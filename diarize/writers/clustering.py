"""A collection's links in all its languages, and the groups that are more than chance."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from diarize.models.calibration import conformal_p_value
from diarize.options import Progress
from diarize.pipeline.offsets import by_first_appearance as by_first_appearance
from diarize.results import Evidence
from diarize.writers.evidence import link_evidence
from diarize.writers.graph import MAX_TRAINED_SIZE, LinkGraph
from diarize.writers.grouping import Pairs, group
from diarize.writers.links import MAX_EXACT, ScoredLinks, score_pairs
from diarize.writers.model import COMPARABLE, AnyLinkingModel, LinkingModel
from diarize.writers.preparing import PreparedCollection
from diarize.writers.profiles import Indices, Profiles, Prose, profile, word_count

# In the best guess at short texts or at few, a link's log odds are raised by the number of partners
# that a text is expected to have, up to these bounds.
_PARAGRAPH_WORDS, _PARAGRAPH_BOLDNESS = 150, 1
_FEW_TEXTS, _FEW_BOLDNESS = 25, 0.45

Profiler = Callable[[Sequence[Prose], str, LinkingModel, Progress], Profiles]
# So many groups are tested at the rate itself. Then each so many that pass allow it once more.
_STRICT_GROUPS, _GROUPS_FOR_EACH_RATE = 12, 2
# Two sets of texts are joined only at this mean probability.
_MIN_PROBABILITY = 0.5
# Where so many groups pass by style alone, shared writers are common, and a subject hints at one.
_GROUPS_OF_AN_ARCHIVE = 5


def trial_sizes(graph: LinkGraph) -> tuple[float, float, float]:
    """What makes collections comparable: size, length of texts, and shared subject."""
    return len(graph.words), float(np.median(graph.words)), (graph.shared_subject + 0.05) ** 2


def _p_value(links: ScoredLinks, is_member: NDArray[np.bool_], is_kept: NDArray[np.bool_]) -> float:
    """Of a group among the kept texts, against collections of strangers."""
    graph, is_member = links.graph.only(is_kept), is_member[is_kept]
    is_inside = is_member[graph.first] & is_member[graph.second]
    if links.strangers is None or not is_inside.any():
        return 1.0
    strangers = links.strangers.comparable(*trial_sizes(graph))
    return conformal_p_value(links.statistic(graph, is_inside), strangers)


def in_significant_group(links: ScoredLinks, labels: Indices, rate: float) -> NDArray[np.bool_]:
    """For each text, whether its group passes a step-down test at the false-alarm `rate`.

    Real groups make every link likelier. So a group is tested without the stronger ones, of
    which one text each stays. The strongest that fails is dropped, with all that are weaker. As
    in the control of false discoveries, the rate grows with the groups that have passed.
    """
    first, second, scores = links.pairs
    best = np.zeros(labels.max() + 1)
    np.maximum.at(best, labels[first], scores * (labels[first] == labels[second]))
    ranks = np.argsort(-best, kind="stable").argsort()[labels]
    is_first = np.isin(np.arange(len(labels)), np.unique(labels, return_index=True)[1])

    def fails(rank: int) -> bool:
        allowed = 1 - (1 - rate) ** (1 + max(rank - _STRICT_GROUPS, 0) / _GROUPS_FOR_EACH_RATE)
        return _p_value(links, ranks == rank, (ranks >= rank) | is_first) > allowed

    groups = range(np.count_nonzero(best))
    return ranks < (0 if fails(0) else bisect_left(groups, True, lo=1, key=fails))


def significant_groups(links: ScoredLinks, rate: float) -> Indices:
    """A label for each text. Only the texts of a group that passes the test share one."""
    size = len(links.graph.words)

    def passing(pairs: Pairs) -> Indices:
        labels = group(size, pairs, 1, size, _MIN_PROBABILITY)
        return np.where(in_significant_group(links, labels, rate), labels, size + np.arange(size))

    labels = passing(links.pairs)
    if links.with_subject and (np.bincount(labels) > 1).sum() >= _GROUPS_OF_AN_ARCHIVE:
        return passing(links.with_subject.pairs)
    return labels


class LanguageLinks(NamedTuple):
    """The texts of one language, their links, and the habits' rates in the cohort, if any."""

    profiles: Profiles
    links: ScoredLinks
    habit_rates: NDArray[np.float32] | None


def _limit_notes(language: str, size: int, model: AnyLinkingModel) -> Iterator[str]:
    if language not in model.languages:
        yield f"The model does not know {language}, so its probabilities are uncalibrated."
    if size > MAX_EXACT:
        yield f"Past {MAX_EXACT:,} texts, each is compared with its nearest neighbours only."
    if size > MAX_TRAINED_SIZE:
        yield f"Past {MAX_TRAINED_SIZE} texts, the probabilities are uncalibrated."


@dataclass(frozen=True, eq=False)
class CollectionLinks:
    """The links of a collection. Texts are numbered as in its `prose`.

    Attributes:
        texts: The collection.
        model: The model that scored it.
        pairs: The scored pairs with their probabilities, the likeliest first.
        languages: For each language that has two texts or more, those texts and their links.
        notes: What limits the probabilities.
    """

    texts: PreparedCollection
    model: AnyLinkingModel
    pairs: Pairs
    languages: dict[str, tuple[list[int], LanguageLinks]]
    notes: list[str]

    @classmethod
    def of(
        cls,
        texts: PreparedCollection,
        model: AnyLinkingModel,
        progress: Progress,
        profiler: Profiler | None = None,
    ) -> "CollectionLinks":
        """Score the pairs within each language. A `profiler` counts in place of `profile`."""
        if not isinstance(model, LinkingModel):
            return model.link(texts, progress)

        def score(prose: Sequence[Prose], language: str) -> LanguageLinks:
            if profiler is None:
                profiles = profile(prose, language, model.network, progress)
            else:
                profiles = profiler(prose, language, model, progress)
            links = score_pairs(profiles, language, model, progress)
            return LanguageLinks(profiles, links, model.habit_rates(language))

        return cls.by_language(texts, model, score)

    @classmethod
    def by_language(
        cls,
        texts: PreparedCollection,
        model: AnyLinkingModel,
        score: Callable[[Sequence[Prose], str], LanguageLinks],
    ) -> "CollectionLinks":
        """Join what `score` makes of the texts of each language."""
        parts, languages, notes = [Pairs.empty()], {}, []
        for language in sorted(set(texts.languages)):
            members = [index for index, own in enumerate(texts.languages) if own == language]
            if len(members) > 1:
                found = score([texts.prose[index] for index in members], language)
                first, second, scores = found.links.reported
                parts.append(Pairs(np.take(members, first), np.take(members, second), scores))
                languages[language] = members, found
                notes += [*found.links.notes, *_limit_notes(language, len(members), model)]
        pairs = Pairs(*map(np.concatenate, zip(*parts, strict=True)))
        return cls(texts, model, pairs.ranked(), languages, notes)

    @property
    def lowest_rate(self) -> float | None:
        """The lowest false-alarm rate at which a group can pass. None where there is no test."""
        return len(self.languages) / (COMPARABLE + 1)

    def evidence(self, first: int, second: int) -> tuple[Evidence, ...]:
        """The habits that two texts of one language share, and any subject that they share."""
        members, found = self.languages[self.texts.languages[first]]
        pair = [members.index(first), members.index(second)]
        return link_evidence(found.profiles, pair, found.habit_rates)

    def _for_best_guess(self) -> Pairs:
        """Short texts or few say little, so groups are guessed boldly if writers seem to recur."""
        words = [word_count(prose) for prose in self.texts.prose]
        if not isinstance(self.model, LinkingModel):
            return self.pairs
        is_short, is_few = np.median(words) <= _PARAGRAPH_WORDS, len(words) <= _FEW_TEXTS
        most = _PARAGRAPH_BOLDNESS if is_short else _FEW_BOLDNESS * is_few
        boldness = min(2 * self.pairs.scores.sum() / len(words), most)
        return self.pairs._replace(scores=expit(logit(self.pairs.scores) + boldness))

    def labels(self, false_alarm_rate: float | None) -> Indices:
        """An author for each text. Without a rate the groups are the best guess, untested."""
        size = len(self.texts.prose)
        if false_alarm_rate is None:
            return group(size, self._for_best_guess(), 1, size)
        labels, rate = np.arange(size), false_alarm_rate / max(len(self.languages), 1)
        for members, found in self.languages.values():
            labels[members] = labels.max() + 1 + significant_groups(found.links, rate)
        return by_first_appearance(labels)
