"""Matching each submission with its student's earlier work.

A wrong match accuses a student of not writing like someone else, so in doubt there is none.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from diarize.batch.inputs import InputFile
from diarize.batch.names import shared_depth

_WORK = (
    "answer appendix archive assignment autumn copy course current doc document draft "
    "earlier essay exam fall file final first homework known last main my new note old paper part "
    "past previous project quarter report second semester spring submission summer task term test "
    "text thesis this untitled version week winter work year "
    "eerder jaar nieuw opdracht opstel oud periode scriptie verslag werkstuk "
    "δοκίμιο έκθεση εξάμηνο εργασία"
)
_SECTION = "block class cohort grade group period section set team groep klas ομάδα τάξη τμήμα"
# Such as "essay 2", "2024" and "term1". Five digits or more may be a student's number.
_SAYS_NOTHING = re.compile(rf"(?!\d{{5,}}$)(?:(?:{_WORK.replace(' ', '|')})s?|[\W\d_])*")
# Such as "groupA" and "3b".
_IS_SECTION = re.compile(
    rf"(?:{_SECTION.replace(' ', '|')})(?:[\W\d_].*|\w\d*)?|(?:year\W*)?\d\d?\W?[^\W\d_]"
)

_SEVERAL = "several submissions would fall to the student {!r}"
_NAMESAKES = "the earlier work under {!r} may be someone else's"
_MANY_IN_FOLDER = "the folder {!r} may hold the work of several students"
_NO_NAME = "{!r} does not look like a student's name"


@dataclass(frozen=True, slots=True)
class Student:
    """Whose a submission is. `name` is None where that cannot be told; `earlier` may be empty.

    `doubt` says why earlier work that might be theirs is not used.
    """

    name: str | None
    earlier: tuple[InputFile, ...] = ()
    doubt: str | None = None


def _key(name: str) -> str:
    # macOS stores accents apart from their letters.
    return unicodedata.normalize("NFC", name).strip().casefold()


def _may_be_student(name: str) -> bool:
    return not _SAYS_NOTHING.fullmatch(name) and not _IS_SECTION.fullmatch(name)


def _by_pattern(
    files: Sequence[InputFile], earlier: Sequence[InputFile], pattern: re.Pattern[str]
) -> list[Student]:
    def owner(file: InputFile) -> str:
        path = file.name.replace(os.sep, "/")
        match = pattern.search(path.rpartition("/")[2]) or pattern.search(path)
        return (match and match[min(pattern.groups, 1)]) or ""

    work: defaultdict[str, list[InputFile]] = defaultdict(list)
    submitted: defaultdict[str, list[InputFile]] = defaultdict(list)
    for found, side in ((work, earlier), (submitted, files)):
        for file in side:
            found[_key(owner(file))].append(file)

    def student(name: str) -> Student:
        if not (key := _key(name)) or not work[key]:
            return Student(name or None)
        if len(submitted[key]) > 1:
            return Student(name, doubt=_SEVERAL.format(name))
        if not key.isdecimal() and _SAYS_NOTHING.fullmatch(key):
            return Student(name, doubt=_NO_NAME.format(name))
        return Student(name, tuple(work[key]))

    return [student(owner(file)) for file in files]


@dataclass(frozen=True, eq=False)
class _Entry:
    """A file, and the names in its path that say something, outermost first."""

    file: InputFile
    folders: tuple[str, ...]
    stem: str | None

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.folders, self.stem) if self.stem else self.folders


class _Side:
    """The submissions or the earlier work, less the `skipped` folders that both lie in."""

    def __init__(self, files: Sequence[InputFile], skipped: int) -> None:
        self.entries: list[_Entry] = []
        self.spelling: dict[str, str] = {}
        self.labelled: defaultdict[str, list[_Entry]] = defaultdict(list)
        self.inside: defaultdict[tuple[str, ...], list[_Entry]] = defaultdict(list)
        for file in files:
            folders = tuple(filter(None, map(self._label, _folders(file)[skipped:])))
            entry = _Entry(file, folders, self._label(PurePath(file.name).stem))
            self.entries.append(entry)
            for label in set(entry.labels):
                self.labelled[label].append(entry)
            for depth in range(1, len(folders) + 1):
                self.inside[folders[:depth]].append(entry)
        self.folders = {path[-1] for path in self.inside}
        self.roots = {path[-1] for path, own in self.inside.items() if len(own) == len(files)}

    def _label(self, name: str) -> str | None:
        self.spelling.setdefault(key := _key(name), name)
        return None if _SAYS_NOTHING.fullmatch(key) else key


def _folders(file: InputFile) -> tuple[str, ...]:
    *folders, _ = PurePath(os.path.abspath(file.name)).parts
    return tuple(name[:-4] if name.lower().endswith(".zip") else name for name in folders)


class _Layout:
    """Finds students by the file's name, or else by a folder that holds one submission."""

    def __init__(self, files: Sequence[InputFile], earlier: Sequence[InputFile]) -> None:
        shared = shared_depth([_folders(file) for file in (*files, *earlier)])
        self.new, self.old = _Side(files, shared), _Side(earlier, shared)
        self.named = {entry: self._by_name(entry) for entry in self.new.entries}
        # For each folder of folders: how many more of these look like sections than not.
        self.sections: defaultdict[tuple[str, ...], int] = defaultdict(int)
        for path, own in self.new.inside.items():
            by_name = self.named[own[0]].earlier and own[0].stem != path[-1]
            self.sections[path[:-1]] += 1 if len(own) > 1 or by_name else -1

    def students(self) -> list[Student]:
        found = []
        for entry, named in self.named.items():
            other = named if named.earlier else self._by_folder(entry)
            found.append(named if named.doubt and not other.earlier else other)
        return found

    def _home(self, entry: _Entry) -> str | None:
        """The innermost folder, if it may be this student's own."""
        alone = entry.folders and len(self.new.inside[entry.folders]) == 1
        return entry.folders[-1] if alone and _may_be_student(entry.folders[-1]) else None

    def _place(self, work: _Entry, label: str) -> frozenset[str]:
        """The folders that tell this student from others of the same name."""
        above = work.labels[: work.labels.index(label)]
        return frozenset(f for f in above if f in self.new.folders or f not in self.old.roots)

    def _student(self, entry: _Entry, label: str, works: list[_Entry], *, moved: bool) -> Student:
        """`moved` allows for work in other folders than the submission's, as last year's are."""
        name, places = self.new.spelling[label], {work: self._place(work, label) for work in works}
        rivals = [other for other in self.new.labelled[label] if other is not entry]
        own = [work for work, place in places.items() if place.issubset(entry.folders)]
        kept = [w for w in own if not any(places[w].issubset(other.folders) for other in rivals)]
        if moved and not own and not rivals and len(distinct := set(places.values())) == 1:
            kept = works if distinct.pop().isdisjoint(self.new.folders) else []
        if kept or not works:
            return Student(name, tuple(work.file for work in kept))
        return Student(name, doubt=(_SEVERAL if own else _NAMESAKES).format(name))

    def _by_name(self, entry: _Entry) -> Student:
        if not entry.stem or not _may_be_student(entry.stem):
            return Student(None)
        works, home = self.old.labelled[entry.stem], self._home(entry)
        if home and home not in self.new.roots:
            # The name may well be a title, which other students have used too.
            works = [work for work in works if home in work.labels]
        return self._student(entry, entry.stem, works, moved=not home)

    def _by_folder(self, entry: _Entry) -> Student:
        folder = entry.folders[-1] if entry.folders else ""
        works, home = self.old.labelled[folder], self._home(entry)
        if works and (not home or (entry.stem not in (None, home) and self._is_shared(entry))):
            doubt = _MANY_IN_FOLDER.format(self.new.spelling[folder])
            return Student(self.named[entry].name, doubt=doubt)
        if not home or (not works and home in self.new.roots):
            return self.named[entry]
        return self._student(entry, home, works, moved=True)

    def _is_shared(self, entry: _Entry) -> bool:
        """Whether a folder with one submission is likely a section, and the file a student."""
        folder = entry.folders[-1]
        if folder in self.new.roots and folder in self.old.roots:
            return True
        below = {
            work.folders[work.labels.index(folder) + 1 :][:1] for work in self.old.labelled[folder]
        }
        return len(below - {()}) > 1 or self.sections[entry.folders[:-1]] >= 0


def match_students(
    files: Sequence[InputFile], known: Sequence[InputFile], pattern: re.Pattern[str] | None
) -> tuple[list[Student], list[InputFile]]:
    """A student for each of `files`, and the known files that are nobody's among them."""
    # The earlier work may lie beside the submissions, but a submission is not earlier work.
    submitted = {(os.path.realpath(file.path), file.member) for file in files}
    earlier = [f for f in known if (os.path.realpath(f.path), f.member) not in submitted]
    students = (
        _by_pattern(files, earlier, pattern) if pattern else _Layout(files, earlier).students()
    )
    used = {file for student in students for file in student.earlier}
    return students, [file for file in earlier if file not in used]
