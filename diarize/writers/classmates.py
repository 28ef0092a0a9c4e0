"""A class's submissions, compared with each other and with each student's earlier writing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diarize.results import Evidence
from diarize.writers.copies import find_copies, without_shared_sentences
from diarize.writers.evidence import link_evidence
from diarize.writers.grouping import components
from diarize.writers.known import (
    MIN_WORDS,
    KnownWriting,
    known_pieces,
    lacking_known_words,
    reason_not_to_judge,
)
from diarize.writers.links import score_pairs
from diarize.writers.measures import MEASURES, measure_against
from diarize.writers.model import LinkingModel
from diarize.writers.normalisation import background_sample
from diarize.writers.profiles import Indices, Profiles, Prose, profile, word_count
from diarize.writers.results import Verification
from diarize.writers.verification import with_verdict

# The earlier writing of so many students is measured against the background at once.
_STUDENTS_AT_ONCE = 40


def _usable_earlier(
    submissions: Sequence[Prose], earlier: Sequence[Sequence[Prose]]
) -> tuple[list[list[Prose]], list[int]]:
    """Each student's earlier texts, the longest first, and how many were left out as copies."""
    found = [(student, prose) for student, own in enumerate(earlier) for prose in own if prose]
    found.sort(key=lambda item: (-word_count(item[1]), item[1]))
    start = len(submissions)
    texts = [*submissions, *(prose for _, prose in found)]
    owners = [*range(start), *(student for student, _ in found)]
    copied = set()
    for copy in find_copies(texts):
        # A text that two students hold cannot be credited to either.
        is_disputed = owners[copy.first] != owners[copy.second]
        copied |= {copy.second, copy.first} if is_disputed else {copy.second}
    kept = [index for index in range(len(texts)) if index < start or index not in copied]
    usable: list[list[Prose]] = [[] for _ in submissions]
    for index, prose in zip(kept, without_shared_sentences([texts[i] for i in kept]), strict=True):
        if index >= start and prose:
            usable[owners[index]].append(prose)
    left_out = [owners[index] for index in copied if index >= start]
    return usable, [left_out.count(student) for student in range(start)]


