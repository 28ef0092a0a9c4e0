"""No command replaces a file that it did not write, mixes two classes, or leaks a verdict."""

import json
import os
import shutil
import signal
import zipfile
from pathlib import Path

import pytest

import crossdoc.cli
import diarize.cli
from diarize.batch.outputs import CHECKSUMS_FILE
from diarize.batch.reports import Reports
from diarize.datasets.pan import write_problem
from tests.support.crossdoc_samples import CLASS
from tests.support.drawn_results import ESSAYS
from tests.support.made_corpus import record
from tests.support.made_problems import made_set
from tests.support.paths import TESTS

# As release 0.1.0 wrote them, for model-written essays.
RELEASED = TESTS / "stored" / "outputs"
COMPARE = "diarize compare data --methods no-border --folds 2"
# Each command line, and one file that it writes.
PRIVATE = {
    "diarize check essays --csv out/x": "out/x",
    "diarize check essays --html out": "out/index.html",
    "diarize check essays --html out/": "out/one-voice.html",
    "diarize check essays/one-voice.txt --html out/x.html": "out/x.html",
    "diarize class essays -o out": "out/class.xlsx",
    "diarize segment essays/one-voice.txt --html out/x": "out/x",
    "diarize breaches essays/one-voice.txt --html out/x": "out/x",
    "diarize splice corpus.jsonl --count 5 -o out": "out/problem-1.txt",
    "crossdoc cluster class --csv out/x": "out/x",
    "crossdoc links class --csv out/x": "out/x",
    "crossdoc links class --html out/x": "out/x",
    "crossdoc verify essays/one-voice.txt class --html out/x": "out/x",
    "crossdoc attribute essays/one-voice.txt people --html out/x": "out/x",
}
SHARED = {
    "diarize calibrate essays -o out/x": "out/x",
    "diarize pan -i data -o out --method pelt": "out/problem-1.truth",
    f"{COMPARE} -o out": "out/table.csv",
    f"{COMPARE} --plot out/x.png": "out/x.png",
    f"{COMPARE} --plot out/x.pdf": "out/x.pdf",
    f"{COMPARE} --plot out/x.svg": "out/x.svg",
    "crossdoc pan -i pan -o out": "out/problem001/clustering.json",
    "crossdoc compare pan --methods singleton -o out": "out/manifest.json",
}


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    shutil.copytree(ESSAYS, home / "essays")
    shutil.copytree(CLASS, home / "class")
    shutil.copytree(CLASS, home / "people/ann")
    for problem in made_set("breaches", 4):
        write_problem(home / "data", problem)
    records = (json.dumps(record(author, n)) for author in range(12) for n in range(3))
    (home / "corpus.jsonl").write_text("\n".join(records))
    shutil.copytree(CLASS, home / "pan/problem001")
    (home / "pan/info.json").write_text('[{"language": "en", "folder": "problem001"}]')
    (home / "pan/truth/problem001").mkdir(parents=True)
    truth = [[{"document": name} for name in os.listdir(CLASS)]]
    (home / "pan/truth/problem001/clustering.json").write_text(json.dumps(truth))
    return home


@pytest.fixture
def run(furnished, tmp_path, monkeypatch, capsys):
    """Runs a command line, and gives its error, or "" if it did its work."""
    monkeypatch.chdir(shutil.copytree(furnished, tmp_path / "home"))

    def run(line):
        if "--plot" in line:
            pytest.importorskip("matplotlib", reason="needs the plot extra")
        program, *arguments = line.split()
        code = {"diarize": diarize.cli, "crossdoc": crossdoc.cli}[program].main(arguments)
        return capsys.readouterr().err * (code == 2)

    return run


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)


@pytest.mark.parametrize(("line", "name"), (PRIVATE | SHARED).items())
def test_a_file_of_the_users_is_replaced_only_by_force_and_a_rerun_needs_none(run, line, name):
    put(name, b"name,mark\nAnn,8\n")
    before = contents()
    assert "--force" in run(line)
    assert contents() == before
    assert run(f"{line} --force") == run(line) == ""
    assert Path(name).read_bytes() != before[Path(name)]


