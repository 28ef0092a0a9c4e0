"""Batches on a real Dask cluster, started on loopback as the docs say."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

import crossdoc.cli
import diarize.cli
from tests.support.archive_runs import WORDS, Archive, environment, finish, pages, table, wait_for

pytestmark = [
    pytest.mark.skipif(not find_spec("distributed"), reason="needs the extra `dask`"),
    pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals"),
]
LOOPBACK = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"


@contextmanager
def dask(line, home):
    command = [sys.executable, "-m", "dask", *line.split(), *LOOPBACK.split()]
    with open(home / "dask.log", "a") as log:
        process = subprocess.Popen(
            command, cwd=home, env=environment(home), stderr=log, start_new_session=True
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def scheduler(home):
    def address():
        with suppress(OSError, ValueError):
            return json.loads((home / "scheduler.json").read_text())["address"]

    with dask("scheduler --port 0 --scheduler-file scheduler.json", home) as process:
        yield process, wait_for(address)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The workers' folder, from which the commands' paths lead nowhere."""
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def cluster(home):
    with ExitStack() as stack:
        _, address = stack.enter_context(scheduler(home))
        worker = f"worker {address} --nworkers 2 --nthreads 1 --local-directory ."
        stack.enter_context(dask(worker, home))
        yield f"--scheduler {address}"


@pytest.fixture
def archive(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Archive(home)) as made:
        yield made


@pytest.fixture
def plain(archive):
    diarize.cli.main(["check", "essays", "--csv", "plain.csv", "--html", "plain"])
    assert len(table("plain.csv")) == len(WORDS)
    return table("plain.csv"), pages("plain")


def test_a_killed_worker_loses_no_row_and_doubles_none(archive, cluster, plain):
    line = f"diarize check essays --csv out.csv --html out {cluster}"
    command, worker, reader = archive.start_until_held(line)
    for process in (worker, reader):
        os.kill(process, signal.SIGKILL)
    archive.release()
    done = finish(command)
    assert (table("out.csv"), pages("out")) == plain, done.stderr
    assert archive.words_read().count("Hold") == 2


def test_a_killed_command_is_resumed(archive, cluster, plain):
    line = f"diarize check essays --csv out.csv --html out {cluster}"
    command, *_ = archive.start_until_held(line)
    # Files are sent only as others finish, so by now some results are stored.
    wait_for(lambda: "Nine" in archive.words_read())
    command.kill()
    command.wait()
    archive.release()
    assert not Path("out.csv").exists()
    archive.forget()
    done = archive.run(f"{line} --resume")
    assert (table("out.csv"), pages("out")) == plain, done.stderr
    assert {"Hold"} <= set(archive.words_read()) < set(WORDS)
    assert "9 of 9 files were done" in archive.run(f"{line} --resume").stderr


def test_links_are_those_of_a_plain_run_despite_a_hang_and_a_crash(archive, cluster):
    crossdoc.cli.main(["links", "essays", "--csv", "plain.csv"])
    archive.add("2a.txt", "Crash the reader.")
    archive.add("2b.txt", "Hang the reader.")
    done = archive.run(f"crossdoc links essays --csv out.csv --timeout 8 {cluster}")
    *rows, crashed, hung = table("out.csv")
    assert rows == table("plain.csv"), done.stderr
    assert "crashed its reader" in crashed["error"]
    assert "not done after 8 s" in hung["error"]


def test_a_bad_option_is_one_error_on_a_cluster_too(archive, cluster):
    done = archive.run(f"diarize check essays --preset nothing {cluster}")
    assert (done.returncode, done.stdout) == (2, "")
    assert "error: the preset must be" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(("scheme", "is_open"), [("tcp", False), ("tcp", True), ("http", False)])
def test_a_closed_or_silent_port_or_a_bad_address_is_one_clear_line(archive, scheme, is_open):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if is_open:
            port.listen()
        address = f"{scheme}://127.0.0.1:{port.getsockname()[1]}"
        done = archive.run(f"diarize check essays --csv out.csv --scheduler {address}")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert f"cannot reach a Dask scheduler at {address}" in line
    assert os.listdir() == ["essays"]


def test_a_scheduler_without_workers_is_waited_for_until_it_is_lost(archive, tmp_path):
    with scheduler(tmp_path) as (process, address):
        command = archive.start(f"diarize check essays --scheduler {address}")
        assert "Waiting for workers" in command.stderr.readline()
        process.kill()
        done = finish(command)
    assert done.returncode == 2
    assert done.stderr == f"diarize: error: lost the scheduler at {address}\n"
