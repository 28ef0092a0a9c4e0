"""The students behind the file names that learning platforms give."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.contents import checksum
from diarize.batch.inputs import BLACKBOARD_ATTEMPT, BRIGHTSPACE, MOODLE, InputFile
from diarize.batch.names import (
    NAMES_LIKE_WORDS,
    is_generic,
    is_section,
    may_be_student,
    name_key,
    shared_depth,
)

# Google Drive renames the second file of one name in this way.
_TWIN = re.compile(r" ?\((\d+)\)$")
# The first letters of each month, in English, Dutch, German, French, Spanish and Portuguese.
_MONTHS = (
    *("jan|ene", "f[eé][bv]", "m[aä]r|mrt|maa", "a[pvb]r", "ma[yi]|mei", "jun|juin", "jul|juil"),
    *("aug|ao[uû]|ago", "se[pt]", "o[cku]t", "nov", "d[eéi][cz]"),
)


class PlatformFile(NamedTuple):
    """What a platform's name for a file says.

    Attributes:
        student: The student's name, or the group's.
        download: The folder or zip that holds the whole download.
        number: Tells the submissions of namesakes apart.
        account: Identifies the student in every download of this platform, if anything does.
        attempt: Higher for a later attempt, where a download holds them all.
        upload: Higher for a later file, where the platform numbers them.
        assignment: Which it answers, where a download may hold several.
        file: What the student called it.
        label: The part of the path that the platform wrote.
        platform: Its name, or "" where the caller named the student.
        is_certain: False if a teacher's own names could look the same.
    """

    student: str
    download: str
    number: str = ""
    account: str | None = None
    attempt: int = 0
    upload: int = 0
    assignment: str = ""
    file: str = ""
    label: str = ""
    platform: str = ""
    is_certain: bool = True

    @property
    def submission(self) -> tuple[str, str, str, str | None]:
        """A key that is equal for the files of one submission."""
        return self.platform, name_key(self.student), self.number, self.account


class _Named(NamedTuple):
    """A file whose path has a platform's pattern, after the folder `download`."""

    file: InputFile
    download: str
    match: re.Match[str]

    def upload(self, student: str, number: str = "", account: str | None = None) -> PlatformFile:
        rest = self.match.string[self.match.end() :].lstrip("/_")
        return PlatformFile(student, self.download, number, account, file=rest, label=self.match[0])


_Found = Iterator[tuple[InputFile, PlatformFile]]


def _moodle_groups(named: Sequence[_Named]) -> dict[str, str]:
    """For each participant's number, the group that is put before the name, if any.

    A prefix counts as a group only if all its members have the same files.
    """
    names = {own.match["number"]: own.match["name"] for own in named}
    members = defaultdict(list)
    for number, name in names.items():
        for hyphen in re.finditer("-", name):
            members[name[: hyphen.start()]].append(number)
    if all(len(own) == 1 for own in members.values()):
        return {}
    work = defaultdict(set)
    for own in named:
        if "-" in own.match["name"]:
            work[own.match["number"]].add(checksum(own.file) or own.file.name)
    are_all_grouped, groups = len(work) == len(names), dict[str, str]()
    for group, numbers in sorted(members.items(), key=lambda item: -len(item[0])):
        # "Anne" is no group of Anne-Marie and Anne-Sophie, and "Team" none of Team-1 and Team-2.
        is_named = not group.isalpha() and (is_section(group) or any(map(str.isdigit, group)))
        is_part_of_class = are_all_grouped and len(numbers) < len(names)
        is_group = is_named or (is_part_of_class and not (group.isalpha() and is_section(group)))
        if is_group and all(work[number] == work[numbers[0]] for number in numbers):
            groups |= dict.fromkeys(numbers, group)
    return groups if len(set(groups.values())) < len(groups) else {}


def _moodle(named: Sequence[_Named]) -> _Found:
    groups = _moodle_groups(named)
    for own in named:
        name, number = own.match["name"], own.match["number"]
        yield own.file, own.upload(groups[number]) if number in groups else own.upload(name, number)


def _canvas(named: Sequence[_Named]) -> _Found:
    """Read Canvas's names. It zips the current attempt only, so all of a student's files count."""
    for own in named:
        name, user = own.match["name"], own.match["user"]
        # The quizzes' "lee_ann" is the assignments' "leeann".
        name = own.match["name"].replace("_", "") if "_question_" in own.match[0] else name
        name = f"anon_{user}" if name == "anon" else name
        yield own.file, own.upload(name, user, user)._replace(upload=int(own.match["upload"] or 0))


