import numpy as np
import pytest

from diarize.text.document import prepare
from diarize.writers import Classmates, load_model, verify
from tests.support.crossdoc_samples import BEES, ESSAYS

SUBMITTED = ["allotments", "markets", "cycling", "flooding", "park", "railways"]


def prose(text):
    return prepare(text, language="en").prose


def class_of(texts):
    return Classmates([prose(text) for text in texts], "en", load_model())


@pytest.fixture(scope="module")
def classmates():
    return class_of([*(ESSAYS[name] for name in SUBMITTED), "I ran out of time."])


def test_each_student_gets_the_answer_of_verify_with_the_classmates_as_background(classmates):
    earlier = {0: [BEES], 2: [ESSAYS["libraries"], ESSAYS["skating"]], 6: []}
    results = classmates.verify([[*map(prose, earlier.get(n, ()))] for n in range(7)])
    texts = [ESSAYS[name] for name in SUBMITTED]
    for student in (0, 2):
        others = texts[:student] + texts[student + 1 :]
        alone = verify(texts[student], earlier[student], background=others, language="en")
        assert results[student].probability == pytest.approx(alone.probability, abs=1e-3)
        assert (results[student].verdict, results[student].background_texts) == (alone.verdict, 5)
    assert results[0].probability > 0.5 > results[2].probability
    assert "0 usable words" in results[1].notes[0]
    assert "5 words to judge" in results[6].notes[0]


def test_a_student_without_classmates_is_verified_alone():
    (result,) = class_of([ESSAYS["allotments"]]).verify([[prose(BEES)]])
    assert result.probability == pytest.approx(verify(ESSAYS["allotments"], [BEES]).probability)


def test_earlier_work_that_two_students_hold_is_neither_students(classmates):
    results = classmates.verify([[prose(BEES)], [prose(BEES)], *[[]] * 5])
    assert [result.probability for result in results] == [None] * 7
    assert "left out as copies" in results[0].notes[1]


def test_the_two_submissions_by_one_hand_have_the_highest_ratio(classmates):
    ratios = classmates.log_ratios
    np.testing.assert_array_equal(ratios, ratios.T)
    assert divmod(np.nanargmax(ratios), 7) == (1, 5)
    assert np.isnan(ratios[6]).all()
    assert classmates.evidence(1, 5)[0].kind == "style"


def test_copies_have_no_ratio():
    ratios = class_of([ESSAYS["park"], ESSAYS["park"], BEES]).log_ratios
    assert np.isnan(ratios[0]).tolist() == [True, True, False]


def test_a_pasted_question_moves_no_ratio():
    question = "Describe one thing that the town should keep or change, and give your reasons."
    texts = [ESSAYS[name] for name in SUBMITTED]
    asked = [f"{question}\n\n{text}" for text in texts[:3]] + texts[3:]
    np.testing.assert_allclose(class_of(asked).log_ratios, class_of(texts).log_ratios, atol=1e-3)
