"""Check a class: its files, then its students, then the run."""

import os
import shutil
from collections import defaultdict
from functools import partial
from pathlib import PurePath

from flask import Blueprint, request
from werkzeug.wrappers import Response

from diarize.batch.inputs import InputFile
from diarize.batch.names import short_names
from diarize.batch.students import Roster
from diarize.classes.inputs import sample_folder, title_of
from diarize.errors import InputError
from diarize.text.source import MAX_CHARACTERS
from diarize.web import corrections, limits
from diarize.web.jobs import BackgroundJob, Report, in_child
from diarize.web.messages import sentence
from diarize.web.runs import ClassRun
from diarize.web.tasks import classes, texts
from diarize.web.tasks.classes import ASSIGNMENT, EARLIER, SUBMISSIONS
from diarize.web.uploads import remove, store, stored
from diarize.web.views.common import all_runs, go, opened, page, to_change, typed, uploads

routes = Blueprint("class", __name__)

_PASTED = "assignment-text"
_NOTHING_CHOSEN = "Choose the students' work first: a zip, a folder or some files."
_OLD_FORM = "The students had changed since you opened that page. Look them over again."
_REGROUPED = "Students were joined or split as you asked. Look them over, then check the class."
_SECONDS_FOR_A_CLASS = 86_400
# A cancelled run needs a second to end the process that it is waiting for.
_SECONDS_TO_STOP = 2
# With more options than this in all its lists together, the page would be slow to load.
_MOST_OPTIONS = 10_000


@routes.get("/")
def home() -> str:
    deleted = "deleted" in request.args
    return page("class_form.html", run=None, runs=all_runs().listed(), deleted=deleted)


@routes.get("/class/<int:number>/files")
def files(number: int) -> str:
    with opened(number, ClassRun) as run:
        return page("class_form.html", run=run, runs=[], deleted=False)


def _receive(run: ClassRun) -> None:
    """Store the form. What is wrong with it goes into the run's `errors`."""
    for field in (SUBMISSIONS, EARLIER, ASSIGNMENT):
        folder, files = run.folder / field, uploads(field)
        if f"remove-{field}" in request.form or (field == ASSIGNMENT and files):
            remove([folder])
        if refusal := store(files[:1] if field == ASSIGNMENT else files, folder):
            run.errors[field] = refusal
    run.entered = {_PASTED: typed(_PASTED)}
    if len(run.entered[_PASTED]) > MAX_CHARACTERS:
        run.errors[_PASTED] = limits.TEXT_TOO_LONG


def _drop_unusable(run: ClassRun, field: str) -> None:
    paths = stored(run.folder / field)
    causes = in_child(classes.unusable, paths, all_runs().seconds) if paths else {}
    remove(causes)
    for path, cause in causes.items():
        run.add_error(field, sentence(cause, path.name))


def _read_assignment(run: ClassRun) -> None:
    parts = [run.entered.get(_PASTED, "")]
    for path in filter(lambda path: path.is_file(), (run.folder / ASSIGNMENT).rglob("*")):
        try:
            parts.append(in_child(texts.read, InputFile(path.name, str(path)), all_runs().seconds))
        except InputError as error:
            run.errors[ASSIGNMENT] = sentence(str(error), path.name)
    if ASSIGNMENT in run.errors:
        remove([run.folder / ASSIGNMENT])
    parts = [part for part in parts if part.strip()]
    # A file's text carries the marks of its headings and quotations, which joining would lose.
    run.assignment = parts[0] if len(parts) == 1 else "\n\n".join(parts) or None


def _title(run: ClassRun) -> str:
    paths = stored(run.folder / SUBMISSIONS)
    if not (paths or run.assignment or run.jobs or stored(run.folder / EARLIER)):
        return ""
    return title_of(list(map(str, paths)) if all(map(classes.is_container, paths)) else [])


