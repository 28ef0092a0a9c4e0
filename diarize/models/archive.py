"""Model files: a zip of plain data, each part checked against its checksum before it is parsed.

LightGBM ends the process on a truncated model, so no unchecked part may reach it.
"""

import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.files import replacing

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent
_MANIFEST = "manifest.json"
_MAX_UNPACKED_BYTES = 500_000_000

_Loaded = TypeVar("_Loaded")


def fingerprint(parts: Mapping[str, bytes]) -> str:
    """A short digest of the names and contents of `parts`."""
    digest = sha256()
    for name in sorted(parts):
        digest.update(name.encode() + sha256(parts[name]).digest())
    return digest.hexdigest()[:12]


def array_bytes(array: NDArray) -> bytes:
    """Serialise an array in NumPy's format, without pickle."""
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def array_from(data: bytes) -> NDArray:
    """Undo `array_bytes`."""
    return np.load(io.BytesIO(data), allow_pickle=False)


def arrays_in(parts: Mapping[str, bytes], folder: str) -> dict[str, NDArray]:
    """The arrays among `parts` in `folder`, such as "changes/", by the rest of their names."""
    return {
        name.removeprefix(folder).removesuffix(".npy"): array_from(data)
        for name, data in parts.items()
        if name.startswith(folder) and name.endswith(".npy")
    }


def array_parts(arrays: Mapping[str, NDArray], folder: str) -> dict[str, bytes]:
    """Undo `arrays_in`."""
    return {f"{folder}{name}.npy": array_bytes(values) for name, values in arrays.items()}


def json_bytes(value: Any) -> bytes:
    """Serialise as JSON. The layout must not change, since a model's identity depends on it."""
    return json.dumps(value, indent=1).encode()


def _own_parts(path: Path) -> dict[str, str]:
    """By checksum, the name of each part that the file `path` holds itself."""
    manifest = json.loads(_unpacked(path, [_MANIFEST])[_MANIFEST])
    return {c: n for n, c in manifest["sha256"].items() if n not in manifest.get("borrowed", {})}


def write_archive(
    path: str | Path, kind: str, parts: Mapping[str, bytes], shares_with: Iterable[Path] = ()
) -> None:
    """Write `parts` to `path`, leaving out those held by a file of `shares_with` in its folder."""
    checksums = {name: sha256(data).hexdigest() for name, data in parts.items()}
    manifest = {"format_version": FORMAT_VERSION, "type": kind, "sha256": checksums}
    homes = {checksum: other.name for other in shares_with for checksum in _own_parts(other)}
    borrowed = {name: homes[own] for name, own in checksums.items() if own in homes}
    if borrowed:
        manifest["borrowed"] = borrowed
    own = {name: data for name, data in parts.items() if name not in borrowed}
    with replacing(path, private=False) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in {_MANIFEST: json_bytes(manifest), **own}.items():
            # ZipInfo's fixed date makes equal models equal files.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def _unpacked(path: Path, names: Iterable[str]) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to more than {_MAX_UNPACKED_BYTES:,} bytes")
        return {name: archive.read(name) for name in names}


def _checked_parts(path: Path, kind: str, folder: str) -> dict[str, bytes]:
    manifest = json.loads(_unpacked(path, [_MANIFEST])[_MANIFEST])
    if manifest["type"] != kind:
        raise InputError(f"it is a {manifest['type']}")
    if manifest["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"it has format version {manifest['format_version']!r}, and this release reads "
            f"version {FORMAT_VERSION}: upgrade author-diarize"
        )
    homes = dict.fromkeys(manifest["sha256"], path.name) | dict(manifest.get("borrowed", {}))
    homes = {name: home for name, home in homes.items() if name.startswith(folder)}
    parts: dict[str, bytes] = {}
    for home in dict.fromkeys(homes.values()):
        if not path.with_name(home).exists():
            raise InputError(f"it shares parts with {home}, which must lie in the same folder")
        # A borrowed part may have another name in its home.
        there = _own_parts(path.with_name(home)) if home != path.name else {}
        names = {n: there.get(manifest["sha256"][n], n) for n in homes if homes[n] == home}
        unpacked = _unpacked(path.with_name(home), names.values())
        parts |= {name: unpacked[source] for name, source in names.items()}
    for name, data in parts.items():
        if sha256(data).hexdigest() != manifest["sha256"][name]:
            raise InputError(f"it is damaged: {name} does not match its checksum")
    return parts


def read_archive(path: str | Path, kind: str, folder: str = "") -> dict[str, bytes]:
    """The parts of a model file, or only those whose names start with `folder`."""
    try:
        return _checked_parts(Path(path), kind, folder)
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = error.strerror or "it is damaged"
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        KeyError,
        RuntimeError,
        TypeError,
        ValueError,
    ):
        cause = "it is damaged, or another kind of file"
    raise InputError(f"{path} cannot be loaded as a {kind}: {cause}")


@lru_cache(maxsize=12)
def _load(path: Path, kind: str, from_parts: Callable, folder: str, _version: object) -> Any:
    parts = read_archive(path, kind, folder)
    try:
        return from_parts(parts)
    except InputError as error:
        raise InputError(f"{path} cannot be loaded as a {kind}: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} cannot be loaded as a {kind}: it is incomplete") from error


def load_archive(
    path: str | Path, kind: str, from_parts: Callable[[dict[str, bytes]], _Loaded], folder: str = ""
) -> _Loaded:
    """Build a model from its file with `from_parts`. The result is cached until the file changes.

    With a `folder`, such as "encoders/", only the parts in it are read.
    """
    path = Path(path)
    if not path.is_file():
        remedy = ": install author-diarize again" if path.parent == SHIPPED else ""
        raise InputError(f"{path} cannot be loaded as a {kind}: it is missing{remedy}")
    status = path.stat()
    return _load(
        path, kind, from_parts, folder, (path.resolve(), status.st_mtime_ns, status.st_size)
    )
