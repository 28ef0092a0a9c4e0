"""Word's rarer markup, citation fields, and files under the wrong name."""

import io
import zipfile

import pytest

from diarize.text.document import prepare
from diarize.text.reading import read_bytes
from tests.support.office_files import field, marks, odt, paragraph, run, word, zipped

LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MHT = (
    b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
    b'Content-Type: text/html; charset="utf-8"\nContent-Transfer-Encoding: quoted-printable\n\n'
    b"<p>The caf=C3=A9 flooded.</p>\n--b--\n"
)


def with_link(body, kind, target, content=None):
    package = zipfile.ZipFile(io.BytesIO(word(body)))
    parts = {name: package.read(name) for name in package.namelist()}
    link = f'<Relationship Id="x" Type="{LINKS}/{kind}" Target="{target}"/></Relationships>'
    index = "word/_rels/document.xml.rels"
    parts[index] = parts[index].replace(b"</Relationships>", link.encode())
    return zipped(parts | ({"word/" + target.removeprefix("/word/"): content} if content else {}))


def with_chunk(name, content):
    body = paragraph("Before.") + f'<w:altChunk xmlns:r="{LINKS}" r:id="x"/>' + paragraph("After.")
    return read_bytes(with_link(body, "aFChunk", name, content), "a.docx")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("chunk.xhtml", "<p>The café flooded.</p>".encode()),
        ("/word/afchunk.mht", MHT),
        ("chunk.dat", word(paragraph("The café flooded."))),
        ("chunk.rtf", rb"{\rtf1 The caf\'e9 flooded.}"),
        ("chunk.txt", "The café flooded.".encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_embedded_in_word_is_read_in_its_place(name, content):
    assert with_chunk(name, content) == "Before.\n\nThe café flooded.\n\nAfter."


def test_a_missing_embedded_file_gets_a_note():
    (note,) = with_chunk("chunk.html", None).notes
    assert "embedded" in note


@pytest.mark.parametrize(
    ("kind", "target"), [("image", "../NULL"), ("hyperlink", "#_top"), ("footnotes", "gone.xml")]
)
def test_a_dangling_link_loses_no_text(kind, target):
    assert read_bytes(with_link(paragraph("It rose."), kind, target), "a.docx") == "It rose."


def complex_field(instruction, result=None):
    start = field("begin") + f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return start + (field("separate") + result if result else "") + field("end")


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>', "α"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>', "≥"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', "→"),
        ('<w:r><w:sym w:font="Times New Roman" w:char="2019"/></w:r>', "’"),
        (run("\uf06d", '<w:rFonts w:ascii="Symbol"/>'), "μ"),
        (complex_field('SYMBOL 98 \\f "Symbol"'), "β"),
        ("<w:fldSimple w:instr='SYMBOL 176 \\f \"Symbol\"'/>", "°"),
        (f'<w:fldSimple w:instr="REF a">{run("Table 1")}</w:fldSimple>', "Table 1"),
        (field("begin"), ""),
        (
            "<w:r><mc:AlternateContent><mc:Choice><w:symEx/></mc:Choice><mc:Fallback>"
            "<w:t>😊</w:t></mc:Fallback></mc:AlternateContent></w:r>",
            "😊",
        ),
    ],
)
def test_word_symbols_and_fields(markup, shown):
    text = read_bytes(word(paragraph(run("See ") + markup + run(" here."))), "a.docx")
    assert text == f"See {shown} here."


def cited_in_word(citation):
    return read_bytes(
        word(paragraph(run("Then it rose ") + citation + run(". It fell."))), "a.docx"
    )


def cited_in_odt(citation):
    return read_bytes(odt(f"<text:p>Then it rose {citation}. It fell.</text:p>"), "a.odt")


def control(setting):
    content = f"<w:sdtContent>{run('@')}</w:sdtContent>"
    return f"<w:sdt><w:sdtPr>{setting}</w:sdtPr>{content}</w:sdt>"


def odt_mark(tag, name):
    return f'<text:{tag}-start text:name="{name}"/>@<text:{tag}-end text:name="{name}"/>'


@pytest.mark.parametrize("shown", ["(my uncle, on the phone)", "Vos et al. Rivers 4", "12"])
@pytest.mark.parametrize(
    ("form", "citation"),
    [
        (cited_in_word, complex_field(" ADDIN ZOTERO_ITEM CSL_CITATION {}", run("@"))),
        (cited_in_word, complex_field("ADDIN CSL_CITATION {}", run("@"))),
        (cited_in_word, complex_field("ADDIN EN.CITE " + "x" * 200, run("@"))),
        (cited_in_word, complex_field(" CITATION Vos01 \\l 1033", run("@"))),
        (cited_in_word, f'<w:fldSimple w:instr="ADDIN EN.CITE">{run("@")}</w:fldSimple>'),
        (cited_in_word, control('<w:tag w:val="MENDELEY_CITATION_v3_e30="/>')),
        (cited_in_word, control("<w:citation/>")),
        (
            cited_in_word,
            f'<w:bookmarkStart w:id="1" w:name="ZOTERO_BREF_a"/>{run("@")}'
            '<w:bookmarkEnd w:id="1"/>',
        ),
        (cited_in_odt, odt_mark("reference-mark", "ZOTERO_ITEM CSL_CITATION {} RNDa")),
        (cited_in_odt, odt_mark("bookmark", "Mendeley_Bookmark_a")),
        (cited_in_odt, "<text:bibliography-mark>@</text:bibliography-mark>"),
        (
            lambda rtf: read_bytes(f"{{\\rtf1 Then it rose {rtf}. It fell.}}".encode(), "a.rtf"),
            r"{\field{\*\fldinst {ADDIN EN.}{CITE}}{\fldrslt @}}",
        ),
    ],
    ids=lambda value: "",
)
def test_a_citation_field_is_set_aside_whatever_it_shows(form, citation, shown):
    document = prepare(form(citation.replace("@", shown)))
    assert [(kind, document.text[a:b]) for a, b, kind in document.set_aside] == [
        ("citation", shown)
    ]
    assert document.prose == ("Then it rose.", "It fell.")


def test_endnote_nests_its_data_in_the_instruction():
    start = field("begin") + "<w:r><w:instrText>ADDIN EN.CITE</w:instrText></w:r>"
    citation = start + complex_field("ADDIN EN.CITE.DATA") + field("separate") + run("see Vos")
    assert marks(cited_in_word(citation + field("end"))) == [("citation", "see Vos")]


def test_a_citation_without_an_end_stops_with_its_paragraph():
    start = field("begin") + "<w:r><w:instrText>CITATION a</w:instrText></w:r>" + field("separate")
    text = read_bytes(word(paragraph(start + run("(Vos)")) + paragraph("It rose.")), "a.docx")
    assert marks(text) == [("citation", "(Vos)")]


def test_a_sentence_that_opens_with_a_citation_stays_a_sentence():
    citation = complex_field("ADDIN ZOTERO_ITEM", run("Vos et al. (2001)"))
    body = paragraph(run("It rose. ") + citation + run(" saw the danger early."))
    assert prepare(read_bytes(word(body), "a.docx")).prose == ("It rose.", "Saw the danger early.")


@pytest.mark.parametrize("name", ["a.doc", "a.txt", "a.pdf", "a.odt", "a.docx", "a"])
def test_the_content_gives_the_format_whatever_the_name(name):
    for data in (
        word(paragraph("It rose.")),
        odt("<text:p>It rose.</text:p>"),
        rb"{\rtf1 It rose.}",
        b"<html><p>It rose.",
    ):
        assert read_bytes(data, name) == "It rose."
