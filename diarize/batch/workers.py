"""Spreading a batch over this machine's cores or over a cluster, by one loop."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Thread, get_ident
from typing import Any, TypeVar

from diarize.batch.isolation import dismiss_busy, do_isolated
from diarize.batch.work import Work

_Tag = TypeVar("_Tag")

SECONDS_FOR_A_FILE = 600

_BYTES_UNDER_WAY = 500_000_000
_SECONDS_BETWEEN_LOOKS = 1


@dataclass(frozen=True)
class Settled:
    """Stands for an item whose result is known already."""

    result: Any


class Workers:
    """Does the work in this very process, where nothing guards against a hang."""

    def results(self, work: Work, items: Iterable[tuple[_Tag, Any]]) -> Iterator[tuple[_Tag, Any]]:
        """Each item's tag with its result or `Failure`, once, as they finish."""
        work.start()
        for tag, item in items:
            yield tag, item.result if isinstance(item, Settled) else work.do(item)


@dataclass
class Pool(Workers):
    """`slots` tells how many items the executor can do at once just now.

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
            for future in wait(tags, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                del sizes[future]
                yield tags.pop(future), self._result(future)

        for tag, item in items:
            if isinstance(item, Settled):
                yield tag, item.result
                continue
            future = self._submit(pickled, data := pickle.dumps(item))
            tags[future], sizes[future] = tag, len(data)
            # Items are drawn only as fast as they are done, which keeps memory flat.
            while len(tags) > 3 * self.slots() or sum(sizes.values()) > _BYTES_UNDER_WAY:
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
            dismiss_busy(threads)
            closing.join(0.1)
