"""How soon `diarize serve` shows its page, how it answers during a run, and its memory."""

import argparse
import io
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, Request, build_opener

import psutil
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.reporting import start
from diarize.classes.inputs import sample_folder
from diarize.evaluation.tables import Grid
from diarize.models.presets import load_model
from recipes.sliver import sized

_SECONDS_BETWEEN_REQUESTS = 0.1
_open = build_opener(ProxyHandler({})).open


def _get(address: str) -> bytes:
    with _open(address) as response:
        return response.read()


def _post(address: str, **fields: object) -> str:
    """The address that the answer leads to."""
    boundary, body = encode_multipart(fields)
    kind = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
    with _open(Request(address, body, kind)) as response:
        return response.url


@contextmanager
def _served() -> Iterator[tuple[psutil.Process, str, float]]:
    """The server, its address, and the seconds from the command to the whole first page."""
    command, began = [sys.executable, "-m", "diarize", "serve", "--no-browser"], time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = server.stdout.readline().decode().strip()
            _get(address), _get(address + "page.js")
            yield server, address, time.perf_counter() - began
        finally:
            server.terminate()


def _class_zip(number: int, students: int) -> bytes:
    """Each class's texts differ a little, so that a cache of texts would grow."""
    with tempfile.TemporaryDirectory() as home:
        (folder := Path(home, "class")).mkdir()
        for path in sorted((sample_folder() / "submissions").iterdir())[:students]:
            text = f"{path.read_text(encoding='utf-8').strip()} That was in week {number}."
            (folder / path.name).write_text(text, encoding="utf-8")
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()


def _run_and_delete(address: str, upload: bytes) -> list[float]:
    """The seconds that the first page took, each time that it was asked for during the run."""
    students = _post(address + "class", submissions=FileStorage(io.BytesIO(upload), "class.zip"))
    run, waits = _post(students, version="1"), []
    while json.loads(_get(run + "progress"))["running"]:
        began = time.perf_counter()
        _get(address)
        waits.append(time.perf_counter() - began)
        time.sleep(_SECONDS_BETWEEN_REQUESTS)
    # Raises if the run has failed.
    _get(run + "download")
    _post(run + "delete")
    return waits


def _megabytes(processes: list[psutil.Process]) -> str:
    return f"{sum(process.memory_info().rss for process in processes) / 1e6:.0f} MB"


def main() -> None:
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    starts, waits, memory = [], [], []
    for _ in range(sized(4, 0)):
        with _served() as (_, _, seconds):
            starts.append(seconds)
    with _served() as (server, address, seconds):
        starts.append(seconds)
        for number in range(1, sized(20, 1) + 1):
            waits += _run_and_delete(address, _class_zip(number, sized(12, 1)))
            if number in (1, 2, 5, 10, 15, 20):
                children = server.children(recursive=True)
                memory.append([str(number), _megabytes([server]), _megabytes(children)])
    times = [
        [name, f"{len(own):,}", f"{median(own):.3f} s", f"{max(own):.3f} s"]
        for name, own in (("From the command", starts), ("During a run", waits))
    ]
    tables = {
        "First page": Grid(["The first page", "Times", "Median", "Slowest"], times),
        "Memory": Grid(["Classes run and deleted", "The server", "Its child processes"], memory),
    }
    run.save(tables, models=[load_model("prose")], timed=True)


if __name__ == "__main__":
    main()
