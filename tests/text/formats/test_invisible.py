"""The text is read as it looks, and a note says what else was found and where."""

import pytest

from diarize.errors import InputError
from diarize.text.document import prepare
from diarize.text.reading import read_bytes
from tests.support.office_files import odt, paragraph, run, word
from tests.support.pdf_files import FULL, PARAGRAPH, lines, pdf


def in_word(properties, styles=""):
    body = paragraph("First.") + paragraph(
        run("It rose ") + run("very ", properties) + run("high.")
    )
    return read_bytes(word(body, styles), "a.docx")


def in_odt(properties):
    body = '<text:p>First.</text:p><text:p>It rose <text:span text:style-name="T">very </text:span>'
    style = f'<style:style style:family="text" style:name="T"><style:text-properties {properties}/>'
    return read_bytes(odt(body + "high.</text:p>", style + "</style:style>"), "a.odt")


def in_html(rule):
    source = f"<style>p > .a {{{rule}}}</style><p>First.<p>It rose <b class=a>very </b>high."
    return read_bytes(source.encode(), "a.html")


def in_markdown(tag):
    return read_bytes(f"First.\n\nIt rose <font {tag}>very </font>high.".encode(), "a.md")


def in_rtf(controls):
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}"
    source = rf"{{\rtf1{colours}First.\par It rose {{{controls} very }}high.}}"
    return read_bytes(source.encode(), "a.rtf")


def in_latex(command):
    return read_bytes(f"First.\n\nIt rose {command}very }}high.".encode(), "a.tex")


@pytest.mark.parametrize(
    ("form", "setting", "found"),
    [
        (in_word, '<w:color w:val="FDFDFD"/>', "white"),
        (in_word, '<w:color w:val="000000"/><w:highlight w:val="black"/>', "background"),
        (in_word, '<w:sz w:val="2"/>', "tiny"),
        (in_word, '<w:w w:val="1"/>', "tiny"),
        (in_word, "<w:vanish/>", "hidden"),
        (in_odt, 'fo:color="#ffffff"', "white"),
        (in_odt, 'fo:font-size="2pt"', "tiny"),
        (in_odt, 'fo:font-size="10%"', "tiny"),
        (in_html, "color: #FFF", "white"),
        (in_html, "color: rgb(0, 0, 128); background: navy", "background"),
        (in_html, "font-size: 0", "tiny"),
        (in_html, "font: 1px serif", "tiny"),
        (in_html, "opacity: 0", "hidden"),
        (in_html, "color: transparent", "hidden"),
        (in_html, "display: none", "hidden"),
        (in_html, "position: absolute; left: -9999px", "hidden"),
        (in_markdown, "color=white", "white"),
        (in_rtf, r"\cf1", "white"),
        (in_rtf, r"\fs2", "tiny"),
        (in_rtf, r"\v", "hidden"),
        (in_latex, r"\textcolor{white}{", "white"),
        (in_latex, r"{\color[RGB]{255,255,255}", "white"),
        (in_latex, r"{\fontsize{1}{1}\selectfont ", "tiny"),
        (in_latex, r"\phantom{", "hidden"),
    ],
)
def test_invisible_text_is_left_out_with_a_note(form, setting, found):
    text = form(setting)
    assert text == "First.\n\nIt rose high."
    (note,) = prepare(text, language="en").notes
    assert found in note
    assert note.endswith("4 characters at paragraph 2.")


@pytest.mark.parametrize(
    ("form", "setting"),
    [
        (in_word, '<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="1F3864"/>'),
        (in_word, '<w:color w:val="FFFFFF"/><w:highlight w:val="red"/>'),
        (in_word, '<w:color w:val="BFBFBF"/><w:sz w:val="12"/>'),
        (in_word, '<w:color w:val="auto"/><w:shd w:val="clear" w:fill="000000"/>'),
        (in_odt, 'fo:color="#ffffff" fo:background-color="#000080"'),
        (in_html, "color: white; background: url(night.png)"),
        (in_html, "font: bold 1em/0 serif"),
        (in_html, "font-size: calc(2px + 1vw)"),
        (in_html, "font-size: 2vh"),
        (in_rtf, r"\cf1\highlight2"),
        (in_latex, r"\colorbox{blue}{\color{white}"),
    ],
)
def test_text_that_shows_is_read(form, setting):
    text = form(setting)
    assert (text, text.notes) == ("First.\n\nIt rose very high.", ())


def test_white_by_a_style_and_white_in_a_shaded_cell():
    style = '<w:style w:styleId="a"><w:rPr><w:color w:val="FFFFFF"/></w:rPr></w:style>'
    assert "very" not in in_word('<w:rStyle w:val="a"/>', style)
    shade, content = '<w:shd w:fill="000000"/>', paragraph(run("Year", '<w:rStyle w:val="a"/>'))
    table = f"<w:tbl><w:tr><w:tc><w:tcPr>{shade}</w:tcPr>{content}</w:tc></w:tr></w:tbl>"
    assert read_bytes(word(table, style), "a.docx") == "Year"


