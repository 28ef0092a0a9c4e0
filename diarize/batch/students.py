"""The students of a class, each with their submission and their earlier work."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from diarize.batch.contents import Contents
from diarize.batch.grouping import FileGroup, group_files
from diarize.batch.inputs import InputFile
from diarize.batch.labels import name_key
from diarize.batch.matching import (
    NAMESAKES,
    SEVERAL,
    Match,
    found_by,
    match_by_layout,
    match_by_pattern,
    owner_by,
)
from diarize.batch.names import short_names

# Where both a class and an earlier download are this large, one common name is likely a namesake.
_LEAST_FOR_STRANGERS = 5
_NO_NAME = "neither the file's name nor its folder's says whose it is"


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


class _Downloads:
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
            and min(len(names), len(submitted)) >= _LEAST_FOR_STRANGERS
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
                return Match(name, doubt=SEVERAL.format(name))
            elif max(downloads.values()) > 1 or len(accounts) > len(dict(accounts)):
                return Match(name, doubt=NAMESAKES.format(name))
            else:
                is_theirs = upload.download not in self._of_strangers
            if is_theirs:
                files += work.files
            else:
                doubt = NAMESAKES.format(name)
        return Match(name, tuple(files), None if files else doubt)


def _for_pattern(group: FileGroup, pattern: re.Pattern[str]) -> InputFile:
    """Where a platform names the student, the file's own name may be a title."""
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
        found = match_by_pattern([_for_pattern(own, pattern) for own in groups], plain, pattern)
    else:
        found = match_by_layout([group.stand_in for group in groups], plain)
    names = [
        group.name if group.upload or pattern or not match.earlier else match.name or group.name
        for group, match in zip(groups, found, strict=True)
    ]
    downloads = _Downloads([own for own in earlier if own.upload], Counter(map(name_key, names)))
    matches = []
    for group, name, match in zip(groups, names, found, strict=True):
        named = downloads.match(group, name)
        work, doubt = (*match.earlier, *named.earlier), match.doubt or named.doubt
        if work and group.has_several_names:
            work, doubt = (), SEVERAL.format(name)
        if not doubt and earlier and not group.upload and not match.name:
            doubt = _NO_NAME
        matches.append(Match(name, work, None if work else doubt))
    return matches


def _distinct_names(groups: Sequence[FileGroup], names: Sequence[str]) -> list[str]:
    """Namesakes are told apart by the platform's number, by their paths, or else by counting."""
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
