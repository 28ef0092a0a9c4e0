"""What Word and OpenDocument markup declares."""

import io
import zipfile

import docx
import pytest

from diarize.errors import InputError
from diarize.text.reading import read_bytes
from tests.support.office_files import field, marks, odt, paragraph, run, word, zipped

PROSE = "The river rose in the night and nobody woke. " * 30


def test_word_reads_accepted_changes_and_no_hidden_text():
    body = paragraph(
        run("It ")
        + "<w:del><w:r><w:delText>fell</w:delText></w:r></w:del>"
        + f"<w:ins>{run('rose')}</w:ins><w:moveFrom>{run(' twice')}</w:moveFrom>"
        + run(" secretly", "<w:vanish/>")
        + run(" and", '<w:vanish w:val="0"/>'),
        "<w:rPr><w:del/></w:rPr>",
    ) + paragraph(f"<w:moveTo>{run(' rose again.')}</w:moveTo>")
    assert read_bytes(word(body), "a.docx") == "It rose and rose again."


def test_word_comments_and_headers_are_not_read():
    document, data = docx.Document(), io.BytesIO()
    document.add_comment(document.add_paragraph("It rose.").runs, text="Says who?")
    document.sections[0].header.paragraphs[0].text = "Short title"
    document.save(data)
    assert read_bytes(data.getvalue(), "a.docx") == "It rose."


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Intense Quote", "quotation"),
        ("Citaat", "quotation"),
        ("Έντονο απόσπασμα", "quotation"),
        ("Επικεφαλίδα 2", "heading"),
        ("Kop 1", "heading"),
        ("Subtitle", "title page"),
        ("Bijschrift", "caption"),
        ("EndNote Bibliography", "references"),
        ("toc 3", "contents"),
        ("Body Text", None),
    ],
)
def test_styles_count_by_their_names_and_are_inherited(name, kind):
    in_word = word(
        paragraph("Some words", '<w:pStyle w:val="b"/>'),
        f'<w:style w:styleId="a"><w:name w:val="{name}"/></w:style>'
        '<w:style w:styleId="b"><w:name w:val="Mine"/><w:basedOn w:val="a"/></w:style>',
    )
    in_odt = odt(
        '<text:p text:style-name="P1">Some words</text:p>',
        f'<style:style style:family="paragraph" style:name="{name.replace(" ", "_20_")}"/>'
        '<style:style style:family="paragraph" style:name="P1" '
        f'style:parent-style-name="{name.replace(" ", "_20_")}"/>',
    )
    expected = [(kind, "Some words")] if kind else []
    assert marks(read_bytes(in_word, "a.docx")) == marks(read_bytes(in_odt, "a.odt")) == expected


def test_a_style_that_is_used_but_not_defined_counts_by_its_name():
    in_word = read_bytes(word(paragraph("Map", '<w:pStyle w:val="TableCaption"/>')), "a.docx")
    in_odt = read_bytes(odt('<text:p text:style-name="TableCaption">Map</text:p>'), "a.odt")
    assert marks(in_word) == marks(in_odt) == [("caption", "Map")]


def test_prose_in_a_heading_style_or_a_circular_style_is_prose():
    circular = '<w:style w:styleId="a"><w:basedOn w:val="a"/></w:style>'
    body = paragraph(PROSE, '<w:pStyle w:val="Heading1"/>') + paragraph(
        "B", '<w:pStyle w:val="a"/>'
    )
    assert read_bytes(word(body, circular), "a.docx").marked == ()


def test_a_list_is_no_quotation_even_after_a_colon():
    listed = paragraph("An item.", '<w:numPr><w:numId w:val="1"/></w:numPr><w:ind w:left="720"/>')
    assert read_bytes(word(paragraph(PROSE + "We took:") + listed), "a.docx").marked == ()


def test_a_table_is_marked_unless_it_frames_prose():
    def table(*cells):
        row = "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in cells)
        return read_bytes(word(f"<w:tbl><w:tr>{row}</w:tr></w:tbl>"), "a.docx")

    assert marks(table("Year", "1953")) == [("table", "Year\n\n1953")]
    assert marks(table("A short essay.")) == []
    assert marks(table("Answer", PROSE)) == [("table", "Answer")]


def test_word_fields_show_their_result_and_mark_contents():
    start = field("begin") + "<w:r><w:instrText> TOC \\o</w:instrText></w:r>" + field("separate")
    body = (
        paragraph(start + run("One 1")) + paragraph(run("Two 2") + field("end")) + paragraph("Go.")
    )
    text = read_bytes(word(body), "a.docx")
    assert text == "One 1\n\nTwo 2\n\nGo."
    assert marks(text) == [("contents", "One 1\n\nTwo 2")]


