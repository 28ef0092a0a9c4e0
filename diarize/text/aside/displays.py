"""Tables, code and formulas, and the captions, credits and notes of figures and tables."""

import re
from collections.abc import Iterator
from itertools import groupby

import regex

from diarize.languages import in_any_language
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


_LABELS = in_any_language(lambda one: one.layout.captions)
_CREDITS = in_any_language(lambda one: one.layout.credits)
# "Figure 2 shows" opens a sentence; a caption has a mark or a capital after its number.
_CAPTION = regex.compile(
    rf"(?=\p{{Lu}})(?i:{_LABELS})\.? ?(?:[A-Z]?\.?\d{{1,3}}(?:[.-]\d{{1,3}})*+[a-z]?|[IVX]{{1,5}})"
    r"(?:[.:]?$| ?[:|] ?\S|(?:\.| ?[-–—]) ?[\p{Lu}\d(\"“]| \p{Lu}\p{Ll})"
)
_CREDIT = regex.compile(rf"(?!\p{{Ll}})(?i:{_CREDITS}) ?: \S|Note\. \S")
_NOTE_LABELS = in_any_language(lambda one: one.layout.table_notes)
# "Note: ...", "* p < .05", "*Estimated" or "† Estimated".
_TABLE_NOTE = regex.compile(
    rf"(?!\p{{Ll}})(?i:{_NOTE_LABELS})(?: ?[:.]| -) ?\S|\*+ ?[pP] ?[<≤=]|\*\p{{Lu}}[^*]*$|[†‡]"
)
LONGEST_CAPTION = 1000  # characters
_LONGEST_CREDIT = 300
_LONGEST_TABLE_NOTE = 600


def opens_caption(text: str) -> bool:
    """Whether a paragraph starts with a label such as "Figure 2:"."""
    return bool(_CAPTION.match(text))


def has_table_note_label(text: str) -> bool:
    """Whether a paragraph is a table's note, supposing that it directly follows a table."""
    return len(text) <= _LONGEST_TABLE_NOTE and bool(_TABLE_NOTE.match(text))


def find_captions(paragraphs: list[Line]) -> Iterator[SetAside]:
    """The paragraphs that are a caption, or a credit such as "Source: ..."."""
    for start, end, _, text in paragraphs:
        is_credit = len(text) <= _LONGEST_CREDIT and _CREDIT.match(text)
        if is_credit or (len(text) <= LONGEST_CAPTION and opens_caption(text)):
            yield SetAside(start, end, "caption")


_FENCE = re.compile(r"```+|~~~+")
_INLINE_CODE = re.compile(r"`(?<![`\w]`)[^`'\s][^`']{0,80}`(?![`\w])")
_TEX_FORMULA = re.compile(
    r"\$\$[^$]{1,1000}\$\$"
    r"|\$(?=[^$\s]{0,40}[\\^_=]|[a-zA-Z][ $])[^$]{1,120}(?<!\s)\$(?!\d)"
    r"|\\\[(?:(?!\\\[).){1,1000}?\\\]|\\\((?:(?!\\\().){1,200}?\\\)"
    r"|\\begin\{(equation|align)\*?\}(?:(?!\\begin\{\1).){1,2000}?\\end\{\1\*?\}",
    re.DOTALL,
)
# After a whole word or a mark, so that the powers in "m²" and "10³" stay.
_SUPERSCRIPT = re.compile(
    r"[⁰¹²³⁴-⁹](?:(?<=[^\W\d_]{3}.)|(?<=[.,;:?!\"'”’»].))[⁰¹²³⁴-⁹]*(?:[,⁻–-][⁰¹²³⁴-⁹]+)*"
)


def _fenced_code(text: str) -> Iterator[SetAside]:
    opening = None
    for fence in _FENCE.finditer(text):
        before = text[max(fence.start() - 20, 0) : fence.start()].rstrip(" \t\ufeff")
        if before and before[-1] not in "\r\n":
            continue
        if opening and fence[0] == opening[0]:
            yield SetAside(opening.start(), fence.end(), "code")
            opening = None
        # A longer row of tildes is a divider between sections.
        elif not opening and (fence[0][0] == "`" or text[fence.end() : fence.end() + 1].isalpha()):
            opening = fence


def find_markup(text: str) -> Iterator[SetAside]:
    """Code between backticks or fences, TeX mathematics, and superscript note numbers.

    `text` must be the original, since normalising changes backticks and superscripts.
    """
    if "`" in text or "~" in text:
        yield from _fenced_code(text)
        yield from (SetAside(*match.span(), "code") for match in _INLINE_CODE.finditer(text))
    if "$" in text or "\\" in text:
        yield from (SetAside(*match.span(), "formula") for match in _TEX_FORMULA.finditer(text))
    if not text.isascii():
        yield from (SetAside(*match.span(), "citation") for match in _SUPERSCRIPT.finditer(text))
