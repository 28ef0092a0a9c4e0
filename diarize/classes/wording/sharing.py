"""The assignment's wording, and then the passages that each submission shares with another text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.classes.reading import NOT_THE_WORK
from diarize.classes.results import Relation, SharedPassage
from diarize.classes.wording.alignment import (
    Chain,
    Identical,
    align,
    candidate_pairs,
    matched_words,
)
from diarize.classes.wording.assignment import (
    OPENING_WORDS,
    find_assignment,
    is_declaration,
    is_prompt,
    template_runs,
    without_template,
)
from diarize.options import Progress
from diarize.spans import SetAside
from diarize.text.word_runs import Words

# Students quote the assignment, and put it in a heading. These kinds are never part of it.
_NOT_ASSIGNMENT = ("template", "references", "citation", "footnote", "page header", "line number")
# Their style is not judged, but a title must not hide a copy.
_COMPARED = ("acknowledgements", "glossary")
_LEAST_STUDENTS_TO_CONTRAST = 10
# In words. Students who draw on one source share shorter passages than this.
_LONGEST_ECHO = 80
# How much longer a passage must be where every student has such echoes.
_MOST_DISCOUNT = 2.5
# Shares of a submission: the least that may hide a classmate's essay, and the most that may be
# quoted from one source.
_LEAST_HIDDEN, _MOST_FROM_A_SOURCE = 0.25, 0.8


class NamedText(NamedTuple):
    """`owner` numbers the student, if the text is by one of the class."""

    name: str
    relation: Relation
    text: str
    set_aside: Sequence[SetAside]
    owner: int | None = None
    file: str = ""


@dataclass(frozen=True)
class Overlap:
    """All that a submission shares with one other text. The `statistic` is the same for both."""

    statistic: float
    passages: tuple[SharedPassage, ...]


def _unbroken(chain: Chain, sides: tuple[Words, Words], texts: tuple[str, str]) -> Chain:
    """The runs, cut wherever either text has words between theirs that were not compared."""

    def is_cut(side: int, word: int) -> bool:
        gap = texts[side][sides[side].ends[word - 1] : sides[side].starts[word]]
        return any(map(str.isalnum, gap))

    pieces = []
    for first, second, length in chain:
        cuts = (n for n in range(1, length) if is_cut(0, first + n) or is_cut(1, second + n))
        pieces += [Identical(first + a, second + a, b - a) for a, b in pairwise([0, *cuts, length])]
    return pieces


def _passage(
    chain: Chain, sides: tuple[Words, Words], own: NamedText, other: NamedText
) -> SharedPassage:
    relation, description = other.relation, other.name
    if relation == "source":
        description = f"the source {other.name}"
    elif relation == "earlier work" and other.owner == own.owner:
        relation, description = "own earlier work", f"their own earlier work ({other.file})"
    elif relation == "earlier work":
        description = f"earlier work under the name {other.name} ({other.file})"
    chain = _unbroken(chain, sides, (own.text, other.text))
    return SharedPassage(
        other.name,
        relation,
        description,
        matched_words(chain),
        tuple(sides[0].span(run.first, run.first + run.length) for run in chain),
        tuple(sides[1].span(run.second, run.second + run.length) for run in chain),
        other.text,
    )


def _discount(sizes: dict[tuple[int, int], float], submissions: int) -> float:
    """From 1 up, by the share of the class that has short passages in common with several texts.

    Those worked from one source, so a passage must be longer to stand out. A copy joins only two.
    """
    if submissions < _LEAST_STUDENTS_TO_CONTRAST:
        return 1
    echoes = Counter(text for pair, size in sizes.items() if size < _LONGEST_ECHO for text in pair)
    share = sum(echoes[text] > 1 for text in range(submissions)) / submissions
    return 1 + (_MOST_DISCOUNT - 1) * share


def _swapped(chains: list[Chain]) -> list[Chain]:
    return sorted([Identical(b, a, length) for a, b, length in chain] for chain in chains)


def _shared(text: str, own: Words, other: Words) -> list[Chain]:
    """`own` are the words of `text`."""
    return [
        chain
        for chain in align(own, other)
        if not is_declaration(text, own, chain[0].first, chain[-1].first + chain[-1].length)
    ]


def _is_one_prompt(text: str, words: Words, chain: Chain) -> bool:
    """Whether both texts open with the `chain`, and it is a question. `words` are the first's."""
    end = chain[-1].first + chain[-1].length
    return chain[0].second <= OPENING_WORDS and is_prompt(text, words, chain[0].first, end)