def test_white_letters_between_words_look_like_spaces():
    white = run("x", '<w:color w:val="FFFFFF"/>')
    body = paragraph(white.join(map(run, ["It", "rose", "high", "."])))
    assert read_bytes(word(body), "a.docx") == "It rose high."


def test_a_file_with_nothing_to_see_is_refused_with_that_cause():
    for name, data in (("a.html", b"<p hidden>Words"), ("a.pdf", pdf(b"1 g " + lines(*FULL)))):
        with pytest.raises(InputError, match=r"no text to judge.*cannot be seen"):
            read_bytes(data, name)


@pytest.mark.parametrize(
    ("invisible", "found"),
    [
        (b"1 g " + lines("Filler.", y=300), "white"),
        (b"0 0 0 0 k " + lines("Filler.", y=300), "white"),
        (b"1 g 0 0 612 400 re f " + lines("Filler.", y=300), "white"),
        (b"3 Tr " + lines("Filler.", y=300), "hidden"),
        (b"/Clear gs " + lines("Filler.", y=300), "hidden"),
        (lines("Filler.", y=-50), "hidden"),
        (lines("Filler.", y=300, size=1), "tiny"),
        (lines("Filler.", y=300) + b"1 g 70 295 200 20 re f", "covered"),
        (lines("Filler.", y=300) + b"0 0 612 792 re W n 0 250 m 600 250 l 90 400 l f*", "covered"),
        (b"0 0 0.5 rg 70 295 200 20 re f " + lines("Filler.", y=300), "colour of its background"),
        (b"0 0 612 400 re f 1 g 70 295 200 20 re f " + lines("Filler.", y=300), "white"),
    ],
)
def test_invisible_text_in_a_pdf(invisible, found):
    text = read_bytes(pdf(lines(*FULL), b"q " + invisible + b" Q " + lines("to come.")), "a.pdf")
    assert text == PARAGRAPH
    (note,) = text.notes
    assert found in note
    assert note.endswith("7 characters at page 2.")


@pytest.mark.parametrize(
    "content",
    [
        b"0 0 0.5 rg 0 500 612 200 re f 1 g ",
        b"q 612 0 0 792 0 0 cm /Picture Do Q 3 Tr ",
    ],
    ids=["white on blue", "a scan with OCR"],
)
def test_pdf_text_that_shows_is_read(content):
    text = read_bytes(pdf(content + lines(*FULL, "to come.", "", *FULL, *FULL)), "a.pdf")
    assert text.startswith(PARAGRAPH)
    assert text.notes == ()


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(b"/Half gs 1 1 0 rg 0 0 612 792 re f", id="translucent"),
        pytest.param(b"/Marker gs 1 1 0 rg 0 0 612 792 re f", id="highlighter"),
        pytest.param(b"/Half gs /Form Do", id="translucent form"),
        pytest.param(b"0 0 50 50 re W n 0 0 612 792 re f", id="clipped"),
        pytest.param(b"0 0 612 792 re 20 20 572 752 re f*", id="frame"),
        pytest.param(b"0 792 m 612 792 l 612 0 l 600 0 l 600 780 l 0 780 l f", id="concave"),
        pytest.param(b"0 0 612 792 re S", id="outline"),
        pytest.param(b"72 643 400 1.5 re f", id="struck through"),
        pytest.param(b"1 g 0 0 612 792 re f 0 g " + lines(*FULL, "to come."), id="redrawn"),
    ],
)
def test_a_shape_that_leaves_pdf_text_visible_loses_none(after):
    content = lines(*FULL, "to come.") + after
    text = read_bytes(pdf(content, form=b"/Solid gs 1 g 0 0 612 792 re f"), "a.pdf")
    assert (text, text.notes) == (PARAGRAPH, ())


@pytest.mark.parametrize(
    "before",
    [b"0 0 612 792 re f 1 g 50 500 500 200 re f 0 g ", b"1 g /Form Do 0 g "],
    ids=["a light panel on black", "a form in an inherited colour"],
)
def test_pdf_text_is_compared_with_the_shape_directly_behind_it(before):
    text = read_bytes(pdf(before + lines(*FULL, "to come."), form=b"0 0 612 792 re f"), "a.pdf")
    assert (text, text.notes) == (PARAGRAPH, ())


def test_a_note_names_each_page_that_is_a_picture():
    typed, scan = lines(*FULL, "to come."), b"q 500 0 0 700 50 50 cm /Picture Do Q "
    logo = b"q 50 0 0 50 50 700 cm /Picture Do Q "
    text = read_bytes(pdf(logo + typed, scan, b"", typed, scan + lines("5", y=30)), "a.pdf")
    (note,) = text.notes
    assert "on page 2 and page 5." in note
