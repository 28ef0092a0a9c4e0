import json
import sys

import drawn_results as drawn
import pytest

from diarize.errors import InputError
from diarize.results import Breaches, IntrusionCheck, Segmentation

each_kind = pytest.mark.parametrize("build", drawn.ALL)


@pytest.fixture
def axes():
    return pytest.importorskip("matplotlib.figure", reason="needs the plot extra").Figure().gca()


@each_kind
def test_a_result_survives_json_and_holds_no_text(build):
    result = build(notes=("A note.",))
    stored = json.dumps(result.to_dict())
    loaded = type(result).from_dict(json.loads(stored), text=drawn.TEXT)
    assert "library" not in stored
    assert loaded == result
    assert loaded.to_html() == result.to_html()


def test_an_inconclusive_check_survives_json():
    result = drawn.check("inconclusive")
    loaded = IntrusionCheck.from_dict(json.loads(json.dumps(result.to_dict())))
    assert (loaded.p_value, loaded.reference, loaded.passages) == (None, None, ())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"type": "breaches"}, "not a stored segmentation"),
        ({"format_version": 99}, "upgrade"),
        ({"segments": [{"start": 0}]}, "damaged"),
    ],
)
def test_a_bad_stored_result_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        Segmentation.from_dict(drawn.segmentation().to_dict() | changes)


def test_arrays_are_read_only():
    with pytest.raises(ValueError, match="read-only"):
        drawn.check().sentence_scores[0] = 1


@each_kind
def test_a_result_without_its_text_is_drawn_by_offsets(build, axes):
    result = type(build()).from_dict(build().to_dict())
    assert f" {drawn.START}" in result._repr_html_()
    assert "holds no text" in result.to_html()
    assert result.plot(axes).has_data()


@each_kind
def test_drawing_on_another_text_is_refused(build):
    with pytest.raises(InputError, match="shorter"):
        type(build()).from_dict(build().to_dict(), text="Too short.").to_html()


def test_only_a_suspicious_check_is_plotted_as_flagged(axes):
    assert drawn.check().plot(axes).get_legend_handles_labels()[1] == ["flagged"]
    axes.clear()
    assert drawn.check("consistent").plot(axes).get_legend() is None
    assert axes.get_title() == "consistent (p = 0.4)"


def test_authors_are_stacked_to_one_and_named_literally(axes):
    drawn.segmentation(author_names=("$\\frac$", None)).plot(axes)
    axes.figure.draw_without_rendering()
    assert axes.get_legend_handles_labels()[1] == ["$\\frac$", "Author B"]
    assert axes.patches[-1].get_data().values == pytest.approx(1)


def test_breaches_are_plotted_where_they_lie(axes):
    positions, heights = drawn.breaches().plot(axes).lines[0].get_data()
    assert positions[0] == pytest.approx(100 * drawn.START / len(drawn.TEXT))
    assert list(heights) == [0.9, 0.7]


def test_a_missing_matplotlib_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"author-diarize\[plot\]"):
        Breaches(model="m", language="en", breaches=()).plot()
