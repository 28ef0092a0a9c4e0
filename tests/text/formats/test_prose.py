"""Prose is judged whatever its layout, and an indent needs a lead-in, marks or a source."""

import textwrap

import pytest

from diarize.text.document import prepare
from diarize.text.reading import read_bytes
from tests.support.office_files import marks, odt, paragraph, run, word

OWN = (
    "The river rose in the night and nobody woke. By morning the lower town had lost its bread, "
    "its boots and most of its hens, and the mayor was rowing from door to door."
)
BLOCK = (
    "Water has a long memory for the ground that it once covered, and it returns to that ground "
    "whenever the people who took it grow careless or poor or merely old."
)


def in_word(before, block, after, indent='w:left="720"'):
    body = [*map(paragraph, before), paragraph(block, f"<w:ind {indent}/>"), *map(paragraph, after)]
    return read_bytes(word("".join(body)), "a.docx")


def in_odt(before, block, after, indent="1.27cm"):
    style = (
        '<style:style style:family="paragraph" style:name="P">'
        f'<style:paragraph-properties fo:margin-left="{indent}"/></style:style>'
    )
    above, below = ("".join(f"<text:p>{p}</text:p>" for p in part) for part in (before, after))
    body = f'{above}<text:p text:style-name="P">{block}</text:p>{below}'
    return read_bytes(odt(body, style), "a.odt")


def in_html(before, block, after, indent="margin-left: 40px"):
    parts = [*before, f"<p class=c>{block}</p>", *after]
    return read_bytes(f"<style>.c {{{indent}}}</style><p>{'<p>'.join(parts)}".encode(), "a.html")


def in_rtf(before, block, after):
    body = "\\par\\pard ".join([*before, f"\\li720 {block}", *after])
    return read_bytes(f"{{\\rtf1 {body}}}".encode(), "a.rtf")


def in_markdown(before, block, after):
    return read_bytes("\n\n".join([*before, f"    {block}", *after]).encode(), "a.md")


def in_wrapped_text(before, block, after):
    wrapped = [textwrap.fill(part) for part in (*before, block, *after)]
    wrapped[len(before)] = textwrap.indent(wrapped[len(before)], "    ")
    return "\n\n".join(wrapped)


def judged(text):
    return " ".join(prepare(text, language="en").prose)


@pytest.mark.parametrize("form", [in_word, in_odt, in_html, in_rtf, in_markdown, in_wrapped_text])
@pytest.mark.parametrize(
    ("lead_in", "block", "source", "is_quoted"),
    [
        (OWN, BLOCK, None, False),
        ("Abstract", BLOCK, None, False),
        ("Abstract:", BLOCK, None, False),
        ("Abstract", BLOCK + " (32 words)", None, False),
        (OWN[:-1] + " (Vos, 2001).", BLOCK, None, False),
        (OWN + " The report is blunt about it:", BLOCK, None, True),
        (OWN + " An old dike warden puts it better than I can.", BLOCK, None, True),
        (OWN + " Vos (2001) saw the danger early.", BLOCK, None, True),
        (OWN, BLOCK + " (Vos, 2001, p. 4)", None, True),
        (OWN, BLOCK[:-1] + " [3].", None, True),
        (OWN, f'"{BLOCK}"', None, True),
        (OWN, BLOCK, "(Vos, 2001)", True),
    ],
    ids=lambda value: value[-22:] if isinstance(value, str) else None,
)
def test_an_indented_block(form, lead_in, block, source, is_quoted):
    text = form([OWN, lead_in], block, [*filter(None, [source]), OWN, OWN])
    assert ("long memory" in judged(text)) is not is_quoted


