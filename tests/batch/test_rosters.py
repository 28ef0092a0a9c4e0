"""Rosters of files whose names alone would mislead."""

import os
import re

import pytest

from diarize.classes.inputs import read_roster
from tests.support.made_downloads import essay, random_class, revised, write_files, write_zip


def students(folder, files, pattern=None):
    """`files` are texts by name, or names that get an essay each."""
    texts = files if isinstance(files, dict) else {name: essay(name) for name in files}
    write_files(folder, texts)
    return read_roster(folder, pattern=pattern and re.compile(pattern)).students


def sizes(found):
    return {own.name: (len(own.files), len(own.superseded)) for own in found}


@pytest.mark.parametrize("seed", range(80))
def test_each_file_of_a_made_up_class_goes_to_its_student_once(tmp_path, seed):
    expected = [
        sorted((name, fate == "replaced") for name, fate in own.items())
        for own in random_class(seed, tmp_path)
    ]
    found = [
        sorted((file.name, bool(file.replaced_by)) for file in own.files + own.superseded)
        for own in read_roster(tmp_path).students
    ]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    "names",
    [
        [f"HIST_101_55501{n:02}_essay.txt" for n in range(12)],
        [f"hist_101_55501{n:02}_essay.txt" for n in range(2)],
        [f"hist_10{n % 4}_55501{n:02}_essay.txt" for n in range(12)],
        [f"{course}_2026_55{n}_work.txt" for course in ("bio", "art") for n in range(5)],
        [f"HIST_101_upload_2026-02-0{n}-10-07-30_essay.txt" for n in range(1, 9)],
        [f"{own}_55{n}_essay.txt" for own in ("bio_11", "art_12", "law_13") for n in range(3)],
        [f"HIST_101_upload_2026-02-0{n}-10-07-30.txt" for n in range(1, 9)],
        [f"{day}/{n}.txt" for day in ("Monday", "Friday") for n in (1, 2)],
        ["Monday/1.txt", "Monday/2.txt", "Friday/1.txt"],
        [f"{teacher}/essay{n}.txt" for teacher in ("Smith", "Vos") for n in (1, 2, 3)],
        [f"{room}/{n}.txt" for room in ("Red", "Tan", "Blue", "Gold") for n in (1, 2, 3)],
        [f"Summer/{name}.txt" for name in ("ann", "bo")] + ["Winter/cy.txt", "Winter/di.txt"],
        [f"{n}/essay.txt" for n in ("Ed", "Flo", "Gus")] + [f"extra/{n}y.txt" for n in "CJK"],
        ["red/Ann.txt", "tan/Ann.txt", "Ann (2).txt"],
        ["A/Anna.txt", "A/Mark.txt", "B/Bob.txt", "B/Abe.txt"],
    ],
)
def test_different_students_essays_are_never_one_submission(tmp_path, names):
    assert list(sizes(students(tmp_path, names)).values()) == [(1, 0)] * len(names)


@pytest.mark.parametrize(
    "names",
    [
        ["Monday/1.txt", "Friday/1.txt"],
        ["essay.txt", "essay (1).txt"],
        ["group A/Ann.txt", "group B/Ann.txt"],
        [f"Ann_{n}_assignsubmission_file/essay.txt" for n in (1, 2)],
        [f"Anne-{name}_{len(name)}_assignsubmission_file/a.txt" for name in ("Marie", "Sophie")],
    ],
)
def test_two_students_with_one_essay_stay_two(tmp_path, names):
    assert len(students(tmp_path, dict.fromkeys(names, essay(0)))) == 2


def test_two_moodle_groups_with_one_essay_stay_two(tmp_path):
    members = ["Team-1-Ann", "Team-1-Bo-Yu Li", "Team-2-Cy", "Team-2-Di"]
    files = {f"{own}_{n}_assignsubmission_file_/a.txt": essay(0) for n, own in enumerate(members)}
    assert sizes(students(tmp_path, files)) == {"Team-1": (2, 0), "Team-2": (2, 0)}


