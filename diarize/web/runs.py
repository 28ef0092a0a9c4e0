"""What the server keeps of each class or text, until it is deleted."""

import gc
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path, PurePath
from threading import Event, Lock, RLock, Thread
from typing import ClassVar

from diarize.batch.inputs import InputFile
from diarize.batch.workers import Failure, Work, on_this_machine
from diarize.batch.zips import close_zips
from diarize.errors import InputError
from diarize.report import wording
from diarize.web.corrections import Corrected, Corrections
from diarize.web.jobs import BackgroundJob, Report, log_fault
from diarize.web.messages import for_teachers, tidied
from diarize.web.numbering import NumberedRoster
from diarize.web.tasks.classes import try_reading

Digests = Mapping[InputFile, str]
_Key = tuple[str, str]

# Most classes are read in this time, and their page is whole when it opens.
_SECONDS_TO_WAIT = 2


def _key(file: InputFile, digest: str) -> _Key:
    return digest, PurePath(file.name).suffix.lower()


class TrialReading:
    """Reads a class's files in the background, to tell before the check which are unreadable.

    Each content is read once, however often the class's other files change.
    """

    def __init__(self) -> None:
        self._causes: dict[_Key, str] = {}
        self._threads: list[Thread] = []
        self._stopped = Event()

    @property
    def is_running(self) -> bool:
        return bool(self._threads) and self._threads[-1].is_alive() and not self._stopped.is_set()

    def causes(self, digests: Digests) -> dict[InputFile, str]:
        """For each file that has been tried, why it cannot be read, or else ""."""
        known = {file: self._causes.get(_key(file, own)) for file, own in digests.items()}
        return {file: cause for file, cause in known.items() if cause is not None}

    def start(self, digests: Digests, seconds: float) -> None:
        """Start reading the files that were not tried yet, with a timeout of `seconds` for each."""
        keys = {_key(file, digest): file for file, digest in digests.items()}
        untried = {key: file for key, file in keys.items() if key not in self._causes}
        if untried and not self.is_running:
            self._stopped = Event()
            self._threads.append(Thread(target=self._read, args=[untried, seconds, self._stopped]))
            self._threads[-1].start()
            self._threads[-1].join(_SECONDS_TO_WAIT)

    def stop(self) -> None:
        """Stop reading. Call this before a file is changed, or it would count as unreadable."""
        self._stopped.set()

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def _read(self, files: Mapping[_Key, InputFile], seconds: float, stopped: Event) -> None:
        def raise_if_stopped() -> None:
            if stopped.is_set():
                raise InputError("the reading was stopped")

        loaded = ((key, file.loaded()) for key, file in files.items())
        try:
            with suppress(InputError), on_this_machine(1, seconds, raise_if_stopped) as workers:
                for key, result in workers.results(Work.of(try_reading, {}), loaded):
                    raise_if_stopped()
                    cause = files[key].cause(result.cause) if isinstance(result, Failure) else ""
                    self._causes[key] = for_teachers(cause)
        except Exception as error:
            log_fault(error)
        finally:
            close_zips()


@dataclass
class Run:
    """One class or text, from its first upload on.

    Attributes:
        number: Its part of an address.
        folder: Holds a folder for each of the form's file fields, and one for each job.
        title: Empty while nothing has been given.
        is_renamed: Whether the teacher chose the title.
        entered: The form's text fields, as they were sent.
        errors: A sentence for each field that needs mending.
        notice: A sentence for the top of its form.
        started_with: The `inputs` of the last job.
        requests: The keys of the forms that it has taken, by which a double click is told.
        lock: Held by a request that reads or changes it.
    """

    kind: ClassVar[str]
    number: int
    folder: Path
    title: str = ""
    is_renamed: bool = False
    created: datetime = field(default_factory=datetime.now)
    entered: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    notice: str = ""
    jobs: list[BackgroundJob] = field(default_factory=list)
    started_with: object = None
    requests: set[str] = field(default_factory=set)
    lock: RLock = field(default_factory=RLock)

    def inputs(self) -> object:
        """A value that changes with all that decides the report."""
        raise NotImplementedError

    @property
    def size(self) -> str:
        """What it holds, in words."""
        raise NotImplementedError

    @property
    def is_outdated(self) -> bool:
        """Whether it has a report that was made from other inputs than its present ones."""
        return self.report is not None and self.report.inputs != self.inputs()

    @property
    def is_running(self) -> bool:
        return bool(self.jobs) and self.jobs[-1].is_running

    @property
    def report(self) -> Report | None:
        """The latest finished report. A check that is cancelled or fails leaves it in place."""
        return next((job.report for job in reversed(self.jobs) if job.report), None)

    @property
    def problems(self) -> dict[str, str]:
        """The `errors`, and that of the last job."""
        error = self.jobs[-1].error if self.jobs else None
        return self.errors | ({error.field: str(error)} if error else {})

    def add_error(self, field: str, sentence: str) -> None:
        self.errors[field] = f"{self.errors.get(field, '')} {sentence}".strip()

    def add_notice(self, sentence: str) -> None:
        self.notice = f"{self.notice} {sentence}".strip()

    def rename(self, typed: str) -> None:
        if title := tidied(typed):
            self.title, self.is_renamed = title, True

    def clear_messages(self) -> None:
        self.errors, self.notice = {}, ""
        if self.jobs:
            self.jobs[-1].error = None

    def start(self, task: Callable[[BackgroundJob], Report], error_field: str) -> None:
        """Start a job. One that is running goes on if it has the same inputs, or is cancelled."""
        title, inputs = self.title, self.inputs()
        if self.is_running and inputs == self.started_with:
            return

        def labelled(job: BackgroundJob) -> Report:
            return replace(task(job), title=title, inputs=inputs)

        self.cancel()
        self.started_with = inputs
        self.jobs.append(
            BackgroundJob(self.folder / f"job-{len(self.jobs)}", labelled, error_field)
        )

    def cancel(self, notice: str = "") -> None:
        if self.is_running:
            self.jobs[-1].cancel()
            self.add_notice(notice)

    def close(self) -> None:
        """End all its work."""
        self.cancel()
        for job in self.jobs:
            job.join()


