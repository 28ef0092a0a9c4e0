"""PDFs drawn line by line, for layouts and faults that a word processor will not make to order."""

import subprocess
import sys
import zlib

import pytest

from diarize.errors import InputError
from diarize.text.document import prepare
from diarize.text.formats.pdf.paragraphs import Hyphenation
from diarize.text.reading import read_bytes
from tests.support.office_files import marks
from tests.support.pdf_files import FULL, PARAGRAPH, lines, pdf


def test_a_paragraph_runs_over_its_footnote_a_page_number_and_a_header():
    header = lines("On rivers", y=750)
    first = header + lines(*FULL[:2]) + lines("1", x=504, y=630, size=8)
    first += lines("1 See the tax rolls.", y=100, size=9) + lines("- 1 -", x=290, y=40)
    second = header + lines(FULL[2], "to come.", "", "It came.") + lines("- 2 -", x=290, y=40)
    text = read_bytes(pdf(first, second), "a.pdf")
    assert text == f"{PARAGRAPH}\n\nSee the tax rolls.\n\nIt came."
    assert marks(text) == [("footnote", "See the tax rolls.")]
    assert text.page_starts == (0, text.index(FULL[2]))


def test_a_blank_page_keeps_its_number():
    text = read_bytes(pdf(lines(*FULL, "to come."), b"", lines("Three.")), "a.pdf")
    assert text.page_starts == (0, text.index("Three."), text.index("Three."))


def test_double_spacing_with_a_block_quotation_as_deep_as_the_first_line_indent():
    opening = "     The river rose in the night and the folk of the low town"
    own = [opening, *FULL[1:], "to come, as Vos writes."]
    quoted = [
        "     Water has a long memory for the ground that it had once,",
        "     and it returns to that ground whenever folk grow lazier.",
    ]
    text = read_bytes(pdf(lines(*own, *quoted, *own, *own, leading=28)), "a.pdf")
    paragraph, quotation = (" ".join(map(str.strip, group)) for group in (own, quoted))
    assert text.split("\n\n") == [paragraph, quotation, paragraph, paragraph]
    assert marks(text) == [("quotation", quotation)]


def test_hanging_entries_stay_whole_and_are_no_quotations():
    entry = ["Darwin, C. 1859. On the origin of species by natural choice.", "     London: Murray."]
    text = read_bytes(pdf(lines(*FULL, "to come.", *entry, *entry)), "a.pdf")
    assert text.split("\n\n") == [PARAGRAPH, *[f"{entry[0]} London: Murray."] * 2]
    assert text.marked == ()


@pytest.mark.parametrize("size", [10, 14])
def test_prose_pasted_in_another_size_is_still_prose(size):
    own = lines(*FULL, "to come.", "", *FULL, "to come.")
    pasted = lines("The text that somebody pasted in keeps its size of", "type.", y=100, size=size)
    text = read_bytes(pdf(own + pasted), "a.pdf")
    assert text.endswith("to come.\n\nThe text that somebody pasted in keeps its size of type.")
    assert text.marked == ()


def test_list_labels_are_left_out():
    items = b"".join(
        lines(label, x=90, y=y) + lines(item, x=115, y=y)
        for label, item, y in [("1.", "bring the cattle", 570), ("2.", "bring the boat", 556)]
    )
    text = read_bytes(pdf(lines(*FULL, "to come.") + items), "a.pdf")
    assert (text, text.marked) == (f"{PARAGRAPH}\n\nbring the cattle\n\nbring the boat", ())


def test_a_drawn_bullet_makes_a_list_item_and_no_quotation():
    item = b"90 562 4 4 re f " + lines(FULL[0][:55], "and more", x=102, y=560)
    text = read_bytes(pdf(lines(*FULL, "to come.") + item), "a.pdf")
    assert (text, text.marked) == (f"{PARAGRAPH}\n\n{FULL[0][:55]} and more", ())


def test_ligatures_loose_accents_and_watermarks():
    line = b"BT /F 12 Tf 72 700 Td [(\\001nanci\\002) 600 (ele)] TJ ET "
    watermark = b"BT /F 60 Tf 0.7 0.7 -0.7 0.7 200 300 Tm (DRAFT) Tj ET"
    assert read_bytes(pdf(line + watermark), "a.pdf") == "financiële"