@pytest.mark.parametrize(
    ("names", "pattern", "expected"),
    [
        ([f"HIST_101_555010{n}_essay.txt" for n in (1, 2)], r"_(\d{7})_", "5550101 5550102"),
        (["ann_11_101_a.txt", "bo_12_102_a.txt"], r"_(\d+)_", "11 12"),
        (["ann_1.txt", "ann_2.txt", "bo_1.txt"], "^([^_]+)_", "ann bo"),
        (["x/s1.txt", "x/s1 more.txt", "y/s2.txt", "y/s3.txt"], r"s\d", "s1 s2 s3"),
        ([f"A_{n}_assignsubmission_file/s10{n}.txt" for n in (1, 2)], r"s\d+", "s101 s102"),
        # This pattern is for the earlier work, and finds the title here.
        ([f"Lear_{own}_attempt_2026-02-09-10-07-30_a.txt" for own in "xy"], "^([^_]+)_", "x y"),
    ],
)
def test_a_pattern_names_the_students(tmp_path, names, pattern, expected):
    assert list(sizes(students(tmp_path, names, pattern))) == expected.split()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ann.txt", "Ann (1).txt"),
        ("Ann.txt", "late/Ann.txt"),
        ("Lear/Ann - Lear.txt", "Lear/Ann - Lear(1).txt"),
        ("Ann/essay.txt", "Ann/essay (2).txt"),
        ("a/Ann_1_assignsubmission_file/x.txt", "b/Ann_1_assignsubmission_file/x.txt"),
    ],
)
def test_a_revised_file_replaces_the_first(tmp_path, old, new):
    write_files(tmp_path, {old: essay(0)})
    os.utime(tmp_path / old, (1e9, 1e9))
    ann, _ = students(tmp_path, {new: revised(essay(0)), old.replace("Ann", "Bo"): essay(1)})
    assert [file.name for file in ann.files + ann.superseded] == [
        str(tmp_path / name) for name in (new, old)
    ]
    assert new.endswith(ann.superseded[0].replaced_by)


@pytest.mark.parametrize("second", ["Ann late", "Ann 2", "Ann-1", "Copy of Ann", "Ann_essay"])
def test_a_version_under_a_longer_name_is_no_second_student(tmp_path, second):
    files = {"Ann.txt": essay(0), f"{second}.txt": revised(essay(0)), "Bo.txt": essay(1)}
    assert sizes(students(tmp_path, files)) == {"Ann": (2, 0), "Bo": (1, 0)}


@pytest.mark.parametrize(
    "seeds",
    [
        {"Lear": 0, "Lear 2": 1, "Lear 3": 0},
        {"Lear": 0, "Lear (1)": 1, "Lear (2)": 0},
        {"Ann": 0, "Ann Page": 0},
        {"Pupil 1": 0, "Pupil 2": 0},
    ],
)
def test_a_copy_under_a_like_name_is_a_second_student(tmp_path, seeds):
    files = {f"{name}.txt": essay(seed) for name, seed in seeds.items()}
    assert sizes(students(tmp_path, files)) == dict.fromkeys(seeds, (1, 0))


def test_a_note_of_the_same_name_does_not_part_two_versions(tmp_path):
    files = {"Ann.txt": essay(0), "Ann (1).txt": revised(essay(0)), "Ann (2).txt": essay(1, 12)}
    assert sizes(students(tmp_path, files)) == {"Ann": (1, 1), "Ann (2)": (1, 0)}


@pytest.mark.parametrize("second", ["March final.zip", "April.zip"])
def test_renamed_downloads_of_a_small_class_are_no_students(tmp_path, second):
    files = {f"{name}.txt": essay(name) for name in ("Ann", "Bo", "Cy")}
    write_zip(tmp_path / "March.zip", files)
    write_zip(tmp_path / second, files | {"Bo.txt": revised(essay("Bo"))})
    assert sizes(read_roster(tmp_path).students) == dict.fromkeys(("Ann", "Bo", "Cy"), (2, 0))


def test_numbered_drafts_are_no_section(tmp_path):
    files = {f"{name}/essay{n}.txt": essay(name) for name in ("Ann", "Bo") for n in (1, 2, 3)}
    assert sizes(students(tmp_path, files)) == {"Ann": (3, 0), "Bo": (3, 0)}


