"""A run's progress, its report and downloads, and its deletion."""

import re
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, request, send_file
from werkzeug.wrappers import Response

from diarize.batch.reports import CASE_FILE_SUFFIX
from diarize.report.pages import INDEX_PAGE
from diarize.web.guard import protective_headers
from diarize.web.runs import ClassRun, Run
from diarize.web.views.common import all_runs, go, opened, page

routes = Blueprint("runs", __name__, url_prefix="/checks/<int:number>")

# Windows would take these from its registry, where they are often wrong.
_TYPES = {
    ".html": "text/html",
    ".csv": "text/csv",
    ".json": "application/json",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}
_TITLE_CHARACTERS = 60
_CANCELLED = "The check was cancelled. What you gave is still here."


def _to_form(run: Run) -> Response:
    if not isinstance(run, ClassRun):
        return go("text.form", run)
    has_file_error = any(not name.startswith(("name-", "students")) for name in run.errors)
    return go("class.files" if has_file_error else "students.show", run)


@routes.get("/")
def show(number: int) -> str | Response:
    """Show the run's progress, or redirect to its report or its form."""
    with opened(number, Run) as run:
        if run.is_running:
            return page("progress.html", run=run, step=run.jobs[-1].step())
        if run.report and not run.problems and not run.is_outdated:
            return go(".report", run, name=INDEX_PAGE)
        return _to_form(run)


@routes.get("/resume")
def resume(number: int) -> Response:
    """Redirect a form that was sent twice to the page that it led to the first time."""
    with opened(number, Run) as run:
        return go(".show", run) if run.is_running or run.kind == "text" else _to_form(run)


@routes.get("/progress")
def progress(number: int) -> dict[str, Any]:
    with opened(number, Run) as run:
        if not run.is_running:
            return {"running": False}
        step = run.jobs[-1].step()
        return {"running": True, "words": step.words, "done": step.done, "total": step.total}


@routes.post("/cancel")
def cancel(number: int) -> Response:
    with opened(number, Run) as run:
        if not run.is_running:
            return go(".show", run)
        run.cancel(_CANCELLED)
        return _to_form(run)


@routes.post("/rename")
def rename(number: int) -> Response:
    with opened(number, Run) as run:
        run.rename(request.form.get("title", ""))
        return go("class.home", _anchor="checks")


@routes.get("/delete")
def ask_to_delete(number: int) -> str:
    with opened(number, Run) as run:
        return page("delete.html", run=run)


@routes.post("/delete")
def delete(number: int) -> Response:
    if run := all_runs().get(number):
        all_runs().delete(run)
    return go("class.home", deleted=1)


def _download(run: Run, path: Path) -> Response:
    assert run.report
    kind = "report"
    title, mark = (run.report.title, " (out of date)") if run.is_outdated else (run.title, "")
    if path.name.endswith(CASE_FILE_SUFFIX):
        title, kind = path.name.removesuffix(CASE_FILE_SUFFIX), "case file"
    stem = re.sub(r"\W+", " ", title)[:_TITLE_CHARACTERS].strip()
    name = f"{stem} {kind}{mark}{path.suffix}".strip()
    return send_file(path, _TYPES[path.suffix], as_attachment=True, download_name=name)


@routes.get("/report/<name>")
def report(number: int, name: str) -> Response:
    """A file of the report. Its pages get a bar that leads back to the server's."""
    with opened(number, Run) as run:
        files = {path.name: path for path in run.report.folder.iterdir()} if run.report else {}
        if not run.report or name not in files or files[name].suffix not in _TYPES:
            abort(404)
        # A case file is handed on, so it must not get the bar, whose links hold the secret.
        if files[name].suffix != ".html" or name.endswith(CASE_FILE_SUFFIX):
            return _download(run, files[name])
        bar = page("report_bar.html", run=run)
        html = files[name].read_text(encoding="utf-8").replace("<body>", f"<body>\n{bar}", 1)
        headers = protective_headers(run.report.script_hash or "'none'")
        return Response(html, headers=headers, mimetype="text/html")


@routes.get("/download")
def download(number: int) -> Response:
    """The whole report: a zip for a class, and the page for a text."""
    with opened(number, Run) as run:
        if not run.report:
            abort(404)
        folder, is_class = run.report.folder, isinstance(run, ClassRun)
        return _download(run, folder.with_suffix(".zip") if is_class else folder / INDEX_PAGE)
