"""The guards that need no browser."""

import os
import re
import signal
import socket
import stat
from pathlib import Path

import pytest

from diarize.cli import main
from diarize.web import limits
from diarize.web.uploads import safe_parts
from tests.support.served import Served, is_running, wait_until, zipped

ESSAY = b"A few words."
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="needs Linux's table of sockets")
def test_it_listens_on_the_loopback_address_only(server):
    tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
    assert re.findall(rf"(\w+):{server.port:04X} \w+:0000 0A", tables) == ["0100007F"]


@pytest.mark.parametrize("path", ["/", "/text", "/page.js", "/checks/1/", f"/{'0' * 32}/", "/%E9/"])
def test_nothing_is_answered_without_the_secret(server, path):
    before = server.files()
    for answer in server.request("GET", path), server.post(path, submissions={"a.txt": ESSAY}):
        assert answer.status == 403
        assert "copy the whole of that address" in answer.text
        assert server.root.strip("/") not in answer.text + str(answer.headers)
    assert server.files() == before


def test_the_host_and_the_origin_must_be_ours(server):
    def status(**headers):
        return server.request("GET", "", headers=headers).status

    ours = f"localhost:{server.port}"
    assert status() == status(Host=ours, Origin=f"http://{ours}") == 200
    for host in f"other.invalid:{server.port}", "127.0.0.1", f"{ours}.other.invalid":
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 403
    for origin in "null", "http://other.invalid", "http://127.0.0.1:1":
        assert server.post("class/sample", headers={"Origin": origin}).status == 403


@pytest.mark.parametrize("path", ["", "page.js", "nowhere", "/"])
def test_every_answer_has_the_protective_headers_and_no_cookie(server, path):
    headers = server.request("GET", path).headers
    policy = headers["Content-Security-Policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy)
    assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("same-origin", "no-store")
    assert "Set-Cookie" not in headers


@pytest.mark.parametrize("expect", [{}, {"Expect": "100-continue"}])
def test_a_large_body_is_refused_before_it_is_sent(server, expect):
    def answer(path, size):
        return server.request("POST", path, headers={"Content-Length": str(size), **expect})

    assert answer("/class", 10**7).status == 403
    for refused in answer("class", 3 * 10**9), answer("text", 200 * 10**6):
        assert (refused.status, "100 MB for one document" in refused.text) == (413, True)


def test_a_file_past_the_limit_is_not_kept_and_the_others_are(server):
    before = server.files()
    files = {"Student A.txt": ESSAY, "Student B.txt": bytes(limits.MAX_BYTES + 1)}
    answer = server.post("class", submissions=files)
    assert "Student B.txt is over the limit of 100 MB" in answer.text
    assert [path.name for path in server.files() - before] == ["Student A.txt"]


def test_too_many_files_are_not_kept_loose_or_in_a_zip(server):
    before, files = server.files(), {f"{n}.txt": b"a" for n in range(limits.MAX_FILES + 1)}
    for upload in files, {"class.zip": zipped(files)}:
        assert "over the limit of 5,000 files" in server.post("class", submissions=upload).text
        assert server.files() == before


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("class/Zoë <b>.txt", ["class", "Zoë _b_.txt" if os.name == "nt" else "Zoë <b>.txt"]),
        ("../../a.txt", ["a.txt"]),
        ("/b//./a.txt", ["b", "a.txt"]),
        ("..\\.. \\a.txt", ["a.txt"]),
        ("..", ["document"]),
        ("a\0\n.txt", ["a\ufffd .txt"]),
        ("é" * 300 + ".docx", ["é" * 110 + ".docx"]),
        ("a/" * 3000 + "b", ["a"] * 7 + ["b"]),
    ],
    ids=range(8),
)
def test_a_name_from_the_browser_is_made_safe(name, parts):
    assert safe_parts(name) == parts


def test_uploads_stay_in_their_folder_and_none_replaces_another(server):
    before = server.files()
    names = ["../../../a.txt", "a.txt", "a.txt/b.txt", str(server.home / "c.txt")]
    files = [(name, b"Essay %d." % n) for n, name in enumerate(names)]
    assert "4 students" in server.post("class", submissions=[*files, files[0]]).text
    added = server.files() - before
    assert sorted(path.read_bytes() for path in added) == [data for _, data in files]
    assert all("submissions" in path.parts for path in added)


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs Linux's list of open files")
def test_deleting_leaves_no_file_and_none_open(server):
    before = server.files()
    answer = server.post("class", submissions={"a.zip": zipped({"Student A.txt": ESSAY})})
    (path,) = server.files() - before
    server.post(answer.path.replace("class", "checks").replace("students", "delete"))
    assert server.files() == before
    assert server.request("GET", answer.path).status == 404
    threads = Path(f"/proc/{server.process.pid}/task").iterdir()
    children = [child for own in threads for child in (own / "children").read_text().split()]
    held = [os.readlink(own) for child in children for own in Path(f"/proc/{child}/fd").iterdir()]
    assert held
    assert not [name for name in held if name.startswith(str(path))]


def test_an_old_tab_corrects_the_student_whom_it_showed(server):
    answer = server.post("class", submissions={"Student B.txt": ESSAY})
    server.post(answer.path.replace("students", "files"), submissions={"Student A.txt": ESSAY})
    again = server.post(answer.path, {"version": "1", "name-0": "Student C"})
    assert "had changed since you opened that page" in again.text
    assert re.findall('value="Student C"[^>]*name of (.*?)"', again.text) == ["Student B"]


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_the_private_folder_goes_when_the_server_stops(tmp_path, name):
    # Under nohup the server would inherit that SIGHUP is ignored, and rightly stay up.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with Served(tmp_path, "--no-browser") as server:
        server.post("text", file={"a.txt": b"Hold on. " * 100_000})
        wait_until(server.held_readers)
        (folder,) = server.temporary.iterdir()
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert server.files()
        server.process.send_signal(getattr(signal, name))
        if name == "SIGKILL":
            wait_until(lambda: not folder.exists())
            (tmp_path / "hold").unlink()
        else:
            assert server.process.wait(60) == 0
            assert not any(map(is_running, server.held_readers()))
        assert not list(server.temporary.iterdir())
        assert "Traceback" not in server.log()


@posix_only
def test_the_secret_is_not_on_the_browsers_command_line(tmp_path, server):
    program, record = tmp_path / "browser", tmp_path / "opened"
    program.write_text(f'#!/bin/sh\necho "$@" > "{record}"\n')
    program.chmod(0o700)
    with Served(tmp_path, BROWSER=str(program)) as other:
        wait_until(lambda: record.exists() and record.read_text())
        (page,) = other.files()
        assert record.read_text().strip() == page.as_uri()
        assert f"url={other.address}" in page.read_text()
        assert other.root != server.root


def test_a_busy_or_impossible_port_gets_a_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert main(["serve", "--no-browser", "--port", str(port)]) == 2
    assert f"port {port} is already in use" in capsys.readouterr().err
    assert main(["serve", "--port", "70000"]) == 2
    assert "from 0 to 65535" in capsys.readouterr().err


def test_an_unknown_preset_is_refused_before_anything_is_uploaded(capsys):
    assert main(["serve", "--no-browser", "--preset", "opne"]) == 2
    assert re.search("the preset must be .*open.*, not .opne.", capsys.readouterr().err)
