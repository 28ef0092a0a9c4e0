"""Declarations of authorship, acknowledgements and glossaries, in an unwrapped text.

A title alone sets nothing aside: the wording below it must fit, and each kind has a limit in
words. Otherwise a copied passage could be hidden under such a title.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

import regex

from diarize.languages import LANGUAGES, Entries, FrontMatter, all_entries, either, load_language
from diarize.spans import SetAside
from diarize.text.aside.headings import LIST_MARK
from diarize.text.aside.prose import count_sentences
from diarize.text.paragraphs import Line

# The lines of the headings that stood directly before a paragraph, by its index.
Titles = Mapping[int, list[str]]

# In words.
_MOST_DECLARATION_WORDS = 400
_MOST_THANKS_WORDS = 600
_LONGEST_DEFINITION = 60
_LONGEST_SENTENCE = 150
_LONGEST_LINK = 35  # a sentence without a cue, between two that have one
_LONGEST_TERM = 5
# A glossary may have this many words, or this share of the text if that is more.
_GLOSSARY_WORDS, _GLOSSARY_SHARE = 400, 0.2
_FEWEST_ENTRIES = 3
_FEWEST_BY_ORDER = 5
_MOST_OPENINGS = 3  # tried in one paragraph
_MOST_DECLARING_SENTENCES = 40
_MOST_THANKING_PARAGRAPHS = 20
# In characters.
_LONGEST_TITLE = 100
_OPENING = 250

# The stop after an initial or a short title, as in "Dr. Vos", ends no sentence.
_SENTENCE_BREAK = regex.compile(r"(?<=[.?!][\"')]?)(?<!\b\p{Lu}\p{Ll}{0,3}\.|^\d+\.) (?!\p{Ll})")
_LABEL = re.compile(r"[^:.]{5,40}+[:.]")
_TERM = r"[^\s:=]+(?: [^\s:=]+){0,5}?"
_LABELLED = re.compile(rf"{_TERM}(?: ?[:=] | -)\S|[^\s:=-]+(?: [^\s:=-]+){{0,2}}-[A-Z]")
_ABBREVIATED = regex.compile(r"(?:[\w&/.-]*\p{Lu}[\w&/.-]*\p{Lu}[\w&/.-]*|\p{L}\d?) (?=\p{Lu})")
# Only its type sets the term apart: "Crop rotation The practice of".
_RUN_IN_TERM = regex.compile(r"\p{Lu}\S*(?: \S+){0,3}? \p{Lu}\p{Ll}* \p{Ll}")
_NEXT_ENTRY = regex.compile(r"[:=] | -|\b\p{Lu}{2,}s? \p{Lu}")


def _without_accents(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", character)[0] for character in text)


def _any_accents(entries: Entries) -> str:
    """A pattern for `entries` that also matches without accents, as in Greek capitals."""
    return "".join(
        sign if sign == (bare := _without_accents(sign)) else f"[{sign}{bare}]"
        for sign in either(entries)
    )


def _title(field: Callable[[FrontMatter], Entries]) -> re.Pattern[str]:
    """Matches a line such as "Appendix B: Glossary and symbols", or a title run into its text."""
    title = _any_accents(all_entries(lambda one: field(one.front_matter)))
    number = r"(?:(?:\w+ )?(?:[A-Z]|[IVX]+|[\d.]+)(?:[.:]| -)? ?)??"
    return re.compile(
        rf"[#*_ ]*{number}{title}(?:(?:,| \w{{1,3}}| ?[&/]) ?[\w ,]{{1,40}}$|[*_]*(?:$| ?[:.]))",
        re.IGNORECASE,
    )


_DECLARATION_TITLE = _title(lambda one: one.declaration_titles)
_THANKS_TITLE = _title(lambda one: one.thanks_titles)
_GLOSSARY_TITLE = _title(lambda one: one.glossary_titles)
_KEYS = {
    code: frozenset(
        form + mark
        for key in load_language(code).front_matter.declaration_keys
        for form in (key, _without_accents(key))
        for mark in ("", ",", ":", ".", ";")
    )
    for code in LANGUAGES
}
_ALL_KEYS = frozenset[str]().union(*_KEYS.values())


@cache
def _cues(code: str, *fields: str) -> re.Pattern[str]:
    """The entries of some fields of a language's `FrontMatter`, compiled when first needed."""
    own = load_language(code).front_matter
    entries = tuple(entry for field in fields for entry in getattr(own, field))
    return re.compile(rf"\b{_any_accents(entries)}", re.IGNORECASE)


