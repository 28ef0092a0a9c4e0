"""The habits and excerpts that explain a flag for "earlier work" or "same writer"."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.batch.workers import Options
from diarize.classes.essays import Essay
from diarize.classes.reading import reading_options
from diarize.classes.results import ExcerptPair, Finding
from diarize.classes.tests import earlier_work, same_writer
from diarize.errors import InputError
from diarize.pipeline.differences import (
    Sample,
    Selection,
    agreeing,
    beyond_chance,
    evidence_of,
    scores,
)
from diarize.pipeline.occurrences import Occurrences
from diarize.results import Evidence
from diarize.spans import Span
from diarize.text.document import prepare

_MOST_REASONS, _MOST_PAIRS = 4, 2
_MOST_EARLIER_TEXTS, _MOST_CLASSMATES = 20, 30
_EXCERPT_WORDS = 60
# The share by which a habit's rate varies between texts, and how much wider the scores still
# spread. They are set on the training writers' honest essays: see benchmarks/evidence.py.
_SPREAD = 0.25
_EARLIER_INFLATION, _PAIR_INFLATION = 1.55, 0.8


class Shown(NamedTuple):
    evidence: tuple[Evidence, ...] = ()
    excerpts: tuple[ExcerptPair, ...] = ()


def _runs(text: Occurrences) -> list[slice]:
    """The runs of sentences that are long enough for an excerpt and hold nothing set aside."""
    judged, found = text.document.judged, []
    for start in range(len(judged)):
        end = start + 1
        while end < len(judged) and judged[end] == judged[end - 1] + 1:
            if text.lengths[start:end].sum() >= _EXCERPT_WORDS:
                break
            end += 1
        found.append(slice(start, end))
    return [run for run in found if text.lengths[run].sum() >= _EXCERPT_WORDS] or found


def _typical(text: Occurrences, index: int, has_more: bool) -> slice:
    """The run in which a habit is nearest to its rate in the whole text, so none is cherry-picked.

    On the side that `has_more` of the habit, the run has it at least once.
    """
    values: NDArray = text.lengths
    bases: NDArray = np.ones(len(values))
    if index < len(text.habits):
        values = text.counts[:, [index]].toarray()[:, 0]
        bases = bases if text.habits[index].per_sentence else np.maximum(text.words, 1)
    rate = values.sum() / bases.sum()

    def distance(run: slice) -> tuple[bool, float]:
        size = values[run].sum()
        return has_more and not size, abs(size / bases[run].sum() - rate)

    return min(_runs(text), key=distance)


def _excerpt(text: Occurrences, index: int | None, has_more: bool) -> tuple[Span, tuple[Span, ...]]:
    """An excerpt's span and the habit's occurrences. Without a habit, it is the text's middle."""
    if index is None:
        runs = _runs(text)
        run = runs[len(runs) // 2]
    else:
        run = _typical(text, index, has_more)
    chosen = np.zeros(len(text.sentences), bool)
    chosen[run] = True
    span = Span(text.sentences[run.start].start, text.sentences[run.stop - 1].end)
    return span, () if index is None else text.spans(index, chosen)


def _shown(
    found: NDArray, inflation: float, sides: dict[str, Sample], other: str, is_alike: bool
) -> Shown:
    """The excerpts are from the first text of the first two `sides`. `other` names the second."""
    here, there = (side.parts[0].occurrences for side in islice(sides.values(), 2))
    indices = beyond_chance(found, here.habits, inflation)[:_MOST_REASONS]
    evidence, pairs = tuple(evidence_of(index, sides) for index in indices), []
    chosen: list[tuple[int | None, str | None]] = [
        (index, own.feature) for index, own in zip(indices, evidence, strict=True)
    ]
    for index, feature in chosen[:_MOST_PAIRS] or [(None, None)]:
        has_more = index is not None and found[index] > 0
        span, marked = _excerpt(here, index, has_more)
        other_span, other_marked = _excerpt(there, index, has_more == is_alike)
        text = there.document.text
        pairs.append(ExcerptPair(other, feature, span, other_span, marked, other_marked, text))
    return Shown(evidence, tuple(pairs))


def unlike_earlier(text: Occurrences, earlier: dict[str, Occurrences]) -> Shown:
    """The habits that differ from `earlier`, by file name. Excerpts are from the longest file."""
    names = sorted(earlier, key=lambda name: -earlier[name].words.sum())
    here = Sample([Selection.whole(text)])
    there = Sample([Selection.whole(earlier[name]) for name in names])
    sides = {"here": here, "in the earlier work": there}
    return _shown(scores(here, there, _SPREAD), _EARLIER_INFLATION, sides, names[0], False)


def alike(text: Occurrences, other: Occurrences, name: str, rest: Sequence[Occurrences]) -> Shown:
    """The habits in which both texts differ from the `rest` of their class, in the same way."""
    here, there, usual = (
        Sample([Selection.whole(one) for one in texts], by_text=True)
        for texts in ([text], [other], rest)
    )
    found = agreeing(scores(here, usual, _SPREAD), scores(there, usual, _SPREAD))
    sides = {"here": here, "in the other essay": there, f"in {len(rest)} further essays": usual}
    return _shown(found, _PAIR_INFLATION, sides, name, True)


class HabitEvidence:
    """Counts a class's essays, each when a flag first needs it. `options` are the check's."""

    def __init__(self, essays: Sequence[Essay], options: Options) -> None:
        self._essays = essays
        self._positions = {essay.name: position for position, essay in enumerate(essays)}
        self._reading = reading_options(options)
        self._essay = lru_cache(4 * _MOST_CLASSMATES)(self._count_essay)

    def _count(self, text: str, language: str) -> Occurrences | None:
        """None for a text without prose, or in another language."""
        document = prepare(text, **self._reading)
        return Occurrences(document) if document.judged and document.language == language else None

    def _count_essay(self, position: int) -> Occurrences | None:
        essay = self._essays[position]
        return self._count(essay.text, essay.check.language) if essay.text else None

    def _against_earlier_work(self, position: int) -> Shown:
        essay, earlier = self._essays[position], {}
        for file in essay.earlier[:_MOST_EARLIER_TEXTS]:
            with suppress(InputError):
                if counted := self._count(file.read(), essay.check.language):
                    earlier[file.name] = counted
        text = self._essay(position)
        return unlike_earlier(text, earlier) if text and earlier else Shown()

    def _beside_classmate(self, position: int, partners: Sequence[int]) -> Shown:
        """The habits shared with the first of the `partners`, against the rest of the class."""
        language, pair = self._essays[position].check.language, (position, *partners)
        others = (n for n, own in enumerate(self._essays) if own.check.language == language)
        counted = filter(None, (self._essay(n) for n in others if n not in pair))
        rest = list(islice(counted, _MOST_CLASSMATES))
        text, other = self._essay(position), self._essay(partners[0])
        if not (text and other and rest):
            return Shown()
        return alike(text, other, self._essays[partners[0]].name, rest)

    def shown_in(self, finding: Finding, position: int) -> Finding:
        """A finding on the essay at `position`, with counts and excerpts if it is such a flag."""
        if finding.flagged and finding.test == earlier_work.TEST.name:
            shown = self._against_earlier_work(position)
        elif finding.flagged and finding.test == same_writer.TEST.name:
            shown = self._beside_classmate(position, [self._positions[n] for n in finding.others])
        else:
            return finding
        evidence = *shown.evidence, *finding.evidence
        return replace(finding, evidence=evidence, excerpts=shown.excerpts)
