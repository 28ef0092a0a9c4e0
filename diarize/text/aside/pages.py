"""Page numbers, running heads and line numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from diarize.languages import in_any_language
from diarize.spans import SetAside
from diarize.text.paragraphs import Line

_PAGE = in_any_language(lambda one: one.layout.page)
_OF = in_any_language(lambda one: one.layout.page_of)
_PAGE_NUMBER = re.compile(
    rf"[-\[(]? ?(?:{_PAGE}\.? )?\d{{1,3}}(?: ?(?:{_OF}|/) ?\d{{1,3}})? ?[-\]]?",
    re.IGNORECASE,
)
_NUMBER_AT_EDGE = re.compile(r"^\d{1,3} +| +\d{1,3}$")
_SECTION = re.compile(in_any_language(lambda one: one.layout.sections), re.IGNORECASE)
_LINE_NUMBER = re.compile(r"(\d{1,5})(?: +|$)")
_FEWEST_NUMBERED_LINES = 6
_LONGEST_HEAD = 100
_SHORTEST_PAGE = 400


def find_line_numbers(lines: list[Line]) -> Iterator[SetAside]:
    """Numbers that count up at the start of lines, in the middle of sentences too."""
    runs: list[list[tuple[Line, re.Match[str]]]] = []
    previous = -99
    for line in lines:
        if line.text[0].isdigit() and (number := _LINE_NUMBER.match(line.text)):
            if int(number[1]) - previous not in (1, 2, 5, 10):
                runs.append([])
            runs[-1].append((line, number))
            previous = int(number[1])
    for run in runs:
        continues = sum(
            line.text[number.end() :][:1].islower()
            and not before.ends_sentence
            and before.text.count(" ") > 5
            for (before, _), (line, number) in pairwise(run)
        )
        if len(run) >= _FEWEST_NUMBERED_LINES and 4 * continues > len(run):
            yield from (SetAside(x.start, x.start + n.end(1), "line number") for x, n in run)


def find_page_headers(lines: list[Line]) -> Iterator[SetAside]:
    """Page numbers, and lines that are repeated a page apart with a number in or beside them."""
    numbers = {index for index, line in enumerate(lines) if _PAGE_NUMBER.fullmatch(line.text)}
    found = set(numbers)
    repeats = defaultdict(list)
    for index, line in enumerate(lines):
        if len(line.text) <= _LONGEST_HEAD and line.text[-1].isalnum() and index not in numbers:
            repeats[_NUMBER_AT_EDGE.sub("", line.text)].append(index)
    for head, places in repeats.items():
        if len(places) < 2 or not head[:1].isupper() or _SECTION.match(head):
            continue
        numbered = [i for i in places if lines[i].text != head or {i - 1, i + 1} & numbers]
        heads = numbered if len(numbered) >= 2 else places if len(places) >= 4 else []
        if all(lines[b].start - lines[a].end >= _SHORTEST_PAGE for a, b in pairwise(heads[1:])):
            found.update(heads)
    return (SetAside(lines[index].start, lines[index].end, "page header") for index in found)
