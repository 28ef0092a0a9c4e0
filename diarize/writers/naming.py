"""Known writing as evidence of who wrote which part of a document."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import expit, logit, logsumexp, softmax

from diarize.files import PathLike
from diarize.pipeline.method import AuthorsAnswer, Divisions, Guide, Method, Request
from diarize.pipeline.partitions import agglomerate
from diarize.text.document import Document
from diarize.text.words import count_words
from diarize.writers.attribution import can_be_named, log_odds, person_probabilities
from diarize.writers.known import (
    MIN_WORDS,
    UNFAMILIAR,
    KnownWriting,
    checked_known,
    default_prior,
    people_with_enough_words,
    reason_not_to_judge,
    usable_writing,
)
from diarize.writers.model import load_model
from diarize.writers.preparing import text_names
from diarize.writers.profiles import Indices, Prose, word_count
from diarize.writers.results import NAMING_THRESHOLD

# A part with fewer words is not compared.
_MIN_PART_WORDS = 25
# So many more authors than the likeliest number, or than there are people, are tried.
_SPARE_AUTHORS = 2
# The log odds of a person for a part that their known writing holds: beyond any evidence of style.
_ANCHORED = 50.0
# An author gets a person's name by holding at least this share of that person's known part.
_LEAST_HELD = 0.2


def _assignment(odds: NDArray) -> tuple[Indices, float]:
    """The likeliest person for each author, and the log odds of that against all being strangers.

    No person is two authors. A stranger is the number after the last person's.
    """
    padded = np.pad(odds, [(0, 0), (0, len(odds))])
    authors, people = linear_sum_assignment(padded, maximize=True)
    return np.minimum(people, odds.shape[1]), float(padded[authors, people].sum())


def _fit(odds: NDArray, prior: NDArray) -> float:
    """The log odds of the best assignment. A stranger who is like a person counts against it."""
    people, total = _assignment(odds)
    return total - float((odds - prior)[people == odds.shape[1]].max(axis=1).clip(0).sum())


@dataclass(frozen=True, eq=False)
class Namer:
    """Guides a segmentation by known writing, and names its authors.

    Attributes:
        document: The text that is segmented.
        names: The people who can be named.
        writing: Their known writing, or None if nobody can be named.
        usable: The document's sentences that no known text has too.
        anchors: For each sentence, the place in `names` of the person whose known text holds it,
            or -1.
        notes: What was left out, and why.
    """

    document: Document
    names: list[str]
    writing: KnownWriting | None
    usable: frozenset[str]
    anchors: Indices
    notes: list[str]

    @classmethod
    def of(
        cls,
        document: Document,
        known: Mapping[str, Iterable[str]],
        preset: PathLike = "prose",
        **options: Any,
    ) -> "Namer":
        """`options` are those of `prepare`, for the known texts."""
        people, model = checked_known(known), load_model(preset)
        named = [
            zip(text_names(None, f"known[{n!r}]", t), t, strict=True) for n, t in people.items()
        ]
        usable = usable_writing(document, named, **options)
        enough, notes = people_with_enough_words(people, usable.people)
        names, writing = list(enough), None
        # The last place is for the anchor -1.
        places = np.array([*(names.index(n) if n in enough else -1 for n in people), -1])
        anchors = places[usable.anchors]
        words = word_count(usable.text) + word_count([*compress(document.prose, anchors >= 0)])
        if reason := reason_not_to_judge(words, document.language, model.languages):
            notes.append(f"Nobody can be named by their style. {reason}")
        elif enough:
            writing = KnownWriting.of([*enough.values()], (), document.language, model)
            if usable.text and writing.compare(writing.profile([usable.text])).are_unfamiliar.all():
                notes.append(UNFAMILIAR)
        return cls(document, names, writing, frozenset(usable.text), anchors, notes + usable.notes)

    @cached_property
    def _sentence_words(self) -> list[int]:
        return [count_words(sentence) for sentence in self.document.prose]

    def _anchored_words(self, labels: NDArray, count: int) -> NDArray[np.float64]:
        """`count` labels by people: the anchored words. The last column has all other words."""
        words = np.zeros((count, len(self.names) + 1))
        np.add.at(words, (labels, self.anchors), self._sentence_words)
        return words

    def _anchored_shares(self, labels: NDArray, count: int) -> NDArray[np.float64]:
        """`count` labels by people: the share of that person's anchored words."""
        words = self._anchored_words(labels, count)[:, :-1]
        return words / words.sum(axis=0).clip(1)

    def _parts(self, labels: NDArray, count: int) -> list[Prose]:
        """The usable sentences with each of `count` labels, from a label for each sentence."""
        parts: list[list[str]] = [[] for _ in range(count)]
        for label, sentence in zip(labels, self.document.prose, strict=True):
            parts[label] += [sentence] if sentence in self.usable else []
        return [*parts]

    def _log_odds(self, parts: Sequence[Prose]) -> NDArray[np.float64]:
        """Parts by people, against a stranger. A part that is too short gets the prior odds."""
        assert self.writing is not None
        ratios = np.zeros((len(parts), len(self.names)))
        if read := [n for n, part in enumerate(parts) if word_count(part) >= _MIN_PART_WORDS]:
            texts = self.writing.profile([parts[index] for index in read])
            ratios[read] = self.writing.log_ratios(self.writing.compare(texts))
        return log_odds(ratios, default_prior(len(self.names)))

    def _guide(self, divisions: Divisions, probabilities: dict[int, float]) -> dict[int, float]:
        """Fit the HMM for each number of authors with the known writing among its emissions, and
        weigh the `probabilities` of those numbers by how well the authors fit distinct people."""
        block, shares = divisions.block_of_sentence, divisions.block_shares
        prior = self._log_odds([()])
        of_blocks = self._log_odds(self._parts(block, len(shares)))
        words = self._anchored_words(block, len(shares))
        is_anchored = 2 * words[:, :-1] > words.sum(axis=1, keepdims=True)
        rows = is_anchored.any(axis=1)
        of_blocks[rows] = np.where(is_anchored[rows], _ANCHORED, -_ANCHORED)
        ratios = np.pad(of_blocks - prior, [(0, 0), (0, 1)])
        # Two blocks are likelier to share a writer if they are like the same person.
        before, after = (softmax(np.pad(o, [(0, 0), (0, 1)]), axis=1) for o in (prior, of_blocks))
        same = expit(
            logit(divisions.same_author.clip(1e-6, 1 - 1e-6)) + np.log(after / before @ after.T)
        )
        starts = agglomerate((same + same.T) / 2, shares)
        likeliest = max(probabilities, key=probabilities.__getitem__)
        most = max(likeliest, min(len(self.names), 4)) + _SPARE_AUTHORS
        counts = [k for k in sorted(probabilities) if k <= most and k in starts]
        for k in counts:
            sums = np.eye(k)[starts[k]].T @ ratios[:, :-1]
            divisions.guide(starts[k], ratios[:, _assignment(sums + prior)[0]])
        divided = [(divisions.labels(k)[block], k) for k in counts]
        parts = [part for own in divided for part in self._parts(*own)]
        odds, edges = self._log_odds(parts), np.cumsum([0, *counts])
        # The author of a known part is that person, so the rest of that author must be like them.
        odds += _ANCHORED * (np.vstack([self._anchored_shares(*own) for own in divided]) > 0.5)
        # Relative to the prior alone, so that a larger number of authors is not favoured.
        gains = [
            _fit(odds[a:b], prior) - _assignment(np.repeat(prior, b - a, axis=0))[1]
            for a, b in pairwise(edges)
        ]
        weighed = np.log([max(probabilities[k], 1e-9) for k in counts]) + gains
        found = dict(zip(counts, np.exp(weighed - logsumexp(weighed)).tolist(), strict=True))
        return {k: found.get(k, 0.0) for k in probabilities}

    def authors(self, method: Method, request: Request, fewest: int, most: int) -> AuthorsAnswer:
        """The answer of `method`, guided by the known writing where it can be, with names."""
        guide: Guide | None = self._guide if self.writing is not None else None
        fewest = max(fewest, min(len(set(self.anchors.tolist()) - {-1}), most))
        answer = method.authors(replace(request, guide=guide), fewest, most)
        if request.model.encoders:
            note = "Known writing was compared without the encoder."
            answer = replace(answer, notes=(*answer.notes, note))
        return self._with_names(answer)

    def _with_anchors(self, answer: AuthorsAnswer) -> tuple[AuthorsAnswer, dict[int, int]]:
        """Give anchored sentences to their person's author. Also returns those authors' people."""
        count = answer.posteriors.shape[1]
        shares = self._anchored_shares(answer.labels, count)
        authors, people = linear_sum_assignment(shares, maximize=True)
        # A person whose part lies with another's would otherwise be matched to some stranger.
        holds = shares[authors, people] >= _LEAST_HELD
        authors, people = authors[holds], people[holds]
        labels, is_certain = answer.labels.copy(), np.isin(self.anchors, people)
        for author, person in zip(authors, people, strict=True):
            labels[self.anchors == person] = author
        if len(set(labels.tolist())) < count:
            # The number of authors may be the caller's, so none is lost.
            labels, is_certain = answer.labels, is_certain & (labels == answer.labels)
        posteriors = np.where(is_certain[:, None], np.eye(count)[labels], answer.posteriors)
        order = list(dict.fromkeys([*labels.tolist(), *range(count)]))
        answer = replace(
            answer,
            labels=np.argsort(order)[labels],
            confidences=np.where(is_certain, 1.0, answer.confidences),
            posteriors=posteriors[:, order],
            kinds=answer.kinds and tuple(answer.kinds[author] for author in order),
        )
        return answer, {order.index(a): int(p) for a, p in zip(authors, people, strict=True)}

    def _people_by_style(self, answer: AuthorsAnswer) -> dict[int, int]:
        """The person of each author who is like one beyond doubt. No person is two authors."""
        if self.writing is None:
            return {}
        parts = self._parts(answer.labels, answer.posteriors.shape[1])
        authors = [author for author, part in enumerate(parts) if word_count(part) >= MIN_WORDS]
        if not authors:
            return {}
        texts = self.writing.profile([parts[author] for author in authors])
        pairs = self.writing.compare(texts)
        odds = log_odds(self.writing.log_ratios(pairs), default_prior(len(self.names)))
        probabilities = person_probabilities(odds) * can_be_named(self.writing, pairs)
        return {
            authors[row]: person
            for person, row in enumerate(probabilities.argmax(axis=0).tolist())
            if probabilities[row, person] >= NAMING_THRESHOLD
        }

    def _with_names(self, answer: AuthorsAnswer) -> AuthorsAnswer:
        """A name for each author: None for a stranger, and wherever the evidence is weak."""
        answer, anchored = self._with_anchors(answer) if (self.anchors >= 0).any() else (answer, {})
        by_style = self._people_by_style(answer).items()
        people = {a: person for a, person in by_style if person not in anchored.values()} | anchored
        authors, notes = range(answer.posteriors.shape[1]), list(self.notes)
        names = [self.names[people[author]] if author in people else None for author in authors]
        if None in names:
            notes.append("An author without a name is a stranger, or wrote too little to be told.")
        # With fewer authors than anchored people, one name would also cover another person's part.
        left_over = (self.anchors >= 0) & ~np.isin(self.anchors, [*anchored.values()])
        if shared := set(answer.labels[left_over].tolist()):
            names = [None if author in shared else name for author, name in enumerate(names)]
            notes.append("An author who holds the known parts of several people has no name.")
        return replace(answer, names=tuple(names), notes=(*answer.notes, *notes))
