"""Runs of words that a text shares with the assignment."""

import re
from collections.abc import Iterator

from diarize.spans import SetAside
from diarize.text.normalise import normalise
from diarize.text.paragraphs import unwrap

_WORD = re.compile(r"\w+")
_SENTENCE = re.compile(r"\w[^.?!;:\n]*")
_CLOSING = re.compile(r"[.?!;:][\"')]*")
# Shorter runs are shared by chance, or because an answer takes up the terms of its question.
_RUN = 6


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


def _runs(words: list[str]) -> Iterator[str]:
    return (" ".join(words[index : index + _RUN]) for index in range(len(words) - _RUN + 1))


def _shared(text: str, template: str) -> Iterator[tuple[int, int]]:
    known = set(_runs(_words(template)))
    places = [word.span() for word in _WORD.finditer(text)]
    for index, run in enumerate(_runs(_words(text))):
        if run in known:
            yield places[index][0], places[index + _RUN - 1][1]
    short = {tuple(_words(sentence)) for sentence in _SENTENCE.findall(template)}
    for sentence in _SENTENCE.finditer(text):
        if len(words := tuple(_words(sentence[0]))) > 1 and words in short:
            yield sentence.span()


def find_template(text: str, template: str) -> Iterator[SetAside]:
    """The runs of six words and the whole shorter sentences that `text` shares with `template`."""
    for start, end in _shared(text, unwrap(normalise(template)).text):
        closing = _CLOSING.match(text, end)
        yield SetAside(start, closing.end() if closing else end, "template")
