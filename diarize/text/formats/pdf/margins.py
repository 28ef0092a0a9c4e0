"""The margins of a PDF's pages: columns, indents, running headers, footers and page numbers."""

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import groupby, pairwise

from diarize.languages import in_any_language
from diarize.text.formats.pdf.lines import Page, PdfLine

_FEWEST_LINES = 3


def _quantile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * len(values))]


def _gutters(page: Page) -> list[float]:
    """Where the blank strips between the page's columns lie."""
    lines = [x for x in page.lines if x.kind is None and page.width / 6 < x.width < page.width / 2]
    columns: list[list[PdfLine]] = []
    right = float("-inf")
    usual = _quantile([line.width for line in lines], 0.5) if lines else 0
    # A short or centred line may lie across a gutter.
    lefts = sorted(line.left for line in lines)
    for line in sorted(lines, key=lambda line: line.left):
        aligned = bisect_left(lefts, line.left + 1) - bisect_left(lefts, line.left - 1)
        if aligned >= _FEWEST_LINES and 0.8 * usual < line.width < 1.2 * usual:
            if line.left > right:
                columns.append([])
            columns[-1].append(line)
            right = max(right, line.right)
    return [(max(x.right for x in a) + b[0].left) / 2 for a, b in pairwise(columns)]


def measure_margins(pages: list[Page]) -> None:
    """Set each line's `indent` and `right_space`, from the lines in its column on all pages."""
    found = [_gutters(page) for page in pages]
    mostly_columns = 2 * sum(map(bool, found)) >= len(pages)
    # For a page that is too empty to show its columns; facing pages may differ.
    usual = {index % 2: gutters for index, gutters in enumerate(found) if gutters}
    by_column = defaultdict(list)
    for index, (page, gutters) in enumerate(zip(pages, found, strict=True)):
        if mostly_columns and not gutters:
            gutters = usual.get(index % 2) or usual[1 - index % 2]
        for line in page.lines:
            first, last = bisect_left(gutters, line.left), bisect_left(gutters, line.right)
            column = (first, len(gutters)) if gutters and first == last else None
            by_column[round(page.width), column].append(line)
    for column_lines in by_column.values():
        column_lines.sort(key=lambda line: line.page % 2)
        sides = [list(side) for _, side in groupby(column_lines, key=lambda line: line.page % 2)]
        margins = [_margins(side) for side in sides]
        shifts = [first - last for first, last in zip(margins[0], margins[-1], strict=True)]
        # Facing pages of a bound thesis move both margins the same way.
        is_mirrored = min(shifts) > 5 or max(shifts) < -5
        for lines in sides if is_mirrored else [column_lines]:
            left, right = _margins(lines)
            for line in lines:
                line.indent, line.right_space = line.left - left, right - line.right


def _margins(lines: list[PdfLine]) -> tuple[float, float]:
    body = [line for line in lines if line.kind is None] or lines
    widest = _quantile([line.width for line in body], 0.9)
    long = [line for line in body if line.width >= 0.7 * widest] or body
    return _quantile([x.left for x in long], 0.1), _quantile([x.right for x in long], 0.9)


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
    full_width = 0.85 * _quantile([line.width for page in pages for line in page.lines], 0.8)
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
