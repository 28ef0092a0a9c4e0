"""The report of `diarize check`: a row for each file, kept in order on disk, and its outputs."""

import os
import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from diarize.batch.inputs import InputFile
from diarize.batch.outputs import Output, write_csv
from diarize.batch.reports import Destination, Reports, front_page
from diarize.classes.results import Finding, Submission
from diarize.classes.tests import earlier_work, own_style, shared_wording
from diarize.errors import InputError
from diarize.report.excerpts import Excerpt
from diarize.report.pages import INDEX_TITLE, render
from diarize.results import FORMAT_VERSION, IntrusionCheck
from diarize.stored import plain
from diarize.writers import Verification

COLUMNS = (
    "file",
    "verdict",
    "p_value",
    "false_alarm_rate",
    "words",
    "language",
    "passages",
    "flagged_words",
    "places",
    "notes",
    "error",
    "report",
)
EARLIER_COLUMNS = (
    "student",
    "earlier_verdict",
    "earlier_probability",
    "earlier_p_value",
    "earlier_words",
    "earlier_files",
    "earlier_notes",
    "flagged_by",
)
# These come last, so that the others keep the places that they had in release 0.1.0.
LATER_COLUMNS = ("flagged_by", "author_kinds", "shared_with", "shared_words")
# Nobody reads more than this on a page. The CSV and JSON have every row.
_ROWS_IN_INDEX = 10_000
_TEMP_VARIABLE = "TMP" if os.name == "nt" else "TMPDIR"


def _header(has_earlier: bool) -> tuple[str, ...]:
    earlier = EARLIER_COLUMNS if has_earlier else ()
    return tuple(dict.fromkeys((*COLUMNS, *earlier, *LATER_COLUMNS)))


class Verdicts(NamedTuple):
    own: str
    earlier: str | None
    flagged_by: tuple[str, ...]


Tally = Counter[Verdicts]


@dataclass(frozen=True)
class CheckedFile(Submission):
    """A submission of one file, whose `student` is the file's title.

    Attributes:
        check: The check of its own style, without the text. None if it has an `error`.
        excerpts: The passages that this check flags.
        page: The file name of its page, if one was written.
        owner: The student's name, in a batch with earlier work.
        doubt: Why earlier work that might be the student's is not used.
        comparison: The result against the earlier work.
    """

    check: IntrusionCheck | None = None
    excerpts: tuple[Excerpt, ...] = ()
    page: str | None = None
    owner: str | None = None
    doubt: str | None = None
    comparison: Verification | None = None

    @property
    def file(self) -> str:
        return self.files[0]

    @property
    def own_verdict(self) -> str:
        """The verdict of the check within the document, or "error"."""
        return self.check.verdict if self.check else "error"

    @property
    def earlier_verdict(self) -> str | None:
        if self.owner is not None and not self.earlier_files:
            return "unmatched"
        return self.comparison.verdict if self.comparison else None

    @property
    def flagged_by(self) -> tuple[str, ...]:
        return tuple(finding.test for finding in self.findings if finding.flagged)

    @property
    def verdicts(self) -> Verdicts:
        return Verdicts(self.own_verdict, self.earlier_verdict, self.flagged_by)

    @property
    def leading(self) -> Finding | None:
        """The first finding that flags, or else the first."""
        return max(self.findings, key=lambda finding: finding.flagged, default=None)

    @property
    def label(self) -> str:
        """One word for all tests, so that a flagged row never opens with "consistent"."""
        labels = {
            own_style.TEST.name: "suspicious",
            shared_wording.TEST.name: "shared",
            earlier_work.TEST.name: "different",
        }
        return labels[self.flagged_by[0]] if self.flagged_by else self.own_verdict

    @property
    def rank(self) -> tuple[int, float]:
        """The sort key: by how many tests flag, then by the lowest p-value, with failures last."""
        # Unless it flags, shared wording says nothing of how uneven a document is.
        telling = [f for f in self.findings if f.flagged or f.test != shared_wording.TEST.name]
        if telling:
            return -len(self.flagged_by), min(finding.p_value for finding in telling)
        return 1 if self.check else 2, 0

    @property
    def shared_summary(self) -> str:
        return "".join(f.summary for f in self.findings if f.test == shared_wording.TEST.name)

    @property
    def earlier_notes(self) -> list[str]:
        """Why there is no comparison, or those of its notes that the check does not have too."""
        if self.doubt:
            return [f"Not compared, since {self.doubt}."]
        if not self.comparison or not self.check:
            return []
        return [note for note in self.comparison.notes if note not in self.check.notes]

    def _earlier_cells(self) -> dict[str, object]:
        found = self.comparison
        return {
            "student": self.owner,
            "earlier_verdict": self.earlier_verdict,
            "earlier_probability": found and found.probability,
            "earlier_p_value": found and found.p_value,
            "earlier_words": found and found.known_words,
            "earlier_files": " | ".join(self.earlier_files),
            "earlier_notes": " ".join(self.earlier_notes),
        }

    def cells(self) -> dict[str, object]:
        """The values for the columns of `_header`."""
        always = {"file": self.file, "verdict": self.own_verdict, **self._earlier_cells()}
        if self.check is None:
            return always | {"error": self.error}
        shared_words: Counter[str] = Counter()
        for passage in self.shared:
            shared_words[passage.description] += passage.words
        return always | {
            "p_value": self.check.p_value,
            "false_alarm_rate": self.check.false_alarm_rate,
            "words": self.words,
            "language": self.check.language,
            "passages": len(self.excerpts),
            "flagged_words": sum(excerpt.words or 0 for excerpt in self.excerpts),
            "places": ", ".join(excerpt.place for excerpt in self.excerpts),
            "notes": " ".join(self.check.notes),
            "report": self.page,
            "flagged_by": " and ".join(self.flagged_by),
            "author_kinds": ", ".join(excerpt.author_kind for excerpt in self.excerpts),
            "shared_with": " | ".join(shared_words),
            "shared_words": max(shared_words.values(), default=None),
        }

    def to_json_line(self) -> dict[str, Any]:
        """What `check --json` prints for this file."""
        if self.check is None:
            failure = {"format_version": FORMAT_VERSION, "type": "error", "error": self.error}
            return {"file": self.file, **failure}
        stored = {"file": self.file, **self.check.to_dict(), "findings": plain(self.findings)}
        stored["shared"] = [passage.to_dict() for passage in self.shared]
        if self.owner is not None:
            stored["student"] = self.owner
            stored["earlier_files"] = list(self.earlier_files)
            stored["earlier_work"] = self.comparison.to_dict() if self.comparison else None
        return stored


