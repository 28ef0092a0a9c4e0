"""Which of some people each window along a text is most like."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.files import PathLike
from diarize.options import check_count
from diarize.results import StoredResult
from diarize.text.document import Document, Quotations
from diarize.text.words import SPACELESS, count_words
from diarize.writers.attribution import read_with_people
from diarize.writers.delta import N_WORDS, Delta, words_of
from diarize.writers.known import (
    MIN_WORDS,
    KnownWriting,
    people_with_enough_words,
    reason_not_to_judge,
)
from diarize.writers.model import LinkingModel, load_model
from diarize.writers.profiles import Indices, Prose, word_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NEAREST_NOTE = (
    "Each window gets the name of the nearest person, even if someone else wrote it. The scores "
    "only rank: they are no probabilities."
)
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Rolling(StoredResult):
    """The likeness of each window along a text to each of some people's writing.

    Attributes:
        starts: The offset of each window's first character.
        ends: The offset after each window's last character.
        names: The people who could be compared with, in alphabetical order.
        scores: Windows by `names`. Higher is more alike: the mean log likelihood ratio of
            that person against a stranger, or minus Delta.
        window: The number of words in a window.
        step: The number of words from one window's start to the next.
        method: "default" or "delta".
    """

    _type = "rolling"

    starts: tuple[int, ...] = field(repr=False)
    ends: tuple[int, ...] = field(repr=False)
    names: tuple[str, ...]
    scores: NDArray[np.float64] = field(repr=False)
    window: int
    step: int
    method: str

    @property
    def authors(self) -> tuple[str, ...]:
        """The name with the highest score in each window."""
        return tuple(self.names[best] for best in self.scores.argmax(axis=1))

    def to_records(self) -> list[dict[str, Any]]:
        """A row for each window, for `pandas.DataFrame`: its start, end and author, and for each
        person a column such as "score: Ann"."""
        columns = ["start", "end", "author", *(f"score: {name}" for name in self.names)]
        rows = zip(self.starts, self.ends, self.authors, *self.scores.T.tolist(), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def to_html(self, title: str = "Document") -> str:
        """The report as one page, headed `title`. Of the text, it holds the headings alone."""
        from diarize.report.rolling import page

        return page(self, title)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the scores and the text's headings, on `ax` or a new figure. Needs matplotlib."""
        from diarize.report.rolling import plot

        return plot(self, ax)

    def _is_coherent(self) -> bool:
        return (
            super()._is_coherent()
            and self.scores.shape == (len(self.starts), len(self.names))
            and len(self.starts) == len(self.ends) > 0
            and len(self.names) > 1
            and bool(np.isfinite(self.scores).all())
            and bool(np.less(self.starts, self.ends).all())
            and bool((np.diff([self.starts, self.ends]) > 0).all())
        )

    def _extent(self) -> int:
        return max(super()._extent(), self.ends[-1])


def rolling(
    text: str,
    known: Mapping[str, Iterable[str]],
    *,
    window: int = 5000,
    step: int = 500,
    method: str = "default",
    n_words: int = N_WORDS,
    language: str | None = None,
    preset: PathLike = "prose",
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
) -> Rolling:
    """Slide a window along a text, and score each known person in each.

    Args:
        text: The text in question. It needs 100 words of its own.
        known: From 2 to 200 names, each with a list of that person's texts. A person with under
            100 usable words is left out, with a note.
        window: The number of words in a window, 100 or more. A shorter text is one window.
        step: The number of words by which it moves. The last window ends with the text.
        method: "default", or "delta" for Burrows's Delta, which takes any language, and verse.
        n_words: For "delta", how many of the known writing's commonest words it compares.
        language: A language code such as "en". It is detected if left out.
        preset: "prose", or the path of a linking model.
        ignore: Spans of `text` to set aside, as (start, end) in characters.
        quotations: "aside" to leave quotations and dialogue out of all the texts, or "keep".
        template: Wording that the writers were given, which is set aside in all the texts.

    Returns:
        The windows, a score for each person in each, and the nearest person's name.

    Raises:
        InputError: If the text or the known writing is too little, the default method does not
            know the language, or an option is invalid.

    Examples:
        >>> def essay(name):
        ...     return diarize.read(f"examples/crossdoc-class/{name}.txt")
        >>> known = {"A": [essay("libraries"), essay("railways")], "B": [essay("allotments")]}
        >>> crossdoc.rolling(essay("markets"), known, window=300, step=100).authors[0]
        'A'
    """
    check_count("window", window)
    check_count("step", step)
    if window < MIN_WORDS:
        raise InputError(f"window must be {MIN_WORDS} words or more, not {window}")
    model = load_model(preset)
    options: dict[str, Any] = {"language": language, "quotations": quotations, "template": template}
    document, people, usable = read_with_people(text, known, (), method, n_words, ignore, options)
    writing, notes = people_with_enough_words(people, usable.people)
    languages = [document.language] if method == "delta" else model.languages
    if reason := reason_not_to_judge(
        words := word_count(usable.text), document.language, languages
    ):
        advice = ["The method delta takes any language."] if words >= MIN_WORDS else usable.notes
        raise InputError(" ".join([reason, *advice]))
    if len(writing) < 2:
        lack = "rolling needs usable writing by two people or more."
        raise InputError(" ".join([lack, *notes, *usable.notes]))
    windows = Windows.of(document, usable.text, int(window), int(step))
    if windows.size < window:
        notes.append(f"The text has only {windows.size:,} words, so it is one window.")
    if windows.left_out:
        notes.append(f"Windows left out as set aside or known: {windows.left_out:,}.")
    starts, ends = windows.spans.T.tolist()
    return Rolling(
        starts=tuple(starts),
        ends=tuple(ends),
        names=tuple(writing),
        scores=windows.delta_scores(list(writing.values()), n_words)
        if method == "delta"
        else windows.default_scores(list(writing.values()), model),
        window=windows.size,
        step=int(step),
        method=method,
        model=model.name if method == "default" else method,
        language=document.language,
        notes=(_NEAREST_NOTE, *notes, *document.notes, *usable.notes),
        set_aside=document.set_aside,
        text=document.text,
    )
