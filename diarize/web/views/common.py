"""What the routes share."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, TypeVar, cast

from flask import abort, current_app, redirect, request, url_for
from werkzeug.wrappers import Response

from diarize.batch.journal import digest
from diarize.report.pages import render
from diarize.web import limits
from diarize.web.runs import Run, Runs
from diarize.web.tasks.classes import is_container
from diarize.web.uploads import Upload, UploadRequest, stored

_Run = TypeVar("_Run", bound=Run)


def all_runs() -> Runs:
    runs: Runs = current_app.extensions["runs"]
    return runs


@contextmanager
def opened(number: int, kind: type[_Run]) -> Iterator[_Run]:
    """The run, locked. Answers 404 if there is none."""
    if not isinstance(run := all_runs().get(number), kind):
        abort(404)
    with run.lock:
        if all_runs().get(number) is None:
            abort(404)
        yield run


def request_key() -> str | None:
    """A key of the form and its content, which is equal if a double click sends it twice."""
    # Parsing may refuse the form, which must then leave no run behind.
    if "token" not in request.form:
        return None
    files = [
        (name, own.parts, own.hash.digest()) for name in request.files for own in uploads(name)
    ]
    return digest(request.path, repr([*request.form.lists()]), repr(files)).hex()


@contextmanager
def to_change(number: int | None, kind: type[_Run]) -> Iterator[_Run]:
    """Like `opened`, with a new run for no `number`. A form that comes twice is taken once."""
    key = request_key()
    with opened(number or all_runs().add(kind, key), kind) as run:
        if key in run.requests:
            abort(go("runs.resume", run))
        yield run
        if key:
            run.requests.add(key)


def go(endpoint: str, run: Run | None = None, **values: Any) -> Response:
    """Redirect to `endpoint`. Every form is answered so, and reloading then sends nothing."""
    return redirect(url_for(endpoint, number=run.number if run else None, **values), 303)


def page(template: str, **values: Any) -> str:
    common: dict[str, Any] = {"url_for": url_for, "limits": limits.FOR_SCRIPT, "stored": stored}
    common |= {"token": secrets.token_hex(8), "text_digest": text_digest}
    common |= {"is_container": is_container, "preset": PurePath(all_runs().preset).name}
    return render(template, package="diarize.web", **common, **values)


def uploads(field: str) -> list[Upload]:
    return cast(UploadRequest, request).uploads(field)


def typed(field: str) -> str:
    """The value of a text field, with the browser's CRLF as a plain line break."""
    return request.form.get(field, "").replace("\r\n", "\n")


def text_digest(text: str) -> str:
    return digest(text.encode(errors="replace")).hex()
