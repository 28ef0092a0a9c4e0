"""`segment` on the caller's own units, and what a segmentation exports."""

import json
from itertools import pairwise

import numpy as np
import pytest

import diarize


@pytest.fixture(scope="module")
def paragraphs(two_voices):
    return [part for part in two_voices.split("\n\n") if part.strip()]


@pytest.fixture(scope="module")
def result(paragraphs):
    return diarize.segment(paragraphs, 2)


def test_a_list_gets_a_label_for_each_of_its_items(paragraphs, result, two_voices):
    assert [result.text[start:end] for start, end in result.sentences] == paragraphs
    assert result.posteriors.argmax(axis=1).tolist() == list(result.labels)
    whole = diarize.segment(two_voices, 2)
    assert [text.strip() for text in result.texts] == [text.strip() for text in whole.texts]


@pytest.mark.parametrize("method", ["default", "pelt", "equal-parts"])
def test_the_author_changes_only_between_units(two_voices, method):
    cuts = [0, *(two_voices.index(". ", place) + 1 for place in (900, 1900, 3100)), len(two_voices)]
    units = list(pairwise(cuts))
    found = diarize.segment(two_voices, 2, units=units, method=method)
    assert list(found.sentences) == units
    assert {part.start for part in found} <= set(cuts)
    assert np.allclose(found.posteriors.sum(axis=1), 1)


def test_every_unit_can_be_an_author(paragraphs):
    assert diarize.segment(paragraphs[1:5], 4).labels == (0, 1, 2, 3)


def test_blank_units_keep_their_place_and_are_stored(paragraphs):
    found = diarize.segment(["", *paragraphs[:4], "", *paragraphs[4:], " "])
    assert len(found.labels) == len(paragraphs) + 3
    assert diarize.Segmentation.from_dict(json.loads(json.dumps(found.to_dict()))) == found


def test_one_unit_has_one_author(two_voices):
    assert diarize.segment([two_voices]).n_authors == 1


@pytest.mark.parametrize(
    ("units", "options", "message"),
    [
        ([], {}, "empty"),
        (["One.", 2], {}, "unit 1 must be a string"),
        (["It rained. We left.", "So it goes."], {"n_authors": 3}, "each needs a unit"),
        (["# Rain", "It rained.", "So it goes."], {"n_authors": 3}, "only 2 with words that"),
        (["It rained."], {"units": [(0, 3)]}, "not both"),
    ],
)
def test_bad_units_are_refused(units, options, message):
    with pytest.raises(diarize.InputError, match=message):
        diarize.segment(units, **options)


def test_records_hold_each_segments_text(result):
    records = result.to_records()
    assert "".join(record["text"] for record in records) == result.text
    assert [record["author"] for record in records] == [part.author for part in result]
    loaded = diarize.Segmentation.from_dict(result.to_dict())
    assert {record["text"] for record in loaded.to_records()} == {None}
    with pytest.raises(diarize.InputError, match="without its text"):
        _ = loaded.texts


def test_pyannote_reads_the_rttm_as_the_annotation(result, tmp_path):
    util = pytest.importorskip("pyannote.database.util")
    (tmp_path / "a.rttm").write_text(result.to_rttm("my essay"))
    read, made = util.load_rttm(tmp_path / "a.rttm")["my_essay"], result.to_annotation()
    turns = [[(s.start, s.end, label) for s, _, label in a.itertracks(True)] for a in (read, made)]
    assert turns[0] == turns[1] == [(s.start, s.end, f"author_{s.author}") for s in result]
