"""What earlier releases' linking models can and cannot do. `test_answers.py` pins their answers."""

import pytest

import crossdoc
import crossdoc.cli
import diarize
from diarize.legacy.linking_0_1 import links
from diarize.models.archive import SHIPPED, read_archive, write_archive
from tests.stored.answers import EXAMPLES, class_texts
from tests.support.stored_samples import STORED

MODEL = STORED / "0.1.0" / "linking.model"
TEXTS = class_texts()


def test_its_groups_claim_no_false_alarm_rate():
    result = crossdoc.cluster(TEXTS, preset=MODEL)
    assert result.groups
    assert result.false_alarm_rate is None
    assert "not tested at a false-alarm rate" in result.to_html()


def test_its_verdict_same_claims_no_test():
    result = crossdoc.verify(TEXTS[0], TEXTS[1:3], preset=MODEL)
    assert (result.verdict, result.stranger_p_value) == ("same", None)
    assert 'no test for "same"' in result.notes[0]


def test_a_text_in_a_language_that_it_lacks_is_not_judged():
    result = crossdoc.verify(TEXTS[0], TEXTS[1:3], preset=MODEL, language="es")
    assert result.verdict == "inconclusive"


def test_it_serves_the_published_method_and_a_given_number_of_authors():
    assert len(crossdoc.rank_links(TEXTS, preset=MODEL, method="zmiycharov").links) == 28
    assert crossdoc.cluster(TEXTS, 3, preset=MODEL).n_authors == 3


def test_nearest_neighbours_find_the_best_link(monkeypatch):
    best = crossdoc.rank_links(TEXTS, 1, preset=MODEL).links[0]
    monkeypatch.setattr(links, "MAX_EXACT", 4)
    found = crossdoc.rank_links(TEXTS, 1, preset=MODEL).links[0]
    assert (found.first, found.second) == (best.first, best.second)


def test_the_command_takes_it(capsys):
    crossdoc.cli.main(["links", str(EXAMPLES / "crossdoc-class"), "--preset", str(MODEL), "--json"])
    assert crossdoc.rank_links(TEXTS, preset=MODEL).model in capsys.readouterr().out


def test_what_came_after_its_release_is_refused():
    with pytest.raises(diarize.InputError, match="only verifies, clusters and ranks"):
        crossdoc.attribute(TEXTS[0], {"Ann": TEXTS[1:3]}, preset=MODEL)
    with pytest.raises(diarize.InputError, match="takes no background"):
        crossdoc.verify(TEXTS[0], TEXTS[1:3], background=TEXTS[3:], preset=MODEL)


def test_the_model_of_0_2_0_attributes_and_serves_the_published_method():
    released, known = SHIPPED / "linking.model", {"Ann": TEXTS[3:4], "Bo": TEXTS[5:6]}
    assert crossdoc.attribute(TEXTS[4], known, preset=released).author == "Ann"
    assert len(crossdoc.rank_links(TEXTS, preset=released, method="zmiycharov").links) == 28
    assert crossdoc.verify(TEXTS[4], TEXTS[3:4], background=TEXTS[:3], preset=released).evidence


def test_a_model_of_another_comparison_says_what_to_do(tmp_path):
    parts = read_archive(SHIPPED / "linking.model", "linking model")
    write_archive(
        tmp_path / "old", "linking model", parts | {"contents.json": b'{"comparison": "0"}'}
    )
    with pytest.raises(diarize.InputError, match=r"another prose.*leave the preset out"):
        crossdoc.verify(TEXTS[0], TEXTS[1:2], preset=tmp_path / "old")
