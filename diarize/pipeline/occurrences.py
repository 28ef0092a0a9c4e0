"""Where each habit occurs in a text as it is printed, so that a reader can check a count.

The scorers' habits are counted in normalised prose, with quotations cut out of their sentences. A
reader finds other numbers there, so evidence is counted here.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.items import LONGEST_WORD, STEM_LETTERS
from diarize.features.word_lists import (
    WORD_CLASSES,
    habit_bit,
    phrase_patterns,
    word_classes,
    word_habits,
)
from diarize.languages import either, load_language
from diarize.spans import Span
from diarize.text.document import Document
from diarize.text.normalise import Normalised, code_points, normalise
from diarize.text.words import SPACELESS

# Stands for each character that is set aside. No pattern matches it.
_HIDDEN = "\0"
# The kinds of span that a reader sees as part of a sentence, unlike a page header inside it.
_IN_A_SENTENCE = ("quotation", "citation", "formula", "code", "template", "ignored")
_DASHES = code_points("‒–—―")
_BLANKS = re.compile(r"\s{2,}")
# One match in each run between blanks that has a letter or a digit.
_COUNTED_WORD = re.compile(r"[^\W_]\S*")
# A content word is the text's subject from this many uses, and from this share of its words.
_SUBJECT_USES, _SUBJECT_SHARE = 3, 0.001
# Whether a text says "he", "she" or "they" depends on what it is about.
_ABOUT_THE_SUBJECT = "third person"
_MARKS = {
    "commas": r",(?!(?<=\d,)\d)",
    "semicolons": ";",
    "colons": r":(?!(?<=\d:)\d|//)",
    "question marks": r"\?",
    "exclamation marks": "!",
    "opening brackets": r"[(\[]",
    "dashes": r"—(?!(?<=\d—)\d)|(?<= )-(?= )",
}
_GREEK_MARKS = {"semicolons": "·", "question marks": "[;?]"}
# The scorers' patterns for these take in a neighbouring character, or count a dash as a hyphen.
_NOT_AS_PRINTED = ("hyphens", "spaced dashes")
_ENDINGS = ("ly", "ing", "ed")
_ABSTRACT_NOUNS = "abstract nouns such as -tion and -ness"
_BY_PATTERN = ("contractions", _ABSTRACT_NOUNS, "British spellings", "American spellings")
_OPENING_CLASSES = ("articles", "demonstratives", "coordinators", "subordinators", "connectives")
_LONG_WORDS, _SHORT_SENTENCE, _LONG_SENTENCE = (7, 10), 10, 30


class Habit(NamedTuple):
    """A habit that evidence can count.

    Attributes:
        name: What evidence calls it.
        family: The habits of one family say much the same.
        per_sentence: Whether it is a share of the sentences, and no rate per word.
        needs_examples: Whether the name is a term that a reader may not know.
    """

    name: str
    family: str
    per_sentence: bool = False
    needs_examples: bool = False


def _as_written(word: str) -> str:
    return word.capitalize() if word.partition("'")[0] == "i" else word


def _word_habit(word: str) -> str:
    return f"the word '{_as_written(word)}'"


@cache
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    marks = _MARKS | (_GREEK_MARKS if language == "el" else {})
    phrases = {n: own for n, own in phrase_patterns(language).items() if n not in _NOT_AS_PRINTED}
    own = phrases if word_classes(language) else {}
    return {name: re.compile(pattern) for name, pattern in marks.items()} | own


@cache
def _word_pattern(language: str) -> re.Pattern[str]:
    """The pattern of a word. A hyphenated compound is one, and so is an elision such as "l'"."""
    word, elisions = r"[^\W_]+(?:['-][^\W_]+)*", load_language(language).elisions
    return re.compile(rf"(?i:{either(elisions)})'(?=\w)|{word}" if elisions else word)


@cache
def habits_of(language: str) -> tuple[Habit, ...]:
    """The habits of `language`. Names, numbers, capitals and symbols are topic, and left out."""
    # The names quote English words, which stand for their like in another language.
    terms = ("passives",) if language == "en" else ("passives", "commas before")
    found = [
        Habit(name, "commas" if "commas" in name else name, False, name.startswith(terms))
        for name in _patterns(language)
    ]
    # A language without lists borrows English patterns, which would name habits that it lacks.
    has_lists = bool(word_classes(language))
    found += [Habit(f"words of {n} letters or more", "long words") for n in _LONG_WORDS]
    found += [Habit(f"words ending in -{ending}", ending) for ending in _ENDINGS]
    found += [Habit("words with a hyphen", "hyphens")]
    if has_lists:
        found += [Habit(name, name, needs_examples=True) for name in _BY_PATTERN]
    classes = [name for name in WORD_CLASSES if name != _ABOUT_THE_SUBJECT]
    found += [Habit(name, name, needs_examples=True) for name in classes]
    found += [
        Habit(_word_habit(word), WORD_CLASSES[index])
        for word, index in word_classes(language).items()
        if WORD_CLASSES[index] in classes
    ]
    found += [Habit(f"sentences opening with {n}", n, True, True) for n in _OPENING_CLASSES]
    return (
        *found,
        Habit(f"sentences under {_SHORT_SENTENCE} words", "sentence length", True),
        Habit(f"sentences over {_LONG_SENTENCE} words", "sentence length", True),
        Habit("sentences without a comma", "commas", True),
    )


@cache
def _columns(language: str) -> dict[str, int]:
    return {habit.name: column for column, habit in enumerate(habits_of(language))}


def _class_of(word: str, language: str) -> str | None:
    """A function word's class, or None. In capitals, words such as "US" and "WHO" are names."""
    index = word_classes(language).get(word.lower())
    return None if index is None or (word.isupper() and len(word) > 1) else WORD_CLASSES[index]


