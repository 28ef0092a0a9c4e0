"""Removing and replacing single documents in the server's copy of a class, also inside its zips."""

import os
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Container, Mapping
from pathlib import Path, PurePath

from diarize.batch.inputs import InputFile
from diarize.batch.workers import Options
from diarize.batch.zips import close_zips, list_members
from diarize.errors import InputError
from diarize.web.uploads import remove

# For each document, the file that takes its place, or None.
Edits = Mapping[InputFile, Path | None]

_UNEDITABLE = (
    "a file in the zip cannot be unpacked, so the zip cannot be changed; unpack it yourself"
)


def _new_name(old: str, replacement: Path, taken: Container[str]) -> str:
    """The old name, which says whose it is, with the suffix of the new format."""
    stem = os.path.splitext(old)[0]
    name, uses = stem + replacement.suffix, 1
    while name != old and name in taken:
        name = f"{stem} ({(uses := uses + 1)}){replacement.suffix}"
    return name


def _edit_on_disk(path: Path, replacement: Path | None) -> str | None:
    remove([path])
    if replacement is None:
        return None
    name = _new_name(path.name, replacement, os.listdir(path.parent))
    shutil.copyfile(replacement, path.with_name(name))
    return name


def _edit_zip(path: str, edits: Mapping[int, Path | None]) -> dict[int, str]:
    """Rewrite a zip, and give the new names by position. It keeps dates, which order versions."""
    names, status, renamed = list_members(path), os.stat(path), {}
    draft = Path(path).with_name(".edited")
    try:
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(draft, "w") as new:
            for position, name in names.items():
                if position not in edits:
                    _copy(old, position, name, new)
                elif replacement := edits[position]:
                    renamed[position] = _new_name(name, replacement, set(names.values()))
                    new.writestr(renamed[position], replacement.read_bytes())
        close_zips()
        if names.keys() - edits.keys() or renamed:
            os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
            draft.replace(path)
        else:
            os.remove(path)
    finally:
        draft.unlink(missing_ok=True)
    return renamed


def _copy(old: zipfile.ZipFile, position: int, name: str, new: zipfile.ZipFile) -> None:
    member = old.infolist()[position]
    # zipfile sets no bound on what one read of the other methods unpacks to.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(_UNEDITABLE)
    entry = zipfile.ZipInfo(name, member.date_time)
    try:
        with old.open(member) as source, new.open(entry, "w") as copy:
            shutil.copyfileobj(source, copy)
    # zipfile raises a RuntimeError for a member that is encrypted.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(_UNEDITABLE) from error


def edit(edits: Edits, _: Options) -> dict[InputFile, str]:
    """Apply the edits. Gives, for each replaced document, the name of its replacement."""
    names = {}
    zips: defaultdict[str, dict[int, InputFile]] = defaultdict(dict)
    for file, replacement in edits.items():
        if file.member is not None:
            zips[file.path][file.member] = file
        elif name := _edit_on_disk(Path(file.path), replacement):
            names[file] = name
    try:
        for path, files in zips.items():
            renamed = _edit_zip(path, {position: edits[own] for position, own in files.items()})
            names |= {files[position]: PurePath(name).name for position, name in renamed.items()}
    finally:
        close_zips()
    return {file: file.name.removesuffix(PurePath(file.name).name) + n for file, n in names.items()}
