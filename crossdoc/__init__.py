"""Group whole documents by author, rank the links, and check a text against known writing."""

from typing import TYPE_CHECKING

from diarize.lazy import on_first_use

if TYPE_CHECKING:
    from crossdoc.api import cluster, rank_links
    from crossdoc.results import Clustering, Group, Link, Ranking
    from diarize.errors import InputError
    from diarize.linking.attribution import attribute
    from diarize.linking.copies import Copy
    from diarize.linking.results import Attribution, Verification
    from diarize.linking.verification import verify

    __version__: str
else:
    __getattr__, __dir__ = on_first_use(
        __name__,
        {
            "crossdoc.api": ["cluster", "rank_links"],
            "crossdoc.results": ["Clustering", "Group", "Link", "Ranking"],
            "diarize.errors": ["InputError"],
            "diarize.linking.attribution": ["attribute"],
            "diarize.linking.copies": ["Copy"],
            "diarize.linking.results": ["Attribution", "Verification"],
            "diarize.linking.verification": ["verify"],
        },
    )

__all__ = [
    "Attribution",
    "Clustering",
    "Copy",
    "Group",
    "InputError",
    "Link",
    "Ranking",
    "Verification",
    "attribute",
    "cluster",
    "rank_links",
    "verify",
]
