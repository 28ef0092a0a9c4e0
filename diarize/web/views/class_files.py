"""A class's first step: adding, removing and replacing its files."""

import os
import shutil
from pathlib import Path, PurePath

from flask import Blueprint, request
from werkzeug.wrappers import Response

from diarize.batch.inputs import InputFile
from diarize.classes.inputs import sample_folder, title_of
from diarize.errors import InputError
from diarize.report.wording import listed
from diarize.text.source import MAX_CHARACTERS
from diarize.web import limits
from diarize.web.jobs import in_child
from diarize.web.messages import sentence
from diarize.web.numbering import FoundRoster, earlier_work, handed_in
from diarize.web.runs import ClassRun
from diarize.web.tasks import classes, editing, texts
from diarize.web.tasks.classes import ASSIGNMENT, EARLIER, SUBMISSIONS
from diarize.web.uploads import remove, remove_empty_folders, store, stored
from diarize.web.views.common import (
    all_runs,
    go,
    opened,
    page,
    text_digest,
    to_change,
    typed,
    uploads,
)
from diarize.web.views.students import start_check

routes = Blueprint("class", __name__)

_PASTED, _REPLACEMENT = "assignment-text", "replacement"
_NOTHING_CHOSEN = "Choose the students' work first: a zip, a folder or some files."
_HALF_REPLACED = "Choose both the file to replace, and one document to take its place."
_STOPPED = "The check was stopped, since its files have changed."
_BOTH_TEXTS = "The assignment's text was also changed in another tab. Both texts were kept."
_DROPPED = "The files of {} have changed or gone, so your corrections to them no longer apply."
# Listing the files may take this many timeouts. Finding the students may then read each, twice.
_LISTING_TIMEOUTS, _TIMEOUTS_FOR_A_FILE = 10, 2


@routes.get("/")
def home() -> str:
    runs, deleted = all_runs().listed(), "deleted" in request.args
    return page("class_form.html", run=None, runs=runs, deleted=deleted, documents={})


def _documents(run: ClassRun) -> dict[str, list[tuple[int, str, str]]]:
    """By field: each document's number, its student, and its path among the uploads."""
    if not run.has_students:
        return {}
    corrected, found = run.corrected(), run.numbered.found
    files = {
        SUBMISSIONS: [
            (f, row.student.name) for row in corrected.rows for f in handed_in(row.student)
        ],
        EARLIER: [(file, found.owners[file]) for file in earlier_work(found.roster)],
    }
    return {
        field: [(run.numbered.files[f], name, f.name.partition(os.sep)[2]) for f, name in own]
        for field, own in files.items()
    }


@routes.get("/class/<int:number>/files")
def files(number: int) -> str:
    with opened(number, ClassRun) as run:
        return page("class_form.html", run=run, runs=[], deleted=False, documents=_documents(run))


def _stop_check(run: ClassRun) -> None:
    if run.is_running:
        run.cancel(_STOPPED)


def _edit_documents(run: ClassRun) -> dict[str, int]:
    """Remove and replace documents. Gives each replacement's name, and the number that it takes."""
    numbers = run.numbered.files if run.has_students else {}
    by_number = {str(number): file for file, number in numbers.items()}
    removed = [by_number[n] for n in request.form.getlist("remove-document") if n in by_number]
    edits: dict[InputFile, Path | None] = dict.fromkeys(removed)
    old, new = by_number.get(request.form.get("replaced", "")), uploads(_REPLACEMENT)
    folder = run.folder / _REPLACEMENT
    if old and len(new) == 1 and not new[0].parts[-1].lower().endswith(".zip"):
        del new[0].parts[:-1]
        if refusal := store(new, folder):
            run.errors[_REPLACEMENT] = refusal
        else:
            (edits[old],) = stored(folder)
    elif old or new:
        run.errors[_REPLACEMENT] = _HALF_REPLACED
    if not edits:
        return {}
    _stop_check(run)
    try:
        names = in_child(editing.edit, edits, all_runs().seconds)
    except InputError as error:
        run.add_error(SUBMISSIONS, sentence(str(error)))
        return {}
    finally:
        remove([folder])
    return {name: run.numbered.files[file] for file, name in names.items()}