class _Sentence(NamedTuple):
    start: int
    end: int
    text: str
    paragraph: int


def _count_words(text: str) -> int:
    return text.count(" ") + 1


def _sentences(paragraphs: list[Line], first: int, last: int) -> Iterator[_Sentence]:
    """A rough split of `paragraphs[first:last]`, since the language is not known yet."""
    for index in range(first, last):
        start = paragraphs[index].start
        for text in _SENTENCE_BREAK.split(paragraphs[index].text):
            yield _Sentence(start, start + len(text), text, index)
            start += len(text) + 1


def _possible_titles(paragraphs: list[Line], titles: Titles) -> list[tuple[int, str]]:
    """The headings and the run-in labels, each with the index of the paragraph that it opens."""
    labels = (_LABEL.match(paragraph.text) for paragraph in paragraphs)
    found = [(index, label[0]) for index, label in enumerate(labels) if label]
    found += [(index, line) for index, lines in titles.items() for line in lines]
    return [(i, line) for i, line in found if i < len(paragraphs) and len(line) <= _LONGEST_TITLE]


def _up_to_limit(limit: float, parts: Iterable[_Sentence | Line], kind: str) -> Iterator[SetAside]:
    """The first of `parts`, up to `limit` words in all."""
    for part in parts:
        limit -= _count_words(part.text)
        if limit < 0:
            return
        yield SetAside(part.start, part.end, kind)


def _declaration(sentences: Iterable[_Sentence], code: str) -> list[_Sentence]:
    """The opening sentences that keep to the subject of authorship, if one makes a claim of it."""
    cue = _cues(code, "declaring", "claims", "declaration_terms")
    found: list[_Sentence] = []
    waiting: list[_Sentence] = []
    for sentence in islice(sentences, _MOST_DECLARING_SENTENCES):
        size = _count_words(sentence.text)
        if size <= _LONGEST_SENTENCE and cue.search(sentence.text):
            found += [*waiting, sentence]
            waiting = []
        elif not found or waiting or size > _LONGEST_LINK:
            break
        elif sentence.paragraph == found[-1].paragraph or LIST_MARK.match(sentence.text):
            waiting = [sentence]
        else:
            break
    return found if any(_cues(code, "claims").search(one.text) for one in found) else []


def _declarations(paragraphs: list[Line], titled: set[int]) -> Iterator[_Sentence]:
    """The sentences of each declaration, which opens under its title or with a formula."""
    position = 0
    for index, paragraph in enumerate(paragraphs):
        # A formula opens its paragraph, or is a pledge at the end of the text.
        is_last = index == len(paragraphs) - 1
        edges = paragraph.text[:_OPENING] + (f" {paragraph.text[-_OPENING:]}" if is_last else "")
        keys = _ALL_KEYS.intersection(edges.lower().split())
        if not keys and index not in titled:
            continue
        for code in LANGUAGES:
            openings = [paragraph.start] * (index in titled)
            if keys & _KEYS[code] and _cues(code, "declaring").search(edges):
                own = _sentences(paragraphs, index, index + 1)
                openings += [s.start for s in own if _opens_declaration(s.text, code)]
            for start in openings[:_MOST_OPENINGS]:
                if start >= position:
                    following = _sentences(paragraphs, index, len(paragraphs))
                    if found := _declaration((s for s in following if s.start >= start), code):
                        position = found[-1].end
                        yield from found


def _opens_declaration(text: str, code: str) -> bool:
    """Whether a sentence has the formula, and makes a claim or announces a list of them."""
    if _count_words(text) > _LONGEST_SENTENCE or not _cues(code, "declaring").search(text):
        return False
    return text.endswith(":") or bool(_cues(code, "claims", "declaration_terms").search(text))


def _thanks_in(sentences: list[_Sentence], code: str) -> list[_Sentence]:
    """All of a paragraph if most of it is about thanks and help, or else its opening thanks."""

    def thanks(sentence: _Sentence) -> bool:
        is_short = _count_words(sentence.text) <= _LONGEST_SENTENCE
        return is_short and bool(_cues(code, "thanking").search(sentence.text))

    if not any(map(thanks, sentences)):
        return []
    others = [s for s in sentences if not (thanks(s) or _cues(code, "helping").search(s.text))]
    other_words = sum(_count_words(sentence.text) for sentence in others)
    if other_words <= min(_LONGEST_DEFINITION, 0.5 * sum(_count_words(s.text) for s in sentences)):
        return sentences
    return list(takewhile(thanks, sentences))


