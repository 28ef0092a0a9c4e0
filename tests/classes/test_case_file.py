"""A student's page, and the case file that may be handed on."""

import re
from dataclasses import replace
from datetime import date
from hashlib import sha256

import pytest
from lxml import html

import diarize
from diarize.classes.report.pages import ClassPages, why
from diarize.classes.results import Finding, FlaggedPassage
from diarize.report import wording
from diarize.results import Evidence
from diarize.spans import Span
from tests.support.made_downloads import write_files
from tests.support.sample_class import ESSAYS, SAMPLE, SHARED, by_student, sample_report


def read(page):
    return " ".join(html.fromstring(page).body.text_content().split())


def teachers_page(report, student):
    return ClassPages(report).student(list(by_student(report)).index(student))


def with_only(submission, **changes):
    return replace(sample_report(), submissions=(replace(submission, **changes),))


def test_a_case_file_has_the_finding_the_text_the_checksums_and_the_versions():
    before, report = date.today(), sample_report()
    page = report.case_file("Student C")
    tree, text = html.fromstring(page), read(page)
    assert "Shares 124 words with another student." in text
    assert tree.xpath("string(//div[@class='text']//mark)") == SHARED
    assert before <= date.fromisoformat(tree.xpath("string(//time)")) <= date.today()
    files = sorted(SAMPLE.glob("*/*C.txt"), reverse=True)
    assert tree.xpath("//code/text()") == [sha256(f.read_bytes()).hexdigest() for f in files] != []
    assert f"diarize {diarize.__version__} with the models {report.model}" in text
    assert "What the tests can and cannot show" in text
    assert {link[1:] for link in tree.xpath("//@href | //@src")} <= set(tree.xpath("//@id"))
    assert str(SAMPLE) not in page


def test_no_case_file_names_a_classmate_or_has_their_words():
    students = by_student(sample_report())
    for student in students:
        page = sample_report().case_file(student)
        assert [name for name in students if name in page] == [student]
    only_theirs = set(ESSAYS["H"].split(". ")) - set(ESSAYS["C"].split(". "))
    text = read(sample_report().case_file("Student C"))
    assert [own for own in only_theirs if " ".join(own.split()) in text] == []


