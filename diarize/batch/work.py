"""What is done to each item of a batch, in a form that another process or machine can take."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, Self

import diarize
from diarize.errors import InputError

Options = Mapping[str, Any]

_SHIPPED = Path(__file__).parents[1] / "models"
# These stay words even beside a file of the same name.
_NEVER_PATHS = ("language", "method", "quotations", "template")


@dataclass(frozen=True)
class Failure:
    """Stands for the result of an item that has none."""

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
    """`function(item, options)` gives a result. `trial(options)` raises if none could succeed.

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
        """Once in each process, so that a bad option is one error and not a row for each file."""
        if _fingerprint(self.options) != self.fingerprint:
            raise InputError(
                "a worker has another release or model than this command; install the same on all "
                "machines, with any model of your own at the same path"
            )
        if self.trial:
            self.trial(self.options)

    def do(self, item: object) -> Any:
        """The result, or a `Failure`."""
        try:
            return self.function(item, self.options)
        except InputError as error:
            return Failure(str(error))
        except MemoryError:
            return Failure("too little memory for it; split it into parts")
        except Exception as error:
            # Even a fault of ours in one file must not cost the rest of the class their rows.
            return Failure(f"diarize failed on it ({error!r}); please report this")