@lru_cache(maxsize=100_000)
def _describe(word: str, language: str) -> tuple[tuple[int, ...], str | None]:
    """The columns of a word's habits, and its stem if it is a content word."""
    if len(word) > LONGEST_WORD:
        return (), None
    lower, letters = word.lower(), sum(map(str.isalpha, word))
    names = [f"words of {n} letters or more" for n in _LONG_WORDS if letters >= n]
    bits = word_habits(lower, language)
    names += [name for name in _BY_PATTERN if bits & habit_bit(name)]
    if language == "en":
        names += [f"words ending in -{ending}" for ending in _ENDINGS if lower.endswith(ending)]
    if "-" in word and letters:
        names.append("words with a hyphen")
    if word_class := _class_of(word, language):
        names += [word_class, _word_habit(lower)]
    columns = _columns(language)
    stem = None if word_class or "contractions" in names else lower[:STEM_LETTERS]
    return tuple(columns[name] for name in names if name in columns), stem


def _masked(copy: Normalised, spans: list[Span], mask: str) -> str:
    """The text of `copy`, with `mask` for each character of `spans`, which are of the original."""
    pieces, position = [], 0
    for start, end in (copy.from_original(*span) for span in spans):
        pieces += [copy.text[position:start], mask * (end - start)]
        position = end
    return "".join([*pieces, copy.text[position:]])


def _printed_copy(text: str, start: int, end: int) -> Normalised:
    """`text[start:end]` normalised on one line, but with its dashes told from hyphens."""
    copy = normalise(text[start:end])
    codes, original = code_points(copy.text).copy(), code_points(text[start:end])
    is_dash = np.isin(original[copy.origins], _DASHES) | (copy.ends - copy.origins > 1)
    codes[is_dash & (codes == ord("-"))] = ord("—")
    line = codes.tobytes().decode("utf-32-le").replace("\n", " ")
    copy = Normalised(line, copy.origins + start, copy.ends + start)
    return copy.replaced((*blank.span(), " ") for blank in _BLANKS.finditer(line))


