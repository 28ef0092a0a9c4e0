"""One writer behind several submissions.

The statistic is a log Bayes factor: that the essay shares its writer with one or two others,
against that it is the student's own. It gains where the essays are unlike their students' earlier
work.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from diarize.classes.reference import for_class_size
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, odds_evidence, whole_text
from diarize.classes.whole_class import WholeClass
from diarize.report.wording import listed
from diarize.results import Evidence

# The prior odds that someone else wrote an essay, for this student alone.
_ALONE = 0.03
# The prior odds of each group, times the number of such groups that an essay could be in.
_PAIR, _TRIPLE = 0.02, 0.02
# The three links among three essays hold about as much evidence as two.
_TRIPLE_WEIGHT = 2 / 3
_NEAREST = 8
# A partner is named if its odds are within this factor of the likeliest one's.
_NAMED = np.log(5)


class Grouping(NamedTuple):
    """One essay's statistic, and the positions of the essays that likely share its writer."""

    statistic: float
    partners: list[int]


def statistic_name(links: NDArray[np.float64], own_ratio: float) -> str:
    """The reference for one essay's row of links. Few classmates are a poorer background."""
    name = "same writer, with earlier work" if np.isfinite(own_ratio) else "same writer"
    return for_class_size(name, int(np.isfinite(links).sum()) + 1)


def _grouping(own: int, links: NDArray, doubts: NDArray) -> Grouping | None:
    partners = np.flatnonzero(np.isfinite(links[own]))
    if (others := len(partners)) < 2:
        return None
    near = partners[np.argsort(-(links[own] + doubts)[partners], kind="stable")[:_NEAREST]]
    with_own, among = links[own, near], np.nan_to_num(links[np.ix_(near, near)], nan=-np.inf)
    doubted = doubts[near][:, None] + doubts[near]
    pair_prior, triple_prior = np.log(_PAIR / others), np.log(_TRIPLE / others / (others - 1))
    # Each of these counts against the odds of the partners' being a group without this essay.
    without = np.logaddexp(0, pair_prior + among + doubted)
    triples = triple_prior + _TRIPLE_WEIGHT * (with_own[:, None] + with_own + among) + doubted
    pairs = pair_prior + with_own + doubts[near] - without.max(axis=1)
    odds = np.logaddexp(pairs, logsumexp(triples - without, axis=1))
    order = np.argsort(-odds, kind="stable")
    named = near[order][odds[order] >= odds.max() - _NAMED]
    return Grouping(float(logsumexp(odds) + doubts[own]), named.tolist())


def groupings(links: NDArray[np.float64], own_ratios: NDArray[np.float64]) -> list[Grouping | None]:
    """From log likelihood ratios of one writer, which are NaN where there is none.

    Args:
        links: For each pair of essays.
        own_ratios: For each essay and its student's earlier work.
    """
    unlike = -np.nan_to_num(own_ratios)
    doubts = unlike - np.logaddexp(0, np.log(_ALONE) + unlike)
    return [_grouping(own, links, doubts) for own in range(len(links))]


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    writers, ratios = whole.writers, whole.writers.own_ratios
    found: list[Measurement | NotRun] = []
    for own, grouping in enumerate(groupings(writers.links, ratios)):
        if grouping is None:
            found.append(NotRun(writers.obstacles[own]))
            continue
        name = statistic_name(writers.links[own], ratios[own])
        p_value = whole.reference.p_value(name, grouping.statistic)
        others = [whole.essays[partner].name for partner in grouping.partners]
        link, evidence = float(writers.links[own, grouping.partners[0]]), list[Evidence]()
        if p_value <= whole.false_alarm_rate:
            evidence += (
                e for e in writers.evidence(own, grouping.partners[0]) if e.kind == "topic"
            )
            evidence.append(odds_evidence(link, "from one writer with the other essay", "from two"))
        found.append(
            Measurement(
                p_value,
                f"May share a writer with {listed(others, 3)}.",
                whole_text(whole.essays[own].check),
                tuple(others),
                tuple(evidence),
                is_whole=True,
                can_flag=link > 0,
            )
        )
    return found


TEST = ClassTest(
    "same writer",
    "Does it read as if one person wrote it and a classmate's essay?",
    (
        "Read the essays together. One tutor, one first language, one model answer or one writing "
        "tool can make people write alike.",
    ),
    _run,
    weight=0.18,
    limits="One tutor, one first language, one model answer or one writing tool can make people "
    "write alike.",
)
