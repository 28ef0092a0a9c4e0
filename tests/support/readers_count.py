"""Counting a piece of evidence again in English, as a reader would, without the library's code."""

import re
import unicodedata


def as_read(text):
    text = unicodedata.normalize("NFKC", text).replace("\xad", "").replace("\u2019", "'")
    return " ".join(text.split())


def _words(text):
    return sum(any(map(str.isalnum, word)) for word in text.split())


def _is_word(word):
    return lambda found: found.lower() == word.lower() and not (found.isupper() and found[1:])


_MARKS = {"commas": ",", "semicolons": ";", "colons": ":", "question marks": "?"}
_MARKS |= {"exclamation marks": "!", "opening brackets": "(["}
_OF_SENTENCES = {
    "sentences under 10 words": lambda found: _words(found) < 10,
    "sentences over 30 words": lambda found: _words(found) > 30,
    "sentences without a comma": lambda found: "," not in found,
}
_OF_WORDS = {
    "words of 7 letters or more": lambda found: sum(map(str.isalpha, found)) >= 7,
    "words of 10 letters or more": lambda found: sum(map(str.isalpha, found)) >= 10,
    "words ending in -ly": lambda found: found.lower().endswith("ly"),
    "words ending in -ing": lambda found: found.lower().endswith("ing"),
    "words ending in -ed": lambda found: found.lower().endswith("ed"),
    "articles": lambda found: any(_is_word(word)(found) for word in ("a", "an", "the")),
}


def check_count(text, piece, sentences, set_aside):
    """Assert that the evidence has every occurrence in these sentences, and nothing else.

    Gives the number of occurrences that were counted again. For a habit that takes a word list,
    only the places of the spans are checked.
    """
    assert piece.count == len(piece.spans) == len(set(piece.spans))
    assert list(piece.spans) == sorted(piece.spans)
    assert all(any(a <= start < end <= b for a, b in sentences) for start, end in piece.spans)
    shown = [as_read(text[start:end]) for start, end in piece.spans]
    if piece.feature in _OF_SENTENCES:
        printed = (as_read(text[start:end]) for start, end in sentences)
        assert shown == list(filter(_OF_SENTENCES[piece.feature], printed)), piece.feature
        return len(shown)
    word = re.fullmatch("the word '(.+)'", piece.feature)
    holds = _is_word(word[1]) if word else _OF_WORDS.get(piece.feature)
    if not holds and piece.feature not in _MARKS:
        return 0
    own = list(text)
    for start, end, _ in set_aside:
        own[start:end] = "|" * (end - start)
    prose = as_read(" ".join("".join(own[start:end]) for start, end in sentences))
    if holds:
        expected = list(filter(holds, re.findall(r"[^\W_]+(?:['-][^\W_]+)*", prose)))
    else:
        prose = re.sub(r"(?<=\d)[,:](?=\d)|://", "", prose)
        expected = [mark for mark in prose if mark in _MARKS[piece.feature]]
    assert shown == expected, piece.feature
    return len(shown)
