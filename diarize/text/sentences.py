"""Sentence borders in an unwrapped, normalised text."""

import re
from collections.abc import Iterator
from functools import cache

import nupunkt

from diarize.spans import Span

_IN_ANY_LANGUAGE = (
    "al apr aug ave blvd bros ca calif capt cf co col corp dec dept dr ed eds esq etc feb fig figs "
    "ft gen gov hon ibid inc jan jr jul jun lt ltd messrs mme mr mrs ms mt nov oct ph pp prof qtd "
    "rep reps rev sen sens sep sept sgt sr st univ viz vs"
)
_ABBREVIATIONS = {
    "en": "approx assn cal ch chap cit civ ct eq esp govt hr hrs incl lb lbs nos op oz para pg "
    "rptr sec trans vol vols",
    "nl": "bijv blz bv bvb d.w.z dhr drs ds e.a e.d enz ir jl m.a.w m.b.t mevr mgr mw n.a.v nr "
    "o.a o.m okt resp t.a.v t.o.v vgl z.g zgn",
    "el": "αρ βλ δηλ δισ δρ εκ εκατ κ κ.ά κ.α κ.λπ κ.κ κλπ λ.χ μ.μ μ.χ π.μ π.χ πχ σελ τ.μ τηλ χλμ",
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
    # The model's own list holds thousands of plain words, such as "book", "story" and Dutch "op".
    for word in list(tokenizer.abbreviations):
        if len(word) > 1 and "." not in word:
            tokenizer.remove_abbreviation(word)
    # "al" is an everyday word in Dutch.
    shared = [word for word in _IN_ANY_LANGUAGE.split() if (language, word) != ("nl", "al")]
    tokenizer.add_abbreviations(shared + _ABBREVIATIONS.get(language, "").split())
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
