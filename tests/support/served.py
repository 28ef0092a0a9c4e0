"""`diarize serve` in a process of its own, and a plain HTTP client for it."""

import io
import os
import re
import subprocess
import sys
import time
import zipfile
from html import unescape
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

_FAULTY_READER = Path(__file__).parents[1] / "faulty_reader"


class Answer(NamedTuple):
    status: int
    headers: dict
    path: str
    text: str


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(identifier):
    """A process that has ended may stay listed until it is reaped."""
    try:
        return Path(f"/proc/{identifier}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Served:
    """Its temporary folder is `temporary`. A text that starts with "Hold" is never read to its end,
    and one that starts with "Crash" kills its reader."""

    def __init__(self, home, *arguments, **environment):
        self.home, self.temporary = home, home / "temporary"
        self.temporary.mkdir()
        (home / "hold").touch()
        paths = os.pathsep.join([str(_FAULTY_READER), *sys.path])
        environment |= {"TMPDIR": str(self.temporary), "READER_LOG": str(home), "PYTHONPATH": paths}
        with open(home / "log", "wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "diarize", "serve", "--port", "0", *arguments],
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | environment,
                text=True,
            )
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.log()
        self.port, self.root = urlsplit(self.address).port, urlsplit(self.address).path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    def log(self):
        return (self.home / "log").read_text()

    def files(self):
        """Everything inside the server's private folder."""
        return {Path(top, name) for top, _, names in os.walk(self.temporary) for name in names}

    def held_readers(self):
        """The identifiers of the processes that have begun to read a "Hold"."""
        log = self.home / "read"
        lines = log.read_text().splitlines() if log.exists() else []
        return [int(line.split()[-1]) for line in lines if line.startswith("Hold ")]

    def request(self, method, path, body=None, headers=()):
        """A `path` without a leading slash is below the secret. Redirections are followed."""
        path = path if path.startswith("/") else self.root + path
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        # The sentences for the script are on every page, and are not shown.
        text = unescape(re.sub("data-limits='[^']*'", "", response.read().decode(errors="replace")))
        connection.close()
        if response.status == 303:
            return self.request("GET", response.headers["Location"])
        return Answer(response.status, dict(response.headers), path, text)

    def post(self, path, fields=(), headers=(), **files):
        """Each of `files` is a field's {file name: bytes}, or a list of such pairs."""
        values = MultiDict(fields)
        for field, own in files.items():
            for name, data in own.items() if isinstance(own, dict) else own:
                values.add(field, FileStorage(io.BytesIO(data), name))
        boundary, body = encode_multipart(values)
        kind = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
        return self.request("POST", path, body, kind | dict(headers))
