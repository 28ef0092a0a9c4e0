"""The process that `isolation` starts. It answers requests until its input is closed."""

import faulthandler
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from functools import lru_cache
from typing import BinaryIO

from diarize.batch.work import Work
from diarize.errors import InputError


@lru_cache(maxsize=8)
def _started(pickled: bytes) -> Work:
    work: Work = pickle.loads(pickled)
    work.start()
    return work


def _serve(requests: BinaryIO, replies: BinaryIO, nowhere: int) -> None:
    """Two replies to a request: why the work cannot start, or None, and then the result."""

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


def main() -> None:
    # Ctrl-C reaches the workers too, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a library prints must not get among the replies.
    replies, nowhere = os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        _serve(sys.stdin.buffer, replies, nowhere)
    os._exit(0)


if __name__ == "__main__":
    main()
