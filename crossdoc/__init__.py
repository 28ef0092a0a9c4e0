"""Group whole documents by author, rank the links, and check a text against known writing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crossdoc.api import cluster, rank_links
    from crossdoc.results import Clustering, Group, Link, Ranking
    from diarize.errors import InputError
    from diarize.linking.copies import Copy
    from diarize.linking.results import Verification
    from diarize.linking.verification import verify

__all__ = [
    "Clustering",
    "Copy",
    "Group",
    "InputError",
    "Link",
    "Ranking",
    "Verification",
    "cluster",
    "rank_links",
    "verify",
]
# Loaded on first use, so that `crossdoc --help` is quick.
_HOMES = {
    "cluster": "crossdoc.api",
    "rank_links": "crossdoc.api",
    "verify": "diarize.linking.verification",
    "Verification": "diarize.linking.results",
    "InputError": "diarize.errors",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("diarize").__version__
    if name not in __all__:
        raise AttributeError(f"module 'crossdoc' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "crossdoc.results")), name)


def __dir__() -> list[str]:
    return __all__
