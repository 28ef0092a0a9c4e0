"""The columns of a PDF's pages, and each line's distance from the margins of its own."""

from bisect import bisect_left
from collections import defaultdict
from itertools import groupby, pairwise

from diarize.text.formats.pdf.lines import Page, PdfLine

_FEWEST_LINES = 3


def quantile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * len(values))]


def _gutters(page: Page) -> list[float]:
    """Where the blank strips between the page's columns lie."""
    lines = [x for x in page.lines if x.kind is None and page.width / 6 < x.width < page.width / 2]
    columns: list[list[PdfLine]] = []
    right = float("-inf")
    usual = quantile([line.width for line in lines], 0.5) if lines else 0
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
    widest = quantile([line.width for line in body], 0.9)
    long = [line for line in body if line.width >= 0.7 * widest] or body
    return quantile([x.left for x in long], 0.1), quantile([x.right for x in long], 0.9)
