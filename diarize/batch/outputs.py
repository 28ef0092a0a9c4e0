"""Where a batch's files go, settled before any work is done."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from diarize.errors import InputError
from diarize.files import PathLike, refuse_overwrite
from diarize.text.reading import SUFFIXES

INDEX_PAGE = "index.html"

_NAME_BYTES = 150
_SUFFIX = re.compile(r"\.\w+$")
_UNSAFE = re.compile(r"\W+")
_DEVICES = ("con", "prn", "aux", "nul", *(f"{p}{n}" for p in ("com", "lpt") for n in range(10)))


def shared_depth(paths: Iterable[Sequence[str]]) -> int:
    """How many folders, from the outermost, all the paths have in common."""
    levels = zip(*paths, strict=False)
    return len(list(takewhile(lambda level: len(set(level)) == 1, levels)))


def short_names(names: Sequence[str]) -> list[str]:
    """The names less the folders that they all share."""
    parts = [name.replace(os.sep, "/").rstrip("/").split("/") for name in names]
    shared = shared_depth({tuple(own[:-1]) for own in parts})
    return ["/".join(own[shared:]) for own in parts]


def page_names(titles: Iterable[str]) -> list[str]:
    """A file name for each, with no folder in it, and distinct on any file system."""
    taken = {INDEX_PAGE.removesuffix(".html"), *_DEVICES}
    uses: Counter[str] = Counter()
    names = []
    for title in titles:
        stem = _UNSAFE.sub("-", unicodedata.normalize("NFKC", _SUFFIX.sub("", title)))
        name = stem = stem.encode()[:_NAME_BYTES].decode(errors="ignore").strip("-") or "document"
        while name.casefold() in taken:
            uses[stem.casefold()] += 1
            name = f"{stem}-{uses[stem.casefold()] + 1}"
        taken.add(name.casefold())
        names.append(f"{name}.html")
    return names


def check_outputs(outputs: Sequence[PathLike], inputs: Iterable[PathLike]) -> None:
    """Raise `InputError` if an output would replace an input or a document, or cannot be made."""
    refuse_overwrite(outputs, inputs)
    for output in outputs:
        # `--csv *.docx` makes the first essay the output. Pages are left to those who write them.
        suffix = Path(output).suffix.lower()
        if suffix in SUFFIXES and suffix not in (".html", ".htm") and os.path.isfile(output):
            raise InputError(f"{output} exists and looks like a document; name another output")
    check_writable(outputs)


def check_writable(outputs: Sequence[PathLike]) -> None:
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
