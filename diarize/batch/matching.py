"""Matching submissions with earlier work by a pattern, or by the names of folders and files.

A wrong match accuses a student of not writing like someone else, so in doubt there is none.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.inputs import InputFile
from diarize.batch.labels import (
    is_generic,
    is_title,
    may_be_student,
    name_key,
    people_among,
)
from diarize.batch.names import shared_depth

SEVERAL = "several submissions would fall to the student {!r}"
NAMESAKES = "the earlier work under {!r} may be someone else's"
_MANY_IN_FOLDER = "the folder {!r} may hold the work of several students"
_NO_NAME = "{!r} does not look like a student's name"


class Match(NamedTuple):
    """`name` is None where the student cannot be told. `doubt` says why work is not used."""

    name: str | None
    earlier: tuple[InputFile, ...] = ()
    doubt: str | None = None


def found_by(pattern: re.Pattern[str], *places: str) -> str:
    """The pattern's first group, or all of it, in the first of the `places` that has it."""
    found = next(filter(None, map(pattern.search, places)), None)
    return (found and found[min(pattern.groups, 1)]) or ""


def owner_by(pattern: re.Pattern[str], file: InputFile) -> str:
    """What the pattern finds in the file's name, or else in its path."""
    path = file.name.replace(os.sep, "/")
    return found_by(pattern, path.rpartition("/")[2], path)


def match_by_pattern(
    files: Sequence[InputFile], earlier: Sequence[InputFile], pattern: re.Pattern[str]
) -> list[Match]:
    """Each of `files` stands for one submission."""
    owner = partial(owner_by, pattern)

    def folder(file: InputFile) -> str:
        return name_key(PurePath(file.name).parent.name)

    work: defaultdict[str, list[InputFile]] = defaultdict(list)
    for file in earlier:
        work[name_key(owner(file))].append(file)
    submitted = Counter(name_key(owner(file)) for file in files)
    homes = {name for name, size in Counter(map(folder, files)).items() if size == 1}

    def match(file: InputFile) -> Match:
        name = owner(file)
        if not (key := name_key(name)) or not work[key]:
            return Match(name or None)
        if submitted[key] > 1:
            return Match(name, doubt=SEVERAL.format(name))
        if is_title(key):
            return Match(name, doubt=_NO_NAME.format(name))
        # The pattern may have found a title, in a file that lies in another student's folder.
        if any(folder(own) in homes and folder(own) != folder(file) for own in work[key]):
            return Match(name, doubt=NAMESAKES.format(name))
        return Match(name, tuple(work[key]))

    return list(map(match, files))


@dataclass(frozen=True, eq=False)
class _Entry:
    """A file, and the names in its path that are not generic, outermost first."""

    file: InputFile
    folders: tuple[str, ...]
    stem: str | None

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.folders, self.stem) if self.stem else self.folders


class _Side:
    """The submissions or the earlier work, less the `skipped` folders that both lie in."""

    def __init__(self, files: Sequence[InputFile], skipped: int) -> None:
        self.people = people_in(files)
        self.entries: list[_Entry] = []
        self.spelling: dict[str, str] = {}
        self.labelled: defaultdict[str, list[_Entry]] = defaultdict(list)
        self.inside: defaultdict[tuple[str, ...], list[_Entry]] = defaultdict(list)
        for file in files:
            folders = tuple(filter(None, map(self._label, folders_of(file)[skipped:])))
            entry = _Entry(file, folders, self._label(PurePath(file.name).stem))
            self.entries.append(entry)
            for label in set(entry.labels):
                self.labelled[label].append(entry)
            for depth in range(1, len(folders) + 1):
                self.inside[folders[:depth]].append(entry)
        self.folders = {path[-1] for path in self.inside}
        self.roots = {path[-1] for path, own in self.inside.items() if len(own) == len(files)}

    def _label(self, name: str) -> str | None:
        self.spelling.setdefault(key := name_key(name), name)
        return None if is_generic(key, self.people) else key


def folders_of(file: InputFile) -> tuple[str, ...]:
    *folders, _ = PurePath(os.path.abspath(file.name)).parts
    return tuple(name[:-4] if name.lower().endswith(".zip") else name for name in folders)


