"""What a batch found for each file, ranked and summed up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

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
        return {"file": self.name, **self.check.to_dict()}


def ranked(rows: Iterable[Row]) -> list[Row]:
    """The lowest p-value first, then what is inconclusive, then what failed."""

    def rank(row: Row) -> tuple[int, float]:
        return _VERDICTS.index(row.verdict), (row.check and row.check.p_value) or 0.0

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
