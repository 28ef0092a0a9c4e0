"""Running the tests, and sharing one false-alarm rate among those that ran for a student."""

from collections.abc import Mapping

from diarize.classes.results import Finding
from diarize.classes.tests import (
    earlier_work,
    language_model,
    own_style,
    same_writer,
    shared_wording,
)
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, part_of_rate
from diarize.classes.whole_class import WholeClass

TESTS = tuple(
    module.TEST for module in (own_style, language_model, shared_wording, earlier_work, same_writer)
)
# A real class differs from the references in style, so the tests of style keep a margin.
_SPENT = 0.8
_TOO_FINE = "Its reference texts are too few to flag anyone at this false-alarm rate."


def thresholds(ran: list[ClassTest], false_alarm_rate: float) -> dict[ClassTest, float]:
    """The part of a test that did not run goes to the others, but for those that are fixed."""
    free = _SPENT * (1 - sum(test.weight for test in ran if test.is_fixed))
    total = sum(test.weight for test in ran if not test.is_fixed)
    weights = {test: test.weight * (1 if test.is_fixed else free / total) for test in ran}
    return {test: part_of_rate(false_alarm_rate, weight) for test, weight in weights.items()}


def judge(
    results: Mapping[ClassTest, Measurement | NotRun], false_alarm_rate: float
) -> tuple[tuple[Finding, ...], dict[str, str]]:
    """One student's findings, and the reason for each test that did not run."""
    ran = {test: own for test, own in results.items() if isinstance(own, Measurement)}
    limits = thresholds(list(ran), false_alarm_rate)
    if blunt := [test for test, own in ran.items() if own.finest > limits[test]]:
        bluntest = max(blunt, key=lambda test: ran[test].finest / limits[test])
        return judge({**results, bluntest: NotRun(_TOO_FINE)}, false_alarm_rate)
    findings = tuple(own.finding(test.name, limits[test]) for test, own in ran.items())
    return findings, {t.name: own.reason for t, own in results.items() if isinstance(own, NotRun)}


def judge_all(whole: WholeClass) -> list[tuple[tuple[Finding, ...], dict[str, str]]]:
    """What `judge` gives, for each essay."""
    rate = whole.false_alarm_rate
    by_essay = zip(*(test.run(whole) for test in TESTS), strict=True)
    return [judge(dict(zip(TESTS, own, strict=True)), rate) for own in by_essay]