def people_in(files: Sequence[InputFile]) -> frozenset[str]:
    """The names like "Summer" that are students' in these paths."""
    return people_among((*folders_of(file), PurePath(file.name).stem) for file in files)


class _Layout:
    """Finds students by the file's name, or else by a folder that holds one submission."""

    def __init__(self, files: Sequence[InputFile], earlier: Sequence[InputFile]) -> None:
        shared = shared_depth([folders_of(file) for file in (*files, *earlier)])
        self.new, self.old = _Side(files, shared), _Side(earlier, shared)
        self.named = {entry: self._by_name(entry) for entry in self.new.entries}
        # For each folder of folders: how many more of these look like sections than not.
        self.sections: defaultdict[tuple[str, ...], int] = defaultdict(int)
        for path, own in self.new.inside.items():
            by_name = self.named[own[0]].earlier and own[0].stem != path[-1]
            self.sections[path[:-1]] += 1 if len(own) > 1 or by_name else -1

    def matches(self) -> list[Match]:
        found = []
        for entry, named in self.named.items():
            other = named if named.earlier else self._by_folder(entry)
            found.append(named if named.doubt and not other.earlier else other)
        return found

    def _home(self, entry: _Entry) -> str | None:
        """The innermost folder, if it may be this student's own."""
        alone = entry.folders and len(self.new.inside[entry.folders]) == 1
        is_own = alone and may_be_student(entry.folders[-1], self.new.people)
        return entry.folders[-1] if is_own else None

    def _place(self, work: _Entry, label: str) -> frozenset[str]:
        """The folders that tell this student from others of the same name."""
        above = work.labels[: work.labels.index(label)]
        return frozenset(f for f in above if f in self.new.folders or f not in self.old.roots)

    def _match(self, entry: _Entry, label: str, works: list[_Entry], *, moved: bool) -> Match:
        """`moved` allows for work in other folders than the submission's, as last year's are."""
        name, places = self.new.spelling[label], {work: self._place(work, label) for work in works}
        rivals = [other for other in self.new.labelled[label] if other is not entry]
        own = [work for work, place in places.items() if place.issubset(entry.folders)]
        kept = [w for w in own if not any(places[w].issubset(other.folders) for other in rivals)]
        if moved and not own and not rivals and len(distinct := set(places.values())) == 1:
            kept = works if distinct.pop().isdisjoint(self.new.folders) else []
        if kept or not works:
            return Match(name, tuple(work.file for work in kept))
        return Match(name, doubt=(SEVERAL if own else NAMESAKES).format(name))

    def _by_name(self, entry: _Entry) -> Match:
        if not entry.stem or not may_be_student(entry.stem, self.new.people):
            return Match(None)
        works, home = self.old.labelled[entry.stem], self._home(entry)
        if home and home not in self.new.roots:
            # The name may well be a title, which other students have used too.
            works = [work for work in works if home in work.labels]
        return self._match(entry, entry.stem, works, moved=not home)

    def _by_folder(self, entry: _Entry) -> Match:
        folder = entry.folders[-1] if entry.folders else ""
        works, home = self.old.labelled[folder], self._home(entry)
        if works and (not home or (entry.stem not in (None, home) and self._is_shared(entry))):
            doubt = _MANY_IN_FOLDER.format(self.new.spelling[folder])
            return Match(self.named[entry].name, doubt=doubt)
        if not home or (not works and home in self.new.roots):
            return self.named[entry]
        return self._match(entry, home, works, moved=True)

    def _is_shared(self, entry: _Entry) -> bool:
        """Whether a folder with one submission is likely a section, and the file a student."""
        folder = entry.folders[-1]
        if folder in self.new.roots and folder in self.old.roots:
            return True
        below = {
            work.folders[work.labels.index(folder) + 1 :][:1] for work in self.old.labelled[folder]
        }
        return len(below - {()}) > 1 or self.sections[entry.folders[:-1]] >= 0


def match_by_layout(files: Sequence[InputFile], earlier: Sequence[InputFile]) -> list[Match]:
    """Each of `files` stands for one submission."""
    return _Layout(files, earlier).matches()
