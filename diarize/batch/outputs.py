"""Whether a command may write its outputs, settled before any work is done."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from diarize.batch.spreadsheet import is_table
from diarize.errors import InputError
from diarize.files import PathLike, refuse_overwrite
from diarize.report.pages import PageKind, read_head


@dataclass(frozen=True, slots=True)
class Output:
    """A file that a command will write.

    `recognise` tells an earlier output of this kind by its content. It may raise `ValueError`.
    """

    path: PathLike
    noun: str
    recognise: Callable[[Path], object]

    @classmethod
    def page(cls, path: PathLike, kind: PageKind) -> Self:
        return cls(path, "report", lambda file: (head := read_head(file)) and head.kind is kind)

    @classmethod
    def table(cls, path: PathLike, *headers: Sequence[str]) -> Self:
        return cls(path, "table", lambda file: is_table(file, headers))

    def is_ours(self) -> bool:
        """Whether an earlier output of this kind lies at the path."""
        target = Path(os.path.realpath(self.path))
        try:
            return target.is_file() and bool(self.recognise(target))
        except (OSError, ValueError):
            return False


def check_outputs(outputs: Sequence[Output], inputs: Iterable[PathLike], *, force: bool) -> None:
    """Raise `InputError` unless every output can be written and nothing is lost by it.

    `force` allows replacing a file that is not ours. Nothing allows replacing an input.
    """
    paths = [output.path for output in outputs]
    refuse_overwrite(paths, inputs)
    _check_writable(paths)
    for output in outputs:
        # "new/../marks.csv" names a file, although "new" does not exist yet.
        if os.path.isfile(target := os.path.realpath(output.path)):
            # An empty file, as from mktemp, has nothing to lose.
            if not force and os.path.getsize(target) and not output.is_ours():
                raise InputError(
                    f"{output.path} exists and is no {output.noun} that this command wrote; "
                    "name another output, or add --force to replace it"
                )
            _check_unlocked(target)


def _check_unlocked(path: str) -> None:
    try:
        os.close(os.open(path, os.O_WRONLY))
    except PermissionError as error:
        raise InputError(
            f"cannot write {path}: it is read-only, or open in a program such as Excel"
        ) from error


def _check_writable(outputs: Sequence[PathLike]) -> None:
    targets = [os.path.realpath(output) for output in outputs]
    folders = [Path(folder) for folder in set(map(os.path.dirname, targets))]
    uses = Counter([*targets, *{str(above) for own in folders for above in (own, *own.parents)}])
    for output, target in zip(outputs, targets, strict=True):
        if os.path.isdir(target):
            raise InputError(f"cannot write {output}: it is a folder; name a file")
        if uses[target] > 1:
            raise InputError(f"two outputs would be written to {output}")
        if os.path.exists(output) and not os.path.isfile(output):
            continue  # A pipe or a device needs no folder.
        folder = next(parent for parent in Path(target).parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"cannot write {output}: {folder} is not a folder")
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write {output}: no permission to write in {folder}")
