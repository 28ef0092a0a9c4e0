"""Every count is what a reader counts in the text as it was passed."""

import json
import re
from html import unescape

import numpy as np
import pytest

import diarize
from diarize.features.items import Units
from diarize.features.table import Table
from diarize.pipeline.differences import Sample, Selection, evidence_of
from diarize.pipeline.evidence import Explainer
from diarize.pipeline.occurrences import Occurrences
from diarize.text.document import prepare
from tests.stored.answers import essays, with_generated_text
from tests.support.drawn_results import TEXT
from tests.support.readers_count import check_count
from tests.support.sample_class import ESSAYS

PLAIN = "We walked down to the old mill and had our lunch by the water. "
NO_CREDIT = Table(("style",), np.zeros((1, 1)))


def counted(text, language="en"):
    """The evidence for every habit, in the whole text."""
    side = Sample([Selection.whole(Occurrences(prepare(text, language=language)))])
    pieces = (evidence_of(n, {"here": side, "there": side}) for n in range(len(side.habits)))
    return {piece.feature: piece for piece in pieces}


def found(text, feature, language="en"):
    return [text[start:end] for start, end in counted(text, language)[feature].spans]


def reasons(passage, rest=PLAIN * 40):
    document = prepare(f"{rest}\n\n{passage}", language="en")
    here = np.array([document.sentences[n].start > len(rest) for n in document.judged])
    explainer = Explainer.of(document, Units(document.prose, "en"))
    return {piece.feature: piece for piece in explainer.explain(NO_CREDIT, here, ~here)}


def as_typeset(text):
    """Curly quotes, ligatures, soft hyphens, Windows line ends, and a character beyond 16 bits."""
    text = text.replace("'", "\u2019").replace("fi", "ﬁ").replace("tion", "\xadtion")
    return "𝒜 Title\r\n\r\n" + text.replace("\n", "\r\n").replace(". ", ".  ")


@pytest.mark.parametrize("saved", [str, as_typeset])
@pytest.mark.parametrize("text", [TEXT, *essays()], ids=lambda text: text[:8])
def test_every_count_is_what_a_reader_counts_at_its_spans(text, saved):
    text = saved(text)
    document = prepare(text, language="en")
    judged = [document.sentences[index] for index in document.judged]
    checked = [check_count(text, own, judged, document.set_aside) for own in counted(text).values()]
    assert sum(checked) > 1000 * len(text) // 12_000


def test_a_sentence_is_as_long_as_it_stands_and_quoted_words_are_not_the_writers():
    long = 'The warden wrote that "the roof, the walls, and the floor were all past repair" in May.'
    text = f"{PLAIN}{long} It fell down."
    assert found(text, "sentences under 10 words") == ["It fell down."]
    assert found(text, "commas") == []
    assert long not in found(text, "sentences without a comma")


def test_dashes_hyphens_numbers_and_names_are_told_apart():
    text = (
        f"{PLAIN}The US sent us 1,200 well-made boats—at last, at 10:30--or so - in 1914\u201318."
    )
    assert found(text, "dashes") == ["—", "--", "-"]
    assert found(text, "words with a hyphen") == ["well-made"]
    assert (found(text, "commas"), found(text, "colons")) == ([","], [])
    assert found(text, "the word 'us'") == ["us"]


def test_a_greek_question_mark_is_no_semicolon():
    text = "Πού πήγες χθες το βράδυ; Έμεινα στο σπίτι και διάβασα."
    assert (found(text, "question marks", "el"), found(text, "semicolons", "el")) == ([";"], [])


def test_a_language_without_lists_shows_no_english_habit():
    pieces = counted("Me menemme kotiin, kun sataa.", "fi").values()
    assert {piece.feature for piece in pieces if piece.count} == {
        "commas",
        "words of 7 letters or more",
        "sentences under 10 words",
    }


def test_a_habit_beyond_chance_is_given_with_both_counts_and_a_few_uses_are_not():
    joined = "We walked down to the old mill; we had our lunch by the water. "
    assert reasons(joined * 12)["semicolons"].description == (
        "semicolons: 12 in 168 words here (71 per 1,000), 0 in 560 words elsewhere (0 per 1,000)"
    )
    assert reasons(joined * 4) == reasons(PLAIN * 12) == {}


def test_a_term_comes_with_the_words_meant():
    passage = "We all walked to some old mill and had much lunch by the water. " * 10
    assert reasons(passage)["quantifiers"].description.startswith(
        "quantifiers ('all', 'some', 'much'): 30 in 140 words here"
    )


def test_subject_matter_is_not_called_style():
    passage = "We walked down to the UNESCO organisation and had her IQ by the 1990s. " * 12
    assert {piece.kind for piece in reasons(passage).values()} == {"topic"}


def test_honest_paragraphs_seldom_show_a_reason():
    shown = []
    for text in ESSAYS.values():
        paragraphs = text.strip().split("\n\n")
        shown.append(bool(reasons(paragraphs[-1], "\n\n".join(paragraphs[:-1]))))
    assert sum(shown) <= 1


@pytest.mark.parametrize("text", [TEXT, with_generated_text()], ids=["person", "model"])
def test_a_passages_counts_lie_in_it_and_survive_json(text):
    check = diarize.find_intrusions(text := as_typeset(text))
    (passage,) = check.passages
    counts = [piece for piece in passage.evidence if piece.count is not None]
    assert any(piece.count for piece in counts)
    sentences = [own for own in check.sentences if passage.start <= own.start < passage.end]
    for piece in counts:
        check_count(text, piece, sentences, check.set_aside)
        assert re.search(rf": {piece.count} (of|in) ", piece.description)
    assert all(not piece.spans for piece in passage.evidence if piece.count is None)
    loaded = diarize.IntrusionCheck.from_dict(json.loads(json.dumps(check.to_dict())))
    assert loaded.passages == check.passages


@pytest.mark.parametrize("text", [TEXT, TEXT.strip().split("\n\n")], ids=["text", "units"])
def test_a_text_that_is_divided_among_a_given_number_says_how_they_differ(text):
    result = diarize.segment(text, 2)
    document = prepare(result.text)
    judged = [document.sentences[index] for index in document.judged]
    for author, evidence in enumerate(result.author_evidence):
        parts = [part for part in result.segments if part.author == author]
        own = [s for s in judged if any(part.start <= s.start < part.end for part in parts)]
        counts = [piece for piece in evidence if piece.count is not None]
        assert sum(check_count(result.text, piece, own, result.set_aside) for piece in counts)
    assert "in these parts" in str(result.author_evidence[1][0]) in unescape(result.to_html())
    assert diarize.Segmentation.from_dict(json.loads(json.dumps(result.to_dict()))) == result
    assert diarize.segment(text).author_evidence == diarize.segment(text, 1).author_evidence == ()
