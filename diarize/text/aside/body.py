"""From a whole text to its body: lines are read first, then paragraphs, then running text."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from diarize.spans import SetAside
from diarize.text.aside.blockquotes import find_block_quotations, find_introduced_quotations
from diarize.text.aside.captions import find_captions
from diarize.text.aside.citations import find_citations
from diarize.text.aside.cutting import covers_sentences, cut_blocks, cut_citations
from diarize.text.aside.displays import find_displays
from diarize.text.aside.footnotes import NOTES_TITLE, find_footnotes
from diarize.text.aside.headings import find_headings
from diarize.text.aside.links import find_link_lists
from diarize.text.aside.overlap import joined, outside
from diarize.text.aside.pages import find_line_numbers, find_page_headers
from diarize.text.aside.quotations import find_quotations
from diarize.text.aside.references import REFERENCES_TITLE, find_references
from diarize.text.aside.template import find_template
from diarize.text.normalise import Normalised
from diarize.text.paragraphs import read_layout, split_lines


@dataclass(frozen=True)
class Body:
    """`copy` is unwrapped and without removed and citations; `cuts` are still to come out of it.

    `removed` and `inline` have offsets into the original.
    """

    copy: Normalised
    cuts: list[SetAside]
    removed: list[SetAside]
    inline: list[SetAside]
    guessed_paragraphs: bool


def _in_original(copy: Normalised, spans: Iterable[SetAside]) -> list[SetAside]:
    return [SetAside(*copy.to_original(start, end), kind) for start, end, kind in spans]


def in_copy(copy: Normalised, spans: Iterable[SetAside]) -> list[SetAside]:
    moved = (SetAside(*copy.from_original(start, end), kind) for start, end, kind in spans)
    return joined(copy.text, moved)


def _fills_lines(text: str, span: SetAside) -> bool:
    before = text[max(span.start - 80, 0) : span.start].rstrip(" ")
    after = text[span.end : span.end + 80].lstrip(" ")
    return before[-1:] in ("", "\n") and after[:1] in ("", "\n")


def _names_list(text: str, span: SetAside) -> bool:
    """Such a heading has to stay until the list under it is found."""
    titles = (REFERENCES_TITLE, NOTES_TITLE)
    last_line = max(text.rfind("\n", span.start, span.end) + 1, span.start)
    return span.kind == "heading" and any(t.fullmatch(text, last_line, span.end) for t in titles)


def _introduced_quotations(copy: Normalised, removed: list[SetAside]) -> Iterator[SetAside]:
    """A colon whose block has been cut out already does not introduce the paragraph after it."""
    cuts = sorted(block.start for block in removed if block.kind != "page header")
    for span in find_introduced_quotations(split_lines(copy.text)):
        colon, first_letter = copy.to_original(span.start - 2, span.start + 1)
        if bisect_left(cuts, colon) == bisect_left(cuts, first_letter):
            yield span


def find_body(
    copy: Normalised,
    declared: list[SetAside],
    template: str | None,
    *,
    detect: bool,
    quotations: bool,
) -> Body:
    """Each step reads what the steps before it left, as if the rest had never been there."""
    removed: list[SetAside] = []

    def without(found: Iterable[SetAside]) -> Normalised:
        if not (spans := joined(copy.text, found)):
            return copy
        # Neighbours in the copy may have a block between them, which keeps its own kind.
        removed.extend(list(outside(_in_original(copy, spans), removed)))
        return cut_blocks(copy, spans)

    copy = without(
        span
        for span in in_copy(copy, declared)
        if _fills_lines(copy.text, span) and not (detect and _names_list(copy.text, span))
    )
    if detect:
        lines = split_lines(copy.text)
        if found := list(find_line_numbers(lines)):
            copy = without(found)
            lines = split_lines(copy.text)
        if found := [*find_displays(lines), *find_page_headers(lines)]:
            copy = without(found)
            lines = split_lines(copy.text)
        if quotations:
            copy = without(find_block_quotations(lines))
    copy, guessed = read_layout(copy)
    if template:
        declared = declared + _in_original(
            copy, joined(copy.text, find_template(copy.text, template))
        )
    copy = without(
        span
        for span in in_copy(copy, declared)
        if covers_sentences(copy.text, span.start, span.end)
        and not (detect and _names_list(copy.text, span))
    )
    if detect:
        paragraphs = split_lines(copy.text)
        lists = [*find_references(paragraphs), *find_footnotes(copy.text, paragraphs)]
        copy = without([*lists, *find_link_lists(paragraphs), *find_captions(paragraphs)])
        if quotations:
            copy = without(_introduced_quotations(copy, removed))
        copy = without(find_headings(split_lines(copy.text)))
    cited = [span for span in in_copy(copy, declared) if span.kind == "citation"]
    # A citation that opens with a name is part of its sentence, which is mended when it is cut.
    named = [span for span in cited if copy.text[span.start].isalpha()]
    citations = [span for span in cited if not copy.text[span.start].isalpha()]
    inline = [span for span in declared if span.kind != "citation"] + _in_original(copy, named)
    if detect:
        citations = joined(copy.text, [*citations, *find_citations(copy.text)])
    if detect and quotations:
        starts = {citation.start for citation in citations}
        inline += _in_original(copy, find_quotations(copy.text, starts))
    everything = [*declared, *inline, *_in_original(copy, citations)]
    copy = cut_citations(copy, citations)
    return Body(copy, in_copy(copy, inline), removed, everything, guessed)
