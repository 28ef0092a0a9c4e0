"""A class's result in a few sentences."""

from collections import Counter
from collections.abc import Sequence

from diarize.batch.students import Student
from diarize.classes.judging import TESTS
from diarize.classes.results import VERDICTS, Submission
from diarize.report.wording import amount, count, listed, rate

_MOST_REASONS, _MOST_NAMES = 3, 10


def in_short(reason: str) -> str:
    """A reason why a test did not run, without the details after its colon."""
    return reason.partition(":")[0].rstrip(".") + "."


def _not_run(test: str, checked: Sequence[Submission]) -> str | None:
    reasons = Counter(in_short(own.not_run[test]) for own in checked if test in own.not_run)
    if not reasons:
        return None
    whom = "" if reasons.total() == len(checked) else f" for {count(reasons.total(), 'student')}"
    sentences = " ".join(reason for reason, _ in reasons.most_common(_MOST_REASONS))
    return f'"{test.capitalize()}" was not run{whom}. {sentences}'


def _files(submissions: Sequence[Submission]) -> list[str]:
    """Nothing where every file was judged."""
    unread = sum(len(own.unread) for own in submissions)
    sizes = {
        "judged": sum(len(set(own.files)) for own in submissions) - unread,
        "replaced by a later version": sum(len(own.replaced) for own in submissions),
        "not read": unread,
    }
    counts = ", ".join(f"{size:,} {fate}" for fate, size in sizes.items() if size)
    total = sum(sizes.values())
    return [f"{count(total, 'file')}: {counts}."] if total > sizes["judged"] else []


def summarise(
    submissions: Sequence[Submission], false_alarm_rate: float, unmatched: Sequence[Student]
) -> list[str]:
    """The counts come first."""
    verdicts = Counter(submission.verdict for submission in submissions)
    counts = ", ".join(f"{verdicts[word]:,} {word}" for word in VERDICTS if verdicts[word])
    sentences = [f"{count(len(submissions), 'student')}: {counts}."]
    if judged := sum(bool(submission.findings) for submission in submissions):
        sentences.append(
            f"The tests together flag up to {rate(false_alarm_rate)} of honest students, so expect "
            f"up to {amount(judged * false_alarm_rate, 'false alarm')} here, on average."
        )
    sentences += _files(submissions)
    checked = [submission for submission in submissions if not submission.error]
    sentences += filter(None, (_not_run(test.name, checked) for test in TESTS))
    if names := list(dict.fromkeys(student.name for student in unmatched)):
        sentences.append(f"Earlier work that matches no student: {listed(names, _MOST_NAMES)}.")
    return sentences
