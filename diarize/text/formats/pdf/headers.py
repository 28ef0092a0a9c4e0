"""Running headers, footers and page numbers."""

import re
from collections import defaultdict

from diarize.languages import in_any_language
from diarize.text.formats.pdf.lines import Page, PdfLine
from diarize.text.formats.pdf.margins import quantile

_DIGITS = re.compile(r"\d+")
_PAGE = in_any_language(lambda one: one.layout.page)
_OF = in_any_language(lambda one: one.layout.page_of)
_PAGE_NUMBER = re.compile(
    rf"\W{{0,3}}(?:(?:{_PAGE}|p)\W{{1,3}})?(?:\d{{1,4}}|[ivx]{{1,6}})"
    rf"(?: ?(?:/|{_OF}) ?\d{{1,4}})?\W{{0,3}}",
    re.IGNORECASE,
)
# Shares of the page's height, from its top or its bottom.
_EDGE = 0.15
_OUTSIDE_MARGIN = 0.075


def drop_running_headers(pages: list[Page], size: float) -> None:
    """Drop headers, footers and page numbers: rows near an edge that the body never reaches."""
    full_width = 0.85 * quantile([line.width for page in pages for line in page.lines], 0.8)
    rows: defaultdict[int, list[PdfLine]] = defaultdict(list)
    for page in pages:
        for line in page.lines:
            is_note = line.kind == "footnote" and not is_footer(line, page)
            if min(line.y, page.height - line.y) < _EDGE * page.height and not is_note:
                # Counted from the nearer edge, since pages may differ in height.
                rows[round(line.y - page.height * (line.y > page.height / 2))].append(line)
    tops = [max((line.y for line in page.lines), default=0) for page in pages]
    bottoms = [min((line.y for line in page.lines), default=0) for page in pages]
    dropped: set[PdfLine] = set()
    for height, lines in rows.items():
        pages_with = defaultdict(set)
        for line in lines:
            pages_with[_DIGITS.sub("0", line.text)].add(line.page)
        repeats = {
            line
            for line in lines
            if len(pages_with[_DIGITS.sub("0", line.text)]) > max(1, len(pages) // 50)
        }
        outermost = [
            x for x in lines if abs(x.y - (tops if height < 0 else bottoms)[x.page - 1]) < 2
        ]
        numbers = [line for line in outermost if _PAGE_NUMBER.fullmatch(line.text)]
        in_margin = abs(height) < _OUTSIDE_MARGIN * pages[lines[0].page - 1].height
        # Outside the margin only a line that does not repeat can be the body's.
        in_body = any(
            line.width > full_width and abs(line.size - size) < 0.5
            for line in lines
            if not (in_margin and line in repeats)
        )
        is_running = any(line.size < 1.15 * size for line in repeats) and 2 * len(repeats) > len(
            lines
        )
        is_numbered = in_margin and any(line.text[-1:].isdigit() for line in outermost)
        dropped.update(lines if not in_body and (numbers or is_running or is_numbered) else numbers)
    for page in pages:
        page.lines = [line for line in page.lines if line not in dropped]


def is_footer(line: PdfLine, page: Page) -> bool:
    is_number = line.y < _EDGE * page.height and _PAGE_NUMBER.fullmatch(line.text)
    return bool(is_number) or line.y < _OUTSIDE_MARGIN * page.height
