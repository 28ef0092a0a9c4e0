"""Writing files atomically, privately, and never over an input."""

import os
import shutil
import signal
import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from diarize.errors import InputError

PathLike = str | os.PathLike[str]

# SIGHUP and SIGBREAK come when the terminal's window is closed.
STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]


def make_private_folder(folder: Path) -> None:
    """Create `folder` and its missing parents for the owner only: file names may name students."""
    for missing in reversed([one for one in (folder, *folder.parents) if not one.is_dir()]):
        missing.mkdir(0o700, exist_ok=True)


def is_special(path: PathLike) -> bool:
    """Whether something other than a file is there, such as a pipe or a device."""
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def explained(path: PathLike) -> Iterator[None]:
    """Turn a failure to write `path` into an `InputError`."""
    try:
        yield
    except FileExistsError as error:
        raise InputError(f"cannot write {path}: {error.filename} is not a folder") from error
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def replacing(
    path: PathLike, *, private: bool = True, shown: PathLike | None = None
) -> Iterator[BinaryIO]:
    """Open a binary file that replaces `path` only if the block ends without an error.

    Args:
        path: The file to write. Missing folders are created.
        private: Whether only the owner may read it. If not, a file keeps the permissions it had.
        shown: What errors call the file, if not `path`.

    Raises:
        InputError: The file cannot be written.
    """
    with explained(shown or path):
        if is_special(path):
            # A pipe or a device is written to, never replaced; a folder fails here.
            with open(path, "wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        if private:
            make_private_folder(target.parent)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            opener = partial(os.open, mode=0o600 if private else 0o666)
            with open(temporary, "xb", opener=opener) as file:
                if target.exists() and not private:
                    shutil.copymode(target, temporary)
                yield file
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def write_whole(path: PathLike, data: str | bytes, *, private: bool = True) -> None:
    """Write all of `data` or nothing. A string is stored as UTF-8, its line ends as they are."""
    try:
        content = data.encode("utf-8") if isinstance(data, str) else data
    except UnicodeEncodeError as error:
        raise InputError(f"cannot write {path}: the text holds a lone surrogate") from error
    with replacing(path, private=private) as file:
        file.write(content)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and the other `STOP_SIGNALS` until the block has ended."""
    held: list[int] = []
    # Only the main thread is interrupted. A handler that Python did not set cannot be put back.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [own for own in STOP_SIGNALS if is_main and signal.getsignal(own) is not None]
    handlers = {own: signal.signal(own, lambda number, _: held.append(number)) for own in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in held:
            signal.raise_signal(number)


def rename_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Move each file to its new place, which must be free. If one fails, move the others back."""
    for done, (source, target) in enumerate(moves):
        try:
            source.replace(target)
        except BaseException:
            for earlier_source, earlier_target in reversed(moves[:done]):
                earlier_target.replace(earlier_source)
            raise


def refuse_overwrite(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Raise `InputError` if an output is one of the inputs, under whatever name or link."""
    sources = {identity(path): path for path in inputs}
    for output in outputs:
        source = sources.get(identity(output))
        if source is not None:
            raise InputError(f"writing {output} would overwrite the input {source}")


def identity(path: PathLike) -> tuple[int, int] | str:
    """A value that is equal for all paths and links to one file."""
    # Resolved first, since "new/../essay.txt" is the essay although "new" does not exist.
    resolved = os.path.realpath(path)
    try:
        status = os.stat(resolved)
    except OSError:
        return resolved
    return (status.st_dev, status.st_ino) if status.st_ino else resolved
