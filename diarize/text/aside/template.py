"""Runs of words that a text shares with the assignment."""

import re
from collections.abc import Iterator

from diarize.spans import SetAside
from diarize.text.normalise import normalise
from diarize.text.paragraphs import unwrap
from diarize.text.word_runs import PLAIN_WORD, Words, distinct, is_known

_SENTENCE = re.compile(r"\w[^.?!;:\n]*")
_CLOSING = re.compile(r"[.?!;:][\"')]*")
# Shorter runs are shared by chance, or because an answer takes up the terms of its question.
_RUN = 6


def _words(text: str) -> list[str]:
    return [word.casefold() for word in PLAIN_WORD.findall(text)]


def _shared(text: str, template: str) -> Iterator[tuple[int, int]]:
    words = Words.matching(PLAIN_WORD, text)
    known = distinct(Words.matching(PLAIN_WORD, template).runs(_RUN))
    for first in is_known(words.runs(_RUN), known).nonzero()[0].tolist():
        yield words.span(first, first + _RUN)
    short = {tuple(_words(sentence)) for sentence in _SENTENCE.findall(template)}
    for sentence in _SENTENCE.finditer(text):
        if len(own := tuple(_words(sentence[0]))) > 1 and own in short:
            yield sentence.span()


def find_template(text: str, template: str) -> Iterator[SetAside]:
    """The runs of six words and the whole shorter sentences that `text` shares with `template`."""
    for start, end in _shared(text, unwrap(normalise(template)).text):
        closing = _CLOSING.match(text, end)
        yield SetAside(start, closing.end() if closing else end, "template")
