"""Reducing a text to its body, by rules on lines, then on paragraphs, then on running text."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from diarize.spans import SetAside
from diarize.text.aside.blockquotes import (
    find_block_quotations,
    find_introduced_quotations,
    find_quoted_verse,
)
from diarize.text.aside.citations import find_citations
from diarize.text.aside.cutting import covers_sentences, cut_citations, cut_whole
from diarize.text.aside.displays import find_captions, find_displays, has_table_note_label
from diarize.text.aside.footnotes import NOTES_TITLE, find_footnotes
from diarize.text.aside.front_matter import find_front_matter
from diarize.text.aside.headings import find_headings, find_keywords
from diarize.text.aside.overlap import joined, outside
from diarize.text.aside.pages import find_line_numbers, find_page_headers
from diarize.text.aside.quotations import find_quotations
from diarize.text.aside.references import REFERENCES_TITLE, find_link_lists, find_references
from diarize.text.aside.template import find_template
from diarize.text.normalise import Normalised
from diarize.text.paragraphs import Line, read_layout, split_lines

# These may stand between a table and its note.
_BESIDE_TABLE = ("caption", "footnote", "page header")
# A heading may have been taken for a line of the title page or of a list.
_MAY_BE_TITLE = ("heading", "title page", "table")


@dataclass(frozen=True)
class Body:
    """The running text of a document.

    Attributes:
        copy: The normalised text, one paragraph a line, without citations and `removed`.
        cuts: The spans of `copy` that are still to be cut out of their sentences.
        removed: The whole lines and sentences that were taken out, as spans of the original.
        inline: All else that is set aside, as spans of the original. They may overlap.
        guessed_paragraphs: Whether the ends of paragraphs were guessed from line lengths.
    """

    copy: Normalised
    cuts: list[SetAside]
    removed: list[SetAside]
    inline: list[SetAside]
    guessed_paragraphs: bool


def _in_original(copy: Normalised, spans: Iterable[SetAside]) -> list[SetAside]:
    return [SetAside(*copy.to_original(start, end), kind) for start, end, kind in spans]


def in_copy(copy: Normalised, spans: Iterable[SetAside]) -> list[SetAside]:
    """Convert spans of the original to ordered, disjoint spans of `copy`."""
    moved = (SetAside(*copy.from_original(start, end), kind) for start, end, kind in spans)
    return joined(copy.text, moved)


def _fills_lines(text: str, start: int, end: int) -> bool:
    before = text[max(start - 80, 0) : start].rstrip(" ")
    after = text[end : end + 80].lstrip(" ")
    return before[-1:] in ("", "\n") and after[:1] in ("", "\n")


def _is_list_title(text: str, span: SetAside) -> bool:
    """Whether a span is a heading that ends in the title of a list of references or notes."""
    titles = (REFERENCES_TITLE, NOTES_TITLE)
    last_line = max(text.rfind("\n", span.start, span.end) + 1, span.start)
    return span.kind == "heading" and any(t.fullmatch(text, last_line, span.end) for t in titles)


class _Remainder:
    """A text from which spans are removed in steps. Each step sees only what is left."""

    def __init__(self, copy: Normalised) -> None:
        self.whole = self.copy = copy
        self.removed: list[SetAside] = []
        self._split: tuple[str, list[Line]] = "", []

    def lines(self) -> list[Line]:
        # Most steps remove nothing, and leave the lines as they were.
        if self._split[0] is not self.copy.text:
            self._split = self.copy.text, split_lines(self.copy.text)
        return self._split[1]

    def remove(self, found: Iterable[SetAside]) -> None:
        """Take spans of `copy` out of it."""
        if spans := joined(self.copy.text, found):
            # Neighbours in the copy may enclose a span removed earlier, which keeps its own kind.
            self.removed += list(outside(_in_original(self.copy, spans), self.removed))
            self.copy = cut_whole(self.copy, spans)

    def remove_declared(
        self, declared: list[SetAside], is_whole: Callable[[str, int, int], bool], detect: bool
    ) -> None:
        """Remove the spans that `is_whole` accepts. A list's title stays, to find the list by."""
        text = self.copy.text
        self.remove(
            span
            for span in in_copy(self.copy, declared)
            if is_whole(text, span.start, span.end) and not (detect and _is_list_title(text, span))
        )


def _remove_by_line(rest: _Remainder, quotations: bool) -> None:
    """Apply the rules that need the text's own line breaks and indents."""
    rest.remove(find_line_numbers(rest.lines()))
    rest.remove([*find_displays(rest.lines()), *find_page_headers(rest.lines())])
    if quotations:
        rest.remove(find_block_quotations(rest.lines()))


