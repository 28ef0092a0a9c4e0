"""Texts of random words, by made-up writers with habits and on made-up questions."""

import random

_SMALL = (
    "the a of to and in that it is was for on with as but by this not or from at which they we "
    "you so if because although however very also when while there some many can will would"
)
_SMALL_WORDS = _SMALL.split()
_SYLLABLES = [first + vowel for first in "bdfgklmnprstv" for vowel in "aeiou"]


def paragraphs(writer, question, count=5, seed=0):
    """Of 60 words each. A writer favours some small words, and a question has its own nouns."""
    habits, subject = random.Random(f"writer {writer}"), random.Random(f"question {question}")
    weights = [habits.lognormvariate(0, 1) for _ in _SMALL_WORDS]
    nouns = ["".join(subject.choices(_SYLLABLES, k=3)) for _ in range(60)]
    rng = random.Random(f"{writer} {question} {seed}")

    def sentence():
        words = zip(rng.choices(_SMALL_WORDS, weights, k=10), rng.choices(nouns, k=10), strict=True)
        return " ".join(pair[rng.random() < 0.35] for pair in words).capitalize() + "."

    return [[sentence() for _ in range(6)] for _ in range(count)]


def prose(writer, question, seed=0):
    """As `Document.prose`."""
    return [sentence for own in paragraphs(writer, question, seed=seed) for sentence in own]


def joined(parts):
    return "\n\n".join(map(" ".join, parts))
