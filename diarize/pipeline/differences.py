"""Which habits differ between two samples of writing by more than chance, and how to say so."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtri, xlogy

from diarize.pipeline.occurrences import Habit, Occurrences
from diarize.results import Evidence

# The fewest uses that count as evidence. Fewer convince no reader, however unlikely they are.
LEAST_OCCURRENCES = 5
# The share of comparisons within one writer's work that may show a reason.
_CHANCE_RATE = 0.05
_STRETCH_WORDS, _MOST_STRETCHES = 100, 50
# A habit's dispersion is shrunk towards 1, as if this many further stretches had shown that.
_PRIOR_STRETCHES = 10
# A writer turns to "I" or "you" for a paragraph, so these habits' scores spread this much wider.
_PRONOUN_INFLATION = 1.5
_LEAST_SENTENCES = 3
_MOST_EXAMPLES = 6
SENTENCE_LENGTH = Habit("sentence length", "sentence length", per_sentence=True)


class Selection(NamedTuple):
    """Some of a text's judged sentences."""

    occurrences: Occurrences
    sentences: NDArray[np.bool_]

    @classmethod
    def whole(cls, occurrences: Occurrences) -> "Selection":
        return cls(occurrences, np.ones(len(occurrences.sentences), bool))


@dataclass(frozen=True, eq=False)
class Sample:
    """One side of a comparison: sentences of one or more texts in one language.

    Its counts are kept by stretch, which shows how evenly a habit is spread. With `by_text`, each
    text is one stretch.
    """

    parts: Sequence[Selection]
    by_text: bool = False

    @property
    def habits(self) -> tuple[Habit, ...]:
        return self.parts[0].occurrences.habits

    @cached_property
    def _stretches(self) -> list[sparse.csr_array]:
        """For each part, its stretches by the text's sentences."""
        found = []
        for text, chosen in self.parts:
            rows = np.flatnonzero(chosen)
            wanted = 1 if self.by_text else text.words[rows].sum() // _STRETCH_WORDS
            size = int(np.clip(wanted, 1, min(len(rows), _MOST_STRETCHES)))
            cells = np.arange(len(rows)) * size // len(rows), rows
            found.append(sparse.csr_array((np.ones(len(rows)), cells), (size, len(chosen))))
        return found

    def _by_stretch(self, tables: Iterable[sparse.csr_array]) -> NDArray[np.float64]:
        pairs = zip(self._stretches, tables, strict=True)
        return np.vstack([(stretches @ table).toarray() for stretches, table in pairs])

    @cached_property
    def counts(self) -> NDArray[np.float64]:
        """Stretches by habits."""
        return self._by_stretch(text.counts for text, _ in self.parts)

    @cached_property
    def counts_without_subject(self) -> NDArray[np.float64]:
        return self._by_stretch(text.counts_without_subject for text, _ in self.parts)

    @cached_property
    def bases(self) -> NDArray[np.float64]:
        """Stretches by habits: the number of words or of sentences, as the habit needs."""
        pairs = list(zip(self._stretches, self.parts, strict=True))
        words = np.concatenate([own @ part.occurrences.words for own, part in pairs])
        sentences = np.concatenate([own.sum(axis=1) for own, _ in pairs])
        per_sentence = [habit.per_sentence for habit in self.habits]
        return np.maximum(np.where(per_sentence, sentences[:, None], words[:, None]), 1)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """The words in each sentence."""
        return np.concatenate([text.lengths[chosen] for text, chosen in self.parts])

    def wordings(self, habit: int) -> Counter[str]:
        return sum((text.wordings(habit, chosen) for text, chosen in self.parts), Counter())


def z_scores(
    counts: Sequence[NDArray], bases: Sequence[NDArray], spread: float = 0.0
) -> NDArray[np.float64]:
    """For each column, the signed root of the deviance between the rates of two sides.

    Both arguments have a table for each side, of stretches by columns. The deviance is divided by
    the dispersion between stretches, since words come in bursts. `spread` is the share by which a
    rate varies from one text to the next, however long they are.
    """
    totals, sizes = (np.stack([side.sum(axis=0) for side in own]) for own in (counts, bases))
    rates, expected = totals / sizes, sizes * totals.sum(axis=0) / sizes.sum(axis=0)
    deviance = 2 * xlogy(totals, totals / np.maximum(expected, 1e-9)).sum(axis=0)
    pearson = sum(
        ((own - rate * base) ** 2 / np.maximum(rate * base, 1e-9)).sum(axis=0)
        for own, base, rate in zip(counts, bases, rates, strict=True)
    )
    freedom = sum((len(own) - 1) * (total > 0) for own, total in zip(counts, totals, strict=True))
    dispersion = np.maximum((pearson + _PRIOR_STRETCHES) / (freedom + _PRIOR_STRETCHES), 1)
    dispersion += 2 * spread**2 / (1 / (totals + 1)).sum(axis=0)
    return np.sign(rates[0] - rates[1]) * np.sqrt(np.maximum(deviance, 0) / dispersion)


