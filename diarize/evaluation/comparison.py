"""The outcome of a comparison, and its tables."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from diarize.errors import InputError
from diarize.evaluation.statistics import Estimate, Pooled
from diarize.evaluation.tables import Best, Grid, latex, markdown, to_csv
from diarize.files import PathLike, write_whole

FORMAT_VERSION = 1
# What `Comparison.save` writes, and how each file begins.
_OPENINGS = {
    "table.md": r"\| Method +\|.* Failed \|\n\| ---",
    "table.csv": r"method,.*,p_value,seconds,fit_seconds,failures\n",
    "table.tex": r"\\begin\{tabular\}\{lr+\}\n\\toprule\nMethod & .* & Failed \\\\\n",
    "documents.csv": r"method,document,group,.*,seconds,failure\n",
    "breakdowns.md": r"## .* by .*\n\n\| Method +\|",
    "manifest.json": r'\{\n "format_version": \d+,\n "versions": \{[^}]*"author-diarize"',
}
FILES = tuple(_OPENINGS)


@dataclass(frozen=True)
class Measure:
    """`on_failure` is what a case scores where a method fails on it."""

    key: str
    title: str
    lower_is_better: bool = False
    on_failure: float = 0.0
    # False leaves it to the CSV and JSON, so that a printed table fits a page.
    shown: bool = True
    # For a measure that is no mean over the cases: its value, from the sum of their tallies.
    pooled: Pooled | None = None

    def values(self, outcomes: "Sequence[Outcome]") -> list[Any]:
        return [outcome.tally if self.pooled else outcome.scores[self.key] for outcome in outcomes]

    def over(self, outcomes: "Sequence[Outcome]") -> float:
        values = self.values(outcomes)
        return float(self.pooled(np.sum(values, axis=0))) if self.pooled else fmean(values)

    def merit(self, value: float) -> float:
        return -value if self.lower_is_better else value


@dataclass(frozen=True)
class Outcome:
    """One method on one case. `failure` is the cause, and then there is no answer."""

    case: str
    scores: Mapping[str, float]
    seconds: float
    answer: Any = field(default=None, repr=False)
    failure: str | None = None
    tally: Sequence[int] = ()


@dataclass(frozen=True)
class Row:
    """One method on all cases. `p_value` is None for the best; `seconds` is the mean for a case."""

    method: str
    estimates: Mapping[str, Estimate]
    p_value: float | None
    seconds: float | None
    fit_seconds: float | None
    outcomes: tuple[Outcome, ...] = field(repr=False)

    @property
    def failures(self) -> int:
        return sum(outcome.failure is not None for outcome in self.outcomes)


@dataclass(frozen=True, repr=False)
class Comparison:
    """Rows are ranked by the first measure. `comparison["name"]` is a method's row."""

    measures: tuple[Measure, ...]
    rows: tuple[Row, ...]
    cases: tuple[Any, ...]
    # For each case, the class it falls into in each breakdown.
    facets: tuple[Mapping[str, str], ...]
    notes: tuple[str, ...]
    manifest: Mapping[str, Any]

    def __getitem__(self, method: str) -> Row:
        return {row.method: row for row in self.rows}[method]

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def to_markdown(self) -> str:
        notes = "".join(f"- {markdown(note)}\n" for note in self.notes)
        return f"{self.grid().to_markdown()}\n{notes}"

    def to_latex(self) -> str:
        """A `tabular` that needs the package booktabs, with the notes as comments."""
        return self.grid().to_latex() + "".join(f"% {latex(note)}\n" for note in self.notes)

    def to_csv(self) -> str:
        header = [f"{m.key}{part}" for m in self.measures for part in ("", "_low", "_high")]
        rows = [
            [
                row.method,
                *(_known(value) for m in self.measures for value in row.estimates[m.key]),
                *(row.p_value, row.seconds, row.fit_seconds, row.failures),
            ]
            for row in self.rows
        ]
        return to_csv([["method", *header, "p_value", "seconds", "fit_seconds", "failures"], *rows])

    def documents(self) -> list[dict[str, Any]]:
        """A record for each method and case, as `pandas.DataFrame` takes them."""
        return [
            {"method": row.method, "document": case.name, "group": case.group}
            | dict.fromkeys(self.breakdown_names)
            | {**facets, **outcome.scores, "seconds": outcome.seconds, "failure": outcome.failure}
            for row in self.rows
            for case, facets, outcome in zip(self.cases, self.facets, row.outcomes, strict=True)
        ]

    @property
    def breakdown_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for facets in self.facets for name in facets))

    def breakdown(self, by: str) -> dict[str, dict[str, float]]:
        """For each class of cases, each method's value of the first measure."""
        if by not in self.breakdown_names:
            raise InputError(f"no breakdown by {by!r}: choose from {self.breakdown_names}")
        members = defaultdict(list)
        for index, facets in enumerate(self.facets):
            if by in facets:
                members[facets[by]].append(index)
        return {
            label: {
                row.method: self.measures[0].over([row.outcomes[i] for i in members[label]])
                for row in self.rows
            }
            for label in sorted(members, key=_by_first_number)
        }

    def breakdowns_markdown(self) -> str:
        sections = []
        for by in self.breakdown_names:
            means, sizes = self.breakdown(by), Counter(facets.get(by) for facets in self.facets)
            header = ["Method", *(f"{label} ({sizes[label]})" for label in means)]
            rows = [[r.method, *(f"{m[r.method]:.3f}" for m in means.values())] for r in self.rows]
            title = markdown(f"{self.measures[0].title} by {by}")
            sections.append(f"## {title}\n\n{Grid(header, rows).to_markdown()}")
        return "\n".join(sections)

    def grid(self) -> Grid:
        columns = {"Method": [row.method for row in self.rows]}
        for measure in (measure for measure in self.measures if measure.shown):
            estimates = [row.estimates[measure.key] for row in self.rows]
            best = max(measure.merit(estimate.mean) for estimate in estimates)
            columns[measure.title] = [
                (Best if len(estimates) > 1 and measure.merit(e.mean) == best else str)(e)
                for e in estimates
            ]
        if len(self.rows) > 1:
            columns["p"] = [_shown_p(row.p_value) for row in self.rows]
        if any(row.seconds is not None for row in self.rows):
            columns["Seconds"] = [
                "" if r.seconds is None else f"{r.seconds:.3f}" for r in self.rows
            ]
        columns["Failed"] = [str(row.failures) for row in self.rows]
        return Grid(list(columns), list(zip(*columns.values(), strict=True)))

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {
                "method": row.method,
                "measures": {
                    key: dict(zip(Estimate._fields, map(_known, estimate), strict=True))
                    for key, estimate in row.estimates.items()
                },
                "p_value": row.p_value,
                "seconds": row.seconds,
                "fit_seconds": row.fit_seconds,
                "failures": row.failures,
            }
            for row in self.rows
        ]
        return {
            "format_version": FORMAT_VERSION,
            "type": "comparison",
            "rows": rows,
            "documents": self.documents(),
            "notes": list(self.notes),
            "manifest": dict(self.manifest),
        }

    def save(self, folder: PathLike) -> None:
        """Write the tables, the results for each document and the manifest: see `FILES`."""
        documents = self.documents()
        contents = (
            self.to_markdown(),
            self.to_csv(),
            self.to_latex(),
            to_csv([list(documents[0]), *(list(record.values()) for record in documents)]),
            self.breakdowns_markdown(),
            json.dumps({"format_version": FORMAT_VERSION, **self.manifest}, indent=1) + "\n",
        )
        for name, content in zip(FILES, contents, strict=True):
            write_whole(Path(folder, name), content, private=False)


def is_saved(name: str, path: Path) -> bool:
    """Whether the file at `path` is one that `Comparison.save` wrote as `name`."""
    with open(path, encoding="utf-8", newline="") as file:
        return bool(re.match(_OPENINGS[name], file.read(100_000)))


def binned(value: float, starts: Sequence[int], unit: str = "") -> str:
    """The class of a value among those that begin at `starts`, such as "5-7" or "8 or more"."""
    low = max(start for start in starts if start <= max(value, starts[0]))
    if low == starts[-1]:
        return f"{low}{unit} or more"
    high = starts[starts.index(low) + 1] - 1
    return f"{low}{unit}" if low == high else f"{low}-{high}{unit}"


def _by_first_number(label: str) -> tuple[int, str]:
    number = re.search(r"[0-9]{1,18}", label)
    return int(number[0]) if number else -1, label


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value


def _shown_p(p_value: float | None) -> str:
    if p_value is None:
        return "best"
    # Rounded up, so that no p-value reads as 0.
    return f"{math.ceil(p_value * 1000) / 1000:.3f}"
