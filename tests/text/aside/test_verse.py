"""Verse, whose short lines are no headings."""

import pytest

from diarize.text.document import prepare
from diarize.text.reading import read_bytes
from tests.support.pdf_files import lines, pdf

PROSE = (
    "The river rose slowly through the night, and nobody in the village thought of leaving, since "
    "it had never come further than the mill."
)
STANZAS = {
    "en": "The water came by night\nAnd stood against the door,\nWe watched it by one light\n"
    "Go creeping on the floor.",
    "de": "Das Wasser kam bei Nacht\nUnd stand vor unsrer Tür,\nWir haben lang gewacht\n"
    "Und konnten nichts dafür.",
    "el": "Ήρθε τη νύχτα το νερό\nΚαι στάθηκε στην πόρτα,\nΜε ένα φως μικρό μικρό\n"
    "Το είδαμε στα χόρτα.",
    "es": "El agua vino de noche\nY se paró en el umbral,\nSin ruido ni reproche\n"
    "Nos fue cubriendo el corral.",
    "fr": "L'eau est venue de nuit\nEt s'est tenue au seuil,\nNous l'avons vue sans bruit\n"
    "Monter jusqu'au fauteuil.",
    "nl": "Het water kwam bij nacht\nEn stond voor onze deur,\nWij hielden samen wacht\n"
    "En roken al zijn geur.",
    "pt": "A água veio de noite\nE parou junto ao portão,\nSem vento que nos açoite\n"
    "Foi cobrindo todo o chão.",
    "free": "All night the water\nAnd the sound of the water\nI count the stairs again\n"
    "Where the lamp used to stand",
}


def aside(text, **options):
    return [(text[start:end], kind) for start, end, kind in prepare(text, **options).set_aside]


@pytest.mark.parametrize("stanza", STANZAS.values(), ids=STANZAS)
def test_only_the_titles_of_a_poem_are_headings(stanza):
    text = "\n\n".join(["The Flood", stanza, stanza, "II", stanza, PROSE])
    assert aside(text) == [("The Flood", "heading"), ("II", "heading")]


def test_centred_verse_in_a_pdf_is_judged():
    verse = [line.center(60) for line in STANZAS["en"].split("\n")]
    full = ["The river rose in the night and the people of the lower town"] * 3
    text = read_bytes(pdf(lines(*full, "left.", "", *verse, "", *verse)), "a.pdf")
    assert aside(text) == []


def test_verse_after_a_colon_is_quoted():
    text = f"{PROSE} A song tells of it:\n\n{STANZAS['en']}\n\nThat is all it says.\n\n{PROSE}"
    assert aside(text) == [(STANZAS["en"], "quotation")]
    assert aside(text, quotations="keep") == []


def test_a_list_without_bullets_is_no_verse():
    items = "\n".join(f"Two {thing} for each house" for thing in "abcdefghij")
    assert aside(f"{PROSE}\n\n{items}\n\n{PROSE}") == [(items, "table")]
