"""Reading a class's files in the background, to tell before the check which cannot be read."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePath
from threading import Event, Thread

from diarize.batch.inputs import InputFile
from diarize.batch.work import Failure, Work
from diarize.batch.workers import on_this_machine
from diarize.batch.zips import close_zips
from diarize.errors import InputError
from diarize.web.jobs import log_fault
from diarize.web.messages import for_teachers
from diarize.web.tasks.classes import try_reading

Digests = Mapping[InputFile, str]
_Key = tuple[str, str]

# Most classes are read in this time, and their page is whole when it opens.
_SECONDS_TO_WAIT = 2


def _key(file: InputFile, digest: str) -> _Key:
    return digest, PurePath(file.name).suffix.lower()


class TrialReading:
    """Each content is read once, however often the class's other files change."""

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
        """Try those that have not been tried. A file is given up after `seconds`."""
        keys = {_key(file, digest): file for file, digest in digests.items()}
        untried = {key: file for key, file in keys.items() if key not in self._causes}
        if untried and not self.is_running:
            self._stopped = Event()
            self._threads.append(Thread(target=self._read, args=[untried, seconds, self._stopped]))
            self._threads[-1].start()
            self._threads[-1].join(_SECONDS_TO_WAIT)

    def stop(self) -> None:
        """Call this before a file is changed, or its failure would be put down to its content."""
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
