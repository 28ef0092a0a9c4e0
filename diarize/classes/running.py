"""Running `class` and `check`.

Both put their jobs through one `Examination`, and make a `Submission` of each result. `class` then
judges the essays together, under one false-alarm rate. `check` judges each file as it finishes, and
each test at its own rate, so it takes any number of files.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import TypeVar

from diarize.batch.contents import open_contents
from diarize.batch.grouping import FileGroup, group_files
from diarize.batch.inputs import InputFile, collect
from diarize.batch.journal import Batch
from diarize.batch.names import name_key, short_names
from diarize.batch.outputs import Output
from diarize.batch.reports import Reports
from diarize.batch.students import Roster, Student, find_students
from diarize.batch.workers import Failure, Options
from diarize.classes.class_report import ClassReport
from diarize.classes.documents import CheckedFile, RankedRows
from diarize.classes.essays import EarlierComparison, Essay, WholeClass
from diarize.classes.examining import Examination, Job
from diarize.classes.inputs import files_in
from diarize.classes.judging import judge_all
from diarize.classes.reading import MAX_TEXTS, TooMuchText, why_not_cleared
from diarize.classes.reference import load_reference
from diarize.classes.results import VERDICTS, Finding, Submission
from diarize.classes.summary import (
    assignment_summary,
    check_summary,
    class_summary,
    groups_summary,
    roster_summary,
)
from diarize.classes.tests import earlier_work, language_model, own_style, shared_wording
from diarize.classes.tests.base import Measurement, part_of_rate
from diarize.options import Progress
from diarize.report.wording import listed

_Row = TypeVar("_Row", bound=Submission)

_NAMESAKE = "Another submission has the same name. They were taken for two students'."


def _names(files: Sequence[InputFile]) -> tuple[str, ...]:
    return tuple(file.name for file in files)


def _submission(
    kind: type[_Row], job: Job, found: Essay | Failure, findings: Sequence[Finding] = ()
) -> _Row:
    """A row with the fields that both commands fill."""
    row = kind(job.title, _names(job.files), earlier_files=_names(job.earlier))
    if isinstance(found, Failure):
        return replace(row, error=found.cause)
    return replace(
        row,
        flagged=any(finding.flagged for finding in findings),
        findings=tuple(findings),
        shared=found.sharing.passages if found.sharing else (),
        words=found.words,
        language=found.check.language,
    )


def _with_roster_entry(row: Submission, student: Student) -> Submission:
    files = (*student.files, *student.superseded, *student.earlier)
    return replace(
        row,
        notes=(_NAMESAKE,) if student.has_namesake else (),
        replaced={file.name: file.replaced_by or "" for file in student.superseded},
        sha256={file.name: checksum for file in files if (checksum := file.checksum())},
    )


def _incomplete(essay: Essay) -> str | None:
    unread = [f"Not read: {PurePath(name).name}: {cause}." for name, cause in essay.unread.items()]
    return " ".join(unread) or why_not_cleared(essay.text or "", essay.check.set_aside)


def _with_details(
    row: Submission, essay: Essay, not_run: dict[str, str], comparison: EarlierComparison | None
) -> Submission:
    """Add what a student's page shows beside the findings."""
    incomplete = _incomplete(essay)
    notes = (*row.notes, *filter(None, [incomplete]), *essay.notes, *essay.check.notes)
    notes += comparison.notes if comparison else ()
    said = " ".join(not_run.values())
    return replace(
        row,
        not_run=not_run,
        properties=essay.properties,
        notes=tuple(note for note in dict.fromkeys(notes) if note not in said),
        set_aside=essay.check.set_aside,
        text=essay.text,
        earlier_files=_names(essay.earlier),
        unread=essay.unread,
        incomplete=incomplete,
    )


def _rank(submission: Submission) -> tuple[int, int, float, str]:
    """The sort key. Those who are not flagged go by name, so that their order suggests nothing."""
    p_values = [finding.p_value for finding in submission.findings if finding.flagged]
    order = VERDICTS.index(submission.verdict)
    return order, -len(p_values), min(p_values, default=1), name_key(submission.student)


