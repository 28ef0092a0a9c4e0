"""The students of a class, each with their submission and their earlier work.

Earlier work is matched by a platform's names, by a pattern, or by the names of folders and files.
A wrong match accuses a student of not writing like someone else, so in doubt there is none.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.contents import Contents
from diarize.batch.grouping import FileGroup, group_files
from diarize.batch.inputs import InputFile
from diarize.batch.names import (
    folders_of,
    found_by,
    is_generic,
    is_title,
    may_be_student,
    name_key,
    owner_by,
    people_in,
    shared_depth,
    short_names,
)

_SEVERAL = "several submissions would fall to the student {!r}"
_NAMESAKES = "the earlier work under {!r} may be someone else's"
_MANY_IN_FOLDER = "the folder {!r} may hold the work of several students"
_NOT_A_NAME = "{!r} does not look like a student's name"
# Where both a class and an earlier download are this large, one common name is likely a namesake.
_MIN_STUDENTS_TO_DOUBT = 5
_NO_NAME = "neither the file's name nor its folder's says whose it is"


class Match(NamedTuple):
    """A submission's student, if known, and earlier work. `doubt` says why work is not used."""

    name: str | None
    earlier: tuple[InputFile, ...] = ()
    doubt: str | None = None


def _match_by_pattern(
    files: Sequence[InputFile], earlier: Sequence[InputFile], pattern: re.Pattern[str]
) -> list[Match]:
    """Match by what the pattern finds in names. Each of `files` stands for one submission."""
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
            return Match(name, doubt=_SEVERAL.format(name))
        if is_title(key):
            return Match(name, doubt=_NOT_A_NAME.format(name))
        # The pattern may have found a title, in a file that lies in another student's folder.
        if any(folder(own) in homes and folder(own) != folder(file) for own in work[key]):
            return Match(name, doubt=_NAMESAKES.format(name))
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


class _FileTree:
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


class _Layout:
    """Finds students by the file's name, or else by a folder that holds one submission."""

    def __init__(self, files: Sequence[InputFile], earlier: Sequence[InputFile]) -> None:
        shared = shared_depth([folders_of(file) for file in (*files, *earlier)])
        self.new, self.old = _FileTree(files, shared), _FileTree(earlier, shared)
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

    def _own_folder(self, entry: _Entry) -> str | None:
        """The innermost folder, if it may be this student's own."""
        alone = entry.folders and len(self.new.inside[entry.folders]) == 1
        is_own = alone and may_be_student(entry.folders[-1], self.new.people)
        return entry.folders[-1] if is_own else None

    def _place(self, work: _Entry, label: str) -> frozenset[str]:
        """The folders that tell this student from others of the same name."""
        above = work.labels[: work.labels.index(label)]
        return frozenset(f for f in above if f in self.new.folders or f not in self.old.roots)

    def _match(self, entry: _Entry, label: str, works: list[_Entry], *, moved: bool) -> Match:
        """Match `entry` with `works`. With `moved`, they may lie in last year's folders."""
        name, places = self.new.spelling[label], {work: self._place(work, label) for work in works}
        rivals = [other for other in self.new.labelled[label] if other is not entry]
        own = [work for work, place in places.items() if place.issubset(entry.folders)]
        kept = [w for w in own if not any(places[w].issubset(other.folders) for other in rivals)]
        if moved and not own and not rivals and len(distinct := set(places.values())) == 1:
            kept = works if distinct.pop().isdisjoint(self.new.folders) else []
        if kept or not works:
            return Match(name, tuple(work.file for work in kept))
        return Match(name, doubt=(_SEVERAL if own else _NAMESAKES).format(name))

    def _by_name(self, entry: _Entry) -> Match:
        if not entry.stem or not may_be_student(entry.stem, self.new.people):
            return Match(None)
        works, home = self.old.labelled[entry.stem], self._own_folder(entry)
        if home and home not in self.new.roots:
            # The name may well be a title, which other students have used too.
            works = [work for work in works if home in work.labels]
        return self._match(entry, entry.stem, works, moved=not home)

    def _by_folder(self, entry: _Entry) -> Match:
        folder = entry.folders[-1] if entry.folders else ""
        works, home = self.old.labelled[folder], self._own_folder(entry)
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


def _match_by_layout(files: Sequence[InputFile], earlier: Sequence[InputFile]) -> list[Match]:
    """Match by the names of folders and files. Each of `files` stands for one submission."""
    return _Layout(files, earlier).matches()


@dataclass(frozen=True, slots=True)
class Student:
    """One student's work.

    Attributes:
        name: Differs from every other in the roster.
        files: The files of the submission.
        earlier: The student's earlier work, which may be none.
        doubt: Why earlier work that might be the student's is not used.
        superseded: The files that a later version replaces, which are not judged.
        has_namesake: Whether `name` was extended to tell two students apart.
    """

    name: str
    files: tuple[InputFile, ...]
    earlier: tuple[InputFile, ...] = ()
    doubt: str | None = None
    superseded: tuple[InputFile, ...] = ()
    has_namesake: bool = False


@dataclass(frozen=True)
class Roster:
    """The `students`, and the earlier work that is nobody's among them, as `files` by its owner."""

    students: tuple[Student, ...]
    unmatched: tuple[Student, ...] = ()


