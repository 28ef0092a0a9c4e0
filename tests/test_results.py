import copy
import json
import operator
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import crossdoc
from diarize.errors import InputError
from diarize.results import Breaches, IntrusionCheck, Segmentation
from tests.support import drawn_results as drawn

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


def damaged(value):
    """Every copy of a JSON value in which one part is missing, doubled, moved or another."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: changed} for changed in damaged(item))
    elif isinstance(value, list):
        yield from ([], value[1:], value[:-1], value[::-1], value + value[-1:])
        for at in {0, len(value) - 1} if value else ():
            yield from ([*value[:at], one, *value[at + 1 :]] for one in damaged(value[at]))
    else:
        yield from ("", "inconclusive") if isinstance(value, str) else (0, 2**53, 1e308)
    yield None


def stored_sample(kind):
    path = Path(__file__).with_name("stored") / "0.1.0" / f"{kind.__name__.lower()}.json"
    return kind.from_dict(json.loads(path.read_bytes()))


@pytest.mark.parametrize(
    "result",
    [
        *(build() for build in drawn.ALL),
        *map(stored_sample, (crossdoc.Clustering, crossdoc.Ranking, crossdoc.Verification)),
    ],
    ids=lambda result: type(result).__name__,
)
@pytest.mark.filterwarnings("error")
def test_a_damaged_result_is_refused_or_can_be_drawn(result):
    refused = 0
    for stored in damaged(result.to_dict()):
        for text in {None, result.text}:
            try:
                loaded = type(result).from_dict(stored, text=text)
            except InputError:
                refused += 1
            else:
                assert loaded.to_html().endswith("</html>")
    assert refused


@pytest.mark.parametrize(
    ("name", "key"), [("segments", 0), ("segments", -1), ("n_authors_probabilities", "2")]
)
def test_a_segmentation_that_lacks_a_part_is_refused(name, key):
    stored = drawn.segmentation().to_dict()
    del stored[name][key]
    with pytest.raises(InputError, match="damaged"):
        Segmentation.from_dict(stored)


@pytest.mark.parametrize(
    "again", [lambda same: same, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))]
)
def test_nothing_in_a_result_can_be_changed(again):
    result = again(drawn.segmentation(notes=["A note."]))
    chances = result.n_authors_probabilities
    for change in (
        lambda: operator.setitem(chances, 1, 1.0),
        lambda: operator.delitem(chances, 1),
        lambda: operator.ior(chances, {1: 1.0}),
        lambda: chances.update({1: 1.0}),
        lambda: chances.setdefault(4),
        lambda: chances.pop(1),
        chances.popitem,
        chances.clear,
    ):
        with pytest.raises(TypeError, match="cannot be changed"):
            change()
    with pytest.raises(ValueError, match="read-only"):
        result.posteriors[0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        result.posteriors.setflags(write=True)
    assert result.notes == ("A note.",)
    assert chances == {1: 0.19, 2: 0.8, 3: 0.01}
    assert json.dumps(chances) == '{"1": 0.19, "2": 0.8, "3": 0.01}'


def test_a_result_shares_nothing_with_what_it_was_built_from():
    chances, posteriors = {2: 1.0}, np.array(drawn.segmentation().posteriors)
    result = drawn.segmentation(n_authors_probabilities=chances, posteriors=posteriors)
    chances.clear()
    posteriors[:] = 0
    assert result == drawn.segmentation(n_authors_probabilities={2: 1.0})


@each_kind
def test_a_result_without_its_text_is_drawn_by_offsets(build, axes):
    result = type(build()).from_dict(build().to_dict())
    assert f" {drawn.START}" in result._repr_html_()
    assert "holds no text" in result.to_html()
    assert result.plot(axes).has_data()


@each_kind
def test_loading_with_another_text_is_refused(build):
    with pytest.raises(InputError, match="shorter"):
        type(build()).from_dict(build().to_dict(), text="Too short.")


def test_a_segmentation_takes_only_blank_space_after_its_text():
    text = drawn.TEXT.rstrip()
    stored = drawn.segmentation(text).to_dict()
    assert text[-20:] in Segmentation.from_dict(stored, text=text + " \n").to_html()
    with pytest.raises(InputError, match="longer"):
        Segmentation.from_dict(stored, text=text + " More.")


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
