import json
from dataclasses import replace

import numpy as np
import pytest
from crossdoc_samples import BEES, DUTCH, ESSAYS, FORMAL, TEXTS
from scipy.special import logit

import diarize
from crossdoc import InputError, Verification, verify
from diarize.decoding.assembly import tile
from diarize.features.table import Table
from diarize.linking.copies import find_copies
from diarize.linking.model import SHIPPED, load_model
from diarize.linking.naming import name_authors
from diarize.linking.profiles import profile
from diarize.linking.verification import FEW_GENRES
from diarize.report.wording import verification_headline
from diarize.text.document import prepare
from diarize.training.linking import Rows, fit_network
from diarize.training.linking_sources import Source, joined_authors

OWN, OTHER = ESSAYS["allotments"], ESSAYS["markets"]
KNOWN = {"Plain": [BEES], "Formal": [ESSAYS["libraries"], ESSAYS["railways"]]}


def test_an_authors_own_text_is_the_same_and_anothers_is_different():
    own, other = (verify(text, [BEES], false_alarm_rate=0.15) for text in (OWN, FORMAL))
    assert (own.verdict, other.verdict) == ("same", "different")
    assert other.probability < 0.25 < 0.8 < own.probability
    assert other.p_value <= 0.15 < own.p_value
    assert other.evidence
    assert (
        Verification.from_dict(json.loads(json.dumps(other.to_dict()))).evidence == other.evidence
    )


def test_the_prior_moves_the_odds_by_its_own_and_not_the_p_value():
    even, trusting = verify(FORMAL, [BEES]), verify(FORMAL, [BEES], prior=0.9)
    assert logit(trusting.probability) - logit(even.probability) == pytest.approx(np.log(9))
    assert trusting.p_value == even.p_value


def test_same_that_rests_on_the_prior_is_not_worded_as_a_likeness():
    result = verify(FORMAL, [BEES], prior=0.999, false_alarm_rate=0.15)
    assert (result.verdict, result.p_value <= 0.15) == ("same", True)
    assert verification_headline(result).startswith("Unlike the known writing")
    assert "rests on the prior alone" in " ".join(result.notes)


def test_outside_english_a_note_says_how_far_the_probability_holds():
    assert FEW_GENRES in verify(OWN, [BEES], language="nl").notes
    assert FEW_GENRES not in verify(OWN, [BEES]).notes


def test_a_rate_too_strict_to_meet_accuses_nobody_and_says_so():
    result = verify(FORMAL, [BEES], false_alarm_rate=1e-6)
    assert result.verdict == "same"
    assert 'No text can be called "different"' in " ".join(result.notes)
    assert "Not shown to differ" in result.to_html()


@pytest.mark.parametrize(
    ("text", "known", "options", "note"),
    [
        (OWN[:200], [BEES], {}, "100 are needed"),
        (OWN, [BEES[:200]], {}, "The known writing has"),
        (OWN, [""], {}, r"no words of its own: known_texts[0]"),
        (OWN, [DUTCH], {}, "another language"),
        (OWN, [OWN.replace("allotment", "garden")], {}, "Left out as a copy"),
        (OWN, [BEES], {"language": "fr"}, "the text is in fr"),
        (OWN, [BEES], {"template": OWN}, "0 words to judge"),
    ],
    ids=range(7),
)
def test_inconclusive_has_a_reason_and_no_figures(text, known, options, note):
    result = verify(text, known, **options)
    assert (result.verdict, result.probability, result.p_value) == ("inconclusive", None, None)
    assert note in " ".join(result.notes)


def test_the_order_of_known_texts_and_repeats_among_them_do_not_count():
    known = KNOWN["Formal"]
    assert verify(OTHER, [*known[::-1], known[0]]).probability == verify(OTHER, known).probability


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((OWN, BEES), "list of strings"),
        ((OWN, []), "known_texts is empty"),
        ((OWN, [3]), r"known_texts\[0\]"),
        (("", [BEES]), "empty"),
        ((OWN, [BEES], 1), "prior must"),
        ((OWN, [BEES], float("nan")), "prior must"),
    ],
    ids=range(6),
)
def test_bad_input_to_verify(arguments, message):
    with pytest.raises(InputError, match=message):
        verify(*arguments)


