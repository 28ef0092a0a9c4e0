import csv
import json
import random
import shutil
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest

import diarize
from diarize.cli import main
from tests.support.drawn_results import ESSAYS, TEXT

TWO, ONE = "two-voices.txt", "one-voice.txt"


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds the two samples."""
    shutil.copytree(ESSAYS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return lambda line: Done(main(line.split()), *capsys.readouterr())


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_segment_prints_lines_confidence_and_opening_words(run):
    done = run(f"segment {TWO} --authors 2")
    first, second = done.out.splitlines()[1:3]
    assert (done.code, done.err) == (0, "")
    assert first.startswith("Author A  lines 1-")
    assert "confidence" in first
    assert "Why Our Town" in first
    assert second.startswith("Author B  line")


def test_segment_cites_paragraphs_where_lines_are_not_the_files(run):
    shutil.copy(TWO, "essay.md")
    assert "paragraphs 1-" in run("segment essay.md --authors 2").out


@pytest.mark.parametrize(
    ("command", "call"), [("segment", "segment"), ("breaches", "find_breaches")]
)
def test_json_and_html_are_the_librarys(run, command, call):
    (record,) = run(f"{command} {TWO} --json --html out/page.html --language nl").records
    result = getattr(diarize, call)(diarize.read(TWO), language="nl")
    assert record == result.to_dict()
    assert Path("out/page.html").read_text(encoding="utf-8") == result.to_html(TWO)


def test_breaches_prints_each_change_with_its_line(run):
    found = diarize.find_breaches(TEXT, preset="patchwork").breaches
    output = run(f"breaches {TWO} --preset patchwork").out
    assert found
    for breach in found:
        line = TEXT.count("\n", 0, breach.offset) + 1
        assert f"line {line}  probability" in output


def test_the_template_is_read_from_a_file(run):
    Path("task.md").write_text(TEXT.split("\n\n")[1])
    (record,) = run(f"check {TWO} --json --template task.md").records
    assert "template" in {aside["kind"] for aside in record["set_aside"]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("segment missing.txt", "missing.txt: cannot be read"),
        ("check missing.txt", "missing.txt: cannot be read"),
        ("calibrate missing -o out.json", "missing: cannot be read"),
        ("breaches .", "cannot be read"),
        (f"segment {ONE} --authors 0", "1 or more"),
        (f"segment {ONE} --authors 5000", "5000 authors"),
        (f"segment {ONE} --html {ONE}", "overwrite the input"),
        (f"segment {ONE} --template {TWO} --html {TWO}", "overwrite the input"),
        (f"check . --csv {ONE}", "overwrite the input"),
        (f"calibrate . -o {ONE}", "overwrite the input"),
        (f"check . --html {ONE}", "not a folder"),
        ("check . --html out --false-alarm-rate 5", "between 0 and 1"),
        ("check . --html out --false-alarm-rate nan", "between 0 and 1"),
        ("check . --html out --preset nothing", "nothing"),
        (f"check . --html out --preset {ONE}", "model"),
        ("check . --html out --method nothing", "nothing"),
        ("check . --html out --annotator nothing", "annotator"),
        ("check . --html out --language 12", "language"),
        ("check . --html out --template missing.txt", "missing.txt"),
        (f"check . --html out --calibration {ONE}", "calibration"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(run, line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(line)
    (message,) = done.err.splitlines()
    assert (done.code, done.out) == (2, "")
    assert cause in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_exit_code_tells_the_worst(run):
    Path("short.txt").write_text("Too short to judge.")
    assert run(f"check {ONE} short.txt").code == 0
    assert run(f"check {ONE} {TWO}").code == 1
    assert run(f"check {ONE} {TWO} missing.txt").code == 2


def test_a_class_in_a_zip_is_ranked_with_a_report_each(run):
    with zipfile.ZipFile("class.zip", "w") as archive:
        archive.write(ONE, "a/essay.txt")
        archive.write(TWO, "a/essay.md")
        archive.writestr("../../short.txt", "Too short to judge.")
        archive.writestr("\x1b[2Jold.pages", "x")
    done = run("check class.zip --csv out.csv --html reports")
    rows = read_csv("out.csv")
    assert [(row["verdict"], row["report"]) for row in rows] == [
        ("suspicious", "a-essay.html"),
        ("consistent", "a-essay-2.html"),
        ("inconclusive", "short.html"),
        ("error", ""),
    ]
    assert float(rows[0]["p_value"]) < float(rows[1]["p_value"])
    assert ".pages files are not supported" in rows[3]["error"]
    assert {path.name for path in Path("reports").iterdir()} == {
        ".diarize-checksums",
        "index.html",
        *(row["report"] for row in rows[:3]),
    }
    assert "<mark>" in Path("reports/a-essay.html").read_text(encoding="utf-8")
    assert "<mark>" not in Path("reports/a-essay-2.html").read_text(encoding="utf-8")
    assert "0.1 false alarms" in done.out
    assert "\x1b" not in done.out
    assert (done.code, done.err) == (2, "diarize: error: 1 of 4 files could not be checked\n")


def test_json_lines_load_and_do_not_depend_on_the_jobs(run):
    line = f"check {ONE} missing.txt {TWO} --json --false-alarm-rate 0.1"
    records = run(line).records
    assert [record["file"] for record in records] == [TWO, ONE, "missing.txt"]
    assert records[2]["error"].startswith("cannot be read")
    loaded = diarize.IntrusionCheck.from_dict(records[0])
    assert loaded == diarize.find_intrusions(diarize.read(TWO), 0.1)
    assert run(f"{line} --jobs 2").records == records


def test_a_second_run_does_not_check_the_outputs_of_the_first(run):
    line = "check . --csv out.csv --html reports"
    assert run(line) == run(line)
    assert len(read_csv("out.csv")) == 2


def test_a_page_that_is_not_ours_is_never_replaced(run):
    Path("index.html").write_text("<p>My home page</p>")
    assert "no report that this command wrote" in run(f"check {ONE} --html .").err
    assert Path("index.html").read_text() == "<p>My home page</p>"


def test_check_uses_what_calibrate_wrote(run):
    paragraphs = Path(ONE).read_text().split("\n\n")[1:]
    Path("old").mkdir()
    Path("old/empty.txt").touch()
    Path("old/marks.txt").write_text("7, 8, 6")
    for seed in range(24):
        shuffled = random.Random(seed).sample(paragraphs, 7)
        Path(f"old/{seed}.txt").write_text("\n\n".join(shuffled))
    done = run("calibrate old -o ours.json --description bee-essays")
    assert done.code == 0
    assert "empty.txt: the file is empty" in done.err
    assert "marks.txt: the text has no words" in done.err
    (record,) = run(f"check {ONE} --json --calibration ours.json --false-alarm-rate 0.2").records
    assert f"from {record['reference']['documents']} documents" in done.out
    assert "bee-essays" in record["reference"]["description"]


@pytest.mark.parametrize(
    "command", [["check", "--csv"], ["calibrate", "-o"], ["segment", "--html"]]
)
def test_an_essay_named_as_the_output_is_not_replaced(command, one_voice, tmp_path, capsys):
    essays = [tmp_path / "first.txt", tmp_path / "second.txt"]
    for essay in essays:
        essay.write_text(one_voice, encoding="utf-8")
    assert main([*command, *map(str, essays)]) == 2
    assert "--force" in capsys.readouterr().err
    assert essays[0].read_text(encoding="utf-8") == one_voice


def test_wildcards_are_expanded_where_the_shell_does_not(run):
    shutil.copy(ONE, "[late]one.md")
    assert {record["file"] for record in run("check *.txt --json").records} == {ONE, TWO}
    assert run("check [late]???.* --json").records[0]["file"] == "[late]one.md"
    assert run("segment two* --json") == run(f"segment {TWO} --json")
    assert "*.txt matches 2 files" in run("segment *.txt").err
    assert "*.pdf: cannot be read" in run("check *.pdf").err
    line = "check * --csv out.csv --html reports"
    assert run(line) == run(line)
