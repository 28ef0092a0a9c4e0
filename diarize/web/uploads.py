"""Receiving files from a form, and storing them under names that are safe as paths."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path
from typing import Any

from flask import Request

from diarize.batch.zips import MAX_FILES
from diarize.printable import one_line
from diarize.report.wording import listed
from diarize.web import limits

_MAX_DEPTH, _NAME_BYTES, _SUFFIX_BYTES = 8, 230, 10
_UNFIT_FOR_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]$|^(?=(con|prn|aux|nul|conin\$|conout\$|(com|lpt)\w) *(\.|$))', re.IGNORECASE
)


def _shortened(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore")


def _safe_name(name: str) -> str:
    if len(name.encode()) > _NAME_BYTES:
        stem, suffix = os.path.splitext(name)
        name = _shortened(stem, _NAME_BYTES - _SUFFIX_BYTES) + _shortened(suffix, _SUFFIX_BYTES)
    return _UNFIT_FOR_WINDOWS.sub("_", name) if os.name == "nt" else name


def safe_parts(path: str) -> list[str]:
    """The folders and the name in a path from the browser. Joined to a folder, they stay in it."""
    parts = [part for part in re.split(r"[/\\]", one_line(path)) if part.strip(". ")]
    return [_safe_name(part) for part in parts[-_MAX_DEPTH:]] or ["document"]


class Upload:
    """One file of a form, in a temporary file. Past its limit, nothing of it is kept.

    Werkzeug's own would each hold a descriptor, and a class may have more files than the system
    allows to be open.
    """

    def __init__(self, name: str) -> None:
        self.parts, self._room = safe_parts(name), limits.max_bytes(name)
        descriptor, path = tempfile.mkstemp()
        os.close(descriptor)
        self.path, self.hash = Path(path), sha256()

    @property
    def is_too_large(self) -> bool:
        return self._room < 0

    def write(self, data: bytes) -> None:
        self._room -= len(data)
        self.hash.update(data)
        if self.is_too_large:
            self.close()
        else:
            with open(self.path, "ab") as file:
                file.write(data)

    def seek(self, _: int) -> None:
        """Werkzeug rewinds each file that it has written."""

    def close(self) -> None:
        self.path.unlink(missing_ok=True)


class UploadRequest(Request):
    """A request whose files are `Upload`s. Those that are not stored go when it ends."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._uploads: list[Upload] = []

    def _get_file_stream(
        self,
        total_content_length: int | None,
        content_type: str | None,
        filename: str | None = None,
        content_length: int | None = None,
    ) -> Any:
        self._uploads.append(Upload(filename or ""))
        return self._uploads[-1]

    def uploads(self, field: str) -> list[Upload]:
        """The files of a field, less the nameless one that an empty file input sends."""
        streams: list[Any] = [file.stream for file in self.files.getlist(field) if file.filename]
        return streams

    def close(self) -> None:
        for upload in self._uploads:
            upload.close()


def _digest(path: Path) -> bytes:
    with open(path, "rb") as file:
        return file_digest(file, "sha256").digest()


def _place(upload: Upload, folder: Path) -> Path:
    """A path for the upload in `folder` that is free, or holds the same file already."""
    path = folder
    for depth, part in enumerate(upload.parts, 1):
        stem, suffix = os.path.splitext(part)
        for number in count(1):
            place = path / (part if number == 1 else f"{stem} ({number}){suffix}")
            if depth < len(upload.parts):
                fits = place.is_dir()
            else:
                fits = place.is_file() and _digest(place) == upload.hash.digest()
            if fits or not place.exists():
                path = place
                break
    return path


def store(uploads: list[Upload], folder: Path) -> str | None:
    """Add the uploads to `folder`. Gives a sentence about those that are refused."""
    if len(uploads) + sum(len(names) for _, _, names in os.walk(folder)) > MAX_FILES:
        return limits.TOO_MANY_FILES
    refused = []
    for upload in uploads:
        if upload.is_too_large:
            refused.append(upload.parts[-1])
        else:
            place = _place(upload, folder)
            place.parent.mkdir(parents=True, exist_ok=True)
            upload.path.replace(place)
    return f"{listed(refused, 3)} {limits.FILE_TOO_LARGE}" if refused else None


def stored(folder: Path) -> list[Path]:
    """The files and folders that were added to `folder`."""
    return sorted(folder.iterdir()) if folder.is_dir() else []


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def remove_empty_folders(top: Path) -> None:
    for folder, _, _ in os.walk(top, topdown=False):
        if not os.listdir(folder):
            os.rmdir(folder)
