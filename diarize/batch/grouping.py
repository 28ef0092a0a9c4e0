"""Which files make up one submission."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from diarize.batch.inputs import InputFile
from diarize.batch.labels import is_generic, may_be_student, name_key
from diarize.batch.matching import folders_of
from diarize.batch.names import shared_depth
from diarize.batch.platforms import PlatformFile, find_uploads, last_attempts

# A folder with more files is taken for a section.
_MOST_FILES = 5
# A file name that stands in so many folders is a title, and not a student's.
_LEAST_FOLDERS_OF_A_TITLE = 3

_Folder = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class FileGroup:
    """One student's files.

    Attributes:
        files: Those that count.
        name: The student's name on the platform, or else the folder's or the file's.
        upload: What the platform's names say.
        superseded: The files of earlier attempts.
        stand_in: One file whose path stands for the group when earlier work is matched.
    """

    files: tuple[InputFile, ...]
    name: str
    stand_in: InputFile
    upload: PlatformFile | None = None
    superseded: tuple[InputFile, ...] = ()


def _stem(file: InputFile) -> str:
    return PurePath(file.name).stem


def _homes(files: Sequence[InputFile]) -> list[_Folder | None]:
    """For each file, the innermost folder that may be a student's, unless all files lie in it."""
    folders = list(map(folders_of, files))
    shared, homes = shared_depth(folders), []
    for path in folders:
        depths = [depth for depth in range(shared, len(path)) if may_be_student(path[depth])]
        homes.append(path[: depths[-1] + 1] if depths else None)
    return homes


def _students_folders(files: Sequence[InputFile], homes: Sequence[_Folder | None]) -> set[_Folder]:
    """The folders that hold one student's files, unlike a section's with a file for each."""
    stems: defaultdict[_Folder, list[str]] = defaultdict(list)
    for file, home in zip(files, homes, strict=True):
        if home:
            stems[home].append(name_key(_stem(file)))
    uses = Counter(stem for own in stems.values() for stem in set(own))
    least_uses = min(_LEAST_FOLDERS_OF_A_TITLE, max(len(stems), 2))
    names = {}
    for home, own in stems.items():
        named = {stem for stem in own if not is_generic(stem) and name_key(home[-1]) not in stem}
        is_titles = all(uses[stem] >= least_uses for stem in named)
        names[home] = 0 if is_titles else len(named)
    # Folders with no name inside show that their neighbours are students' too.
    votes: Counter[_Folder] = Counter()
    for home, count in names.items():
        votes[home[:-1]] += {0: 3, 1: 1}.get(count, -2)
    return {
        home
        for home, own in stems.items()
        if len(own) <= _MOST_FILES and (names[home] <= 1 or votes[home[:-1]] > 0)
    }


def _by_folder(files: Sequence[InputFile]) -> list[FileGroup]:
    homes = _homes(files)
    own_folders = _students_folders(files, homes)
    folder_sizes = Counter(map(folders_of, files))
    groups: defaultdict[Hashable, list[InputFile]] = defaultdict(list)
    for file, home in zip(files, homes, strict=True):
        # One name with two suffixes is one student's, but a zip may hold namesakes.
        groups[home if home in own_folders else os.path.splitext(file.name)[0]].append(file)
    found = []
    for key, own in groups.items():
        first, folders = own[0], folders_of(own[0])
        if isinstance(key, tuple):
            stand_in = replace(first, name=os.path.join(*key, "essay")) if own[1:] else first
            found.append(FileGroup(tuple(own), key[-1], stand_in))
        elif len({file.name for file in own}) < len(own) or is_generic(_stem(first)):
            is_alone = folder_sizes[folders] == 1 and len(folder_sizes) > 1
            found += [FileGroup((f,), folders[-1] if is_alone else _stem(f), f) for f in own]
        else:
            found.append(FileGroup(tuple(own), _stem(first), first))
    return found


def _uploaded(own: Sequence[tuple[InputFile, PlatformFile]]) -> FileGroup:
    is_last = last_attempts([upload for _, upload in own])
    files = tuple(file for (file, _), counts in zip(own, is_last, strict=True) if counts)
    superseded = tuple(file for (file, _), counts in zip(own, is_last, strict=True) if not counts)
    upload = own[0][1]
    stand_in = replace(files[0], name=os.path.join(upload.download, upload.student, "essay"))
    return FileGroup(files, upload.student, stand_in, upload, superseded)


def group_files(files: Sequence[InputFile], *, are_earlier: bool = False) -> list[FileGroup]:
    """The groups, in the order of their first files. `are_earlier` is as in `find_uploads`."""
    uploaded: defaultdict[Hashable, list[tuple[InputFile, PlatformFile]]] = defaultdict(list)
    plain = []
    for file, upload in zip(files, find_uploads(files, are_earlier=are_earlier), strict=True):
        if upload:
            uploaded[upload.submission, upload.download if are_earlier else ""].append(
                (file, upload)
            )
        else:
            plain.append(file)
    order = {file: position for position, file in enumerate(files)}
    groups = [*map(_uploaded, uploaded.values()), *_by_folder(plain)]
    return sorted(groups, key=lambda group: order[group.files[0]])
