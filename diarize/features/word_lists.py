"""Each language's function words by class, and its patterns of habits.

Accents are part of a word; case is not.
"""

import re
from functools import cache

from diarize.languages import either, load_language

WORD_CLASSES = tuple(load_language("en").word_classes)
# Stored models take habits by these names, and some in this order.
PATTERN_HABITS = (
    "hyphens",
    "spaced dashes",
    "ellipses",
    "commas before 'and' or 'or'",
    "commas before 'but'",
    "commas before 'which' or 'who'",
    "spaces before punctuation",
    "missing spaces after punctuation",
    "contractions",
    "words ending in 's",
    "words ending in -ly",
    "words ending in -ing",
    "words ending in -ed",
    "abstract nouns such as -tion and -ness",
    "passives",
    "British spellings",
    "American spellings",
)
# A language's own pattern takes the place of one of these.
_PUNCTUATION = {
    "hyphens": r"-(?<=\w-)\w",
    "spaced dashes": r" - ",
    "ellipses": r"\.\.\.",
    # The stops of an ellipsis and the eyes of a smiley are not counted.
    "spaces before punctuation": r" [,.;:!?](?<!\. \.)(?!\w|(?<=\.) ?\.|(?<=[:;])-?[()])",
    # Nor are those of a web address or a file's name.
    "missing spaces after punctuation": r"[,.;](?<=[^\W\d_]{2}.)(?<!www.)(?=[^\W\d_]{2})"
    r"(?!(?<=\.)(?:[\w-]{1,40}[./@]\w|(?:com|org|net|edu|gov|uk|nl|gr|html?|aspx?|php|pdf)\b))",
}


@cache
def word_classes(language: str) -> dict[str, int]:
    """Each function word's index in WORD_CLASSES. Empty for a language without lists."""
    return {
        word: WORD_CLASSES.index(name)
        for name, words in load_language(language).word_classes.items()
        for word in words
    }


@cache
def phrase_patterns(language: str) -> dict[str, re.Pattern[str]]:
    """Return the patterns to search for in running text, by the name of their habit."""
    own = {name: either(one) for name, one in load_language(language).phrase_habits.items()}
    return {name: re.compile(pattern) for name, pattern in (_PUNCTUATION | own).items()}


@cache
def _word_patterns(language: str) -> list[tuple[int, re.Pattern[str], re.Pattern[str]]]:
    return [
        (habit_bit(name), re.compile(either(habit.words)), re.compile(either(habit.but_not)))
        for name, habit in load_language(language).word_habits.items()
    ]


def habit_bit(name: str) -> int:
    """The bit that stands for the habit `name` in a token's "habits" field."""
    return 1 << PATTERN_HABITS.index(name)


def word_habits(word: str, language: str) -> int:
    """Return the `habit_bit`s of the habits that a lower-case word shows, combined."""
    bits = 0
    for bit, words, but_not in _word_patterns(language):
        if words.fullmatch(word) and not but_not.fullmatch(word):
            bits |= bit
    return bits
