"""A teacher's corrections to a roster, and the rows of the students' form that come of them.

A part is a student as found, or one file of a student who was split: "3" or "3.7", by their
numbers. The parts with one name make a row, whose key is theirs joined by "+". The form has the
fields `name-ROW`, `omit-ROW` and `split-ROW`, and `owner-FILE`, whose value is a row or empty.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.inputs import InputFile
from diarize.batch.names import may_be_student, short_names
from diarize.batch.students import Roster, Student
from diarize.web.messages import tidied
from diarize.web.numbering import NumberedRoster, earlier_work

_TICKED = "on"
# Unicode does not take these letters apart into a plain one and an accent.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)
# A name of more words is not looked for within a longer one.
_MAX_WORDS = 6
_MAX_SUGGESTIONS = 3


class Row(NamedTuple):
    """A student in the form. `heading` is the name as it was found, unless several were joined."""

    key: str
    heading: str
    student: Student
    is_omitted: bool
    can_be_split: bool


class EarlierFile(NamedTuple):
    """A file of earlier work. `signed` is the name in its path, and `owner` the key of a row."""

    number: int
    file: InputFile
    signed: str
    owner: str | None


@dataclass(frozen=True)
class Corrected:
    """The rows, and the roster to check. That lacks those who are left out, and their work."""

    rows: list[Row]
    earlier: list[EarlierFile]
    roster: Roster

    @property
    def omitted(self) -> tuple[Student, ...]:
        return tuple(row.student for row in self.rows if row.is_omitted)

    def errors(self) -> dict[str, str]:
        """The messages for what must be mended, by the form's field."""
        unnamed = [row for row in self.rows if not row.student.name]
        errors = {f"name-{row.key}": "Type a name for this student." for row in unnamed}
        if not self.roster.students:
            errors["students"] = "Every student is left out. Keep at least one."
        return errors


def _student_of(part: str) -> str:
    return part.partition(".")[0]


def _separate_works(numbered: NumberedRoster, student: Student) -> list[list[InputFile]]:
    """A student's files as separate works. A replaced file stays with the one that it copies."""
    works, digests = [[file] for file in student.files], numbered.found.digests
    by_digest = {digests[work[0]]: work for work in works}
    for file in student.superseded:
        if digests[file] not in by_digest:
            works.append(by_digest.setdefault(digests[file], []))
        by_digest[digests[file]].append(file)
    return works


def _split(numbered: NumberedRoster, number: int, taken: set[str]) -> Iterator[tuple[str, Student]]:
    works = _separate_works(numbered, numbered.students[number])
    for (file, *copies), path in zip(works, short_names([w[0].name for w in works]), strict=True):
        name, uses = PurePath(path).stem, 1
        while name in taken:
            name = f"{PurePath(path).stem} ({(uses := uses + 1)})"
        taken.add(name)
        replaced = tuple(replace(copy, replaced_by=path) for copy in copies)
        yield f"{number}.{numbered.files[file]}", Student(name, (file,), superseded=replaced)


def _joined(parts: list[Student], name: str) -> Student:
    return replace(
        parts[0],
        name=name,
        files=tuple(file for part in parts for file in part.files),
        superseded=tuple(file for part in parts for file in part.superseded),
        has_namesake=len(parts) == 1 and parts[0].has_namesake and name == parts[0].name,
    )