def _find_students(run: ClassRun) -> None:
    roster = None
    _read_assignment(run)
    try:
        _drop_unusable(run, SUBMISSIONS)
        _drop_unusable(run, EARLIER)
        if stored(run.folder / SUBMISSIONS):
            roster = in_child(classes.find_roster, run.folder, all_runs().seconds)
        else:
            run.errors.setdefault(SUBMISSIONS, _NOTHING_CHOSEN)
    except InputError as error:
        run.add_error(SUBMISSIONS, f"{sentence(str(error))} Remove these files, and add one class.")
    if roster and not any(file.problem is None for own in roster.students for file in own.files):
        file, roster = roster.students[0].files[0], None
        run.add_error(SUBMISSIONS, sentence(file.problem or "", PurePath(file.name).name))
    run.set_roster(roster)
    run.title = _title(run)


@routes.post("/class")
@routes.post("/class/<int:number>/files")
def add_files(number: int | None = None) -> Response:
    with to_change(number, ClassRun) as run:
        run.clear_messages()
        _receive(run)
        _find_students(run)
        return go(".files" if run.errors else ".students", run)


@routes.get("/class/<int:number>/students")
def students(number: int) -> str | Response:
    with opened(number, ClassRun) as run:
        if run.roster is None:
            return go(".files", run)
        earlier = corrections.earlier_files(run.roster, run.corrections)
        by_owner = defaultdict(list)
        for file in earlier:
            by_owner[file.owner].append(file)
        return page(
            "students.html",
            run=run,
            students=run.roster.students,
            earlier_names=[own.file.name.partition(os.sep)[2] for own in earlier],
            short_names=short_names,
            by_owner=by_owner,
            lists_all=len(earlier) * len(run.roster.students) <= _MOST_OPTIONS,
        )


def _take_corrections(run: ClassRun) -> Roster | None:
    """Keep the form's fields, and give the roster that they are for, unless that has changed."""
    if request.form.get("version") != str(run.version):
        return None
    run.corrections = request.form.to_dict()
    return run.roster


@routes.post("/class/<int:number>/corrections")
def save_corrections(number: int) -> tuple[str, int]:
    """The page's script sends each change, so that reloading loses none."""
    with opened(number, ClassRun) as run:
        return "", 204 if _take_corrections(run) else 409


def _check(
    roster: Roster, assignment: str | None, title: str, seconds: float, job: BackgroundJob
) -> Report:
    task = classes.ClassTask(roster, assignment, title, seconds, job.progress)
    script_hash = job.call(classes.check, task, _SECONDS_FOR_A_CLASS, _SECONDS_TO_STOP)
    return Report(job.folder / classes.REPORT_FOLDER, script_hash)


def _start(run: ClassRun, roster: Roster) -> Response:
    run.start(partial(_check, roster, run.assignment, run.title, all_runs().seconds), "students")
    return go("runs.show", run)


@routes.post("/class/<int:number>/students")
def check(number: int) -> Response:
    with to_change(number, ClassRun) as run:
        run.clear_messages()
        if (found := _take_corrections(run)) is None:
            run.notice = _OLD_FORM
        elif errors := corrections.errors_in(found, run.corrections):
            run.errors = errors
        else:
            roster, omitted, is_regrouped = corrections.corrected(found, run.corrections)
            if not is_regrouped:
                return _start(run, roster)
            run.set_roster(Roster(roster.students + omitted, roster.unmatched))
            run.corrections = {
                f"omit-{len(roster.students) + n}": "on" for n in range(len(omitted))
            }
            run.notice = _REGROUPED
        return go(".students", run)


@routes.post("/class/sample")
def sample() -> Response:
    with to_change(None, ClassRun) as run:
        for field in (SUBMISSIONS, EARLIER):
            # The installed files may be read-only, and their copies must be deletable.
            (run.folder / field).mkdir(parents=True)
            for path in (sample_folder() / field).iterdir():
                shutil.copyfile(path, run.folder / field / path.name)
        run.entered = {_PASTED: (sample_folder() / "assignment.txt").read_text(encoding="utf-8")}
        _find_students(run)
        run.title = "Sample class"
        return _start(run, run.roster) if run.roster else go(".files", run)