def _canvas_assignment(named: Sequence[_Named]) -> _Found:
    """Like `_canvas`, less names that only look like Canvas's, such as "hist_101_2024_ann.docx"."""
    found = list(_canvas(named))
    users, names, uploads = defaultdict(set), defaultdict(set), defaultdict(set)
    for _, own in found:
        users[own.student].add(own.account)
        names[own.account].add(own.student)
        uploads[own.account, own.upload].add(own.file.partition("/")[0])
    students = sum(map(len, users.values()))
    for file, own in found:
        is_one_of_few = 2 * len(users[own.student]) <= max(students, 4)
        # A group may be called "project1".
        is_group = len(users) > (1 if own.student[-1].isdigit() else 2)
        is_name = is_group or not is_generic(own.student, NAMES_LIKE_WORDS)
        is_distinct = len(names[own.account]) <= 2 and len(uploads[own.account, own.upload]) == 1
        if is_name and is_one_of_few and is_distinct:
            yield file, own._replace(is_certain=False)


def _blackboard(named: Sequence[_Named]) -> _Found:
    # Both the title and the user may hold "_". The title is what the attempts share.
    title_parts = shared_depth({tuple(own.match["start"].split("_")[:-1]) for own in named})
    for own in named:
        start, time = own.match["start"], int(own.match["time"].replace("-", ""))
        user = own.file.owner or "_".join(start.split("_")[title_parts or -1 :])
        upload = own.upload(user, start.removesuffix(f"_{user}"), user)
        is_certain = bool(own.file.owner) or own.match["word"] == "attempt"
        yield own.file, upload._replace(attempt=time, is_certain=is_certain)


def _brightspace_time(date: str) -> int:
    """A sortable number for a date like "Feb 9, 2026 905 AM" or "9 februari 2026 0905", or 0."""
    found = re.fullmatch(r"(.*)(\d{4})\D+(\d\d?)\D{0,3}(\d\d)\W*(?:([ap])\W*m\W*)?", date.lower())
    if not found or not (day := re.search(r"\d+", found[1])):
        return 0
    months = (n for n, start in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{start})", found[1]))
    hour = int(found[3]) % 12 + 12 * (found[5] == "p") if found[5] else int(found[3])
    month = next(months, 0)
    return month and int(f"{found[2]}{month:02}{int(day[0]):02}{hour:02}{found[4]}")


def _brightspace(named: Sequence[_Named]) -> _Found:
    times = [_brightspace_time(own.match["date"]) for own in named]
    for own, time in zip(named, times, strict=True):
        upload = own.upload(own.match["name"], own.match["user"], own.match["user"])
        # Attempts that cannot be put in order all count.
        attempt = time if all(times) else 0
        yield own.file, upload._replace(attempt=attempt, assignment=own.match["assignment"])


def _teams(named: Sequence[_Named]) -> _Found:
    """Read Teams' paths, unless they are a teacher's own, such as "class/Ann/Version 2"."""
    students, assignments = ({own.match[part] for own in named} for part in ("name", "assignment"))
    if len(assignments) >= max(len(students), 2) and not any(own.match["library"] for own in named):
        return
    for own in named:
        attempt, assignment = int(own.match["version"] or 0), own.match["assignment"]
        yield (
            own.file,
            own.upload(own.match["name"])._replace(attempt=attempt, assignment=assignment),
        )


def _gradescope(named: Sequence[_Named]) -> _Found:
    for own in named:
        if own.file.owner:
            account, number = own.file.account, int(own.match["submission"])
            upload = own.upload(own.file.owner, account or "", account)
            # A second download has a revised essay under a higher number.
            yield own.file, upload._replace(upload=number)


class Platform(NamedTuple):
    """One way of naming files.

    Attributes:
        name: The platform's.
        source: Where the naming is known from.
        pattern: Matches a path from the start of one of its parts.
        read: Is given the files of one download that match.
    """

    name: str
    source: str
    pattern: str
    read: Callable[[Sequence[_Named]], _Found]