@pytest.mark.parametrize(
    ("form", "indent"),
    [
        *((in_word, f'w:left="{size}"') for size in ("566.93", "0.5in", "1.27cm", "36pt")),
        (in_word, 'w:start="720"'),
        (in_word, 'w:leftChars="400" w:left="0"'),
        *((in_odt, size) for size in ("0.5inch", "12.7mm", "3pc", "4ic")),
        *((in_html, f"margin-left: {size}") for size in ("10%", "6ch", "3rem", "5vw", "1E2PX")),
        *((in_html, rule) for rule in ("margin: 0 4em", "margin: 0 0 0 1cm", "padding-left: 1in")),
        (in_html, "margin-inline-start: 40px"),
    ],
)
def test_an_indent_counts_in_any_unit(form, indent):
    assert marks(form([OWN, "Vos writes:"], BLOCK, [OWN], indent)) == [("quotation", BLOCK)]


def test_prose_under_a_list_item_may_cite_and_may_quote():
    item = paragraph("The money:", '<w:numPr><w:numId w:val="1"/></w:numPr>')
    body = (
        paragraph(OWN * 5) + item + paragraph(OWN[:-1] + " (Vos, 2001).", '<w:ind w:left="720"/>')
    )
    body += paragraph("The warden was blunt:", '<w:ind w:left="720"/>')
    body += paragraph(BLOCK, '<w:ind w:left="1440"/>') + paragraph(OWN, '<w:ind w:left="720"/>')
    assert marks(read_bytes(word(body), "a.docx")) == [("quotation", BLOCK)]


def test_a_footnote_at_its_end_is_the_source_of_a_block():
    block = run(BLOCK) + '<w:r><w:footnoteReference w:id="1"/></w:r>'
    assert marks(in_word([OWN], block, [OWN])) == [("quotation", BLOCK)]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", f"<pre>{textwrap.fill(OWN)}\n\n{textwrap.fill(BLOCK)}</pre>"),
        ("a.html", "".join(f"<p class=MsoBibliography>{part}" for part in (OWN, BLOCK))),
        ("a.html", f"<table><tr><td>Name<td>Ann<tr><td>One<td>{OWN}<tr><td>Two<td>{BLOCK}</table>"),
        ("a.md", f"| Part | Answer |\n|---|---|\n| One | {OWN} |\n| Two | {BLOCK} |"),
        ("a.md", f"\tRivers\n\n\t{OWN.replace('nobody', '*nobody*')}\n\n\t{BLOCK}"),
        ("a.md", f"\t{OWN}\n\t{BLOCK}"),
        ("a.md", textwrap.indent(f"{textwrap.fill(OWN)}\n\n{textwrap.fill(BLOCK)}", "\t\t")),
        ("a.md", f"```\n{OWN}\n\n{BLOCK}\n```"),
        ("a.txt", f"\t{OWN}\n\n\t{BLOCK}"),
        ("a.tex", f"\\begin{{verbatim}}\n{OWN}\n\n{BLOCK}\n\\end{{verbatim}}"),
    ],
    ids=lambda value: value[:12],
)
def test_an_essay_in_another_layout_reads_as_a_plain_one(name, source):
    document, plain = prepare(read_bytes(source.encode(), name)), prepare(f"{OWN}\n\n{BLOCK}")
    assert (document.prose, document.opens_paragraph) == (plain.prose, plain.opens_paragraph)


@pytest.mark.parametrize(
    ("style", "content"),
    [
        ("SourceCode", "# Add up the rain of all days in the week.\ntotal = sum(rain[day])"),
        ("SourceCode", "SELECT name FROM rivers WHERE level is not null and town is not null"),
        (
            "Bibliography",
            "Vos, A. (2001). On the long memory of water for the ground that it once covered, and "
            "on the people who took it. Delta Press.",
        ),
        ("Heading1", "Why did the river rise? And why did nobody wake?"),
    ],
)
def test_what_fits_its_style_stays_marked(style, content):
    text = read_bytes(word(paragraph(content, f'<w:pStyle w:val="{style}"/>')), "a.docx")
    assert [marked for _, marked in marks(text)] == [content]


