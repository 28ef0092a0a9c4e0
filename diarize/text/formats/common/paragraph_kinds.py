"""Checking the kinds that styles and layout suggest against the words of the paragraphs."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from diarize.text.aside.blockquotes import (
    ends_cited,
    has_source_after_stop,
    is_in_quotation_marks,
    is_source,
    leads_in,
)
from diarize.text.aside.displays import LONGEST_CAPTION, opens_caption
from diarize.text.aside.prose import count_sentences, prose_words
from diarize.text.aside.references import is_not_entry
from diarize.text.aside.verse import find_poems

_QUOTATION_INDENT = 14  # points
_MOST_INDENTED_SHARE = 0.4
# A document with this share of its prose in tables is a form.
_FORM_SHARE = 0.4
# In characters.
_LONGEST_HEADING = 400
_LONGEST_VERSE = 100
# In words.
_SENTENCE = 12
_PARAGRAPH = 25
_LONG_PARAGRAPH = 80
_ITEM_LABEL = 4


class StyledParagraph(NamedTuple):
    """A paragraph with what its file says about it.

    Attributes:
        text: Its visible text.
        kind: The kind of set-aside text that all of it is styled as, if any.
        indent: Its left indent in points, or None if that is no cue to a quotation.
        is_item: Whether it is an item of a list.
        ends_cited: Whether it ends in a citation field or a footnote's mark.
        cell: A number that the paragraphs of one table cell share.
    """

    text: str
    kind: str | None
    indent: float | None
    is_item: bool
    ends_cited: bool
    cell: int


def _prose_in_code(paragraphs: list[StyledParagraph]) -> Iterator[int]:
    for kind, group in groupby(range(len(paragraphs)), lambda index: paragraphs[index].kind):
        if kind == "code":
            run = list(group)
            # Wrapped prose may have a paragraph for each line.
            is_prose = prose_words("\n".join(paragraphs[index].text for index in run)) >= _SENTENCE
            yield from (i for i in run if is_prose or prose_words(paragraphs[i].text) >= _PARAGRAPH)


def _prose_in_tables(paragraphs: list[StyledParagraph]) -> Iterator[int]:
    in_tables = (index for index, paragraph in enumerate(paragraphs) if paragraph.kind == "table")
    cells = [list(cell) for _, cell in groupby(in_tables, lambda index: paragraphs[index].cell)]
    words = [prose_words(" ".join(paragraphs[index].text for index in cell)) for cell in cells]
    sizes = sorted(size for size in words if size >= _SENTENCE)
    if not sizes:
        return
    outside = sum(paragraph.text.count(" ") for paragraph in paragraphs if paragraph.kind is None)
    least: float = _LONG_PARAGRAPH
    if (inside := sum(sizes)) >= _FORM_SHARE * (inside + outside):
        # A form's questions are short beside its answers.
        typical = next(s for s, n in zip(sizes, accumulate(sizes), strict=True) if 2 * n >= inside)
        least = max(_SENTENCE, min(_PARAGRAPH, 0.4 * typical))
    for cell, size in zip(cells, words, strict=True):
        is_question = paragraphs[cell[-1]].text.endswith(("?", ":")) and size < _LONG_PARAGRAPH / 2
        if size >= least and not is_question:
            yield from cell


def _prose_in_references(paragraphs: list[StyledParagraph]) -> Iterator[int]:
    """Runs of sentences in a bibliography style, if one of them is too long for a title."""

    def is_sentence(index: int) -> bool:
        paragraph = paragraphs[index]
        return (
            paragraph.kind == "references"
            and is_not_entry(paragraph.text)
            and prose_words(paragraph.text) > 0
        )

    for are_sentences, group in groupby(range(len(paragraphs)), is_sentence):
        run = list(group)
        if are_sentences and any(prose_words(paragraphs[index].text) > _SENTENCE for index in run):
            yield from run


def _verse_in_headings(paragraphs: list[StyledParagraph]) -> Iterator[int]:
    """Verse that is centred or bold, as a PDF's headings are."""
    for poem in find_poems([paragraph.text for paragraph in paragraphs]):
        headed = [index for index in poem if paragraphs[index].kind == "heading"]
        if 3 * len(headed) > len(poem):
            yield from headed