def _receive_files(run: ClassRun) -> None:
    for field in (SUBMISSIONS, EARLIER, ASSIGNMENT):
        folder, files = run.folder / field, uploads(field)
        # The form names what it showed, so a file that another tab has added since then stays.
        names = "/".join(request.form.getlist(f"remove-{field}")).split("/")
        is_replaced = field == ASSIGNMENT and bool(files)
        if removed := [path for path in stored(folder) if is_replaced or path.name in names]:
            _stop_check(run)
            remove(removed)
        remove_empty_folders(folder)
        if refusal := store(files[:1] if field == ASSIGNMENT else files, folder):
            run.add_error(field, refusal)


def _receive_pasted(run: ClassRun) -> None:
    """Take the pasted assignment. The form says which text it showed, so no old tab undoes it."""
    kept, text = run.entered.get(_PASTED, ""), typed(_PASTED)
    shown = request.form.get("shown", text_digest(kept))
    if text_digest(text) == shown:
        text = kept
    elif text_digest(kept) != shown and kept not in text:
        text = f"{kept}\n\n{text}".strip()
        run.add_notice(_BOTH_TEXTS)
    run.entered = {_PASTED: text}
    if len(text) > MAX_CHARACTERS:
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


def _found_title(run: ClassRun) -> str:
    paths = stored(run.folder / SUBMISSIONS)
    if not (paths or run.assignment or run.title or stored(run.folder / EARLIER)):
        return ""
    return title_of([str(path) for path in paths if classes.is_container(path)])


def _find_roster(run: ClassRun) -> FoundRoster | None:
    found, seconds = None, all_runs().seconds
    try:
        _drop_unusable(run, SUBMISSIONS)
        _drop_unusable(run, EARLIER)
        if stored(run.folder / SUBMISSIONS):
            count = in_child(classes.count_documents, run.folder, _LISTING_TIMEOUTS * seconds)
            timeouts = _LISTING_TIMEOUTS + _TIMEOUTS_FOR_A_FILE * count
            found = in_child(classes.find_roster, (run.folder, seconds), timeouts * seconds)
        else:
            run.errors.setdefault(SUBMISSIONS, _NOTHING_CHOSEN)
    except InputError as error:
        run.add_error(SUBMISSIONS, f"{sentence(str(error))} Remove these files, and add one class.")
    if found and all(file.problem for own in found.roster.students for file in own.files):
        file, found = found.roster.students[0].files[0], None
        run.add_error(SUBMISSIONS, sentence(file.problem or "", PurePath(file.name).name))
    return found


def _find_students(run: ClassRun, replaced: dict[str, int]) -> None:
    _read_assignment(run)
    found, before = _find_roster(run), run.numbered
    if found:
        run.numbered = before.followed_by(found, replaced)
        gone = {n: own for n, own in before.students.items() if n not in run.numbered.students}
        if names := [own.name for n, own in gone.items() if run.corrections.concern(n)]:
            run.add_notice(_DROPPED.format(listed(names, 5)))
    run.has_students = found is not None
    # A late essay or a second download does not change the name.
    if before.students.keys().isdisjoint(run.numbered.students):
        all_runs().suggest_title(run, _found_title(run))


@routes.post("/class")
@routes.post("/class/<int:number>/files")
def add_files(number: int | None = None) -> Response:
    with to_change(number, ClassRun) as run:
        run.clear_messages()
        run.reading.stop()
        replaced = _edit_documents(run)
        _receive_files(run)
        _receive_pasted(run)
        _find_students(run, replaced)
        if run.inputs() != run.started_with:
            _stop_check(run)
        return go(".files" if run.errors else "students.show", run)


@routes.post("/class/sample")
def sample() -> Response:
    with to_change(None, ClassRun) as run:
        for field in (SUBMISSIONS, EARLIER):
            # The installed files may be read-only, and their copies must be deletable.
            (run.folder / field).mkdir(parents=True)
            for path in (sample_folder() / field).iterdir():
                shutil.copyfile(path, run.folder / field / path.name)
        run.entered = {_PASTED: (sample_folder() / "assignment.txt").read_text(encoding="utf-8")}
        _find_students(run, {})
        all_runs().suggest_title(run, "Sample class")
        return start_check(run) if run.has_students else go(".files", run)
