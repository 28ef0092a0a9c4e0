"""The result of a comparison on one set: its rows, its tables, and its form in JSON."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from diarize.errors import InputError
from diarize.evaluation.measure import Measure, aggregate, higher_is_better
from diarize.evaluation.metrics import POOLED
from diarize.evaluation.saving import FILES, FORMAT_VERSION, load_saved, to_json
from diarize.evaluation.statistics import Estimate
from diarize.evaluation.tables import Best, Grid, markdown, to_csv
from diarize.files import PathLike, write_whole
from diarize.spans import Turn


@dataclass(frozen=True)
class Outcome:
    """One method on one document.

    Attributes:
        case: The document's name.
        scores: The value of each measure, by its name.
        seconds: The wall time from the text to the answer.
        answer: The answer; within a document, as turns. None after a failure.
        failure: Why the method failed, or None.
        counts: The counts behind pooled measures.
    """

    case: str
    scores: Mapping[str, float]
    seconds: float
    answer: Any = field(default=None, repr=False)
    failure: str | None = None
    counts: Sequence[int] = ()


@dataclass(frozen=True)
class Row:
    """One method on all documents.

    Attributes:
        method: Its label.
        estimates: The mean and 95% interval of each measure, by its name.
        p_value: Of the paired test against the best method. None for the best, and where
            `seen_test_texts` is true.
        seconds: The mean wall time for a document; None for answers that were made earlier.
        fit_seconds: The wall time of training and tuning in all folds; None without either.
        outcomes: One for each document.
        tuned: Whether its parameters were tuned in each fold. The manifest has the values.
        seen_test_texts: Whether it was, or may have been, trained on the documents. It is then
            not ranked.
    """

    method: str
    estimates: Mapping[str, Estimate]
    p_value: float | None
    seconds: float | None
    fit_seconds: float | None
    outcomes: tuple[Outcome, ...] = field(repr=False)
    _: KW_ONLY
    tuned: bool = False
    seen_test_texts: bool = False

    @property
    def failures(self) -> int:
        """The number of documents on which the method failed."""
        return sum(outcome.failure is not None for outcome in self.outcomes)


def values_of(measure: Measure, outcomes: Sequence[Outcome]) -> list[Any]:
    """Each outcome's score, or its counts if the measure is pooled."""
    return [one.counts if measure.pooled else one.scores[measure.key] for one in outcomes]


def tuning_word(row: Row) -> str:
    """The row's entry under "Tuned"."""
    return "yes" if row.tuned else "no" if row.fit_seconds is None else "trained"


def _none_for_nan(value: float) -> float | None:
    return None if math.isnan(value) else value


def _stored_turns(turns: object) -> list[list[int]] | None:
    """Turns as lists for JSON, or None for another kind of answer, such as a clustering."""
    if isinstance(turns, tuple) and turns and isinstance(turns[0], Turn):
        return [[int(number) for number in turn] for turn in turns]
    return None


def _loaded_turns(stored: list[list[int]] | None) -> tuple[Turn, ...] | None:
    return None if stored is None else tuple(Turn(*map(int, turn)) for turn in stored)


def _stored_row(row: Row) -> dict[str, Any]:
    """A row for JSON, without the scores that `Comparison.documents` holds."""
    return {
        "method": row.method,
        "measures": {
            key: dict(zip(Estimate._fields, map(_none_for_nan, estimate), strict=True))
            for key, estimate in row.estimates.items()
        },
        "p_value": row.p_value,
        "seconds": row.seconds,
        "fit_seconds": row.fit_seconds,
        "failures": row.failures,
        "tuned": row.tuned,
        "seen_test_texts": row.seen_test_texts,
        "answers": [_stored_turns(outcome.answer) for outcome in row.outcomes],
        "counts": [list(outcome.counts) for outcome in row.outcomes],
    }


def _loaded_row(stored: Mapping[str, Any], documents: Sequence[Mapping[str, Any]]) -> Row:
    estimates = {
        key: Estimate(*(math.nan if one[part] is None else one[part] for part in Estimate._fields))
        for key, one in stored["measures"].items()
    }
    records = [record for record in documents if record["method"] == stored["method"]]
    outcomes = tuple(
        Outcome(
            record["document"],
            {key: float(record[key]) for key in estimates},
            record["seconds"],
            _loaded_turns(answer),
            record["failure"],
            tuple(counts),
        )
        for record, answer, counts in zip(records, stored["answers"], stored["counts"], strict=True)
    )
    plain = ("method", "p_value", "seconds", "fit_seconds", "tuned", "seen_test_texts")
    return Row(estimates=estimates, outcomes=outcomes, **{name: stored[name] for name in plain})


NOT_RANKED = "not ranked"
# How a changepoint method describes itself.
_SEARCH_AND_SIGNAL = re.compile(r"(.+), (\S+) signal")


class SavedCase(NamedTuple):
    """What a saved comparison keeps of a problem. The text is not saved."""

    name: str
    group: str
    truth: tuple[Turn, ...] | None