@dataclass(frozen=True, eq=False)
class Classmates:
    """One submission for each student, all in one language. Each is counted only once.

    A submission of under MIN_WORDS words is compared with nothing.

    Attributes:
        submissions: The `Document.prose` of each student's submission.
        language: Their language code.
        model: The linking model.
    """

    submissions: Sequence[Prose] = field(repr=False)
    language: str
    model: LinkingModel

    @cached_property
    def _judged(self) -> Indices:
        """The students with enough words, in an order that does not depend on the caller's."""
        words = [word_count(prose) for prose in self.submissions]
        enough = [student for student, count in enumerate(words) if count >= MIN_WORDS]
        enough.sort(key=lambda student: (-words[student], self.submissions[student]))
        return np.array(enough, dtype=np.int64)

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {student: row for row, student in enumerate(self._judged.tolist())}

    @cached_property
    def _profiles(self) -> Profiles:
        texts = [self.submissions[student] for student in self._judged]
        return profile(texts, self.language, self.model.comparison)

    @cached_property
    def _versions(self) -> Indices:
        """A label for each row of the profiles. Submissions that copy each other share one."""
        copies = find_copies([self.submissions[student] for student in self._judged])
        first, second = np.array([(c.first, c.second) for c in copies], np.int64).reshape(-1, 2).T
        return components(len(self._judged), first, second)

    @cached_property
    def log_ratios(self) -> NDArray[np.float64]:
        """Students by students: the log likelihood ratio of one writer, before any prior.

        It is NaN on the diagonal, for a submission that is too short, and between two copies.
        Shared passages raise it, so set them aside first.
        """
        ratios = np.full((len(self.submissions),) * 2, np.nan)
        if len(self._judged) > 1:
            graph = score_pairs(self._profiles, self.language, self.model, lambda *_: None).graph
            is_copy = self._versions[graph.first] == self._versions[graph.second]
            first, second = self._judged[graph.first], self._judged[graph.second]
            ratios[first, second] = ratios[second, first] = np.where(is_copy, np.nan, graph.ratios)
        return ratios

    def evidence(self, first: int, second: int) -> tuple[Evidence, ...]:
        """The habits, and any subject, that two students share whose log ratio is not NaN."""
        pair = [self._rows[first], self._rows[second]]
        return link_evidence(self._profiles, pair, self.model.cohorts.get(self.language))

    def verify(
        self, earlier: Sequence[Sequence[Prose]], false_alarm_rate: float = 0.05
    ) -> list[Verification]:
        """Check each submission against its student's earlier writing, at an even prior.

        Up to 64 classmates are the background. Earlier texts that copy another text, and their
        sentences that another text has too, are left out.

        Args:
            earlier: For each student, the `Document.prose` of each earlier text. It may be empty.
            false_alarm_rate: As in `verify`.

        Returns:
            A result for each student. Where there is too little to compare, its `probability` is
            None and its first note gives the reason.
        """
        if not self.submissions:
            return []
        usable, copies = _usable_earlier(self.submissions, earlier)
        results, pieces = [], {}
        for student, own in enumerate(usable):
            words, known_words = word_count(self.submissions[student]), sum(map(word_count, own))
            reason = reason_not_to_judge(words, self.language, self.model.languages)
            if not (reason := reason or lacking_known_words(known_words)):
                pieces[student] = known_pieces(own)
            notes = [reason] if reason else []
            if copies[student]:
                notes.append(f"Earlier texts left out as copies of other texts: {copies[student]}.")
            results.append(
                Verification(
                    verdict="inconclusive",
                    prior=0.5,
                    false_alarm_rate=false_alarm_rate,
                    words=words,
                    known_words=known_words,
                    known_texts=len(own),
                    background_texts=len(self._judged) - (student in self._rows),
                    model=self.model.name,
                    language=self.language,
                    notes=tuple(notes),
                )
            )
        for student, known, measures in self._measured(pieces):
            text = self._profiles.rows([self._rows[student]])
            results[student] = with_verdict(results[student], text, known, measures)
        return results

    def _measured(
        self, pieces: dict[int, list[Prose]]
    ) -> Iterator[tuple[int, KnownWriting, NDArray]]:
        """Each student, their earlier writing with a background, and the submission's measures."""
        if not pieces:
            return
        comparer, size = self.model.for_language(self.language), len(self._judged)
        students, sample = sorted(pieces, key=self._rows.__getitem__), background_sample(size)
        of_submissions = measure_against(self._profiles, np.arange(size), sample, *comparer)
        for start in range(0, len(students), _STUDENTS_AT_ONCE):
            batch = students[start : start + _STUDENTS_AT_ONCE]
            texts = [prose for student in batch for prose in pieces[student]]
            owners = np.repeat(batch, [len(pieces[student]) for student in batch])
            earlier = profile(texts, self.language, self.model.comparison)
            both = Profiles.stacked([self._profiles, earlier])
            columns = np.append(sample, [self._rows[student] for student in batch])
            of_earlier = measure_against(both, np.arange(size, len(both)), columns, *comparer)
            for place, student in enumerate(batch):
                row, own = self._rows[student], np.flatnonzero(owners == student)
                others = np.flatnonzero(self._versions[sample] != self._versions[row])
                # The measures between two earlier texts of one student are never read.
                among = np.zeros((len(own) + len(others),) * 2 + (len(MEASURES),), np.float32)
                among[: len(own), len(own) :] = of_earlier[np.ix_(own, others)]
                among[len(own) :, : len(own)] = of_earlier[np.ix_(own, others)].swapaxes(0, 1)
                among[len(own) :, len(own) :] = of_submissions[np.ix_(sample[others], others)]
                known = KnownWriting.measured(
                    both.rows(np.append(size + own, sample[others])),
                    np.append(np.zeros_like(own), 1 + np.arange(len(others))),
                    among,
                    self.language,
                    self.model,
                )
                measures = [of_earlier[own, len(sample) + place], of_submissions[row, others]]
                yield student, known, np.concatenate(measures)[None]
