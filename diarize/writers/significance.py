"""Which groups of a collection are more than chance, at a false-alarm rate."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from diarize.models.calibration import conformal_p_value
from diarize.writers.grouping import Pairs, group
from diarize.writers.link_graph import LinkGraph
from diarize.writers.links import MIN_TEXTS, ScoredLinks
from diarize.writers.profiles import Indices

# So many groups are tested at the rate itself. Then so many more that pass allow it once more.
_STRICT_GROUPS, _GROUPS_FOR_EACH_RATE = 12, 2
# Two sets of texts are joined only at this mean probability.
_MIN_PROBABILITY = 0.5
# Where so many groups pass by style alone, shared writers are common, and a subject hints at one.
_GROUPS_OF_AN_ARCHIVE = 5


def trial_sizes(graph: LinkGraph) -> tuple[float, float, float]:
    """What makes collections comparable: size, length of texts, and shared subject."""
    return len(graph.words), float(np.median(graph.words)), (graph.shared_subject + 0.05) ** 2


def _p_value(links: ScoredLinks, is_member: NDArray[np.bool_], is_kept: NDArray[np.bool_]) -> float:
    """Of a group's best link among the kept texts, against the best in collections of strangers."""
    graph, is_member = links.graph.only(is_kept), is_member[is_kept]
    is_inside = is_member[graph.first] & is_member[graph.second]
    if links.strangers is None or not is_inside.any():
        return 1.0
    if len(graph.words) < MIN_TEXTS:
        best = graph.ratios[is_inside].max() + graph.prior
    else:
        best = links.calibration(graph, np.flatnonzero(is_inside)).max()
    strangers = links.strangers.comparable(*trial_sizes(graph))
    return conformal_p_value(best, strangers)


def in_significant_group(links: ScoredLinks, labels: Indices, rate: float) -> NDArray[np.bool_]:
    """For each text, whether its group passes a step-down test at the false-alarm `rate`.

    Real groups make every link likelier. So a group is tested without the stronger ones, of
    which one text each stays. The strongest that fails is dropped, with all that are weaker. As
    in the control of false discoveries, the rate grows with the groups that have passed.
    """
    first, second, scores = links.pairs
    best = np.zeros(labels.max() + 1)
    np.maximum.at(best, labels[first], scores * (labels[first] == labels[second]))
    ranks = np.argsort(-best, kind="stable").argsort()[labels]
    is_first = np.isin(np.arange(len(labels)), np.unique(labels, return_index=True)[1])

    def fails(rank: int) -> bool:
        allowed = 1 - (1 - rate) ** (1 + max(rank - _STRICT_GROUPS, 0) / _GROUPS_FOR_EACH_RATE)
        return _p_value(links, ranks == rank, (ranks >= rank) | is_first) > allowed

    groups = range(np.count_nonzero(best))
    return ranks < (0 if fails(0) else bisect_left(groups, True, lo=1, key=fails))


def significant_groups(links: ScoredLinks, rate: float) -> Indices:
    """A label for each text. Only the texts of a group that passes the test share one."""
    size = len(links.graph.words)

    def passing(pairs: Pairs) -> Indices:
        labels = group(size, pairs, 1, size, _MIN_PROBABILITY)
        return np.where(in_significant_group(links, labels, rate), labels, size + np.arange(size))

    labels = passing(links.pairs)
    if links.with_subject and (np.bincount(labels) > 1).sum() >= _GROUPS_OF_AN_ARCHIVE:
        return passing(links.with_subject.pairs)
    return labels
