"""Who handed in which files, and whose earlier work is whose."""

import re
import zipfile
from itertools import compress, product

import pytest

from diarize.batch.inputs import InputFile, collect
from diarize.batch.students import find_students
from tests.support.paths import ORDINARY_FILES

ESSAY = "This sentence was typed into the field. " * 10


def files(*names):
    return [InputFile(name, name) for name in names]


def roster(new, old=(), pattern=None):
    """For each student, the positions of their files and of their earlier work."""
    students = find_students(files(*new), files(*old), pattern and re.compile(pattern)).students
    return {
        own.name: ([new.index(f.name) for f in own.files], [old.index(f.name) for f in own.earlier])
        for own in students
    }


def moodle(name, number, file="essay.docx", download="now.zip"):
    return f"{download}/{name}_{number}_assignsubmission_file/{file}"


def blackboard(title, user, day, file="essay.docx"):
    return f"{title}.zip/{title}_{user}_attempt_2026-02-{day:02}-10-07-30_{file}"


def test_moodle():
    new = [
        moodle("Ann Lee", 11),
        "now.zip/Ann Lee_11_assignsubmission_onlinetext/onlinetext.html",
        "now.zip/Bo Roy_12_assignsubmission_file_Cy Wu.docx",
        moodle("Cy Wu", 13, "work.zip/a.docx"),
    ]
    old = [
        moodle("Bo Roy", 11, download="lear.zip"),
        moodle("Ann Lee", 12, download="lear.zip"),
        moodle("ann lee", 31, download="rome.zip"),
        "old/Cy Wu/essay.docx",
    ]
    expected = {"Ann Lee": ([0, 1], [1, 2]), "Bo Roy": ([2], [0]), "Cy Wu": ([3], [3])}
    assert roster(new, old) == expected


@pytest.mark.parametrize("pattern", [None, "^([^_]+)_", r"(\w+)\.txt"])
def test_a_pattern_never_crosses_the_students_of_a_download(pattern):
    new, old = (collect([ORDINARY_FILES / f"moodle_{name}.zip"]) for name in ("now", "earlier"))
    students = find_students(new, old, pattern and re.compile(pattern)).students
    assert [student.name for student in students] == ["Jon Askew", "Mira Holt"]
    assert all(own.name in own.earlier[0].name and len(own.earlier) == 1 for own in students)


def test_canvas():
    new = [
        "n/leeann_340900_20849000_essay.docx",
        "n/leeann_340900_20849007_essay-1.docx",
        "n/roybo_LATE_340901_20849001_part-1.docx",
        "n/roybo_LATE_340901_20849002_part-2.docx",
        "n/roybo_340902_text.html",
    ]
    old = ["o/roybo_340902_100_x.docx", "o/leeann_LATE_340900_101_x.pdf", "o/leeann_77_102_x.pdf"]
    assert roster(new, old) == {
        "leeann": ([0, 1], [1]),
        "roybo (340901)": ([2, 3], []),
        "roybo (340902)": ([4], [0]),
    }


def test_blackboard_counts_the_last_attempt_and_keeps_underscores():
    new = [
        blackboard("Essay_2", "a_lee", 9),
        blackboard("Essay_2", "a_lee", 11),
        blackboard("Essay_2", "a_lee", 11, "notes.docx"),
        blackboard("Essay_2", "b_lee", 9),
    ]
    old = [blackboard("One", "b_lee", 1), blackboard("One", "c_lee", 1)]
    assert roster(new, old) == {"a_lee": ([1, 2], []), "b_lee": ([3], [0])}


@pytest.mark.parametrize("folder", ["Rome - final", "unpacked"])
def test_google_classroom(folder):
    new = [f"{folder}/{name} - Rome - final.docx" for name in ("Ann Lee", "Bo Roy")]
    old = ["o/Lear/Bo Roy - Lear.docx", "o/Troy/Bo Roy - Troy.docx", "o/Troy/Cy Wu - Troy.docx"]
    assert roster(new, old) == {"Ann Lee": ([0], []), "Bo Roy": ([1], [0, 1])}


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ([moodle("Ann", 1), moodle("Ann", 2)], [moodle("Ann", 3, download="o")]),
        ([moodle("Ann", 1), moodle("Ann", 2)], ["o/Ann/essay.docx"]),
        ([moodle("Ann", 1)], [moodle("Ann", n, download="o") for n in (3, 4)]),
        (["T/Ann - T.docx", "T/Ann - T(1).docx"], ["U/Ann - U.docx"]),
        (["n/ann.docx"], ["o/ann_11_101_x.docx", "p/ann_12_102_x.docx"]),
        (
            [moodle(name, n) for n, name in enumerate("ABCDE")],
            [moodle(name, n, download="o") for n, name in enumerate("AWXYZ")],
        ),
    ],
)
def test_namesakes_are_left_unmatched_with_a_reason(new, old):
    students = find_students(files(*new), files(*old)).students
    assert len({student.name for student in students}) == len(new)
    assert not any(student.earlier for student in students)
    assert students[0].doubt


