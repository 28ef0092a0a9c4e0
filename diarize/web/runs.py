"""What the server keeps of each class or text, until it is deleted."""

import gc
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path
from threading import RLock
from typing import ClassVar, TypeVar

from diarize.batch.students import Roster
from diarize.web.jobs import BackgroundJob, Report


@dataclass
class Run:
    """One class or text, from its first upload on.

    Attributes:
        number: Its part of an address.
        folder: Holds a folder for each of the form's file fields, and one for each job.
        title: Empty while nothing has been given.
        entered: The form's text fields, as they were sent.
        errors: A sentence for each field that needs mending.
        notice: A sentence for the top of its form.
        lock: Held by a request that reads or changes it.
    """

    kind: ClassVar[str]
    number: int
    folder: Path
    title: str = ""
    created: datetime = field(default_factory=datetime.now)
    entered: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    notice: str = ""
    jobs: list[BackgroundJob] = field(default_factory=list)
    lock: RLock = field(default_factory=RLock)

    @property
    def is_running(self) -> bool:
        return bool(self.jobs) and self.jobs[-1].is_running

    @property
    def report(self) -> Report | None:
        """The latest, so that a check which is cancelled or fails loses no earlier one."""
        return next((job.report for job in reversed(self.jobs) if job.report), None)

    @property
    def problems(self) -> dict[str, str]:
        """The `errors`, and that of the last job."""
        error = self.jobs[-1].error if self.jobs else None
        return self.errors | ({error.field: str(error)} if error else {})

    def add_error(self, field: str, sentence: str) -> None:
        self.errors[field] = f"{self.errors.get(field, '')} {sentence}".strip()

    def clear_messages(self) -> None:
        self.errors, self.notice = {}, ""
        if self.jobs:
            self.jobs[-1].error = None

    def start(self, task: Callable[[BackgroundJob], Report], error_field: str) -> None:
        self.jobs.append(BackgroundJob(self.folder / f"job-{len(self.jobs)}", task, error_field))

    def cancel(self) -> None:
        if self.is_running:
            self.jobs[-1].cancel()
            self.notice = "The check was cancelled. What you gave is still here."


@dataclass
class TextRun(Run):
    kind = "text"


@dataclass
class ClassRun(Run):
    """The run of a class.

    Attributes:
        roster: The students, once the files have been accepted.
        version: Counts the rosters, so that an old tab cannot correct the wrong students.
        corrections: The fields of the students' form, as they were last sent.
        assignment: Its text, from the file and from what was pasted.
    """

    kind = "class"
    roster: Roster | None = None
    version: int = 0
    corrections: dict[str, str] = field(default_factory=dict)
    assignment: str | None = None

    def set_roster(self, roster: Roster | None) -> None:
        if roster != self.roster:
            self.roster, self.version, self.corrections = roster, self.version + 1, {}


_Run = TypeVar("_Run", bound=Run)


class Runs:
    """All runs, each with a folder in `folder`. A file is given up after `seconds`."""

    def __init__(self, folder: Path, seconds: float) -> None:
        self.seconds = seconds
        self._folder, self._numbers = folder, count(1)
        self._runs: dict[int, Run] = {}

    def add(self, kind: type[_Run]) -> _Run:
        number = next(self._numbers)
        run = self._runs[number] = kind(number, self._folder / f"run-{number}")
        return run

    def get(self, number: int) -> Run | None:
        return self._runs.get(number)

    def listed(self) -> list[Run]:
        """Those that hold something, the newest first."""
        return [run for run in reversed(list(self._runs.values())) if run.title]

    def delete(self, run: Run) -> None:
        with run.lock:
            self._runs.pop(run.number, None)
            run.cancel()
            for job in run.jobs:
                job.join()
            shutil.rmtree(run.folder, ignore_errors=True)
        # The command line collects rarely, and each request leaves some cycles behind.
        gc.collect()

    def delete_all(self) -> None:
        runs = list(self._runs.values())
        for run in runs:
            run.cancel()
        for run in runs:
            self.delete(run)