@dataclass
class TextRun(Run):
    """The run of one text. `version` counts its forms, and `file` is the document's digest."""

    kind = "text"
    version: int = 0
    file: str | None = None

    def inputs(self) -> object:
        return dict(self.entered), self.file

    @property
    def size(self) -> str:
        return "One text"


@dataclass
class ClassRun(Run):
    """The run of a class.

    Attributes:
        has_students: Whether its present files were accepted.
        numbered: The students of the last files that were.
        assignment: Its text, from the file and from what was pasted.
    """

    kind = "class"
    has_students: bool = False
    numbered: NumberedRoster = field(default_factory=NumberedRoster)
    corrections: Corrections = field(default_factory=Corrections)
    assignment: str | None = None
    reading: TrialReading = field(default_factory=TrialReading)

    def corrected(self) -> Corrected:
        return self.corrections.applied_to(self.numbered)

    def inputs(self) -> object:
        if not self.has_students:
            return None
        corrected, ticked = self.corrected(), set(self.corrections.to_split)
        digests = self.numbered.found.digests
        return corrected.roster, corrected.omitted, ticked, digests, self.assignment

    @property
    def size(self) -> str:
        students = self.corrected().roster.students if self.has_students else ()
        return wording.count(len(students), "student")

    def close(self) -> None:
        self.reading.stop()
        super().close()
        self.reading.join()


class Runs:
    """All runs, each with a folder in `folder`.

    A file is given up after `seconds`, and every check uses the model of `preset`.
    """

    def __init__(self, folder: Path, seconds: float, preset: str = "prose") -> None:
        self.seconds, self.preset = seconds, preset
        self._folder, self._numbers = folder, count(1)
        self._runs: dict[int, Run] = {}
        self._numbers_by_request: dict[str, int] = {}
        self._lock = Lock()

    def add(self, kind: type[Run], request: str | None) -> int:
        """The number of a new run, or of the one that a request with this key has made already."""
        with self._lock:
            number = self._numbers_by_request.get(request or "", 0)
            if number not in self._runs:
                number = next(self._numbers)
                self._runs[number] = kind(number, self._folder / f"run-{number}")
            if request:
                self._numbers_by_request[request] = number
            return number

    def suggest_title(self, run: Run, title: str) -> None:
        """Set the title, unless the teacher chose one. It is numbered if another run has it."""
        with self._lock:
            taken = {own.title for own in list(self._runs.values()) if own is not run} - {""}
            names = (title if n == 1 else f"{title} ({n})" for n in count(1))
            if not run.is_renamed:
                run.title = next(name for name in names if name not in taken)

    def get(self, number: int) -> Run | None:
        return self._runs.get(number)

    def listed(self) -> list[Run]:
        """The runs that hold something, the newest first."""
        return [run for run in reversed(list(self._runs.values())) if run.title]

    def delete(self, run: Run) -> None:
        with run.lock:
            self._runs.pop(run.number, None)
            run.close()
            shutil.rmtree(run.folder, ignore_errors=True)
        # The command line collects rarely, and each request leaves some cycles behind.
        gc.collect()

    def delete_all(self) -> None:
        runs = list(self._runs.values())
        for run in runs:
            run.cancel()
        for run in runs:
            self.delete(run)
