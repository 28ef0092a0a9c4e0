"""Which files make up one submission."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from statistics import median_low

from diarize.batch.contents import Contents
from diarize.batch.folders import students_folders
from diarize.batch.inputs import InputFile
from diarize.batch.names import (
    NAMES_LIKE_WORDS,
    folders_of,
    found_by,
    is_generic,
    is_part,
    is_section,
    is_title,
    name_key,
    owner_by,
    people_in,
    without_version,
)
from diarize.batch.platforms import PlatformFile, find_uploads
from diarize.batch.versions import Version, find_places, first_place, latest

# More different essays than this are not one student's, in a class where others have one.
_MAX_ESSAYS = 5
# More submissions under one name than this are not revisions: the name is a title.
_MAX_REVISIONS = 5

_Uploads = dict[InputFile, PlatformFile]


@dataclass(frozen=True, eq=False)
class FileGroup:
    """One student's files.

    Attributes:
        files: Those that count.
        name: The student's name on the platform, or else the folder's or the file's.
        stand_in: One file whose path stands for the group when earlier work is matched.
        upload: What the platform's names say.
        superseded: The files that a later version replaces.
        has_several_names: Whether a pattern joined files that are named as different students'.
    """

    files: tuple[InputFile, ...]
    name: str
    stand_in: InputFile
    upload: PlatformFile | None = None
    superseded: tuple[InputFile, ...] = ()
    has_several_names: bool = False


def _stem(file: InputFile) -> str:
    return PurePath(file.name).stem


def _of_one_name(files: Sequence[InputFile], uploads: _Uploads) -> list[InputFile]:
    ((name, _),) = Counter(uploads[file].file for file in files).most_common(1)
    return [file for file in files if uploads[file].file == name]


def _misread_files(uploads: _Uploads, contents: Contents) -> Iterator[InputFile]:
    """The files of one download for which the platform's pattern gives one student many essays."""
    students = defaultdict(list)
    for file, upload in uploads.items():
        students[upload.submission].append(file)
    usual = median_low(map(len, students.values()))
    # As in "HIST_101_5550101_essay.txt": few students, with more files each.
    is_crowded = usual > len(students)
    # Canvas gives no student two files of one name, though two downloads together may.
    repeated = [_of_one_name(files, uploads) for files in students.values()]
    are_repeated = 2 * sum(len(own) > 1 for own in repeated) > len(students)
    for files, of_one_name in zip(students.values(), repeated, strict=True):
        if uploads[files[0]].is_certain:
            is_doubted = len(students) == 1 and contents.hold_essays(files, _MAX_ESSAYS + 1)
        elif is_crowded:
            is_doubted = len(files) > 3 or contents.hold_essays(files, 2)
        elif are_repeated and uploads[files[0]].upload:
            is_doubted = contents.hold_essays(of_one_name, 2)
        else:
            is_doubted = len(files) > 3 * usual and contents.hold_essays(files, _MAX_ESSAYS + 1)
        yield from files if is_doubted else ()


def _trusted(uploads: _Uploads, contents: Contents) -> _Uploads:
    downloads: defaultdict[Hashable, _Uploads] = defaultdict(dict)
    for file, upload in uploads.items():
        if upload.platform:
            downloads[upload.platform, upload.download][file] = upload
    doubted = {file for own in downloads.values() for file in _misread_files(own, contents)}
    return {file: upload for file, upload in uploads.items() if file not in doubted}


def _overridden(uploads: _Uploads, pattern: re.Pattern[str]) -> _Uploads:
    """The uploads, with the students that the pattern finds in place of the platform's.

    A pattern may be meant for the earlier work alone. So it is not used on a download of which it
    makes one student, and in the part of a name that a student chose it must find a number.
    """
    downloads: defaultdict[str, dict[InputFile, str]] = defaultdict(dict)
    for file, upload in uploads.items():
        name = found_by(pattern, upload.label) if upload.is_certain else ""
        if not name and (not upload.is_certain or re.search(r"\d{3}", owner_by(pattern, file))):
            name = owner_by(pattern, file)
        if upload.platform and not is_title(name):
            downloads[upload.download][file] = name
    found = dict(uploads)
    for names in downloads.values():
        if len(set(names.values())) == 1 and len({uploads[f].submission for f in names}) > 1:
            continue
        for file, name in names.items():
            if name != uploads[file].student:
                found[file] = uploads[file]._replace(student=name, number="", account=name)
    return found