def test_train_refuses_before_it_reads_and_knows_a_model(run):
    shutil.make_archive("essays", "zip", "essays")
    shutil.copy(RELEASED.with_name("0.1.0") / "tiny.model", "old.model")
    assert "--force" in run("diarize train missing -o essays.zip")
    for rest in ("essays.zip --force", "old.model"):
        assert "missing" in run(f"diarize train missing -o {rest}")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize("line", PRIVATE)
def test_texts_and_verdicts_are_for_their_owner_only(run, line):
    assert run(line) == ""
    assert {path.stat().st_mode & 0o077 for path in [Path("out"), *contents("out")]} == {0}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("diarize check essays --csv x", "crossdoc links class --csv x"),
        ("diarize check essays --csv x", "diarize calibrate essays -o x"),
        ("diarize check essays --html x", "diarize segment class/park.txt --html x/index.html"),
        ("diarize check essays --html x", "diarize check class/park.txt --html x/index.html"),
        ("crossdoc cluster class --html x", "diarize check essays --csv x"),
    ],
)
def test_our_output_of_another_kind_is_not_replaced(run, first, second):
    assert run(first) == ""
    assert "--force" in run(second)


@pytest.mark.parametrize("line", [0, 1], ids=["headed", "bare"])
def test_a_table_with_a_column_of_marks_added_is_the_teachers(run, line):
    run("diarize check essays --csv out.csv")
    lines = Path("out.csv").read_bytes().split(b"\r\n")
    lines[line] += b",8"
    put("out.csv", b"\r\n".join(lines))
    assert "--force" in run("diarize check essays --csv out.csv")


@pytest.mark.parametrize(
    ("line", "name", "content"),
    [
        ("diarize check essays --csv new/../x.csv", "x.csv", b"Ann,8"),
        ("diarize pan -i data -o out", "out/problem-1.truth", b'{\n\t"borders": [5]\n}'),
        ("crossdoc pan -i pan -o out", "out/problem001/ranking.json", b'[\n "mine"\n]\n'),
        (f"{COMPARE} -o out", "out/table.md", b"| Method | F |\n| --- | --- |\n"),
    ],
)
def test_a_file_like_ours_is_not_replaced(run, line, name, content):
    put(name, content)
    assert "--force" in run(line)


@pytest.mark.parametrize("name", ["x.png", "x.pdf", "x.svg"])
def test_a_plot_of_the_users_is_not_replaced(run, name):
    figure = pytest.importorskip("matplotlib.figure", reason="needs the plot extra").Figure((9, 6))
    figure.gca().plot([1, 2])
    figure.savefig(name, dpi=150)
    assert "--force" in run(f"{COMPARE} --plot {name}")


def test_force_never_replaces_an_input(run):
    assert "overwrite the input" in run("diarize check essays --csv essays/one-voice.txt --force")


def test_an_empty_file_has_nothing_to_lose(run):
    Path("out.csv").touch()
    assert run("diarize check essays --csv out.csv") == ""


@pytest.mark.parametrize(
    "line",
    [
        "diarize check essays --csv old/check.csv --html old/reports",
        "diarize check essays --csv old/known.csv",
        "crossdoc cluster class --csv old/cluster.csv",
        f"{COMPARE} --plot old/plot.pdf",
        f"{COMPARE} --plot old/plot.png",
    ],
)
def test_what_an_earlier_release_wrote_is_ours(run, line):
    shutil.copytree(RELEASED, "old")
    assert run(line) == ""


def test_an_earlier_releases_class_is_not_mixed_with_another(run):
    shutil.copytree(RELEASED / "reports", "out")
    assert "(one-voice.txt)" in run("diarize check class --html out")
    assert "(one-voice.txt)" in run("diarize check class essays --html out")


