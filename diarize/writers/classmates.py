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
from diarize.writers.lineup import Lineup
from diarize.writers.links import score_pairs
from diarize.writers.model import LinkingModel
from diarize.writers.normalisation import Comparisons, Sides, background_sample
from diarize.writers.profiles import Indices, Profiles, Prose, profile, word_count
from diarize.writers.results import Verification
from diarize.writers.scores import Scorer, score_against
from diarize.writers.verification import verified

# The earlier writing of so many students is scored against the background at once.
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
    """One submission for each student, all in one language. Each is encoded only once.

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
        whole = [self.submissions[student] for student in self._judged]
        # A pasted question makes any two answers alike. A copy stays whole, or nothing is left.
        texts = [
            own if 2 * word_count(own) >= MIN_WORDS else prose
            for prose, own in zip(whole, without_shared_sentences(whole), strict=True)
        ]
        return profile(texts, self.language, self.model.network)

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
        Shared sentences are left out. Reworded passages raise it, so set them aside first.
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
        return link_evidence(self._profiles, pair, self.model.habit_rates(self.language))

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
            reason = reason or lacking_known_words(known_words) or self.model.reason_not_to_reject
            if not reason:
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
        for student, known, pair in self._compared(pieces):
            text = self._profiles.rows([self._rows[student]])
            results[student] = verified(results[student], text, known, pair)
        return results

    def _compared(
        self, pieces: dict[int, list[Prose]]
    ) -> Iterator[tuple[int, KnownWriting, Comparisons]]:
        """Each student, their earlier writing with a background, and the submission against it."""
        if not pieces:
            return
        model, language, size = self.model, self.language, len(self._judged)
        students, sample = sorted(pieces, key=self._rows.__getitem__), background_sample(size)
        scorer = Scorer(self._profiles, model.network, language)
        of_submissions = score_against(scorer, np.arange(size), sample)
        submitted = model.sides(self._profiles, language)
        for start in range(0, len(students), _STUDENTS_AT_ONCE):
            batch = students[start : start + _STUDENTS_AT_ONCE]
            texts = [prose for student in batch for prose in pieces[student]]
            writers = np.repeat(batch, [len(pieces[student]) for student in batch])
            earlier = profile(texts, language, model.network)
            both = Profiles.stacked([self._profiles, earlier])
            sides = Sides.stacked([submitted, model.sides(earlier, language)])
            columns = np.append(sample, [self._rows[student] for student in batch])
            scorer = Scorer(both, model.network, language)
            of_earlier = score_against(scorer, np.arange(size, len(both)), columns)
            for place, student in enumerate(batch):
                row, own = self._rows[student], np.flatnonzero(writers == student)
                others = np.flatnonzero(self._versions[sample] != self._versions[row])
                rows = np.append(size + own, sample[others])
                owners = np.append(np.zeros_like(own), 1 + np.arange(len(others)))
                among = of_earlier[np.ix_(own, others)]
                lineup = Lineup(owners, sides.rows(rows), 1, np.flatnonzero(owners), among)
                scores = [of_earlier[own, len(sample) + place], of_submissions[row, others]]
                pair = lineup.comparisons(np.concatenate(scores)[None], sides.rows([row]))
                yield student, KnownWriting(model, language, both.rows(rows), lineup), pair