def test_word_formulas_typed_note_marks_and_text_boxes():
    raised = '<w:vertAlign w:val="superscript"/>'
    box = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    body = paragraph(
        run("The 19") + run("th", raised) + run(" flood") + run("12", raised)
        + f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}"
        "</mc:Fallback></mc:AlternateContent></w:r>"
        + run(" took 9 km") + run("2", raised) + run(", as ")
        + "<m:oMath><m:r><m:t>a=b</m:t></m:r></m:oMath>" + run(" says.")
    )  # fmt: skip
    text = read_bytes(word(body), "a.docx")
    assert text == "The 19th flood took 9 km2, as a=b says.\n\nBoxed."
    assert marks(text) == [("formula", "a=b")]


def test_odt_reads_accepted_changes_and_no_comments_or_hidden_text():
    body = (
        '<text:tracked-changes><text:changed-region text:id="c"><text:deletion><text:p>fell'
        "</text:p></text:deletion></text:changed-region></text:tracked-changes>"
        '<text:p>It<text:s/><text:change-start text:change-id="c"/>fell'
        '<text:change-end text:change-id="c"/><text:change-start text:change-id="new"/>rose'
        '<text:change-end text:change-id="new"/><office:annotation><text:p>Says who?</text:p>'
        '</office:annotation><text:span text:style-name="T"> secretly</text:span>'
        "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>A note."
        "</text:p></text:note-body></text:note>\n   again.</text:p>"
        '<text:section text:display="none"><text:p>Unseen.</text:p></text:section>'
    )
    hidden = (
        '<style:style style:family="text" style:name="T">'
        '<style:text-properties text:display="none"/></style:style>'
    )
    text = read_bytes(odt(body, hidden), "a.odt")
    assert text == "It rose again.\n\nA note."
    assert marks(text) == [("footnote", "A note.")]


def repeated_cells(content, times):
    return odt(
        f'<table:table><table:table-row table:number-rows-repeated="{times}">'
        f'<table:table-cell table:number-columns-repeated="{times}"><text:p>{content}</text:p>'
        "</table:table-cell></table:table-row></table:table><text:p>End.</text:p>"
    )


def test_odt_repeat_counts_are_followed_up_to_the_limit():
    assert read_bytes(repeated_cells("x", 2), "a.odt").split() == ["x"] * 4 + ["End."]
    assert read_bytes(repeated_cells("", 10**9), "a.odt") == "End."
    spaces = odt('<text:p>a<text:s text:c="99999999999"/>b</text:p>')
    for data in (repeated_cells("x", 10**5), spaces):
        with pytest.raises(InputError, match="10,000,000 characters"):
            read_bytes(data, "a.odt")


def test_an_external_entity_is_not_followed(tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("another file")
    prolog = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    assert read_bytes(odt("<text:p>It &e;rose.</text:p>", prolog=prolog), "a.odt") == "It rose."


@pytest.mark.parametrize("honest", [True, False])
def test_a_package_that_unpacks_past_the_limit_is_refused_whatever_size_it_states(honest):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        with package.open("word/document.xml", "w") as part:
            for _ in range(201):
                part.write(b" " * 10**6)
        if not honest:
            package.filelist[0].file_size = 100
    with pytest.raises(InputError, match="200 MB"):
        read_bytes(data.getvalue(), "a.docx")


def test_one_enormous_paragraph_is_over_a_limit_and_not_damaged():
    data = zipfile.ZipFile(io.BytesIO(word(paragraph("@@"))))
    parts = {name: data.read(name) for name in data.namelist()}
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"@@", b"a" * 11_000_000)
    with pytest.raises(InputError, match="over the limit"):
        read_bytes(zipped(parts), "a.docx")


def test_more_tags_than_memory_holds_are_refused():
    with pytest.raises(InputError, match="5,000,000 tags"):
        read_bytes(zipped({"word/document.xml": "<a/>" * 5_000_001}), "a.docx")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", word(""), "holds no text"),
        ("a.odt", odt("<text:p/>"), "holds no text"),
        ("a.docx", word(paragraph("It rose."))[:-500], "damaged"),
        ("a.odt", odt("<text:p>"), "damaged"),
        ("a.odt", odt("<text:span>" * 5000), "nested too deeply"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "encrypted"),
        ("a.pages", zipped({"Index/Document.iwa": ""}), "Pages.*export"),
        ("a.docx", zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}), "spreadsheets"),
        ("a.docx", zipped({"essay.txt": "It rose."}), "unpack it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_package_names_its_cause(name, data, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(data, name)