@dataclass(frozen=True, repr=False)
class Comparison:
    """Methods compared on one set. Printing it gives the table; `comparison["name"]` is a row.

    Attributes:
        measures: The columns. The first ranks the methods.
        rows: One for each method, the best first. Those that have seen the test texts come last.
        cases: The problems. After `load`, only their names, groups and truths.
        categories: For each problem, its category in each breakdown.
        notes: How to read the table, and warnings about its rows.
        manifest: What it takes to repeat the run: versions, seed, options, each method's tuned
            values in each fold, each problem's fold, and the SHA-256 of the data.
    """

    measures: tuple[Measure, ...]
    rows: tuple[Row, ...]
    cases: tuple[Any, ...]
    categories: tuple[Mapping[str, str], ...]
    notes: tuple[str, ...]
    manifest: Mapping[str, Any]

    def __getitem__(self, method: str) -> Row:
        return {row.method: row for row in self.rows}[method]

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def to_markdown(self) -> str:
        """The table, with its notes as a list under it, and then any `search_by_signal`."""
        table, crossed = self.grid().to_markdown(self.notes), self.search_by_signal()
        return f"{table}\n{crossed.to_markdown()}" if crossed else table

    def search_by_signal(self) -> Grid | None:
        """The first measure and its interval, with searches in rows and signals in columns.

        The table has `to_markdown` and `to_latex`. It is None unless a search ran on two signals.
        """
        cells: dict[str, dict[str, str]] = defaultdict(dict)
        of_method = dict(
            zip((r.method for r in self.rows), self.cells(self.measures[0]), strict=True)
        )
        signals: dict[str, None] = {}
        for method, record in self.manifest.get("methods", {}).items():
            if named := _SEARCH_AND_SIGNAL.fullmatch(record.get("description", "")):
                search, signal = named.groups()
                cell, signals[signal] = of_method[method], None
                cell = f"{cell}, {NOT_RANKED}" if self[method].seen_test_texts else cell
                # Two lambdas, say, have one description.
                cells[method if signal in cells[search] else search][signal] = cell
        if not any(len(own) > 1 for own in cells.values()):
            return None
        rows = [[search, *(own.get(s, "") for s in signals)] for search, own in cells.items()]
        return Grid([f"{self.measures[0].title}, search by signal", *signals], rows)

    def to_latex(self) -> str:
        """A `tabular` that needs the package booktabs, with its notes in small print under it."""
        return self.grid().to_latex(self.notes)

    def to_csv(self) -> str:
        """A line for each method, with every measure's mean and bounds. It has no notes."""
        header = [f"{m.key}{part}" for m in self.measures for part in ("", "_low", "_high")]
        more = ("p_value", "seconds", "fit_seconds", "failures", "tuned", "seen_test_texts")
        rows = [
            [
                row.method,
                *(_none_for_nan(value) for m in self.measures for value in row.estimates[m.key]),
                *(getattr(row, name) for name in more),
            ]
            for row in self.rows
        ]
        return to_csv([["method", *header, *more], *rows])

    def documents(self) -> list[dict[str, Any]]:
        """A record for each method and problem, as `pandas.DataFrame` takes them."""
        blank = dict.fromkeys(self.breakdown_names)
        return [
            {"method": row.method, "document": case.name, "group": case.group}
            | {**blank, **own, **outcome.scores}
            | {"seconds": outcome.seconds, "failure": outcome.failure}
            for row in self.rows
            for case, own, outcome in zip(self.cases, self.categories, row.outcomes, strict=True)
        ]

    @property
    def breakdown_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for own in self.categories for name in own))

    def breakdown(self, by: str) -> dict[str, dict[str, float]]:
        """For each category of problems, each method's value of the first measure.

        Args:
            by: "words", "authors", "borders", "kind of border", "intruding text", "kind of splice"
                or "folder", as far as the task and the set have them.
        """
        if by not in self.breakdown_names:
            raise InputError(f"no breakdown by {by!r}: choose from {self.breakdown_names}")
        members, measure = defaultdict(list), self.measures[0]
        for index, own in enumerate(self.categories):
            if by in own:
                members[own[by]].append(index)
        values = {row.method: values_of(measure, row.outcomes) for row in self.rows}
        return {
            label: {
                method: aggregate(measure, [own[index] for index in members[label]])
                for method, own in values.items()
            }
            for label in sorted(members, key=_by_first_number)
        }

    def breakdowns_markdown(self) -> str:
        sections = []
        for by in self.breakdown_names:
            means, sizes = self.breakdown(by), Counter(own.get(by) for own in self.categories)
            header = ["Method", *(f"{label} ({sizes[label]})" for label in means)]
            rows = [
                [
                    f"{row.method} ({NOT_RANKED})" if row.seen_test_texts else row.method,
                    *(f"{own[row.method]:.3f}" for own in means.values()),
                ]
                for row in self.rows
            ]
            title = markdown(f"{self.measures[0].title} by {by}")
            sections.append(f"## {title}\n\n{Grid(header, rows).to_markdown()}")
        return "\n".join(sections)

    def cells(self, measure: Measure) -> list[str]:
        """Each row's estimate, with the best of the ranked rows marked."""
        merits = {
            row.method: higher_is_better(measure, row.estimates[measure.key].mean)
            for row in self.rows
            if not row.seen_test_texts and len(self.rows) > 1
        }
        best = [method for method, merit in merits.items() if merit == max(merits.values())]
        return [(Best if r.method in best else str)(r.estimates[measure.key]) for r in self.rows]

    def grid(self) -> Grid:
        rows = self.rows
        columns = [("Method", [row.method for row in rows])]
        columns += [(m.title, self.cells(m)) for m in self.measures if m.shown]
        if len(rows) > 1:
            columns.append(("p", [_shown_p(row) for row in rows]))
        columns.append(("Tuned", [tuning_word(row) for row in rows]))
        if any(row.seconds is not None for row in rows):
            seconds = ["" if row.seconds is None else f"{row.seconds:.3f}" for row in rows]
            columns.append(("Seconds", seconds))
        columns.append(("Failed", [str(row.failures) for row in rows]))
        header, cells = zip(*columns, strict=True)
        return Grid(header, list(zip(*cells, strict=True)))

    def to_dict(self) -> dict[str, Any]:
        """Everything but the texts, in types that JSON can hold."""
        return {
            "format_version": FORMAT_VERSION,
            "type": "comparison",
            "measures": [_stored_measure(measure) for measure in self.measures],
            "rows": [_stored_row(row) for row in self.rows],
            "documents": self.documents(),
            "cases": [
                {"name": case.name, "group": case.group, "truth": _stored_turns(case.truth)}
                | {"categories": dict(own)}
                for case, own in zip(self.cases, self.categories, strict=True)
            ],
            "notes": list(self.notes),
            "manifest": dict(self.manifest),
        }

    def save(self, folder: PathLike) -> None:
        """Write the tables, each document's results, the manifest, and what `load` reads.

        Args:
            folder: Gets table.md, table.csv, table.tex, documents.csv, breakdowns.md,
                manifest.json and comparison.json. None of them holds a text.
        """
        documents = self.documents()
        contents = (
            self.to_markdown(),
            self.to_csv(),
            self.to_latex(),
            to_csv([list(documents[0]), *(list(record.values()) for record in documents)]),
            self.breakdowns_markdown(),
            to_json({"format_version": FORMAT_VERSION, **self.manifest}, indent=1),
            to_json(self.to_dict()),
        )
        for name, content in zip(FILES, contents, strict=True):
            write_whole(Path(folder, name), content, private=False)

    @classmethod
    def load(cls, path: PathLike) -> "Comparison":
        """Read a saved comparison, which gives the same tables, breakdowns and plots.

        One of release 0.1.0 holds no borders, so it cannot be plotted.

        Args:
            path: The folder that `save` wrote, or a file with the JSON of `to_dict`.

        Raises:
            InputError: It is missing or damaged.
        """
        return load_saved(path, "comparison.json", "comparison", comparison_from)