class _Words(NamedTuple):
    """The words of the judged sentences, in order.

    Attributes:
        texts: Each word as it is written.
        spans: Its start and end in the copy.
        rows: Its sentence.
        edges: The index of each sentence's first word, and then the number of words.
    """

    texts: list[str]
    spans: NDArray[np.int64]
    rows: NDArray[np.int64]
    edges: list[int]


@dataclass(frozen=True, eq=False)
class Occurrences:
    """The habits and words in a document's judged sentences, outside what is set aside."""

    document: Document

    @property
    def habits(self) -> tuple[Habit, ...]:
        return habits_of(self.document.language)

    @cached_property
    def sentences(self) -> list[Span]:
        return [self.document.sentences[index] for index in self.document.judged]

    @cached_property
    def _copy(self) -> Normalised:
        return _printed_copy(self.document.text, self.sentences[0].start, self.sentences[-1].end)

    @cached_property
    def _edges(self) -> NDArray[np.int64]:
        """Each sentence's start and end in the copy."""
        return self._copy.origins.searchsorted(np.array(self.sentences, dtype=np.int32))

    def _without(self, kept: tuple[str, ...], mask: str) -> str:
        first, last = self.sentences[0].start, self.sentences[-1].end
        asides = (own for own in self.document.set_aside if own.kind not in kept)
        return _masked(
            self._copy, [Span(a, b) for a, b, _ in asides if a < last and first < b], mask
        )

    @cached_property
    def _own(self) -> str:
        return self._without((), _HIDDEN)

    @cached_property
    def _printed(self) -> list[str]:
        """Each sentence as a reader sees it."""
        text = self._without(_IN_A_SENTENCE, " ")
        return [text[start:end] for start, end in self._edges.tolist()]

    @cached_property
    def words(self) -> NDArray[np.int64]:
        """Each sentence's own words: what stands between blanks and has a letter or a digit."""
        return np.array([_count_words(self._own[a:b]) for a, b in self._edges.tolist()])

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """Each sentence's words, with those of its quotations and citations."""
        return np.array(list(map(_count_words, self._printed)))

    @cached_property
    def has_spaces(self) -> bool:
        """Whether the script has spaces. Without them, readers would not agree on a word count."""
        return 2 * len(SPACELESS.findall(self._own)) < sum(map(str.isalpha, self._own))

    @cached_property
    def _words(self) -> _Words:
        pattern, own = _word_pattern(self.document.language), self._own
        matches = chain(*(pattern.finditer(own, *edges) for edges in self._edges.tolist()))
        offsets = [*chain.from_iterable(map(re.Match.span, matches))]
        texts = [own[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True)]
        spans = np.array(offsets, np.int64).reshape(-1, 2)
        edges = np.append(spans[:, 0].searchsorted(self._edges[:, 0]), len(texts))
        rows = np.arange(len(edges) - 1).repeat(np.diff(edges))
        return _Words(texts, spans, rows, edges.tolist())

    @property
    def sentence_words(self) -> list[list[str]]:
        """The words of each sentence, in lower case."""
        lower = [word.lower() for word in self._words.texts]
        return [lower[first:last] for first, last in pairwise(self._words.edges)]

    def word_spans(self, words: set[str], sentences: NDArray[np.bool_]) -> tuple[Span, ...]:
        """Where any of these `sentence_words` occurs in these sentences, in order."""
        texts, spans, rows, _ = self._words
        found = compress(zip(texts, spans.tolist(), strict=True), sentences[rows])
        return tuple(self._copy.to_original(*span) for text, span in found if text.lower() in words)

    def _of_words(self) -> NDArray[np.int64]:
        texts, spans, rows, _ = self._words
        numbers = {word: number for number, word in enumerate(dict.fromkeys(texts))}
        types = np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))
        described = [_describe(word, self.document.language) for word in numbers]
        stem_numbers: dict[str | None, int] = {None: 0}
        of_type = [stem_numbers.setdefault(stem, len(stem_numbers)) for _, stem in described]
        stems = np.array(of_type, np.int64)[types]
        is_capital = np.array([word[0].isupper() for word in numbers], bool)[types]
        is_name = is_capital & (np.diff(rows, prepend=-1) == 0)
        least = max(_SUBJECT_USES, _SUBJECT_SHARE * self.words.sum())
        is_subject = (stems > 0) & (is_name | (np.bincount(stems)[stems] >= least))
        habits = [described[number][0] for number in types.tolist()]
        words = np.arange(len(texts)).repeat(np.fromiter(map(len, habits), np.int64))
        columns = np.fromiter(chain.from_iterable(habits), np.int64)
        return np.column_stack([rows[words], columns, spans[words], is_subject[words]])

    def _of_patterns(self) -> Iterator[tuple[int, int, int, int, bool]]:
        language, starts, ends = self.document.language, *self._edges.T
        for name, pattern in _patterns(language).items():
            found = [(m.start(), m.end()) for m in pattern.finditer(self._own)]
            # A pattern may open with the blank before its first word.
            skip = name == "passives"
            rows = starts.searchsorted([start + skip for start, _ in found], "right") - 1
            for row, (start, end) in zip(rows.tolist(), found, strict=True):
                if end <= ends[row]:
                    start += skip and self._own[start] == " "
                    yield row, _columns(language)[name], start, end, False

    def _of_sentences(self) -> Iterator[tuple[int, int, int, int, bool]]:
        columns, words = _columns(self.document.language), self._words
        under = columns[f"sentences under {_SHORT_SENTENCE} words"]
        over = columns[f"sentences over {_LONG_SENTENCE} words"]
        for row, (start, end) in enumerate(self._edges.tolist()):
            if not _SHORT_SENTENCE <= self.lengths[row] <= _LONG_SENTENCE:
                yield row, under if self.lengths[row] < _SHORT_SENTENCE else over, start, end, False
            if "," not in self._printed[row]:
                yield row, columns["sentences without a comma"], start, end, False
            if (first := words.edges[row]) < words.edges[row + 1]:
                word_class = _class_of(words.texts[first], self.document.language)
                name, (low, high) = f"sentences opening with {word_class}", words.spans[first]
                if name in columns and _HIDDEN not in self._own[start:low]:
                    yield row, columns[name], low, high, False

    @cached_property
    def _found(self) -> NDArray[np.int64]:
        """For each occurrence: its sentence, habit, start and end in the copy, and if a subject."""
        others = np.array([*self._of_patterns(), *self._of_sentences()], np.int64).reshape(-1, 5)
        return np.concatenate([self._of_words(), others])

    def _counted(self, found: NDArray[np.int64]) -> sparse.csr_array:
        shape = len(self.sentences), len(self.habits)
        return sparse.csr_array((np.ones(len(found)), (found[:, 0], found[:, 1])), shape)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Sentences by `habits`."""
        return self._counted(self._found)

    @cached_property
    def counts_without_subject(self) -> sparse.csr_array:
        """`counts` without names, and without the content words that the text keeps using."""
        return self._counted(self._found[self._found[:, 4] == 0])

    def _places(self, habit: int, sentences: NDArray[np.bool_]) -> list[list[int]]:
        found = self._found[self._found[:, 1] == habit]
        return found[sentences[found[:, 0]], 2:4].tolist()

    def spans(self, habit: int, sentences: NDArray[np.bool_]) -> tuple[Span, ...]:
        """Where a habit occurs in these sentences, in order."""
        return tuple(self._copy.to_original(*own) for own in self._places(habit, sentences))

    def wordings(self, habit: int, sentences: NDArray[np.bool_]) -> Counter[str]:
        """What a habit's occurrences in these sentences read, in lower case but for "I"."""
        found = (self._own[start:end].lower() for start, end in self._places(habit, sentences))
        return Counter(map(_as_written, found))


def _count_words(text: str) -> int:
    return len(_COUNTED_WORD.findall(text))
