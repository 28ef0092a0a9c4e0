"""Which folders hold one student's files, unlike a section's with a file for each student."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePath
from statistics import median_low

from diarize.batch.contents import Contents
from diarize.batch.inputs import InputFile
from diarize.batch.names import (
    folders_of,
    is_generic,
    is_part,
    may_be_student,
    name_key,
    shared_depth,
    without_version,
)

Folder = tuple[str, ...]

# A folder with more files is taken for a section.
_MAX_FILES = 5
# A file name that stands in so many folders is a title, and not a student's.
_MIN_FOLDERS_OF_A_TITLE = 3
# Names in one folder, or files in one numbered series, that are too many for one student.
_MANY = 3


def _files_by_folder(
    files: Sequence[InputFile], people: Collection[str]
) -> dict[Folder, list[InputFile]]:
    """The files by the innermost folder that may be a student's, unless all files lie in it."""
    folders = list(map(folders_of, files))
    shared, homes = shared_depth(folders), defaultdict(list)
    for file, path in zip(files, folders, strict=True):
        if depths := [n for n in range(shared, len(path)) if may_be_student(path[n], people)]:
            homes[path[: depths[-1] + 1]].append(file)
    return homes


def _has_name(stem: str, name: str) -> bool:
    """Whether `stem` contains `name`. A name of one or two letters must be a whole word."""
    return name in (stem if len(name) > 2 else re.findall(r"[^\W\d_]+|\d+", stem))


def _series(stems: Collection[str]) -> set[str]:
    """The largest set of stems that differ only in a number. Parts of a work do not count."""
    found = defaultdict(set)
    for stem in stems:
        if re.search(r"\d", stem) and not is_part(stem):
            found[re.sub(r"\d+", "", stem)].add(stem)
    return max(found.values(), key=len, default=set())


def _numbered_sections(stems: dict[Folder, set[str]]) -> set[Folder]:
    """The folders whose files may be numbered by student, as in "Smith/1" and "Smith/2"."""
    siblings: defaultdict[Folder, dict[Folder, set[str]]] = defaultdict(dict)
    for home, own in stems.items():
        siblings[home[:-1]][home] = _series(
            {s for s in own if not _has_name(s, name_key(home[-1]))}
        )
    found = set()
    for series in siblings.values():
        several = [own for own in series.values() if len(own) > 1]
        # Many folders that each hold the same two numbers are students with two answers.
        are_pairs = len(several) > _MANY and len(set().union(*several)) <= _MANY
        are_pairs = are_pairs and 2 * sum(len(own) < _MANY for own in several) > len(several)
        if 2 * len(several) > len(series) and not are_pairs:
            found |= {home for home, own in series.items() if own}
        elif len(series) <= _MANY:
            found |= {home for home, own in series.items() if len(own) >= _MANY}
    return found


def _holds_drafts(files: Sequence[InputFile], contents: Contents) -> bool:
    return all(contents.same_text(files[0], other) for other in files[1:])


def _holds_several_students(home: Folder, files: Sequence[InputFile], contents: Contents) -> bool:
    """Whether the folder has many essays under names of their own, as one of late work has."""
    stems = {file: name_key(PurePath(file.name).stem) for file in files}
    named = [
        f
        for f, s in stems.items()
        if not (is_generic(s) or is_part(s) or _has_name(s, name_key(home[-1])))
    ]
    return contents.hold_essays(named, _MANY)


def _are_repeated_downloads(homes: dict[Folder, list[InputFile]], contents: Contents) -> bool:
    """Whether the folders are a few copies of one small class, whatever they are called."""
    (home, first), *others = homes.items()
    if not 1 < len(homes) < len(first) <= _MAX_FILES:
        return False
    by_name = {PurePath(file.name).name: file for file in first}
    for _, files in others:
        twins = ((file, by_name.get(PurePath(file.name).name)) for file in files)
        if 2 * sum(contents.same_text(file, twin) for file, twin in twins if twin) <= len(first):
            return False
    return _holds_several_students(home, first, contents)


def students_folders(
    files: Sequence[InputFile], people: Collection[str], contents: Contents | None
) -> dict[InputFile, Folder]:
    """For each file in a student's own folder, that folder.

    `people` are from `people_in`. Without `contents`, the names alone decide.
    """
    homes = _files_by_folder(files, people)
    stems = {
        home: {without_version(PurePath(file.name).stem) for file in own}
        for home, own in homes.items()
    }
    uses = Counter(stem for own in stems.values() for stem in own)
    least_uses = min(_MIN_FOLDERS_OF_A_TITLE, max(len(stems), 2))
    names = {}
    for home, own in stems.items():
        student = without_version(home[-1])
        named = {s for s in own if not (is_generic(s) or is_part(s) or _has_name(s, student))}
        is_titles = all(uses[stem] >= least_uses for stem in named)
        names[home] = 0 if is_titles else len(named)
    # Folders with no name inside show that their neighbours are students' too.
    votes: Counter[Folder] = Counter()
    for home, count in names.items():
        votes[home[:-1]] += {0: 3, 1: 1}.get(count, -2)
    sections = _numbered_sections(stems)
    if contents and homes:
        # Numbered drafts are no sections. One folder of copies among sections is still a section.
        several = [homes[home] for home in sorted(sections) if homes[home][1:]][:_MAX_FILES]
        if 2 * sum(_holds_drafts(own, contents) for own in several) > len(several):
            sections.clear()
        if _are_repeated_downloads(homes, contents):
            sections |= homes.keys()
        if median_low(map(len, homes.values())) == 1:
            few = (home for home, own in homes.items() if len(own) <= _MAX_FILES)
            sections |= {
                home for home in few if _holds_several_students(home, homes[home], contents)
            }
    return {
        file: home
        for home, own in homes.items()
        if home not in sections
        and sum(not is_part(stem) for stem in stems[home]) <= _MAX_FILES
        and (names[home] <= 1 or votes[home[:-1]] > 0)
        for file in own
    }
