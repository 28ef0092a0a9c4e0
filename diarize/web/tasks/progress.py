"""A job's progress and its cancellation, as files that the server and a child process share."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from diarize.errors import InputError


class Step(NamedTuple):
    """`total` is 0 where the length of the step is not known."""

    name: str
    done: int = 0
    total: int = 0

    @property
    def words(self) -> str:
        return f"{self.name}: {self.done:,} of {self.total:,}" if self.total else f"{self.name}…"


@dataclass(frozen=True)
class ProgressFile:
    """The job goes on while a marker exists, so deleting the folder also stops it."""

    folder: Path

    def begin(self) -> None:
        (self.folder / "wanted").touch()

    def cancel(self) -> None:
        (self.folder / "wanted").unlink(missing_ok=True)

    def raise_if_cancelled(self) -> None:
        if not (self.folder / "wanted").exists():
            raise InputError("the check was cancelled")

    def write(self, name: str, done: int = 0, total: int = 0) -> None:
        """Raises `InputError` if the job was cancelled."""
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
