"""What `cluster` and `rank_links` return. Texts are known by their index in the caller's list."""

from dataclasses import dataclass, field
from typing import ClassVar

from diarize.linking.copies import Copy
from diarize.linking.results import WholeTextResult
from diarize.results import Evidence, load_each, load_each_with_evidence


@dataclass(frozen=True, slots=True)
class Link:
    """The probability that two texts share an author. The strongest links have evidence."""

    first: int
    second: int
    probability: float
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Group:
    """Two or more texts with one label. `probability` is the mean of that of their pairs."""

    author: int
    texts: tuple[int, ...]
    probability: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranking(WholeTextResult):
    """Links, the likeliest first. `unjudged` texts, such as copies and empty ones, have none."""

    _type = "ranking"
    _loaders: ClassVar = {
        "links": load_each_with_evidence(Link),
        "copies": load_each(Copy),
        "unjudged": tuple,
        "names": tuple,
    }

    links: tuple[Link, ...] = field(repr=False)
    copies: tuple[Copy, ...]
    unjudged: tuple[int, ...]
    names: tuple[str, ...] = field(repr=False)
    method: str

    def to_html(self, title: str = "Documents") -> str:
        """The report as one self-contained page. It holds the texts' names, not the texts."""
        from crossdoc.report.collection import page

        return page(self, title)


@dataclass(frozen=True, eq=False, kw_only=True)
class Clustering(Ranking):
    """An author for each text, numbered from 0 by first appearance.

    `groups` has the surest first, and `links` only those with a probability of 2% or more.
    """

    _type = "clustering"
    _loaders: ClassVar = {
        **Ranking._loaders,
        "labels": tuple,
        "groups": load_each(lambda texts, **rest: Group(texts=tuple(texts), **rest)),
    }

    labels: tuple[int, ...]
    n_authors: int
    groups: tuple[Group, ...]
