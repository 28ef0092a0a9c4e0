"""One writer behind several submissions.

The statistic is a log Bayes factor: that the essay shares its writer with one or two others,
against that it is the student's own. It gains where the essays are unlike their students' earlier
work.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.classes.essays import LanguageGroup, WholeClass
from diarize.classes.reference import for_class_size
from diarize.classes.tests import earlier_work
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, odds_evidence, whole_text
from diarize.report.wording import listed

# The prior odds that someone else wrote an essay, for this student alone.
_ALONE = 0.05
# The prior odds of each group, times the number of such groups that an essay could be in.
_PAIR = _TRIPLE = 0.004
# A link's log likelihood ratio is linear in its z-score. It is 0 at the first, with this slope.
_EVEN_LINK, _LINK_SLOPE = 1.0, 1.5
# Beyond this, a link or a likeness to earlier work says no more.
_MOST_LOG_RATIO = 9
# A partner is named if its odds are within this factor of the likeliest one's.
_NAMED_FACTOR = 3
# It also needs a link of this z-score, and of this share of the strongest that either essay has.
# A strong pair, or unlike earlier work, would otherwise draw in whichever stranger is nearest.
_LEAST_LINK, _LEAST_SHARE = 2.0, 0.5
# Without earlier work the test catches little, and a larger part of the rate would add little.
_WEIGHT_WITHOUT_EARLIER_WORK = 0.06


class Grouping(NamedTuple):
    """One essay's statistic and its name, and any essays that likely share its writer."""

    name: str
    statistic: float
    partners: list[int]


def _log_ratios(links: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.minimum(_LINK_SLOPE * (links - _EVEN_LINK), _MOST_LOG_RATIO)


def groupings(links: NDArray[np.float64], own_ratios: NDArray[np.float64]) -> list[Grouping | None]:
    """For each essay, or None if it has fewer than two links. Missing inputs are NaN.

    Args:
        links: The z-score of each pair of essays.
        own_ratios: The log likelihood ratio that each essay is by the writer of the earlier work.
    """
    others, ratios = np.isfinite(links).sum(axis=1), np.nan_to_num(np.exp(_log_ratios(links)))
    unlike = np.exp(-np.nan_to_num(own_ratios).clip(-_MOST_LOG_RATIO, _MOST_LOG_RATIO))
    doubts, size = unlike / (1 + _ALONE * unlike), others.max() + 1
    pairs = _PAIR / size * ratios * doubts
    # Where two essays are a likely pair already, the prior odds of joining them are 1 / size.
    saturation = 1 + _TRIPLE / size * ratios * doubts * doubts[:, None]
    joining = (ratios * doubts) @ (ratios / saturation)
    odds = doubts[:, None] * (pairs + _TRIPLE / size**2 * ratios * doubts * joining)
    strongest = np.nan_to_num(links).max(axis=1)
    is_close = links >= (_LEAST_SHARE * np.maximum(strongest, strongest[:, None])).clip(_LEAST_LINK)
    found: list[Grouping | None] = []
    for own, row in enumerate(odds):
        if others[own] < 2:
            found.append(None)
            continue
        name = "same writer, with earlier work" if np.isfinite(own_ratios[own]) else "same writer"
        order = np.argsort(-row, kind="stable")
        named = order[(is_close[own] & (row * _NAMED_FACTOR >= row.max()))[order]].tolist()
        found.append(Grouping(for_class_size(name, size), float(np.log(row.sum())), named))
    return found


def own_ratios(group: LanguageGroup) -> NDArray[np.float64]:
    """The second argument of `groupings`, for the members of `group`."""
    return np.array([earlier_work.log_ratio(group.earlier.get(n)) for n in group.members])


def _measure(whole: WholeClass, group: LanguageGroup) -> Iterator[Measurement | NotRun]:
    ratios = own_ratios(group)
    for own, grouping in enumerate(groupings(group.links, ratios)):
        if grouping is None:
            yield NotRun(group.obstacle)
            continue
        p_value = whole.reference.p_value(grouping.name, grouping.statistic)
        weight = None if np.isfinite(ratios[own]) else _WEIGHT_WITHOUT_EARLIER_WORK
        if not grouping.partners:
            yield Measurement(p_value, can_flag=False, fixed_weight=weight)
            continue
        others = [whole.essays[group.members[partner]].name for partner in grouping.partners]
        link = float(_log_ratios(group.links[own, grouping.partners[0]]))
        evidence = [odds_evidence(link, "from one writer with the other essay", "from two")]
        if p_value <= whole.false_alarm_rate and group.shared_subject:
            evidence[:0] = group.shared_subject(own, grouping.partners[0])
        yield Measurement(
            p_value,
            f"May share a writer with {listed(others, 3)}.",
            whole_text(whole.essays[group.members[own]].check),
            tuple(others),
            tuple(evidence),
            is_whole=True,
            fixed_weight=weight,
        )


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    found: dict[int, Measurement | NotRun] = {}
    for group in whole.groups:
        found.update(zip(group.members, _measure(whole, group), strict=True))
    return [found[position] for position in range(len(whole.essays))]


TEST = ClassTest(
    "same writer",
    "Does it read as if one person wrote it and a classmate's essay?",
    (
        "Read the essays together. One tutor, one first language, one model answer or one writing "
        "tool can make people write alike.",
    ),
    _run,
    weight=0.2,
    limits="One tutor, one first language, one model answer or one writing tool can make people "
    "write alike.",
)