def comparison_from(stored: Mapping[str, Any]) -> Comparison:
    """Undo `Comparison.to_dict`."""
    cases = stored["cases"]
    return Comparison(
        tuple(Measure(**one | {"pooled": POOLED.get(one["pooled"])}) for one in stored["measures"]),
        tuple(_loaded_row(row, stored["documents"]) for row in stored["rows"]),
        tuple(SavedCase(one["name"], one["group"], _loaded_turns(one["truth"])) for one in cases),
        tuple(dict(one["categories"]) for one in cases),
        tuple(stored["notes"]),
        dict(stored["manifest"]),
    )


def _stored_measure(measure: Measure) -> dict[str, Any]:
    plain = {name: getattr(measure, name) for name in ("key", "title", "lower_is_better", "shown")}
    return plain | {"pooled": measure.pooled and measure.pooled.__name__}


def binned(value: float, starts: Sequence[int], unit: str = "") -> str:
    """The bin of a value among those that begin at `starts`, such as "5-7" or "8 or more"."""
    low = max(start for start in starts if start <= max(value, starts[0]))
    if low == starts[-1]:
        return f"{low}{unit} or more"
    high = starts[starts.index(low) + 1] - 1
    return f"{low}{unit}" if low == high else f"{low}-{high}{unit}"


def _by_first_number(label: str) -> tuple[int, str]:
    number = re.search(r"[0-9]{1,18}", label)
    return int(number[0]) if number else -1, label


def _shown_p(row: Row) -> str:
    if row.p_value is None:
        return NOT_RANKED if row.seen_test_texts else "best"
    # Rounded up, so that no p-value reads as 0.
    return f"{math.ceil(row.p_value * 1000) / 1000:.3f}"