@pytest.mark.parametrize(
    ("names", "students"),
    [
        ("c/hist_101_2024_ann c/hist_101_2024_bo", "hist_101_2024_ann hist_101_2024_bo"),
        ("c/essay_12_345_ann c/essay_12_346_bo", "essay_12_345_ann essay_12_346_bo"),
        ("c/1.txt c/2.txt", "1 2"),
        ("c/01/essay.txt c/02/essay.txt", "01 02"),
        ("c/ann/lear c/ann/rome c/bo/lear c/bo/rome", "ann bo"),
        ("c/red/ann c/red/bo c/tan/cy c/tan/di", "ann bo cy di"),
    ],
)
def test_other_files_go_by_their_folder_or_their_name(names, students):
    assert list(roster(names.split())) == students.split()


def test_a_title_before_the_name_is_no_student():
    assert list(roster(["c/Ann/Lear - Ann.docx", "c/Bo/Lear - Bo.docx"])) == ["Ann", "Bo"]


def test_receipts_are_no_essays():
    found = collect([ORDINARY_FILES / "receipts.zip"])
    assert [student.name for student in find_students(found).students] == [
        "jaskew",
        "mholt",
        "tober",
    ]
    assert all(file.name.endswith("_work.txt") for file in found)


@pytest.mark.parametrize(
    ("headings", "field"),
    [
        (("Submission Field", "Comments", "Files"), ESSAY),
        (("Submission Field", "Comments", "Files"), f"<p>{ESSAY}</p>"),
        (("Inzendingsveld", "Opmerkingen", "Bestanden"), f"My answer:\n{ESSAY}"),
    ],
)
def test_of_a_receipt_only_a_typed_essay_is_read(tmp_path, headings, field):
    with zipfile.ZipFile(path := tmp_path / "class.zip", "w") as archive:
        for user, typed in (("s_1", field), ("s_2", "Nothing was typed.")):
            parts = (
                f"{h}:\r\n{body}"
                for h, body in zip(headings, (typed, "Sorry", "None"), strict=True)
            )
            receipt = "\r\n\r\n".join([f"Name: A Student ({user})", *parts])
            archive.writestr(f"T_{user}_attempt_2026-02-09-10-07-30.txt", receipt)
    (file,) = collect([path])
    assert file.read().split() == re.sub("</?p>", "", field).split()
    typed, empty = find_students(collect([path], empty_attempts=True)).students
    assert (typed.name, empty.name) == ("s_1", "s_2")
    assert "no essay" in empty.files[0].problem


