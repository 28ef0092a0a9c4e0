"""A class's submissions, compared with each other and with each student's earlier writing.

Every score is standardised by the class's own pairs of strangers, so its scale is the same in any
kind of class.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.masking import view_slices
from diarize.network.model import Network
from diarize.results import Evidence
from diarize.writers.copies import find_copies, without_shared_sentences
from diarize.writers.evidence import link_evidence
from diarize.writers.grouping import components
from diarize.writers.known import MIN_WORDS
from diarize.writers.normalisation import robust_deviation
from diarize.writers.profiles import Indices, Profiles, Prose, profile, word_count
from diarize.writers.scores import score_against

# With fewer texts, nothing shows how alike two strangers' answers are.
LEAST_CLASSMATES = 5
# The scores of a pair are the network's two log odds, the cosines of word pairs, of masked words
# and of habits, and last the cosine of content words, which measures the subject. These are the
# weights of the others, and the usual standard deviation of each among classmates.
_WEIGHTS = np.array([0.55, 0.55, 0.33, 0.33, 0.2])
_USUAL_DEVIATIONS = np.array([1.9, 1.23, 0.043, 0.061, 0.173, 0.085])
# The usual slope of the weighted scores on the subject, and the usual deviation around it.
_USUAL_SLOPE, _USUAL_RESIDUAL = 0.8, 1.3
# The usual values count as much as this many of the class's own pairs.
_PRIOR_PAIRS = 10
# An item weighs more with each text that has it, up to this number.
_COMMON_FROM = 12
# Each essay's link of this rank shows how alike it is to a group. Its usual z-score follows.
_GROUP_RANK, _USUAL_GROUP_LINK = 4, 1.1
# The usual z-score of an essay with its writer's earlier work, and how many students it counts as.
_USUAL_OWN_SCORE, _PRIOR_STUDENTS = 3.0, 3
# That z-score grows with this power of each side's words, up to this many.
_LENGTH_POWER, _LONG_WORDS = 0.15, 3_000
# At this expected z-score, own scores spread twice as much as strangers' do.
_DOUBLING_SCORE = 3
# The usual interquartile range of a class's shortfalls, and how many students it counts as.
_USUAL_SPREAD, _SPREAD_STUDENTS = 1.4, 15

Scores = NDArray[np.float64]


class EarlierMatch(NamedTuple):
    """How a submission compares with its student's earlier writing.

    Attributes:
        score: A z-score. Classmates' submissions score 0 with that writing, on average.
        expected: What a student's own work of these lengths scores in this class.
        spread: How much more than usual the class's own scores vary, and 1 at least.
    """

    score: float
    expected: float
    spread: float = 1.0

    @property
    def shortfall(self) -> float:
        """In standard deviations. Own scores vary more where they are higher."""
        return (self.expected - self.score) / (1 + self.expected / _DOUBLING_SCORE)


def usable_earlier(
    submissions: Sequence[Prose], earlier: Sequence[Sequence[Prose]]
) -> tuple[list[list[Prose]], list[int]]:
    """Each student's earlier texts, the longest first, and how many were left out as copies.

    Sentences that another text has too are left out as well.
    """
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


def _centred_cosines(rates: sparse.csr_array, groups: Indices, is_scaled: bool) -> Scores:
    """Texts by texts: the cosines of the roots of `rates`, less the mean of each text's group.

    With `is_scaled`, each column is divided by its standard deviation, and a rare one weighs less.
    """
    holders = np.bincount(rates.indices, minlength=rates.shape[1])
    roots, holders = rates[:, holders > 1].sqrt().astype(np.float64), holders[holders > 1]
    members = np.eye(groups.max() + 1)[groups].T
    averaging = members / members.sum(axis=1, keepdims=True)
    if is_scaled:
        variances = roots.power(2).mean(axis=0) - members.mean(axis=1) @ (averaging @ roots) ** 2
        weights = np.minimum(holders, _COMMON_FROM) / (variances.clip(0) + 1e-9)
        roots = roots * np.sqrt(weights)
    # Centring the products instead of the rows keeps the rows sparse.
    products = (roots @ roots.T).toarray()
    products -= (averaging @ products)[groups]
    products -= (products @ averaging.T)[:, groups]
    norms = np.sqrt(products.diagonal().clip(0) + 1e-12)
    return products / norms / norms[:, None]


def _double_centred(scores: Scores, of_strangers: NDArray[np.bool_]) -> Scores:
    """Rows by columns by scores, less the mean of each row and column over the strangers' cells."""
    weights = of_strangers[..., None]
    for axis in (0, 1) * 4:
        counts = np.maximum(weights.sum(axis=axis, keepdims=True), 1)
        scores = scores - (scores * weights).sum(axis=axis, keepdims=True) / counts
    return scores


