"""The Flask application, its private folder, and starting and stopping the server."""

import errno
import logging
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import Any

from flask import Flask, send_file
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from diarize.batch.workers import SECONDS_FOR_A_FILE
from diarize.errors import InputError
from diarize.files import STOP_SIGNALS, write_whole
from diarize.web import limits
from diarize.web.guard import LOOPBACK, Guard, protective_headers
from diarize.web.jobs import in_child, log_fault
from diarize.web.limits import MAX_REQUEST_BYTES
from diarize.web.runs import Runs
from diarize.web.tasks.texts import try_preset
from diarize.web.uploads import UploadRequest
from diarize.web.views import class_files, reports, students, texts
from diarize.web.views.common import page

_GONE = "Nothing is here", "This check was deleted, or the address is incomplete."
_REFUSALS = {404: _GONE, 405: _GONE, 413: ("Too large", limits.REQUEST_TOO_LARGE)}
_UNREADABLE = "That did not arrive whole", "Go back, and send it again."
_NOT_STORED = "That could not be stored", "The disk may be full. Make room, go back and try again."
_FAULT = "Something went wrong", "diarize itself failed. Go back and try again, or report this."
_DELETE_WHEN_INPUT_ENDS = (
    "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"
)
_THREADS = 8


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
    """The application. It checks no secret, so serve it only inside `Guard.around`."""
    app = Flask(__name__, static_folder=None)
    app.request_class = UploadRequest
    app.config.update(
        MAX_FORM_MEMORY_SIZE=limits.MAX_FIELD_BYTES, MAX_FORM_PARTS=limits.MAX_FORM_PARTS
    )
    app.extensions["runs"] = all_runs
    for views in (class_files, students, texts, reports):
        app.register_blueprint(views.routes)
    app.add_url_rule("/page.js", "script", _script)
    app.register_error_handler(Exception, _explain)
    app.after_request(_protected)
    return app


@contextmanager
def private_folder() -> Iterator[Path]:
    """A folder for the owner only, which also takes this process's temporary files.

    A second process deletes it, so that it goes even if this one is killed.
    """
    folder, usual = tempfile.mkdtemp(prefix="diarize-"), tempfile.tempdir
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _DELETE_WHEN_INPUT_ENDS, folder],
        stdin=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    ):
        tempfile.tempdir = folder
        try:
            yield Path(folder)
        finally:
            tempfile.tempdir = usual


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        is_busy = error.errno == errno.EADDRINUSE
        cause = "is already in use by another program" if is_busy else "is not open to this user"
        raise InputError(
            f"port {port} {cause}; choose another with --port, or a free one with --port 0"
        ) from error


def _guarded_channel(guard: Guard) -> type[HTTPChannel]:
    """A channel that asks the guard before it reads a body, which waitress would store whole."""

    class GuardedParser(HTTPRequestParser):
        def received(self, data: bytes) -> int:
            was_in_head = not self.headers_finished
            consumed = super().received(data)
            # A short body stays in memory. Closing on it unread could cost the client the answer.
            is_long = self.chunked or self.content_length > self.adj.inbuf_overflow
            if was_in_head and is_long:
                host, origin = self.headers.get("HOST"), self.headers.get("ORIGIN")
                if refusal := guard.refusal(self.path, host, origin, self.content_length):
                    self.error = Error(refusal.sentence)
                    self.error.code, self.error.reason = refusal.status, refusal.status.phrase
                    self.completed, self.expect_continue = True, False
            return consumed

    class GuardedChannel(HTTPChannel):
        parser_class = GuardedParser

    return GuardedChannel


def _open_browser(address: str, folder: Path) -> None:
    """Open the address through a private file, since others can read a browser's command line."""
    page = folder / "open.html"
    write_whole(
        page,
        f'<!DOCTYPE html><meta http-equiv="refresh" content="0; url={address}">'
        f'<title>diarize</title><a href="{address}">Open diarize</a>',
    )
    # The call does not return while some browsers run.
    Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def _handle_stopping(handler: Any) -> None:
    for number in STOP_SIGNALS:
        is_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
        if not is_nohup:
            signal.signal(number, handler)


def _stop(*_: object) -> None:
    # A second Ctrl-C must not interrupt the deleting.
    _handle_stopping(signal.SIG_IGN)
    raise KeyboardInterrupt


def serve(port: int, seconds: float, preset: str, *, opens_browser: bool) -> None:
    """Serve on the loopback address until a signal ends it. The rest is as for `Runs`."""
    if preset not in ("prose", "open"):
        # A mistyped name would otherwise show only after a class was uploaded.
        in_child(try_preset, preset, SECONDS_FOR_A_FILE)
    # Its messages quote addresses, which hold the secret and students' names.
    logging.getLogger("waitress").setLevel(logging.CRITICAL)
    with _listen(port) as listener, private_folder() as folder:
        guard = Guard(secrets.token_hex(16), listener.getsockname()[1])
        runs = Runs(folder, seconds, preset)
        server = create_server(
            guard.around(create_app(runs)),
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_REQUEST_BYTES,
            recv_bytes=256 * 1024,
        )
        server.channel_class = _guarded_channel(guard)
        try:
            _handle_stopping(_stop)
            print("Open this address in your browser, and keep it to yourself:", file=sys.stderr)
            print(guard.address, flush=True)
            print("Leave this window open. Ctrl-C stops, and deletes all uploads.", file=sys.stderr)
            if opens_browser:
                _open_browser(guard.address, folder)
            server.run()
        finally:
            runs.delete_all()
