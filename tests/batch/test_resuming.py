"""Batches on one machine that meet a bad file, are stopped, and go on."""

import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import crossdoc.cli
import diarize
import diarize.cli
from diarize.batch.outputs import CHECKSUMS_FILE
from diarize.batch.workers import Work, on_this_machine
from diarize.models.archive import SHIPPED
from tests.support.archive_runs import WORDS, Archive, finish, pages, table
from tests.support.crossdoc_samples import TEXTS

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Archive(tmp_path)) as made:
        yield made


@pytest.fixture
def run(archive, capsys):
    """Runs a command in this process, and gives what it said on stderr."""

    def run(line):
        program, *arguments = line.split()
        {"diarize": diarize.cli, "crossdoc": crossdoc.cli}[program].main(arguments)
        return capsys.readouterr().err

    return run


def hidden():
    """The hidden files, less the outputs' checksums."""
    return [path for path in Path().glob(".*") if path.name != CHECKSUMS_FILE]


def test_a_hang_and_a_crash_cost_their_own_rows_only(archive, run):
    run("diarize check essays --csv plain.csv")
    archive.add("2a.txt", "Crash the reader.")
    archive.add("2b.txt", "Hang the reader.")
    done = archive.run("diarize check essays --csv out.csv --jobs 2 --timeout 8")
    *rows, crashed, hung = table("out.csv")
    assert rows == table("plain.csv")
    assert "crashed its reader" in crashed["error"]
    assert "not done after 8 s" in hung["error"]
    assert done.returncode == 2
    assert done.stderr == "diarize: error: 2 of 11 files could not be checked\n"


def test_an_interrupted_run_ends_its_reader_and_goes_on_where_it_stopped(archive, run):
    run("diarize check essays --csv plain.csv --html plain")
    line = "diarize check essays --csv out.csv --html out"
    command, _, reader = archive.start_until_held(line)
    command.send_signal(signal.SIGINT)
    done = finish(command)
    assert done.returncode == 130
    assert "--resume" in done.stderr
    assert "Traceback" not in done.stderr
    assert not Path("out.csv").exists()
    with pytest.raises(ProcessLookupError):
        os.kill(reader, 0)
    archive.release()
    archive.forget()
    archive.run(f"{line} --resume")
    assert {"Hold", "Nine"} <= set(archive.words_read()) < set(WORDS) - {"One"}
    assert (table("out.csv"), pages("out")) == (table("plain.csv"), pages("plain"))


def test_resume_goes_by_content_not_by_date_or_place(archive, run):
    line = "diarize check essays --csv out.csv --resume"
    assert "0 of 9 files were done" in run(line)
    os.utime("essays/0.txt", (0, 0))
    changed = Path("essays/1.txt")
    before = changed.stat()
    changed.write_bytes(changed.read_bytes().replace(b"Two", b"T o"))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    os.remove("essays/2.txt")
    os.rename("essays", "moved")
    assert "7 of 8 files were done" in run(line.replace("essays", "moved"))
    run("diarize check moved --csv plain.csv")
    assert table("out.csv") == table("plain.csv")


@pytest.mark.parametrize(
    ("option", "before", "after"),
    [
        ("--preset own", SHIPPED / "prose.model", SHIPPED / "patchwork.model"),
        ("--template own", "essays/3.txt", "essays/4.txt"),
        ("--known old", "essays/3.txt", "essays/4.txt"),
    ],
)
def test_resume_notices_a_change_in_what_an_option_names(run, option, before, after):
    line = f"diarize check essays/ann.txt --csv out.csv --resume {option}"
    os.rename("essays/0.txt", "essays/ann.txt")
    os.mkdir("old")
    target = "old/ann.txt" if "known" in option else "own"
    shutil.copy(before, target)
    assert "0 of 1" in run(line)
    assert "1 of 1" in run(line)
    shutil.copy(after, target)
    assert "0 of 1" in run(line)


