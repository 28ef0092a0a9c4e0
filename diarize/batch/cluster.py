"""Workers on a Dask cluster."""

import asyncio
import logging
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from diarize.batch.workers import Failure, Pool, Workers
from diarize.errors import InputError

try:
    from distributed import Client, KilledWorker, Security, rpc
except ImportError as error:
    raise InputError(
        '--scheduler needs the extra "dask": run pip install ".[dask]" in the folder of the project'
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
        """The cluster's number of threads. It is asked for again, since workers come and go."""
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


async def _check_is_scheduler(address: str) -> None:
    async with rpc(address, connection_args=Security().get_connection_args("client")) as peer:
        if (await peer.identity())["type"] != "Scheduler":
            raise ValueError("that is a worker's address")


def _connect(address: str) -> Client:
    try:
        # A client would wait for ever on a silent port, and cannot be closed after a bad address.
        asyncio.run(asyncio.wait_for(_check_is_scheduler(address), _SECONDS_TO_CONNECT))
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except Exception as error:
        cause = "no answer" if isinstance(error, OSError) else error
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({cause}); start one with "
            "`dask scheduler`, and give the address that it prints"
        ) from error


@contextmanager
def on_cluster(address: str, seconds: float, notify: Callable[[str], object]) -> Iterator[Workers]:
    """Workers on the cluster at `address`. `notify` gets a message when there are none yet."""
    # Dask logs tracebacks for what becomes one message here.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    client = _connect(address)
    try:
        yield _Cluster(client, address, seconds, notify)
    finally:
        with suppress(OSError):
            client.close(timeout=_SECONDS_TO_CONNECT)
