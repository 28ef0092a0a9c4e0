"""The assignment's wording, and then the passages that each submission shares with another text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from diarize.batch.word_runs import Words
from diarize.classes.results import Relation, SharedPassage
from diarize.classes.wording.alignment import Chain, Identical, align, matched_words
from diarize.classes.wording.assignment import find_assignment, template_runs, without_template
from diarize.classes.wording.index import candidate_pairs
from diarize.options import Progress
from diarize.spans import SetAside

# Students quote the assignment, and put it in a heading. These kinds are never part of it.
_NOT_ASSIGNMENT = ("template", "references", "citation", "footnote", "page header", "line number")
_LEAST_STUDENTS_TO_CONTRAST = 10
# In words. Students who draw on one source share shorter passages than this.
_LONGEST_ECHO = 80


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
    """From 1 to 2, by the share of the class with a short passage in common with anyone.

    Where many have one, they worked from one source, and a passage must be longer to stand out.
    """
    if submissions < _LEAST_STUDENTS_TO_CONTRAST:
        return 1
    echoing = {text for pair, size in sizes.items() if size < _LONGEST_ECHO for text in pair}
    return 1 + sum(text < submissions for text in echoing) / submissions


def find_overlaps(
    submissions: Sequence[NamedText], others: Sequence[NamedText], progress: Progress
) -> tuple[list[str], list[list[Overlap]]]:
    """The assignment's passages, and for each submission its overlaps, the largest first."""
    texts = [*submissions, *others]
    owners = [text.owner or 0 for text in submissions]
    words = []
    for text in texts:
        words.append(
            Words.of(text.text).outside(s for s in text.set_aside if s.kind in _NOT_ASSIGNMENT)
        )
        progress("Indexing", len(words), len(texts))
    assignment = find_assignment([own.text for own in submissions], words[: len(owners)], owners)
    runs = template_runs(assignment)
    for position, text in enumerate(texts):
        words[position] = without_template(words[position], runs).outside(text.set_aside)
    pairs, chains = sorted(set(candidate_pairs(words, owners))), {}
    for done, pair in enumerate(pairs, 1):
        if found := align(words[pair[0]], words[pair[1]]):
            chains[pair] = found
        progress("Comparing wording", done, len(pairs))
    # One long passage weighs more than several short ones with as many words.
    sizes = {pair: hypot(*map(matched_words, own)) for pair, own in chains.items()}
    discount = _discount(sizes, len(submissions))
    overlaps: defaultdict[int, list[Overlap]] = defaultdict(list)
    for (first, second), own in chains.items():
        swapped = sorted([Identical(b, a, length) for a, b, length in chain] for chain in own)
        for here, there, seen in ((first, second, own), (second, first, swapped)):
            if here < len(submissions):
                sides = words[here], words[there]
                passages = (_passage(chain, sides, texts[here], texts[there]) for chain in seen)
                overlaps[here].append(Overlap(sizes[first, second] / discount, tuple(passages)))
    return assignment, [
        sorted(overlaps[position], key=lambda overlap: -overlap.statistic)
        for position in range(len(submissions))
    ]
