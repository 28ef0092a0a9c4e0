"""Calling a function on each item of a batch: here, in child processes, or on a cluster.

In a child process, a hang or a crash costs one item only. The pools of `multiprocessing` and joblib
fail as a whole when a process dies, and cannot end a single call. Pebble's can, but like theirs it
cannot start inside a Dask worker, it runs the user's script again, and its time limit ends with the
parent.
"""

import atexit
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import file_digest, sha256
from pathlib import Path
from threading import Thread, get_ident
from typing import IO, Any, BinaryIO, Self, TypeVar, cast

import diarize
from diarize.errors import InputError

Options = Mapping[str, Any]

_SHIPPED = Path(__file__).parents[1] / "models"
# The values of these options are never paths, even if a file of that name exists.
_NEVER_PATHS = ("language", "method", "quotations", "template")
_CHILD_PROGRAM = "from diarize.batch.workers import serve_parent; serve_parent()"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# An item gets a second try, since the system may have killed its process for another reason.
_TRIES = 2
_DIED = (EOFError, OSError, pickle.UnpicklingError)
_Tag = TypeVar("_Tag")

SECONDS_FOR_A_FILE = 600

_MAX_BYTES_IN_FLIGHT = 500_000_000
_POLL_SECONDS = 1


@dataclass(frozen=True)
class Failure:
    """The result of an item that could not be processed."""

    cause: str


def _is_path(name: str, value: object) -> bool:
    if name in _NEVER_PATHS or not isinstance(value, str) or not os.path.exists(value):
        return False
    return value not in ("stanza", "neural", *(model.stem for model in _SHIPPED.glob("*.model")))


def _contents(top: Path) -> list[tuple[str, str]]:
    found = []
    for path in filter(Path.is_file, [top, *top.rglob("*")]):
        inside = path.relative_to(top)
        if not any(part.startswith((".", "__pycache__")) for part in inside.parts):
            with open(path, "rb") as file:
                found.append((inside.as_posix(), file_digest(file, "sha256").hexdigest()))
    return sorted(found)


def _described(name: str, value: Any) -> object:
    if _is_path(name, value):
        return _contents(Path(value))
    if isinstance(value, diarize.Calibration):
        return value.to_bytes()
    return value, getattr(value, "marked", ())


@cache
def _release() -> object:
    return diarize.__version__, _contents(_SHIPPED)


def _fingerprint(options: Options) -> str:
    described = [(name, _described(name, options[name])) for name in sorted(options)]
    return sha256(repr((_release(), described)).encode()).hexdigest()


@dataclass(frozen=True)
class Work:
    """A picklable task: `function(item, options)` gives the result for one item.

    `trial(options)` raises if the options are such that no item could succeed.

    `fingerprint` covers the release, its models, the options, and the files that these name.
    """

    function: Callable[[Any, Options], Any]
    trial: Callable[[Options], object] | None
    options: Options
    fingerprint: str

    @classmethod
    def of(
        cls,
        function: Callable[[Any, Options], Any],
        options: Options,
        trial: Callable[[Options], object] | None = None,
    ) -> Self:
        whole = {k: os.path.abspath(v) if _is_path(k, v) else v for k, v in options.items()}
        return cls(function, trial, whole, _fingerprint(whole))

    def start(self) -> None:
        """Check the options, once in each process, so that a bad one fails the run and not rows."""
        if _fingerprint(self.options) != self.fingerprint:
            raise InputError(
                "a worker has another release or model than this command; install the same on all "
                "machines, with any model of your own at the same path"
            )
        if self.trial:
            self.trial(self.options)

    def do(self, item: object) -> Any:
        """The function's result for `item`, or a `Failure`."""
        try:
            return self.function(item, self.options)
        except InputError as error:
            return Failure(str(error))
        except MemoryError:
            return Failure("too little memory for it; split it into parts")
        except Exception as error:
            # Even a fault of ours in one file must not cost the rest of the class their rows.
            return Failure(f"diarize failed on it ({error!r}); please report this")


@lru_cache(maxsize=8)
def _started(pickled: bytes) -> Work:
    work: Work = pickle.loads(pickled)
    work.start()
    return work


