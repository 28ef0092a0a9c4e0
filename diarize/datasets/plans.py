"""How one splice is made: its sizes, its layout, and how near in topic its sources are."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from diarize.datasets.corpus import Writing
from diarize.datasets.partners import ANY_TOPIC

# In a mixed text, authors take turns, or each writes one part, or whole writings are joined.
Mixing = Literal["turns", "parts", "wholes"]
MIXINGS: dict[Mixing, float] = {"turns": 0.25, "parts": 0.4, "wholes": 0.35}


@dataclass(frozen=True)
class Plan:
    """The parameters of one splice. The host is its main writing, and donors give passages to it.

    Attributes:
        passage_words: The least words of an inserted passage.
        turn_words: The least words of a turn, where authors take turns.
        max_passages: The most passages to insert.
        replaced_share: If set, one passage replaces this share of the host, and none is inserted.
        mixing: How the authors of a mixed text share it.
        max_authors: The most authors of a mixed text.
        at_paragraphs: Whether cuts fall only between paragraphs.
        paragraphs: "own" keeps the layout, "made" gives paragraphs to a writing that has none,
            and "none" removes all breaks.
        host_words: If set, the host is cropped to about this many words.
        host_documents: How many of its author's writings make up the host.
        donors: The most writings that give passages.
        nearest: Donors are drawn from this many of the writings nearest in topic.
        other_corpus: Whether strangers come from another corpus.
        uneven: Whether the sizes of passages and turns vary at random.
    """

    passage_words: int = 0
    turn_words: int = 0
    max_passages: int = 3
    replaced_share: float | None = None
    mixing: Mixing = "turns"
    max_authors: int = 4
    at_paragraphs: bool = True
    paragraphs: Literal["own", "made", "none"] = "made"
    host_words: int | None = None
    host_documents: int = 1
    donors: int = 1
    nearest: int = 1
    other_corpus: bool = False
    uneven: bool = False


Planner = Callable[[Writing, np.random.Generator], Plan]
# The share of varied splices whose host is cropped or laid out anew.
NEW_LAYOUT_SHARE = 0.2


def has_paragraphs(writing: Writing) -> bool:
    """Whether `writing` has enough paragraphs for a run of them to be a passage."""
    return len(writing.paragraphs) > 2


def standard_plan(host: Writing, rng: np.random.Generator) -> Plan:
    """The `Planner` of the standard splices: whole paragraphs, in a few fixed sizes."""
    return Plan(int(rng.choice([80, 150, 250])), int(rng.choice([150, 250, 400])))


def with_new_layout(plan: Plan, host: Writing, rng: np.random.Generator) -> Plan:
    """Change `plan` to crop `host`, remove its paragraph breaks, or give it some."""
    if rng.random() < 0.5 and len(host.text) > 4000:
        return replace(plan, host_words=int(rng.integers(220, 1200)))
    if has_paragraphs(host):
        return replace(plan, paragraphs="none", at_paragraphs=False)
    return replace(plan, paragraphs="made", at_paragraphs=rng.random() < 0.8)


def varied_plan(host: Writing, rng: np.random.Generator) -> Plan:
    """The `Planner` that varies every parameter, for training."""
    mixing = list(MIXINGS)[rng.choice(len(MIXINGS), p=list(MIXINGS.values()))]
    usually, at_times = (2, 3) if mixing == "wholes" else (4, 9)
    plan = Plan(
        passage_words=int(rng.choice([45, 80, 80, 150, 150, 250, 250, 450])),
        turn_words=int(rng.choice([100, 150, 150, 250, 250, 400, 400, 700])),
        max_passages=3 if rng.random() < 0.9 else 6,
        replaced_share=rng.uniform(0.08, 0.38) if rng.random() < 0.7 else None,
        mixing=mixing,
        max_authors=usually if rng.random() < 0.9 else at_times,
        at_paragraphs=has_paragraphs(host) and rng.random() < 0.88,
        paragraphs="own",
        host_documents=1 if rng.random() < 0.96 else int(rng.choice([2, 2, 3, 4])),
        donors=1 if rng.random() < 0.8 else 2,
        nearest=int(rng.choice([1, 3, 3, 10, 10, 40, ANY_TOPIC])),
        other_corpus=rng.random() < 0.05,
        uneven=rng.random() < 0.3,
    )
    return with_new_layout(plan, host, rng) if rng.random() < NEW_LAYOUT_SHARE else plan
