"""The checksums of the reports and tables in a folder, which tell an output that was edited.

They lie in a hidden file, since a CSV has no place for one. Lines are only ever appended, so runs
that share a folder, or stop halfway, lose none. Names are hashed, as they may be students'.
"""

import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

CHECKSUMS_FILE = ".diarize-checksums"
_DIGITS = 20


def _name_digest(name: str) -> str:
    return sha256(os.fsencode(name)).hexdigest()[:_DIGITS]


def _checksum(path: Path) -> str:
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()[:_DIGITS]


def _open_privately(path: str, flags: int) -> int:
    # In a folder that others can write to, the name may be a link to another file.
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


class Checksums:
    """Those of `folder`. Where they cannot be read or stored, its files count as unrecorded."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / CHECKSUMS_FILE
        self._written: defaultdict[str, set[str]] = defaultdict(set)
        with suppress(OSError), open(self._path, encoding="latin-1") as file:
            for line in file:
                name, _, checksum = line.strip().partition(" ")
                self._written[name].add(checksum)

    def is_recorded(self, name: str) -> bool:
        return bool(self._written.get(_name_digest(name)))

    def is_edited(self, name: str) -> bool:
        """Whether the file was written here under this name, and has changed since."""
        written = self._written.get(_name_digest(name))
        return written is not None and _checksum(self._folder / name) not in written

    def record(self, files: Mapping[str, Path]) -> None:
        """Note the contents of `files`, by the names that they are about to get."""
        pairs = ((_name_digest(name), _checksum(path)) for name, path in files.items())
        lines = [f"{name} {own}\n" for name, own in pairs if own not in self._written.get(name, ())]
        with suppress(OSError), open(self._path, "ab", 0, opener=_open_privately) as file:
            file.write("".join(lines).encode())
