"""The result of `class` or `check` in a few sentences."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from diarize.batch.grouping import FileGroup
from diarize.batch.students import Roster, Student
from diarize.classes.documents import Tally
from diarize.classes.judging import TESTS
from diarize.classes.results import VERDICTS, Submission
from diarize.classes.tests import shared_wording
from diarize.report.wording import amount, count, listed, rate

_MAX_REASONS, _MAX_NAMES_IN_CLASS = 3, 10
_OWN_VERDICTS = ("suspicious", "consistent", "inconclusive", "error")
_EARLIER_VERDICTS = ("different", "same", "inconclusive", "unmatched")
_MAX_NAMES_IN_CHECK, _MAX_PASSAGES, _PASSAGE_WIDTH = 50, 5, 300


def _counts(tally: Counter[str | None], verdicts: Sequence[str]) -> str:
    return ", ".join(f"{tally[name]:,} {name}" for name in verdicts if tally[name])


def in_short(reason: str) -> str:
    """A reason why a test did not run, without the details after its colon."""
    return reason.partition(":")[0].rstrip(".") + "."


def _not_run(test: str, checked: Sequence[Submission]) -> str | None:
    reasons = Counter(in_short(own.not_run[test]) for own in checked if test in own.not_run)
    if not reasons:
        return None
    whom = "" if reasons.total() == len(checked) else f" for {count(reasons.total(), 'student')}"
    sentences = " ".join(reason for reason, _ in reasons.most_common(_MAX_REASONS))
    return f'"{test.capitalize()}" was not run{whom}. {sentences}'


def _files(submissions: Sequence[Submission]) -> list[str]:
    """A sentence on the files that were replaced or not read, if there are any."""
    unread = sum(len(own.unread) for own in submissions)
    sizes = {
        "judged": sum(len(set(own.files)) for own in submissions) - unread,
        "replaced by a later version": sum(len(own.replaced) for own in submissions),
        "not read": unread,
    }
    counts = ", ".join(f"{size:,} {fate}" for fate, size in sizes.items() if size)
    total = sum(sizes.values())
    return [f"{count(total, 'file')}: {counts}."] if total > sizes["judged"] else []


def class_summary(
    submissions: Sequence[Submission], false_alarm_rate: float, unmatched: Sequence[Student]
) -> list[str]:
    """The notes of a class report, the counts first."""
    counts = _counts(Counter(submission.verdict for submission in submissions), VERDICTS)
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
        sentences.append(
            f"Earlier work that matches no student: {listed(names, _MAX_NAMES_IN_CLASS)}."
        )
    return sentences


def _false_alarms(judged: int, limit: float) -> list[str]:
    if judged <= 1:
        return [f"Up to {rate(limit)} of honest documents raise a false alarm."] if judged else []
    return [
        f"At a rate of {rate(limit)}, expect up to {amount(judged * limit, 'false alarm')} "
        f"on average among {count(judged, 'judged document')}, even if all are honest."
    ]


def check_summary(tally: Tally, false_alarm_rate: float) -> list[str]:
    """The counts of a run of `check`, and the false alarms to expect."""
    own: Counter[str | None] = Counter()
    earlier: Counter[str | None] = Counter()
    flagged = sharing = 0
    for verdicts, size in tally.items():
        own[verdicts.own] += size
        earlier[verdicts.earlier] += size
        flagged += size * bool(verdicts.flagged_by)
        sharing += size * (shared_wording.TEST.name in verdicts.flagged_by)
    documents, counts = count(tally.total(), "document"), _counts(own, _OWN_VERDICTS)
    alarms = _false_alarms(own["suspicious"] + own["consistent"], false_alarm_rate)
    if not any(earlier) and not sharing:
        return [f"{documents}: {counts}.", *alarms]
    sentences = [f"{documents}: {flagged:,} flagged.", f"Within each document: {counts}.", *alarms]
    if sharing:
        sentences.append(f"Shared wording: {count(sharing, 'document')}.")
    if any(earlier):
        sentences.append(f"Against earlier work: {_counts(earlier, _EARLIER_VERDICTS)}.")
    if any(earlier[name] for name in ("different", "same", "inconclusive")):
        more = rate(false_alarm_rate)
        sentences.append(f"That comparison has false alarms of its own, up to {more} more.")
    return sentences


def assignment_summary(passages: Sequence[str]) -> list[str]:
    if not passages:
        return []
    quoted = [f'"{textwrap.shorten(own, _PASSAGE_WIDTH, placeholder=" ...")}"' for own in passages]
    return [
        "A third of the documents or more have this text, so it was taken for the assignment's "
        f"and set aside: {listed(quoted, _MAX_PASSAGES)}"
    ]


def _replaced(students: Sequence[Student | FileGroup]) -> list[str]:
    return [f"{file.name} (by {file.replaced_by})" for own in students for file in own.superseded]


def groups_summary(groups: Sequence[FileGroup]) -> list[str]:
    """Sentences on the files that were grouped or replaced, in a run without earlier work."""
    several = [f"{own.name} ({len(own.files)} files)" for own in groups if own.files[1:]]
    lists = {
        "Taken for one writer's, and not compared with each other": several,
        "Replaced by a later version, and compared with no other file": _replaced(groups),
    }
    return [f"{what}: {listed(own, _MAX_NAMES_IN_CHECK)}." for what, own in lists.items() if own]


def roster_summary(roster: Roster, alone: Sequence[str]) -> list[str]:
    """Sentences on what was replaced or unmatched. `alone` are the titles without earlier work."""
    unmatched = [file.name for student in roster.unmatched for file in student.files]
    superseded = _replaced(roster.students)
    lists = {
        "Replaced by a later version": superseded,
        "No earlier work was found for": alone,
        "No submission was found for": unmatched,
    }
    sentences = [
        f"{what}: {listed(own, _MAX_NAMES_IN_CHECK)}." for what, own in lists.items() if own
    ]
    if alone and unmatched:
        sentences.append(
            "Students are matched by the platform's names, or by their own folder or file. If "
            'that is only part of the name, give --student-pattern, such as "^([^_]+)_" for '
            "ann_essay.docx."
        )
    return sentences
