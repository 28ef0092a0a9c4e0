"""Splitting an unwrapped, normalised text into sentences."""

import re
from collections.abc import Iterator
from functools import cache

import nupunkt

from diarize.languages import LANGUAGES, UNKNOWN, either, lists_for, load_language
from diarize.spans import Span
from diarize.text.words import HAN, KANA, SOUTHEAST_ASIAN, SPACELESS

_PARAGRAPH = re.compile(r"[^\n]+")
_MARK_RUN = re.compile(r"[?!.][?!.]{3,}")
_HIDE_MARKS = str.maketrans(".?!", "___")
_QUOTATION = re.compile('"[^"]*"')
_MARK_AND_CLOSER = re.compile(r'([.?!]) "$')
_CONTINUATION = either(load_language(UNKNOWN).sentences.continuations)
# Sentence ends that no space follows.
_SPACELESS_END = re.compile(
    rf"(?:[。។။]|[!?！？](?:(?<=[{HAN}{KANA}].)|(?=[{HAN}{KANA}])))[。!?！？]*+[」』)】》']*+"
    rf"(?!{_CONTINUATION})"
    # Thai ends a sentence with a space, but also puts one after a short phrase or a name.
    rf"| (?<=[{SOUTHEAST_ASIAN}]{{25}} )(?=[{SOUTHEAST_ASIAN}])"
)
_LONGEST_TOKEN = 200
_OVERLONG_TOKEN = re.compile(rf"(?<!\S)\S{{{_LONGEST_TOKEN},}}")
_PIECE = re.compile(r"\S+(?: +\S+){0,59}")
# Past this a "sentence" is unpunctuated text, and is cut up so that it can still be divided.
_MAX_WORDS = 150


@cache
def _tokenizer(language: str) -> nupunkt.PunktSentenceTokenizer:
    tokenizer = nupunkt.load_default_model()
    # The model's own list holds thousands of plain words, such as "book" and "story".
    for word in list(tokenizer.abbreviations):
        if len(word) > 1 and "." not in word:
            tokenizer.remove_abbreviation(word)
    own, shared = load_language(language).sentences, load_language(UNKNOWN).sentences
    abbreviations = {*shared.abbreviations, *own.abbreviations} - {*own.plain_words}
    tokenizer.add_abbreviations(sorted(abbreviations))
    return tokenizer


@cache
def _inner_marks(language: str) -> re.Pattern[str]:
    return re.compile(either(load_language(language).sentences.inner_marks))


def _without_inner_spaces(quotation: re.Match[str]) -> str:
    """Mask the spaces inside quotation marks, or a mark would go to the wrong sentence."""
    closed = _MARK_AND_CLOSER.sub(r'_\1"', quotation[0])
    return '"_' + closed[2:] if closed[1] == " " else closed


def _masked(text: str, language: str) -> str:
    """A copy of the same length, without what misleads the tokenizer or makes it quadratic."""
    rules = load_language(language).sentences
    for mark in rules.question_mark:
        text = text.replace(mark, "?")
    if rules.inner_marks:
        text = _inner_marks(language).sub(lambda inner: inner[0].translate(_HIDE_MARKS), text)
    if rules.spaced_marks:
        text = _QUOTATION.sub(_without_inner_spaces, text)
    text = _MARK_RUN.sub(lambda run: "_" * (len(run[0]) - 1) + run[0][-1], text)
    if max(map(len, text.split()), default=0) < _LONGEST_TOKEN:
        return text
    return _OVERLONG_TOKEN.sub(lambda token: "x" * len(token[0]), text)


def _tokenizer_inputs(text: str) -> Iterator[Span]:
    """Paragraphs, cut at the ends of sentences that the tokenizer does not know."""
    has_spaceless = not text.isascii() and SPACELESS.search(text)
    for paragraph in _PARAGRAPH.finditer(text):
        start, end = paragraph.span()
        quotes = 0
        for stop in _SPACELESS_END.finditer(text, start, end) if has_spaceless else ():
            quotes += text.count('"', start, stop.end())
            closes = quotes % 2 == 1 and text.startswith('"', stop.end())
            quotes += closes
            yield Span(start, stop.end() + closes)
            start = stop.end() + closes
        yield Span(start, end)


def split_sentences(text: str, language: str) -> Iterator[Span]:
    """The span of each sentence, without the blank space around it."""
    language = lists_for(language, LANGUAGES)
    tokenizer = _tokenizer(language)
    for offset, stop in _tokenizer_inputs(text):
        for first, last in tokenizer.span_tokenize(_masked(text[offset:stop], language)):
            start, end = offset + first, offset + last
            if text.count(" ", start, end) >= _MAX_WORDS:
                yield from (Span(*piece.span()) for piece in _PIECE.finditer(text, start, end))
            elif sentence := text[start:end].strip():
                start = text.index(sentence[0], start)
                yield Span(start, start + len(sentence))
