"""Background jobs in child processes, with their progress and cancellation."""

import json
import shutil
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Semaphore, Thread
from typing import Any, NamedTuple

from diarize.batch.workers import Failure, Options, Work, on_this_machine
from diarize.errors import InputError
from diarize.web.messages import FAULT, sentence

# Each job's processes hold their own copy of the models.
_SLOTS = Semaphore(3)
_POLL_SECONDS = 0.2


class Step(NamedTuple):
    """A job's current step. `total` is 0 where its length is not known."""

    name: str
    done: int = 0
    total: int = 0

    @property
    def words(self) -> str:
        return f"{self.name}: {self.done:,} of {self.total:,}" if self.total else f"{self.name}…"


@dataclass(frozen=True)
class ProgressFile:
    """Progress and cancellation, as files in `folder` that the server and a child share.

    The job goes on while a marker exists, so deleting the folder also stops it.
    """

    folder: Path

    def begin(self) -> None:
        (self.folder / "wanted").touch()

    def cancel(self) -> None:
        (self.folder / "wanted").unlink(missing_ok=True)

    def raise_if_cancelled(self) -> None:
        if not (self.folder / "wanted").exists():
            raise InputError("the check was cancelled")

    def write(self, name: str, done: int = 0, total: int = 0) -> None:
        """Record the current step. Raises `InputError` if the job was cancelled."""
        self.raise_if_cancelled()
        # Windows refuses to replace a file that is being read.
        with suppress(PermissionError):
            (self.folder / "next-step").write_text(json.dumps([name, int(done), int(total)]))
            (self.folder / "next-step").replace(self.folder / "step")

    def read(self) -> Step:
        try:
            return Step(*json.loads((self.folder / "step").read_text()))
        except OSError:
            return Step("Starting")


class _Cancelled(Exception):
    pass


class FieldError(Exception):
    """Its message is a sentence to show beside the form's `field`."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Report:
    """The pages and tables in `folder`. `script_hash` names their script, if they have one.

    `title` and `inputs` are those that its run had when the job began.
    """

    folder: Path
    script_hash: str | None = None
    title: str = ""
    inputs: object = None


def log_fault(error: BaseException) -> None:
    """Print an error's traceback without its message, which may quote an essay."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    print(f"diarize failed; please report this:\n{frames}{type(error).__name__}", file=sys.stderr)


def in_child(
    function: Callable[[Any, Options], Any],
    item: object,
    seconds: float,
    on_wait: Callable[[], object] | None = None,
) -> Any:
    """The result of `function`. Raises `InputError` if it fails, hangs or crashes."""
    with on_this_machine(1, seconds, on_wait) as workers:
        ((_, result),) = workers.results(Work.of(function, {}), [(None, item)])
    if isinstance(result, Failure):
        raise InputError(result.cause)
    return result


class BackgroundJob:
    """Runs `task` in a thread of its own. A failure that names no field is shown beside `field`.

    Attributes:
        folder: For the job's own files. It is deleted unless the job ends with a report.
        report: What the task gave.
        error: Why it gave nothing.
    """

    def __init__(self, folder: Path, task: Callable[["BackgroundJob"], Report], field: str) -> None:
        folder.mkdir(parents=True)
        self.folder, self.progress = folder, ProgressFile(folder)
        self.report: Report | None = None
        self.error: FieldError | None = None
        self._cancelled_at: float | None = None
        self._is_waiting = False
        self._thread = Thread(target=self._run, args=[task, field])
        self.progress.begin()
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive() and self._cancelled_at is None

    def step(self) -> Step:
        return Step("Waiting for another check") if self._is_waiting else self.progress.read()

    def cancel(self) -> None:
        if self.is_running:
            self._cancelled_at = time.monotonic()
            self.progress.cancel()

    def join(self) -> None:
        self._thread.join()

    def call(
        self,
        function: Callable[[Any, Options], Any],
        item: object,
        seconds: float,
        grace: float = 0,
    ) -> Any:
        """Like `in_child`. Once cancelled, the child has `grace` seconds to stop by itself."""
        self._raise_if_cancelled()
        return in_child(function, item, seconds, lambda: self._raise_if_cancelled(grace))

    def _raise_if_cancelled(self, grace: float = 0) -> None:
        if self._cancelled_at is not None and time.monotonic() >= self._cancelled_at + grace:
            raise _Cancelled

    def _run_when_free(self, task: Callable[["BackgroundJob"], Report]) -> Report:
        while not _SLOTS.acquire(timeout=_POLL_SECONDS):
            self._is_waiting = True
            self._raise_if_cancelled()
        try:
            self._is_waiting = False
            return task(self)
        finally:
            _SLOTS.release()

    def _run(self, task: Callable[["BackgroundJob"], Report], field: str) -> None:
        try:
            report = self._run_when_free(task)
            self._raise_if_cancelled()
            self.report = report
            return
        except _Cancelled:
            pass
        except FieldError as error:
            self.error = FieldError(error.field, str(error))
        except InputError as error:
            self.error = FieldError(field, sentence(str(error)))
        except Exception as error:
            log_fault(error)
            self.error = FieldError(field, f"{FAULT}.")
        if self._cancelled_at is not None:
            self.error = None
        shutil.rmtree(self.folder, ignore_errors=True)
