"""Running the tests, and sharing one false-alarm rate among those that ran for a student."""

from collections.abc import Mapping

from diarize.classes.essays import WholeClass
from diarize.classes.results import Finding
from diarize.classes.tests import (
    earlier_work,
    language_model,
    own_style,
    same_writer,
    shared_wording,
)
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, part_of_rate

TESTS = tuple(
    module.TEST for module in (own_style, language_model, shared_wording, earlier_work, same_writer)
)
# The tests of style use this fraction of their rate, since a real class differs from the reference.
_RATE_FRACTION = 0.8
_UNDERPOWERED = "Its reference texts are too few to flag anyone at this false-alarm rate."


def thresholds(
    ran: Mapping[ClassTest, Measurement], false_alarm_rate: float
) -> dict[ClassTest, float]:
    """The p-value up to which each test flags. The rate is shared among the tests that `ran`."""
    fixed = {test: own.fixed_weight for test, own in ran.items() if own.fixed_weight}
    weights = {test: test.weight for test in ran if test not in fixed}
    free, total = _RATE_FRACTION * (1 - sum(fixed.values())), sum(weights.values())
    shares = fixed | {test: free * weight / total for test, weight in weights.items()}
    return {test: part_of_rate(false_alarm_rate, shares[test]) for test in ran}


def judge(
    results: Mapping[ClassTest, Measurement | NotRun], false_alarm_rate: float
) -> tuple[tuple[Finding, ...], dict[str, str]]:
    """One student's findings, and the reason for each test that did not run."""
    ran = {test: own for test, own in results.items() if isinstance(own, Measurement)}
    limits = thresholds(ran, false_alarm_rate)
    if underpowered := [test for test, own in ran.items() if own.least_p_value > limits[test]]:
        weakest = max(underpowered, key=lambda test: ran[test].least_p_value / limits[test])
        return judge({**results, weakest: NotRun(_UNDERPOWERED)}, false_alarm_rate)
    findings = tuple(own.finding(test.name, limits[test]) for test, own in ran.items())
    return findings, {t.name: own.reason for t, own in results.items() if isinstance(own, NotRun)}


def judge_all(whole: WholeClass) -> list[tuple[tuple[Finding, ...], dict[str, str]]]:
    """What `judge` gives, for each essay."""
    rate = whole.false_alarm_rate
    by_essay = zip(*(test.run(whole) for test in TESTS), strict=True)
    return [judge(dict(zip(TESTS, own, strict=True)), rate) for own in by_essay]
