"""Say in plain words, with counts that a reader can check, how a passage differs from the rest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.items import Units
from diarize.features.table import Table
from diarize.pipeline.differences import (
    LEAST_OCCURRENCES,
    Sample,
    Selection,
    beyond_chance,
    evidence_of,
    least_score,
    scores,
    z_scores,
)
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.occurrences import Occurrences
from diarize.results import Evidence, Segment
from diarize.text.document import Document

_MOST_SHOWN = 5
# A passage is selected as an outlier, so its z scores spread this much wider than by chance.
# This and the next two are set on the training writers' honest essays: see benchmarks/evidence.py.
PASSAGE_INFLATION = 1.2
_LEAST_TOPIC_SCORE = 4.0
_DIVISION_INFLATION = 1.3
_STYLE_FAMILIES = ("habit", "style", "space", "voice", "phrasing", "style vector", "embedding")
_TOPIC_FAMILIES = ("topic", "vocabulary", "relational")

# Evidence, and the log odds that it accounts for.
Weighted = tuple[float, Evidence]
_MOST_EXAMPLES, _SHORTEST_WORD = 4, 5


def _credit(contributions: Table) -> dict[str, float]:
    """The log odds that each family of features added, and each "habit: NAME" by itself."""
    credit: dict[str, float] = defaultdict(float)
    for name, value in zip(contributions.names, contributions.values.mean(axis=0), strict=True):
        is_habit = name.startswith("habit: ")
        credit[name.partition(", " if is_habit else ": ")[0]] += max(float(value), 0)
    return credit


@dataclass(frozen=True, eq=False)
class Explainer:
    """Finds the differences within one document that are beyond chance, and counts them.

    Attributes:
        occurrences: The habits of the text.
        content_words: Its judged sentences by the counts of stems.
    """

    occurrences: Occurrences
    content_words: sparse.csr_array

    @classmethod
    def of(cls, document: Document, units: Units) -> "Explainer":
        """Build one for `document`, whose judged sentences have the tokens `units`."""
        return cls(Occurrences(document), units.counts("content words"))

    def _habits(
        self, here: NDArray, there: NDArray, there_is: str, credit: dict[str, float]
    ) -> Iterator[Weighted]:
        """Yield the habits that differ, weighted by their own credit and a share of style's."""
        first, second = (Sample([Selection(self.occurrences, side)]) for side in (here, there))
        found = scores(first, second)
        pooled = sum(credit[family] for family in _STYLE_FAMILIES)
        for index in beyond_chance(found, first.habits, PASSAGE_INFLATION)[:_MOST_SHOWN]:
            piece = evidence_of(index, {"here": first, there_is: second})
            share = found[index] ** 2 / np.nansum(found**2)
            yield credit[f"habit: {piece.feature}"] + pooled * share, piece

    def _topic(
        self, here: NDArray, there: NDArray, there_is: str, credit: dict[str, float]
    ) -> Iterator[Weighted]:
        uses = self.content_words
        own, others = np.stack([here, there]).astype(np.float64) @ uses
        # The same measure for the other side's own stretches, of about the same size.
        members = np.flatnonzero(there)
        stretches = np.array_split(members, min(max(round(len(members) / here.sum()), 2), 50))
        counts = [uses[stretch].sum(axis=0) for stretch in stretches]
        shared = np.array([[own @ (others > 0)]]), np.array([[n @ (others > n)] for n in counts])
        sizes = np.maximum([[own.sum()]], 1), np.maximum([[n.sum()] for n in counts], 1)
        if z_scores(shared, sizes)[0] <= -_LEAST_TOPIC_SCORE:
            found, usual = (
                float(100 * a.sum() / b.sum()) for a, b in zip(shared, sizes, strict=True)
            )
            wording = (
                f"subject words shared with the text {there_is}: {found:.0f}% here, "
                f"{usual:.0f}% in its other stretches of this size"
            )
            piece = Evidence("topic", "shared subject words", found, usual, wording)
            yield sum(credit[family] for family in _TOPIC_FAMILIES), piece

    def explain(
        self,
        contributions: Table,
        here: NDArray[np.bool_],
        there: NDArray[np.bool_],
        there_is: str = "elsewhere",
    ) -> tuple[Evidence, ...]:
        """Give the evidence that the sentences `here` are not by the author of those `there`.

        It is empty if no single difference is beyond chance.

        Args:
            contributions: What each feature added to the log odds of another author, averaged
                over the rows. They decide the order. "habit: NAME" is credited to that habit, and
                any other feature to its family, which counts as style, as topic or not at all.
            here: Picks the sentences in question.
            there: Picks the sentences that they are compared with.
            there_is: What the wording calls the place of those.
        """
        if not here.any() or not there.any():
            return ()
        sides = here, there, there_is, _credit(contributions)
        pieces = [*self._habits(*sides), *self._topic(*sides)]
        return tuple(evidence for _, evidence in sorted(pieces, key=lambda p: -p[0])[:_MOST_SHOWN])


