"""Finding this assignment's own submissions among the earlier work or the sources."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.inputs import InputFile
from diarize.batch.names import is_title, name_key
from diarize.batch.platforms import find_uploads
from diarize.text.word_runs import Words, are_versions

# Fewer students may well hand in their own earlier essays again.
_LEAST_STUDENTS, _LEAST_UNDER_ONE_NAME = 3, 2


class Work(NamedTuple):
    """One student's files for this assignment, and the earlier ones that were matched with them."""

    files: Sequence[InputFile]
    earlier: Sequence[InputFile]


def _name(file: InputFile) -> str:
    """With its folder, if the name alone could be anybody's."""
    path = PurePath(file.name)
    return name_key("/".join(path.parts[-2 if is_title(path.stem) else -1 :]))


def _repeats(
    students: Sequence[Work], others: Sequence[InputFile], texts: Mapping[InputFile, str]
) -> Iterator[tuple[int, InputFile, InputFile]]:
    """Each student with a file of theirs, and another under their name that has its text."""
    words = lru_cache(16)(lambda file: Words.of(texts[file]))
    by_name: dict[str, list[InputFile]] = {}
    for file in others:
        by_name.setdefault(_name(file), []).append(file)
    for student, work in enumerate(students):
        for file in filter(texts.__contains__, work.files):
            for other in dict.fromkeys([*work.earlier, *by_name.get(_name(file), ())]):
                if other in texts and are_versions(words(file), words(other)):
                    yield student, file, other


def find_copies(
    students: Sequence[Work], others: Sequence[InputFile], texts: Mapping[InputFile, str]
) -> set[InputFile]:
    """Those of `others` that are the submissions once more. `texts` has the files that were read.

    One student's essay among the earlier work is a finding. Most of a class's, or most of a
    download's under the very names that the platform gave to this one, are a mistake.
    """
    repeats = list(_repeats(students, others, texts))
    repeating = {student for student, _, _ in repeats}
    named = {n for n, file, other in repeats if file.text is None and _name(file) == _name(other)}
    if len(repeating) >= _LEAST_STUDENTS or len(named) >= _LEAST_UNDER_ONE_NAME:
        if 2 * len(repeating) > len(students):
            return {other for _, _, other in repeats}
        ours = find_uploads([file for work in students for file in work.files])
        theirs = find_uploads(others, are_earlier=True)
        same = {
            other
            for _, file, other in repeats
            if file in ours and other in theirs and ours[file].label == theirs[other].label != ""
        }
        sizes = Counter(upload.download for upload in theirs.values())
        found = Counter(theirs[file].download for file in same)
        mistaken = {download for download, size in found.items() if 2 * size > sizes[download]}
        return {f for _, _, f in repeats if f in theirs and theirs[f].download in mistaken}
    return set()