def test_resume_redoes_other_options_and_pages_that_were_lost_or_replaced(run):
    line = "diarize check essays --html out --resume"
    run(line)
    whole = pages("out")
    os.remove("out/3.html")
    assert "8 of 9" in run(line)
    assert "0 of 9" in run(f"{line} --false-alarm-rate 0.9")
    assert pages("out") != whole
    run(line)
    assert pages("out") == whole


def test_progress_is_left_behind_only_when_asked_for_and_never_thrown_away(run):
    line, progress = "diarize check essays/0.txt --csv out.csv", Path(".out.csv.progress")
    run(line)
    assert not hidden()
    assert f"kept in {progress}" in run(f"{line} --resume")
    assert f"kept in {progress}" in run(line)
    assert hidden() == [progress]
    assert progress.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(progress)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "another run is using it" in run(line)
    progress.write_text("Something else. " * 100)
    assert "is damaged; delete it" in run(f"{line} --resume")


def test_progress_that_cannot_be_kept_stops_only_a_run_that_asks_for_it(run):
    os.symlink("no/such/folder", ".out.csv.progress")
    assert run("diarize check essays/0.txt --csv out.csv") == ""
    assert len(table("out.csv")) == 1
    assert "error: .out.csv.progress" in run("diarize check essays/0.txt --csv out.csv --resume")


def test_links_are_the_same_with_jobs_a_crash_and_resume(archive, run):
    # Enough for several batches of counting.
    for number, text in enumerate(TEXTS[:3]):
        archive.add(f"long{number}.txt", " ".join(text.split()[::-1] * 30))
    run("crossdoc links essays --csv plain.csv")
    archive.add("2a.txt", "Crash the reader.")
    line = "crossdoc links essays --csv out.csv --jobs 2 --resume"
    command, _, _ = archive.start_until_held(line)
    progress = Path(".out.csv.progress")
    command.send_signal(signal.SIGINT)
    assert str(progress) in finish(command).stderr
    assert progress.stat().st_mode & 0o077 == 0
    archive.release()
    done = archive.run(line)
    *rows, crashed = table("out.csv")
    assert rows == table("plain.csv")
    assert "crashed its reader" in crashed["error"]
    assert (done.returncode, done.stderr.startswith("0 of")) == (2, False)
    assert not hidden()


def test_crossdoc_leaves_no_texts_behind_after_a_bad_option(run):
    assert "50 authors" in run("crossdoc cluster essays --csv out.csv --authors 50")
    assert not hidden()


def test_no_whole_text_outlasts_a_finished_run(run):
    run("diarize check essays --csv out.csv --resume")
    with closing(sqlite3.connect(".out.csv.progress")) as kept:
        counts = [
            kept.execute(f"SELECT count(*) FROM {n}").fetchone() for n in ("texts", "results")
        ]
    assert counts == [(0,), (9,)]


def test_force_drops_the_progress_of_other_documents(run):
    line = "diarize check essays/{}.txt --html out --resume --force"
    run(line.format(0))
    assert "1 of 1" in run(line.format(0))
    run(line.format(1))
    assert "0 of 1" in run(line.format(0))


def test_a_worker_with_another_model_refuses_the_work(archive):
    Path("own").write_text("One model.")
    work = Work.of(max, {"encoder": "own"})
    Path("own").write_text("Another.")
    refusal = pytest.raises(diarize.InputError, match="another release or model")
    with on_this_machine(1, 60) as workers, refusal:
        list(workers.results(work, [(0, 0)]))


@pytest.mark.parametrize("command", ["diarize check", "crossdoc links"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--resume", "needs --csv or --html"),
        ("--scheduler=", "must be an address"),
        ("--jobs 2 --scheduler 127.0.0.1:1", "not allowed with"),
        ("--scheduler 127.0.0.1:1", 'pip install ".[dask]"'),
    ],
)
def test_what_cannot_work_is_one_line(run, monkeypatch, command, options, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "diarize.batch.cluster", raising=False)
    (line,) = run(f"{command} essays {options}").splitlines()
    assert message in line
