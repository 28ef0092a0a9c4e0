"""Known writing as evidence of who wrote which part of a document."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import expit, logit, logsumexp, softmax

from diarize.files import PathLike
from diarize.pipeline.method import AuthorsAnswer, Divisions, Guide, Method, Request
from diarize.pipeline.partitions import agglomerate
from diarize.text.document import Document
from diarize.writers.attribution import person_probabilities
from diarize.writers.inputs import text_names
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
from diarize.writers.profiles import Indices, Prose, word_count
from diarize.writers.results import NAMING_THRESHOLD

# A part with fewer words is not compared.
_MIN_PART_WORDS = 25
# So many more authors than the likeliest number, or than there are people, are tried.
_SPARE_AUTHORS = 2


def _assignment(odds: NDArray) -> tuple[Indices, float]:
    """The likeliest person for each author, and the log odds of that against all being strangers.

    No person is two authors. A stranger is the number after the last person's.
    """
    padded = np.pad(odds, [(0, 0), (0, len(odds))])
    authors, people = linear_sum_assignment(padded, maximize=True)
    return np.minimum(people, odds.shape[1]), float(padded[authors, people].sum())


@dataclass(frozen=True, eq=False)
class Namer:
    """Guides a segmentation by known writing, and names its authors.

    Attributes:
        document: The text that is segmented.
        names: The people who can be named.
        writing: Their known writing, or None if nobody can be named.
        usable: The document's sentences that no known text has too.
        notes: What was left out, and why.
    """

    document: Document
    names: list[str]
    writing: KnownWriting | None
    usable: frozenset[str]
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
        writing = None
        if reason := reason_not_to_judge(
            word_count(usable.text), document.language, model.languages
        ):
            notes.append(f"Nobody can be named. {reason}")
        elif enough:
            writing = KnownWriting.of([*enough.values()], (), document.language, model)
            if writing.are_unfamiliar(writing.profile([usable.text]))[0]:
                notes.append(UNFAMILIAR)
        return cls(document, list(enough), writing, frozenset(usable.text), notes + usable.notes)

    def _parts(self, labels: NDArray, count: int) -> list[Prose]:
        """The usable sentences with each of `count` labels, from a label for each sentence."""
        parts: list[list[str]] = [[] for _ in range(count)]
        for label, sentence in zip(labels, self.document.prose, strict=True):
            parts[label] += [sentence] if sentence in self.usable else []
        return [*parts]

    def _log_odds(
        self, parts: Sequence[Prose], min_words: int = _MIN_PART_WORDS
    ) -> NDArray[np.float64]:
        """Parts by people, against a stranger. A part under `min_words` gets the prior odds."""
        assert self.writing is not None
        prior = default_prior(len(self.names))
        odds = np.full((len(parts), len(self.names)), logit(prior) - np.log(len(self.names)))
        if read := [index for index, part in enumerate(parts) if word_count(part) >= min_words]:
            texts = self.writing.profile([parts[index] for index in read])
            odds[read] = self.writing.log_odds(texts, prior)
        return odds

    def _guide(self, divisions: Divisions, probabilities: dict[int, float]) -> dict[int, float]:
        """Fit the HMM for each number of authors with the known writing among its emissions, and
        weigh the `probabilities` of those numbers by how well the authors fit distinct people."""
        block, shares = divisions.block_of_sentence, divisions.block_shares
        prior = self._log_odds([()])
        of_blocks = self._log_odds(self._parts(block, len(shares)))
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
        parts = [part for k in counts for part in self._parts(divisions.labels(k)[block], k)]
        odds, edges = self._log_odds(parts), np.cumsum([0, *counts])
        # Relative to the prior alone, so that a larger number of authors is not favoured.
        gains = [
            _assignment(odds[a:b])[1] - _assignment(np.repeat(prior, b - a, axis=0))[1]
            for a, b in pairwise(edges)
        ]
        weighed = np.log([max(probabilities[k], 1e-9) for k in counts]) + gains
        found = dict(zip(counts, np.exp(weighed - logsumexp(weighed)).tolist(), strict=True))
        return {k: found.get(k, 0.0) for k in probabilities}

    def authors(self, method: Method, request: Request, fewest: int, most: int) -> AuthorsAnswer:
        """The answer of `method`, guided by the known writing where it can be, with names."""
        guide: Guide | None = self._guide if self.writing is not None else None
        answer = method.authors(replace(request, guide=guide), fewest, most)
        if request.model.encoders:
            note = "Known writing was compared without the encoder."
            answer = replace(answer, notes=(*answer.notes, note))
        return self._with_names(answer)

    def _with_names(self, answer: AuthorsAnswer) -> AuthorsAnswer:
        """A name for each author: None for a stranger, and wherever the evidence is weak."""
        names: list[str | None] = [None] * answer.posteriors.shape[1]
        notes = list(self.notes)
        if self.writing is not None:
            parts = self._parts(answer.labels, len(names))
            probabilities = person_probabilities(self._log_odds(parts, MIN_WORDS))
            for person, author in enumerate(probabilities.argmax(axis=0).tolist()):
                if probabilities[author, person] >= NAMING_THRESHOLD:
                    names[author] = self.names[person]
        if None in names:
            notes.append("An author without a name is a stranger, or wrote too little to be told.")
        return replace(answer, names=tuple(names), notes=(*answer.notes, *notes))
