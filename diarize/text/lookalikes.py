"""Homoglyphs: letters of one alphabet that replace those of another, as Cyrillic e does Latin e."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, pairwise

import numpy as np

# The alphabets that a text may be in, with the range of letters that a look-alike may be read as.
_ALPHABETS = {"LATIN": ("A", "z"), "GREEK": ("Α", "ω"), "CYRILLIC": ("А", "я")}
_SCRIPTS = ("", *_ALPHABETS, "ARMENIAN", "CHEROKEE", "COPTIC", "LISU")
_LATIN, _GREEK = _SCRIPTS.index("LATIN"), _SCRIPTS.index("GREEK")
_WORD = re.compile(r"[^\W\d_]+")
# Science writes "TNFα" and "hν", so these count only where many words have them inside.
_SYMBOLS = frozenset("αγινρσυϲϳ")
_MANY_WORDS = 8
# A word made only of look-alikes counts if the text has this many words of mixed script.
_SEVERAL_WORDS = 3


@cache
def _script(character: str) -> int:
    name = unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
    return _SCRIPTS.index(name) if name in _SCRIPTS else 0


def _homoglyphs(letter: str) -> set[str]:
    # Its table is slow to load, and few texts need it.
    from confusable_homoglyphs.confusables import is_confusable

    return {other["c"] for found in is_confusable(letter) or () for other in found["homoglyphs"]}


@cache
def _equivalent(letter: str, script: int) -> str | None:
    """The letter of `script` that looks the same, by Unicode's table of confusables."""
    if _script(letter) == script:
        return letter
    if _SCRIPTS[script] not in _ALPHABETS:
        return None
    parts = unicodedata.normalize("NFD", letter)
    base, accents = parts[0], parts[1:]
    near = _homoglyphs(base)
    near |= {far for other in near if len(other) == 1 for far in _homoglyphs(other)}
    first, last = _ALPHABETS[_SCRIPTS[script]]
    equivalents = [x for x in near if len(x) == 1 and first <= x <= last and x.isalpha()]
    equivalent = min(equivalents, key=lambda x: (x.isupper() == base.islower(), x), default=None)
    whole = unicodedata.normalize("NFC", equivalent + accents) if equivalent else ""
    return whole if len(whole) == 1 else None


def _respelt(word: str, script: int) -> str | None:
    """`word` in `script`, or None if one of its letters has no look-alike there."""
    letters = [_equivalent(letter, script) if _script(letter) else letter for letter in word]
    return None if None in letters else "".join(filter(None, letters))


def _main_script(text: str) -> int:
    """The script of most letters, not counting those that have a look-alike."""
    letters = Counter({letter: n for letter, n in Counter(text).items() if _script(letter)})
    unambiguous: Counter[int] = Counter()
    for letter, count in letters.items():
        own = _script(letter)
        others = (_GREEK, _SCRIPTS.index("CYRILLIC")) if own == _LATIN else (_LATIN,)
        unambiguous[own] += 0 if any(_equivalent(letter, other) for other in others) else count
    return max(unambiguous, key=lambda script: (unambiguous[script], -script))


def _changes_symbol(word: str, new: str) -> bool:
    return any(a != b and _SYMBOLS & {a, b} for a, b in zip(word, new, strict=True))


def _mixed_words(words: Iterable[str], main: int) -> dict[str, str]:
    """Respell each word in the text's script, or else in the one that most of its letters have."""
    mixed = {}
    for word in words:
        ((own, count),) = Counter(map(_script, word)).most_common(1)
        if new := _respelt(word, main) or (2 * count > len(word) and _respelt(word, own)):
            mixed[word] = new
    symbolic = {word for word, new in mixed.items() if _changes_symbol(word, new)}
    if sum(word.islower() and len(word) > 3 for word in symbolic) >= _MANY_WORDS:
        return mixed
    return {word: new for word, new in mixed.items() if word not in symbolic}


def _respellings(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each word that has look-alike letters, with its spelling in one script."""
    main = _main_script(text)
    scripts = {
        word: {_LATIN} if word.isascii() else set(map(_script, word)) - {0}
        for word in set(_WORD.findall(text))
    }
    mixed = _mixed_words((word for word, own in scripts.items() if len(own) > 1), main)
    lookalikes = {
        a for word, new in mixed.items() for a, b in zip(word, new, strict=True) if a != b
    }
    substituted_scripts = set(map(_script, lookalikes)) if len(mixed) >= _SEVERAL_WORDS else set()
    foreign = {
        word: _respelt(word, main) for word, own in scripts.items() if own and main not in own
    }
    # A script is really in use only if some word in it has a letter without a look-alike.
    in_use = {_LATIN, _GREEK}.union(*(scripts[w] for w, new in foreign.items() if not new))
    unchanged = {word for word, new in foreign.items() if not new}
    whole = {
        word: new
        for word, new in foreign.items()
        if new and (scripts[word] <= substituted_scripts or not scripts[word] & in_use)
        if lookalikes.issuperset(word) or not _changes_symbol(word, new)
    }
    if not mixed and not whole:
        return
    # A word next to a real foreign word is part of a foreign phrase, and stays.
    padded = chain([None], _WORD.finditer(text), [None])
    for (before, match), (_, after) in pairwise(pairwise(padded)):
        if match and (word := match[0]) in mixed:
            yield match, mixed[word]
        elif match and word in whole and not any(x and x[0] in unchanged for x in (before, after)):
            yield match, whole[word]


def _mixes_latin_and_greek(text: str) -> bool:
    """Whether a Latin and a Greek letter are adjacent. A quick test, which most texts fail."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    latin = ((codes | 32) >= ord("a")) & ((codes | 32) <= ord("z"))
    greek = (codes >= ord("Ά")) & (codes <= ord("Ͽ"))
    return bool((latin[1:] & greek[:-1]).any() or (greek[1:] & latin[:-1]).any())


def fold_lookalikes(text: str, characters: Iterable[str]) -> tuple[str, list[int]]:
    """The text as it looks, letter for letter, and the offsets of the words that were changed.

    `characters` holds those of the text, or more.
    """
    found = set(map(_script, characters)) - {0}
    if len(found) < 2 or (found == {_LATIN, _GREEK} and not _mixes_latin_and_greek(text)):
        return text, []
    pieces, starts, position = [], [], 0
    for match, new in _respellings(text):
        pieces += [text[position : match.start()], new]
        starts.append(match.start())
        position = match.end()
    return "".join([*pieces, text[position:]]), starts
