"""HTML."""

import re
from typing import NamedTuple

from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.html_properties import Display, WhiteSpace
from inscriptis.model.css import CssParse
from inscriptis.model.html_element import HtmlElement
from lxml import etree

from diarize.errors import InputError
from diarize.text.formats.builder import TextBuilder
from diarize.text.formats.limits import check_markup, count_markup
from diarize.text.formats.plain import decode
from diarize.text.formats.styles import kind_of_cell, kind_of_style, points
from diarize.text.source import SourceText

_BLOCKS = "caption center dd details dl dt form hr section summary table td th tr"
_UNREAD = "annotation annotation-xml button del iframe noscript rp rt select svg template"
_LAYOUTS = {
    **CSS_PROFILES["strict"],
    **dict.fromkeys(_BLOCKS.split(), HtmlElement(display=Display.block)),
    **dict.fromkeys(_UNREAD.split(), HtmlElement(display=Display.none)),
}
_INLINE = HtmlElement(display=Display.inline)
_TAG_KINDS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("blockquote", "q"), "quotation"),
    **dict.fromkeys(("pre", "code", "samp", "kbd"), "code"),
    **dict.fromkeys(("figcaption", "caption"), "caption"),
    "math": "formula",
    "nav": "contents",
    "header": "title page",
    "footer": "page header",
}
# The classes, roles and ids that pandoc, Word, LibreOffice and Markdown renderers write.
_LABEL_KINDS = {
    "footnote": re.compile(
        r"footnotes?|doc-(?:foot|end)notes?|(?:sdfootnote|sdendnote|ftn|edn)\d+"
    ),
    "references": re.compile(r"csl-bib-body|csl-entry|doc-bibliography|bibliography|references"),
    "contents": re.compile(r"toc|doc-toc"),
    "formula": re.compile(r"math|katex|mathjax"),
}
_NOTE_LINK = re.compile(
    r"footnote-(?:ref|back|backref)|doc-(?:noteref|backlink)|sd(?:foot|end)note(?:anc|sym)"
    r"|mso(?:foot|end)notereference|msocomanchor|msocomtxt|msocommentreference"
)
_DECLARATION = re.compile(r"(?<![\w-])([\w-]++)\s*:([^;]*)")


class _Format(NamedTuple):
    kind: str | None = None
    raised: bool = False
    preformatted: bool = False
    indent: float | None = 0
    is_block: bool = False


def _kind(element: etree._Element, labels: list[str]) -> str | None:
    for kind, pattern in _LABEL_KINDS.items():
        if any(map(pattern.fullmatch, labels)):
            return kind
    if element.tag in ("td", "th"):
        return kind_of_cell(element, "table", ("td", "th"))
    # On a wrapper, a class such as "contents" is a page's layout and no paragraph style.
    styles = element.get("class", "").split() if element.tag == "p" else []
    return next(filter(None, map(kind_of_style, styles)), _TAG_KINDS.get(element.tag))


def _format(element: etree._Element, outer: _Format) -> _Format | None:
    """None for what the page does not show as text."""
    labels = " ".join(element.get(name, "") for name in ("class", "role", "id")).lower().split()
    layout = _LAYOUTS.get(element.tag, _INLINE)
    declared = {
        name: value.replace("!important", "").strip()
        for name, value in _DECLARATION.findall(element.get("style", "").lower())
    }
    if declared:
        layout = HtmlElement(display=layout.display, whitespace=layout.whitespace)
        CssParse.attr_white_space(declared.get("white-space", ""), layout)
        if declared.get("display") in ("none", "block", "inline"):
            CssParse.attr_display(declared["display"], layout)
    if (
        layout.display == Display.none
        or element.get("hidden") is not None
        or declared.get("visibility") == "hidden"
        or declared.get("mso-list") == "ignore"
        or any(map(_NOTE_LINK.fullmatch, labels))
    ):
        return None
    is_block = layout.display == Display.block
    indent = outer.indent
    if element.tag in ("li", "dd") or points(declared.get("text-indent")) < 0:
        indent = None
    elif indent is not None and is_block:
        indent += points(declared.get("margin-left"))
    return _Format(
        outer.kind or _kind(element, labels),
        outer.raised or element.tag == "sup" or declared.get("vertical-align") == "super",
        outer.preformatted or layout.whitespace == WhiteSpace.pre,
        indent,
        is_block,
    )


def parse_markup(markup: str) -> SourceText:
    data = markup.encode("utf-8", "replace")
    check_markup(count_markup(data))
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, no_network=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(data, parser) if markup.strip() else None
    if parser.error_log.filter_from_fatals():
        raise InputError("the page is damaged or nested too deeply; print it to PDF in a browser")
    text = TextBuilder()
    if root is None:
        return text.finish()

    def write(piece: str | None, own: _Format) -> None:
        method = text.write if own.preformatted else text.write_collapsed
        method(piece, own.kind, raised=own.raised)

    # inscriptis's own renderer draws bullets and table grids, and keeps no indents.
    open_formats = [_Format()]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        outer = open_formats[-1]
        if event == "end":
            if open_formats.pop().is_block:
                text.end_paragraph(outer.indent)
            write(element.tail, open_formats[-1])
        elif own := _format(element, outer):
            if own.is_block:
                text.end_paragraph(outer.indent)
            open_formats.append(own)
            text.write("\n" if element.tag == "br" else None, own.kind)
            write(element.text, own)
        else:
            walk.skip_subtree()
            open_formats.append(_Format())
    return text.finish()


def parse(data: bytes) -> SourceText:
    return parse_markup(decode(data))
