"""Doing one item in a child process, so that a hang or a crash costs that item only.

The pools of `multiprocessing` and joblib fail as a whole when a process dies, cannot end a single
call, and cannot be started from a Dask worker.
"""

import atexit
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from threading import get_ident
from typing import IO, Any, cast

from diarize.batch.work import Failure
from diarize.errors import InputError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A process may be killed through no fault of its item.
_TRIES = 2
_DIED = (EOFError, OSError, pickle.UnpicklingError)


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "diarize.batch.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        self.is_dismissed = False

    def send(self, *request: object) -> None:
        pickle.dump(request, self._requests)
        self._requests.flush()

    def receive(self) -> Any:
        return pickle.load(self._replies)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()


# Loading the models takes seconds, so a child serves for as long as its parent lives.
_idle: list[_Child] = []
# By the identifier of the thread that waits for it.
_busy: dict[int, _Child] = {}


def _take() -> _Child:
    try:
        while (child := _idle.pop()).is_dismissed or child.process.poll() is not None:
            child.close()
    except IndexError:
        child = _Child()
    _busy[get_ident()] = child
    return child


def do_isolated(work: bytes, item: bytes, seconds: float) -> bytes:
    """The result of `Work.do`, or a `Failure`. Each thread that calls this gets its own child.

    All is pickled, so that the calling process need not load what the child does.
    """
    for _ in range(_TRIES):
        child, began = _take(), None
        try:
            child.send(work, item, seconds)
            obstacle = child.receive()
            began = time.monotonic()
            result: bytes = b"" if obstacle else child.receive()
        except _DIED:
            child.close()
            if child.is_dismissed:
                break
            if began and child.process.returncode == 1 and time.monotonic() - began > seconds / 2:
                cause = f"not done after {seconds:g} s; save it in another format, or raise "
                return pickle.dumps(Failure(cause + "the timeout"))
            continue
        finally:
            del _busy[get_ident()]
        _idle.append(child)
        if obstacle:
            raise InputError(obstacle)
        return result
    if began is None:
        raise InputError("a worker died while it loaded the model, likely for memory; use fewer")
    cause = "it crashed its reader or ran out of memory; save it in another format, or in parts"
    return pickle.dumps(Failure(cause))


def dismiss_busy(threads: Iterable[int]) -> None:
    """End the calls that are under way in the threads with these identifiers."""
    for child in filter(None, map(_busy.get, threads)):
        child.is_dismissed = True
        child.process.kill()


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()
