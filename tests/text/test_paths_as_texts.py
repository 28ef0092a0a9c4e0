"""A path in place of a text is refused, whether it is a `Path` or a string."""

from pathlib import Path

import pytest

import crossdoc
import diarize
from diarize import features, methods
from tests.support.stored_samples import sample

TEXT = "The rain fell all night on the town. Nobody went out before noon."
CALLS = {
    "segment": diarize.segment,
    "units": lambda path: diarize.segment([TEXT, path]),
    "known": lambda path: diarize.segment(TEXT, known={"Ann": [path]}),
    "template": lambda path: diarize.segment(TEXT, template=path),
    "find_intrusions": diarize.find_intrusions,
    "find_breaches": diarize.find_breaches,
    "calibrate": lambda path: diarize.calibrate([path]),
    "check_class": lambda path: diarize.check_class({"Ann": path}),
    "earlier work": lambda path: diarize.check_class({"Ann": TEXT}, known={"Ann": [path]}),
    "from_dict": lambda path: diarize.Breaches.from_dict(sample("0.2.0", "breaches"), text=path),
    "extract": features.extract,
    "sentences": methods.sentences,
    "signal": methods.signal,
    "cluster": lambda path: crossdoc.cluster([TEXT, path]),
    "rank_links": lambda path: crossdoc.rank_links([TEXT, path]),
    "verify": lambda path: crossdoc.verify(path, [TEXT]),
    "known_texts": lambda path: crossdoc.verify(TEXT, [path]),
    "background": lambda path: crossdoc.verify(TEXT, [TEXT], background=[path]),
    "attribute": lambda path: crossdoc.attribute(path, {"Ann": [TEXT]}),
    "candidates": lambda path: crossdoc.attribute(TEXT, {"Ann": [path]}),
}


@pytest.fixture
def essay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("essay.txt").write_text(TEXT)
    return "essay.txt"


@pytest.mark.parametrize("call", CALLS)
def test_the_path_of_a_file_gets_one_error_as_a_string_and_as_a_path(essay, call):
    messages = set()
    for path in (Path(essay), essay, f"{essay}\n"):
        with pytest.raises(diarize.InputError, match=r"pass diarize.read\('essay.txt'\)") as error:
            CALLS[call](path)
        messages.add(str(error.value))
    assert len(messages) == 1


@pytest.mark.parametrize("text", ["absent.txt", "See essay.txt", "essay\0.txt", "word " * 900])
def test_any_other_string_is_a_text(essay, text):
    assert diarize.segment(text).n_authors == 1


def test_a_file_that_holds_only_a_path_is_a_text(essay):
    Path("note.txt").write_text(essay)
    assert diarize.find_intrusions(diarize.read("note.txt")).verdict == "inconclusive"