def between_authors(
    document: Document, segments: Sequence[Segment], n_authors: int
) -> tuple[tuple[Evidence, ...], ...]:
    """For each author, the habits in which their segments differ from the others' beyond chance."""
    if n_authors < 2:
        return ()
    text = Occurrences(document)
    starts = [sentence.start for sentence in text.sentences]
    places = np.searchsorted([segment.start for segment in segments], starts, "right") - 1
    labels = np.array([segment.author for segment in segments])[places]

    def differences(own: NDArray[np.bool_]) -> tuple[Evidence, ...]:
        if own.all() or not own.any():
            return ()
        here, there = (Sample([Selection(text, side)]) for side in (own, ~own))
        found = beyond_chance(scores(here, there), here.habits, _DIVISION_INFLATION)
        sides = {"in these parts": here, "elsewhere": there}
        return tuple(evidence_of(index, sides) for index in found[:_MOST_SHOWN])

    return tuple(differences(labels == author) for author in range(n_authors))


def _sentence_evidence(
    text: Occurrences, generated: GeneratedText, sides: NDArray[np.bool_]
) -> Evidence:
    model_like, sizes = sides @ (1 * (generated.odds.chat > 0)), sides.sum(axis=1)
    here, elsewhere = (100 * model_like / sizes).tolist()
    description = (
        f"sentences worded like a language model's: {model_like[0]} of {sizes[0]} here, "
        f"{model_like[1]} of {sizes[1]} elsewhere"
    )
    spans = tuple(
        text.sentences[row] for row in np.flatnonzero(sides[0] & (generated.odds.chat > 0))
    )
    values = here, elsewhere, description, len(spans), spans
    return Evidence("language model", "model-like sentences", *values)


def _word_evidence(
    text: Occurrences, generated: GeneratedText, sides: NDArray[np.bool_]
) -> list[Evidence]:
    words = [[word for word in own if word.isalpha()] for own in text.sentence_words]
    vocabulary = sorted({word for own in words for word in own if len(word) >= _SHORTEST_WORD})
    weights = dict(zip(vocabulary, generated.model.ngrams.word_weights(vocabulary), strict=True))
    least = generated.model.thresholds.favoured_weight
    favoured = [[word for word in own if weights.get(word, 0) >= least] for own in words]
    counts = [np.array([[len(favoured[row])] for row in np.flatnonzero(side)]) for side in sides]
    bases = [np.maximum(text.words[side], 1)[:, None] for side in sides]
    uses, totals = ([int(side.sum()) for side in own] for own in (counts, bases))
    if uses[0] < LEAST_OCCURRENCES or z_scores(counts, bases)[0] < least_score(
        1, PASSAGE_INFLATION
    ):
        return []
    here, elsewhere = (1000 * use / total for use, total in zip(uses, totals, strict=True))
    used = sorted({word for index in np.flatnonzero(sides[0]) for word in favoured[index]})
    # A word that the rest of the text has too is likelier a topic word than a habit.
    in_rest = {word for index in np.flatnonzero(sides[1]) for word in favoured[index]}
    examples = sorted(used, key=lambda word: (word in in_rest, -weights[word]))[:_MOST_EXAMPLES]
    description = (
        f"words that language models favour, such as {', '.join(map(repr, examples))}: "
        f"{uses[0]:,} in {totals[0]:,} words here ({here:.0f} per 1,000), "
        f"{uses[1]:,} in {totals[1]:,} words elsewhere ({elsewhere:.0f} per 1,000)"
    )
    spans = text.word_spans(set(used), sides[0])
    values = here, elsewhere, description, len(spans), spans
    return [Evidence("language model", "favoured words", *values)]


def generated_evidence(
    document: Document, generated: GeneratedText, here: NDArray[np.bool_], rest: NDArray[np.bool_]
) -> tuple[Evidence, ...]:
    """Why the sentences `here` read like a language model's, beside `rest`. Neither is empty."""
    sides, text = np.stack([here, rest]), Occurrences(document)
    return (_sentence_evidence(text, generated, sides), *_word_evidence(text, generated, sides))
