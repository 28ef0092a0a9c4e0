"""Sentences, paragraphs and language, with exact offsets, on clean and on hostile text."""

import textwrap
import unicodedata
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crossdoc
import diarize
from diarize.errors import InputError
from diarize.text.document import prepare
from diarize.text.normalise import normalise
from diarize.text.source import MAX_CHARACTERS

PARAGRAPHS = {
    "en": [
        ["Dr. Watson paid 3.50 for a well-made coffee at the café.", "Was it worth the money?"],
        ["He thought so, e.g. because the room was warm and dry.", "Nobody else did!"],
    ],
    "nl": [
        ["Wij kochten o.a. brood, kaas en één fles melk op de markt.", "Was dat wel genoeg?"],
        ["Volgens dhr. Bommel hadden wij veel meer moeten meenemen.", "Hij had gelijk."],
    ],
    "el": [
        ["Αγοράσαμε π.χ. ψωμί, τυρί και λίγο γάλα από την αγορά.", "Ήταν άραγε αρκετά;"],
        ["Ο κ. Πρόεδρος είπε ότι έπρεπε να πάρουμε περισσότερα.", "Είχε δίκιο."],
    ],
}
FORMS = {
    "clean": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "nfd": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "zero-width spaces": lambda text: text.replace(" ", " \u200b "),
    "wrapped": lambda text: textwrap.fill(text, 30),
}


def plain(language):
    return "\n\n".join(map(" ".join, PARAGRAPHS[language]))


def check_invariants(document):
    text = document.text
    for spans in (document.sentences, document.set_aside):
        assert all(0 <= span.start < span.end <= len(text) for span in spans)
        assert all(first.end <= second.start for first, second in pairwise(spans))
    assert list(document.judged) == sorted(set(document.judged))
    assert len(document.judged) == len(document.prose) == len(document.opens_paragraph)
    for prose in document.prose:
        assert prose == " ".join(prose.split())
        assert any(map(str.isalpha, prose))


@pytest.mark.parametrize("language", PARAGRAPHS)
@pytest.mark.parametrize("form", FORMS)
def test_sentences_have_exact_offsets(language, form):
    saved = [FORMS[form](" ".join(paragraph)) for paragraph in PARAGRAPHS[language]]
    text = "\ufeff \n" + FORMS["crlf" if form == "crlf" else "clean"]("\n\n").join(saved) + " \n\n"
    sentences = [sentence for paragraph in PARAGRAPHS[language] for sentence in paragraph]
    document = prepare(text)
    assert document.language == language
    assert list(document.prose) == sentences
    assert document.opens_paragraph == (True, False, True, False)
    assert document.words == len(plain(language).split())
    for (start, end), sentence in zip(document.sentences, sentences, strict=True):
        covered = text[start:end]
        assert covered == covered.strip()
        assert "".join(normalise(covered).text.split()) == sentence.replace(" ", "")


@pytest.mark.parametrize(
    "title", ["Coffee", "On the price of coffee", "Is Coffee Worth It?", "# Coffee", "COFFEE."]
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("width", [40, 1000])
@pytest.mark.parametrize("opening", ["", "iPhones were banned from the tables of that place. "])
def test_a_title_on_top_changes_nothing(title, gap, width, opening):
    paragraphs = (opening + plain("en")).split("\n\n") * 2
    text = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    bare, titled = prepare(text), prepare(title + gap + text)
    assert (titled.prose, titled.opens_paragraph) == (bare.prose, bare.opens_paragraph)
    assert titled.set_aside == ((0, len(title), "heading"),)


def test_a_title_that_fills_its_line_is_not_wrapped():
    title = "Coffee Prices: Their Causes and Their Cures"
    text = textwrap.fill(plain("en"), 45)
    assert prepare(f"{title}\n{text}").prose == prepare(text).prose


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        (
            "en",
            (
                "Mr. Hall wrote a book.",
                "Antonio liked the story.",
                "Sen. Hall got a car.",
                "Being rich helps.",
            ),
        ),
        (
            "nl",
            (
                "Hij gaf het op.",
                "Antonio wist dat al.",
                "Brussel nam hem bij de hand.",
                "Zo ging het.",
            ),
        ),
    ],
)
def test_plain_words_are_no_abbreviations(language, sentences):
    assert prepare(" ".join(sentences), language=language).prose == sentences


def test_blank_space_at_a_splice_tells_nothing():
    clean = prepare(plain("en"))
    spliced = prepare(plain("en").replace("\n\n", "  \n \n\n     ").replace("? ", "?     "))
    assert (spliced.prose, spliced.opens_paragraph) == (clean.prose, clean.opens_paragraph)


