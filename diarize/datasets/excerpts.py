"""Excerpts of writings, and how they are laid out as one labelled text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from diarize.datasets.corpus import Writing
from diarize.spans import Turn
from diarize.text.sentences import split_sentences


class Sentence(NamedTuple):
    """A sentence of a writing, with its number of words."""

    text: str
    words: int
    opens_paragraph: bool


@dataclass(frozen=True)
class SourceExcerpt:
    """Consecutive `sentences` of the writing `source`."""

    source: Writing
    sentences: tuple[Sentence, ...]

    @classmethod
    def whole(cls, writing: Writing) -> "SourceExcerpt":
        """Split all of `writing` into sentences."""
        sentences = [
            Sentence(paragraph[start:end], paragraph.count(" ", start, end) + 1, index == 0)
            for paragraph in writing.paragraphs
            for index, (start, end) in enumerate(split_sentences(paragraph, writing.language))
        ]
        return cls(writing, tuple(sentences))

    @property
    def words(self) -> int:
        """The number of words."""
        return sum(sentence.words for sentence in self.sentences)

    def part(self, start: int, end: int) -> "SourceExcerpt":
        """The sentences from `start` up to `end`."""
        return replace(self, sentences=self.sentences[start:end])

    def places(self, at_paragraphs: bool) -> list[int]:
        """The indices at which it may be cut, both ends included."""
        inner = [i for i, s in enumerate(self.sentences) if s.opens_paragraph or not at_paragraphs]
        return sorted({0, *inner, len(self.sentences)})

    def paragraphed(self, rng: np.random.Generator) -> "SourceExcerpt":
        """Give it paragraphs of 3 to 8 sentences, if its source has only one."""
        if len(self.source.paragraphs) > 1:
            return self
        starts = {0, *rng.integers(3, 9, len(self.sentences)).cumsum()}
        opened = (s._replace(opens_paragraph=i in starts) for i, s in enumerate(self.sentences))
        return replace(self, sentences=tuple(opened))

    def run_near(self, place: float, words: float, at_paragraphs: bool) -> tuple[int, int]:
        """The run of sentences of about `words` words whose middle is nearest `place`, 0 to 1."""
        places = np.array(self.places(at_paragraphs))
        before = np.cumsum([0, *(sentence.words for sentence in self.sentences)])[places]
        start, end = np.triu_indices(len(places), 1)
        misfit = np.abs(np.log((before[end] - before[start]) / words))
        best = (
            misfit + 2 * np.abs((before[end] + before[start]) / before[-1] / 2 - place)
        ).argmin()
        return int(places[start[best]]), int(places[end[best]])

    def draw(
        self, words: int, at_paragraphs: bool, rng: np.random.Generator
    ) -> "tuple[SourceExcerpt, list[SourceExcerpt]] | None":
        """Draw a shortest run of at least `words` words. Return it and the two remainders."""
        places = np.array(self.places(at_paragraphs))
        before = np.cumsum([0, *(sentence.words for sentence in self.sentences)])[places]
        starts = np.flatnonzero(before[-1] - before >= max(words, 1))
        if not len(starts):
            return None
        first = rng.choice(starts)
        start, end = places[first], places[before.searchsorted(before[first] + max(words, 1))]
        return self.part(start, end), [self.part(0, start), self.part(end, len(self.sentences))]


def lay_out(
    excerpts: Sequence[SourceExcerpt], *, paragraphs: bool, break_at_seams: bool
) -> tuple[str, tuple[Turn, ...], tuple[int, ...]]:
    """Join excerpts into one text.

    Args:
        excerpts: The parts, in order.
        paragraphs: Whether to keep paragraph breaks.
        break_at_seams: Whether each excerpt starts a paragraph.

    Returns:
        The text, its authors' turns, and the character offsets at which the source changes.
    """
    excerpts = [excerpt for excerpt in excerpts if excerpt.sentences]
    text, starts = "", []
    for excerpt in excerpts:
        for index, sentence in enumerate(excerpt.sentences):
            opens = sentence.opens_paragraph if index else break_at_seams
            text += ("\n\n" if opens and paragraphs else " ") if text else ""
            if index == 0:
                starts.append(len(text))
            text += sentence.text
    sources = [excerpt.source for excerpt in excerpts]
    seams = tuple(starts[i] for i in range(1, len(starts)) if sources[i] is not sources[i - 1])
    authors = [(source.corpus, source.author) for source in sources]
    numbers = {author: number for number, author in enumerate(dict.fromkeys(authors))}
    ends, turns = [*starts[1:], len(text)], []
    for author, run in groupby(range(len(authors)), authors.__getitem__):
        indices = list(run)
        turns.append(Turn(starts[indices[0]], ends[indices[-1]], numbers[author]))
    return text, tuple(turns), seams
