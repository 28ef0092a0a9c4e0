"""Texts of random words, by made-up writers with habits and on made-up questions."""

import random

_SMALL = (
    "the a of to and in that it is was for on with as but by this not or from at which they we "
    "you so if because although however very also when while there some many can will would"
)
_SMALL_WORDS = _SMALL.split()
_SYLLABLES = [first + vowel for first in "bdfgklmnprstv" for vowel in "aeiou"]


def paragraphs(writer, question, count=5, seed=0):
    """Of 60 words each. A writer has habits, and a question has its own nouns."""
    habits, subject = random.Random(f"writer {writer}"), random.Random(f"question {question}")
    weights = [habits.lognormvariate(0, 1.5) for _ in _SMALL_WORDS]
    nouns = ["".join(subject.choices(_SYLLABLES, k=3)) for _ in range(60)]
    rng = random.Random(f"{writer} {question} {seed}")

    length, mark = habits.choice([6, 10, 15, 20]), habits.choice(",;:")
    marks = habits.uniform(0, 0.15)

    def word():
        is_small = rng.random() < 0.65
        chosen = rng.choices(_SMALL_WORDS, weights)[0] if is_small else rng.choice(nouns)
        return chosen + mark * (rng.random() < marks)

    def sentence():
        return " ".join(word() for _ in range(length)).capitalize().rstrip(mark) + "."

    return [[sentence() for _ in range(60 // length)] for _ in range(count)]


def prose(writer, question, seed=0):
    """As `Document.prose`."""
    return [sentence for own in paragraphs(writer, question, seed=seed) for sentence in own]


def joined(parts):
    return "\n\n".join(map(" ".join, parts))
