import csv
import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import crossdoc
import diarize.cli
from crossdoc.cli import main
from crossdoc.evaluation import Answer, ClusteringProblem, compare, load, score
from diarize.datasets.loading import data_folder
from diarize.evaluation import Entrant
from diarize.text.source import SourceText
from tests.support.crossdoc_samples import BEES, CLASS, FORMAL, NAMES, TEXTS

TRUTH = (0, 1, 2, 3, 3, 4, 3, 4)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line beside class/ and bees.txt; gives its code, output and errors."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CLASS, "class")
    Path("bees.txt").write_text(BEES, encoding="utf-8")
    return lambda line: (main(line.split()), *capsys.readouterr())


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_cluster_prints_groups_and_writes_every_output(run):
    code, out, err = run("cluster class --csv out.csv --html class/out.html")
    assert (code, err) == (0, "")
    assert out.startswith("8 documents: 5 fall into 2 groups")
    assert "    park.txt\n    skating.txt\n" in out
    assert tuple(int(row["author"]) for row in rows_of("out.csv")) == TRUTH
    # The report lies among the essays now, and is not taken for one.
    stored = json.loads(run("cluster class --json")[1])
    assert crossdoc.Clustering.from_dict(stored).labels == TRUTH
    assert stored["files"][0] == str(Path("class/allotments.txt"))


def test_an_unreadable_file_is_listed_and_the_rest_go_on(run):
    Path("class/broken.docx").write_bytes(b"not a document")
    shutil.copy("class/cycling.txt", "=1+1.txt")
    code, out, err = run("cluster class =1+1.txt --csv out.csv --html out.html")
    assert code == 2
    assert "2 groups" in out
    assert "Copy: class/cycling.txt and =1+1.txt share 100%" in out
    assert "broken.docx" in err
    assert "broken.docx" in Path("out.html").read_text(encoding="utf-8")
    *_, copy, broken = rows_of("out.csv")
    assert (copy["file"], copy["copy_with"]) == ("'=1+1.txt", str(Path("class/cycling.txt")))
    assert "no .docx file" in broken["error"]


def test_links_from_a_zip(run):
    shutil.make_archive("class", "zip", "class")
    code, out, _ = run("links class.zip --top 4 --csv out.csv")
    assert code == 0
    assert "park.txt and skating.txt" in out
    assert "style: " in out
    assert len(rows_of("out.csv")) == 4


