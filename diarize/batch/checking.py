"""Checking many files for intrusions, each into a row and a page."""

import signal
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from joblib import Parallel, cpu_count, delayed

import diarize
from diarize.batch.inputs import InputFile
from diarize.batch.outputs import INDEX_PAGE, page_names, short_names
from diarize.batch.rows import Row
from diarize.batch.students import Student
from diarize.errors import InputError
from diarize.files import write_whole
from diarize.linking.results import Verification
from diarize.linking.verification import MAX_KNOWN, verify
from diarize.report.documents import page
from diarize.report.excerpts import flagged

_ALSO_FOR_EARLIER_WORK = ("false_alarm_rate", "language", "quotations", "template")


@dataclass(frozen=True)
class Job:
    """One file, its name on pages, and where its page goes, if anywhere."""

    file: InputFile
    title: str
    page: Path | None
    student: Student | None = None


def plan(files: Sequence[InputFile], folder: Path | None) -> list[Job]:
    titles = short_names([file.name for file in files])
    pages = [folder / name if folder else None for name in page_names(titles)]
    return list(map(Job, files, titles, pages))


def _compare(text: str, files: Sequence[InputFile], options: Mapping[str, Any]) -> Verification:
    """Earlier work that cannot be read is noted, and the rest is used."""
    known, notes = {}, []
    for file in files[:MAX_KNOWN]:
        try:
            known[file] = file.read()
        except InputError as error:
            notes.append(f"Left out: {error}")
    if len(files) > MAX_KNOWN:
        notes.append(f"Only the first {MAX_KNOWN} earlier files were read.")
    shared = {key: options[key] for key in _ALSO_FOR_EARLIER_WORK if key in options}
    names = [file.name for file in known] or [files[0].name]
    result = verify(text, list(known.values()) or [""], names=names, **shared)
    if not known:
        return replace(result, notes=("None of the earlier work could be read.", *notes))
    return replace(result, notes=(*result.notes, *notes))


def _check(job: Job, options: Mapping[str, Any]) -> Row:
    row = Row(job.file.name, job.title, student=job.student)
    try:
        text = job.file.read()
        check = diarize.find_intrusions(text, **options)
        earlier = job.student.earlier if job.student else ()
        comparison = _compare(text, earlier, options) if earlier else None
        html = page(check, job.title, index=INDEX_PAGE, comparison=comparison) if job.page else ""
    except InputError as error:
        return replace(row, error=job.file.cause(error))
    except MemoryError:
        return replace(row, error="too little memory to check it; split it into parts")
    except Exception as error:
        # Even a fault of ours in one file must not cost the rest of the class their rows.
        return replace(row, error=f"diarize failed on it ({error!r}); please report this")
    if job.page:
        write_whole(job.page, html)
    return replace(
        row,
        check=replace(check, text=None),
        comparison=comparison,
        words=len(text.split()),
        flagged=tuple(flagged(check)),
        report=job.page.name if job.page else None,
    )


def check_all(jobs: Sequence[Job], options: Mapping[str, Any], processes: int) -> Iterator[Row]:
    """A row for each job, in order. `options` are those of `find_intrusions`."""
    parallel = Parallel(
        n_jobs=min(processes, len(jobs), cpu_count()),
        return_as="generator",
        # Ctrl-C reaches the workers too, and each would print a traceback.
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield from parallel(delayed(_check)(job, options) for job in jobs)
    except BrokenExecutor as error:
        raise InputError("a worker was killed, likely for memory; try fewer --jobs") from error
