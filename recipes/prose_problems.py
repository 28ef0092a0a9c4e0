"""The untouched texts and the splices on which the parts after the comparison are fitted."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from diarize.datasets.corpus import Writing
from diarize.datasets.problem import Problem
from diarize.datasets.splicing import (
    NEW_LAYOUT_SHARE,
    Plan,
    splice_folds,
    untouched,
    with_new_layout,
)

_KINDS = {"intruded": 0.38, "patched": 0.18, "mixed": 0.3, "shifted": 0.14}
_HONEST_FOR_A_SPLICE = 0.55
_WORDS = range(130, 10_000)


def drawn(
    writings: Sequence[Writing], counts: Mapping[str, float], rng: Generator
) -> list[Writing]:
    """Up to `counts` of each corpus, of the lengths that are judged whole."""
    taken, found = Counter[str](), []
    for writing in (writings[index] for index in rng.permutation(len(writings))):
        if taken[writing.corpus] < counts[writing.corpus] and writing.text.count(" ") in _WORDS:
            taken[writing.corpus] += 1
            found.append(writing)
    return found


def fold_problems(
    number: int, writings: Sequence[Writing], shares: Mapping[str, float], splices: int
) -> list[Problem]:
    """So many `splices` of the `writings` of fold `number`, and about half as many honest texts."""
    rng, honest = np.random.default_rng(number), splices * _HONEST_FOR_A_SPLICE
    counts = {corpus: share * honest for corpus, share in shares.items()}
    problems = [untouched(w, "untouched", f"fold-{number}") for w in drawn(writings, counts, rng)]
    folds = [()] * number + [writings]
    # Honest texts are laid out anew as often as the spliced, or the layout would tell them apart.
    problems += splice_folds(
        folds,
        round(len(problems) * NEW_LAYOUT_SHARE / (1 - NEW_LAYOUT_SHARE)),
        seed=number,
        planner=lambda host, rng: with_new_layout(
            Plan(paragraphs="own", at_paragraphs=False), host, rng
        ),
        kinds={"honest": 1},
        shares=shares,
    )
    return problems + splice_folds(folds, splices, seed=number, kinds=_KINDS, shares=shares)
