"""The page for a collection: its groups, a heat map, the strongest links and the copies."""

from collections.abc import Sequence

from crossdoc.records import EXPLAINED, RankingLike, groups_of
from crossdoc.report import wording
from crossdoc.report.dendrogram import dendrogram_of
from diarize.report.pages import render

_MOST_ON_THE_MAP = 60
_MOST_LISTED = 500


def _map_order(result: RankingLike) -> list[int]:
    """Group by group, then the texts with the strongest links, then the rest."""
    groups = groups_of(result) or ()
    order = [text for group in groups for text in group.texts]
    order += [text for link in result.links for text in (link.first, link.second)]
    order += sorted(set(range(len(result.names))) - set(result.unjudged))
    return list(dict.fromkeys(order))[:_MOST_ON_THE_MAP]


def page(result: RankingLike, title: str, unread: Sequence[str] = ()) -> str:
    """`unread` has a message for each file that could not be read."""
    order, groups = _map_order(result), groups_of(result) or ()
    places = {text: place for place, text in enumerate(order)}
    cells = [
        (places[link.first], places[link.second], link.probability)
        for link in result.links
        if link.first in places and link.second in places and link.probability >= 0.01
    ]
    frames = [
        (places[group.texts[0]], sum(text in places for text in group.texts))
        for group in groups
        if group.texts[0] in places
    ]
    return render(
        "collection.html",
        package="crossdoc.report",
        title=title,
        result=result,
        words=wording,
        groups=groups,
        order=order,
        cells=cells,
        frames=frames,
        tree=None if groups_of(result) is None else dendrogram_of(result),
        links=result.links[:EXPLAINED],
        unread=unread,
        most=_MOST_LISTED,
    )
