"""The students behind the file names of Moodle, Canvas, Blackboard and Google Classroom."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.inputs import InputFile
from diarize.batch.labels import may_be_student, name_key
from diarize.batch.names import shared_depth

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_")
_CANVAS = re.compile(
    r"(?P<name>[^\W_][^\s_]*)(?:_LATE|_late)?_(?P<user>\d{2,})_"
    r"(?:(?P<upload>\d{3,})_(?P<file>.+)|(?:text|link)\.html$)"
)
_BLACKBOARD = re.compile(r"(?P<start>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_|\.txt$)")
# Canvas renames a second upload of essay.docx to essay-1.docx.
_REUPLOAD = re.compile(r"-\d+(?=\.\w+$)")
# Google Drive renames the second file of one name in this way.
_TWIN = re.compile(r" ?\((\d+)\)$")


class PlatformFile(NamedTuple):
    """What a platform's name for a file says.

    Attributes:
        platform: Its name, or "" where the caller named the student.
        student: The student's name.
        download: The folder or zip that holds the whole download.
        number: Tells the submissions of namesakes apart.
        account: Identifies the student in every download of this platform, if anything does.
        attempt: Higher for a later attempt.
        replaces: The same for the files of which only the last attempt counts.
    """

    platform: str
    student: str
    download: str
    number: str = ""
    account: str | None = None
    attempt: int = 0
    replaces: str = ""

    @property
    def submission(self) -> tuple[str, str, str, str | None]:
        """Equal for the files of one submission."""
        return self.platform, name_key(self.student), self.number, self.account


_Found = Iterator[tuple[int, PlatformFile]]


def _matching(files: Sequence[InputFile], pattern: re.Pattern[str]) -> dict[str, dict]:
    """By download and by position in `files`: the match with the innermost part of the path."""
    found: defaultdict[str, dict[int, re.Match[str]]] = defaultdict(dict)
    for position, file in enumerate(files):
        parts = file.name.replace(os.sep, "/").split("/")
        for depth in reversed(range(len(parts))):
            if match := pattern.match(parts[depth]):
                found["/".join(parts[:depth])][position] = match
                break
    return found


def _moodle(files: Sequence[InputFile]) -> _Found:
    for download, matches in _matching(files, _MOODLE).items():
        for position, match in matches.items():
            yield position, PlatformFile("Moodle", match["name"], download, match["number"])


def _canvas(files: Sequence[InputFile]) -> _Found:
    for download, matches in _matching(files, _CANVAS).items():
        names = {match.string for match in matches.values()}
        uploads = Counter(_CANVAS.findall(name)[0][:3] for name in names)
        originals = {(match["user"], match["file"]) for match in matches.values()}
        for position, match in matches.items():
            name, user, upload, file = match.groups("")
            # In "hist_101_2024_ann.docx", the numbers are a course and a year.
            if not may_be_student(name) or uploads[name, user, upload] > 1:
                continue
            if (user, original := _REUPLOAD.sub("", file)) in originals:
                file = original
            yield (
                position,
                PlatformFile("Canvas", name, download, user, user, int(upload or 0), file),
            )


def _blackboard(files: Sequence[InputFile]) -> _Found:
    for download, matches in _matching(files, _BLACKBOARD).items():
        # Both the title and the user may hold "_". The title is what the attempts share.
        starts = {tuple(match["start"].split("_")[:-1]) for match in matches.values()}
        title_parts = shared_depth(starts)
        for position, match in matches.items():
            parts = match["start"].split("_")
            user = files[position].owner or "_".join(parts[title_parts or -1 :])
            title, time = match["start"].removesuffix(f"_{user}"), match["time"].replace("-", "")
            yield position, PlatformFile("Blackboard", user, download, title, user, int(time))


def _classroom(files: Sequence[InputFile], are_earlier: bool) -> _Found:
    found: dict[int, tuple[str, str, str, str]] = {}
    paths = [PurePath(os.path.abspath(file.name)) for file in files]
    for position, path in enumerate(paths):
        name, _, title = path.stem.partition(" - ")
        twin = None if name_key(title) == name_key(path.parent.name) else _TWIN.search(title)
        title = title[: twin.start()] if twin else title
        if title and may_be_student(name):
            found[position] = name, name_key(title), str(path.parent), twin[1] if twin else ""
    names: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    titles: defaultdict[str, set[str]] = defaultdict(set)
    for name, title, folder, _ in found.values():
        names[title, folder].add(name)
        titles[name].add(title)
    is_one_folder = len({path.parent for path in paths}) == 1
    # In "Ann/Hamlet - Ann.docx" and "Bo/Hamlet - Bo.docx", the title comes first.
    is_reversed = not are_earlier and 2 * sum(len(t) > 1 for t in titles.values()) > len(titles)
    for position, (name, title, folder, twin_number) in () if is_reversed else found.items():
        is_titled = title == name_key(PurePath(folder).name.removesuffix(".zip"))
        has_several = len(names[title, folder]) > 1
        if (
            (is_titled or has_several)
            if is_one_folder or are_earlier
            else is_titled and has_several
        ):
            number = twin_number if is_one_folder else f"{folder} {twin_number}"
            yield position, PlatformFile("Google Classroom", name, folder, number)


def find_uploads(
    files: Sequence[InputFile], *, are_earlier: bool = False
) -> list[PlatformFile | None]:
    """For each file, what its name says, or None if no platform named it.

    Files that `are_earlier` work may come from several assignments.
    """
    found = dict(_classroom(files, are_earlier))
    for platform in (_canvas, _blackboard, _moodle):
        found.update(platform(files))
    for position, file in enumerate(files):
        if file.owner and file.text is not None:
            found[position] = PlatformFile("", file.owner, "", account=file.owner)
    return [found.get(position) for position in range(len(files))]


def last_attempts(uploads: Sequence[PlatformFile]) -> list[bool]:
    """For the files of one submission, whether each belongs to the last attempt."""
    last: defaultdict[str, int] = defaultdict(int)
    for upload in uploads:
        last[upload.replaces] = max(last[upload.replaces], upload.attempt)
    return [upload.attempt == last[upload.replaces] for upload in uploads]