def names_at(result, text, parts):
    middles = [text.index(part) + len(part) // 2 for part in parts]
    authors = [next(s.author for s in result.segments if s.start <= at < s.end) for at in middles]
    return [result.author_names[author] for author in authors]


def test_known_authors_are_named_and_a_stranger_is_not():
    parts = [OTHER, OWN, ESSAYS["flooding"]]
    text = "\n".join(parts)
    result = diarize.segment(text, 3, known=KNOWN)
    assert names_at(result, text, parts) == ["Formal", "Plain", None]
    assert "Formal" in result.to_html()


def test_one_person_found_twice_is_merged_unless_the_number_was_fixed():
    text, known = "\n".join([OTHER, ESSAYS["railways"]]), {"Formal": [ESSAYS["libraries"]]}
    document, found = prepare(text), diarize.segment(text, 2)
    halves = np.arange(len(document.prose)) >= len(document.prose) // 2
    split = replace(found, segments=tile(document, halves, np.ones(len(halves))))
    fixed = name_authors(split, document, known)
    assert (fixed.segments, fixed.author_names.count("Formal")) == (split.segments, 1)
    merged = name_authors(split, document, known, min_authors=1)
    assert (merged.n_authors, merged.author_names) == (1, ("Formal",))
    assert [(s.start, s.end, s.author) for s in merged.segments] == [(0, len(text), 0)]
    assert merged.n_authors_probabilities == {1: 1.0}
    np.testing.assert_allclose(merged.posteriors, np.ones((len(merged.sentences), 1)))


def test_known_writing_divides_what_the_style_took_for_one_author():
    text = "\n".join([OTHER, OWN])
    document, found = prepare(text), diarize.segment(text, 1)
    assert diarize.segment(text, 1, known=KNOWN).n_authors == 1
    unsure = replace(found, n_authors_probabilities={1: 0.6, 2: 0.3, 3: 0.1})
    result = name_authors(unsure, document, KNOWN, min_authors=1)
    assert result.author_names == ("Formal", "Plain")
    assert [s.start for s in result.segments] == pytest.approx([0, len(OTHER)], abs=60)
    assert result.n_authors_probabilities == pytest.approx({2: 0.9, 3: 0.1})
    np.testing.assert_allclose(result.posteriors.sum(axis=1), 1)
    assert result.posteriors[[0, -1]].argmax(axis=1).tolist() == [0, 1]
    assert "uncalibrated" in " ".join(result.notes)


@pytest.mark.parametrize("name", ["allotments", "markets", "cycling", "flooding"])
def test_known_writing_does_not_divide_one_writer(name):
    assert diarize.segment(ESSAYS[name], known=KNOWN).n_authors == 1


def test_known_writing_beside_a_text_with_nothing_to_judge():
    assert diarize.segment(OWN, known=KNOWN, template=OWN).author_names == (None,)
    assert diarize.segment("One short line is here.", known=KNOWN).author_names == (None,)


def test_nobody_is_named_on_too_little():
    result = diarize.segment(OWN, known={"Plain": [BEES[:200]], "Absent": []})
    assert set(result.author_names) == {None}
    assert "Plain cannot be named" in " ".join(result.notes)


@pytest.mark.parametrize("known", [[BEES], {"Plain": BEES}, {1: [BEES]}], ids=range(3))
def test_bad_known_writing(known):
    with pytest.raises(InputError, match="known"):
        diarize.segment(OWN, known=known)


def test_a_stock_phrase_makes_no_copy_and_many_copies_are_each_named_once():
    phrase = "On the other hand it must be said that"
    assert find_copies([[f"{phrase} cats sleep all day."], [f"{phrase} taxes are too high."]]) == []
    assert [(c.first, c.second) for c in find_copies([[OWN]] * 4)] == [(0, 1), (0, 2), (0, 3)]


def test_pooling_profiles_is_profiling_the_texts_together():
    prose = [prepare(text).prose for text in TEXTS[:2]]
    pooled, whole = profile(prose, "en").pooled(), profile([prose[0] + prose[1]], "en")
    assert (pooled.counts != whole.counts).nnz == 0
    np.testing.assert_allclose(pooled.habits.rates(), whole.habits.rates())


def test_a_saved_model_is_the_same_model(tmp_path):
    load_model().save(tmp_path / "again.model")
    assert load_model(tmp_path / "again.model").name == load_model().name
    assert SHIPPED.stat().st_size < 9_000_000


def test_an_ensemble_laid_side_by_side_learns_calibrated_odds():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=4000)
    table = Table.of({"noise": rng.normal(size=4000), "signal": signal}, 4000)
    rows = Rows(None, table, rng.logistic(size=4000) < 2 * signal - 1, np.ones(4000))
    network = fit_network([rows], units=8, decay=0.01, epochs=30, batch=200, members=2)
    odds = network.log_odds(Table.of({"signal": [-0.5, 0, 1], "noise": 0}, 3))
    np.testing.assert_allclose(odds, [-2, -1, 1], atol=0.5)


def test_authors_of_two_problems_are_joined_through_a_shared_text():
    one = Source("pan16", "en-articles", "en", [("a",), ("b",), ("c",)], np.array([0, 0, 1]))
    other = Source("pan16", "en-articles", "en", [("b",), ("d",)], np.array([5, 5]))
    assert sorted(map(sorted, joined_authors([one, other]))) == [[("a",), ("b",), ("d",)], [("c",)]]
