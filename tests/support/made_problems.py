"""Problems whose authors write in made-up words of their own, so that the answer is plain."""

import random

from diarize.datasets.problem import Problem
from diarize.spans import Turn

_SMALL = ("the of and a in", "I you we my but", "which that however thus by")


def paragraph(author, rng, n_sentences=6):
    own = random.Random(author)
    letters = ("bdgklm", "nprstv", "cfhjwz")[author]
    words = ["".join(own.choices(letters + "aeiou", k=4 + 2 * author)) for _ in range(7)]
    sentences = [
        " ".join(
            f"{rng.choice(_SMALL[author].split())} {rng.choice(words)}"
            for _ in range(rng.randint(5, 7) + 3 * author)
        )
        for _ in range(n_sentences)
    ]
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences) + "\n\n"


def made(authors, task="diarization", seed=0, given=False):
    """`authors` holds the author of each paragraph."""
    rng, text, truth = random.Random(seed), "", []
    for author in authors:
        start = truth.pop().start if truth and truth[-1].author == author else len(text)
        text += paragraph(author, rng)
        truth.append(Turn(start, len(text), author))
    if task == "breaches":
        truth = [turn._replace(author=number) for number, turn in enumerate(truth)]
    n_authors = len(set(authors)) if given else None
    return Problem(f"problem-{seed}", text, task, tuple(truth), "en", n_authors, f"g{seed // 2}")


def made_set(task, count=8):
    layouts = ([1, 1, 0, 1, 1], [2, 0, 2, 2, 2], [1, 1, 1, 0, 1], [2, 2, 2, 2, 1])
    return [made(layouts[seed % 4], task, seed) for seed in range(count)]
