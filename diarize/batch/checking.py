"""Checking many files for intrusions, each into a row and a page."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Any

import diarize
from diarize.batch.earlier import compare, loaded_work
from diarize.batch.inputs import InputFile
from diarize.batch.journal import Journal, digest
from diarize.batch.names import INDEX_PAGE
from diarize.batch.reports import Reports
from diarize.batch.rows import Row
from diarize.batch.students import Student
from diarize.batch.work import Failure, Options, Work
from diarize.batch.workers import Workers
from diarize.report.documents import page
from diarize.report.excerpts import Excerpt, flagged
from diarize.results import Evidence, IntrusionCheck
from diarize.spans import Span
from diarize.writers.results import Verification

_Found = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Job:
    """One file, and its name on pages."""

    file: InputFile
    title: str
    student: Student | None = None


@dataclass(frozen=True)
class _Task:
    """All that a worker needs for a job, since it may not see our disk. A title asks for a page."""

    file: InputFile
    earlier: tuple[InputFile, ...]
    title: str | None
    index: str | None

    def content(self) -> bytes:
        earlier = (part for file in self.earlier for part in (file.name, file.data, file.problem))
        name = PurePath(self.file.name).name
        return digest(name, self.file.data, self.title, self.index, *earlier)


def _task(job: Job, reports: Reports | None) -> _Task:
    earlier = loaded_work(job.student.earlier) if job.student else ()
    index = INDEX_PAGE if reports and reports.has_index else None
    return _Task(job.file.loaded(), earlier, job.title if reports else None, index)


def _check(task: _Task, options: Options) -> _Found:
    text = task.file.read()
    check = diarize.find_intrusions(text, **options)
    comparison = compare(text, task.earlier, options) if task.earlier else None
    return {
        "check": check.to_dict(),
        "comparison": comparison.to_dict() if comparison else None,
        "words": len(text.split()),
        "flagged": [asdict(excerpt) for excerpt in flagged(check)],
        "page": task.title and page(check, task.title, index=task.index, comparison=comparison),
    }


def _try_options(language: str | None, options: Options) -> None:
    trial: dict[str, Any] = {**options, "language": language}
    diarize.find_intrusions("This sentence tries the options.", **trial)


def _language_of(file: InputFile, _: Options) -> str:
    from diarize.text.language import detect_language

    return detect_language(file.read())


def _trial_language(jobs: Sequence[Job], options: Options, workers: Workers) -> str | None:
    """An annotator serves one language, and the user may have none for English."""
    if options.get("language") is not None:
        return str(options["language"])
    if not options.get("annotator"):
        return "en"
    work = Work.of(_language_of, {})
    for job in jobs:
        ((_, language),) = workers.results(work, [(None, job.file.loaded())])
        if not isinstance(language, Failure):
            return str(language)
    return None


def _excerpt(pieces: list[list[int]], evidence: list[_Found], **rest: Any) -> Excerpt:
    spans = tuple(Span(*piece) for piece in pieces)
    return Excerpt(pieces=spans, evidence=tuple(Evidence(**one) for one in evidence), **rest)


def _row(job: Job, found: _Found | Failure, report: str | None) -> Row:
    row = Row(job.file.name, job.title, student=job.student)
    if isinstance(found, Failure):
        return replace(row, error=job.file.cause(found.cause))
    return replace(
        row,
        check=IntrusionCheck.from_dict(found["check"]),
        comparison=found["comparison"] and Verification.from_dict(found["comparison"]),
        words=found["words"],
        flagged=tuple(_excerpt(**one) for one in found["flagged"]),
        report=report and PurePath(report).name,
    )


def check_all(
    jobs: Sequence[Job],
    options: Options,
    workers: Workers,
    journal: Journal,
    reports: Reports | None,
) -> Iterator[tuple[int, Row]]:
    """Each job's position and row, as they finish. `options` are those of `find_intrusions`."""

    def write_page(tag: tuple[int, InputFile], found: _Found) -> _Found:
        if not reports:
            return found
        return found | {"page": reports.write(*tag, found["page"])}

    def has_page(tag: tuple[int, InputFile], found: _Found) -> bool:
        return not reports or reports.keep(*tag, found["page"])

    work = Work.of(_check, options, partial(_try_options, _trial_language(jobs, options, workers)))
    tasks = enumerate(_task(job, reports) for job in jobs)
    items = (((position, task.file), task.content(), task) for position, task in tasks)
    results = journal.results(workers, work, items, deliver=write_page, is_intact=has_page)
    for (position, _), found in results:
        if reports:
            reports.clear()
            if isinstance(found, Failure):
                reports.remove(position)
        yield position, _row(jobs[position], found, reports.pages[position] if reports else None)
