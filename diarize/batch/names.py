"""What a batch's documents are called on pages, and the file names of those pages."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

from diarize.report.pages import INDEX_PAGE

CASE_FILE_SUFFIX = ".case.html"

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


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


def page_names(titles: Iterable[str]) -> list[str]:
    """A file name for each, with no folder in it, and distinct on any file system."""
    taken = {INDEX_PAGE.removesuffix(".html"), *_DEVICES}
    uses: Counter[str] = Counter()
    names = []
    for title in titles:
        stem = _UNSAFE.sub("-", unicodedata.normalize("NFKC", title))
        name = stem = stem.encode()[:_NAME_BYTES].decode(errors="ignore").strip("-") or "document"
        while name.casefold() in taken:
            uses[stem.casefold()] += 1
            name = f"{stem}-{uses[stem.casefold()] + 1}"
        taken.add(name.casefold())
        names.append(f"{name}.html")
    return names


def case_file_name(page: str) -> str:
    """For a student's page. No name from `page_names` has a second full stop, so none is taken."""
    return page.removesuffix(".html") + CASE_FILE_SUFFIX
