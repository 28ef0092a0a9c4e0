"""Earlier files: loading them, verifying against them, and finding submissions among them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.inputs import InputFile
from diarize.batch.names import is_title, name_key
from diarize.batch.platforms import find_uploads
from diarize.batch.workers import Options
from diarize.classes.reading import reading_options
from diarize.errors import InputError
from diarize.report.wording import listed
from diarize.spans import Span
from diarize.text.word_runs import Words, are_versions
from diarize.writers import Verification

_MAX_BYTES = 200_000_000
_TOO_MUCH = f"the student's earlier work is over the limit of {_MAX_BYTES // 10**6} MB"
# Fewer students may well hand in their own earlier essays again.
_LEAST_STUDENTS, _LEAST_UNDER_ONE_NAME = 3, 2


def loaded_work(files: Sequence[InputFile]) -> tuple[InputFile, ...]:
    """The files with their content. Those beyond the limit on size have a `problem` instead."""
    loaded, size = [], 0
    for file in files:
        loaded.append(file.loaded() if size < _MAX_BYTES else replace(file, problem=_TOO_MUCH))
        size += len(loaded[-1].data or b"")
    return tuple(loaded)


def verify_against(
    text: str,
    files: Sequence[InputFile],
    options: Options,
    background: Sequence[str] = (),
    ignore: Sequence[Span] = (),
) -> Verification:
    """`verify` for earlier `files`. One that cannot be read is noted, and the rest are used."""
    # Slow to load, and only a worker needs it.
    from diarize.models.presets import base_preset
    from diarize.writers import MAX_KNOWN, verify

    known, notes = {}, []
    for file in files[:MAX_KNOWN]:
        try:
            known[file] = file.read()
        except InputError as error:
            notes.append(f"Left out: {error}")
    if len(files) > MAX_KNOWN:
        notes.append(f"Only the first {MAX_KNOWN} earlier files were read.")
    shared = reading_options(options, false_alarm_rate=options["false_alarm_rate"])
    shared["preset"] = base_preset(options.get("preset", "prose"))
    shared |= {"background": background, "ignore": ignore}
    names = [file.name for file in known] or [files[0].name]
    result = verify(text, list(known.values()) or [""], names=names, **shared)
    if not known:
        return replace(result, notes=("None of the earlier work could be read.", *notes))
    if result.verdict == "different":
        notes.append(f"Make sure that this is the student's own work: {listed(names, 10)}.")
    return replace(result, notes=(*result.notes, *notes))


class StudentFiles(NamedTuple):
    """One student's files for this assignment, and the earlier ones that were matched with them."""

    files: Sequence[InputFile]
    earlier: Sequence[InputFile]


def _name(file: InputFile) -> str:
    """The key of a file's name, with its folder if the name alone could be anybody's."""
    path = PurePath(file.name)
    return name_key("/".join(path.parts[-2 if is_title(path.stem) else -1 :]))


def _repeats(
    students: Sequence[StudentFiles], others: Sequence[InputFile], texts: Mapping[InputFile, str]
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


def find_repeated_submissions(
    students: Sequence[StudentFiles], others: Sequence[InputFile], texts: Mapping[InputFile, str]
) -> set[InputFile]:
    """The files of `others` that repeat the submissions. `texts` has the files that were read.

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
