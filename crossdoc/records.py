"""The parts of a collection's result. Texts are known by their index in the caller's list."""

from dataclasses import dataclass
from typing import Protocol

from diarize.records import Evidence

# So many of the likeliest links get evidence.
EXPLAINED = 20


@dataclass(frozen=True, slots=True)
class Link:
    """A pair of texts that may share an author.

    Attributes:
        first: The lower index of the two texts.
        second: The higher index.
        probability: That of one author. With a published method it is a score that only ranks.
        evidence: Habits that both texts share. Only the 20 likeliest links have any.
    """

    first: int
    second: int
    probability: float
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Group:
    """Two or more texts with one label.

    Attributes:
        author: The label.
        texts: The indices of the texts.
        probability: The mean probability of the links between them.
    """

    author: int
    texts: tuple[int, ...]
    probability: float


@dataclass(frozen=True, match_args=False)
class RankingLike(Protocol):
    """What a report reads of a `Ranking`, which imports the report."""

    links: tuple[Link, ...]
    unjudged: tuple[int, ...]
    names: tuple[str, ...]
    method: str


def groups_of(result: RankingLike) -> tuple[Group, ...] | None:
    """The groups of a `Clustering`, or None for a ranking alone."""
    return getattr(result, "groups", None)