def _answer_requests(requests: BinaryIO, replies: BinaryIO, nowhere: int) -> None:
    """Reply twice to each request: with a start-up error or None, and then with the result."""

    def reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    while True:
        pickled, item, seconds = pickle.load(requests)
        try:
            work = _started(pickled)
        except Exception as error:
            if not isinstance(error, InputError):
                traceback.print_exc()
            reply(str(error) if isinstance(error, InputError) else f"a worker failed: {error!r}")
            continue
        reply(None)
        # This timer needs no interpreter lock, so it also ends a loop in C, and an orphan.
        faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
        result = pickle.dumps(work.do(pickle.loads(item)))
        faulthandler.cancel_dump_traceback_later()
        reply(result)


def serve_parent() -> None:
    """The main function of a child process. It answers requests until its input is closed."""
    # Ctrl-C reaches the workers too, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # As in the command's process, collecting among the libraries' objects would slow the start.
    gc.set_threshold(100_000)
    # What a library prints must not get among the replies.
    replies, nowhere = os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        _answer_requests(sys.stdin.buffer, replies, nowhere)
    os._exit(0)


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD_PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        self.is_cancelled = False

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
# The children at work, by the identifier of the thread that waits for each.
_busy: dict[int, _Child] = {}


def _take() -> _Child:
    try:
        while (child := _idle.pop()).is_cancelled or child.process.poll() is not None:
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
            if child.is_cancelled:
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


def _cancel_busy(threads: Iterable[int]) -> None:
    """End the calls that are under way in the threads with these identifiers."""
    for child in filter(None, map(_busy.get, threads)):
        child.is_cancelled = True
        child.process.kill()


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


@dataclass(frozen=True)
class Cached:
    """Passed in place of an item whose result is known already."""

    result: Any


class Workers:
    """Runs the work in the calling process, without a timeout."""

    def results(self, work: Work, items: Iterable[tuple[_Tag, Any]]) -> Iterator[tuple[_Tag, Any]]:
        """Each item's tag with its result or `Failure`, once, as they finish."""
        work.start()
        for tag, item in items:
            yield tag, item.result if isinstance(item, Cached) else work.do(item)


@dataclass
class Pool(Workers):
    """Runs the work through an executor. `slots` gives its current number of workers.

    `on_wait` is called about once a second while results are awaited, and may raise to stop.
    """

    executor: Executor
    slots: Callable[[], int]
    seconds: float
    on_wait: Callable[[], object] | None = None

    def _submit(self, work: bytes, item: bytes) -> Future[bytes]:
        return self.executor.submit(do_isolated, work, item, self.seconds)

    def _result(self, future: Future[bytes]) -> Any:
        return pickle.loads(future.result())

    def results(self, work: Work, items: Iterable[tuple[_Tag, Any]]) -> Iterator[tuple[_Tag, Any]]:
        pickled = pickle.dumps(work)
        tags: dict[Future[bytes], _Tag] = {}
        sizes: dict[Future[bytes], int] = {}

        def finished() -> Iterator[tuple[_Tag, Any]]:
            if self.on_wait:
                self.on_wait()
            for future in wait(tags, _POLL_SECONDS, FIRST_COMPLETED).done:
                del sizes[future]
                yield tags.pop(future), self._result(future)

        for tag, item in items:
            if isinstance(item, Cached):
                yield tag, item.result
                continue
            future = self._submit(pickled, data := pickle.dumps(item))
            tags[future], sizes[future] = tag, len(data)
            # Items are drawn only as fast as they are done, which keeps memory flat.
            while len(tags) > 3 * self.slots() or sum(sizes.values()) > _MAX_BYTES_IN_FLIGHT:
                yield from finished()
        while tags:
            self.slots()
            yield from finished()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def on_this_machine(
    processes: int, seconds: float, on_wait: Callable[[], object] | None = None
) -> Iterator[Workers]:
    """Workers in child processes, which give up on an item after `seconds`."""
    count = min(processes, _cores())
    threads: list[int] = []
    executor = ThreadPoolExecutor(count, initializer=lambda: threads.append(get_ident()))
    try:
        yield Pool(executor, lambda: count, seconds, on_wait)
    finally:
        # A thread may be just about to take a child, so once is not enough.
        closing = Thread(target=executor.shutdown, kwargs={"cancel_futures": True})
        closing.start()
        while closing.is_alive():
            _cancel_busy(threads)
            closing.join(0.1)