def _shrunk(deviation: Scores | float, usual: Scores | float, pairs: float) -> Scores:
    return np.sqrt((pairs * deviation**2 + _PRIOR_PAIRS * usual**2) / (pairs + _PRIOR_PAIRS))


def _explained(
    style: Scores, cause: Scores, of_strangers: NDArray[np.bool_], pairs: float, usual_slope: float
) -> Scores:
    """The part of `style` that a standardised `cause` predicts, by a regression over strangers."""
    covariance = pairs * np.mean((style * cause)[of_strangers]) + _PRIOR_PAIRS * usual_slope
    variance = pairs * np.mean(cause[of_strangers] ** 2) + _PRIOR_PAIRS
    return max(covariance / variance, 0) * cause


def _likeness(
    scores: Scores, of_strangers: NDArray[np.bool_], pairs: float
) -> tuple[Scores, Scores]:
    """The likeness in style of each row and column, and the part that their subjects account for.

    `pairs` is the number of distinct pairs of strangers.
    """
    scores = _double_centred(scores, of_strangers)
    scores /= _shrunk(scores[of_strangers].std(axis=0), _USUAL_DEVIATIONS, pairs)
    style, subject = scores[..., :-1] @ _WEIGHTS, scores[..., -1]
    return style, _explained(style, subject, of_strangers, pairs, _USUAL_SLOPE)


def _with_spread(matches: Sequence[EarlierMatch]) -> list[EarlierMatch]:
    """Where earlier work is of many kinds, some honest students resemble theirs little."""
    own = np.ptp(np.quantile([match.shortfall for match in matches], (0.25, 0.75))) / _USUAL_SPREAD
    spread = (len(matches) * own + _SPREAD_STUDENTS) / (len(matches) + _SPREAD_STUDENTS)
    return [match._replace(spread=max(float(spread), 1)) for match in matches]


