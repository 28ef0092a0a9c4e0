"""Look at one text."""

import shutil
import textwrap
from functools import partial
from pathlib import Path

from flask import Blueprint, request
from werkzeug.wrappers import Response

from diarize.batch.inputs import InputFile
from diarize.batch.workers import SECONDS_FOR_A_FILE
from diarize.classes.inputs import sample_folder
from diarize.errors import InputError
from diarize.files import write_whole
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.report.pages import INDEX_PAGE
from diarize.text.source import MAX_CHARACTERS
from diarize.web import limits
from diarize.web.jobs import BackgroundJob, FieldError, Report
from diarize.web.messages import sentence
from diarize.web.runs import Runs, TextRun
from diarize.web.tasks import texts
from diarize.web.uploads import remove, store, stored
from diarize.web.views.common import (
    all_runs,
    go,
    opened,
    page,
    request_key,
    to_change,
    typed,
    uploads,
)

routes = Blueprint("text", __name__)

_TEXT, _FILE, _AUTHORS = "text", "file", "authors"
_NUMBERS = {"": None} | {str(number): number for number in range(1, MAX_AUTHORS + 1)}
_NO_NUMBER = f"Give a whole number from 1 to {MAX_AUTHORS}, or leave this empty."
_NOTHING = "Paste a text here, or choose a file below."
_BOTH = "There is both a pasted text and a file. Remove the file, or empty the box above."
_SEVERAL = "Choose one file. For several, or for a zip, go to “Check a class”."
_TITLE_WIDTH = 50


@routes.get("/text")
def blank() -> str:
    return page("text_form.html", run=None, most_authors=MAX_AUTHORS)


@routes.get("/text/<int:number>")
def form(number: int) -> str:
    with opened(number, TextRun) as run:
        return page("text_form.html", run=run, most_authors=MAX_AUTHORS)


def _read(path: Path, seconds: float, job: BackgroundJob) -> str:
    job.progress.write("Reading the file")
    try:
        text: str = job.call(texts.read, InputFile(path.name, str(path)), seconds)
    except InputError as error:
        # It would stand in the way of a pasted text.
        remove([path])
        raise FieldError(_FILE, sentence(str(error), path.name)) from error
    return text


def _report_on_text(
    source: str | Path, authors: int | None, title: str, runs: Runs, job: BackgroundJob
) -> Report:
    text = _read(source, runs.seconds, job) if isinstance(source, Path) else source
    task = texts.TextTask(text, authors, title, runs.preset, job.progress)
    try:
        html = job.call(texts.draw, task, SECONDS_FOR_A_FILE)
    except InputError as error:
        if "authors were asked for" not in str(error):
            raise
        raise FieldError(_AUTHORS, f"{sentence(str(error))} Give a smaller number.") from error
    write_whole(job.folder / "report" / INDEX_PAGE, html)
    return Report(job.folder / "report")


def _receive_file(run: TextRun) -> Path | None:
    folder, files = run.folder / _FILE, uploads(_FILE)
    if files or f"remove-{_FILE}" in request.form:
        remove([folder])
        run.file = files[0].hash.hexdigest() if files else None
    for file in files:
        del file.parts[:-1]
    if files[1:] or any(file.parts[-1].lower().endswith(".zip") for file in files):
        run.errors[_FILE] = _SEVERAL
    elif refusal := store(files, folder):
        run.errors[_FILE] = refusal
    return next(folder.glob("*"), None)


def _start(run: TextRun, source: str | Path) -> Response:
    authors = _NUMBERS[run.entered[_AUTHORS]]
    field = _FILE if isinstance(source, Path) else _TEXT
    run.start(partial(_report_on_text, source, authors, run.title, all_runs()), field)
    return go("runs.show", run)


def _changed_elsewhere(number: int) -> TextRun | None:
    """The run, if another tab has changed it since this form was shown, and else None."""
    key = request_key()
    with opened(number, TextRun) as run:
        is_current = request.form.get("shown", str(run.version)) == str(run.version)
        return None if is_current or key in run.requests else run


@routes.post("/text")
@routes.post("/text/<int:number>")
def look(number: int | None = None) -> Response:
    changed = _changed_elsewhere(number) if number else None
    with to_change(None if changed else number, TextRun) as run:
        is_file_shown = changed and changed.file == request.form.get("kept")
        if changed and is_file_shown and stored(changed.folder / _FILE):
            shutil.copytree(changed.folder / _FILE, run.folder / _FILE)
            run.file = changed.file
        run.cancel()
        run.clear_messages()
        run.version += 1
        run.entered = {_TEXT: typed(_TEXT), _AUTHORS: typed(_AUTHORS).strip()}
        path, text = _receive_file(run), run.entered[_TEXT]
        if run.entered[_AUTHORS] not in _NUMBERS:
            run.errors[_AUTHORS] = _NO_NUMBER
        if len(text) > MAX_CHARACTERS:
            run.errors[_TEXT] = limits.TEXT_TOO_LONG
        elif path and text.strip():
            run.errors[_FILE] = _BOTH
        elif not path and not text.strip() and _FILE not in run.errors:
            run.errors[_TEXT] = _NOTHING
        opening = textwrap.shorten(text.lstrip()[:500], _TITLE_WIDTH, placeholder=" …")
        if title := path.name if path else opening:
            all_runs().suggest_title(run, title)
        return go(".form", run) if run.errors else _start(run, path or text)


@routes.post("/text/sample")
def sample() -> Response:
    with to_change(None, TextRun) as run:
        text = (sample_folder() / "submissions" / "Student E.txt").read_text(encoding="utf-8")
        run.entered = {_TEXT: text, _AUTHORS: ""}
        all_runs().suggest_title(run, "Sample text")
        return _start(run, text)
