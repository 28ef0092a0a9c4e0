"""Texts of book length by two made-up writers, and the score of a division of one."""

from functools import cache

import numpy as np

from diarize.datasets.corpus import Writing
from diarize.datasets.problem import Problem
from diarize.evaluation.answers import as_turns
from diarize.evaluation.scoring import score
from recipes.long_texts import splice_long
from tests.stored.answers import babble, two_samples


@cache
def two_writers():
    return [
        [Writing("babble", f"writer {n}", "en", babble(sample, 9000, n))]
        for n, sample in enumerate(two_samples())
    ]


@cache
def spliced_book():
    return splice_long(two_writers(), 13_000, (1800, 2400), np.random.default_rng(0))


def bcubed(text, result):
    problem = Problem("book", text.text, "diarization", text.turns)
    return score(problem, as_turns(result, problem))["bcubed_f"]