@dataclass(frozen=True, eq=False)
class Classmates:
    """One submission for each student, all in one language.

    Attributes:
        submissions: The `Document.prose` of each student's submission. One of under MIN_WORDS
            words is compared with nothing.
        language: Their language code.
        network: Encodes and compares them.
    """

    submissions: Sequence[Prose] = field(repr=False)
    language: str
    network: Network

    @cached_property
    def judged(self) -> Indices:
        """The students with enough words, in an order that does not depend on the caller's."""
        words = [word_count(prose) for prose in self.submissions]
        enough = [student for student, count in enumerate(words) if count >= MIN_WORDS]
        enough.sort(key=lambda student: (-words[student], self.submissions[student]))
        return np.array(enough, dtype=np.int64)

    @cached_property
    def _profiles(self) -> Profiles:
        whole = [self.submissions[student] for student in self.judged]
        # A pasted question makes any two answers alike. A copy stays whole, or nothing is left.
        texts = [
            own if 2 * word_count(own) >= MIN_WORDS else prose
            for prose, own in zip(whole, without_shared_sentences(whole), strict=True)
        ]
        return profile(texts, self.language, self.network)

    @cached_property
    def _are_versions(self) -> NDArray[np.bool_]:
        """Judged by judged: whether two submissions are the same, or copy each other."""
        copies = find_copies([self.submissions[student] for student in self.judged])
        first, second = np.array([(c.first, c.second) for c in copies], np.int64).reshape(-1, 2).T
        labels = components(len(self.judged), first, second)
        return labels[:, None] == labels

    def _scores(self, texts: Profiles, columns: Indices) -> Scores:
        """Submissions by `columns` by scores. `texts` are the submissions and any earlier work."""

        def log_odds(first: Indices, second: Indices) -> NDArray:
            used, places = np.unique([first, second], return_inverse=True)
            encoded = texts.rows(used).encoded(self.network, self.language)
            return -self.network.log_odds(encoded.text_measures(*places.reshape(2, -1)))

        rows, counts = np.arange(len(self.judged)), texts.counts()
        groups = (np.arange(len(texts)) >= len(rows)).astype(np.int64)
        rates = (counts.items / counts.words[:, None]).tocsr()
        views = view_slices(counts.keys)
        cosines = (
            _centred_cosines(rates[:, views["word pairs"]], groups, True),
            _centred_cosines(rates[:, views["masked words"]], groups, True),
            _centred_cosines(sparse.csr_array(counts.habits.rates()), groups, True),
            _centred_cosines(rates[:, views["content words"]], groups, False),
        )
        odds = score_against(log_odds, rows, columns, 2)
        return np.dstack([odds, *(own[np.ix_(rows, columns)] for own in cosines)])

    def links(self, unlinked: Sequence[tuple[int, int]] = ()) -> Scores:
        """Students by students: a z-score of likeness in style, beyond subject and length.

        It is NaN on the diagonal, for a submission that is too short, between copies, for the
        pairs of students in `unlinked`, and throughout in a class of under LEAST_CLASSMATES.
        """
        links, size = np.full((len(self.submissions),) * 2, np.nan), len(self.judged)
        if size < LEAST_CLASSMATES:
            return links
        cells, is_unlinked = np.ix_(self.judged, self.judged), np.zeros(links.shape, bool)
        for first, second in unlinked:
            is_unlinked[first, second] = is_unlinked[second, first] = True
        is_pair = ~(self._are_versions | is_unlinked[cells])
        if is_pair.sum() < LEAST_CLASSMATES * (LEAST_CLASSMATES - 1):
            return links
        pairs = is_pair.sum() / 2
        style, of_subject = _likeness(self._scores(self._profiles, np.arange(size)), is_pair, pairs)
        found = style - of_subject
        # Two long texts, or two short ones, are more alike too.
        lengths = np.log(self._profiles.words)
        of_length = np.outer(*[(lengths - lengths.mean()) / (lengths.std() + 0.01)] * 2)
        found -= _explained(
            found, _double_centred(of_length[..., None], is_pair)[..., 0], is_pair, pairs, 0
        )
        found = (found + found.T) / 2
        found /= _shrunk(robust_deviation(found[is_pair]), _USUAL_RESIDUAL, pairs)
        # A group may also share a first language, a model answer or a tool.
        of_group = np.sort(np.where(is_pair, found, 0))[:, -_GROUP_RANK]
        excess = (of_group - _USUAL_GROUP_LINK).clip(-0.5)
        found -= (excess[:, None] + excess) / 4
        unaccented = self._profiles.unaccented
        found = np.where(unaccented[:, None] & unaccented, found.clip(max=0), found)
        links[cells] = np.where(is_pair, found, np.nan)
        return links

    def shared_subject(self, first: int, second: int) -> tuple[Evidence, ...]:
        """A warning, if two students who have a link are unusually close in subject."""
        pair = [self.judged.tolist().index(student) for student in (first, second)]
        return tuple(e for e in link_evidence(self._profiles, pair, None) if e.kind == "topic")

    def matches(self, earlier: Sequence[Sequence[Prose]]) -> dict[int, EarlierMatch]:
        """By student, for those with MIN_WORDS words on each side.

        It is empty if they are fewer than LEAST_CLASSMATES. `earlier` is from `usable_earlier`.
        """
        joined = [[line for prose in earlier[student] for line in prose] for student in self.judged]
        rows = np.flatnonzero([word_count(prose) >= MIN_WORDS for prose in joined])
        if len(rows) < LEAST_CLASSMATES:
            return {}
        known = profile([joined[row] for row in rows], self.language, self.network)
        texts, columns = Profiles.stacked([self._profiles, known]), np.arange(len(rows))
        of_strangers = np.arange(len(self.judged))[:, None] != rows
        pairs, scores = of_strangers.sum(), self._scores(texts, len(self.judged) + columns)
        style, of_subject = _likeness(scores, of_strangers, pairs)
        deviation = _shrunk((style - of_subject)[of_strangers].std(), _USUAL_RESIDUAL, pairs)
        # A change of subject excuses a low score, but one subject never lowers a score.
        own = (style - of_subject.clip(max=0))[rows, columns] / deviation
        words = np.minimum([self._profiles.words[rows], known.words], _LONG_WORDS)
        by_length = words.prod(axis=0) ** _LENGTH_POWER
        by_length /= np.median(by_length)
        total = len(own) * np.median(own / by_length) + _PRIOR_STUDENTS * _USUAL_OWN_SCORE
        expected = by_length * max(total / (len(own) + _PRIOR_STUDENTS), 0)
        found = _with_spread(list(map(EarlierMatch, own.tolist(), expected.tolist())))
        return dict(zip(self.judged[rows].tolist(), found, strict=True))
