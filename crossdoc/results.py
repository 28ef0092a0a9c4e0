"""What `cluster` and `rank_links` return. Texts are known by their index in the caller's list."""

from dataclasses import dataclass, field

from diarize.results import Evidence, StoredResult
from diarize.writers.copies import Copy as Copy
from diarize.writers.results import Attribution as Attribution
from diarize.writers.results import Verification as Verification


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
class Ranking(StoredResult):
    """Links, the likeliest first. `unjudged` texts, such as copies and empty ones, have none."""

    _type = "ranking"

    links: tuple[Link, ...] = field(repr=False)
    copies: tuple[Copy, ...]
    unjudged: tuple[int, ...]
    names: tuple[str, ...] = field(repr=False)
    method: str

    def _is_coherent(self) -> bool:
        pairs: tuple[Link | Copy, ...] = (*self.links, *self.copies)
        texts = (*self.unjudged, *(max(pair.first, pair.second) for pair in pairs))
        return super()._is_coherent() and all(text < len(self.names) for text in texts)

    def to_html(self, title: str = "Documents") -> str:
        """The report as one page, headed `title`. It holds the texts' names, not the texts."""
        from crossdoc.report.collection import page

        return page(self, title)


@dataclass(frozen=True, eq=False, kw_only=True)
class Clustering(Ranking):
    """An author for each text, numbered from 0 by first appearance.

    `groups` has the surest first, and `links` only those with a probability of 2% or more.
    """

    _type = "clustering"

    labels: tuple[int, ...]
    n_authors: int
    groups: tuple[Group, ...]
    # None where groups were not tested: with a published method, or where the bounds demand them.
    false_alarm_rate: float | None = None

    def _is_coherent(self) -> bool:
        return (
            super()._is_coherent()
            and len(self.labels) == len(self.names)
            and all(len(group.texts) > 1 for group in self.groups)
            and all(text < len(self.names) for group in self.groups for text in group.texts)
        )
