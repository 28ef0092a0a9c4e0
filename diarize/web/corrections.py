"""A teacher's corrections to a roster, from the fields of the students' form.

The fields are `name-N`, `split-N` and `omit-N` for the student at position N, and `owner-N` for the
earlier file at position N. An owner is a student's position, or empty for nobody.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from diarize.batch.inputs import InputFile
from diarize.batch.names import short_names
from diarize.batch.students import Roster, Student
from diarize.printable import one_line

Fields = Mapping[str, str]

MOST_NAME_CHARACTERS = 300


class EarlierFile(NamedTuple):
    """`matched` and `owner` are students' positions: as it was found, and as corrected."""

    position: int
    file: InputFile
    found_under: str
    matched: int | None
    owner: int | None


def earlier_files(roster: Roster, fields: Fields) -> list[EarlierFile]:
    found: list[tuple[InputFile, str, int | None]] = [
        (file, own.name, n) for n, own in enumerate(roster.students) for file in own.earlier
    ]
    found += [(file, own.name, None) for own in roster.unmatched for file in own.files]
    owners = {str(position): position for position in range(len(roster.students))}
    return [
        EarlierFile(n, file, name, matched, owners.get(fields.get(f"owner-{n}", str(matched))))
        for n, (file, name, matched) in enumerate(found)
    ]


def _names(roster: Roster, fields: Fields) -> list[str]:
    names = []
    for position, student in enumerate(roster.students):
        typed = fields.get(f"name-{position}", student.name)
        tidied = " ".join(one_line(typed).split())[:MOST_NAME_CHARACTERS]
        names.append(student.name if typed == student.name else tidied)
    return names


def errors_in(roster: Roster, fields: Fields) -> dict[str, str]:
    names = _names(roster, fields)
    errors = {
        f"name-{n}": "Type a name for this student." for n, own in enumerate(names) if not own
    }
    if all(f"omit-{n}" in fields for n in range(len(names))):
        errors["students"] = "Every student is left out. Keep at least one."
    return errors


def _split(student: Student, taken: set[str]) -> list[Student]:
    found = []
    for file, path in zip(student.files, short_names([f.name for f in student.files]), strict=True):
        name, number = PurePath(path).stem, 1
        while name in taken:
            name = f"{PurePath(path).stem} ({(number := number + 1)})"
        taken.add(name)
        found.append(Student(name, (file,)))
    return found


def _joined(first: Student, second: Student) -> Student:
    return Student(
        first.name,
        first.files + second.files,
        first.earlier + second.earlier,
        superseded=first.superseded + second.superseded,
    )


class Corrected(NamedTuple):
    """`omitted` are those who are left out. `is_regrouped` tells that some were joined or split."""

    roster: Roster
    omitted: tuple[Student, ...]
    is_regrouped: bool


def corrected(roster: Roster, fields: Fields) -> Corrected:
    """Rows with one name become one student. A row that is split loses its earlier work."""
    names = _names(roster, fields)
    work: defaultdict[int, list[InputFile]] = defaultdict(list)
    unmatched: defaultdict[str, list[InputFile]] = defaultdict(list)
    for _, file, found_under, matched, owner in earlier_files(roster, fields):
        if owner is not None and (f"split-{owner}" not in fields or f"omit-{owner}" in fields):
            work[owner].append(file)
        else:
            # The report must not call it a student's after the teacher said that it is not.
            unmatched[found_under if matched is None else PurePath(file.name).name].append(file)
    students: dict[str, Student] = {}
    omitted, taken, is_regrouped = [], set(names), False
    for position, (found, name) in enumerate(zip(roster.students, names, strict=True)):
        student = replace(
            found,
            name=name,
            earlier=tuple(work[position]),
            doubt=None if work[position] else found.doubt,
            has_namesake=found.has_namesake and name == found.name,
        )
        if f"omit-{position}" in fields:
            omitted.append(replace(student, name=found.name))
        elif f"split-{position}" in fields:
            students |= {own.name: own for own in _split(student, taken)}
            is_regrouped = True
        elif name in students:
            students[name], is_regrouped = _joined(students[name], student), True
        else:
            students[name] = student
    nobodys = tuple(Student(name, tuple(files)) for name, files in unmatched.items())
    return Corrected(Roster(tuple(students.values()), nobodys), tuple(omitted), is_regrouped)