def agreeing(first: NDArray, second: NDArray) -> NDArray[np.float64]:
    """The weaker of two signed scores, or 0 where they point different ways."""
    return np.sign(first) * np.minimum(np.abs(first), np.abs(second)) * (first * second > 0)


def _length_score(here: Sample, there: Sample, spread: float) -> float:
    """Student's t for the logarithms of the sentences' lengths, if the averages agree with it."""
    first, second = (np.log(np.maximum(side.lengths, 1)) for side in (here, there))
    if min(len(first), len(second)) < _LEAST_SENTENCES:
        return 0.0
    # The floor keeps a few sentences of one length from standing out.
    variance = max(first.var(ddof=1), second.var(ddof=1), 0.05)
    error = np.sqrt(variance * (1 / len(first) + 1 / len(second)) + spread**2 / 2)
    score = (first.mean() - second.mean()) / error
    return float(score) if score * (here.lengths.mean() - there.lengths.mean()) > 0 else 0.0


def scores(here: Sample, there: Sample, spread: float = 0.0) -> NDArray[np.float64]:
    """The z score of each habit and then of the sentences' length, or NaN if it is too rare to try.

    A difference that a text's subject words account for scores 0. `spread` is as in `z_scores`.
    """
    bases, counts = (here.bases, there.bases), (here.counts, there.counts)
    found = agreeing(
        z_scores(counts, bases, spread),
        z_scores((here.counts_without_subject, there.counts_without_subject), bases, spread),
    )
    found /= [_PRONOUN_INFLATION if "person" in habit.family else 1 for habit in here.habits]
    uses = np.stack([side.sum(axis=0) for side in counts])
    found *= np.where(found > 0, *uses) >= LEAST_OCCURRENCES
    found[uses.max(axis=0) < LEAST_OCCURRENCES] = np.nan
    is_countable = all(text.has_spaces for side in (here, there) for text, _ in side.parts)
    return np.append(found, _length_score(here, there, spread)) * (1 if is_countable else np.nan)


def least_score(tried: int, inflation: float) -> float:
    """Bonferroni's bound for so many comparisons, times how much wider real scores spread."""
    return float(-inflation * ndtri(_CHANCE_RATE / 2 / max(tried, 1)))


def beyond_chance(found: NDArray, habits: Sequence[Habit], inflation: float) -> list[int]:
    """The indices of the `scores` to show, the highest first, and one of each family."""
    sizes, least = np.nan_to_num(np.abs(found)), least_score(np.isfinite(found).sum(), inflation)
    by_family: dict[str, int] = {}
    for index in np.argsort(-sizes, kind="stable")[: (sizes >= least).sum()].tolist():
        by_family.setdefault((*habits, SENTENCE_LENGTH)[index].family, index)
    return list(by_family.values())


def _examples(index: int, sides: Sequence[Sample]) -> str:
    """The commonest words that show a habit, in brackets, starting with the first side's."""
    words = [*{word: 0 for side in sides for word, _ in side.wordings(index).most_common()}]
    shown = ", ".join(f"'{word}'" for word in words[:_MOST_EXAMPLES])
    return f" ({shown}{' and the like' * (len(words) > _MOST_EXAMPLES)})"


def evidence_of(index: int, sides: dict[str, Sample]) -> Evidence:
    """Describe the habit at `index` of `scores`. `sides` has samples by the name of their place.

    The first is of one text, and gives the count and the spans. The last gives `elsewhere`.
    """
    samples = list(sides.values())
    if index == len(samples[0].habits):
        means = [float(side.lengths.mean()) for side in samples]
        each = (
            f"{mean:.0f} words in {len(side.lengths):,} sentences {place}"
            for mean, (place, side) in zip(means, sides.items(), strict=True)
        )
        description = f"average sentence length: {', '.join(each)}"
        return Evidence("style", SENTENCE_LENGTH.name, means[0], means[-1], description)
    habit = samples[0].habits[index]
    counts = [int(side.counts[:, index].sum()) for side in samples]
    bases = [int(side.bases[:, index].sum()) for side in samples]
    scale = 100 if habit.per_sentence else 1000
    rates = [scale * count / base for count, base in zip(counts, bases, strict=True)]
    form = (
        "{:,} of {:,} {} ({:.0f}%)"
        if habit.per_sentence
        else "{:,} in {:,} words {} ({:.0f} per 1,000)"
    )
    name = habit.name + (_examples(index, samples) if habit.needs_examples else "")
    description = f"{name}: {', '.join(map(form.format, counts, bases, sides, rates))}"
    ((text, chosen),) = samples[0].parts
    spans = text.spans(index, chosen)
    return Evidence("style", habit.name, rates[0], rates[-1], description, len(spans), spans)
