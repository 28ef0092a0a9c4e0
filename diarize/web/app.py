"""The Flask application, and its answers to what goes wrong outside a form."""

from pathlib import Path

from flask import Flask, send_file
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from diarize.web import limits
from diarize.web.guard import protective_headers
from diarize.web.jobs import log_fault
from diarize.web.runs import Runs
from diarize.web.uploads import UploadRequest
from diarize.web.views import class_files, runs, students, texts
from diarize.web.views.common import page

_GONE = "Nothing is here", "This check was deleted, or the address is incomplete."
_REFUSALS = {404: _GONE, 405: _GONE, 413: ("Too large", limits.REQUEST_TOO_LARGE)}
_UNREADABLE = "That did not arrive whole", "Go back, and send it again."
_NOT_STORED = "That could not be stored", "The disk may be full. Make room, go back and try again."
_FAULT = "Something went wrong", "diarize itself failed. Go back and try again, or report this."


def _explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status = error.code or 400
        title, sentence = _REFUSALS.get(status, _UNREADABLE)
    else:
        log_fault(error)
        status, (title, sentence) = 500, _NOT_STORED if isinstance(error, OSError) else _FAULT
    return page("message.html", title=title, sentence=sentence), status


def _protected(response: Response) -> Response:
    headers = protective_headers()
    if "Content-Security-Policy" in response.headers:
        del headers["Content-Security-Policy"]
    response.headers.update(headers)
    return response


def _script() -> Response:
    return send_file(Path(__file__).with_name("templates") / "page.js", "text/javascript")


def create_app(all_runs: Runs) -> Flask:
    """It checks no secret: serve it only inside `Guard.around`."""
    app = Flask(__name__, static_folder=None)
    app.request_class = UploadRequest
    app.config.update(
        MAX_FORM_MEMORY_SIZE=limits.MAX_FIELD_BYTES, MAX_FORM_PARTS=limits.MAX_FORM_PARTS
    )
    app.extensions["runs"] = all_runs
    for views in (class_files, students, texts, runs):
        app.register_blueprint(views.routes)
    app.add_url_rule("/page.js", "script", _script)
    app.register_error_handler(Exception, _explain)
    app.after_request(_protected)
    return app