def test_guessed_paragraph_ends_are_noted():
    paragraphs = [textwrap.fill(paragraph, 40) for paragraph in plain("en").split("\n\n") * 4]
    assert "guessed" in prepare("\n".join(paragraphs)).notes[0]
    assert prepare("\n\n".join(paragraphs)).notes == ()
    assert prepare(plain("en").replace("\n\n", "\n")).notes == ()


def test_unpunctuated_text_can_still_be_divided():
    assert [len(prose.split()) for prose in prepare("word " * 200).prose] == [60, 60, 60, 20]


def test_the_language_is_that_of_the_judged_prose():
    quoted = " ".join(PARAGRAPHS["en"][1] * 12)
    text = f'{plain("nl")} Hij schreef daarover: "{quoted}"'
    assert prepare(text).language == "nl"
    assert prepare(text, quotations="keep").language == "en"


@pytest.mark.parametrize(("given", "code"), [("EN-us", "en"), ("gr", "el"), ("Dutch", "nl")])
def test_a_given_language_is_used(given, code):
    assert prepare(plain("en"), language=given).language == code


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": ""}, "empty"),
        ({"text": " \n\u200b"}, "empty"),
        ({"text": "🙂 123"}, "no words"),
        ({"text": b"bytes"}, "must be a string"),
        ({"text": "a" * (MAX_CHARACTERS + 1)}, "limit"),
        ({"language": "not a code"}, "language"),
        ({"language": 3}, "language"),
        ({"quotations": True}, "quotations"),
        ({"template": 3}, "template"),
        ({"prose_only": "no"}, "prose_only"),
        ({"ignore": (0, 4)}, "pairs"),
        ({"ignore": None}, "pairs"),
        ({"ignore": [(0, 1.5)]}, "pairs"),
        ({"ignore": [(0, 1, 2)]}, "pairs"),
        ({"ignore": [(4, 2)]}, "no span"),
        ({"ignore": [(-1, 2)]}, "no span"),
        ({"ignore": [(0, 99)]}, "no span"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        prepare(**{"text": "Some words.", **arguments})


@pytest.mark.parametrize(
    ("piece", "times"),
    [("x", 300_000), (' "a', 3000), (" 'a", 3000), ("(a [", 3000), ("?!", 3000), ("\ud800", 3)],
)
def test_hostile_text_swallows_nothing(piece, times):
    document = prepare(f"It starts well.\n\nThen {piece * times} came.\n\nIt ends well.")
    check_invariants(document)
    assert (document.prose[0], document.prose[-1]) == ("It starts well.", "It ends well.")


PIECES = [
    *"\"'“”()[].,?!;:->|=$`¹ﬁ…⒈\u0301\u200b\ud800\t\r\f",
    *[" ", " ", "\n", "\n\n", "\n    ", "word", " the river rose", "It rained all day. ", "Ή"],
    *["(Author, 2001)", "[1]", "1", "\nReferences\n", "\nNotes\n", "Author, A. (2001). ", "```"],
    '"we are staying here"',
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40), st.booleans(), st.data())
def test_invariants_hold_for_any_text(pieces, prose_only, data):
    text = "".join(pieces) + " end"
    offsets = st.integers(0, len(text))
    ignore = data.draw(st.lists(st.tuples(offsets, offsets).map(sorted), max_size=2))
    options = {"language": "en", "ignore": ignore, "prose_only": prose_only}
    document = prepare(text, **options)
    check_invariants(document)
    assert document == prepare(text, **options)
    aside = {index for start, end, _ in document.set_aside for index in range(start, end)}
    in_sentence = {index for start, end in document.sentences for index in range(start, end)}
    letters = {index for index, sign in enumerate(text) if sign.isalpha()}
    assert letters <= aside | in_sentence
    assert letters & {index for start, end in ignore for index in range(start, end)} <= aside


@pytest.mark.parametrize(
    "call",
    [
        diarize.segment,
        diarize.find_intrusions,
        diarize.find_breaches,
        lambda path: diarize.calibrate([path]),
        lambda path: diarize.segment("Some words.", template=path),
        lambda path: crossdoc.cluster([path, path]),
    ],
)
def test_a_path_in_place_of_a_text_is_pointed_to_read(call):
    with pytest.raises(diarize.InputError, match=r"diarize\.read\('essay.docx'\)"):
        call(Path("essay.docx"))


def test_short_paragraphs_that_end_in_an_ideographic_full_stop_are_no_headings():
    sentence = "昨天晚上河水上涨，把村口的那座老桥冲走了。"
    document = prepare("\n\n".join([sentence * 20, *[sentence * 3] * 6, sentence * 20]))
    assert (document.set_aside, len(document.prose)) == ((), 58)
