"""Workers on a Dask cluster."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from diarize.batch.work import Failure
from diarize.batch.workers import Pool, Workers
from diarize.errors import InputError

try:
    from distributed import Client, KilledWorker
except ImportError as error:
    raise InputError(
        "--scheduler needs Dask: install the extra `dask`, as in pip install 'author-diarize[dask]'"
    ) from error

_SECONDS_TO_CONNECT = 5
_SECONDS_BETWEEN_COUNTS = 2


class _Cluster(Pool):
    def __init__(
        self, client: Client, address: str, seconds: float, notify: Callable[[str], object]
    ) -> None:
        super().__init__(client.get_executor(pure=False), self._threads, seconds)
        self._client, self._address, self._notify = client, address, notify
        self._count: int | None = None
        self._counted_at = 0.0

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            if self._client.status != "running" or isinstance(error, OSError):
                cause = f"lost the scheduler at {self._address}"
            else:
                cause = (
                    f"the cluster at {self._address} failed ({error!r:.300}); the scheduler and "
                    "every worker need the same author-diarize, Dask and Python as this command"
                )
            raise InputError(cause) from error

    def _threads(self) -> int:
        """Workers come and go."""
        if self._count is None or time.monotonic() - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            with self._explained():
                count = sum(self._client.nthreads().values())
            if count == 0 and self._count != 0:
                self._notify(f"Waiting for workers: start one with `dask worker {self._address}`")
            self._count, self._counted_at = count, time.monotonic()
        return self._count

    def _submit(self, work: bytes, item: bytes) -> Future[bytes]:
        with self._explained():
            return super()._submit(work, item)

    def _result(self, future: Future[bytes]) -> Any:
        with self._explained():
            try:
                return super()._result(future)
            except KilledWorker:
                return Failure("every worker that took it died; try it again")


@contextmanager
def on_cluster(address: str, seconds: float, notify: Callable[[str], object]) -> Iterator[Workers]:
    """`notify` is given a sentence when the work has to wait."""
    # Dask logs tracebacks for what becomes one message here.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({error}); start one with "
            "`dask scheduler`, and give the address that it prints"
        ) from error
    try:
        yield _Cluster(client, address, seconds, notify)
    finally:
        with suppress(OSError):
            client.close(timeout=_SECONDS_TO_CONNECT)
