import itertools
import json
import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import diarize
from diarize.models.presets import load_model
from tests.support.paths import ROOT

CALLS = (diarize.segment, diarize.find_intrusions, diarize.find_breaches)
GERMAN = (
    "Der Fluss stieg in der Nacht und nahm die alte Brücke mit. Niemand kam, um sie wieder "
    "aufzubauen, und die Leute im Dorf mussten einen weiten Umweg über die Hügel machen. "
) * 12


def assert_valid(result, text):
    assert result.segments[0].start == 0
    assert result.segments[-1].end == len(text)
    for before, after in itertools.pairwise(result.segments):
        assert before.start < before.end == after.start
        assert before.author != after.author
    assert list(dict.fromkeys(s.author for s in result.segments)) == list(range(result.n_authors))
    assert all(0 <= s.confidence <= 1 for s in result.segments)
    assert all(0 <= start < end <= len(text) for start, end in result.sentences)
    assert result.posteriors.shape == (len(result.sentences), result.n_authors)
    assert result.posteriors.sum(axis=1) == pytest.approx(1)
    for sentence, row in zip(result.sentences, result.posteriors, strict=True):
        assert next(s for s in result.segments if sentence.start < s.end).author == row.argmax()
    probabilities = result.n_authors_probabilities
    assert sum(probabilities.values()) == pytest.approx(1)
    assert result.n_authors in (1, max(probabilities, key=lambda k: (k > 1, probabilities[k])))
    assert (result.n_authors == 1) == (probabilities.get(1, 0) >= 0.5)
    json.dumps(result.to_dict(), allow_nan=False)


def test_one_voice_has_one_author(one_voice):
    result = diarize.segment(one_voice)
    assert_valid(result, one_voice)
    assert result.n_authors == 1
    assert not diarize.find_breaches(one_voice).breaches


def test_one_author_is_not_assumed_where_several_are_the_rule(one_voice):
    result = diarize.segment(one_voice[:400], preset="patchwork")
    assert_valid(result, one_voice[:400])
    assert "very short" in result.notes[0]


def test_a_text_too_short_to_divide_gets_the_prior(one_voice):
    result = diarize.segment(one_voice[:400])
    assert_valid(result, one_voice[:400])
    prior = load_model("prose").settings.count_prior
    assert list(result.n_authors_probabilities.values()) == pytest.approx(prior, abs=1e-3)
    assert prior[0] < result.segments[0].confidence < 0.9
    assert "assumed, not found" in result.notes[0]


def test_one_author_is_certain_only_where_the_caller_says_so(one_voice):
    result = diarize.segment(one_voice[:400], max_authors=1)
    assert (result.n_authors_probabilities, result.segments[0].confidence) == ({1: 1}, 1)


def test_two_essays_joined_are_divided_where_they_meet(one_voice):
    other = diarize.read(ROOT / "examples" / "crossdoc-class" / "markets.txt")
    result = diarize.segment(f"{one_voice}\n\n{other}")
    assert [segment.author for segment in result.segments] == [0, 1]
    assert result.segments[1].start == len(one_voice) + 2


def test_the_other_voice_is_found_and_the_first_returns(two_voices):
    result = diarize.segment(two_voices)
    assert_valid(result, two_voices)
    assert [segment.author for segment in result.segments] == [0, 1, 0]


def test_breaches_are_where_the_segments_meet(two_voices):
    breaches = diarize.find_breaches(two_voices).breaches
    assert [b.offset for b in breaches] == [
        s.start for s in diarize.segment(two_voices).segments[1:]
    ]
    assert all(breach.evidence and breach.probability >= 0.5 for breach in breaches)


@pytest.mark.parametrize("preset", ["prose", "patchwork"])
@pytest.mark.parametrize("k", [1, 2, 3, 7, 20])
def test_the_number_given_is_the_number_found(two_voices, preset, k):
    result = diarize.segment(two_voices, k, preset=preset)
    assert_valid(result, two_voices)
    assert result.n_authors_probabilities == {k: 1}


def test_bounds_on_the_number_are_kept(one_voice):
    result = diarize.segment(one_voice, min_authors=2, max_authors=4)
    assert_valid(result, one_voice)
    assert set(result.n_authors_probabilities) == {2, 3, 4}


