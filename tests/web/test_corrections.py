import random

import pytest

from diarize.batch.inputs import InputFile
from diarize.batch.students import Roster, Student
from diarize.web.corrections import Corrections, suggestions
from diarize.web.messages import for_teachers
from diarize.web.numbering import FoundRoster, NumberedRoster, earlier_work, handed_in

A1, A2, B, OLD_A, OLD_X = (InputFile(f"{n}.txt", n) for n in ("a1", "a2", "b", "old a", "old x"))
ROSTER = Roster(
    (Student("A", (A1, A2), (OLD_A,)), Student("B", (B,), doubt="a namesake")),
    (Student("X", (OLD_X,)),),
)


def found(roster):
    """A file's `path` stands for its content."""
    owners = {file: file.path for file in earlier_work(roster)}
    owners |= {file: own.name for own in roster.students for file in handed_in(own)}
    return FoundRoster(roster, {file: file.path for file in owners}, owners)


def corrected(roster, *forms):
    corrections = Corrections()
    for form in forms:
        corrections.take(form)
        corrections.split_ticked()
    return corrections.applied_to(NumberedRoster().followed_by(found(roster), {}))


def test_without_corrections_the_roster_is_as_it_was_found():
    assert corrected(ROSTER).roster == ROSTER


def test_earlier_work_goes_to_whom_the_teacher_names():
    roster = corrected(ROSTER, {"owner-0": "", "owner-1": "1", "name-1": " C "}).roster
    assert roster.students == (Student("A", (A1, A2)), Student("C", (B,), (OLD_X,)))
    assert roster.unmatched == (Student("old a.txt", (OLD_A,)),)


def test_rows_with_one_name_are_joined_and_part_as_they_were():
    joined = corrected(ROSTER, {"name-1": "A"}).roster
    assert joined.students == (Student("A", (A1, A2, B), (OLD_A,)),)
    assert corrected(ROSTER, {"name-1": "A"}, {"split-0+1": "on"}).roster == ROSTER


def test_work_that_was_given_to_a_joined_row_is_nobodys_once_that_parts():
    roster = corrected(ROSTER, {"name-1": "A"}, {"owner-1": "0+1"}, {"split-0+1": "on"}).roster
    assert roster == ROSTER


def test_a_split_row_gives_its_earlier_work_to_nobody():
    roster = corrected(ROSTER, {"split-0": "on", "name-1": "a2"}).roster
    students = [(own.name, own.files, own.earlier) for own in roster.students]
    assert students == [("a1", (A1,), ()), ("a2 (2)", (A2,), ()), ("a2", (B,), ())]
    assert OLD_A in roster.unmatched[0].files


def test_a_split_row_frees_a_file_that_was_taken_for_an_old_version():
    copy = InputFile("copy.txt", A1.path)
    roster = Roster((Student("A", (A1,), superseded=(copy, A2)),))
    students = corrected(roster, {"split-0": "on"}).roster.students
    assert list(map(handed_in, students)) == [(A1, copy), (A2,)]


def test_a_student_is_left_out_with_their_earlier_work():
    result = corrected(ROSTER, {"omit-0": "on"})
    assert result.roster == Roster(ROSTER.students[1:], ROSTER.unmatched)
    assert result.omitted == ROSTER.students[:1]


def test_a_name_and_a_student_are_needed():
    assert not corrected(ROSTER, {"omit-0": "on"}).errors()
    errors = corrected(ROSTER, {"name-1": " ", "omit-0": "on", "omit-1": "on"}).errors()
    assert set(errors) == {"name-1", "students"}


@pytest.mark.parametrize("seed", range(5))
def test_corrections_follow_their_students_and_lose_no_file_as_files_come_and_go(seed):
    draw, numbered, corrections = random.Random(seed), NumberedRoster(), Corrections()
    # Some hand in the same text, which must not make them one student.
    everyone = [Student(f"S{n}", (InputFile(f"S{n}/essay.txt", str(n % 4)),)) for n in range(12)]
    expected = {}
    for step in range(20):
        present = draw.sample(everyone, 9)
        numbered = numbered.followed_by(found(Roster(tuple(present))), {})
        expected = {own.files[0]: expected.get(own.files[0], own.name) for own in present}
        rows = corrections.applied_to(numbered).rows
        assert {file: row.student.name for row in rows for file in row.student.files} == expected
        row, name = draw.choice(rows), f"Name {step // 2}"
        corrections.take({f"name-{row.key}": name})
        expected |= dict.fromkeys(row.student.files, name)


@pytest.mark.parametrize(
    ("student", "signed", "is_suggested"),
    [
        ("nunezzoe", "Zoë Núñez", True),
        ("José García", "jose garcia", True),
        ("Jose Garcia", "garcíajosé", True),
        ("Søren Łukasz Weiß", "Essay 2 - Weiss, Soren Lukasz", True),
        ("Ελένη Νικολάου", "ΕΛΕΝΗ_ΝΙΚΟΛΑΟΥ", True),
        ("José García", "Josefa García", False),
        ("Ann", "Hannah", False),
        ("essay", "my essay", False),
    ],
)
def test_a_suggestion_ignores_accents_case_and_order(student, signed, is_suggested):
    old = InputFile("old.txt", signed)
    result = corrected(Roster((Student(student, (A1,)),), (Student(signed, (old,)),)))
    assert suggestions(result) == {0: result.rows * is_suggested}
    assert not result.roster.students[0].earlier


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("It can pass: `diarize segment` looks for those.", "It can pass."),
        ("No verdict. `diarize calibrate` makes a reference. Go on.", "No verdict. Go on."),
        ("the limit is 1,000; `diarize check` takes any number", "the limit is 1,000"),
    ],
)
def test_advice_for_a_terminal_is_left_out(message, shown):
    assert for_teachers(message) == shown