def test_the_questions_of_a_form_and_the_cells_of_a_report_are_not_judged():
    question = "Tell in your own words what happened to the town in the night of the flood."
    form = f"<table><tr><td>{question}<td>{OWN} {BLOCK}</table>"
    assert marks(read_bytes(form.encode(), "a.html")) == [("table", question)]
    report = f"<p>{OWN * 4}<table><tr><td>Vos<td>{BLOCK}</table>"
    assert marks(read_bytes(report.encode(), "a.html")) == [("table", f"Vos\n\n{BLOCK}")]


def test_a_short_paragraph_goes_with_the_prose_beside_it():
    for source in (
        f"<table><tr><td>One<td><p>{OWN}<p>That was all.</table>",
        f"<p class=MsoBibliography>{OWN}<p class=MsoBibliography>That was all.",
    ):
        assert judged(read_bytes(source.encode(), "a.html")) == f"{OWN} That was all."


def kinds(block):
    text = f"{OWN}\n\n{block}\n\n{OWN}"
    return [(kind, text[start:end]) for start, end, kind in prepare(text, language="en").set_aside]


@pytest.mark.parametrize(
    ("block", "kind"),
    [
        ("Figure 1: The level of the river by month, in metres above the sea.", "caption"),
        ("Fig. 2.1. The old dike. It was raised twice.", "caption"),
        ("Table IV - Cattle lost in each flood.", "caption"),
        ("Afbeelding 3 De dijk bij hoog water.", "caption"),
        ("Σχήμα 1. Η στάθμη του ποταμού ανά μήνα.", "caption"),
        ("Source: the water board's own counts.", "caption"),
        ("https://example.org/rivers", "references"),
        ("Links\nhttps://example.org/a\nwww.example.org/b", None),
        ("1. https://example.org/a.\n2. https://example.org/b.", "references"),
        (
            "Floods: https://example.org/a (accessed 3 May).\nDikes, www.example.org/b.",
            "references",
        ),
        ("Boats\n\nCarts and horses\n\nDry bread", "table"),
    ],
)
def test_other_text_is_set_aside_as_what_it_is(block, kind):
    listed = [("heading", "Links"), ("references", block.removeprefix("Links\n"))]
    assert kinds(block) == ([(kind, block)] if kind else listed)


@pytest.mark.parametrize(
    "prose",
    [
        "Figure 1 shows that the river rose.",
        "Table 2.1 lists the floods, and Table 3 the dikes.",
        "Figures 1 and 2 agree.",
        "The counts are at https://example.org/a.\n\nThe maps are at https://example.org/b.",
    ],
)
def test_prose_about_figures_and_addresses_is_judged(prose):
    assert kinds(prose) == []


def test_line_numbers_in_plain_text():
    essay = "\n\n".join([OWN, BLOCK, OWN, BLOCK])
    lines = "\n\n".join(map(textwrap.fill, essay.split("\n\n"))).splitlines()
    numbered = "\n".join(f"{number:<3}{line}" for number, line in enumerate(lines, 1))
    document = prepare(numbered)
    assert document.prose == prepare(essay).prose
    assert {span.kind for span in document.set_aside} == {"line number"}


def test_a_paragraphs_typed_number_is_left_out_like_an_automatic_one():
    sentence = "The river rose in the night and nobody in the lower town woke."
    tab = "<w:r><w:tab/></w:r>"
    body = paragraph(run("2.") + run("1") + tab + run(sentence))
    body += paragraph(run("4.5") + tab + run("metres")) + paragraph("2.1 " + sentence)
    assert read_bytes(word(body), "a.docx") == f"{sentence}\n\n4.5\tmetres\n\n2.1 {sentence}"


@pytest.mark.parametrize("label", ["Keywords: ", "KEY WORDS. ", "Index Terms—", "Mots-clés : "])
def test_a_list_of_keywords_is_not_judged(label):
    prose = ("The river rose in the night.", "Keywords are chosen by the editor.")
    text = f"{prose[0]}\n\n{label}rivers; floods; local government.\n\n{prose[1]}"
    assert prepare(text, language="en").prose == prose