def test_a_text_without_paragraph_breaks_is_divided(two_voices):
    flat = " ".join(two_voices.split("\n\n", 1)[1].split())
    assert [segment.author for segment in diarize.segment(flat, 2).segments] == [0, 1, 0]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n\n", " \n\n\n\n", 3),
        lambda text: "\n\n".join(textwrap.fill(p, 68) for p in text.split("\n\n")),
        lambda text: text.replace("'", "’").replace("fi", "ﬁ"),
        lambda text: "\ufeff" + text.replace("e", "e\u200b").replace("tion", "\xadtion"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
)
def test_how_a_text_was_saved_changes_no_answer(two_voices, saved):
    text = two_voices.replace(" the ", " thé ", 3)
    clean, other = diarize.segment(text), diarize.segment(saved(text))
    assert other.n_authors_probabilities == clean.n_authors_probabilities
    assert np.array_equal(other.posteriors, clean.posteriors)


def test_ignored_text_joins_its_neighbour_and_shapes_nothing(one_voice, two_voices):
    stranger = max(two_voices.split("\n\n"), key=len) + "\n\n"
    at = one_voice.index("\n\n", 2000) + 2
    text = one_voice[:at] + stranger + one_voice[at:]
    result = diarize.segment(text, ignore=[(at, at + len(stranger))])
    assert_valid(result, text)
    assert result.n_authors_probabilities == diarize.segment(one_voice).n_authors_probabilities


def test_another_language_runs_with_a_note():
    result = diarize.segment(GERMAN, 2, language="lb")
    assert_valid(result, GERMAN)
    assert "uncalibrated for this language (Luxembourgish)" in result.notes[0]


@pytest.mark.parametrize(
    ("preset", "language", "served"),
    [
        ("prose", "it", "German, Greek, English, Spanish, French, Dutch, Portuguese, Ukrainian"),
        ("open", "de", "English, Spanish"),
    ],
)
def test_only_the_languages_with_verdicts_count_as_calibrated(preset, language, served):
    note = diarize.segment(GERMAN, 2, language=language, preset=preset).notes[0]
    assert note.endswith(f"its probabilities hold for {served} only.")


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\t", "empty"),
        (None, "string"),
        (b"bytes", "string"),
        ("🙂 🎉", "no words"),
    ],
)
def test_what_is_no_text_is_refused(call, text, cause):
    with pytest.raises(diarize.InputError, match=cause):
        call(text)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_authors": 0}, "1 or more"),
        ({"n_authors": 2.5}, "whole number"),
        ({"n_authors": True}, "whole number"),
        ({"n_authors": 3}, "only 2"),
        ({"n_authors": 21}, "limit is 20"),
        ({"n_authors": 2, "max_authors": 1}, "contradict"),
        ({"min_authors": 2, "max_authors": 1}, "contradict"),
        ({"preset": "poetry"}, "prose, open, patchwork, forum or the path"),
        ({"language": "Gibberish"}, "code such as"),
        ({"annotator": "stanza"}, "without an annotator"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(diarize.InputError, match=cause):
        diarize.segment("The river rose that night. Nobody came to mend the bridge.", **options)


@pytest.mark.parametrize("preset", ["prose", "patchwork"])
@pytest.mark.parametrize(
    "text",
    [
        "Word",
        "The cat sat on the mat. " * 200,
        "a" * 300_000,
        "It began well. " * 60 + "b" * 300_000,
        "A lone \ud800 surrogate is here. " * 40,
        '"Every word of this text is a quotation from somebody else."',
        "word " * 2000,
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_odd_texts_give_valid_results(text, preset, capfd):
    assert_valid(diarize.segment(text, preset=preset), text)
    for call in CALLS[1:]:
        json.dumps(call(text, preset=preset).to_dict(), allow_nan=False)
    assert capfd.readouterr() == ("", "")


SENTENCES = (
    "The dog ran far. ",
    "I don't know, really! ",
    "Όλα καλά; ",
    "Nevertheless, it holds. ",
)
SIGNS = ("ﬁne ", "\n\n", "\r\n", '"', "e\u0301", "(Lee, 2001)", "\u200b", "🙂", "7. ")
PIECES = st.sampled_from(SENTENCES + SIGNS)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(PIECES, st.integers(1, 12)), max_size=30), st.none() | st.integers(1, 4))
def test_any_text_gives_a_valid_repeatable_result_or_an_input_error(pieces, k):
    text = "".join(piece * times for piece, times in pieces)
    try:
        result = diarize.segment(text, k)
    except diarize.InputError:
        return
    assert_valid(result, text)
    assert result == diarize.segment(text, k)
    check = diarize.find_intrusions(text)
    assert all(0 <= passage.start < passage.end <= len(text) for passage in check.candidates)
    assert ((check.sentence_scores >= 0) & (check.sentence_scores <= 1)).all()