@pytest.mark.parametrize(
    ("new", "old", "pattern", "expected"),
    [
        ("n.zip/x/a/1 n.zip/x/b/1", "o/b/t/1 o/b/2 o/c/1", None, ["", "o/b/t/1 o/b/2"]),
        ("n/a.docx n/b.docx", "o/a/1 o/b.pdf", None, ["o/a/1", "o/b.pdf"]),
        ("n/a/1 n/b/1", "o/b/1 o/b/2", None, ["", "o/b/1 o/b/2"]),
        ("n/a/essay", "o/a/essay o/b/essay", None, ["o/a/essay"]),
        ("n/a/new", "o/a/1 o/a/2", None, ["o/a/1 o/a/2"]),
        # A folder that both years happen to have is no student.
        ("n/work/a n/work/b", "o/work/b o/work/c", None, ["", "o/work/b"]),
        ("n/work/a n/work/b", "o/work/c o/work/d", None, ["", ""]),
        ("n/work/a", "o/work/a o/work/b", None, ["o/work/a"]),
        ("n/e\u0301/1 n/b/1", "o/É/1 o/c/1", None, ["o/É/1", ""]),
        ("n/a_3 n/note", "n/a_3 n/a_1 n/b_1 n/memo", "^([^_]+)_", ["n/a_1", ""]),
        ("n/s12/x", "o/s12-y o/s13-y", r"s\d+", ["o/s12-y"]),
        # Only one student has earlier work.
        ("n/ann/essay n/bo/essay", "o/ann/hamlet", None, ["o/ann/hamlet", ""]),
        ("n/ann/lear n/bo/lear", "o/ann/term1/x", None, ["o/ann/term1/x", ""]),
        ("n/ann n/bo", "o/ann/1 o/ann/2", None, ["o/ann/1 o/ann/2", ""]),
        # Terms, on one side or both.
        ("n/ann n/bo", "o/term1/ann o/term2/ann", None, ["o/term1/ann o/term2/ann", ""]),
        ("n/ann/1 n/bo/1", "o/term1/ann o/term1/bo", None, ["o/term1/ann", "o/term1/bo"]),
        ("n/ann n/bo", "o/lent/ann o/trinity/bo", None, ["o/lent/ann", "o/trinity/bo"]),
        # A folder for each student, and titles for names.
        ("n/ann/lear n/bo/rome", "o/ann/x o/bo/y", None, ["o/ann/x", "o/bo/y"]),
        ("n/ann/lear n/bo/rome", "o/ann/rome o/bo/lear", None, ["o/ann/rome", "o/bo/lear"]),
        ("n/ann/lear n/bo/rome", "o/cy/lear", None, ["", ""]),
        ("n/ann/lear", "o/cy/lear o/di/x", None, [""]),
        ("n/ann/essay", "o/cy/essay", None, [""]),
        ("n/essay n/bo", "o/essay", None, ["", ""]),
        # Several files of one student.
        ("n/ann/1 n/ann/2 n/bo/3", "o/ann/4", None, ["o/ann/4", ""]),
        ("n/ann/lear n/ann/rome n/bo/essay", "o/ann/x o/bo/y", None, ["o/ann/x", "o/bo/y"]),
        ("n/ann.docx n/ann.pdf n/bo.pdf", "o/ann.txt", None, ["o/ann.txt", ""]),
        ("n/ann/rome_1 n/bo/lear_1", "o/bo/rome_0", "^([^_]+)_", ["", ""]),
        # Sections.
        ("n/groupA/ann", "o/groupA/bo o/groupB/cy", None, [""]),
        ("n/3b/ann n/3c/di", "o/3b/bo o/3c/cy", None, ["", ""]),
        ("n/red/ann", "o/red/bo o/red/cy", None, [""]),
        ("n/red/ann n/red/bo n/tan/cy", "o/red/ann o/tan/di", None, ["o/red/ann", "", ""]),
        ("n/red/ann n/tan/cy", "o/red/ann o/red/bo o/tan/di", None, ["o/red/ann", ""]),
        ("n/red/ann/1 n/tan/cy/1", "o/red/bo/1 o/tan/cy/1", None, ["", "o/tan/cy/1"]),
        ("n/ann", "n/bo n/cy", None, [""]),
        # Namesakes.
        ("n/red/ann n/tan/ann", "o/red/ann o/tan/ann o/tan/bo", None, ["o/red/ann", "o/tan/ann"]),
        ("n/groupA/ann n/groupB/ann", "o/ann", None, ["", ""]),
        ("n/groupA/ann n/groupB/bo", "o/groupB/ann", None, ["", ""]),
        ("n/ann n/bo", "o/groupA/ann o/groupB/ann", None, ["", ""]),
        ("n/ann_lee n/ann_roy", "o/ann_lee", "^([^_]+)_", [""]),
        ("n/essay_ann", "o/essay_bo", "^([^_]+)_", [""]),
    ],
)
def test_matching(new, old, pattern, expected):
    files = [[InputFile(name, name) for name in names.split()] for names in (new, old)]
    students = find_students(*files, pattern and re.compile(pattern)).students
    assert [" ".join(file.name for file in student.earlier) for student in students] == expected


@pytest.mark.parametrize("sections", [("groupA", "groupB"), ("smith", "jones"), ("1", "2")])
def test_nobody_in_a_section_is_compared_with_another(sections):
    names = [f"{sections[n // 2]}/{name}.docx" for n, name in enumerate(["ann", "bo", "cy", "di"])]
    for submitted, kept in product(product([0, 1], repeat=4), repeat=2):
        # With one submission in each folder, nothing but its name shows it to be a section.
        if sections[0] == "smith" and sum(submitted) < 3:
            continue
        new = [InputFile(f"n/{name}", f"n/{name}") for name in compress(names, submitted)]
        old = [InputFile(f"o/{name}", f"o/{name}") for name in compress(names, kept)]
        for file, student in zip(new, find_students(new, old).students, strict=True):
            assert student.earlier == tuple(own for own in old if own.name[1:] == file.name[1:])
