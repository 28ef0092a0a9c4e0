"""What the name of a file or a folder says: whether it can be a student's, and of which version."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from pathlib import PurePath

from diarize.batch.inputs import InputFile
from diarize.languages import in_any_language

_WORK = in_any_language(lambda one: one.file_names.generic_words)
_SECTION = in_any_language(lambda one: one.file_names.group_words)
_DAY = in_any_language(lambda one: one.file_names.day_words)
_DRAFT = in_any_language(lambda one: one.file_names.draft_words)
_FINAL = in_any_language(lambda one: one.file_names.final_words)
# Such as "essay 2", "2024" and "term1". Five digits or more may be a student's number.
_GENERIC = re.compile(rf"(?!\d{{5,}}$)(?:{_WORK}s?|[\W\d_])*")
# Such as "groupA", "3b" and "Monday 2pm". Sets are lettered from A, and Seth is a name.
_IS_SECTION = re.compile(
    rf"{_SECTION}(?:[\W\d_].*|\w\d*)?|set(?:[\W\d_].*|[a-g]\d*)?"
    rf"|(?:year\W*)?\d\d?\W?[^\W\d_]|{_DAY}s?(?:[\W_]*\d.*)?"
)
# Words for a term, a section or a part that people are called too.
NAMES_LIKE_WORDS = frozenset(
    {"autumn", "fall", "spring", "summer", "summers", "winter", "winters", "weeks", "olds"}
    | {"block", "klas", "klass", "page", "seta", "monday", "friday", "sunday", "wednesday"}
)
_PART = re.compile(
    rf"(?<![^\W\d_]){in_any_language(lambda one: one.file_names.part_words)}(?![^\W\d_])"
)
_VERSION = re.compile(
    rf"(?<![^\W_])(?:(?P<draft>{_DRAFT})|(?P<final>{_FINAL})|copy(?: of)?|print|version|v(?=\d))"
    r"[ _-]?\d*(?![^\W_])|\(\d{1,3}\)$"
)
# A browser numbers a second download in brackets, and Google Drive adds the time to each.
_COPY_NUMBER = re.compile(r" ?\((\d{1,3})\)$|-(\d{8})T(\d{6})Z-\d+(?:-\d+)?$")


def shared_depth(paths: Iterable[Sequence[str]]) -> int:
    """How many folders, from the outermost, all the paths have in common."""
    levels = zip(*paths, strict=False)
    return len(list(takewhile(lambda level: len(set(level)) == 1, levels)))


def short_names(names: Sequence[str]) -> list[str]:
    """The names less the folders that they all share."""
    parts = [name.replace(os.sep, "/").rstrip("/").split("/") for name in names]
    shared = shared_depth({tuple(own[:-1]) for own in parts})
    return ["/".join(own[shared:]) for own in parts]


def name_key(name: str) -> str:
    """A key that ignores case and Unicode form, since macOS stores accents decomposed."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def is_generic(name: str, people: Collection[str] = ()) -> bool:
    """Whether anybody's work could have this name. `people` are from `people_among`."""
    return name_key(name) not in people and bool(_GENERIC.fullmatch(name_key(name)))


def is_title(name: str) -> bool:
    """Whether a name could be anybody's, unlike a person's or a number."""
    return not name.strip().isdecimal() and is_generic(name, NAMES_LIKE_WORDS)


def is_section(name: str, people: Collection[str] = ()) -> bool:
    return name_key(name) not in people and bool(_IS_SECTION.fullmatch(name_key(name)))


def may_be_student(name: str, people: Collection[str] = ()) -> bool:
    return not is_generic(name, people) and not is_section(name, people)


def people_among(paths: Iterable[Sequence[str]]) -> frozenset[str]:
    """Those of `NAMES_LIKE_WORDS` that stand among students' names, and not among terms.

    Each path is a file's folders and its stem.
    """
    siblings: defaultdict[tuple[object, ...], set[str]] = defaultdict(set)
    for path in paths:
        for depth, name in enumerate(path):
            siblings[*path[:depth], depth + 1 == len(path)].add(name_key(name))
    people: set[str] = set()
    for names in siblings.values():
        if doubtful := names & NAMES_LIKE_WORDS:
            students = sum(map(may_be_student, names - doubtful))
            people |= doubtful if 2 * students > len(names - doubtful) else set()
    return frozenset(people)


def is_part(stem: str) -> bool:
    """Whether a file is named as one part of a work, as "chapter 2" is."""
    return bool(_PART.search(name_key(stem)))


def without_version(stem: str) -> str:
    """A file's stem without marks of a version: "ann" for "Ann draft", "ann_v2" and "Ann (1)"."""
    return " ".join(re.findall(r"[^\W_]+", _VERSION.sub(" ", name_key(stem))))


def finality(stem: str) -> int:
    """1 for a name such as "final draft", -1 for one such as "rough draft", and else 0."""
    kinds = {found.lastgroup for found in _VERSION.finditer(name_key(stem))}
    return 1 if "final" in kinds else -("draft" in kinds)


def split_copy_number(name: str) -> tuple[str, int]:
    """The name that a download or a file had at first, and a number that grows with each copy."""
    found = _COPY_NUMBER.search(name)
    return (name[: found.start()], int("".join(found.groups("")))) if found else (name, 0)


def found_by(pattern: re.Pattern[str], *places: str) -> str:
    """The pattern's first group, or all of it, in the first of the `places` that has it."""
    found = next(filter(None, map(pattern.search, places)), None)
    return (found and found[min(pattern.groups, 1)]) or ""


def owner_by(pattern: re.Pattern[str], file: InputFile) -> str:
    """What the pattern finds in the file's name, or else in its path."""
    path = file.name.replace(os.sep, "/")
    return found_by(pattern, path.rpartition("/")[2], path)


def folders_of(file: InputFile) -> tuple[str, ...]:
    *folders, _ = PurePath(os.path.abspath(file.name)).parts
    return tuple(name[:-4] if name.lower().endswith(".zip") else name for name in folders)


def people_in(files: Sequence[InputFile]) -> frozenset[str]:
    """The names like "Summer" that are students' in these paths."""
    return people_among((*folders_of(file), PurePath(file.name).stem) for file in files)
