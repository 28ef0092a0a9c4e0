"""Quotations shown by their layout: indented, marked with ">", or between a colon and a source."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from diarize.languages import in_any_language
from diarize.spans import SetAside
from diarize.text.aside.citations import find_citations
from diarize.text.aside.headings import LIST_MARK, is_label
from diarize.text.paragraphs import Line

_CITED = re.compile(r"[.?!\"] ?(?:\([^()]*\d[a-z]?\)|\[\d+\])\.?$")
_LEAST_INDENT = 2
_LAST_BRACKET = re.compile(r"(\([^()]{1,150}\))\.?$")
_VERSES = in_any_language(lambda one: one.layout.verses)
# A place in a work that the introduction has named: (lines 1-8), (642), (3.1.56-60).
_PLACE = re.compile(
    rf"\((?:(?:[A-ZΑ-Ω][\w'-]*,? ){{0,3}}{_VERSES}\.? ?)?"
    r"\d{1,3}(?:[-.:,] ?\d{1,4})*\)",
    re.IGNORECASE,
)
_PAGE = re.compile(r"\b\d{1,3}\)")
_LONGEST_VERSE, _MOST_VERSES = 100, 60


def _margin(lines: list[Line]) -> int:
    """The least indent that a fair part of the text has."""
    characters: Counter[int] = Counter()
    for line in lines:
        characters[line.indent] += len(line.text)
    fair = min(0.15 * characters.total(), max(characters.values()))
    return min(indent for indent, count in characters.items() if count >= fair)


def _indented_quotation(before: Line, run: list[Line], after: Line | None) -> list[Line]:
    """The lines of an indented run that are quoted, and not just the first of a paragraph."""
    adjoins = after and after.start - after.indent - run[-1].end < 2
    if adjoins and not (run[-1].ends_sentence or run[-1].text[-1] in ")]"):
        run = run[:-1]
    if len(run) > 1 and run[0].text.endswith(":") and not before.text.endswith(":"):
        before, run = run[0], run[1:]
    if not run or LIST_MARK.match(run[0].text):
        return []
    introduced = before.text.endswith(":")
    if not (introduced or before.ends_sentence or run[0].text[0].isupper()):
        return []
    # Neighbours that are as deep but follow a full stop may be paragraphs with an indent.
    if any(
        line.indent == following.indent and not line.ends_sentence and following.text[0].islower()
        for line, following in pairwise(run)
    ):
        return run
    cited = [index for index, line in enumerate(run[:4]) if _CITED.search(line.text[-80:])]
    return run[: cited[0] + 1] if cited and (introduced or not cited[0]) else run[: int(introduced)]


def find_block_quotations(lines: list[Line]) -> Iterator[SetAside]:
    if not lines:
        return
    for line in lines:
        if line.text[0] == ">":
            yield SetAside(line.start, line.end, "quotation")
    least, index = _margin(lines) + _LEAST_INDENT, 0
    for indented, group in groupby(lines, lambda line: line.indent >= least):
        run = list(group)
        first, index = index, index + len(run)
        if indented and first:
            after = lines[index] if index < len(lines) else None
            if quoted := _indented_quotation(lines[first - 1], run, after):
                yield SetAside(quoted[0].start, quoted[-1].end, "quotation")


def _source_start(text: str) -> int | None:
    """Where the citation starts that ends a paragraph."""
    bracket = _LAST_BRACKET.search(text, max(len(text) - 160, 0))
    if bracket and (_PLACE.fullmatch(bracket[1]) or any(find_citations(bracket[1]))):
        return bracket.start()
    return None


def _is_unmarked_block(text: str, source: int) -> bool:
    """A paraphrase has its source before the stop, and seldom with a page or as its only one."""
    words = text[:source].rstrip()
    if not words or words.rstrip(".")[-1:] in "\"'":
        return False
    if words[-1] in ".?!":
        return True
    return bool(_PAGE.search(text, source)) and not any(find_citations(words))


def _introduced_length(following: list[Line]) -> int:
    """How many of the paragraphs after a colon are quoted: one of prose, or several of verse."""
    for index, line in enumerate(following):
        if LIST_MARK.match(line.text) or (not index and line.text[0] in "\"'"):
            break
        source = _source_start(line.text)
        if source is not None and not index:
            return int(_is_unmarked_block(line.text, source))
        if source is not None and source <= _LONGEST_VERSE:
            return index + 1
        stands_alone = not index and following[1:] and _source_start(following[1].text) == 0
        if len(line.text) > _LONGEST_VERSE and not stands_alone:
            break
    return 0


def find_introduced_quotations(paragraphs: list[Line]) -> Iterator[SetAside]:
    """Blocks without an indent, in an unwrapped text."""
    index = 0
    while index < len(paragraphs):
        text = paragraphs[index].text
        index += 1
        if text.endswith(":") and not is_label(text):
            following = paragraphs[index : index + _MOST_VERSES]
            if length := _introduced_length(following):
                yield SetAside(following[0].start, following[length - 1].end, "quotation")
                index += length