@pytest.mark.parametrize("matrix", [b"0 1 -1 0 700 0", b"-1 0 0 -1 612 792", b"0 -1 1 0 -100 700"])
def test_a_turned_page_reads_as_an_upright_one(matrix):
    turned = matrix + b" cm " + lines(*FULL[1:], "to come.")
    assert read_bytes(pdf(lines(FULL[0]), turned), "a.pdf") == PARAGRAPH


@pytest.mark.parametrize(
    ("drawn", "word"),
    [
        (b"[(a) 580 (a) (l) 580 (l) (l) 580 (l)] TJ", "all"),
        (b"(all) Tj 0.3 0.2 Td (all) Tj", "all"),
        (b"[(e) 600 (\\002) (en)] TJ", "ëen"),
        (b"[(een) 1200 (\\002)] TJ", "eën"),
        (b"[(x^y)] TJ", "x^y"),
        (b"[(a) -600 (d) 1200 (n)] TJ", "and"),
        (b"(all) Tj 1 g -0.3 0.3 Td (all) Tj", "all"),
        (b"(o) Tj /Span <</ActualText <FEFFFB03>>> BDC (\\003) Tj EMC (ce) Tj", "office"),
        (b"(o\\036ce) Tj", "office"),
    ],
)
def test_letters_that_are_drawn_twice_in_parts_or_as_one(drawn, word):
    assert read_bytes(pdf(b"BT /F 12 Tf 72 700 Td " + drawn + b" ET"), "a.pdf") == word


@pytest.mark.parametrize("is_first", [True, False])
def test_a_drop_capital_joins_its_word_whenever_it_is_drawn(is_first):
    capital = lines("T", y=626, size=30)
    rest = lines(FULL[0][1:], FULL[1], x=91) + lines(FULL[2], "to come.", y=612)
    assert read_bytes(pdf(capital + rest if is_first else rest + capital), "a.pdf") == PARAGRAPH


def test_a_drop_capital_may_be_a_word():
    page = lines("A", y=626, size=30) + lines(FULL[0][4:], FULL[1], x=91)
    page += lines(FULL[2], "on the river.", y=612)
    assert read_bytes(pdf(page), "a.pdf").startswith("A river rose")


@pytest.mark.parametrize(("x", "step"), [(52, 1), (20, 1), (520, 1), (52, 2)])
def test_line_numbers_are_left_out(x, step):
    def page(texts, first):
        return b"".join(
            lines(str(n) * (n % step == 0), x=x, y=y, size=9) + lines(text, y=y)
            for n, text in enumerate(texts, first)
            for y in [640 - 14 * (n - first)]
        )

    own = [*FULL, "to come."]
    text = read_bytes(pdf(page(own + FULL, 1), page(own[3:], 8)), "a.pdf")
    assert text == f"{PARAGRAPH}\n\n{PARAGRAPH}"


def test_a_table_keeps_a_column_that_counts_up():
    rows = b"".join(
        lines(str(n), y=570 - 14 * n) + lines("wet", x=200, y=570 - 14 * n) for n in (1, 2, 3)
    )
    text = read_bytes(pdf(lines(*FULL, "to come.") + rows), "a.pdf")
    assert marks(text) == [("table", "1\n\nwet\n\n2\n\nwet\n\n3\n\nwet")]


def test_a_caption_inside_a_sentence_leaves_it_whole():
    caption = "Figure 1: The church at high water"
    second = lines(caption, y=500) + lines(FULL[2], "to come.", y=460)
    text = read_bytes(pdf(lines(*FULL[:2]), second), "a.pdf")
    assert marks(text) == [("caption", caption)]
    assert prepare(text).prose == (PARAGRAPH,)


@pytest.mark.parametrize(
    ("mark", "note"),
    [
        ("1", lines("1 See the tax rolls.", y=80, size=9)),
        ("1", lines("1 See the tax rolls.", y=102)),
        ("1", b"72 95 144 .5 re f " + lines("1. See the tax rolls.", y=80)),
        ("[1]", lines("[1] See the tax rolls.", y=80, size=10)),
        ("1", lines("1 See the", "tax rolls.", y=64, size=9, leading=11)),
        ("", lines("1 See the tax rolls.", y=80, size=9)),
    ],
    ids=["small", "full page", "ruled", "brackets", "narrow margin", "no mark"],
)
def test_a_note_whose_marks_are_not_raised(mark, note):
    first = lines(*FULL, "to come." + mark, "", *FULL[:2], y=200) + note
    text = read_bytes(pdf(first, lines(FULL[2], "to come.")), "a.pdf")
    assert prepare(text).prose == (PARAGRAPH, PARAGRAPH)
    assert {kind for kind, _ in marks(text)} == {"footnote"}


