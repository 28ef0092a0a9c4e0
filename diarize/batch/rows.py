"""What a batch found for each file."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from diarize.batch.students import Student
from diarize.report.excerpts import Excerpt
from diarize.results import FORMAT_VERSION, IntrusionCheck
from diarize.writers.results import Verification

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
# How many rows have each verdict and verdict against earlier work.
Tally = Counter[tuple[str, str | None]]


@dataclass(frozen=True)
class Row:
    """Has a `check`, without its text, or an `error`. `report` is a page's file name."""

    name: str
    title: str
    check: IntrusionCheck | None = None
    error: str | None = None
    words: int | None = None
    flagged: tuple[Excerpt, ...] = ()
    report: str | None = None
    # Only in a batch with earlier work.
    student: Student | None = None
    comparison: Verification | None = None

    @property
    def earlier_verdict(self) -> str | None:
        if self.student and not self.student.earlier:
            return "unmatched"
        return self.comparison.verdict if self.comparison else None

    @property
    def flagged_by(self) -> list[str]:
        tests = {"own style": self.verdict, "earlier work": self.earlier_verdict}
        return [test for test, verdict in tests.items() if verdict in ("suspicious", "different")]

    @property
    def label(self) -> str:
        """One word for both tests, so that a flagged row never opens with "consistent"."""
        return "different" if self.flagged_by == ["earlier work"] else self.verdict

    @property
    def rank(self) -> tuple[int, float]:
        """What both tests flag, what one does, the rest by its lower p-value, and failures last."""
        found = [result.p_value for result in (self.check, self.comparison) if result is not None]
        if p_values := [p_value for p_value in found if p_value is not None]:
            return -len(self.flagged_by), min(p_values)
        return 1 if self.check else 2, 0

    @property
    def earlier_files(self) -> list[str]:
        return [file.name for file in self.student.earlier] if self.student else []

    @property
    def earlier_notes(self) -> list[str]:
        """Why there is no comparison, or those of its notes that the check does not have too."""
        if self.student and self.student.doubt:
            return [f"Not compared, since {self.student.doubt}; see --student-pattern."]
        if not self.comparison or not self.check:
            return []
        return [note for note in self.comparison.notes if note not in self.check.notes]

    def earlier_cells(self) -> dict[str, object]:
        """The values for `EARLIER_COLUMNS`."""
        found = self.comparison
        figures = (found.probability, found.p_value, found.known_words) if found else [None] * 3
        name, notes = self.student and self.student.name, " ".join(self.earlier_notes)
        files, tests = " | ".join(self.earlier_files), " and ".join(self.flagged_by)
        values = name, self.earlier_verdict, *figures, files, notes, tests
        return dict(zip(EARLIER_COLUMNS, values, strict=True))

    @property
    def verdict(self) -> str:
        return self.check.verdict if self.check else "error"

    def cells(self) -> dict[str, object]:
        """The values for `COLUMNS`."""
        if self.check is None:
            return {"file": self.name, "verdict": self.verdict, "error": self.error}
        return {
            "file": self.name,
            "verdict": self.verdict,
            "p_value": self.check.p_value,
            "false_alarm_rate": self.check.false_alarm_rate,
            "words": self.words,
            "language": self.check.language,
            "passages": len(self.flagged),
            "flagged_words": sum(excerpt.words or 0 for excerpt in self.flagged),
            "places": ", ".join(excerpt.place for excerpt in self.flagged),
            "notes": " ".join(self.check.notes),
            "report": self.report,
        }

    def to_dict(self) -> dict[str, Any]:
        if self.check is None:
            failure = {"format_version": FORMAT_VERSION, "type": "error", "error": self.error}
            return {"file": self.name, **failure}
        stored = {"file": self.name, **self.check.to_dict()}
        if self.student:
            stored["student"] = self.student.name
            stored["earlier_files"] = self.earlier_files
            stored["earlier_work"] = self.comparison.to_dict() if self.comparison else None
        return stored
