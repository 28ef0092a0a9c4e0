import pytest

from diarize.batch.inputs import InputFile
from diarize.batch.students import Roster, Student
from diarize.web.corrections import corrected, errors_in
from diarize.web.messages import for_teachers

A1, A2, B, OLD_A, OLD_X = (InputFile(f"{n}.txt", n) for n in ("a1", "a2", "b", "old a", "old x"))
ROSTER = Roster(
    (Student("A", (A1, A2), (OLD_A,)), Student("B", (B,), doubt="a namesake")),
    (Student("X", (OLD_X,)),),
)


def test_without_corrections_the_roster_is_as_it_was_found():
    assert corrected(ROSTER, {}) == (ROSTER, (), False)


def test_earlier_work_goes_to_whom_the_teacher_names():
    roster = corrected(ROSTER, {"owner-0": "", "owner-1": "1", "name-1": " C "}).roster
    assert roster.students == (Student("A", (A1, A2)), Student("C", (B,), (OLD_X,)))
    assert roster.unmatched == (Student("old a.txt", (OLD_A,)),)


def test_rows_with_one_name_are_joined():
    roster, _, is_regrouped = corrected(ROSTER, {"name-1": "A"})
    assert is_regrouped
    assert roster.students == (Student("A", (A1, A2, B), (OLD_A,)),)


def test_a_split_row_gives_its_earlier_work_to_nobody():
    roster, _, is_regrouped = corrected(ROSTER, {"split-0": "on", "name-1": "a2"})
    assert is_regrouped
    found = [(own.name, own.files, own.earlier) for own in roster.students]
    assert found == [("a1", (A1,), ()), ("a2 (2)", (A2,), ()), ("a2", (B,), ())]
    assert OLD_A in roster.unmatched[0].files


def test_a_student_is_left_out_with_their_earlier_work():
    roster, omitted, _ = corrected(ROSTER, {"omit-0": "on"})
    assert (roster, omitted) == (Roster(ROSTER.students[1:], ROSTER.unmatched), ROSTER.students[:1])


def test_a_name_and_a_student_are_needed():
    assert not errors_in(ROSTER, {"omit-0": "on"})
    assert set(errors_in(ROSTER, {"name-1": " ", "omit-0": "", "omit-1": ""})) == {
        "name-1",
        "students",
    }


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
