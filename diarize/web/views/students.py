"""A class's second step: correcting its students, and starting the check."""

import json
from collections import defaultdict
from functools import partial
from pathlib import PurePath
from typing import Any

from flask import Blueprint, abort, request
from werkzeug.wrappers import Response

from diarize.batch.names import short_names
from diarize.batch.students import Roster, Student
from diarize.report.wording import count
from diarize.web.corrections import suggestions
from diarize.web.jobs import BackgroundJob, Report
from diarize.web.runs import ClassRun, Runs
from diarize.web.tasks import classes
from diarize.web.views.common import all_runs, go, opened, page

routes = Blueprint("students", __name__, url_prefix="/class/<int:number>")

_OLD_FORM = "The students had changed since you opened that page. Look them over again."
_REGROUPED = "Students were joined or split as you asked. Look them over, then check the class."
_FIELD_STARTS = ("name-", "omit-", "split-", "owner-", "title")
_SECONDS_FOR_A_CLASS = 86_400
# A cancelled run needs a second to end the process that it is waiting for.
_SECONDS_TO_STOP = 2
# With more options than this in all its lists together, the page would be slow to load.
_MAX_OPTIONS = 10_000


def _unreadable(run: ClassRun) -> dict[str, Any]:
    """A sentence for the top of the page, and one for each such file, by its number."""
    # Asked first, or a reading that ends just now would be reported as finished too early.
    is_running = run.reading.is_running
    replaced = {file for own in run.numbered.students.values() for file in own.superseded}
    digests = {
        file: own for file, own in run.numbered.found.digests.items() if file not in replaced
    }
    tried = run.reading.causes(digests)
    causes = {run.numbered.files[f]: f"Cannot be read: {own}." for f, own in tried.items() if own}
    words = [f"{count(len(causes), 'file')} cannot be read: see below."] if causes else []
    if is_running:
        words.append(f"Looking for unreadable files: {len(tried):,} of {len(digests):,} opened.")
    return {"running": is_running, "words": " ".join(words), "causes": causes}


@routes.get("/students")
def show(number: int) -> str | Response:
    with opened(number, ClassRun) as run:
        if not run.has_students:
            return go("class.files", run)
        if not run.is_running:
            run.reading.start(run.numbered.found.digests, all_runs().seconds)
        corrected, by_owner = run.corrected(), defaultdict(list)
        for file in corrected.earlier:
            by_owner[file.owner].append(file)
        return page(
            "students.html",
            run=run,
            rows={row.key: row for row in corrected.rows},
            by_owner=by_owner,
            shown=run.corrections.fields(corrected) | {"title": run.title},
            suggestions=suggestions(corrected),
            unreadable=_unreadable(run),
            short_names=short_names,
            path=PurePath,
            lists_all=len(corrected.earlier) * len(corrected.rows) <= _MAX_OPTIONS,
        )


@routes.get("/unreadable")
def unreadable(number: int) -> dict[str, Any]:
    with opened(number, ClassRun) as run:
        return _unreadable(run)


def _take_changes(run: ClassRun) -> dict[str, str]:
    """Keep what differs from the values that the form showed, so that no tab undoes another's.

    Gives the form's values.
    """
    try:
        shown = dict(json.loads(request.form.get("shown", "{}")))
    except (ValueError, TypeError):
        abort(400)
    # A box that is not ticked is not sent.
    sent = {name: "" for name in shown if name.startswith(("omit-", "split-"))}
    sent |= {name: own for name, own in request.form.items() if name.startswith(_FIELD_STARTS)}
    changes = {name: value for name, value in sent.items() if value != shown.get(name)}
    run.corrections.take(changes)
    if "title" in changes:
        run.rename(changes["title"])
    return sent


@routes.post("/corrections")
def save(number: int) -> dict[str, str]:
    """Save a change that the script sends, so that reloading loses none. Gives the new `shown`."""
    with opened(number, ClassRun) as run:
        return _take_changes(run)


@routes.post("/corrections/then-files")
def save_and_go_to_files(number: int) -> Response:
    with opened(number, ClassRun) as run:
        run.clear_messages()
        _take_changes(run)
        return go("class.files", run)


def _check(
    roster: Roster,
    omitted: tuple[Student, ...],
    assignment: str | None,
    title: str,
    runs: Runs,
    job: BackgroundJob,
) -> Report:
    task = classes.ClassTask(
        roster, omitted, assignment, title, runs.preset, runs.seconds, job.progress
    )
    script_hash = job.call(classes.check, task, _SECONDS_FOR_A_CLASS, _SECONDS_TO_STOP)
    return Report(job.folder / classes.REPORT_FOLDER, script_hash)


def start_check(run: ClassRun) -> Response:
    corrected, runs = run.corrected(), all_runs()
    run.reading.stop()
    task = partial(_check, corrected.roster, corrected.omitted, run.assignment, run.title, runs)
    run.start(task, "students")
    return go("runs.show", run)


@routes.post("/students")
def check(number: int) -> Response:
    with opened(number, ClassRun) as run:
        if not run.has_students:
            return go("class.files", run)
        run.clear_messages()
        before = {row.key for row in run.corrected().rows}
        sent = _take_changes(run)
        run.corrections.split_ticked()
        corrected = run.corrected()
        # The script may have saved a join already, so the form tells which rows were seen.
        seen = {name.removeprefix("name-") for name in sent if name.startswith("name-")} or before
        if request.form.get("version") != str(run.numbered.version):
            run.add_notice(_OLD_FORM)
        elif errors := corrected.errors():
            run.errors = errors
        elif seen != {row.key for row in corrected.rows}:
            run.add_notice(_REGROUPED)
        else:
            return start_check(run)
        return go(".show", run)
