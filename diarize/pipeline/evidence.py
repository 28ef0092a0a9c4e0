"""Say in plain words, with both numbers, what made a scorer single a passage out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.habits import Habits, document_habits
from diarize.features.items import Units, token_pattern
from diarize.features.table import Table
from diarize.features.word_lists import word_classes
from diarize.results import Evidence
from diarize.text.document import Document

_MOST_SHOWN = 5
# In standard errors: a smaller difference is too likely to be chance to be shown.
_NOTICEABLE = 2.0
_AVERAGES = {
    "sentence length": "sentences average {:.0f} words {here}, {:.0f} {there}",
    "word length": "words average {:.1f} letters {here}, {:.1f} {there}",
}

# Evidence, and the log odds that it accounts for.
Weighted = tuple[float, Evidence]


def habit_evidence(habits: Habits, index: int, rates: NDArray, places: dict[str, str]) -> Evidence:
    name = habits.names[index]
    if name in _AVERAGES:
        wording = _AVERAGES[name]
    elif name.startswith("sentences"):
        rates, wording = rates * 100, name + ": {:.0f}% {here}, {:.0f}% {there}"
    else:
        rates, wording = rates * 1000, name + ": {:.0f} per 1,000 words {here}, {:.0f} {there}"
    here, there = rates.tolist()
    return Evidence("style", name, here, there, wording.format(here, there, **places))


def _as_written(word: str) -> str:
    return word.capitalize() if word.partition("'")[0] == "i" else word


@dataclass(frozen=True, eq=False)
class Explainer:
    """Turns a scorer's contributions for one document into differences that a reader can count.

    Attributes:
        document: The text. The other fields have a row for each of its judged sentences.
        habits: The counts of habits.
        words: The number of words.
        content_words: The counts of stems.
    """

    document: Document
    habits: Habits
    words: NDArray[np.float64]
    content_words: sparse.csr_array

    @classmethod
    def of(cls, document: Document, units: Units) -> "Explainer":
        """`units` are the document's judged sentences."""
        habits = document_habits(document, units)
        return cls(document, habits, units.words, units.counts("content words"))

    @cached_property
    def _function_words(self) -> tuple[list[str], NDArray[np.float64]]:
        """The commonest function words, and sentences by their counts."""
        known, tokens = (
            word_classes(self.document.language),
            token_pattern(self.document.language),
        )
        found = [
            [word for word in tokens.findall(sentence.lower()) if word in known]
            for sentence in self.document.prose
        ]
        common = [word for word, _ in Counter(w for s in found for w in s).most_common(100)]
        counts = np.zeros((len(found), len(common)))
        column = {word: index for index, word in enumerate(common)}
        for row, words in zip(counts, found, strict=True):
            np.add.at(row, [column[word] for word in words if word in column], 1)
        return common, counts

    def _differences(self, habits: Habits, sides: NDArray) -> tuple[NDArray, NDArray]:
        rates, bases = habits.rates(sides), np.maximum(sides @ habits.bases, 1)
        errors = np.sqrt(habits.variances * (1 / bases).sum(axis=0))
        return rates, np.abs(rates[0] - rates[1]) / errors

    def _habits(self, sides: NDArray, credit: dict[str, float], places: dict) -> Iterator[Weighted]:
        """A habit gets its own credit, and a part of what the measures over all habits got."""
        habits = self.habits
        rates, scores = self._differences(habits, sides)
        for index in np.flatnonzero(scores >= _NOTICEABLE).tolist():
            shared = credit["habit"] * scores[index] ** 2 / (scores @ scores)
            yield (
                credit[habits.names[index]] + shared,
                habit_evidence(habits, index, rates[:, index], places),
            )

    def _words(self, sides: NDArray, credit: dict[str, float], places: dict) -> Iterator[Weighted]:
        words, counts = self._function_words
        bases = np.broadcast_to(self.words[:, None], counts.shape)
        habits = Habits(tuple(f"the word '{_as_written(word)}'" for word in words), counts, bases)
        rates, scores = self._differences(habits, sides)
        for index in np.argsort(-scores, kind="stable")[:2]:
            if scores[index] > _NOTICEABLE and counts[:, index].sum() > 2:
                learned = credit["style"] + credit["space"] + credit["voice"]
                learned += credit["phrasing"] + credit["style vector"] + credit["embedding"]
                shared = learned * scores[index] ** 2 / (scores @ scores)
                yield shared, habit_evidence(habits, index, rates[:, index], places)

    def _topic(self, sides: NDArray, credit: dict[str, float], places: dict) -> Iterator[Weighted]:
        uses = self.content_words
        here, there = sides @ uses
        found_there = 100 * (here @ (there > 0)) / max(here.sum(), 1)
        # The same measure for the other side's own stretches, of about the same size.
        members = np.flatnonzero(sides[1])
        stretches = np.array_split(members, min(max(round(len(members) / sides[0].sum()), 2), 50))
        counts = [uses[stretch].sum(axis=0) for stretch in stretches]
        usual = 100 * sum(own @ (there > own) for own in counts) / max(there.sum(), 1)
        if found_there < usual:
            wording = (
                f"subject words shared with the text {places['there']}: {found_there:.0f}% "
                f"{places['here']}, {usual:.0f}% in its other stretches of this size"
            )
            values = float(found_there), float(usual)
            piece = Evidence("topic", "shared subject words", *values, wording)
            yield credit["topic"] + credit["vocabulary"] + credit["relational"], piece

    def _credit(self, contributions: Table) -> dict[str, float]:
        """The log odds that each habit, and each other family of features, added."""
        credit: dict[str, float] = defaultdict(float)
        for name, value in zip(contributions.names, contributions.values.mean(axis=0), strict=True):
            family, _, detail = name.partition(": ")
            habit = detail.split(", ")[0]
            is_one_habit = family == "habit" and habit in self.habits.names
            credit[habit if is_one_habit else family] += max(float(value), 0)
        return credit

    def explain(
        self,
        contributions: Table,
        here: NDArray[np.bool_],
        there: NDArray[np.bool_],
        there_is: str = "elsewhere",
        behind_comparison: Table | None = None,
    ) -> tuple[Evidence, ...]:
        """Give the evidence that the sentences `here` are not by the author of those `there`.

        Args:
            contributions: What each feature added to the log odds of another author, averaged
                over the rows. "habit: NAME" is credited to that habit, and any other feature to
                its family. The families "habit", "style", "space", "voice", "phrasing",
                "style vector" and "embedding" count as style; "topic", "vocabulary" and
                "relational" as topic.
            here: Picks the sentences in question.
            there: Picks the sentences that they are compared with.
            there_is: What the wording calls the place of those.
            behind_comparison: The contributions to the features of the family "comparison",
                among which the credit of that family is shared out.
        """
        if not here.any() or not there.any():
            return ()
        sides, places = (
            np.stack([here, there]).astype(np.float64),
            {"here": "here", "there": there_is},
        )
        credit = self._credit(contributions)
        through_comparison = credit.pop("comparison", 0)
        if behind_comparison is not None:
            behind = self._credit(behind_comparison)
            for name, value in behind.items():
                credit[name] += through_comparison * value / (sum(behind.values()) or 1)
        finders: tuple[Callable[..., Iterator[Weighted]], ...] = (
            self._habits,
            self._words,
            self._topic,
        )
        pieces = [
            piece for find in finders for piece in find(sides, credit, places) if piece[0] > 0
        ]
        return tuple(evidence for _, evidence in sorted(pieces, key=lambda p: -p[0])[:_MOST_SHOWN])