@dataclass
class Corrections:
    """What the teacher has changed. It holds for any later roster that keeps the numbers.

    Attributes:
        names: By part.
        omitted: The parts that are left out.
        split: The found students whose files are by different students.
        to_split: The rows that are ticked for `split_ticked`.
        owners: By the number of an earlier file, a row, or "" for nobody.
    """

    names: dict[str, str] = field(default_factory=dict)
    omitted: set[str] = field(default_factory=set)
    split: set[str] = field(default_factory=set)
    to_split: set[str] = field(default_factory=set)
    owners: dict[str, str] = field(default_factory=dict)

    def take(self, changes: Mapping[str, str]) -> None:
        """Apply the changed fields of the form. A box that is no longer ticked has the value ""."""
        for name, value in changes.items():
            kind, _, key = name.partition("-")
            parts = set(key.split("+"))
            if kind == "name":
                self.names |= dict.fromkeys(parts, tidied(value))
            elif kind == "omit":
                self.omitted = self.omitted | parts if value else self.omitted - parts
            elif kind == "split":
                self.to_split = self.to_split | {key} if value else self.to_split - {key}
            elif kind == "owner":
                self.owners[key] = value

    def split_ticked(self) -> None:
        """Split the ticked rows: a joined one into its parts, and any other into its files."""
        for key in self.to_split:
            if "+" in key:
                self.names = {p: name for p, name in self.names.items() if p not in key.split("+")}
            else:
                self.split.add(key)
        self.to_split = set()

    def concern(self, number: int) -> bool:
        """Whether anything was corrected about the found student with this number."""
        owners = [part for row in self.owners.values() for part in row.split("+")]
        return str(number) in map(_student_of, [*self.names, *self.omitted, *self.split, *owners])

    def fields(self, corrected: Corrected) -> dict[str, str]:
        """The values that the form shows."""
        fields = {f"owner-{own.number}": own.owner or "" for own in corrected.earlier}
        for row in corrected.rows:
            fields[f"name-{row.key}"] = row.student.name
            fields[f"omit-{row.key}"] = _TICKED * row.is_omitted
            fields[f"split-{row.key}"] = _TICKED * (row.key in self.to_split)
        return fields

    def _parts(self, numbered: NumberedRoster) -> dict[str, Student]:
        whole = {str(n): own for n, own in numbered.students.items() if str(n) not in self.split}
        taken = {self.names.get(part, own.name) for part, own in whole.items()}
        parts = {}
        for number, student in numbered.students.items():
            if str(number) in whole:
                parts[str(number)] = student
            else:
                parts |= dict(_split(numbered, number, taken))
        return parts

    def _rows(self, numbered: NumberedRoster) -> Iterator[Row]:
        groups: defaultdict[tuple[str, bool, str], dict[str, Student]] = defaultdict(dict)
        for part, student in self._parts(numbered).items():
            name = self.names.get(part, student.name)
            # Rows without a name are not thereby one student's.
            groups[name, part in self.omitted, "" if name else part][part] = student
        for (name, is_omitted, _), group in groups.items():
            first, *others = group.values()
            can_be_split = bool(others) or len(_separate_works(numbered, first)) > 1
            student, heading = _joined([first, *others], name), name if others else first.name
            yield Row("+".join(group), heading, student, is_omitted, can_be_split)

    def applied_to(self, numbered: NumberedRoster) -> Corrected:
        """The corrected roster. Earlier work is nobody's once its owner is gone or was split."""
        rows, found = list(self._rows(numbered)), numbered.found
        rows_of: defaultdict[str, set[str]] = defaultdict(set)
        for row in rows:
            for part in row.key.split("+"):
                rows_of[part].add(row.key)
                rows_of[_student_of(part)].add(row.key)
        matched = {file: str(n) for n, own in numbered.students.items() for file in own.earlier}
        found_under = {file: own.name for own in found.roster.unmatched for file in own.files}
        earlier = []
        work: defaultdict[str, list[InputFile]] = defaultdict(list)
        unmatched: defaultdict[str, list[InputFile]] = defaultdict(list)
        for file in earlier_work(found.roster):
            number = numbered.files[file]
            parts = self.owners.get(str(number), matched.get(file, "")).split("+")
            keys = {key for part in parts for key in rows_of.get(part, {""})}
            owner = keys.pop() if len(keys) == 1 else ""
            earlier.append(EarlierFile(number, file, found.owners[file], owner or None))
            if owner:
                work[owner].append(file)
            else:
                # The report must not call it a student's after the teacher said that it is not.
                unmatched[found_under.get(file, PurePath(file.name).name)].append(file)
        rows = [_with_earlier_work(row, tuple(work[row.key])) for row in rows]
        roster = replace(
            found.roster,
            students=tuple(row.student for row in rows if not row.is_omitted),
            unmatched=tuple(Student(name, tuple(files)) for name, files in unmatched.items()),
        )
        return Corrected(rows, earlier, roster)


def _with_earlier_work(row: Row, work: tuple[InputFile, ...]) -> Row:
    doubt = None if work else row.student.doubt
    return row._replace(student=replace(row.student, earlier=work, doubt=doubt))


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN)
    return re.findall(r"[^\W_]+", "".join(own for own in letters if not unicodedata.combining(own)))


def _rotations(words: list[str]) -> set[str]:
    return {"".join(words[n:] + words[:n]) for n in range(len(words))}


def _spellings(name: str) -> set[str]:
    """A name without accents, case or spaces, with each of its words first, as in "garciajose"."""
    return _rotations(_words(name)) if may_be_student(name) else set()


def _phrases(name: str) -> set[str]:
    words = _words(name)
    sizes = range(1, _MAX_WORDS + 1)
    runs = (words[n : n + size] for n in range(len(words)) for size in sizes)
    # The order of the words in a row's name is not known where they are run together.
    return {phrase for run in runs for phrase in _rotations(run)}


def suggestions(corrected: Corrected) -> dict[int, list[Row]]:
    """By the number of each earlier file without an owner, the rows whose name it bears."""
    named: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in corrected.rows:
        for spelling in _spellings(row.heading) | _spellings(row.student.name):
            named[spelling][row.key] = row
    found = {}
    for own in corrected.earlier:
        if own.owner is None:
            phrases = _phrases(own.signed) | _phrases(PurePath(own.file.name).stem)
            longest_first = sorted(phrases & named.keys(), key=lambda one: (-len(one), one))
            rows = {key: row for phrase in longest_first for key, row in named[phrase].items()}
            found[own.number] = list(rows.values())[:_MAX_SUGGESTIONS]
    return found