def test_names_are_left_out_of_every_finding_and_blacked_out_in_the_text_and_its_files(tmp_path):
    copy = f"{ESSAYS['C']}\n\nThanks to Zoë, and to OKAFOR, Will. I will go on."
    files = {
        "now/Ann Berg/copy of Zoe Quist.txt": copy,
        "now/Zoë Quist/lighthouse.txt": ESSAYS["H"],
        "now/Will Okafor/tides.txt": ESSAYS["A"],
        "earlier/Yusuf Demir/harbour.txt": ESSAYS["C"],
        "earlier/Will Okafor/ferry.txt": ESSAYS["B"],
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    report = diarize.check_class(tmp_path / "now", tmp_path / "earlier")
    ann = by_student(report)["Ann Berg"]
    alike = Finding("same writer", True, 0.001, others=("Will Okafor",), is_whole=True)
    ann = replace(
        ann,
        findings=(*ann.findings, replace(alike, summary="May share a writer with Will Okafor.")),
        properties={ann.files[0]: {"Comments by": "Dr Vos (1)"}},
    )
    report = replace(report, submissions=tuple((by_student(report) | {"Ann Berg": ann}).values()))
    page, teachers = report.case_file("Ann Berg"), teachers_page(report, "Ann Berg")
    for name in ("Zoë", "Zoe", "Quist", "Okafor", "OKAFOR", "Yusuf", "harbour.txt", "Dr Vos"):
        assert (name in teachers, name in page) == (True, False), name
    assert "Thanks to ███, and to ██████, ████. I will go on." in read(page)
    assert "another student's earlier work (no. 1)" in read(page)
    assert "another student (no. 2)" in read(page)


@pytest.mark.parametrize(
    "names",
    [
        ("bergann_11_901_{}", "quisttom_12_902_{}", "oneillzoe_13_903_{}"),
        ("Ann Berg/{}", "Tom Quist/{}", "Zoë O'Neill/{}"),
    ],
)
def test_a_name_is_blacked_out_however_its_words_are_divided(tmp_path, names):
    thanks = "Ann Berg thanks Tom, Mr Quist, tquist@x.example, tomquist22 and Zoë O’Neill."
    files = {
        "TomQuist.txt": f"{ESSAYS['C']}\n\n{thanks}",
        "a.txt": ESSAYS["H"],
        "b.txt": ESSAYS["A"],
    }
    pairs = zip(names, files.items(), strict=True)
    write_files(tmp_path, {name.format(file): text for name, (file, text) in pairs})
    report = diarize.check_class(tmp_path)
    page = report.case_file(min(by_student(report)))
    assert "Ann Berg thanks ███, Mr █████, ██████@x.example, ██████████ and ███ █’█████." in read(
        page
    )
    assert "quist" not in page.lower()
    assert read(page).count("█") == 41


def test_a_renamed_classmate_is_blacked_out_under_the_platforms_name_too():
    texts = {"Ann": f"{ESSAYS['A']} Thanks to Tom Quist.", "Pupil B": ESSAYS["B"]}
    report = diarize.check_class(texts)
    ann, other = by_student(report)["Ann"], by_student(report)["Pupil B"]
    other = replace(other, files=("class.zip/quisttom_12_902_essay.txt",))
    assert "Thanks to ███ █████." in read(
        replace(report, submissions=(ann, other)).case_file("Ann")
    )


def test_a_file_that_is_named_for_the_subject_blacks_out_nothing():
    texts = {name: f"{ESSAYS[name]} So says King Lear." for name in "AB"}
    report = diarize.check_class(texts | {"King Lear": f"{ESSAYS['D']} So says King Lear."})
    assert "So says King Lear." in read(report.case_file("A"))


def test_a_case_file_needs_a_student_and_the_texts():
    with pytest.raises(diarize.InputError, match="no student named 'Nobody'"):
        sample_report().case_file("Nobody")
    with pytest.raises(diarize.InputError, match="no texts"):
        diarize.ClassReport.from_dict(sample_report().to_dict()).case_file("Student C")


def test_the_students_page_leads_to_a_saved_case_file(tmp_path):
    sample_report().save(tmp_path)
    tree = html.fromstring((tmp_path / "Student-C.html").read_text(encoding="utf-8"))
    (link,) = tree.xpath("//a[starts-with(., 'Case file')]/@href")
    assert "with another student" in (tmp_path / link).read_text(encoding="utf-8")


def test_a_shared_passage_keeps_its_paragraphs_and_names_both_sides():
    paragraphs = ESSAYS["B"].strip().split("\n\n")[1:4]
    copy = "\n\n".join(["I begin my own way.", "And so I go on.", *paragraphs])
    tree = html.fromstring(
        teachers_page(diarize.check_class({"Ann": ESSAYS["B"], "Bo": copy}), "Bo")
    )
    here, there = tree.xpath("//div[@class='pair']/div")
    assert here.xpath("string(h4)").startswith("Bo, paragraphs 3-5: ")
    assert there.xpath("string(h4)") == "Ann, paragraphs 2-4"
    for side in here, there:
        assert [own.text_content()[:40] for own in side.xpath("p")] == [p[:40] for p in paragraphs]


def test_an_essay_that_is_flagged_whole_is_said_to_be():
    text = read(teachers_page(sample_report(), "Student J"))
    assert "The text is flagged as a whole, by language model" in text
    assert "No passage is flagged" not in text
    assert "Language: English." in text


def test_a_reader_sees_no_language_code():
    report = with_only(by_student(sample_report())["Student A"], language="zxx")
    for page in report.case_file("Student A"), teachers_page(report, "Student A"):
        assert "Language: not recognised." in read(page)


def test_each_passage_has_its_own_reasons_and_each_occurrence_is_marked():
    student = by_student(sample_report())["Student A"]
    commas = tuple(Span(n, n + 1) for n in range(600) if student.text[n] == ",")
    reason = Evidence("style", "commas", 50, 10, "many commas", len(commas), commas)
    passages = (
        FlaggedPassage((Span(0, 600),), "paragraph 1", (reason,)),
        FlaggedPassage((Span(900, 1000),), "paragraph 3"),
    )
    finding = Finding("own style", True, 0.01, (Span(0, 600), Span(900, 1000)), passages=passages)
    report = with_only(student, findings=(finding,), flagged=True, set_aside=())
    for page in report.case_file("Student A"), teachers_page(report, "Student A"):
        tree = html.fromstring(page)
        first, second = (own.text_content() for own in tree.xpath("//div[@class='passage']"))
        assert ("many commas" in first, wording.SMALL_THINGS in first) == (True, False)
        assert ("many commas" in second, wording.SMALL_THINGS in second) == (False, True)
        assert tree.xpath("//*[@data-reasons='1']/text()") == [","] * len(commas) != []


def test_a_file_name_that_many_students_use_is_not_blacked_out(tmp_path):
    files = {f"now/{name} Berg/essay.txt": ESSAYS[own] for own, name in (("A", "Ann"), ("B", "Bo"))}
    files |= {"now/Cy Vos/my essay.txt": ESSAYS["D"], "now/Di Lund/ferry.txt": ESSAYS["F"]}
    write_files(tmp_path, files | {"now/Ed Moe/copy of ferry.txt": ESSAYS["G"]})
    report = diarize.check_class(tmp_path / "now")
    common, rare = (read(report.case_file(student)) for student in ("Cy Vos", "Ed Moe"))
    assert ("my essay.txt" in common, "Black bars" in common) == (True, False)
    assert ("copy of █████.███" in rare, "Black bars" in rare) == (True, True)


def test_a_name_among_a_reasons_examples_is_blacked_out():
    texts = {"Ann": f"{ESSAYS['A']} Thanks to Jo Harkness.", "Jo Harkness": ESSAYS["B"]}
    report = diarize.check_class(texts | {"Constance Vos": ESSAYS["D"]})
    ann, *others = sorted(report.submissions, key=lambda own: own.student)
    reason = Evidence("style", "nouns", 9, 1, "nouns ('harkness', 'kindness', 'constance'): 9")
    passages = (FlaggedPassage((Span(0, 600),), "paragraph 1", (reason,)),)
    findings = (
        Finding("own style", True, 0.01, (Span(0, 600),), passages=passages),
        Finding("same writer", True, 0.01, (), ("Constance Vos",), (reason,), is_whole=True),
    )
    ann = replace(ann, findings=findings, flagged=True)
    text = read(replace(report, submissions=(ann, *others)).case_file("Ann"))
    assert text.count("nouns ('████████', 'kindness', '█████████'): 9") == 2


def test_earlier_work_under_the_students_own_name_is_not_called_anothers(tmp_path):
    folder = "{}/Ann Berg_{}_assignsubmission_file/essay.txt".format
    files = {folder("now", 11): ESSAYS["C"], folder("now", 12): ESSAYS["A"]}
    write_files(tmp_path, files | {folder("then", 7): ESSAYS["H"], folder("then", 8): ESSAYS["B"]})
    text = read(diarize.check_class(tmp_path / "now", tmp_path / "then").case_file("Ann Berg (11)"))
    assert "124 words with earlier work that is either this student's own or a namesake's" in text
    assert "another student's earlier work" not in text


@pytest.mark.parametrize(
    ("theirs", "marked"),
    [("“Every lamp must burn until dawn”", 130), ("“Keep your wicks dry”", 124)],
)
def test_the_marked_words_of_a_shared_passage_are_in_both_texts_and_add_up(theirs, marked):
    opening, ours = SHARED.partition(". ")[0], "“Every lamp must burn until dawn”"
    texts = {
        name: ESSAYS[name].replace(opening, f"{opening} {quoted}")
        for name, quoted in (("C", ours), ("H", theirs))
    }
    report = diarize.check_class(texts)
    for page in report.case_file("C"), teachers_page(report, "C"):
        for side in html.fromstring(page).xpath("//div[@class='pair']/div"):
            words = re.findall(r"[\w'’]+", " ".join(side.xpath(".//mark/text()")))
            assert len(words) == marked
        assert "Shares 124 words" in read(page)
        assert ("130 words are marked. 6 of them are not counted" in read(page)) == (marked > 124)


@pytest.mark.parametrize(
    ("sides", "said"),
    [
        (["here"], " The shared wording reads more like this essay."),
        (["there", None], " Some of the shared wording reads more like the other text."),
        (["here", "there"], ""),
        ([None], ""),
    ],
)
def test_the_class_page_says_which_side_a_shared_passage_fits(sides, said):
    student = by_student(sample_report())["Student C"]
    shared = tuple(replace(student.shared[0], fits=side) for side in sides)
    only = tuple(own for own in student.findings if own.test == "shared wording")
    row = replace(student, shared=shared, findings=only)
    assert why(row) == f"Shares 124 words with Student H.{said}"


def test_a_reason_that_two_tests_share_is_listed_once():
    spans = (Span(0, 600),)
    reason = Evidence("language model", "sentences", 90, 10, "model-like ones", 1, spans)
    passages = (FlaggedPassage(spans, "paragraph 1", (reason,)),)
    findings = (
        *(
            Finding(t, True, 0.01, spans, passages=passages)
            for t in ("own style", "language model")
        ),
        Finding("earlier work", True, 0.01, is_whole=True),
    )
    report = with_only(by_student(sample_report())["Student A"], findings=findings, flagged=True)
    for page in report.case_file("Student A"), teachers_page(report, "Student A"):
        assert html.fromstring(page).xpath("//li[@data-number]/ancestor::section/@id") == [
            "language-model"
        ]
        assert "Flagged by own style, language model and earlier work." in read(page)
