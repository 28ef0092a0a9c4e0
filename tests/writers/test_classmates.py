import numpy as np

from diarize.text.document import prepare
from diarize.writers import Classmates, load_model, usable_earlier
from tests.support import made_writers as made
from tests.support.crossdoc_samples import BEES, ESSAYS

SUBMITTED = ["allotments", "markets", "cycling", "flooding", "park", "railways"]


def prose(text):
    return prepare(text, language="en").prose


def class_of(texts):
    texts = [prose(text) if isinstance(text, str) else text for text in texts]
    return Classmates(texts, "en", load_model().network)


def test_the_two_submissions_by_one_hand_have_the_highest_link():
    links = class_of([*(ESSAYS[name] for name in SUBMITTED), "I ran out of time."]).links()
    np.testing.assert_array_equal(links, links.T)
    assert divmod(np.nanargmax(links), 7) == (1, 5)
    assert np.isnan(links[6]).all()


def test_copies_and_unlinked_pairs_have_no_link():
    texts = [ESSAYS["park"], *(ESSAYS[name] for name in SUBMITTED)]
    links = class_of(texts).links([(2, 0)])
    assert np.flatnonzero(np.isnan(links[0])).tolist() == [0, 2, 5]


def test_four_essays_have_no_links():
    assert np.isnan(class_of([ESSAYS[name] for name in SUBMITTED[:4]]).links()).all()


def test_neither_a_pasted_question_nor_the_order_moves_a_link():
    question = "Describe one thing that the town should keep or change, and give your reasons."
    texts = [ESSAYS[name] for name in SUBMITTED]
    asked = [f"{question}\n\n{text}" for text in texts[:3]] + texts[3:]
    turned = class_of(asked[::-1]).links()[::-1, ::-1]
    np.testing.assert_allclose(turned, class_of(texts).links(), atol=1e-3)


def test_only_an_essay_by_someone_else_falls_short_of_the_classs_matches():
    classmates = class_of([made.prose(writer, "now") for writer in ["ghost", *range(1, 12)]])
    earlier = [[made.prose(writer, "before")] for writer in range(11)] + [[]]
    matches = classmates.matches(earlier)
    assert sorted(matches) == list(range(11))
    assert [n for n, own in matches.items() if own.score < own.expected / 2] == [0]
    assert classmates.matches(earlier[:4] + [[]] * 8) == {}


def test_earlier_work_that_two_students_hold_is_neither_students():
    submissions = [prose(ESSAYS[name]) for name in SUBMITTED[:3]]
    usable, left_out = usable_earlier(submissions, [[prose(BEES)], [prose(BEES)], []])
    assert (usable, left_out) == ([[], [], []], [1, 1, 0])


def test_the_spread_is_wider_where_much_earlier_work_is_unlike_its_essay():
    classmates = class_of([made.prose(writer, "now") for writer in range(12)])
    own = [[made.prose(writer, "before")] for writer in range(12)]
    others = [[made.prose(f"other {writer}", "before")] for writer in range(4)]
    assert classmates.matches(own)[11].spread == 1
    assert classmates.matches(others + own[4:])[11].spread > 1.2