def _has_wrong_style(paragraph: StyledParagraph) -> bool:
    """Whether prose has a heading's or caption's style, as when it was reformatted by hand."""
    text = paragraph.text
    match paragraph.kind:
        case "heading" if count_sentences(text) > 1 and prose_words(text) >= _PARAGRAPH:
            return True
        case "heading" | "title page":
            return len(text) > _LONGEST_HEADING
        case "caption" | "contents" if not opens_caption(text):
            return prose_words(text) >= _LONG_PARAGRAPH
        case "caption":
            return len(text) > 2 * LONGEST_CAPTION
    return False


def find_prose(paragraphs: list[StyledParagraph]) -> set[int]:
    """The indices of the paragraphs that are prose in spite of their kind."""
    wrongly_styled = (
        index for index, paragraph in enumerate(paragraphs) if _has_wrong_style(paragraph)
    )
    return {
        *wrongly_styled,
        *_verse_in_headings(paragraphs),
        *_prose_in_code(paragraphs),
        *_prose_in_tables(paragraphs),
        *_prose_in_references(paragraphs),
    }


def _least_indent(paragraphs: list[StyledParagraph]) -> float:
    """The indent from which a paragraph stands out from the body."""
    lengths: Counter[int] = Counter()
    for paragraph in paragraphs:
        if paragraph.indent is not None and paragraph.kind is None:
            lengths[round(paragraph.indent)] += len(paragraph.text)
    return max(lengths, key=lengths.__getitem__, default=0) + _QUOTATION_INDENT


def _introduces(paragraph: StyledParagraph) -> bool:
    is_label = paragraph.is_item and paragraph.text.count(" ") < _ITEM_LABEL
    return paragraph.kind is None and not is_label and leads_in(paragraph.text)


def _quoted(paragraphs: list[StyledParagraph], run: list[int], by_source: bool) -> Iterator[int]:
    """The quoted ones among neighbouring indented paragraphs."""
    # What is indented under a list item is the rest of that item, and cites as any prose does.
    by_source = by_source and not (run[0] and paragraphs[run[0] - 1].is_item)
    depth: float | None = None  # of the paragraph that a lead-in opened
    waiting: list[int] = []
    for index in run:
        text, indent = paragraphs[index].text, paragraphs[index].indent or 0
        if depth is not None and indent < depth - 1 and len(text) > _LONGEST_VERSE:
            depth = None
        is_deeper = index == run[0] or indent > (paragraphs[index - 1].indent or 0) + 1
        if depth is None and index and is_deeper and _introduces(paragraphs[index - 1]):
            depth, waiting = indent, []
        waiting.append(index)
        is_signed = any(is_source(after.text) for after in paragraphs[index + 1 : index + 2])
        is_cited = paragraphs[index].ends_cited or ends_cited(text)
        if has_source_after_stop(text) or is_signed or is_source(text):
            yield from waiting
            depth, waiting = None, []
        elif depth is not None or is_in_quotation_marks(text) or (is_cited and by_source):
            is_verse = all(len(paragraphs[i].text) <= _LONGEST_VERSE for i in waiting)
            yield from waiting if is_verse else [index]
            waiting = []


def find_indented_quotations(paragraphs: list[StyledParagraph]) -> set[int]:
    """The indices of the indented paragraphs that have marks, a lead-in or a source."""
    least = _least_indent(paragraphs)
    body = [
        paragraph
        for paragraph in paragraphs
        if paragraph.kind is None and paragraph.indent is not None
    ]
    indented = sum(len(paragraph.text) for paragraph in body if (paragraph.indent or 0) >= least)
    # Where much is indented, a citation at the end of a paragraph is the writer's own habit.
    by_source = indented <= _MOST_INDENTED_SHARE * sum(len(paragraph.text) for paragraph in body)

    def stands_out(index: int) -> bool:
        paragraph = paragraphs[index]
        return paragraph.kind is None and paragraph.indent is not None and paragraph.indent >= least

    runs = [list(run) for out, run in groupby(range(len(paragraphs)), stands_out) if out]
    return {index for run in runs for index in _quoted(paragraphs, run, by_source)}
