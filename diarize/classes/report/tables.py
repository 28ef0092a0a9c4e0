"""A class report as CSV, Excel and JSON."""

import io
import json
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePath

import xlsxwriter

from diarize.classes.judging import TESTS
from diarize.classes.report.pages import results_of, student_pages, why
from diarize.classes.results import ClassReportLike
from diarize.languages import language_name
from diarize.printable import one_line

_KEYS = [test.name.replace(" ", "_") for test in TESTS]
COLUMNS = (
    *("student", "verdict", "flagged_by", "why", "others"),
    *_KEYS,
    *(f"{key}_p_value" for key in _KEYS),
    *("author_kind", "words", "language", "files", "earlier_files", "notes", "error", "report"),
)
# The spreadsheet's headings, where they are not the column's name as words.
_HEADINGS = {
    "others": "Other students concerned",
    "author_kind": "Reads like",
    "earlier_files": "Files of earlier work",
    "error": "Why it was not checked",
    "report": "Student's page",
    **{
        f"{key}_p_value": f"{test.name.capitalize()}: share of honest students with as much"
        for key, test in zip(_KEYS, TESTS, strict=True)
    },
}
_WIDTHS = {"student": 24, "flagged_by": 28, "why": 70, "others": 24, "files": 40, "notes": 70}
# A fixed date makes equal reports equal files, and any program that saves the file changes it.
_AUTHOR, _DATE = "author-diarize", datetime(2000, 1, 1)
_UNCHANGED = (f">{_AUTHOR}</cp:lastModifiedBy>", f">{_DATE.isoformat()}Z</dcterms:modified>")


def rows(report: ClassReportLike) -> Iterator[dict[str, object]]:
    """The values for `COLUMNS`, for each student."""
    pages = student_pages(own.student for own in report.submissions)
    for own in report.submissions:
        flagged = [finding for finding in own.findings if finding.flagged]
        kinds = {finding.author_kind for finding in flagged} - {"unknown"}
        reasons = [f"{test.capitalize()} was not run. {why}" for test, why in own.not_run.items()]
        reasons += [
            f"{PurePath(name).name} was replaced by {later}."
            for name, later in own.replaced.items()
        ]
        row: dict[str, object] = {
            "student": own.student,
            "verdict": own.verdict,
            "flagged_by": " and ".join(finding.test for finding in flagged),
            "why": why(own),
            "others": " | ".join(dict.fromkeys(name for one in flagged for name in one.others)),
            "author_kind": " and ".join(sorted(kinds)),
            "words": own.words,
            "language": own.language,
            "files": " | ".join(own.files),
            "earlier_files": " | ".join(own.earlier_files),
            "notes": " ".join([*own.notes, *reasons]),
            "error": own.error,
            "report": pages[own.student],
        }
        for key, cell in zip(_KEYS, results_of(own), strict=True):
            row |= {key: cell.verdict, f"{key}_p_value": cell.finding and cell.finding.p_value}
        yield row


def to_xlsx(report: ClassReportLike) -> bytes:
    """A sheet of the students, and one with the summary. Text is never read as a formula."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"author": _AUTHOR, "created": _DATE})
        sheet = book.add_worksheet("Students")
        bold = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        shaded = book.add_format({"bold": True, "bg_color": "#FFF0D4"})
        share = book.add_format({"num_format": '[<0.001]"under 0.1%";0.0%', "align": "right"})
        for column, name in enumerate(COLUMNS):
            heading = _HEADINGS.get(name, name.replace("_", " ").capitalize())
            sheet.write_string(0, column, heading, bold)
            sheet.set_column(column, column, _WIDTHS.get(name, max(len(name) + 4, 13)))
        for number, row in enumerate(rows(report), 1):
            row["language"] = row["language"] and language_name(str(row["language"]))
            for column, value in enumerate(map(row.get, COLUMNS)):
                if isinstance(value, int | float):
                    is_share = COLUMNS[column].endswith("_p_value")
                    sheet.write_number(number, column, value, share if is_share else None)
                elif value:
                    style = shaded if value == "flagged" else None
                    sheet.write_string(number, column, _as_text(value), style)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(report.submissions), len(COLUMNS) - 1)
        summary = book.add_worksheet("Summary")
        summary.set_column(0, 0, 120, book.add_format({"text_wrap": True}))
        assignment = (f"Taken for the assignment's text: {own}" for own in report.assignment)
        for number, sentence in enumerate([*report.notes, *assignment]):
            summary.write_string(number, 0, _as_text(sentence))
    return buffer.getvalue()


def _as_text(value: object) -> str:
    text = one_line(str(value))
    # XlsxWriter would write this form unescaped, as the XML of a formatted string.
    return f" {text}" if text.startswith("<r>") else text


def to_json(report: ClassReportLike) -> str:
    return json.dumps(report.to_dict()) + "\n"


def is_our_xlsx(path: Path) -> bool:
    """Whether `to_xlsx` wrote the file, and nobody has saved it since, as with marks added."""
    try:
        with zipfile.ZipFile(path) as book, book.open("docProps/core.xml") as part:
            properties = part.read(10_000).decode()
    except (zipfile.BadZipFile, KeyError):
        return False
    return all(piece in properties for piece in _UNCHANGED)


def is_our_json(path: Path) -> bool:
    with open(path, "rb") as file:
        return b'"type": "class_report", "submissions"' in file.read(100)