def test_verify_exits_by_its_verdict_and_skips_the_document_itself(run):
    assert run("verify class/allotments.txt bees.txt")[0] == 0
    Path("formal.txt").write_text(FORMAL, encoding="utf-8")
    code, out, _ = run(
        "verify formal.txt bees.txt formal.txt --false-alarm-rate 0.15 --json --html v.html"
    )
    assert (code, json.loads(out)["verdict"], json.loads(out)["files"]) == (
        1,
        "different",
        ["bees.txt"],
    )
    assert "Different: this reads less like" in Path("v.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cluster nowhere", "nowhere"),
        ("cluster class --authors 9", "only 8"),
        ("cluster class --csv class/park.txt", "overwrite the input"),
        ("links class --top 0", "whole number"),
        ("links class --method best", "invalid choice"),
        ("verify bees.txt bees.txt", "no known writing"),
        ("verify bees.txt class --prior 2", "between 0 and 1"),
        ("verify bees.txt class --html bees.txt", "overwrite the input"),
        ("pan -i class -o out", "info.json"),
        ("evaluate class nowhere", "no folder"),
    ],
)
def test_bad_input_is_one_line(run, line, message):
    code, out, err = run(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.fixture
def pan(run):
    shutil.copytree("class", "pan/problem001")
    Path("pan/problem001/zero.txt").write_bytes(b"\xef\xbb\xbf\r\n")
    Path("pan/info.json").write_text(
        '[{"language": "en", "genre": "essays", "folder": "problem001"}]'
    )
    truth = [
        [{"document": f"{n}.txt"} for n, t in zip(NAMES, TRUTH, strict=True) if t == k]
        for k in range(5)
    ]
    Path("pan/truth/problem001").mkdir(parents=True)
    Path("pan/truth/problem001/clustering.json").write_text(
        json.dumps([*truth, [{"document": "zero.txt"}]])
    )
    return run


def test_pan_answers_are_written_and_scored(pan):
    assert pan("pan -i pan -o out")[0] == 0
    ranking = json.loads(Path("out/problem001/ranking.json").read_text())
    assert set(ranking[0]) == {"document1", "document2", "score"}
    measures = json.loads(pan("evaluate pan out --json")[1])["rows"][0]["measures"]
    assert measures["average_precision"]["mean"] == 1
    assert measures["bcubed_f"]["mean"] > 0.9
    assert measures["precision_at_10"]["mean"] == 0.4
    Path("out/problem001/ranking.json").write_text(json.dumps([ranking[0] | {"score": "0.5"}]))
    assert "link 1 must be a finite number, not '0.5'" in pan("evaluate pan out")[2]
    Path("out/problem001/clustering.json").write_text('[[{"document": "park.txt"}]]')
    code, _, err = pan("evaluate pan out")
    assert code == 2
    assert "allotments.txt is in no cluster" in err


def test_pan_keeps_the_truth_and_stays_in_its_folders(pan):
    assert "overwrite" in pan("pan -i pan -o pan/truth")[2]
    Path("pan/info.json").write_text('[{"folder": "../class"}]')
    assert "plain folder name" in pan("pan -i pan -o out")[2]


def test_compare_ranks_every_method_with_breakdowns(pan):
    code, out, _ = pan("compare pan -o tables")
    assert code == 0
    assert out.splitlines()[2].startswith("| default")
    assert "vartapetiance" in {row["method"] for row in rows_of("tables/table.csv")}
    assert all(f"by {name}" in out for name in ("language", "genre", "share of singletons"))
    assert {row["failures"] for row in rows_of("tables/table.csv")} == {"0"}


def test_compare_takes_labels_and_a_module_in_the_current_folder(pan, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("lumper.py").write_text(
        "from crossdoc.evaluation import Answer\n"
        "def one(problem):\n    print('noise')\n    return Answer([0] * len(problem.texts))\n"
    )
    code, out, err = pan("compare pan --methods mine=lumper:one default kocher --format csv")
    rows = {row["method"]: row for row in csv.DictReader(out.splitlines())}
    assert (code, float(rows["mine"]["bcubed_recall"])) == (0, 1)
    assert "After Kocher" in err
    assert "WARNING" not in err
    assert "another label" in pan("compare pan --methods a=sari a=kocher")[2]


@pytest.mark.skipif(
    not (data_folder() / "pan17-clustering").is_dir(), reason="the PAN corpora are not unpacked"
)
def test_the_shipped_model_is_marked_on_a_renamed_copy_of_its_training_data():
    copy = replace(load("pan17-clustering")[0], name="mine", genre="", group="mine")
    assert "WARNING" in compare(["default"], [copy]).notes[-1]


def test_the_measures_by_hand():
    # True links: 0-1, 0-2, 1-2. The repeat of 0-1 does not count, so the hits rank 1 and 3.
    links = [(0, 3, 0.8), (1, 0, 0.9), (0, 1, 0.85), (2, 1, 0.1)]
    assert score([7, 7, 7, 9], Answer([0, 0, 1, 1], links)) == pytest.approx(
        {
            "bcubed_precision": 3 / 4,
            "bcubed_recall": 2 / 3,
            "bcubed_f": 12 / 17,
            "average_precision": (1 + 2 / 3) / 3,
            "r_precision": 2 / 3,
            "precision_at_10": 0.2,
        }
    )


def test_a_method_that_trains_sees_other_pools_only_and_no_truth():
    problems = [ClusteringProblem(g, tuple(NAMES), tuple(TEXTS), TRUTH, group=g) for g in "abc"]
    seen = {}

    def fit(training):
        def answer(problem):
            seen[problem.group] = [other.group for other in training], problem.truth
            return Answer(TRUTH)

        return answer

    table = compare({"mine": Entrant(fit=fit)}, problems)
    assert table["mine"].estimates["bcubed_f"].mean == 1
    assert seen["b"] == (["a", "c"], None)


def test_what_reading_found_is_noted_with_the_texts_name():
    noted = SourceText(TEXTS[0])
    noted.notes = ("Page 2 is a picture.",)
    result = crossdoc.cluster([noted, *TEXTS[1:]], names=NAMES)
    assert f"{NAMES[0]}: Page 2 is a picture." in result.notes


@pytest.fixture
def people(run):
    for person, names in {"Formal": ["libraries", "markets"], "Plain": ["allotments"]}.items():
        Path("people", person).mkdir(parents=True)
        for name in names:
            shutil.copy(f"class/{name}.txt", Path("people", person))


def test_attribute_names_a_person_and_tells_of_files_that_it_did_not_use(run, people):
    code, out, _ = run("attribute people/Formal/markets.txt people --html a.html")
    assert (code, "This reads like Formal" in out, "Someone else" in out) == (0, True, True)
    assert "This reads like Formal" in Path("a.html").read_text(encoding="utf-8")
    shutil.copy("bees.txt", "people")
    shutil.copy("class/railways.txt", "people/Plain")
    Path("people/Plain/broken.docx").write_bytes(b"PK")
    code, out, _ = run("attribute class/railways.txt people --method delta --json")
    notes = " ".join(crossdoc.Attribution.from_dict(json.loads(out)).notes)
    assert code == 2
    assert all(name in notes for name in ("bees.txt", "railways.txt and the text", "broken.docx"))
    assert "subfolder" in run("attribute bees.txt class")[2]
    assert "overwrite" in run("attribute bees.txt people --force --html people/bees.txt")[2]


def test_segment_takes_a_folder_of_known_writing(people, capsys):
    assert diarize.cli.main(["segment", "class/railways.txt", "--known", "people", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["author_names"] == ["Formal"]


def test_verify_takes_a_background_that_holds_the_other_files_too(run):
    out = run("verify class/markets.txt class/railways.txt --background class --json")[1]
    assert json.loads(out)["background_texts"] == 6
