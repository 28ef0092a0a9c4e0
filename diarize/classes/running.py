"""From a roster to its report."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from diarize.batch.inputs import InputFile
from diarize.batch.journal import Batch
from diarize.batch.names import name_key
from diarize.batch.students import Roster, Student
from diarize.batch.workers import Failure, Options
from diarize.classes.class_report import ClassReport
from diarize.classes.essays import Essay
from diarize.classes.examining import Examination, Job
from diarize.classes.judging import judge_all
from diarize.classes.reading import why_not_cleared
from diarize.classes.reference import load_reference
from diarize.classes.results import VERDICTS, Submission
from diarize.classes.summary import summarise
from diarize.classes.tests import language_model
from diarize.classes.whole_class import WholeClass
from diarize.classes.whole_texts import WholeTexts
from diarize.classes.wording.fitting import with_fits
from diarize.classes.writers import compare_writers
from diarize.models.presets import base_preset
from diarize.options import Progress
from diarize.report.wording import listed

_NAMESAKE = "Another submission has the same name. They were taken for two students'."


def _submission(student: Student) -> Submission:
    """As far as the roster tells."""
    replaced = {file.name: file.replaced_by or "" for file in student.superseded}
    files = (*student.files, *student.superseded, *student.earlier)
    return Submission(
        student.name,
        tuple(file.name for file in student.files),
        earlier_files=tuple(file.name for file in student.earlier),
        notes=(_NAMESAKE,) if student.has_namesake else (),
        replaced=replaced,
        sha256={file.name: checksum for file in files if (checksum := file.checksum())},
    )


def _incomplete(essay: Essay) -> str | None:
    unread = [f"Not read: {PurePath(name).name}: {cause}." for name, cause in essay.unread.items()]
    return " ".join(unread) or why_not_cleared(essay.text or "", essay.check.set_aside)


def _judged(rows: Sequence[Submission], whole: WholeClass, texts: WholeTexts) -> list[Submission]:
    found: list[Submission] = []
    for row, essay, (findings, not_run), comparison in zip(
        rows, whole.essays, judge_all(whole), whole.writers.comparisons, strict=True
    ):
        incomplete = _incomplete(essay)
        notes = (*row.notes, *filter(None, [incomplete]), *essay.notes, *essay.check.notes)
        notes += comparison.notes if comparison else ()
        said = " ".join(not_run.values())
        found.append(
            replace(
                row,
                flagged=any(finding.flagged for finding in findings),
                findings=tuple(texts.shown_in(own, len(found)) for own in findings),
                not_run=not_run,
                shared=essay.sharing.passages if essay.sharing else (),
                properties=essay.properties,
                words=essay.words,
                language=essay.check.language,
                notes=tuple(note for note in dict.fromkeys(notes) if note not in said),
                set_aside=essay.check.set_aside,
                text=essay.text,
                earlier_files=tuple(file.name for file in essay.earlier),
                unread=essay.unread,
                incomplete=incomplete,
            )
        )
    return found


def _rank(submission: Submission) -> tuple[int, int, float, str]:
    """Those who are not flagged go by name, since their order must not suggest anything."""
    p_values = [finding.p_value for finding in submission.findings if finding.flagged]
    order = VERDICTS.index(submission.verdict)
    return order, -len(p_values), min(p_values, default=1), name_key(submission.student)


def run_class(
    roster: Roster,
    options: Options,
    batch: Batch,
    progress: Progress,
    *,
    sources: Sequence[InputFile] = (),
    title: str = "Class",
) -> ClassReport:
    """`options` are those of `find_intrusions`, with a `false_alarm_rate`."""
    students, rate = roster.students, options["false_alarm_rate"]
    jobs = [Job(student.name, student.files, n, student) for n, student in enumerate(students)]
    examination = Examination(jobs, options, batch, progress)
    examination.compare_wording(roster.unmatched, sources)
    results = dict(examination.essays())
    rows, essays, failed = [], list[Essay](), []
    for position, row in enumerate(map(_submission, students)):
        if isinstance(result := results[position], Failure):
            causes = examination.unread(students[position].files)
            unread = {name: causes.get(name, result.cause) for name in row.files}
            failed.append(replace(row, error=result.cause, unread=unread))
        else:
            rows.append(row)
            essays.append(result)
    options = {**options, "template": examination.template}
    essays = with_fits(essays, options)
    preset = base_preset(options.get("preset", "prose"))
    writers = compare_writers(essays, options, preset, progress)
    whole = WholeClass(essays, writers, rate, load_reference(preset))
    submissions = sorted([*_judged(rows, whole, WholeTexts(essays, options)), *failed], key=_rank)
    unmatched = [own for own in roster.unmatched if not examination.copies.issuperset(own.files)]
    notes = [*summarise(submissions, rate, unmatched), *examination.copies_summary()]
    notes += language_model.class_summary(whole)
    others = [*sources, *(file for student in roster.unmatched for file in student.files)]
    if failures := [f"{name}: {cause}" for name, cause in examination.unread(others).items()]:
        notes.append(f"Not read: {listed(failures, 5)}.")
    models = [*sorted({essay.check.model for essay in essays}), whole.writers.model]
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
