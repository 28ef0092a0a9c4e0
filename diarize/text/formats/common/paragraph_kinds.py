"""Which of the kinds that styles and layout suggest hold, given the words themselves."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from diarize.text.aside.attribution import (
    closes_block,
    ends_cited,
    is_in_marks,
    is_source,
    leads_in,
)
from diarize.text.aside.captions import LONGEST_CAPTION, opens_caption
from diarize.text.aside.prose import count_sentences, prose_words
from diarize.text.aside.references import is_no_entry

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


class Block(NamedTuple):
    """A paragraph. `kind` is that of all its text; `indent` is None where it says nothing.

    The paragraphs of one cell of a table share a `cell`.
    """

    text: str
    kind: str | None
    indent: float | None
    is_item: bool
    ends_cited: bool
    cell: int


def _prose_in_code(blocks: list[Block]) -> Iterator[int]:
    for kind, group in groupby(range(len(blocks)), lambda index: blocks[index].kind):
        if kind == "code":
            run = list(group)
            # Wrapped prose may have a paragraph for each line.
            is_prose = prose_words("\n".join(blocks[index].text for index in run)) >= _SENTENCE
            yield from (i for i in run if is_prose or prose_words(blocks[i].text) >= _PARAGRAPH)


def _prose_in_tables(blocks: list[Block]) -> Iterator[int]:
    in_tables = (index for index, block in enumerate(blocks) if block.kind == "table")
    cells = [list(cell) for _, cell in groupby(in_tables, lambda index: blocks[index].cell)]
    words = [prose_words(" ".join(blocks[index].text for index in cell)) for cell in cells]
    sizes = sorted(size for size in words if size >= _SENTENCE)
    if not sizes:
        return
    outside = sum(block.text.count(" ") for block in blocks if block.kind is None)
    least: float = _LONG_PARAGRAPH
    if (inside := sum(sizes)) >= _FORM_SHARE * (inside + outside):
        # A form's questions are short beside its answers.
        typical = next(s for s, n in zip(sizes, accumulate(sizes), strict=True) if 2 * n >= inside)
        least = max(_SENTENCE, min(_PARAGRAPH, 0.4 * typical))
    for cell, size in zip(cells, words, strict=True):
        is_question = blocks[cell[-1]].text.endswith(("?", ":")) and size < _LONG_PARAGRAPH / 2
        if size >= least and not is_question:
            yield from cell


def _prose_in_references(blocks: list[Block]) -> Iterator[int]:
    """Short sentences go with the long ones beside them."""

    def is_sentence(index: int) -> bool:
        block = blocks[index]
        return (
            block.kind == "references" and is_no_entry(block.text) and prose_words(block.text) > 0
        )

    for are_sentences, group in groupby(range(len(blocks)), is_sentence):
        run = list(group)
        if are_sentences and any(prose_words(blocks[index].text) > _SENTENCE for index in run):
            yield from run


def _has_stray_style(block: Block) -> bool:
    """People leave a style switched on, and reformat the prose by hand."""
    text = block.text
    match block.kind:
        case "heading" if count_sentences(text) > 1 and prose_words(text) >= _PARAGRAPH:
            return True
        case "heading" | "title page":
            return len(text) > _LONGEST_HEADING
        case "caption" | "contents" if not opens_caption(text):
            return prose_words(text) >= _LONG_PARAGRAPH
        case "caption":
            return len(text) > 2 * LONGEST_CAPTION
    return False


def find_prose(blocks: list[Block]) -> set[int]:
    """The blocks that are prose in spite of their kind."""
    strays = (index for index, block in enumerate(blocks) if _has_stray_style(block))
    return {
        *strays,
        *_prose_in_code(blocks),
        *_prose_in_tables(blocks),
        *_prose_in_references(blocks),
    }


def _least_indent(blocks: list[Block]) -> float:
    """The indent from which a paragraph stands out from the body."""
    lengths: Counter[int] = Counter()
    for block in blocks:
        if block.indent is not None and block.kind is None:
            lengths[round(block.indent)] += len(block.text)
    return max(lengths, key=lengths.__getitem__, default=0) + _QUOTATION_INDENT


def _introduces(block: Block) -> bool:
    is_label = block.is_item and block.text.count(" ") < _ITEM_LABEL
    return block.kind is None and not is_label and leads_in(block.text)


def _quoted(blocks: list[Block], run: list[int], by_source: bool) -> Iterator[int]:
    """The quoted ones among neighbouring indented blocks."""
    # What is indented under a list item is the rest of that item, and cites as any prose does.
    by_source = by_source and not (run[0] and blocks[run[0] - 1].is_item)
    depth: float | None = None  # of the block that a lead-in opened
    waiting: list[int] = []
    for index in run:
        text, indent = blocks[index].text, blocks[index].indent or 0
        if depth is not None and indent < depth - 1 and len(text) > _LONGEST_VERSE:
            depth = None
        steps_in = index == run[0] or indent > (blocks[index - 1].indent or 0) + 1
        if depth is None and index and steps_in and _introduces(blocks[index - 1]):
            depth, waiting = indent, []
        waiting.append(index)
        is_signed = any(is_source(after.text) for after in blocks[index + 1 : index + 2])
        is_cited = blocks[index].ends_cited or ends_cited(text)
        if closes_block(text) or is_signed or is_source(text):
            yield from waiting
            depth, waiting = None, []
        elif depth is not None or is_in_marks(text) or (is_cited and by_source):
            is_verse = all(len(blocks[i].text) <= _LONGEST_VERSE for i in waiting)
            yield from waiting if is_verse else [index]
            waiting = []


def find_quotations(blocks: list[Block]) -> set[int]:
    """The indented blocks that have marks, a lead-in or a source."""
    least = _least_indent(blocks)
    body = [block for block in blocks if block.kind is None and block.indent is not None]
    indented = sum(len(block.text) for block in body if (block.indent or 0) >= least)
    # Where much is indented, a citation at the end of a paragraph is the writer's own habit.
    by_source = indented <= _MOST_INDENTED_SHARE * sum(len(block.text) for block in body)

    def stands_out(index: int) -> bool:
        block = blocks[index]
        return block.kind is None and block.indent is not None and block.indent >= least

    runs = [list(run) for out, run in groupby(range(len(blocks)), stands_out) if out]
    return {index for run in runs for index in _quoted(blocks, run, by_source)}