def test_a_numbered_heading_near_the_foot_is_no_note():
    body = lines(*FULL, "to come.2", y=300) + lines("2 The boat", "", *FULL, "to come.", y=200)
    assert "footnote" not in dict(marks(read_bytes(pdf(body), "a.pdf")))


@pytest.mark.parametrize(
    ("head", "tail", "splits"),
    [
        ("govern", "ment", True),
        ("unheard", "able", True),
        ("long", "term", False),
        ("self", "evident", False),
        ("Anglo", "Saxon", False),
        ("e", "mail", False),
        ("river", "bank", False),
        ("1939", "1945", False),
    ],
)
def test_hyphens_in_a_document_that_splits_words(head, tail, splits):
    pair = f"it is {head}-", f"{tail} now"
    others = ["a long-term government of the river and its bank, a gov-", "ernment, a riv-", "er"]
    assert Hyphenation([*others, *pair]).splits_word(*pair) is splits


def test_a_document_that_splits_no_words_keeps_every_hyphen():
    pair = "it is a flood-", "prone town"
    assert not Hyphenation([*FULL, *pair]).splits_word(*pair)
    assert not Hyphenation(["a flood in a floodprone town", *pair]).splits_word(*pair)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf(b"/Picture Do", b"/Picture Do " + lines("Scanned with an app")), "scanned.*OCR"),
        (pdf(b""), "holds no text"),
        (pdf(lines(*FULL), lines(*FULL))[:-400], "damaged"),
        (pdf(b"not deflated", entries=b"/Filter/FlateDecode"), "damaged"),
        (pdf(lines("\\003\\004\\005")), "fonts do not say"),
        (pdf(b"/Form Do " * 1001, form=lines("a" * 10_000)), "10,000,000 characters"),
        (pdf(b"/Form Do " * 20_001, form=b" " * 10_000), "200 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_pdf_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(data, "a.pdf")


def test_a_stream_that_unpacks_past_the_limit_is_refused_through_a_chain_of_filters():
    deflater = zlib.compressobj(1)
    packed = b"".join(deflater.compress(b" " * 10**6) for _ in range(201)) + deflater.flush()
    data = pdf(zlib.compress(packed), entries=b"/Filter[/FlateDecode/FlateDecode]")
    with pytest.raises(InputError, match="200 MB"):
        read_bytes(data, "a.pdf")


def test_library_warnings_stay_off_stderr(tmp_path):
    path = tmp_path / "a.pdf"
    path.write_bytes(pdf(b"/Odd Tc " + lines("It rose.")))
    script = "import sys; from diarize.text.reading import read; print(read(sys.argv[1]))"
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("It rose.\n", "")


LISTING = [
    "# Add up the rain of all the days in the week",
    "total = 0",
    "for day in week:",
    "    total += rain[day]  # in millimetres",
    "print\\(total\\)",
]


def test_a_listing_in_the_type_of_the_prose_is_code():
    page = lines(*FULL, "to come.", "", *LISTING, "", *FULL, "to come.")
    document = prepare(read_bytes(pdf(page), "a.pdf"))
    assert document.prose == (PARAGRAPH, PARAGRAPH)


def test_typed_prose_with_signs_is_no_listing():
    typed = [
        "The level rose by a metre in the first night (n = 12) and it",
        "rose by half as much in the second night (n = 9), and so the",
        "gauge(s) at the lower bridge stood under water for some days",
    ]
    assert read_bytes(pdf(lines(*typed, *FULL, "to come.")), "a.pdf").marked == ()


@pytest.mark.parametrize(
    ("note", "size", "rule"),
    [
        ("The rolls are kept in the town hall.", 9, b"72 115 140 0.5 re f "),
        ("A. Vos, The Low Town, Leeds, 1997.", 9, b""),
        ("See Vos, p. 12.", 12, b"72 115 140 0.5 re f "),
    ],
)
def test_a_note_at_the_foot_needs_no_mark(note, size, rule):
    first = lines(*FULL, "to come.", *FULL[:2]) + rule + lines(note, y=100, size=size)
    text = read_bytes(pdf(first, lines(FULL[2], "to come.")), "a.pdf")
    assert text == f"{PARAGRAPH}\n\n{PARAGRAPH}\n\n{note}"
    assert marks(text) == [("footnote", note)]