def test_another_class_is_refused_and_force_clears_our_pages_only(run):
    run("diarize check essays --html out")
    run("crossdoc cluster essays --html out/groups.html")
    put("out/mine.html", b"<p>My notes</p>")
    assert run("diarize check essays --html out") == ""
    before, line = contents(), "diarize check class/park.txt --html out"
    assert "2 reports on documents outside this run" in run(line)
    assert "nothing" in run(f"{line} --force --preset nothing")
    assert contents() == before
    assert run(f"{line} --force") == ""
    assert sorted(os.listdir("out")) == [CHECKSUMS_FILE, "index.html", "mine.html", "park.html"]


@pytest.mark.parametrize("suffix", ["", ".zip"])
def test_a_namesake_in_another_class_is_another_document(run, suffix):
    for year, essay in (("last", "one-voice"), ("this", "two-voices")):
        put(f"{year}/ann.txt", Path(f"essays/{essay}.txt").read_bytes())
        shutil.make_archive(year, "zip", year)
    run(f"diarize check last{suffix} --html out")
    assert "namesakes (ann.txt)" in run(f"diarize check this{suffix} --html out")


def test_a_class_may_move_grow_and_be_corrected(run):
    line = "diarize check moved --html out --resume"
    run(line.replace("moved", "essays"))
    os.rename("essays", "moved")
    assert run(line) == ""
    shutil.copy("class/park.txt", "moved/one-voice.txt")
    shutil.copy("class/cycling.txt", "moved/late.txt")
    os.rename("moved/two-voices.txt", "moved/renamed.txt")
    assert run(line) == ""
    pages = sorted(path.stem for path in Path("out").glob("*.html"))
    assert pages == ["index", "late", "one-voice", "renamed"]


@pytest.mark.parametrize("rest", ["essays --html out", "essays/two-voices.txt --html out/x.html"])
def test_a_file_that_now_fails_loses_its_old_verdict(run, rest):
    def has_verdict():
        return any(b"Suspicious: " in page for page in contents("out").values())

    run("diarize check essays/two-voices.txt --html " + rest.split()[-1])
    assert has_verdict()
    put("essays/two-voices.txt", b"")
    assert run(f"diarize check {rest}")
    assert not has_verdict()


def test_a_mistyped_name_costs_no_report(run):
    with zipfile.ZipFile("class.zip", "w") as archive:
        archive.write("class/park.txt")
    run("diarize check class.zip --html out")
    run("diarize check class.zip --html one.html")
    before = contents()
    assert run("diarize check clas.zip --html out")
    assert run("diarize check clas.zip --html one.html")
    assert contents() == before


def test_a_problem_that_now_fails_loses_its_old_answer(run):
    run("diarize pan -i data -o out --method pelt")
    put("data/problem-1.meta", b'{"type": "diarization", "numAuthors": 5000}')
    assert "problem-1" in run("diarize pan -i data -o out --method pelt")
    assert "problem-1.truth" not in os.listdir("out")
    assert "problem-2.truth" in os.listdir("out")


def test_new_splices_leave_none_of_the_old(run):
    for count in (5, 2):
        assert run(f"diarize splice corpus.jsonl -o out --count {count}") == ""
    assert len(os.listdir("out")) == 2 * 3
    assert "in use" in run("diarize splice corpus.jsonl -o data")


CLASS_RUN, CHECK_RUN = "diarize class essays -o out", "diarize check essays --html out --csv out/x"


def edit(name, old, new):
    assert old in Path(name).read_bytes()
    put(name, Path(name).read_bytes().replace(old, new, 1))


