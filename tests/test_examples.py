import runpy
import sys

import pytest

from tests.support.drawn_results import ESSAYS


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def output(script, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        runpy.run_path(str(ESSAYS.parent / script), run_name="__main__")
        return capsys.readouterr().out

    return output


def test_the_segment_example_finds_the_other_voice(run):
    output = run("who_wrote_what.py")
    assert output.startswith("Authors: 2\n")
    assert "author 1" in output


def test_the_checking_example_tells_the_samples_apart(run):
    output = run("check_essays.py")
    assert "one-voice.txt: consistent" in output
    assert "two-voices.txt: suspicious" in output
    assert "style: " in output


def test_the_checking_example_goes_on_after_a_bad_file(run):
    output = run("check_essays.py", "missing.txt", str(ESSAYS / "one-voice.txt"))
    assert output.startswith("not checked: missing.txt")
    assert "one-voice.txt: " in output
