import json

import pytest

from diarize.cli import main
from diarize.training import read_corpus
from tests.support.made_corpus import record


def test_a_corpus_may_be_a_folder_for_each_author(tmp_path):
    for author in ("a", "b"):
        (tmp_path / author).mkdir()
        (tmp_path / author / "essay.txt").write_text("One thing.\r\n\r\nAnother.", "utf-16")
    assert [(w.author, len(w.paragraphs)) for w in read_corpus([tmp_path])] == [("a", 2), ("b", 2)]


@pytest.mark.parametrize(
    "line",
    [
        "not json",
        '{"text": "No author."}',
        '{"author": null, "text": "None."}',
        '{"author": 1, "text": ""}',
    ],
)
def test_a_bad_corpus_line_is_named(tmp_path, capsys, line):
    (tmp_path / "c.jsonl").write_text(json.dumps(record(0, 0)) + "\n" + line)
    assert main(["splice", str(tmp_path / "c.jsonl"), "-o", str(tmp_path / "out")]) == 2
    assert "c.jsonl, line 2" in capsys.readouterr().err


def test_one_name_typed_in_two_ways_is_one_author(tmp_path):
    records = [{"author": name, "text": "One thing."} for name in ("Zo\u00eb", "Zoe\u0308 ")]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert {writing.author for writing in read_corpus(tmp_path / "c.jsonl")} == {"Zo\u00eb"}
