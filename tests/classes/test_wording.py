"""The assignment's wording and shared passages."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from diarize.batch.word_runs import Words
from diarize.classes.reference import load_reference
from diarize.classes.tests.shared_wording import sharing
from diarize.classes.wording.alignment import align, matched_words
from diarize.classes.wording.index import candidate_pairs
from diarize.classes.wording.sharing import NamedText, find_overlaps
from diarize.text.document import prepare
from tests.support.sample_class import ESSAYS, PROMPT, SHARED


def filler(student, words=120):
    """Text that shares no word with another student's."""
    return " ".join(f"s{student}w{n}{'.' * (n % 12 == 11)}" for n in range(words))


def examine(texts):
    """The assignment, and for each text the passages that flag it."""
    named = [
        NamedText(str(n), "submission", text, prepare(text, language="en").set_aside, n)
        for n, text in enumerate(texts)
    ]
    assignment, overlaps = find_overlaps(named, [], lambda *_: None)
    return assignment, [sharing(own, 0.05, load_reference()).passages for own in overlaps]


def with_passage(passage, holders, size):
    return [f"{filler(n)}\n\n{passage * (n < holders)}" for n in range(size)]


@pytest.mark.parametrize(("holders", "size"), [(4, 12), (10, 30), (4, 4)])
def test_what_a_third_has_and_four_at_least_is_the_assignments(holders, size):
    assert examine(with_passage(SHARED, holders, size)) == ([SHARED], [()] * size)


@pytest.mark.parametrize(("holders", "size"), [(2, 2), (3, 3), (4, 13), (9, 30)])
def test_what_fewer_have_is_shared_and_everyone_is_named(holders, size):
    assignment, passages = examine(with_passage(SHARED, holders, size))
    assert assignment == []
    for student, own in enumerate(passages):
        expected = set(range(holders)) - {student} if student < holders else set()
        assert {int(passage.other) for passage in own} == expected


def test_four_copies_of_one_essay_are_not_the_assignment():
    assignment, passages = examine([ESSAYS["B"]] * 4 + [ESSAYS["G"]])
    assert (assignment, list(map(bool, passages))) == ([], [True] * 4 + [False])


def test_a_copy_beside_the_assignment_is_still_found():
    texts = [f"{PROMPT}\n\n{text}" for text in with_passage(SHARED, 2, 6)]
    assignment, ((passage,), *_) = examine(texts)
    assert assignment == [PROMPT]
    assert texts[0][slice(*passage.span)] == SHARED.rstrip(".")


def test_a_reworded_copy_is_aligned_on_both_sides():
    words = SHARED.split()
    reworded = " ".join("truly so" if n % 6 == 5 else word for n, word in enumerate(words))
    texts = [f"{filler(0)} {SHARED}", f"{reworded} {filler(1)}"]
    _, ((passage,), (mirrored,)) = examine(texts)
    assert passage.words == mirrored.words > 0.8 * len(words)
    assert (passage.pieces, passage.other_pieces) == (mirrored.other_pieces, mirrored.pieces)
    for here, there in zip(passage.pieces, passage.other_pieces, strict=True):
        assert texts[0][slice(*here)] == texts[1][slice(*there)]


def test_case_typography_and_look_alike_letters_hide_nothing():
    disguised = SHARED.replace("o", "\u043e", 20).replace(" ", "\u00a0").replace("The", "THE")
    _, ((passage,), _) = examine([f"{filler(0)} {SHARED}", f"{disguised} {filler(1)}"])
    assert passage.words == len(SHARED.split())


def test_quotations_and_references_do_not_count():
    references = "References\n\n" + "\n\n".join(
        f"Author{letter}, A. (200{n}). A long study of sleep in schools. London: Some Press."
        for n, letter in enumerate("abcdefgh")
    )
    texts = [f'{ESSAYS[own]}\nOne parent wrote, "{SHARED}"\n\n{references}' for own in "BG"]
    assert examine(texts) == ([], [(), ()])


def test_a_repeated_text_is_matched_once():
    words = Words.of("one two three four five " * 400)
    assert sum(map(matched_words, align(words, words))) == 2000


def test_the_pairs_grow_with_the_texts_and_never_join_one_students_files():
    words = Words.of(SHARED)
    pairs = set(candidate_pairs([words] * 200, [n // 2 for n in range(200)]))
    assert {text for pair in pairs for text in pair} == set(range(200))
    assert len(pairs) <= 12 * 200
    assert all(first // 2 != second // 2 for first, second in pairs)


PIECES = st.sampled_from(["Yes.", PROMPT, SHARED, f'He said, "{SHARED}"', "好的。", filler(0, 30)])


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.lists(PIECES, min_size=1, max_size=3).map("\n\n".join), min_size=1, max_size=12))
@example([*with_passage(PROMPT, 4, 4), "Too short."])
def test_any_mix_of_texts_gives_passages_that_both_sides_have(texts):
    _, passages = examine(texts)
    for student, own in enumerate(passages):
        for passage in own:
            other = int(passage.other)
            assert str(student) in {mirrored.other for mirrored in passages[other]}
            here, there = passage.pieces[0].start, passage.other_pieces[0].start
            assert texts[student][here].lower() == texts[other][there].lower()


def test_texts_without_a_run_of_words_have_no_overlap():
    assert examine(["Yes.", "No."]) == ([], [(), ()])