class RankedRows:
    """Rows in the order of their `rank`, and then of the position that comes with each.

    They are kept on disk, so that memory does not grow with them. `tally` counts their verdicts.
    """

    def __init__(self, rows: Iterable[tuple[int, CheckedFile]]) -> None:
        self.tally: Tally = Counter()
        # A database without a name is a private temporary file.
        self._database = sqlite3.connect("")
        self._database.executescript(
            "CREATE TABLE rows (place, p_value, position, row);"
            "CREATE INDEX ranks ON rows (place, p_value, position);"
        )
        for position, row in rows:
            self.tally[row.verdicts] += 1
            values = *row.rank, position, pickle.dumps(row)
            try:
                self._database.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", values)
            except sqlite3.OperationalError as error:
                raise InputError(
                    f"cannot write a temporary file: {error}; "
                    f"set {_TEMP_VARIABLE} to a folder with room"
                ) from error

    def __len__(self) -> int:
        return self.tally.total()

    def __iter__(self) -> Iterator[CheckedFile]:
        found = self._database.execute("SELECT row FROM rows ORDER BY place, p_value, position")
        return (pickle.loads(row) for (row,) in found)

    def close(self) -> None:
        self._database.close()


def main_outputs(table: str | None, pages: Path | None) -> list[Output]:
    """The files whose names do not depend on the documents.

    `table` is the path of the CSV. `pages` is their folder, or the page of a single document.
    """
    # The first two are those of release 0.1.0.
    headers = COLUMNS, COLUMNS + EARLIER_COLUMNS, _header(False), _header(True)
    tables = [] if table is None else [Output.table(table, *headers)]
    return [*tables, front_page(pages)] if pages else tables


class CheckOutputs:
    """The table and the pages. Making one raises `InputError` as making a `Destination` does.

    `table` and `pages` are as for `main_outputs`. Each of `titles` gets a page on one of `files`.
    """

    def __init__(
        self,
        table: str | None,
        pages: Path | None,
        files: Sequence[InputFile],
        titles: Sequence[str],
        inputs: Sequence[str],
        *,
        force: bool,
    ) -> None:
        self._table = table
        self.reports = Reports(pages, files, titles) if pages else None
        outputs = [*main_outputs(table, None), *(self.reports.outputs() if self.reports else ())]
        self._destination = Destination(outputs, self.reports, inputs, force) if outputs else None

    def write(self, rows: RankedRows, summary: list[str], *, has_earlier: bool) -> None:
        """Write the table and the index, which take their places together with the pages."""
        if not self._destination:
            return
        with self._destination.writing() as staging:
            if self._table is not None:
                cells = (row.cells() for row in rows)
                write_csv(self._table, _header(has_earlier), cells, staging)
            if self.reports and self.reports.has_index:
                staging.write(self.reports.front_page, _index_page(rows, summary))


def _index_page(rows: RankedRows, summary: list[str]) -> str:
    if len(rows) > _ROWS_IN_INDEX:
        summary = [*summary, f"The first {_ROWS_IN_INDEX:,} are listed; --csv lists all."]
    first = list(islice(rows, _ROWS_IN_INDEX))
    return render("index.html", title=INDEX_TITLE, rows=first, summary=summary)