def _table_notes(rest: _Remainder, paragraphs: list[Line]) -> Iterator[SetAside]:
    """The labelled paragraphs that directly follow a removed table, or another note of it."""
    removed = sorted(span for span in rest.removed if span.kind not in _BESIDE_TABLE)
    follows_table, previous_end = False, 0
    for paragraph in paragraphs:
        start, end = rest.copy.to_original(paragraph.start, paragraph.end)
        last = bisect_left(removed, start, key=lambda span: span.start) - 1
        if last >= 0 and removed[last].start >= previous_end:
            follows_table = removed[last].kind == "table"
        if follows_table and has_table_note_label(paragraph.text):
            yield SetAside(paragraph.start, paragraph.end, "caption")
        elif follows_table:
            follows_table = any(find_captions([paragraph]))
        previous_end = end


def _introduced_quotations(rest: _Remainder) -> Iterator[SetAside]:
    """The quotations after a colon, except where the colon introduced one that is removed."""
    starts = sorted(span.start for span in rest.removed if span.kind != "page header")
    paragraphs = rest.lines()
    for span in (*find_introduced_quotations(paragraphs), *find_quoted_verse(paragraphs)):
        colon, first_letter = rest.copy.to_original(span.start - 2, span.start + 1)
        if bisect_left(starts, colon) == bisect_left(starts, first_letter):
            yield span


def _titles(rest: _Remainder, paragraphs: list[Line]) -> dict[int, list[str]]:
    """The lines of the headings that were removed directly before a paragraph, by its index."""
    titles: dict[int, list[str]] = {}
    for start, end, kind in sorted(rest.removed):
        if kind in _MAY_BE_TITLE:
            position = rest.copy.from_original(start, end).start
            index = bisect_right(paragraphs, position, key=lambda paragraph: paragraph.end)
            first, last = rest.whole.from_original(start, end)
            lines = split_lines(rest.whole.text[first:last])
            titles.setdefault(index, []).extend(line.text for line in lines)
    return titles


def _remove_by_paragraph(rest: _Remainder, quotations: bool) -> None:
    """Apply the rules that need one paragraph a line."""
    paragraphs = rest.lines()
    rest.remove(
        [
            *find_references(paragraphs),
            *find_footnotes(rest.copy.text, paragraphs),
            *find_link_lists(paragraphs),
            *find_captions(paragraphs),
            *find_keywords(paragraphs),
            *_table_notes(rest, paragraphs),
        ]
    )
    if quotations:
        rest.remove(_introduced_quotations(rest))
    rest.remove(find_headings(rest.lines()))
    paragraphs = rest.lines()
    rest.remove(find_front_matter(paragraphs, _titles(rest, paragraphs)))


def find_body(
    copy: Normalised,
    declared: list[SetAside],
    template: str | None,
    *,
    detect: bool,
    quotations: bool,
    keep_lines: bool = False,
) -> Body:
    """Find what is set aside in a text, and what is left.

    Args:
        copy: The normalised text.
        declared: Spans of the original that the caller or the file's markup sets aside.
        template: The assignment's text, if any.
        detect: Whether to look for further spans.
        quotations: Whether to look for quotations among those.
        keep_lines: As in `read_layout`.
    """
    rest = _Remainder(copy)
    rest.remove_declared(declared, _fills_lines, detect)
    if detect:
        _remove_by_line(rest, quotations)
    rest.copy, guessed = read_layout(rest.copy, keep_lines)
    if template:
        shared = joined(rest.copy.text, find_template(rest.copy.text, template))
        declared = declared + _in_original(rest.copy, shared)
    rest.remove_declared(declared, covers_sentences, detect)
    if detect:
        _remove_by_paragraph(rest, quotations)

    copy = rest.copy
    cited = [span for span in in_copy(copy, declared) if span.kind == "citation"]
    # A citation that opens with a name is part of its sentence, and is cut as a quotation is.
    named = [span for span in cited if copy.text[span.start].isalpha()]
    citations = [span for span in cited if not copy.text[span.start].isalpha()]
    cuts = [span for span in declared if span.kind != "citation"] + _in_original(copy, named)
    if detect:
        citations = joined(copy.text, [*citations, *find_citations(copy.text)])
    if detect and quotations:
        starts = {citation.start for citation in citations}
        cuts += _in_original(copy, find_quotations(copy.text, starts))
    inline = [*declared, *cuts, *_in_original(copy, citations)]
    copy = cut_citations(copy, citations)
    return Body(copy, in_copy(copy, cuts), rest.removed, inline, guessed)