def _load_comparison(options: Options) -> None:
    """Load the code and the model that compare a class, which takes as long as a worker's start."""
    import diarize.classes.comparison  # noqa: F401
    from diarize.models.presets import base_preset
    from diarize.writers import load_model

    load_model(base_preset(options.get("preset", "prose")))


def run_class(
    roster: Roster,
    options: Options,
    batch: Batch,
    progress: Progress,
    *,
    sources: Sequence[InputFile] = (),
    title: str = "Class",
) -> ClassReport:
    """Check a class. `options` are those of `find_intrusions`, with a `false_alarm_rate`."""
    students, rate = roster.students, options["false_alarm_rate"]
    jobs = [Job(student.name, student.files, n, student) for n, student in enumerate(students)]
    examination = Examination(jobs, options, batch, progress)
    examination.compare_wording(roster.unmatched, sources, partial(_load_comparison, options))
    # Slow to load, and `check` leaves all that needs a model to its workers.
    from diarize.classes.comparison import compare_class, prepare_essay
    from diarize.classes.habit_evidence import HabitEvidence
    from diarize.classes.wording.fits import with_fits
    from diarize.models.presets import base_preset
    from diarize.writers import load_model

    options = {**options, "template": examination.template}
    preset, results, prepared = base_preset(options.get("preset", "prose")), {}, {}
    for position, found in examination.essays():
        results[position] = found
        if isinstance(found, Essay):
            prepared[position] = prepare_essay(found, options, load_model(preset).network)
    read, linking = sorted(prepared), load_model(preset)
    essays = [own for n in read if isinstance(own := results[n], Essay)]
    essays = with_fits(essays, options, linking.network)
    reference, parts = load_reference(preset), [prepared[n] for n in read]
    generated = language_model.model_like(essays, reference)
    groups = compare_class(essays, parts, options, linking, progress, generated)
    whole = WholeClass(essays, groups, rate, reference)
    texts, judged, submissions = HabitEvidence(essays, options), judge_all(whole), []
    for index, (position, essay) in enumerate(zip(read, essays, strict=True)):
        findings, not_run = judged[index]
        shown = [texts.shown_in(finding, index) for finding in findings]
        row = _with_roster_entry(
            _submission(Submission, jobs[position], essay, shown), students[position]
        )
        submissions.append(_with_details(row, essay, not_run, whole.earlier(index)))
    for position, student in enumerate(students):
        if isinstance(failure := results[position], Failure):
            row = _with_roster_entry(_submission(Submission, jobs[position], failure), student)
            causes = examination.unread(student.files)
            unread = {name: causes.get(name, failure.cause) for name in row.files}
            submissions.append(replace(row, unread=unread))
    submissions.sort(key=_rank)
    unmatched = [own for own in roster.unmatched if not examination.copies.issuperset(own.files)]
    notes = [*class_summary(submissions, rate, unmatched), *examination.copies_summary()]
    notes += language_model.class_summary(whole)
    others = [*sources, *(file for student in roster.unmatched for file in student.files)]
    if failures := [f"{name}: {cause}" for name, cause in examination.unread(others).items()]:
        notes.append(f"Not read: {listed(failures, 5)}.")
    models = [*sorted({essay.check.model for essay in essays}), linking.name]
    return ClassReport(
        submissions=tuple(submissions),
        false_alarm_rate=rate,
        expected_false_alarms=round(rate * sum(bool(own.findings) for own in submissions), 10),
        assignment=tuple(examination.assignment),
        notes=tuple(notes),
        title=title,
        model=", ".join([*models, whole.reference.name]),
        _roster=roster,
    )


@dataclass(frozen=True)
class Documents:
    """The input of `check`.

    Attributes:
        jobs: One for each file that gets a row.
        files: The documents that were given.
        earlier: The files of earlier work.
        roster: The students, if there is earlier work.
        groups: Otherwise, the files that were taken for one writer's.
    """

    jobs: Sequence[Job]
    files: Sequence[InputFile]
    earlier: Sequence[InputFile] = ()
    roster: Roster | None = None
    groups: Sequence[FileGroup] = ()


