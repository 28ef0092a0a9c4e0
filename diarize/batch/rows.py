"""What a batch found for each file, ranked and summed up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from diarize.batch.inputs import InputFile
from diarize.batch.students import Student
from diarize.linking.results import Verification
from diarize.report.excerpts import Excerpt
from diarize.report.wording import count, rate
from diarize.results import FORMAT_VERSION, IntrusionCheck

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
    "earlier_notes",
)
_VERDICTS = ("suspicious", "consistent", "inconclusive", "error")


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
    def is_flagged(self) -> bool:
        return self.verdict == "suspicious" or self.earlier_verdict == "different"

    @property
    def earlier_notes(self) -> list[str]:
        """Those of the comparison that the check does not have too."""
        if not self.comparison or not self.check:
            return []
        return [note for note in self.comparison.notes if note not in self.check.notes]

    def earlier_cells(self) -> dict[str, object]:
        """The values for `EARLIER_COLUMNS`."""
        found = self.comparison
        figures = (found.probability, found.p_value, found.known_words) if found else [None] * 3
        name, notes = self.student and self.student.name, " ".join(self.earlier_notes)
        values = name, self.earlier_verdict, *figures, notes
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
            stored["earlier_files"] = [file.name for file in self.student.earlier]
            stored["earlier_work"] = self.comparison.to_dict() if self.comparison else None
        return stored


def ranked(rows: Iterable[Row]) -> list[Row]:
    """What is flagged, the rest by p-value, then what is inconclusive, then what failed."""

    def rank(row: Row) -> tuple[int, float]:
        place = 0 if row.is_flagged else _VERDICTS.index(row.verdict)
        return place, (row.check and row.check.p_value) or 0.0

    return sorted(rows, key=rank)


def summary(rows: Sequence[Row], false_alarm_rate: float) -> list[str]:
    tally = Counter(row.verdict for row in rows)
    words = {"error": "not checked"}
    counts = (f"{tally[name]:,} {words.get(name, name)}" for name in _VERDICTS if tally[name])
    sentences = [f"{count(len(rows), 'document')}: {', '.join(counts)}."]
    judged = tally["suspicious"] + tally["consistent"]
    if judged == 1:
        sentences.append(f"Up to {rate(false_alarm_rate)} of honest documents raise a false alarm.")
    elif judged:
        expected = judged * false_alarm_rate
        amount = f"{expected:.2g}" if expected < 10 else f"{expected:,.0f}"
        sentences.append(
            f"At a rate of {rate(false_alarm_rate)}, expect up to {amount} false "
            f"alarm{'s' * (amount != '1')} on average among {count(judged, 'judged document')}, "
            "even if all are honest."
        )
    return sentences


def earlier_summary(rows: Sequence[Row], unused: Sequence[InputFile], limit: float) -> list[str]:
    """`unused` is the earlier work that matched no submission."""
    tally = Counter(row.earlier_verdict for row in rows)
    verdicts = ("different", "same", "inconclusive", "unmatched")
    counts = ", ".join(f"{tally[name]:,} {name}" for name in verdicts if tally[name])
    sentences = [f"Against earlier work: {counts or 'none compared'}."]
    if tally["different"] or tally["same"]:
        sentences.append(f"That comparison has false alarms of its own, up to {rate(limit)} more.")
    if unmatched := [row.title for row in rows if row.earlier_verdict == "unmatched"]:
        sentences.append(f"No earlier work was found for: {', '.join(unmatched)}.")
    if unused:
        sentences.append(f"No submission was found for: {', '.join(f.name for f in unused)}.")
    return sentences
