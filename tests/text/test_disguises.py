"""Characters that are not what they seem are read as they look, with a note."""

import pytest

from diarize.text.document import prepare

ENGLISH = (
    "A cop saw the river rise past every porch in a quiet part of town.\n\n"
    "It took a year to repair each café, and I paid for part of the damage."
)
GREEK = "Το νερό ήταν πάντοτε λιγοστό.\n\nΟ τουρισμός άλλαξε το νησί και τον τόπο μας."


@pytest.mark.parametrize(
    ("text", "letters", "others", "found"),
    [
        (ENGLISH, "e", "е", "Look-alike"),
        (ENGLISH, "acopeiyAI", "асореіуАІ", "Look-alike"),
        (ENGLISH, "oAI", "οΑΙ", "Look-alike"),
        (ENGLISH, "ap", "αρ", "Look-alike"),
        (ENGLISH, "A", "А", "Look-alike"),
        (GREEK, "οΤΟ", "oTO", "Look-alike"),
        (GREEK, "ο", "о", "Look-alike"),
        (ENGLISH, " ", "\u2800", "blank-looking"),
        (ENGLISH, " ", "\uffa0", "blank-looking"),
        (ENGLISH, "r", ["r\u200b"], "Invisible"),
        (ENGLISH, "r", ["r\U000e0041"], "Invisible"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_disguised_characters_are_read_as_they_look(text, letters, others, found):
    document = prepare(text.translate(str.maketrans(dict(zip(letters, others, strict=True)))))
    assert document.prose == prepare(text).prose
    (note,) = document.notes
    assert found in note
    assert "at paragraph 1" in note


@pytest.mark.parametrize(
    "sentence",
    [
        "Both TNFα and NF-κB rose by 5 μm, as hν and ρgh predict for α and ν.",
        "The sign said он у нас, which means that he is with us.",
        "Το email και το DVDάκι ήρθαν από την IBM σήμερα το πρωί.",
        "The family 👨\u200d👩\u200d👧 left the ri\xadver at dawn.",
    ],
)
def test_other_alphabets_in_honest_use_stay(sentence):
    document = prepare(sentence)
    assert document.prose == (sentence.replace("\u200d", "").replace("\xad", ""),)
    assert document.notes == ()