def _jobs_by_file(files: Sequence[InputFile], groups: Sequence[FileGroup]) -> list[Job]:
    """A job for every file. Those in one of the `groups` are not compared with each other."""
    owners = {file: n for n, own in enumerate(groups) for file in own.files + own.superseded}
    titles = short_names([file.name for file in files])
    replaced = {file for own in groups for file in own.superseded}
    return [
        Job(title, (file,), owners.get(file, number), is_replaced=file in replaced)
        for number, (file, title) in enumerate(zip(files, titles, strict=True))
    ]


def _jobs_by_student(files: Sequence[InputFile], roster: Roster) -> list[Job]:
    """A job for each file that is not replaced, with its student's earlier work."""
    owners = {file: n for n, student in enumerate(roster.students) for file in student.files}
    titles = zip(files, short_names([file.name for file in files]), strict=True)
    return [
        Job(title, (file,), owners[file], roster.students[owners[file]])
        for file, title in titles
        if file in owners
    ]


def find_documents(
    paths: Sequence[str],
    known: str | None,
    pattern: re.Pattern[str] | None,
    outputs: Sequence[Output],
    seconds: float,
) -> Documents:
    """List the files for `check`. The arguments are as for `read_roster`."""
    files, earlier = collect(paths, outputs=outputs), files_in(known, "--known", outputs)
    with open_contents(seconds) as contents:
        if earlier:
            roster = find_students(files, earlier, pattern, contents)
            return Documents(_jobs_by_student(files, roster), files, earlier, roster)
        groups = group_files(files, pattern, contents) if len(files) <= MAX_TEXTS else []
    return Documents(_jobs_by_file(files, groups), files, groups=groups)


def _judged_alone(essay: Essay) -> Iterator[Finding]:
    """The findings of the tests that need no class."""
    rate = essay.check.false_alarm_rate
    wording_rate = part_of_rate(rate, shared_wording.TEST.weight)
    for test, result, threshold in (
        (own_style.TEST, own_style.measure(essay), rate),
        (shared_wording.TEST, shared_wording.measure(essay), wording_rate),
        (earlier_work.TEST, earlier_work.measure(essay, essay.comparison), rate),
    ):
        if isinstance(result, Measurement):
            yield result.finding(test.name, threshold)


def checked_file(job: Job, found: Essay | Failure, page: str | None = None) -> CheckedFile:
    """The row of `check` for one job's result. It holds no text."""
    if isinstance(found, Failure):
        row = _submission(CheckedFile, job, found)
    else:
        row = _submission(CheckedFile, job, found, list(_judged_alone(found)))
        row = replace(
            row,
            shared=tuple(replace(passage, other_text=None) for passage in row.shared),
            check=found.check,
            excerpts=found.excerpts,
            page=page,
            comparison=found.comparison,
        )
    return replace(row, owner=job.student.name, doubt=job.student.doubt) if job.student else row


def _compare_wording(examination: Examination, documents: Documents) -> list[str]:
    """Gives the sentences that the comparison adds to the summary."""
    if len(documents.jobs) == 1 and not documents.roster:
        return []
    try:
        examination.compare_wording(documents.roster.unmatched if documents.roster else (), ())
    except TooMuchText as error:
        return [f"Shared wording and the assignment's text were not looked for: {error}."]
    return [
        *assignment_summary(examination.assignment),
        *groups_summary(documents.groups),
        *examination.copies_summary(),
    ]


def run_check(
    documents: Documents,
    options: Options,
    batch: Batch,
    progress: Progress,
    reports: Reports | None,
) -> tuple[RankedRows, list[str]]:
    """Check every file, and stage its page in `reports`. Gives rows to be closed, and a summary."""
    examination = Examination(documents.jobs, options, batch, progress)
    on_wording = _compare_wording(examination, documents)

    def finished() -> Iterator[tuple[int, CheckedFile]]:
        for position, found in examination.essays(compare_each=True, reports=reports):
            if reports and isinstance(found, Failure):
                reports.remove(position)
            page = PurePath(reports.pages[position]).name if reports else None
            yield position, checked_file(documents.jobs[position], found, page)

    rows = RankedRows(finished())
    summary = [*check_summary(rows.tally, options["false_alarm_rate"]), *on_wording]
    if documents.roster:
        alone = [job.title for job in documents.jobs if not job.earlier]
        summary += roster_summary(documents.roster, alone)
    if options.get("encoder") is not None:
        summary.append("The documents were checked with the neural encoder.")
    return rows, summary
