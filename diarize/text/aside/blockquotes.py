"""Quotations shown by their layout: indented, or marked with ">"."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from diarize.spans import SetAside
from diarize.text.aside.headings import LIST_MARK
from diarize.text.paragraphs import Line

_CITED = re.compile(r"[.?!\"] ?(?:\([^()]*\d[a-z]?\)|\[\d+\])\.?$")
_LEAST_INDENT = 2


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
