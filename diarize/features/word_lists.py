"""Closed classes of words, by language. Accents are part of a word; case is not."""

from functools import cache

from diarize.languages import load_language

WORD_CLASSES = tuple(load_language("en").word_classes)


@cache
def word_classes(language: str) -> dict[str, int]:
    """Each function word's index in WORD_CLASSES. Empty for a language without lists."""
    return {
        word: WORD_CLASSES.index(name)
        for name, words in load_language(language).word_classes.items()
        for word in words
    }
