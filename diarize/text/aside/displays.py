"""Tables, code and formulas that stand on lines of their own."""

import re
from collections.abc import Iterator
from itertools import groupby

from diarize.spans import SetAside
from diarize.text.paragraphs import Line

_COLUMN_GAP = re.compile(r"   +")
_RULE = re.compile(r"[-+|=:_ ]+")
_CODE = re.compile(
    r"(?:def \w+\(.*:|class \w+(?:\(.*\))?:|import [\w.]+(?: as \w+)?;?|from [\w.]+ import .*"
    r"|#include.*|(?:if|elif|for|while|with) (?=.*[(\[=<>_]|\w+ in \w+:).*:|else:|try:|except\b.*:"
    r"|return(?: \S+)?|return .*[)\];]|[a-z_][\w.\[\]]* [-+*/]?= .*|[a-z_][\w.]*\(.*\);?"
    r"|.*\{|\}.*|(?=.*(?:\w\(| = )).*;)"
)
_RELATION = re.compile(r"[=≈≤≥≠∑∫∝]")
_WORD = re.compile(r"[^\W\d_]{3,}")
_LONGEST_LINE = 200


def _is_row(text: str) -> bool:
    if text.count("|") >= 2 or " | " in text:
        return True
    if "   " not in text:
        return False
    cells = _COLUMN_GAP.split(text)
    if any(cell[-1] in ".?!,;:" for cell in cells[:-1]) or len(cells[0]) == 1:
        return False
    return len(text.split()) <= 3 * len(cells) and not (
        len(cells) > 2 and sum(cell[0].islower() for cell in cells) > len(cells) / 2
    )


def _is_formula(text: str) -> bool:
    if not _RELATION.search(text) or "://" in text:
        return False
    words = _WORD.findall(text)
    return len(words) <= 1 or (len(words) <= 4 and sum(map(len, words)) < 0.35 * len(text))


def is_statement(text: str) -> bool:
    """Whether a line is shaped like a statement of a program."""
    return len(text) <= _LONGEST_LINE and bool(_CODE.fullmatch(text))


def _kind(line: Line) -> str:
    if len(line.text) > _LONGEST_LINE:
        return ""
    if _is_row(line.text) or _RULE.fullmatch(line.text):
        return "table"
    return "code" if is_statement(line.text) else ""


def find_displays(lines: list[Line]) -> Iterator[SetAside]:
    """Two or more consecutive lines of a table or of code, and single lines of formula."""
    for kind, group in groupby(lines, _kind):
        run = list(group)
        if kind and sum(not _RULE.fullmatch(line.text) for line in run) >= 2:
            yield SetAside(run[0].start, run[-1].end, kind)
        else:
            for line in run:
                if len(line.text) <= _LONGEST_LINE and _is_formula(line.text):
                    yield SetAside(line.start, line.end, "formula")
