"""Sentence borders in an unwrapped, normalised text."""

import re
from collections.abc import Iterator
from functools import cache

import nupunkt

from diarize.spans import Span

_ABBREVIATIONS = {
    "en": "approx cf ch ed eds fig figs ibid pp vol vols vs",
    "nl": "bijv blz bv ca d.w.z dhr dr drs e.a e.d enz ir jl m.a.w m.b.t mevr mr n.a.v nr o.a o.m "
    "prof resp t.a.v t.o.v z.g zgn",
    "el": "αρ βλ δηλ δισ δρ εκ εκατ κ κ.ά κ.α κ.λπ κ.κ κλπ λ.χ μ.μ μ.χ π.μ π.χ σελ τηλ χλμ",
}
_PARAGRAPH = re.compile(r"[^\n]+")
_MARK_RUN = re.compile(r"[?!.][?!.]{3,}")
_ENDLESS = 200
_ENDLESS_TOKEN = re.compile(rf"(?<!\S)\S{{{_ENDLESS},}}")
_PIECE = re.compile(r"\S+(?: +\S+){0,59}")
# Past this a "sentence" is unpunctuated text, and is cut up so that it can still be divided.
_MAX_WORDS = 150


@cache
def _tokenizer(language: str) -> nupunkt.PunktSentenceTokenizer:
    tokenizer = nupunkt.load_default_model()
    tokenizer.add_abbreviations(_ABBREVIATIONS.get(language, "").split())
    return tokenizer


def _masked(text: str, language: str) -> str:
    """A copy of the same length, without what misleads the tokenizer or makes it quadratic."""
    if language == "el":
        text = text.replace(";", "?")
    text = _MARK_RUN.sub(lambda run: "_" * (len(run[0]) - 1) + run[0][-1], text)
    if max(map(len, text.split()), default=0) < _ENDLESS:
        return text
    return _ENDLESS_TOKEN.sub(lambda token: "x" * len(token[0]), text)


def split_sentences(text: str, language: str) -> Iterator[Span]:
    tokenizer = _tokenizer(language if language in _ABBREVIATIONS else "")
    for paragraph in _PARAGRAPH.finditer(_masked(text, language)):
        for first, last in tokenizer.span_tokenize(paragraph[0]):
            start, end = paragraph.start() + first, paragraph.start() + last
            if text.count(" ", start, end) >= _MAX_WORDS:
                yield from (Span(*piece.span()) for piece in _PIECE.finditer(text, start, end))
            elif sentence := text[start:end].strip():
                start = text.index(sentence[0], start)
                yield Span(start, start + len(sentence))