class _EarlierDownloads:
    """The earlier work that a platform or the caller named, by student."""

    def __init__(self, groups: Sequence[FileGroup], submitted: Counter[str]) -> None:
        self._submitted = submitted
        self._by_name: defaultdict[str, list[FileGroup]] = defaultdict(list)
        rosters: defaultdict[str, set[str]] = defaultdict(set)
        for group in groups:
            assert group.upload
            self._by_name[name_key(group.name)].append(group)
            rosters[group.upload.download].add(name_key(group.name))
        self._of_strangers = {
            download
            for download, names in rosters.items()
            if download
            and min(len(names), len(submitted)) >= _MIN_STUDENTS_TO_DOUBT
            and len(names & submitted.keys()) == 1
        }

    def match(self, group: FileGroup, name: str) -> Match:
        own, files, doubt = group.upload, list[InputFile](), None
        works = [(work, work.upload) for work in self._by_name[name_key(name)] if work.upload]
        downloads = Counter(upload.download for _, upload in works)
        accounts = {(upload.platform, upload.account) for _, upload in works if upload.account}
        for work, upload in works:
            if own and own.account and own.platform == upload.platform:
                is_theirs = own.account == upload.account
            elif self._submitted[name_key(name)] > 1:
                return Match(name, doubt=_SEVERAL.format(name))
            elif max(downloads.values()) > 1 or len(accounts) > len(dict(accounts)):
                return Match(name, doubt=_NAMESAKES.format(name))
            else:
                is_theirs = upload.download not in self._of_strangers
            if is_theirs:
                files += work.files
            else:
                doubt = _NAMESAKES.format(name)
        return Match(name, tuple(files), None if files else doubt)


def _for_pattern(group: FileGroup, pattern: re.Pattern[str]) -> InputFile:
    """The file that the pattern is to read: one named for the student, if a platform names them."""
    file = group.files[0]
    if group.upload and name_key(owner_by(pattern, file)) != name_key(group.name):
        is_named = name_key(found_by(pattern, group.upload.label)) == name_key(group.name)
        return replace(file, name=group.upload.label if is_named else f"{group.name}_")
    return file


def _matches(
    groups: Sequence[FileGroup], earlier: Sequence[FileGroup], pattern: re.Pattern[str] | None
) -> list[Match]:
    plain = [file for group in earlier if not group.upload for file in group.files]
    if pattern:
        found = _match_by_pattern([_for_pattern(own, pattern) for own in groups], plain, pattern)
    else:
        found = _match_by_layout([group.stand_in for group in groups], plain)
    names = [
        group.name if group.upload or pattern or not match.earlier else match.name or group.name
        for group, match in zip(groups, found, strict=True)
    ]
    downloads = _EarlierDownloads(
        [own for own in earlier if own.upload], Counter(map(name_key, names))
    )
    matches = []
    for group, name, match in zip(groups, names, found, strict=True):
        named = downloads.match(group, name)
        work, doubt = (*match.earlier, *named.earlier), match.doubt or named.doubt
        if work and group.has_several_names:
            work, doubt = (), _SEVERAL.format(name)
        if not doubt and earlier and not group.upload and not match.name:
            doubt = _NO_NAME
        matches.append(Match(name, work, None if work else doubt))
    return matches


def _distinct_names(groups: Sequence[FileGroup], names: Sequence[str]) -> list[str]:
    """Make the names unique, by the platform's number, by their paths, or else by counting."""
    uses, taken, found = Counter(names), set(names), []
    paths = short_names([group.files[0].name for group in groups])
    for group, name, path in zip(groups, names, paths, strict=True):
        if uses[name] > 1:
            number = group.upload.number if group.upload else ""
            base, count = f"{name} ({number if number.isdecimal() else path})", 1
            name = base
            while name in taken:
                name = f"{base} {(count := count + 1)}"
            taken.add(name)
        found.append(name)
    return found


def find_students(
    files: Sequence[InputFile],
    known: Sequence[InputFile] = (),
    pattern: re.Pattern[str] | None = None,
    contents: Contents | None = None,
) -> Roster:
    """Group `files` into submissions, and match each with its student's work among `known`.

    What a `pattern` finds in a name is the student. `contents` reads the files whose names leave
    a doubt.
    """
    # The earlier work may lie beside the submissions, but a submission is not earlier work.
    submitted = {(os.path.realpath(file.path), file.member) for file in files}
    known = [file for file in known if (os.path.realpath(file.path), file.member) not in submitted]
    contents = contents or Contents()
    groups = group_files(files, pattern, contents)
    earlier = group_files(known, pattern, contents, are_earlier=True)
    matches = _matches(groups, earlier, pattern)
    names = _distinct_names(groups, [match.name or "" for match in matches])
    students = [
        Student(name, group.files, work, doubt, group.superseded, name != plain_name)
        for name, group, (plain_name, work, doubt) in zip(names, groups, matches, strict=True)
    ]
    used = {file for student in students for file in student.earlier}
    rest = [Student(own.name, tuple(f for f in own.files if f not in used)) for own in earlier]
    return Roster(tuple(students), tuple(student for student in rest if student.files))
