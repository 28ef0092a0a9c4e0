"""Windows of words along a text, and the score of each known person in each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.text.document import Document
from diarize.text.words import SPACELESS, count_words
from diarize.writers.delta import Delta, words_of
from diarize.writers.known import MIN_WORDS, KnownWriting
from diarize.writers.model import LinkingModel
from diarize.writers.profiles import Indices, Prose

MAX_WINDOWS = 20_000
# In a script without spaces, a character with the punctuation after it.
_WORD = re.compile(rf"{SPACELESS.pattern}[^\w\s]*|(?:(?!{SPACELESS.pattern})\S)+")
# The default method scores each piece of the text once, however many windows hold it.
_PIECE_WORDS, _PIECES_AT_ONCE = 500, 100
# A person's writing is stood for by so many pieces of this size, from all along it.
_KNOWN_PIECES, _KNOWN_PIECE_WORDS = 12, 5_000


def _piece_edges(prose: Prose, words: int) -> list[int]:
    """The sentences at which about equal pieces of `words` or more start, and their number."""
    before = np.cumsum([0, *map(count_words, prose)])
    wanted = np.linspace(0, before[-1], max(before[-1] // words, 1), endpoint=False)
    return np.unique([*before.searchsorted(wanted), len(prose)]).tolist()


def _pieces(texts: Sequence[Prose], words: int) -> list[Prose]:
    return [prose[a:b] for prose in texts for a, b in pairwise(_piece_edges(prose, words))]


def _sampled_pieces(texts: Sequence[Prose]) -> list[Prose]:
    pieces = _pieces(texts, _KNOWN_PIECE_WORDS)
    if len(pieces) == len(texts):
        return pieces
    return [pieces[i] for i in np.unique(np.linspace(0, len(pieces) - 1, _KNOWN_PIECES, dtype=int))]


@dataclass(frozen=True, eq=False)
class Windows:
    """Windows are laid over all the words of a text, and scored on those that are judged.

    Attributes:
        spans: Windows by 2: where each starts and ends, in characters.
        size: The number of words in each.
        prose: The judged sentences.
        places: Sentences by 2: where each of them starts and ends, in characters.
        language: That of the text.
        left_out: The number of windows that had too few judged words.
    """

    spans: Indices
    size: int
    prose: Prose
    places: Indices
    language: str
    left_out: int = 0

    @classmethod
    def of(cls, document: Document, usable: Prose, window: int, step: int) -> "Windows":
        """`usable` is the part of the document's prose to score. The last window ends the text."""
        words = np.fromiter((m.span() for m in _WORD.finditer(document.text)), (np.int64, 2))
        size = min(window, len(words))
        last = len(words) - size
        firsts = np.unique([*range(0, last, step), last])
        if len(firsts) > MAX_WINDOWS:
            raise InputError(
                f"a step of {step:,} makes {len(firsts):,} windows, and the limit is "
                f"{MAX_WINDOWS:,}: take a longer step"
            )
        spans, kept = np.c_[words[firsts, 0], words[firsts + size - 1, 1]], set(usable)
        judged = zip(document.judged, document.prose, strict=True)
        places = np.array([document.sentences[index] for index, own in judged if own in kept])
        prose = [own for own in document.prose if own in kept]
        laid = cls(spans, size, prose, places, document.language)
        has_enough = laid._sums(laid._words) >= min(MIN_WORDS, size / 4)
        if not has_enough.any():
            raise InputError("no window has enough words of the text's own: take a wider window")
        return cls(spans[has_enough], size, prose, places, laid.language, int((~has_enough).sum()))

    @cached_property
    def _words(self) -> Indices:
        return np.array([count_words(sentence) for sentence in self.prose])

    def _before(self, per_sentence: NDArray) -> NDArray[np.float64]:
        """The running total at both ends of each window. A cut sentence counts by its share."""
        totals = np.repeat(np.append(0, np.cumsum(per_sentence)), 2)[1:-1]
        return np.interp(self.spans, self.places.ravel(), totals)

    def _sums(self, per_sentence: NDArray) -> NDArray[np.float64]:
        return np.diff(self._before(per_sentence))[:, 0]

    def delta_scores(self, people: Sequence[Sequence[Prose]], n_words: int) -> NDArray[np.float64]:
        """Windows by people: minus Delta, standardised on known pieces of a window's size."""
        delta = Delta.of([_pieces(own, self.size) for own in people], n_words)
        words = words_of(self.prose)
        starts, ends = self._before(np.array(list(map(len, words)))).round().astype(int).T
        return -delta.distances(list(chain.from_iterable(words)), starts, ends)

    def default_scores(
        self, people: Sequence[Sequence[Prose]], model: LinkingModel
    ) -> NDArray[np.float64]:
        """Windows by people: the mean over its words of their pieces' log likelihood ratios."""
        known = KnownWriting.of(list(map(_sampled_pieces, people)), [], self.language, model)
        edges = _piece_edges(self.prose, max(min(self.size // 2, _PIECE_WORDS), MIN_WORDS))
        pieces = [self.prose[a:b] for a, b in pairwise(edges)]
        batches = (pieces[n : n + _PIECES_AT_ONCE] for n in range(0, len(pieces), _PIECES_AT_ONCE))
        ratios = np.vstack([known.log_ratios(known.compare(known.profile(own))) for own in batches])
        sums = [self._sums(np.repeat(own, np.diff(edges)) * self._words) for own in ratios.T]
        return np.stack(sums, axis=1) / self._sums(self._words)[:, None]