def _by_platform(uploads: _Uploads, are_earlier: bool) -> Iterator[FileGroup]:
    groups: defaultdict[Hashable, list[InputFile]] = defaultdict(list)
    for file, upload in uploads.items():
        groups[upload.submission, upload.download if are_earlier else ""].append(file)
    for files in groups.values():
        upload = uploads[files[0]]
        stand_in = replace(files[0], name=os.path.join(upload.download, upload.student, "essay"))
        yield FileGroup(tuple(files), upload.student, stand_in, upload)


def _by_pattern(files: Sequence[InputFile], pattern: re.Pattern[str]) -> Iterator[FileGroup]:
    groups = defaultdict(list)
    for file in files:
        if not is_title(name := owner_by(pattern, file)):
            groups[name_key(name)].append(file)
    for key, own in groups.items():
        # As "lee" and "roy" are, where the pattern takes "ann" from "ann_lee" and "ann_roy".
        rests = {without_version(name_key(_stem(file)).replace(key, " ")) for file in own}
        names = [rest for rest in rests if not is_generic(rest) and not is_part(rest)]
        name = owner_by(pattern, own[0])
        yield FileGroup(tuple(own), name, own[0], has_several_names=len(names) > 1)


def _by_folder(
    files: Sequence[InputFile], people: Collection[str], contents: Contents | None
) -> Iterator[FileGroup]:
    homes, folder_sizes = students_folders(files, people, contents), Counter(map(folders_of, files))
    in_home = defaultdict(list)
    for file, home in homes.items():
        in_home[home].append(file)
    for home, own in in_home.items():
        stand_in = replace(own[0], name=os.path.join(*home, "essay")) if own[1:] else own[0]
        yield FileGroup(tuple(own), home[-1], stand_in)
    loose = defaultdict(list)
    for file in files:
        if file not in homes:
            loose[os.path.splitext(file.name)[0]].append(file)
    for own in loose.values():
        first, folders = own[0], folders_of(own[0])
        # One name with two suffixes is one student's, but a zip may hold namesakes.
        is_shared = len({file.name for file in own}) < len(own)
        is_alone = folder_sizes[folders] == 1 and len(folder_sizes) > 1
        if is_shared or is_generic(_stem(first), people):
            if not is_shared and own[1:] and _stem(first).isdecimal():
                yield FileGroup(tuple(own), _stem(first), first)
            else:
                yield from (FileGroup((f,), folders[-1] if is_alone else _stem(f), f) for f in own)
        else:
            yield FileGroup(tuple(own), _stem(first), first)


def _may_be_revisions(groups: Sequence[FileGroup]) -> bool:
    """Whether groups of one name may be one student's, by their platforms and sections."""
    numbered = Counter(
        own.upload.platform and (own.upload.platform, own.upload.download)
        for own in groups
        if own.upload and own.upload.platform != "Google Classroom"
    )
    sections = {tuple(filter(is_section, folders_of(own.files[0]))) for own in groups} - {()}
    is_apart = len(sections) > 1 or max(numbered.values(), default=0) > 1
    return len(groups) <= _MAX_REVISIONS and not is_apart


def _by_name(
    groups: Sequence[FileGroup], people: Collection[str], contents: Contents
) -> list[list[FileGroup]]:
    """The groups that share a name, less mere notes. "Ann late" and "Ann 2" go with an "Ann"."""
    named, extended = defaultdict(list), defaultdict(list)
    for group in groups:
        if not is_generic(name := without_version(group.name), people):
            named[name].append(group)
    for name in named:
        base, _, last = name.rpartition(" ")
        if base in named and is_generic(last, NAMES_LIKE_WORDS) and not is_part(last):
            extended[base].append(name)
    for base, names in extended.items():
        own = [group for name in (base, *names) for group in named[name]]
        if named[base] and _may_be_revisions(own) and _have_one_text(own, contents):
            named |= {name: [] for name in names} | {base: own}
    return [
        [group for group in own if not own[2:] or not all(map(contents.is_note, group.files))]
        for own in named.values()
        if _may_be_revisions(own)
    ]


