"""The texts of a collection as a tree, by average linkage on their links."""

from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from crossdoc.records import RankingLike

MOST_TEXTS = 100


class Dendrogram(NamedTuple):
    """The texts from top to bottom, and each join's four corners as (distance, row)."""

    texts: list[int]
    joins: list[list[tuple[float, float]]]


def dendrogram_of(result: RankingLike) -> Dendrogram | None:
    """None for too few or too many judged texts. A pair without a link is 1 apart."""
    judged = sorted(set(range(len(result.names))) - set(result.unjudged))
    if not 2 <= len(judged) <= MOST_TEXTS:
        return None
    places, distances = {text: n for n, text in enumerate(judged)}, 1 - np.eye(len(judged))
    for link in result.links:
        if link.first in places and link.second in places:
            first, second = places[link.first], places[link.second]
            distances[first, second] = distances[second, first] = 1 - link.probability
    joined = hierarchy.linkage(squareform(distances.clip(0, 1)), "average")
    tree = hierarchy.dendrogram(joined, no_plot=True)
    # SciPy puts its leaves at 5, 15, 25 and so on.
    corners = np.stack([tree["dcoord"], np.divide(tree["icoord"], 10)], axis=2).tolist()
    return Dendrogram([judged[leaf] for leaf in tree["leaves"]], corners)
