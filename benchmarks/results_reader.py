"""Read single figures from benchmarks/results/, for the templates in benchmarks/templates/."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from benchmarks import reporting

_TOTAL = re.compile(r"(All|Both|The new genres)\b")
_COUNTS = re.compile(r"([\d,]+)/([\d,]+)$")
_AFTER_THE_FIGURE = re.compile(r" \(.*|(?<=%) of \d+$")


class MissingFigure(Exception):
    """A template names a table, row or column that the results do not hold."""


def _pick(found: Mapping, name: str, kind: str, where: str):
    if name not in found:
        raise MissingFigure(
            f"{where} has no {kind} {name!r}, which benchmarks/templates/ uses. "
            f"It has {', '.join(map(repr, found))}"
        )
    return found[name]


def _percent(value: float) -> str:
    """A decimal is kept near 0% and 100%, where rounding it would mislead."""
    return f"{value:.1f}%" if 0 < value < 10 or 99 < value < 100 else f"{value:.0f}%"


def _number(figure: str) -> float:
    return float(figure.rstrip("%"))


def _short(cell: str) -> str:
    """A cell without its interval and counts."""
    figure = _AFTER_THE_FIGURE.sub("", cell)
    if not re.fullmatch(r"\d+\.\d%", figure):
        return figure
    counts = _counts(cell)
    return _percent(100 * counts[0] / counts[1] if counts else _number(figure))


def _counts(cell: str) -> list[int]:
    found = _COUNTS.search(cell)
    return [int(count.replace(",", "")) for count in found.groups()] if found else []


@dataclass(frozen=True)
class Column:
    """A column's cells by the labels of their rows. `+` joins the groups of two tables.

    `pooled`, `mean`, `highest` and `lowest` skip empty cells, and rows of totals such as "All".
    """

    where: str
    cells: Mapping[str, str]

    def __call__(self, row: str) -> str:
        return _short(_pick(self.cells, row, "row", self.where))

    def __add__(self, other: "Column") -> "Column":
        return Column(f"{self.where} with {other.where}", {**self.cells, **other.cells})

    def only(self, *rows: str) -> "Column":
        return Column(self.where, {row: _pick(self.cells, row, "row", self.where) for row in rows})

    @property
    def groups(self) -> dict[str, str]:
        return {row: cell for row, cell in self.cells.items() if cell and not _TOTAL.match(row)}

    @property
    def pooled(self) -> str:
        counts = [_counts(cell) for cell in self.groups.values()]
        if not counts or not all(counts):
            raise MissingFigure(f"{self.where} has no counts to pool")
        hits, cases = map(sum, zip(*counts, strict=True))
        return _percent(100 * hits / cases)

    @property
    def mean(self) -> str:
        """The unweighted mean over the groups."""
        figures = [_AFTER_THE_FIGURE.sub("", cell) for cell in self.groups.values()]
        mean = sum(map(_number, figures)) / len(figures)
        return _percent(mean) if figures[0].endswith("%") else f"{mean:.3f}"

    @property
    def highest(self) -> str:
        return self._named(max(self.groups, key=self._value))

    @property
    def lowest(self) -> str:
        return self._named(min(self.groups, key=self._value))

    def _value(self, row: str) -> float:
        return _number(_AFTER_THE_FIGURE.sub("", self.cells[row]))

    def _named(self, row: str) -> str:
        return f"{self(row)} ({re.sub(r', (left out|new)$', '', row)})"


@dataclass(frozen=True)
class Table:
    """A saved table. Calling it with a column's name gives the `Column`."""

    where: str
    source: Mapping[str, object]
    header: list[str]
    rows: list[list[str]]

    def __call__(self, column: str) -> Column:
        places = {name: place for place, name in enumerate(self.header)}
        place = _pick(places, column, "column", self.where)
        return Column(f"{self.where}, {column!r},", {row[0]: row[place] for row in self.rows})

    def under(self, label: str) -> "Table":
        """The rows that start with `label`, which their second cells then name."""
        _pick({row[0]: row for row in self.rows}, label, "row", self.where)
        rows = [row[1:] for row in self.rows if row[0] == label]
        return Table(self.where, self.source, self.header[1:], rows)


def read_table(benchmark: str, name: str) -> Table:
    path = reporting.RESULTS / f"{benchmark}.json"
    stored = _pick(json.loads(path.read_bytes()), name, "table", path.name)
    rows = [[c["best"] if isinstance(c, dict) else c for c in row] for row in stored["rows"]]
    return Table(f"{name!r} in {path.name}", stored["source"], stored["header"], rows)
