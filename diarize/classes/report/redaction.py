"""Blacking out classmates' names where a student's own text, or a file's name, has them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from operator import sub
from pathlib import PurePath
from string import digits

from diarize.batch.platforms import names_in
from diarize.classes.results import ClassReportLike, Submission

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
# What a roster adds to tell namesakes apart.
_SUFFIX = re.compile(r" \(.*\)$")
_QUOTED = re.compile(r"""(?<!\w)(['"]).+?\1(?!\w)""")
_BLACK = "█"
# A shorter name, such as "A" or "12", cannot be told from the rest of a text.
_MIN_LETTERS = 2
# A name in so many essays, and in over half of them, is the assignment's subject: "King Lear".
_MIN_ESSAYS_FOR_SUBJECT = 3
_MIN_STUDENTS_FOR_COMMON_FILE = 3
# Of a name that is run together, as Canvas's "oneillsam" is.
_MAX_WORDS, _MIN_LETTERS_OF_A_PART = 5, 3

# The words of a name, in lower case and without accents.
_Name = tuple[str, ...]
_Matches = Sequence[re.Match[str]]


@lru_cache(maxsize=50_000)
def _folded(word: str) -> str:
    parts = unicodedata.normalize("NFKD", word.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


@lru_cache(maxsize=50_000)
def _letter_sum(word: str) -> int:
    """A hash that ignores the order of the letters, and adds up over words."""
    return sum(map(hash, word))


def _words(name: str) -> _Name:
    return tuple(map(_folded, _WORD.findall(name)))


def _rotations(words: _Name) -> set[_Name]:
    return {words[start:] + words[:start] for start in range(len(words))}


def _run_together(student: str) -> set[str]:
    """A name as Canvas, a file's name or an address spells it: "leeann" and "annlee"."""
    return {"".join(form) for form in _rotations(_words(_SUFFIX.sub("", student))[:_MAX_WORDS])}


def _any_order(student: str) -> set[str]:
    """Like `_run_together`, with every rotation of a long name whose words are not known."""
    names = _run_together(student)
    if len(names) == 1 and len(name := min(names)) > 2 * _MIN_LETTERS_OF_A_PART:
        cuts = range(_MIN_LETTERS, len(name) - _MIN_LETTERS + 1)
        names |= {name[cut:] + name[:cut] for cut in cuts}
    return names


def _is_part(word: str, name: str) -> bool:
    """Whether `word` may be the first or the last name in one that is run together."""
    is_long = _MIN_LETTERS_OF_A_PART <= len(word) <= len(name) - _MIN_LETTERS
    return is_long and (name.startswith(word) or name.endswith(word))


def is_namesake(student: str, other: str) -> bool:
    """Whether two names are the same but for what tells namesakes apart."""
    return _words(_SUFFIX.sub("", student)) == _words(_SUFFIX.sub("", other))


def _forms(student: str) -> set[_Name]:
    """A student's name, also with the family name first or last."""
    words = _words(_SUFFIX.sub("", student))
    if len(words) > 1 and min(map(len, words)) >= _MIN_LETTERS:
        return {words, (*words[1:], words[0]), (words[-1], *words[:-1])}
    return {words}


def _aliases(submission: Submission) -> set[str]:
    """A student's name in the report, and the platform's, which the teacher may have changed."""
    return {submission.student}.union(*map(names_in, (*submission.files, *submission.replaced)))


def _file_names(submission: Submission) -> set[_Name]:
    files = (*submission.files, *submission.replaced, *submission.earlier_files)
    return {_words(PurePath(file).name) for file in files}


def _names(submissions: Sequence[Submission]) -> set[_Name]:
    """The students' names, and those of their files. One such as "essay.docx" tells of nobody."""
    files = list(map(_file_names, submissions))
    endings = Counter(
        ending
        for own in files
        for ending in {name[start:] for name in own for start in range(len(name))}
    )
    rare = {name for own in files for name in own if endings[name] < _MIN_STUDENTS_FOR_COMMON_FILE}
    return rare.union(*(_forms(own.student) for own in submissions)) - {()}


def in_examples(text: str, redacted: Callable[[str], str]) -> Callable[[str], str]:
    """A function that redacts the words which a reason quotes, from `text` or a classmate's.

    They stand alone and in lower case, so any that is black throughout the text is so here too.
    """
    hidden = set(_words(text)) - set(_words(redacted(text)))

    def word(match: re.Match[str]) -> str:
        return _BLACK * len(match[0]) if _folded(match[0]) in hidden else match[0]

    return partial(_QUOTED.sub, lambda quoted: _WORD.sub(word, redacted(quoted[0])))


class Redactor:
    """Knows the names and file names of one class."""

    def __init__(self, report: ClassReportLike) -> None:
        self._texts = [own.text for own in report.submissions if own.text]
        self._by_first_word: defaultdict[str, set[_Name]] = defaultdict(set)
        for name in _names(report.submissions):
            self._by_first_word[name[0]].add(name)
        self._aliases = {own.student: _aliases(own) for own in report.submissions}
        aliases = (alias for own in self._aliases.values() for alias in own)
        self._joined = {name for alias in aliases for name in _any_order(alias)}
        self._joined_sums = set(map(_letter_sum, self._joined))
        self._is_identifying = lru_cache(None)(self._identifies_student)

    @cached_property
    def _wordings(self) -> list[str]:
        return [f" {' '.join(_words(text))} " for text in self._texts]

    @cached_property
    def _in_lower_case(self) -> Counter[str]:
        """For each word, how many essays have it in lower case."""
        words = (set(filter(str.islower, _WORD.findall(text))) for text in self._texts)
        return Counter(_folded(word) for own in words for word in own)

    def _identifies_student(self, name: _Name) -> bool:
        if sum(map(str.isalpha, "".join(name))) < _MIN_LETTERS:
            return False
        essays = sum(f" {' '.join(name)} " in wording for wording in self._wordings)
        return essays < _MIN_ESSAYS_FOR_SUBJECT or 2 * essays <= len(self._texts)

    def _is_meant(self, name: _Name, first_word: str) -> bool:
        """Whether a match means the student, and is no common lower-case word such as "will"."""
        if len(name) == 1 and first_word.islower() and self._in_lower_case[name[0]] > 1:
            return False
        return self._is_identifying(name)

    def _as_listed(
        self, matches: _Matches, own: Collection[_Name], further: Collection[_Name]
    ) -> Iterator[re.Match[str]]:
        """The words of the class's names and of `further` ones, as they are spelled there."""
        words = tuple(_folded(match[0]) for match in matches)
        first_words = {name[0] for name in further if name}
        for index, word in enumerate(words):
            if word in self._by_first_word or word in first_words:
                listed = self._by_first_word.get(word, ())
                for name in (*listed, *(name for name in further if word in name[:1])):
                    end = index + len(name)
                    is_there = words[index:end] == name and name not in own
                    if is_there and self._is_meant(name, matches[index][0]):
                        yield from matches[index:end]

    def _respelled(
        self, text: str, matches: _Matches, aliases: Collection[str], theirs: Collection[str]
    ) -> Iterator[re.Match[str]]:
        """The words of names that are divided or ordered otherwise than in the report."""
        own = {name for alias in aliases for name in _any_order(alias)}
        words = tuple(_folded(match[0]).strip(digits) for match in matches)
        # Few runs of words have the same letters as a name, so only those are looked at.
        sums, their_sums = [0, *accumulate(map(_letter_sum, words))], set(map(_letter_sum, theirs))
        runs = (
            (start, start + size)
            for size in range(1, _MAX_WORDS + 1)
            for start, total in enumerate(map(sub, sums[size:], sums))
            if total in self._joined_sums or total in their_sums
        )
        for start, end in runs:
            name, first, last = words[start:end], matches[start], matches[end - 1]
            is_spaced = " " in text[first.start() : last.end()]
            if not all(name) or (is_spaced and (first[0].islower() or last[0].islower())):
                continue
            spellings = set(map("".join, _rotations(name))) - own
            is_there = any(one in self._joined or one in theirs for one in spellings)
            if is_there and self._is_meant(name, first[0]):
                yield from matches[start:end]

    def _name_parts(
        self, text: str, matches: _Matches, aliases: Collection[str], theirs: Collection[str]
    ) -> Iterator[re.Match[str]]:
        """The words that may be the first or the last name in one of `theirs`."""
        own = {name for alias in aliases for name in _run_together(alias)}
        for match in matches if theirs else ():
            word = _folded(match[0]).strip(digits)
            # An address may have an initial before the name.
            is_address = text.startswith("@", match.end())
            if is_address or (not match[0].islower() and not self._in_lower_case[word]):
                parts = (word, word[1:], word[:-1]) if is_address else (word,)
                is_own = any(_is_part(part, name) for part in parts for name in own)
                is_there = any(_is_part(part, name) for part in parts for name in theirs)
                if is_there and not is_own and self._is_identifying((word,)):
                    yield match

    def for_student(self, submission: Submission) -> Callable[[str], str]:
        """A function that blacks out all others' names in a text, and keeps its offsets.

        Of the students whom a finding concerns, each word of the name is enough.
        """
        own = _forms(submission.student) | _file_names(submission)
        own |= {(word,) for word in _words(submission.student)}
        concerned = {name for finding in submission.findings for name in finding.others}
        further = {form for name in concerned for form in _forms(name)}
        further |= {(word,) for name in further for word in name}
        aliases = _aliases(submission)
        concerned = concerned.union(*(self._aliases.get(name, ()) for name in concerned))
        theirs = {name for other in concerned for name in _run_together(other)}

        def redacted(text: str) -> str:
            matches, characters = list(_WORD.finditer(text)), list(text)
            for match in (
                *self._as_listed(matches, own, further),
                *self._respelled(text, matches, aliases, theirs),
                *self._name_parts(text, matches, aliases, theirs),
            ):
                characters[match.start() : match.end()] = _BLACK * len(match[0])
            return "".join(characters)

        return redacted
