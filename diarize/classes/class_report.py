"""What `check_class` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from diarize.classes.results import Submission
from diarize.errors import InputError
from diarize.files import PathLike
from diarize.results import FORMAT_VERSION
from diarize.stored import plain, restore

_WITHOUT_TEXTS = "a loaded report has no texts for its pages: check the class again"


@dataclass(frozen=True, kw_only=True)
class ClassReport:
    """Whose work to look at, and why.

    Attributes:
        submissions: One for each student: the flagged first, the strongest case at the top, and
            then the rest by name, with errors last.
        false_alarm_rate: The share of honest students who may be flagged, by all tests together.
        expected_false_alarms: That rate, times the number of students for whom a test ran.
        assignment: Without a template, the passages that many students have and that could be a
            prompt or a cover sheet. They were set aside.
        notes: How many are flagged, how many false alarms to expect, and which tests could not
            run and why.
        title: What the pages call the class.
        model: The names and digests of the models.
    """

    submissions: tuple[Submission, ...]
    false_alarm_rate: float
    expected_false_alarms: float
    assignment: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    title: str = "Class"
    model: str = ""
    # The `Roster`, by which `save` tells this class's pages from another's.
    _roster: Any = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the submissions' texts, in types that `json.dumps` takes."""
        stored = {name: value for name, value in vars(self).items() if name != "_roster"}
        stored["submissions"] = [submission.to_dict() for submission in self.submissions]
        return {"format_version": FORMAT_VERSION, "type": "class_report", **plain(stored)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Load a report without its texts.

        Args:
            stored: What `to_dict` gave, or the content of `class.json`.

        Raises:
            InputError: It is no class report of this format, or is damaged.
        """
        if not isinstance(stored, Mapping) or stored.get("type") != "class_report":
            raise InputError("this is not a stored class_report result")
        if stored.get("format_version") != FORMAT_VERSION:
            raise InputError("the report has another format version: upgrade author-diarize")
        try:
            return restore(cls, stored)
        except ValueError as error:
            raise InputError(f"the stored result is damaged: {error}") from error

    def case_file(self, student: str) -> str:
        """One self-contained, printable page of HTML, to hand to a student or a panel.

        It has the findings and their counts, the marked text, today's date, each file's SHA-256
        and the versions. It has no classmate's name or file name, and of their work only the
        words that this student's has too.

        Args:
            student: The `student` of one of the submissions.

        Raises:
            InputError: There is no such student, or the report was loaded and so has no texts.
        """
        from diarize.classes.report.case_file import CaseFiles

        submission = next((own for own in self.submissions if own.student == student), None)
        if submission is None:
            raise InputError(f"the report has no student named {student!r}")
        if self._roster is None:
            raise InputError(_WITHOUT_TEXTS)
        return CaseFiles(self).page(submission)

    def save(self, folder: PathLike, *, force: bool = False) -> None:
        """Write `index.html`, each student's page and case file, and the table in three formats.

        Args:
            folder: Where they go. It is made if it is missing, for its owner only.
            force: Replace files that this package did not write or that were edited since, and
                delete the pages of other classes.

        Raises:
            InputError: Something would be lost, or a file cannot be written.
        """
        from diarize.classes.report.folder import ReportFolder

        if self._roster is None:
            raise InputError(_WITHOUT_TEXTS)
        ReportFolder(folder, self._roster, force=force).write(self)