def _have_one_text(groups: Sequence[FileGroup], contents: Contents) -> bool:
    return all(
        any(contents.same_text(a, b) for a in groups[0].files for b in other.files)
        for other in groups[1:]
    )


def _with_revisions(
    groups: Sequence[FileGroup], people: Collection[str], contents: Contents
) -> list[FileGroup]:
    """Merge the groups with one name and one text, such as "Ann.docx" and "Ann (1).docx"."""
    # Two folders in which most of the common names have different texts do not name students.
    votes: Counter[frozenset[tuple[str, ...]]] = Counter()
    revised = []
    for own in _by_name(groups, people, contents):
        if len(own) > 1:
            is_one = _have_one_text(own, contents)
            folders = frozenset(folders_of(group.stand_in) for group in own)
            votes[folders] += 1 if is_one else -(len(folders) > 1)
            revised += [(folders, own)] * is_one
    found = dict.fromkeys(groups)
    for folders, own in revised:
        if votes[folders] >= 0:
            first = min(own, key=lambda group: (not group.upload, len(group.name)))
            for group in own:
                del found[group]
            found[replace(first, files=tuple(f for group in own for f in group.files))] = None
    return list(found)


def _version(file: InputFile, edition: tuple[int, ...], upload: PlatformFile | None) -> Version:
    """What the path says of a file's version. `file` has its path in the first download."""
    if upload is None:
        return Version(PurePath(file.name).name, "", edition)
    series, numbers = first_place(f"{upload.download}/")
    # Attempts are numbered across downloads.
    series = "" if upload.attempt else series
    attempt = upload.attempt, *numbers, *edition
    return Version(upload.file, (series, upload.assignment), attempt, upload.upload)


def group_files(
    files: Sequence[InputFile],
    pattern: re.Pattern[str] | None,
    contents: Contents,
    *,
    are_earlier: bool = False,
) -> list[FileGroup]:
    """The groups, in the order of their first files. `are_earlier` is as in `find_uploads`."""
    places = {} if are_earlier else find_places(files, contents)
    editions: defaultdict[str, list[InputFile]] = defaultdict(list)
    for file in files:
        editions[places[file].name if places else file.name].append(file)
    # One file stands for those of its name in all downloads.
    originals: dict[InputFile, list[InputFile]] = {}
    for name, own in editions.items():
        is_series = bool(places) and len({places[file].edition for file in own}) == len(own)
        for same in [own] if is_series else [[file] for file in own]:
            originals[replace(same[0], name=name)] = same
    groups, uploads = _named_groups(list(originals), pattern, contents, are_earlier)
    found = []
    for group in groups:
        versions = {
            file: _version(placed, places[file].edition if places else (), uploads.get(placed))
            for placed in group.files
            for file in originals[placed]
        }
        is_settled = not group.upload.platform if group.upload else are_earlier
        kept, superseded = (tuple(versions), ()) if is_settled else latest(versions, contents)
        found.append(replace(group, files=kept, superseded=superseded))
    order = {file: position for position, file in enumerate(files)}
    return sorted(found, key=lambda own: min(map(order.__getitem__, own.files + own.superseded)))


def _named_groups(
    files: Sequence[InputFile],
    pattern: re.Pattern[str] | None,
    contents: Contents,
    are_earlier: bool,
) -> tuple[list[FileGroup], Mapping[InputFile, PlatformFile]]:
    """Group the files by the pattern, else by a platform's names, else by folder and file name."""
    uploads = _trusted(find_uploads(files, are_earlier=are_earlier), contents)
    uploads = _overridden(uploads, pattern) if pattern else uploads
    named = list(_by_platform(uploads, are_earlier))
    plain = [file for file in files if file not in uploads]
    people = people_in(plain)
    if are_earlier:
        return [*named, *_by_folder(plain, people, None)], uploads
    by_pattern = list(_by_pattern(plain, pattern)) if pattern else []
    taken = {file for group in by_pattern for file in group.files}
    named += _by_folder([file for file in plain if file not in taken], people, contents)
    return [*by_pattern, *_with_revisions(named, people, contents)], uploads
