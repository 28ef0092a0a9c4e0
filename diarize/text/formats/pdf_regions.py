"""The parts of a PDF's pages that lie outside the flow: headers, footnotes, tables, margins."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import groupby, pairwise

from diarize.languages import in_any_language
from diarize.text.formats.builder import NOTE_MARK
from diarize.text.formats.pdf_lines import Line, Page, Rule

_DIGITS = re.compile(r"\d+")
_PAGE = in_any_language(lambda one: one.layout.page)
_OF = in_any_language(lambda one: one.layout.page_of)
_PAGE_NUMBER = re.compile(
    rf"\W{{0,3}}(?:(?:{_PAGE}|p)\W{{1,3}})?(?:\d{{1,4}}|[ivx]{{1,6}})"
    rf"(?: ?(?:/|{_OF}) ?\d{{1,4}})?\W{{0,3}}",
    re.IGNORECASE,
)
_LEADING_MARK = re.compile(r"\d{1,3}|[*†‡]+|[ivx]{1,5}\b")
_DOT_LEADER = re.compile(r"(?:\. ?){5}\w{1,5}$")
# Shares of the page's height, from its top or its foot.
_EDGE = 0.15
_OUTSIDE_MARGIN = 0.075
_SMALL_TYPE = 0.94
_TALLEST_CELL = 15  # lines


def body_size(pages: list[Page]) -> float:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _quantile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * len(values))]


def drop_running_headers(pages: list[Page], size: float) -> None:
    """Headers, footers and page numbers: in rows near an edge that the body never reaches."""
    full_width = 0.85 * _quantile([line.width for page in pages for line in page.lines], 0.8)
    rows: defaultdict[int, list[Line]] = defaultdict(list)
    for page in pages:
        for line in page.lines:
            is_note = line.kind == "footnote" and not _is_footer(line, page)
            if min(line.y, page.height - line.y) < _EDGE * page.height and not is_note:
                # Counted from the nearer edge, since pages may differ in height.
                rows[round(line.y - page.height * (line.y > page.height / 2))].append(line)
    tops = [max((line.y for line in page.lines), default=0) for page in pages]
    feet = [min((line.y for line in page.lines), default=0) for page in pages]
    dropped: set[Line] = set()
    for height, lines in rows.items():
        pages_with = defaultdict(set)
        for line in lines:
            pages_with[_DIGITS.sub("0", line.text)].add(line.page)
        repeats = {
            line
            for line in lines
            if len(pages_with[_DIGITS.sub("0", line.text)]) > max(1, len(pages) // 50)
        }
        outermost = [x for x in lines if abs(x.y - (tops if height < 0 else feet)[x.page - 1]) < 2]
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


def _columns(lines: list[Line]) -> list[list[Line]]:
    """Split where the flow climbs back up the page."""
    columns = [lines[:1]]
    for before, after in pairwise(lines):
        if after.y > before.y + before.size:
            columns.append([])
        columns[-1].append(after)
    return columns


def _separator(rules: list[Rule], above: Line, line: Line) -> int | None:
    """The length of a rule that stands between two lines."""
    first = bisect_left(rules, line.y + 0.6 * line.size, key=lambda rule: rule.y)
    # Any closer under the line above, a rule underlines it.
    highest = min(above.y - 0.3 * above.size, line.y + 3 * line.size)
    for rule in rules[first : first + 3]:
        if rule.y < highest and abs(rule.left - line.left) < 4 * line.size:
            return round(rule.right - rule.left)
    return None


def _is_footer(line: Line, page: Page) -> bool:
    is_number = line.y < _EDGE * page.height and _PAGE_NUMBER.fullmatch(line.text)
    return bool(is_number) or line.y < _OUTSIDE_MARGIN * page.height


def mark_footnotes(pages: list[Page], size: float) -> None:
    """Notes start at a line that opens with a mark, and is in small type or under a rule."""
    marks: set[str] = set()
    separators: set[int | None] = set()
    last_note = ""
    for page in pages:
        rules = sorted(page.rules, key=lambda rule: rule.y)
        for column in _columns(page.lines):
            large = [
                index
                for index, line in enumerate(column)
                if line.size >= _SMALL_TYPE * size and not _is_footer(line, page)
            ]
            for index, line in enumerate(column):
                is_small = not large or index > large[-1]
                rule = _separator(rules, column[index - 1], line) if index else None
                lead = _LEADING_MARK.match(line.pieces[0].text)
                is_called = lead is not None and lead[0] in marks
                is_cut = last_note[-1:].isalpha() and index == (large[-1] + 1 if large else 0)
                # A note that runs over from the page before has no mark.
                runs_over = (rule and rule in separators) or (
                    is_small and separators and (rule or (is_cut and line.text[:1].islower()))
                )
                if runs_over or ((is_called or line.pieces[0].raised) and (is_small or rule)):
                    separators.add(rule)
                    _mark_notes(column[index:], marks)
                    notes = [note for note in column[index:] if not _is_footer(note, page)]
                    last_note = notes[-1].text if notes else ""
                    break
                for piece in line.pieces:
                    if piece.raised and NOTE_MARK.fullmatch(piece.text.strip()):
                        marks.update(_LEADING_MARK.findall(piece.text))


def _mark_notes(lines: list[Line], marks: set[str]) -> None:
    for line in lines:
        line.kind = "footnote"
        first = line.pieces[0]
        if (lead := _LEADING_MARK.match(first.text)) and lead[0] in marks:
            marks.remove(lead[0])
            line.pieces[0] = first._replace(text=first.text[lead.end() :].lstrip(". "))
            line.opens_item = True


def _row_around(lines: list[Line], step: int) -> tuple[int, int] | None:
    """The lines of the two cells, if the flow steps sideways to `lines[step]`."""
    before, after = lines[step - 1], lines[step]
    rise = (after.y - before.y) / before.size
    if after.left < before.right or not -0.7 < rise < 1.2 * _TALLEST_CELL:
        return None
    first, last = step - 1, step
    while first > max(0, step - _TALLEST_CELL):
        above = lines[first - 1]
        if above.right > after.left or not lines[first].y < above.y < after.y + after.size / 2:
            break
        first -= 1
    border = (max(line.right for line in lines[first:step]) + after.left) / 2
    while last + 1 < min(len(lines), step + _TALLEST_CELL):
        below = lines[last + 1]
        if below.left < border or not 0 < lines[last].y - below.y < 2.5 * below.size:
            break
        last += 1
    return first, last


def mark_tables(pages: list[Page]) -> None:
    """Two rows or more of cells side by side, and the dotted lines of a table of contents."""
    for page in pages:
        lines = [line for line in page.lines if line.kind is None]
        tables: list[tuple[int, int, set[int]]] = []
        for step in range(1, len(lines)):
            if row := _row_around(lines, step):
                first, heights = row[0], set[int]()
                if tables and first <= tables[-1][1] + 1:
                    earlier, _, heights = tables.pop()
                    first = min(first, earlier)
                heights.add(round(lines[step].y))
                tables.append((first, row[1], heights))
        for first, last, heights in tables:
            for line in lines[first : last + 1] if len(heights) > 1 else ():
                line.kind = "table"
        for line in lines:
            if _DOT_LEADER.search(line.text[-20:]):
                line.kind = "contents"


def _has_two_columns(page: Page) -> bool:
    lines = [line for line in page.lines if line.kind is None and line.width > page.width / 4]
    return sum(line.left > 0.48 * page.width for line in lines) >= 5


def measure_margins(pages: list[Page]) -> None:
    """Set each line's `indent` and `room`, from all the lines in its column on pages like it."""
    two_columns = [_has_two_columns(page) for page in pages]
    mostly_two = 2 * sum(two_columns) >= len(pages)
    lanes = defaultdict(list)
    for page, has_two in zip(pages, two_columns, strict=True):
        for line in page.lines:
            side = (line.left > 0.48 * page.width) - (line.right < 0.52 * page.width)
            lanes[round(page.width), side if has_two or mostly_two else 0].append(line)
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
    widest = _quantile([line.width for line in flow], 0.9)
    long = [line for line in flow if line.width >= 0.7 * widest] or flow
    return _quantile([x.left for x in long], 0.1), _quantile([x.right for x in long], 0.9)