def _acknowledgements(
    paragraphs: list[Line], titles: Titles, titled: set[int]
) -> Iterator[_Sentence]:
    """The sentences of thanks from such a title to the next, or to two paragraphs without any."""
    index = 0
    for first in sorted(titled):
        index, misses = max(index, first), 0
        while index < min(len(paragraphs), first + _MOST_THANKING_PARAGRAPHS) and misses < 2:
            if index > first and index in titles:
                break
            sentences = list(_sentences(paragraphs, index, index + 1))
            found = max((_thanks_in(sentences, code) for code in LANGUAGES), key=len)
            misses = 0 if found else misses + 1
            index += 1
            yield from found


def _is_definition(text: str, entries: int = 1) -> bool:
    return (
        _count_words(text) <= _LONGEST_DEFINITION * entries and count_sentences(text) <= 3 * entries
    )


def _labelled_entries(text: str) -> int:
    """How many entries such as "Term: meaning" or "ABC Meaning" a paragraph holds."""
    text = text[mark.end() :] if (mark := LIST_MARK.match(text)) else text
    if not (_LABELLED.match(text) or _ABBREVIATED.match(text)):
        return 0
    # Lines without a stop may have been joined into one paragraph.
    entries = max(1, len(_NEXT_ENTRY.findall(text)))
    return entries if _is_definition(text, entries) else 0


def _glossary(paragraphs: list[Line], titles: Titles, first: int) -> range:
    """The indices of the entries from `first` on: each with its term, or in alphabetical order."""

    def is_under_term(index: int) -> bool:
        is_term = index in titles and _count_words(titles[index][-1]) <= _LONGEST_TERM
        return is_term and _is_definition(paragraphs[index].text)

    def is_labelled(index: int) -> bool:
        return bool(_labelled_entries(paragraphs[index].text))

    def is_after_term(index: int) -> bool:
        text = paragraphs[index].text
        is_apart = index > first and index in titles
        return not is_apart and bool(_RUN_IN_TERM.match(text)) and _is_definition(text)

    def is_in_order(index: int) -> bool:
        texts = [paragraph.text for paragraph in paragraphs[max(first, index - 1) : index + 1]]
        starts = [_without_accents(text[:20].casefold()) for text in texts]
        is_apart = index > first and index in titles
        return (
            not is_apart and _is_definition(texts[-1]) and all(a < b for a, b in pairwise(starts))
        )

    labelled, under_terms, after_terms, in_order = (
        range(first, first + len(list(takewhile(test, range(first, len(paragraphs))))))
        for test in (is_labelled, is_under_term, is_after_term, is_in_order)
    )
    # Short entries have been removed as headings already, so one may be all that is left.
    listed = len(titles.get(first, ())) + len(titles.get(labelled.stop, ()))
    if labelled and listed + sum(_labelled_entries(paragraphs[i].text) for i in labelled) > 2:
        return labelled
    found = max(under_terms, after_terms, key=len)
    if len(in_order) >= max(_FEWEST_BY_ORDER, len(found)):
        return in_order
    return found if len(found) >= _FEWEST_ENTRIES else range(0)


def _glossaries(paragraphs: list[Line], titles: Titles, titled: set[int]) -> Iterator[Line]:
    position = 0
    for first in sorted(titled):
        if first < position:
            continue
        entries = _glossary(paragraphs, titles, first)
        # One short paragraph may introduce the entries.
        if not entries and first + 1 < len(paragraphs) and _is_definition(paragraphs[first].text):
            entries = _glossary(paragraphs, titles, first + 1)
        position = max(position, entries.stop)
        yield from (paragraphs[index] for index in entries)


def find_front_matter(paragraphs: list[Line], titles: Titles) -> Iterator[SetAside]:
    """The declarations, acknowledgements and glossaries of a text whose headings were removed."""
    possible = _possible_titles(paragraphs, titles)
    declared, thanked, defined = (
        {index for index, line in possible if title.match(line)}
        for title in (_DECLARATION_TITLE, _THANKS_TITLE, _GLOSSARY_TITLE)
    )
    yield from _up_to_limit(
        _MOST_DECLARATION_WORDS, _declarations(paragraphs, declared), "declaration"
    )
    thanks = _acknowledgements(paragraphs, titles, thanked)
    yield from _up_to_limit(_MOST_THANKS_WORDS, thanks, "acknowledgements")
    if defined:
        words = sum(_count_words(paragraph.text) for paragraph in paragraphs)
        most = max(_GLOSSARY_WORDS, _GLOSSARY_SHARE * words)
        yield from _up_to_limit(most, _glossaries(paragraphs, titles, defined), "glossary")
