"""What `cluster` and `rank_links` return. Texts are known by their index in the caller's list."""

from dataclasses import dataclass, field

from crossdoc.records import Group as Group
from crossdoc.records import Link as Link
from diarize.results import StoredResult
from diarize.writers import Attribution as Attribution
from diarize.writers import Copy as Copy
from diarize.writers import Rolling as Rolling
from diarize.writers import Verification as Verification


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranking(StoredResult):
    """The pairs of a collection, ranked by the probability of one author.

    Attributes:
        links: The pairs, the likeliest first.
        copies: Pairs with much of the same wording. Only the longer text of each is judged.
        unjudged: The indices of the texts that have no links: copies, and nearly empty texts.
        names: What notes and reports call each text.
        method: "default", or the name of a published method.
    """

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
    """A collection grouped by author.

    It has the fields of a `Ranking` too, but only the links with a probability of 2% or more.

    Attributes:
        labels: An author for each text, numbered from 0 by first appearance.
        n_authors: The number of different labels.
        groups: The authors with two texts or more, the likeliest group first.
        false_alarm_rate: The rate at which the groups were tested. None for the best guess, with a
            published method, or where the bounds on the number of authors overruled the test.
    """

    _type = "clustering"

    labels: tuple[int, ...]
    n_authors: int
    groups: tuple[Group, ...]
    false_alarm_rate: float | None = None

    def _is_coherent(self) -> bool:
        return (
            super()._is_coherent()
            and len(self.labels) == len(self.names)
            and all(len(group.texts) > 1 for group in self.groups)
            and all(text < len(self.names) for group in self.groups for text in group.texts)
        )