def test_versions_in_no_known_order_both_count(tmp_path):
    files = {"Ann draft.txt": essay(0), "Ann_v2.txt": revised(essay(0)), "Bo.txt": essay(1)}
    assert list(sizes(students(tmp_path, files)).values()) == [(2, 0), (1, 0)]


@pytest.mark.parametrize("second", ["c (1).zip", "c(2).zip", "c-2.zip"])
@pytest.mark.parametrize("names", [("Ann", "Bo", "Cy"), ("1", "2", "3")])
def test_a_second_download_replaces_even_a_rewritten_essay(tmp_path, second, names):
    files = {f"{name}.txt": essay(name) for name in names}
    write_zip(tmp_path / "c.zip", files)
    write_zip(tmp_path / second, files | {f"{names[0]}.txt": essay("new")})
    found = read_roster(tmp_path).students
    assert sizes(found) == dict.fromkeys(names, (1, 1))
    assert found[0].files[0].read() == essay("new")


@pytest.mark.parametrize("start", ["", "Candidate ", "DSC_000"])
def test_two_sections_whose_zips_have_one_name_are_not_one_class(tmp_path, start):
    for name in ("c.zip", "c (1).zip"):
        write_zip(tmp_path / name, {f"{start}{n}.txt": essay(f"{name}{n}") for n in (1, 2)})
    assert len(read_roster(tmp_path).students) == 4


@pytest.mark.parametrize(
    ("name", "words", "expected"),
    [
        ("other.txt", 96, (1, 1)),
        ("sorry.txt", 12, (2, 0)),
        ("lear.txt", 12, (2, 0)),
        ("part 2.txt", 96, (2, 0)),
    ],
)
def test_a_later_attempt_with_only_a_note_or_a_part_replaces_no_essay(
    tmp_path, name, words, expected
):
    files = {
        "1-2 - Ann - 28 februari 2026 2305 - lear.txt": essay(0),
        f"1-2 - Ann - 1 maart 2026 0905 - {name}": essay(1, words),
    }
    (ann,) = students(tmp_path, files)
    assert sizes([ann]) == {"Ann": expected}
    assert ann.files[0].name.endswith(f"0905 - {name}")


def test_teams_without_its_top_folder_counts_the_last_of_many_versions(tmp_path):
    names = [f"{name}/Lear/Version {n}/a.txt" for name in ("Ann", "Bo") for n in (1, 2, 3, 10)]
    found = students(tmp_path, names)
    assert sizes(found) == {"Ann": (1, 3), "Bo": (1, 3)}
    assert "Version 10" in found[0].files[0].name


def test_a_receipt_with_full_width_marks_is_no_essay(tmp_path):
    start = "作文_s_1_尝试_2026-02-09-10-07-30"
    files = {f"{start}_a.txt": essay(0), f"{start}.txt": "姓名：王（s_1）\n\n文件：\n a.txt"}
    assert sizes(students(tmp_path, files)) == {"s_1": (1, 0)}


def test_work_under_a_hidden_name_is_not_lost(tmp_path):
    names = [". Dewi_1_assignsubmission_file/a.txt", "Bo_2_assignsubmission_file/.a.txt"]
    found = students(tmp_path, [*names, ".Cy.docx", ".Di.pdf.icloud", "._Cy.docx", ".notes.txt"])
    assert sorted(sizes(found)) == [". Dewi", ".Cy", "Bo", "Di"]


def test_summer_is_matched_with_her_own_earlier_work_and_not_with_a_terms(tmp_path):
    now = write_files(tmp_path / "now", {f"{n}/essay.txt": essay(n) for n in ("Summer", "Ann")})
    own = write_files(tmp_path / "own", {f"{n}/old.txt": essay(1) for n in ("Summer", "Ann")})
    terms = write_files(tmp_path / "terms", {"Summer/Bo.txt": essay(2), "Winter/Cy.txt": essay(3)})
    assert [len(one.earlier) for one in read_roster(now, own).students] == [1, 1]
    assert [len(one.earlier) for one in read_roster(now, terms).students] == [0, 0]