def shown(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def swap_essays():
    """Changes every page and table of the next run."""
    one, two = (Path(f"essays/{name}.txt") for name in ("one-voice", "two-voices"))
    first, second = one.read_bytes(), two.read_bytes()
    put(one, second)
    put(two, first)


@pytest.mark.parametrize(
    ("line", "name", "old"),
    [
        (CLASS_RUN, "class.csv", b",,"),
        (CLASS_RUN, "class.json", b'"notes": ['),
        (CLASS_RUN, "one-voice.html", b"<main>"),
        (CHECK_RUN, "x", b",,"),
        (CHECK_RUN, "index.html", b"<main>"),
        ("crossdoc links class --csv out/x", "x", b".txt"),
    ],
)
def test_an_output_with_notes_typed_into_it_is_replaced_only_by_force(run, line, name, old):
    run(line)
    clean = shown()
    edit(f"out/{name}", old, old[:-1] + b"Spoke to her" + old[-1:])
    before = contents()
    assert f"{name} was changed after it was written" in run(line)
    assert contents() == before
    assert run(f"{line} --force") == run(line) == ""
    assert shown() == clean


def test_an_edited_page_is_not_deleted_as_outdated(run):
    run(CHECK_RUN)
    edit("out/one-voice.html", b"<main>", b"<main>Spoke to her")
    os.rename("essays/one-voice.txt", "essays/renamed.txt")
    assert "one-voice.html was changed" in run(CHECK_RUN)


def test_a_table_without_a_checksum_is_kept_beside_the_new_one(run):
    line, edited = "diarize check essays --csv essays/x.csv", {}
    for backup in "x.csv~", "x.csv.1~":
        assert run(line) == ""
        edit("essays/x.csv", b",,", b",Spoke to her,")
        edited[backup] = Path("essays/x.csv").read_bytes()
        os.remove(f"essays/{CHECKSUMS_FILE}")
    assert run(line) == run(line) == ""
    assert {path.name: path.read_bytes() for path in Path("essays").glob("*~")} == edited


@pytest.mark.parametrize(("line", "name"), [(CLASS_RUN, "class.csv"), (CHECK_RUN, "x")])
def test_notes_typed_during_a_run_are_not_lost(run, monkeypatch, line, name):
    def write_and_edit(*arguments):
        edit(f"out/{name}", b",,", b",Spoke to her,")
        return write(*arguments)

    run(line)
    write = Reports.write
    monkeypatch.setattr(Reports, "write", write_and_edit)
    assert "was changed" in run(line)
    assert b"Spoke to her" in Path("out", name).read_bytes()


@pytest.mark.parametrize("line", [CLASS_RUN, CHECK_RUN])
def test_a_run_that_is_stopped_among_its_pages_leaves_the_old_report_whole(run, monkeypatch, line):
    def write_and_stop(*arguments):
        if written:
            raise KeyboardInterrupt
        written.append(write(*arguments))
        return written[0]

    run(line)
    old, write, written = shown(), Reports.write, []
    swap_essays()
    with monkeypatch.context() as patch:
        patch.setattr(Reports, "write", write_and_stop)
        run(line)
    assert written
    assert shown() == old
    run(f"{line} --resume")
    run(line.replace("out", "plain"))
    assert shown() == shown("plain") != old
    assert not list(Path("out").glob(".diarize-pending*"))


@pytest.mark.parametrize("fault", ["Ctrl-C", "locked"])
def test_files_are_put_in_place_all_or_none(run, monkeypatch, fault):
    def faulty_replace(source, target):
        if source.suffix == ".new" and Path(target).name == "class.csv":
            if fault == "locked":
                raise PermissionError(13, "In use")
            signal.raise_signal(signal.SIGINT)
        return replace(source, target)

    run(CLASS_RUN)
    old, replace = shown(), Path.replace
    swap_essays()
    run(CLASS_RUN.replace("out", "plain"))
    monkeypatch.setattr(Path, "replace", faulty_replace)
    # A shell's background would pass on that SIGINT is ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        code = diarize.cli.main(CLASS_RUN.split()[1:])
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (code, shown()) == ((2, old) if fault == "locked" else (130, shown("plain")))
    assert not list(Path("out").glob(".diarize-pending*"))
