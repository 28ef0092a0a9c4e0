"""Checking many files for intrusions, each into a row and a page."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import diarize
from diarize.batch.earlier import compare, loaded_work
from diarize.batch.inputs import InputFile
from diarize.batch.journal import Journal, digest
from diarize.batch.outputs import INDEX_PAGE, page_names, short_names
from diarize.batch.rows import Row
from diarize.batch.students import Student
from diarize.batch.work import Failure, Options, Work
from diarize.batch.workers import Workers
from diarize.files import write_whole
from diarize.linking.results import Verification
from diarize.report.documents import page
from diarize.report.excerpts import Excerpt, flagged
from diarize.results import Evidence, IntrusionCheck
from diarize.spans import Span

_Found = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Job:
    """One file, its name on pages, and where its page goes, if anywhere."""

    file: InputFile
    title: str
    page: str | None
    student: Student | None = None
    has_index: bool = True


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


def plan(files: Sequence[InputFile], folder: Path | None) -> list[Job]:
    titles = short_names([file.name for file in files])
    pages = [str(folder / name) for name in page_names(titles)] if folder else [None] * len(files)
    return list(map(Job, files, titles, pages))


def _task(job: Job) -> _Task:
    earlier = loaded_work(job.student.earlier) if job.student else ()
    title, index = (job.title, INDEX_PAGE if job.has_index else None) if job.page else (None, None)
    return _Task(job.file.loaded(), earlier, title, index)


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


def _row(job: Job, found: _Found | Failure) -> Row:
    row = Row(job.file.name, job.title, student=job.student)
    if isinstance(found, Failure):
        return replace(row, error=job.file.cause(found.cause))
    return replace(
        row,
        check=IntrusionCheck.from_dict(found["check"]),
        comparison=found["comparison"] and Verification.from_dict(found["comparison"]),
        words=found["words"],
        flagged=tuple(_excerpt(**one) for one in found["flagged"]),
        report=job.page and PurePath(job.page).name,
    )


def check_all(
    jobs: Sequence[Job], options: Options, workers: Workers, journal: Journal
) -> Iterator[tuple[int, Row]]:
    """Each job's position and row, as they finish. `options` are those of `find_intrusions`."""

    def write_page(position: int, found: _Found) -> _Found:
        if not (path := jobs[position].page):
            return found
        write_whole(path, found["page"])
        return found | {"page": digest(found["page"].encode()).hex()}

    def has_page(position: int, found: _Found) -> bool:
        path = jobs[position].page
        try:
            return not path or digest(Path(path).read_bytes()).hex() == found["page"]
        except OSError:
            return False

    work = Work.of(_check, options, partial(_try_options, _trial_language(jobs, options, workers)))
    items = ((position, task.content(), task) for position, task in enumerate(map(_task, jobs)))
    results = journal.results(workers, work, items, deliver=write_page, is_intact=has_page)
    for position, found in results:
        yield position, _row(jobs[position], found)
