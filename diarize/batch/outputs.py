"""Whether a command may write its outputs, settled before any work is done."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from diarize.batch.checksums import Checksums
from diarize.batch.spreadsheet import is_table
from diarize.errors import InputError
from diarize.files import PathLike, explained, is_special, refuse_overwrite
from diarize.report.pages import PageKind, read_head

_STAGED_PAGES = PageKind.CHECK, PageKind.INDEX, PageKind.STUDENT, PageKind.CLASS


@dataclass(frozen=True, slots=True)
class Output:
    """A file that a command will write.

    `recognise` tells an earlier output of this kind by its content. It may raise `ValueError`.
    One that `is_staged` is written through a `Staging`, which records its checksum.
    """

    path: PathLike
    noun: str
    recognise: Callable[[Path], object]
    is_staged: bool = False

    @classmethod
    def page(cls, path: PathLike, kind: PageKind) -> Self:
        def is_of_kind(file: Path) -> bool:
            return (head := read_head(file)) is not None and head.kind is kind

        return cls(path, "report", is_of_kind, kind in _STAGED_PAGES)

    @classmethod
    def table(cls, path: PathLike, *headers: Sequence[str]) -> Self:
        return cls(path, "table", lambda file: is_table(file, headers), is_staged=True)

    def is_ours(self) -> bool:
        """Whether an earlier output of this kind lies at the path."""
        target = Path(os.path.realpath(self.path))
        try:
            return target.is_file() and bool(self.recognise(target))
        except (OSError, ValueError):
            return False


def check_outputs(outputs: Sequence[Output], inputs: Iterable[PathLike], *, force: bool) -> None:
    """Raise `InputError` unless every output can be written and nothing is lost by it.

    `force` allows replacing a file that is not ours, or was edited. Nothing allows replacing an
    input.
    """
    paths = [output.path for output in outputs]
    refuse_overwrite(paths, inputs)
    _check_writable(paths)
    if not force:
        refuse_edited(output.path for output in outputs if output.is_staged)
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


def refuse_edited(paths: Iterable[PathLike]) -> None:
    """Raise `InputError` if one of these was changed after a `Staging` had written it."""
    checksums = cache(Checksums)
    for path in paths:
        target = Path(os.path.realpath(path))
        with explained(path):
            has_content = target.is_file() and target.stat().st_size
            if has_content and checksums(target.parent).is_edited(target.name):
                raise InputError(
                    f"{path} was changed after it was written; rename it to keep the changes, "
                    "name another output, or add --force to lose them"
                )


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
        if is_special(output):
            continue  # A pipe or a device needs no folder.
        folder = next(parent for parent in Path(target).parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"cannot write {output}: {folder} is not a folder")
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write {output}: no permission to write in {folder}")
