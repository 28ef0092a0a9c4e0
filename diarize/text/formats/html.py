"""HTML pages, read element by element."""

import re
from typing import NamedTuple

from lxml import etree
from w3lib.encoding import html_to_unicode

from diarize.errors import InputError
from diarize.text.formats import css
from diarize.text.formats.common.builder import Appearance, TextBuilder
from diarize.text.formats.common.styles import kind_of_cell, kind_of_style, points
from diarize.text.formats.common.visibility import WHITE, Colour, why_invisible
from diarize.text.formats.limits import check_markup, count_markup
from diarize.text.formats.plain import NOT_TEXT, check_decoded
from diarize.text.source import SourceText

_PREFORMATTED = frozenset(("pre", "xmp", "listing", "plaintext"))
_BLOCKS = (
    "address article aside blockquote caption center dd details div dl dt figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hgroup hr layer li main nav ol p section summary table td th tr "
    "ul"
)
_UNREAD = (
    "annotation annotation-xml button del head iframe link meta noscript rp rt script select style "
    "svg template title"
)
# The CSS `display` of each tag that is not inline.
_DISPLAYS = {
    **dict.fromkeys((*_BLOCKS.split(), *_PREFORMATTED), "block"),
    **dict.fromkeys(_UNREAD.split(), "none"),
}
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
_CITATION = re.compile(r"citation|doc-biblioref")
_BLANK_LINE = re.compile(r"\r?\n[ \t]*\r?\n")


class _HtmlFormat(NamedTuple):
    kind: str | None = None
    raised: bool = False
    cited: bool = False
    preformatted: bool = False
    indent: float | None = 0
    is_item: bool = False
    is_block: bool = False
    hidden: bool = False
    size: float = 12
    colour: Colour | None = None
    background: Colour | None = WHITE

    @property
    def appearance(self) -> Appearance:
        invisible = why_invisible(self.hidden, self.size, self.colour, self.background)
        return Appearance(self.kind, self.raised, self.cited, invisible)


def _kind(element: etree._Element, labels: list[str]) -> str | None:
    for kind, pattern in _LABEL_KINDS.items():
        if any(map(pattern.fullmatch, labels)):
            return kind
    if element.tag in ("td", "th"):
        return kind_of_cell(element, "table", ("td", "th"))
    # On a wrapper, a class such as "contents" is a page's layout and no paragraph style.
    styles = element.get("class", "").split() if element.tag == "p" else []
    return next(filter(None, map(kind_of_style, styles)), _TAG_KINDS.get(element.tag))


def _format(
    element: etree._Element, declared: css.Declared, outer: _HtmlFormat
) -> _HtmlFormat | None:
    """An element's format, or None if it holds no text of the page, as a script does not."""
    labels = " ".join(element.get(name, "") for name in ("class", "role", "id")).lower().split()
    display = _DISPLAYS.get(element.tag, "inline")
    if (
        display == "none"
        or declared.get("mso-list") == "ignore"
        or any(map(_NOTE_LINK.fullmatch, labels))
    ):
        return None
    if declared.get("display") in ("none", "block", "inline"):
        display = declared["display"]
    white_space = declared.get("white-space", "pre" if element.tag in _PREFORMATTED else "normal")
    is_block = display == "block"
    indent = outer.indent
    if points(declared.get("text-indent")) < 0:
        indent = None
    elif indent is not None and is_block:
        indent += points(declared.get("margin-left")) + points(declared.get("padding-left"))
    is_hidden = display == "none" or element.get("hidden") is not None
    return _HtmlFormat(
        outer.kind or _kind(element, labels),
        outer.raised or element.tag == "sup" or declared.get("vertical-align") == "super",
        outer.cited or (element.tag in ("span", "a") and any(map(_CITATION.fullmatch, labels))),
        outer.preformatted or white_space in ("pre", "pre-line", "pre-wrap"),
        indent,
        outer.is_item or element.tag in ("li", "dd"),
        is_block,
        outer.hidden or is_hidden or (bool(declared) and css.is_concealed(declared)),
        css.font_size(declared, outer.size),
        css.colour(declared, outer.colour),
        css.background(declared, outer.background),
    )


def _write(piece: str | None, own: _HtmlFormat, text: TextBuilder) -> None:
    if not piece:
        return
    if not own.preformatted:
        text.write_collapsed(piece, own.appearance)
        return
    for index, part in enumerate(_BLANK_LINE.split(piece)):
        if index:
            text.end_paragraph(own.indent)
        text.write(part, own.appearance)


def write(markup: str, text: TextBuilder) -> None:
    """Add the text of a page to `text`."""
    data = markup.encode("utf-8", "replace")
    check_markup(count_markup(data))
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, no_network=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(data, parser) if markup.strip() else None
    if parser.error_log.filter_from_fatals():
        raise InputError("the page is damaged or nested too deeply; print it to PDF in a browser")
    if root is None:
        return
    sheets = css.Sheets(root)
    # A style sheet that is not fetched may colour the page.
    is_linked = any("stylesheet" in link.get("rel", "").lower() for link in root.iter("link"))
    open_formats = [_HtmlFormat(background=None if is_linked else WHITE)]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        outer = open_formats[-1]
        if event == "end":
            if open_formats.pop().is_block:
                text.end_paragraph(outer.indent, is_item=outer.is_item)
            if element.tag in ("td", "th"):
                text.end_cell()
            _write(element.tail, open_formats[-1], text)
        elif own := _format(element, sheets.declared(element), outer):
            if own.is_block and not own.hidden:
                text.end_paragraph(outer.indent, is_item=outer.is_item)
            open_formats.append(own._replace(is_block=False) if own.hidden else own)
            if element.tag == "br":
                text.write("\n", own.appearance)
            _write(element.text, own, text)
        else:
            if element.tag in ("a", "sup"):
                text.mark_note()
            walk.skip_subtree()
            open_formats.append(_HtmlFormat())


def parse_markup(markup: str) -> SourceText:
    text = TextBuilder()
    write(markup, text)
    return text.finish()


def decode(data: bytes, content_type: str | None = None) -> str:
    """Decode a page as a browser does."""
    encoding, markup = html_to_unicode(content_type, data)
    if "\0" in markup:
        raise InputError(NOT_TEXT)
    check_decoded(markup, encoding)
    return markup


def parse(data: bytes) -> SourceText:
    return parse_markup(decode(data))
