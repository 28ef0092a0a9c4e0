"""What `check` found for each file."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from diarize.batch.students import Student
from diarize.classes.essays import Essay
from diarize.classes.results import Finding, SharedPassage
from diarize.classes.tests import earlier_work, own_style, shared_wording
from diarize.classes.tests.base import Measurement, part_of_rate
from diarize.report.excerpts import Excerpt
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
# What a row is called that this test flags.
_LABELS = {
    own_style.TEST.name: "suspicious",
    shared_wording.TEST.name: "shared",
    earlier_work.TEST.name: "different",
}


def header(has_earlier: bool) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys((*COLUMNS, *(EARLIER_COLUMNS if has_earlier else ()), *LATER_COLUMNS))
    )


class Verdicts(NamedTuple):
    own: str
    earlier: str | None
    flagged_by: tuple[str, ...]


Tally = Counter[Verdicts]


@dataclass(frozen=True)
class DocumentRow:
    """Has a `check`, without its text, or an `error`. `report` is a page's file name."""

    name: str
    title: str
    check: IntrusionCheck | None = None
    error: str | None = None
    words: int | None = None
    flagged: tuple[Excerpt, ...] = ()
    report: str | None = None
    findings: tuple[Finding, ...] = ()
    shared: tuple[SharedPassage, ...] = ()
    # Only in a batch with earlier work.
    student: Student | None = None
    comparison: Verification | None = None

    def with_essay(self, essay: Essay) -> Self:
        rate = essay.check.false_alarm_rate
        results = (
            (own_style.TEST, own_style.measure(essay), rate),
            (
                shared_wording.TEST,
                shared_wording.measure(essay),
                part_of_rate(rate, shared_wording.TEST.weight),
            ),
            (earlier_work.TEST, earlier_work.measure(essay, essay.comparison), rate),
        )
        passages = essay.sharing.passages if essay.sharing else ()
        return replace(
            self,
            check=essay.check,
            words=essay.words,
            flagged=essay.excerpts,
            findings=tuple(
                result.finding(test.name, threshold)
                for test, result, threshold in results
                if isinstance(result, Measurement)
            ),
            shared=tuple(replace(passage, other_text=None) for passage in passages),
            comparison=essay.comparison,
        )

    @property
    def verdict(self) -> str:
        return self.check.verdict if self.check else "error"

    @property
    def earlier_verdict(self) -> str | None:
        if self.student and not self.student.earlier:
            return "unmatched"
        return self.comparison.verdict if self.comparison else None

    @property
    def flagged_by(self) -> tuple[str, ...]:
        return tuple(finding.test for finding in self.findings if finding.flagged)

    @property
    def verdicts(self) -> Verdicts:
        return Verdicts(self.verdict, self.earlier_verdict, self.flagged_by)

    @property
    def leading(self) -> Finding | None:
        """The first finding that flags, or else the first."""
        return max(self.findings, key=lambda finding: finding.flagged, default=None)

    @property
    def label(self) -> str:
        """One word for all tests, so that a flagged row never opens with "consistent"."""
        return _LABELS[self.flagged_by[0]] if self.flagged_by else self.verdict

    @property
    def rank(self) -> tuple[int, float]:
        """By how many tests flag, then by the lowest p-value, with failures last."""
        # Unless it flags, shared wording says nothing of how uneven a document is.
        telling = [f for f in self.findings if f.flagged or f.test != shared_wording.TEST.name]
        if telling:
            return -len(self.flagged_by), min(finding.p_value for finding in telling)
        return 1 if self.check else 2, 0

    @property
    def shared_summary(self) -> str:
        return "".join(f.summary for f in self.findings if f.test == shared_wording.TEST.name)

    @property
    def earlier_files(self) -> list[str]:
        return [file.name for file in self.student.earlier] if self.student else []

    @property
    def earlier_notes(self) -> list[str]:
        """Why there is no comparison, or those of its notes that the check does not have too."""
        if self.student and self.student.doubt:
            return [f"Not compared, since {self.student.doubt}."]
        if not self.comparison or not self.check:
            return []
        return [note for note in self.comparison.notes if note not in self.check.notes]

    def _earlier_cells(self) -> dict[str, object]:
        found = self.comparison
        return {
            "student": self.student and self.student.name,
            "earlier_verdict": self.earlier_verdict,
            "earlier_probability": found and found.probability,
            "earlier_p_value": found and found.p_value,
            "earlier_words": found and found.known_words,
            "earlier_files": " | ".join(self.earlier_files),
            "earlier_notes": " ".join(self.earlier_notes),
        }

    def cells(self) -> dict[str, object]:
        """The values for the columns of `header`."""
        always = {"file": self.name, "verdict": self.verdict, **self._earlier_cells()}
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
            "passages": len(self.flagged),
            "flagged_words": sum(excerpt.words or 0 for excerpt in self.flagged),
            "places": ", ".join(excerpt.place for excerpt in self.flagged),
            "notes": " ".join(self.check.notes),
            "report": self.report,
            "flagged_by": " and ".join(self.flagged_by),
            "author_kinds": ", ".join(excerpt.author_kind for excerpt in self.flagged),
            "shared_with": " | ".join(shared_words),
            "shared_words": max(shared_words.values(), default=None),
        }

    def to_dict(self) -> dict[str, Any]:
        if self.check is None:
            failure = {"format_version": FORMAT_VERSION, "type": "error", "error": self.error}
            return {"file": self.name, **failure}
        stored = {"file": self.name, **self.check.to_dict(), "findings": plain(self.findings)}
        stored["shared"] = [passage.to_dict() for passage in self.shared]
        if self.student:
            stored["student"] = self.student.name
            stored["earlier_files"] = self.earlier_files
            stored["earlier_work"] = self.comparison.to_dict() if self.comparison else None
        return stored