# A file belongs to the first of these that names it. Google Classroom has no pattern of its own,
# and comes after them.
PLATFORMS = (
    Platform("Moodle", "mod/assign/locallib.php in Moodle's code", MOODLE, _moodle),
    Platform(
        "Blackboard",
        "teachers' scripts for its downloads",
        rf"(?P<start>[^/]+?_[^/]+?){BLACKBOARD_ATTEMPT}",
        _blackboard,
    ),
    Platform("Brightspace", "a marking tool's manual", BRIGHTSPACE, _brightspace),
    Platform(
        "Canvas",
        "quiz_submission_zipper.rb in canvas-lms",
        r"(?P<name>[^/]*?[^\d/])(?P<user>\d+)_question_\d+_(?P<upload>\d+)_",
        _canvas,
    ),
    Platform(
        "Canvas",
        "content_zipper.rb in canvas-lms, for anonymous grading",
        r"(?:LATE_)?(?P<name>anon)_(?:LATE_)?(?P<user>[^\W_]{5})_"
        r"(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))",
        _canvas,
    ),
    Platform(
        "Canvas",
        "content_zipper.rb in canvas-lms, for students and groups",
        r"(?P<name>[^\W_][^\s_/]*(?:_[^\W\d_]+)??)(?:_LATE|_late)?_(?P<user>\d{2,})_"
        r"(?:(?P<upload>\d{3,})_(?=[^/])|(?=(?:text|link)\.html$))",
        _canvas_assignment,
    ),
    Platform(
        "Gradescope",
        "a renaming script for its exports",
        r"(?:submission_)?(?P<submission>\d+)(?=\.pdf$|/)",
        _gradescope,
    ),
    Platform(
        "Teams",
        "a viewer for its folders",
        r"(?:(?P<library>(?:Submitted|Working) files)/)?(?P<name>[^/]+)/(?P<assignment>[^/]+)/"
        r"(?:Vers[^\W\d]+ (?P<version>\d+)/|(?(library)|(?!)))",
        _teams,
    ),
)


def names_in(path: str) -> set[str]:
    """The names that a platform may have written into one file's path."""
    parts = path.replace(os.sep, "/").split("/")
    ends = ["/".join(parts[depth:]) for depth in range(len(parts))]
    matches = (re.match(platform.pattern, end) for platform in PLATFORMS for end in ends)
    return {match["name"] for match in matches if match and "name" in match.groupdict()}


def _downloads(files: Sequence[InputFile], platform: Platform) -> list[list[_Named]]:
    """The matching files of each download. A path's innermost match counts; in Teams, its first."""
    pattern, found = re.compile(platform.pattern), defaultdict(list)
    for file in files:
        parts = file.name.replace(os.sep, "/").split("/")
        depths = range(len(parts))
        for depth in depths if platform.read is _teams else reversed(depths):
            if match := pattern.match("/".join(parts[depth:])):
                download = "/".join(parts[:depth])
                found[download].append(_Named(file, download, match))
                break
    return list(found.values())


def _classroom(files: Sequence[InputFile], are_earlier: bool) -> _Found:
    """Google Drive's folder for an assignment, which holds "NAME - TITLE.docx"."""
    found: dict[InputFile, tuple[str, str, str, str]] = {}
    paths = [PurePath(os.path.abspath(file.name)) for file in files]
    for file, path in zip(files, paths, strict=True):
        name, _, title = path.stem.partition(" - ")
        twin = None if name_key(title) == name_key(path.parent.name) else _TWIN.search(title)
        title = title[: twin.start()] if twin else title
        if title and may_be_student(name, NAMES_LIKE_WORDS):
            found[file] = name, name_key(title), str(path.parent), twin[1] if twin else ""
    names: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    titles: defaultdict[str, set[str]] = defaultdict(set)
    for name, title, folder, _ in found.values():
        names[title, folder].add(name)
        titles[name].add(title)
    is_one_folder = len({path.parent for path in paths}) == 1
    # In "Ann/Hamlet - Ann.docx" and "Bo/Hamlet - Bo.docx", the title comes first.
    is_reversed = not are_earlier and 2 * sum(len(t) > 1 for t in titles.values()) > len(titles)
    for file, (name, title, folder, twin_number) in () if is_reversed else found.items():
        is_titled = title == name_key(PurePath(folder).name.removesuffix(".zip"))
        has_several = len(names[title, folder]) > 1
        if (
            (is_titled or has_several)
            if is_one_folder or are_earlier
            else is_titled and has_several
        ):
            number = twin_number if is_one_folder else f"{folder} {twin_number}"
            own = PlatformFile(name, folder, number, file=PurePath(file.name).name)
            yield file, own._replace(platform="Google Classroom", is_certain=False)


def find_uploads(
    files: Sequence[InputFile], *, are_earlier: bool = False
) -> dict[InputFile, PlatformFile]:
    """What the name says, of each file that a platform named.

    Files that `are_earlier` work may come from several assignments.
    """
    found = {
        file: PlatformFile(file.owner, "", account=file.owner, file=file.name)
        for file in files
        if file.owner and file.text is not None
    }
    for platform in PLATFORMS:
        for named in _downloads([file for file in files if file not in found], platform):
            found |= {f: own._replace(platform=platform.name) for f, own in platform.read(named)}
    return dict(_classroom(files, are_earlier)) | found
