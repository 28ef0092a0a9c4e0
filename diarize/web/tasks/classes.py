"""Finding a class's students, and checking them."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from diarize.batch import zips
from diarize.batch.contents import open_contents
from diarize.batch.inputs import InputFile, collect
from diarize.batch.journal import Batch, digest
from diarize.batch.students import Roster, Student, find_students
from diarize.batch.workers import Options, on_this_machine
from diarize.classes.inputs import read_roster
from diarize.classes.reading import unread_pages
from diarize.errors import InputError
from diarize.web.jobs import ProgressFile
from diarize.web.messages import for_teachers
from diarize.web.numbering import FoundRoster, earlier_work, handed_in

if TYPE_CHECKING:
    from diarize.classes.results import Submission

# The names of the form's fields, and of their folders in a run's.
SUBMISSIONS, EARLIER, ASSIGNMENT = "submissions", "earlier", "assignment"
REPORT_FOLDER = "report"

_FALSE_ALARM_RATE = 0.05
# A further process takes as long to load the models as this many essays take to check.
_STUDENTS_FOR_A_PROCESS, _MAX_PROCESSES = 50, 4
_STEPS = {
    "Reading": "Reading the files",
    "Indexing": "Looking for shared wording",
    "Comparing wording": "Comparing shared wording",
    "Checking": "Checking each student's style",
}
_LAST_STEP = "Comparing the writers"


def is_container(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def unusable(paths: list[Path], _: Options) -> dict[Path, str]:
    """The zips and folders that yield no document, with the cause.

    One among loose documents may be a student's, and is left to get a row in the report.
    """
    if not all(map(is_container, paths)):
        return {}
    try:
        found = [file for path in paths for file in collect([path])]
    finally:
        zips.close_zips()
    return {Path(f.name): f.problem for f in found if f.problem and Path(f.name) in paths}


def count_documents(folder: Path, _: Options) -> int:
    """The number of documents in a run's folder, with the earlier work."""
    try:
        return len(collect([folder / SUBMISSIONS, folder / EARLIER]))
    finally:
        zips.close_zips()


def try_reading(file: InputFile, _: Options) -> None:
    """Raises `InputError` for what the report would call unread."""
    if cause := unread_pages(file.read()):
        raise InputError(cause)


def _digest(file: InputFile) -> str:
    loaded = file.loaded()
    return digest(loaded.data, loaded.problem).hex()


def find_roster(task: tuple[Path, float], _: Options) -> FoundRoster:
    """The roster of a run's folder, whose own name appears in no file's.

    `task` is that folder, and the seconds after which a file is given up.
    """
    folder, seconds = task

    def shown(files: tuple[InputFile, ...]) -> tuple[InputFile, ...]:
        return tuple(replace(f, name=f.name.removeprefix(f"{folder}{os.sep}")) for f in files)

    def with_shown_files(own: Student) -> Student:
        files, earlier, superseded = map(shown, (own.files, own.earlier, own.superseded))
        return replace(own, files=files, earlier=earlier, superseded=superseded)

    known = folder / EARLIER if any((folder / EARLIER).glob("*")) else None
    try:
        roster = read_roster(folder / SUBMISSIONS, known, seconds=seconds)
        # With no students to match, all earlier work comes back under the names in its paths.
        with open_contents(seconds) as contents:
            signed = find_students((), earlier_work(roster), contents=contents).unmatched
        owners = {file: own.name for own in signed for file in own.files}
        owners = {file: owners.get(file, PurePath(file.name).stem) for file in earlier_work(roster)}
        owners |= {file: own.name for own in roster.students for file in handed_in(own)}
        digests = list(map(_digest, owners))
    finally:
        zips.close_zips()
    students = tuple(map(with_shown_files, roster.students))
    unmatched, files = tuple(map(with_shown_files, roster.unmatched)), shown(tuple(owners))
    return FoundRoster(
        replace(roster, students=students, unmatched=unmatched),
        dict(zip(files, digests, strict=True)),
        dict(zip(files, owners.values(), strict=True)),
    )


@dataclass(frozen=True)
class ClassTask:
    """A class to check. The teacher left out `omitted`. `seconds` is the timeout for a file."""

    roster: Roster
    omitted: tuple[Student, ...]
    assignment: str | None
    title: str
    preset: str
    seconds: float
    progress: ProgressFile


def _reworded(submission: "Submission") -> "Submission":
    return replace(
        submission,
        error=submission.error and for_teachers(submission.error),
        incomplete=submission.incomplete and for_teachers(submission.incomplete),
        unread={name: for_teachers(cause) for name, cause in submission.unread.items()},
        notes=tuple(map(for_teachers, submission.notes)),
        not_run={test: for_teachers(reason) for test, reason in submission.not_run.items()},
    )


def _left_out(students: tuple[Student, ...]) -> list[str]:
    """A note that names the omitted students and their files, so that all are accounted for."""
    names = [
        f"{own.name} ({', '.join(PurePath(file.name).name for file in handed_in(own))})"
        for own in students
    ]
    return [f"Left out as you asked, and not checked: {'; '.join(names)}."] if names else []


def check(task: ClassTask, _: Options) -> str:
    """Write the report and its zip into the job's folder, and give the hash of its script.

    The files are read in further processes, so one that hangs or crashes costs its own row only.
    """
    from diarize.classes.report.pages import SCRIPT_HASH
    from diarize.classes.running import run_class

    def progress(step: str, done: int, total: int) -> None:
        task.progress.write(_STEPS.get(step, _LAST_STEP), done, total)

    options = {
        "false_alarm_rate": _FALSE_ALARM_RATE,
        "template": task.assignment,
        "preset": task.preset,
    }
    processes = min(1 + len(task.roster.students) // _STUDENTS_FOR_A_PROCESS, _MAX_PROCESSES)
    try:
        with on_this_machine(processes, task.seconds, task.progress.raise_if_cancelled) as workers:
            report = run_class(task.roster, options, Batch(workers), progress, title=task.title)
        task.progress.write("Writing the report")
        submissions = tuple(map(_reworded, report.submissions))
        notes = (*map(for_teachers, report.notes), *_left_out(task.omitted))
        folder = task.progress.folder / REPORT_FOLDER
        replace(report, submissions=submissions, notes=notes).save(folder)
    finally:
        # An open zip would keep its space on disk after the run is deleted.
        zips.close_zips()
    shutil.make_archive(str(folder), "zip", folder)
    return SCRIPT_HASH
