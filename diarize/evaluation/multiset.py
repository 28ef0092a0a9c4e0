"""Methods compared on several sets, by their mean ranks (Demšar 2006)."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from diarize.datasets.sample import SAMPLE_NOTE
from diarize.errors import InputError
from diarize.evaluation.comparison import NOT_RANKED, Comparison, comparison_from, tuning_word
from diarize.evaluation.measure import higher_is_better
from diarize.evaluation.saving import FORMAT_VERSION, RANK_FILES, load_saved, set_folder, to_json
from diarize.evaluation.tables import Best, Grid, to_csv
from diarize.files import PathLike, write_whole

_KIND = "comparison of sets"
_LEVEL = 0.05


@dataclass(frozen=True, repr=False)
class MultiSetComparison:
    """The same methods on several sets. Printing it gives the table; `it["name"]` is one set's.

    `compare_sets` makes one. So does `MultiSetComparison({"a": first, "b": second})`, from
    comparisons that were run or saved earlier.

    Attributes:
        comparisons: Each set's `Comparison`, by its name. A set ranks by its own first measure.
    """

    comparisons: Mapping[str, Comparison]

    def __post_init__(self) -> None:
        tables = list(self.comparisons.values()) if isinstance(self.comparisons, Mapping) else []
        if len(tables) < 2 or not all(isinstance(table, Comparison) for table in tables):
            raise InputError("ranks need a dict from the names of two sets or more to comparisons")
        if len({frozenset(row.method for row in table.rows) for table in tables}) > 1:
            raise InputError("ranks need the same methods, under the same labels, on every set")

    def __getitem__(self, name: str) -> Comparison:
        return self.comparisons[name]

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _methods(self) -> list[str]:
        return [row.method for row in next(iter(self.comparisons.values())).rows]

    def _seen(self, method: str) -> list[str]:
        return [name for name, table in self.comparisons.items() if table[method].seen_test_texts]

    def _ranks(self) -> dict[str, list[float]]:
        """Each ranked method's rank on each set. Tied methods share the mean of their ranks."""
        ranks: dict[str, list[float]] = {m: [] for m in self._methods() if not self._seen(m)}
        for table in self.comparisons.values():
            means = np.array([_mean(table, method) for method in ranks]).round(12)
            own = stats.rankdata(-higher_is_better(table.measures[0], means))
            for method, rank in zip(ranks, own.tolist(), strict=True):
                ranks[method].append(rank)
        return ranks

    @property
    def mean_ranks(self) -> dict[str, float]:
        """Each method's mean rank, where 1 is best, in that order. A method that has seen the
        texts of any set is left out."""
        means = {method: float(np.mean(own)) for method, own in self._ranks().items()}
        return dict(sorted(means.items(), key=lambda item: item[1]))

    @property
    def critical_difference(self) -> float | None:
        """The least difference of mean ranks that Nemenyi's test finds at 0.05. None with fewer
        than two ranked methods."""
        k, n = len(self._ranks()), len(self.comparisons)
        if k < 2:
            return None
        q = stats.studentized_range.ppf(1 - _LEVEL, k, np.inf) / math.sqrt(2)
        return float(q * math.sqrt(k * (k + 1) / (6 * n)))

    @property
    def p_value(self) -> float | None:
        """The p-value of Friedman's test. None with fewer than three ranked methods."""
        ranks = list(self._ranks().values())
        if len(ranks) < 3:
            return None
        return float(stats.friedmanchisquare(*ranks).pvalue) if np.ptp(ranks) else 1.0

    @property
    def notes(self) -> tuple[str, ...]:
        """How to read the table, and warnings about its rows. Each set has its own too."""
        return tuple(self._notes())

    def _notes(self) -> Iterator[str]:
        if (difference := self.critical_difference) is not None:
            yield (
                f"Over {len(self.comparisons)} sets, mean ranks differ at {_LEVEL} if they are "
                f"{difference:.2f} apart (Nemenyi). The test takes the sets to be independent."
            )
        if (p_value := self.p_value) is not None:
            yield f"Friedman's test that all methods rank alike: p = {p_value:.2g}."
        if any(SAMPLE_NOTE in table.notes for table in self.comparisons.values()):
            yield SAMPLE_NOTE
        for method in self._methods():
            if seen := self._seen(method):
                yield (
                    f"{method}: WARNING: it was, or may have been, trained on texts of "
                    f"{', '.join(seen)}, so it is {NOT_RANKED}."
                )
            for name, table in self.comparisons.items():
                if failures := table[method].failures:
                    yield f"{method} failed on {failures} of {len(table.cases)} in {name}."

    def _in_order(self) -> list[str]:
        return list(dict.fromkeys([*self.mean_ranks, *self._methods()]))

    def grid(self) -> Grid:
        ranks, tables = self.mean_ranks, self.comparisons
        columns = [
            dict(zip((row.method for row in t.rows), t.cells(t.measures[0]), strict=True))
            for t in tables.values()
        ]
        rows = []
        for method in self._in_order():
            cells = [column[method] for column in columns]
            tuned = "/".join(dict.fromkeys(tuning_word(t[method]) for t in tables.values()))
            if method in ranks:
                is_best = len(ranks) > 1 and ranks[method] == min(ranks.values())
                rank = (Best if is_best else str)(f"{ranks[method]:.2f}")
            else:
                cells, rank = [str(cell) for cell in cells], NOT_RANKED
            rows.append([method, *cells, tuned, rank])
        titles = [f"{name}, {table.measures[0].title}" for name, table in tables.items()]
        return Grid(["Method", *titles, "Tuned", "Mean rank"], rows)

    def to_markdown(self) -> str:
        """The table, with its notes as a list under it."""
        return self.grid().to_markdown(self.notes)

    def to_latex(self) -> str:
        """A `tabular` that needs the package booktabs, with its notes in small print under it."""
        return self.grid().to_latex(self.notes)

    def to_csv(self) -> str:
        """A line for each method, with its mean on each set and its mean rank."""
        ranks, tables = self.mean_ranks, self.comparisons.values()
        rows = [[m, *(_mean(t, m) for t in tables), ranks.get(m)] for m in self._in_order()]
        return to_csv([["method", *self.comparisons, "mean_rank"], *rows])

    def to_dict(self) -> dict[str, Any]:
        """The ranks, the tests and each set's comparison, in types that JSON can hold."""
        return {
            "format_version": FORMAT_VERSION,
            "type": _KIND,
            "mean_ranks": self.mean_ranks,
            "critical_difference": self.critical_difference,
            "p_value": self.p_value,
            "notes": list(self.notes),
            "comparisons": {name: table.to_dict() for name, table in self.comparisons.items()},
        }

    def save(self, folder: PathLike) -> None:
        """Write the table of ranks, and each set's comparison.

        Args:
            folder: Gets ranks.md, ranks.csv, ranks.tex and ranks.json, and a numbered subfolder
                for each set.
        """
        contents = self.to_markdown(), self.to_csv(), self.to_latex(), to_json(self.to_dict())
        for name, content in zip(RANK_FILES, contents, strict=True):
            write_whole(Path(folder, name), content, private=False)
        for number, (name, table) in enumerate(self.comparisons.items(), 1):
            table.save(Path(folder, set_folder(number, name)))

    @classmethod
    def load(cls, path: PathLike) -> "MultiSetComparison":
        """Read what `save` wrote.

        Args:
            path: That folder, or a file with the JSON of `to_dict`.

        Raises:
            InputError: It is missing or damaged.
        """

        def from_dict(stored: Mapping[str, Any]) -> MultiSetComparison:
            return cls({name: comparison_from(one) for name, one in stored["comparisons"].items()})

        return load_saved(path, "ranks.json", _KIND, from_dict)


def _mean(table: Comparison, method: str) -> float:
    return table[method].estimates[table.measures[0].key].mean