def _hidden_copies(
    texts: Sequence[NamedText], words: Sequence[Words], submissions: int, runs: NDArray[np.uint64]
) -> Iterator[tuple[tuple[int, int], Words, list[Chain]]]:
    """The submissions that have another's essay in what is set aside, as in quotation marks.

    Gives the two positions, all words of the first, and the passages. `words` are without what is
    set aside, so two students who quote the same source are no such pair. `runs` are the
    assignment's.
    """
    wholes = {}
    for position, text in enumerate(texts[:submissions]):
        spans = [span for span in text.set_aside if span.kind not in NOT_THE_WORK]
        if sum(end - start for start, end, _ in spans) >= _LEAST_HIDDEN * len(text.text):
            kept = Words.of(text.text).outside(s for s in text.set_aside if s.kind in NOT_THE_WORK)
            wholes[position] = without_template(kept, runs)
    if not wholes:
        return
    positions = list(wholes)
    owners = [texts[position].owner or 0 for position in positions]
    for first, second in sorted(set(candidate_pairs([*wholes.values(), *words], owners))):
        here, there = positions[first], second - len(wholes)
        if there < 0 or (there < submissions and texts[here].owner == texts[there].owner):
            continue
        chains = _shared(texts[here].text, wholes[here], words[there])
        size = sum(map(matched_words, chains))
        share = size / len(wholes[here])
        if texts[there].relation == "source":
            is_copy = share >= _MOST_FROM_A_SOURCE
        else:
            is_copy = share >= 0.5 or (share >= _LEAST_HIDDEN and 2 * size >= len(words[there]))
        if is_copy:
            yield (here, there), wholes[here], chains


def find_overlaps(
    submissions: Sequence[NamedText],
    others: Sequence[NamedText],
    progress: Progress,
    *,
    template: str | None = None,
) -> tuple[list[str], list[list[Overlap]]]:
    """The assignment's passages, and for each submission its overlaps, the largest first.

    If the class has a `template`, nothing else is the assignment's.
    """
    texts = [*submissions, *others]
    owners = [text.owner or 0 for text in submissions]
    words = []
    for text in texts:
        words.append(
            Words.of(text.text).outside(s for s in text.set_aside if s.kind in _NOT_ASSIGNMENT)
        )
        progress("Indexing", len(words), len(texts))
    submitted = [own.text for own in submissions], words[: len(owners)], owners
    assignment = [] if template else find_assignment(*submitted)
    runs = template_runs([template] if template else assignment)
    for position, text in enumerate(texts):
        uncompared = (span for span in text.set_aside if span.kind not in _COMPARED)
        words[position] = without_template(words[position], runs).outside(uncompared)
    pairs, chains = sorted(set(candidate_pairs(words, owners))), {}
    for done, (first, second) in enumerate(pairs, 1):
        found = _shared(texts[first].text, words[first], words[second])
        if found and not template and _is_one_prompt(texts[first].text, words[first], found[0]):
            found = found[1:]
        if found:
            chains[first, second] = found
        progress("Comparing wording", done, len(pairs))
    sides = {pair: (words[pair[0]], words[pair[1]]) for pair in chains}
    for (here, there), whole, found in _hidden_copies(texts, words, len(owners), runs):
        if here < there:
            chains[here, there], sides[here, there] = found, (whole, words[there])
        else:
            chains[there, here], sides[there, here] = _swapped(found), (words[there], whole)
    # One long passage weighs more than several short ones with as many words.
    sizes = {pair: hypot(*map(matched_words, own)) for pair, own in chains.items()}
    discount = _discount(sizes, len(submissions))
    overlaps: defaultdict[int, list[Overlap]] = defaultdict(list)
    for (first, second), own in chains.items():
        both = sides[first, second]
        views = (first, second, own, both), (second, first, _swapped(own), both[::-1])
        for here, there, seen, two in views:
            if here < len(submissions):
                passages = (_passage(chain, two, texts[here], texts[there]) for chain in seen)
                overlaps[here].append(Overlap(sizes[first, second] / discount, tuple(passages)))
    return assignment, [
        sorted(overlaps[position], key=lambda overlap: -overlap.statistic)
        for position in range(len(submissions))
    ]
