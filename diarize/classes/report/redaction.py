"""Blacking out classmates' names where a student's own text, or a file's name, has them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, lru_cache
from pathlib import PurePath
from string import digits

from diarize.batch.platforms import names_in
from diarize.classes.results import ClassReportLike, Submission

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
# What a roster adds to tell namesakes apart.
_SUFFIX = re.compile(r" \(.*\)$")
_BLACK = "█"
# A shorter name, such as "A" or "12", cannot be told from the rest of a text.
_MIN_LETTERS = 2
# A name in so many essays, and in over half of them, is the assignment's subject: "King Lear".
_MIN_ESSAYS_FOR_SUBJECT = 3
# Of a name that is run together, as Canvas's "oneillsam" is.
_MAX_WORDS, _MIN_LETTERS_OF_A_PART = 5, 3

# The words of a name, in lower case and without accents.
_Name = tuple[str, ...]


@lru_cache(maxsize=50_000)
def _folded(word: str) -> str:
    parts = unicodedata.normalize("NFKD", word.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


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


def _forms(student: str) -> set[_Name]:
    """A student's name, also with the family name first or last."""
    words = _words(_SUFFIX.sub("", student))
    if len(words) > 1 and min(map(len, words)) >= _MIN_LETTERS:
        return {words, (*words[1:], words[0]), (words[-1], *words[:-1])}
    return {words}


def _aliases(submission: Submission) -> set[str]:
    """A student's name in the report, and the platform's, which the teacher may have changed."""
    return {submission.student}.union(*map(names_in, (*submission.files, *submission.replaced)))


def _names(submission: Submission) -> set[_Name]:
    files = (*submission.files, *submission.replaced, *submission.earlier_files)
    return _forms(submission.student) | {_words(PurePath(file).name) for file in files}


class Redactor:
    """Knows the names and file names of one class."""

    def __init__(self, report: ClassReportLike) -> None:
        self._texts = [own.text for own in report.submissions if own.text]
        self._by_first_word: defaultdict[str, set[_Name]] = defaultdict(set)
        for name in {name for own in report.submissions for name in _names(own) if name}:
            self._by_first_word[name[0]].add(name)
        self._aliases = {own.student: _aliases(own) for own in report.submissions}
        aliases = (alias for own in self._aliases.values() for alias in own)
        self._joined = {name for alias in aliases for name in _any_order(alias)}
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

    def _respelled(
        self, text: str, aliases: Collection[str], concerned: Collection[str]
    ) -> Iterator[tuple[int, int]]:
        """The names whose words are divided otherwise than in the report, and their parts."""
        own = {name for alias in aliases for name in _run_together(alias)}
        theirs = {name for other in concerned for name in _run_together(other)}
        others = (self._joined | theirs).difference(*map(_any_order, aliases))
        matches = list(_WORD.finditer(text))
        words = tuple(_folded(match[0]).strip(digits) for match in matches)
        for index, (first, word) in enumerate(zip(matches, words, strict=True)):
            for end, last in enumerate(matches[index : index + _MAX_WORDS], index + 1):
                name, is_spaced = words[index:end], " " in text[first.start() : last.end()]
                if is_spaced and (first[0].islower() or last[0].islower()):
                    continue
                is_there = all(name) and not others.isdisjoint(map("".join, _rotations(name)))
                if is_there and self._is_meant(name, first[0]):
                    yield from (match.span() for match in matches[index:end])
            # An address may have an initial before the name.
            is_address = text.startswith("@", first.end())
            if is_address or (not first[0].islower() and not self._in_lower_case[word]):
                parts = (word, word[1:], word[:-1]) if is_address else (word,)
                is_own = any(_is_part(part, name) for part in parts for name in own)
                is_there = any(_is_part(part, name) for part in parts for name in theirs)
                if is_there and not is_own and self._is_identifying((word,)):
                    yield first.span()

    def for_student(self, submission: Submission) -> Callable[[str], str]:
        """A function that blacks out all others' names in a text, and keeps its offsets.

        Of the students whom a finding concerns, each word of the name is enough.
        """
        own = _names(submission) | {(word,) for word in _words(submission.student)}
        concerned = {name for finding in submission.findings for name in finding.others}
        further = {form for name in concerned for form in _forms(name)}
        further |= {(word,) for name in further for word in name}
        aliases = _aliases(submission)
        concerned = concerned.union(*(self._aliases.get(name, ()) for name in concerned))

        def found(text: str) -> Iterator[tuple[int, int]]:
            matches = list(_WORD.finditer(text))
            words = tuple(_folded(match[0]) for match in matches)
            for index, word in enumerate(words):
                names = [*self._by_first_word.get(word, ()), *(n for n in further if word in n[:1])]
                for name in names:
                    end = index + len(name)
                    is_there = words[index:end] == name and name not in own
                    if is_there and self._is_meant(name, matches[index][0]):
                        yield from (match.span() for match in matches[index:end])

        def redacted(text: str) -> str:
            characters = list(text)
            for start, end in (*found(text), *self._respelled(text, aliases, concerned)):
                characters[start:end] = _BLACK * (end - start)
            return "".join(characters)

        return redacted
