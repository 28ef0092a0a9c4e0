"""The columns of a PDF's pages, and each line's distance from the margins of its own."""

from bisect import bisect_left
from collections import defaultdict
from itertools import groupby, pairwise

from diarize.text.formats.pdf.lines import Line, Page

_FEWEST_LINES = 3


def quantile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * len(values))]


def _gutters(page: Page) -> list[float]:
    """Where the blank strips between the page's columns lie."""
    lines = [x for x in page.lines if x.kind is None and page.width / 6 < x.width < page.width / 2]
    columns: list[list[Line]] = []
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
    """Set each line's `indent` and `room`, from all the lines in its column on pages like it."""
    found = [_gutters(page) for page in pages]
    mostly_columns = 2 * sum(map(bool, found)) >= len(pages)
    # For a page that is too empty to show its columns; facing pages may differ.
    usual = {index % 2: gutters for index, gutters in enumerate(found) if gutters}
    lanes = defaultdict(list)
    for index, (page, gutters) in enumerate(zip(pages, found, strict=True)):
        if mostly_columns and not gutters:
            gutters = usual.get(index % 2) or usual[1 - index % 2]
        for line in page.lines:
            first, last = bisect_left(gutters, line.left), bisect_left(gutters, line.right)
            column = (first, len(gutters)) if gutters and first == last else None
            lanes[round(page.width), column].append(line)
    for lane in lanes.values():
        lane.sort(key=lambda line: line.page % 2)
        sides = [list(side) for _, side in groupby(lane, key=lambda line: line.page % 2)]
        margins = [_margins(side) for side in sides]
        shifts = [first - last for first, last in zip(margins[0], margins[-1], strict=True)]
        # Facing pages of a bound thesis move both margins the same way.
        is_mirrored = min(shifts) > 5 or max(shifts) < -5
        for lines in sides if is_mirrored else [lane]:
            left, right = _margins(lines)
            for line in lines:
                line.indent, line.room = line.left - left, right - line.right


def _margins(lines: list[Line]) -> tuple[float, float]:
    flow = [line for line in lines if line.kind is None] or lines
    widest = quantile([line.width for line in flow], 0.9)
    long = [line for line in flow if line.width >= 0.7 * widest] or flow
    return quantile([x.left for x in long], 0.1), quantile([x.right for x in long], 0.9)
