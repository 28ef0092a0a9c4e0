"""Files as students save them, with the right result for each."""

import json
import re
from functools import cache

import pytest

import diarize
from diarize.text.document import prepare
from diarize.text.normalise import normalise
from tests.support.paths import ORDINARY_FILES

EXPECTED = json.loads((ORDINARY_FILES / "expected.json").read_text(encoding="utf-8"))


@cache
def prepared(name):
    return prepare(diarize.read(ORDINARY_FILES / name), language="en")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_right_words_are_judged(name):
    expected, document = EXPECTED[name], prepared(name)
    judged = " ".join(document.prose).lower()
    for words in expected.get("judged", ()):
        assert normalise(words).text.lower() in judged
    for words in expected.get("not_judged", ()):
        assert words.lower() not in judged
    if expected.get("no_digits"):
        assert not re.search(r"\d", judged)
    headings = [document.text[a:b] for a, b, kind in document.set_aside if kind == "heading"]
    for words in expected.get("not_called_heading", ()):
        assert words not in " ".join(headings)
    if "note" in expected:
        assert any(re.search(expected["note"], note) for note in document.reading_notes)
    elif "scores_as" not in expected:
        assert document.reading_notes == ()


@pytest.mark.parametrize("name", [name for name in EXPECTED if "scores_as" in EXPECTED[name]])
def test_disguised_text_scores_as_it_looks(name):
    own, control = (
        diarize.find_intrusions(diarize.read(ORDINARY_FILES / file))
        for file in (name, EXPECTED[name]["scores_as"])
    )
    assert own.p_value == control.p_value
    assert list(own.sentence_scores) == list(control.sentence_scores)
    assert len(own.notes) == len(control.notes) + 1


@pytest.mark.parametrize(
    ("name", "control"),
    [
        *(
            (f"{name}.pdf", "control_honest.pdf")
            for name in ("bold_twice", "captions_lo", "drop_capital", "ligature_actualtext")
        ),
        ("notes_flat_marks.pdf", "control_honest.pdf"),
        ("rotated_90.pdf", "control_honest.pdf"),
        *(
            (f"{name}.pdf", "control_mixed.txt")
            for name in ("columns_mirrored", "line_numbers_after", "line_numbers_lo", "table_note")
        ),
        ("section_numbers_margin.pdf", "control_mixed.txt"),
        ("ruled_table_after_note.pdf", "control_mixed.txt"),
        ("under_bullet_lo.pdf", "control_mixed.txt"),
        *(
            (f"{name}.docx", "control_mixed.docx")
            for name in ("altchunk_part", "style_bibliography", "white_filler", "white_quotes")
        ),
        ("latex_source.txt", "control_honest.docx"),
        ("strict.docx", "control_honest.docx"),
    ],
)
def test_sentences_and_paragraphs_are_those_of_the_control(name, control):
    own, other = prepared(name), prepared(control)
    assert own.prose == other.prose
    assert own.opens_paragraph == other.opens_paragraph
