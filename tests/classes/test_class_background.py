"""Essays are judged against their classmates."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import diarize
from diarize.classes.comparison import compare_class, prepare_essay
from diarize.classes.essays import Essay, WholeClass
from diarize.classes.reference import load_reference
from diarize.classes.tests import language_model, own_style, same_writer
from diarize.features.table import Table
from diarize.writers import load_model
from tests.support import made_writers as made
from tests.support.sample_class import by_student, finding


def flagged(report, test):
    found = ((own.student, finding(own, test)) for own in report.submissions)
    return sorted(student for student, own in found if own and own.flagged)


def check(parts, earlier=None, **options):
    texts = {str(student): made.joined(own) for student, own in enumerate(parts)}
    return diarize.check_class(texts, earlier, language="en", **options)


def test_a_section_that_every_essay_has_is_the_assignments():
    parts = [made.paragraphs(student, "results", 8) for student in range(12)]
    for student, own in enumerate(parts):
        own[1:4] = made.paragraphs("the manual", "method", 3, seed=student)
    alone = [diarize.find_intrusions(made.joined(own), language="en").verdict for own in parts]
    assert alone.count("suspicious") > 6
    assert flagged(check(parts), "own style") == []


def test_the_class_shows_an_outsiders_passage_that_the_essay_alone_does_not():
    parts = [made.paragraphs(student, "one", 10) for student in range(20)]
    parts[0][3:6] = foreign = made.paragraphs("outsider", "one", 3)
    report = check(parts)
    assert flagged(report, "own style") == ["0"]
    student = by_student(report)["0"]
    assert diarize.find_intrusions(student.text, language="en").verdict == "consistent"
    marked = " ".join(student.text[slice(*span)] for span in finding(student, "own style").spans)
    assert marked.split() == made.joined(foreign).split()


@pytest.mark.parametrize("preset", ["prose", "open"])
def test_a_ghostwriters_three_students_are_flagged_and_named_to_each_other(preset):
    writers = ["ghost"] * 3 + [*range(3, 14)]
    parts = [made.paragraphs(writer, "now", 3, seed) for seed, writer in enumerate(writers)]
    earlier = {str(n): [made.joined(made.paragraphs(n, "before", 3))] for n in range(14)}
    report = check(parts, earlier, preset=preset)
    assert flagged(report, "same writer") == ["0", "1", "2"]
    assert {"0"} <= set(flagged(report, "earlier work")) <= {"0", "1", "2"}
    assert sorted(finding(by_student(report)["0"], "same writer").others) == ["1", "2"]


@pytest.mark.parametrize("few", [2, 3, 4])
def test_a_few_who_chose_one_question_are_not_linked_and_one_writers_essays_are(few):
    questions = ["rare"] * few + ["usual"] * 14 + ["other"] * (10 - few)
    # By chance, the made-up writer 20 has the habits of 11.
    students = enumerate(zip([*range(20), 22, 21, 21, 21], questions, strict=True))
    report = check([made.paragraphs(*own, seed=n) for n, own in students])
    assert flagged(report, "same writer") == ["21", "22", "23"]


@pytest.mark.parametrize(("score", "are_linked"), [(0.01, True), (0.98, False)])
def test_a_few_essays_by_a_language_model_are_not_taken_for_one_writers(score, are_linked):
    essays, options = [], {"language": "en", "false_alarm_rate": 0.05}
    for n, writer in enumerate(["one"] * 3 + [*range(3, 20)]):
        text = made.joined(made.paragraphs(writer, "now", 8, seed=n))
        found = diarize.find_intrusions(text, language="en")
        scores = np.full(len(found.sentences), score if writer == "one" else 0.01)
        essays.append(Essay(str(n), replace(found, model_scores=scores), 480, text=text))
    model, reference = load_model("prose"), load_reference()
    prepared = [prepare_essay(essay, options, model.network) for essay in essays]
    generated = language_model.model_like(essays, reference)
    groups = compare_class(essays, prepared, options, model, lambda *_: None, generated)
    results = same_writer.TEST.run(WholeClass(essays, groups, 0.05, reference))
    assert [own.finding("", 0.003).flagged for own in results] == [are_linked] * 3 + [False] * 17


def test_a_passage_stands_out_less_in_a_class_whose_passages_vary_more():
    def statistic(width):
        scores = [4.0, *np.linspace(-width, width, 29)]
        return own_style.statistics(Table.of({"score": scores}, 30), {"score": 1.0})[0]

    assert statistic(0.4) > statistic(0.8) > statistic(2.4)


def test_a_class_starts_its_worker_before_it_loads_a_model():
    code = "import sys, diarize.classes.running; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "diarize.models.model"} & set(loaded)
