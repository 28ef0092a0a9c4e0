"""The assignment's wording and shared passages."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from diarize.classes.reference import load_reference
from diarize.classes.tests.shared_wording import sharing
from diarize.classes.wording.alignment import align, candidate_pairs, matched_words
from diarize.classes.wording.sharing import NamedText, find_overlaps
from diarize.spans import SetAside
from diarize.text.document import prepare
from diarize.text.word_runs import Words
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


LONG = "\n\n".join(ESSAYS[own].split("\n\n")[n] for own in "BG" for n in (1, 2, 3))
COVER = (
    "Faculty of Arts cover sheet for all written work. Student number: {0}\n\nWork that comes in "
    "after noon on the due date loses five marks for each day, unless the office has agreed to an "
    "extension beforehand. Keep a copy of everything that you hand in. Marked work can be picked "
    "up from the office on the second floor until the end of the following term."
)
QUESTIONS = (
    "Why did the town first set the start of the school day at eight, and who took part in that "
    "decision? What has changed since then for families, for the bus company and for the clubs "
    "that use the building in the afternoon? Who would gain most from a later start, and who "
    "would have to pay for it in money or in time?"
)
POLISH = (
    "Rada szkoły chce przesunąć początek lekcji z ósmej na wpół do dziesiątej. Wielu rodziców "
    "obawia się, że młodsze dzieci zostaną rano same w domu, a trenerzy twierdzą, że na zajęcia "
    "sportowe zabraknie czasu przed zmrokiem. Lekarze podkreślają jednak, że nastolatki śpią za "
    "krótko i przez to gorzej się uczą. Napisz list do rady, w którym przedstawisz swoje zdanie, "
    "podasz dwa argumenty i odpowiesz na jeden argument strony przeciwnej."
)


@pytest.mark.parametrize(("holders", "size"), [(4, 12), (10, 30), (4, 4)])
def test_a_prompt_that_a_third_has_and_four_at_least_is_the_assignments(holders, size):
    assert examine(with_passage(PROMPT, holders, size)) == ([PROMPT], [()] * size)


@pytest.mark.parametrize("question", [PROMPT, QUESTIONS], ids=["instruction", "questions"])
def test_a_question_that_two_chose_and_pasted_flags_nobody_and_hides_no_copy(question):
    others = list(map(filler, range(2, 12)))
    pasted = [f"{question}\n\n{filler(n)}" for n in range(2)]
    assert not any(examine(pasted + others)[1])
    copied = [f"{question}\n\n{SHARED}\n\n{filler(n)}" for n in range(2)]
    assert sum(map(bool, examine(copied + others)[1])) == 2


@pytest.mark.parametrize(
    ("opening", "holders"),
    [
        (f"{SHARED}\n\nDiscuss this view in 500 words.", 4),
        (f"{PROMPT} {SHARED}", 4),
        (f"Read this letter and answer it.\n\n{LONG}", 6),
        (COVER, 4),
        (QUESTIONS, 4),
        (POLISH, 4),
    ],
    ids=["scene first", "scene last", "reading", "cover sheet", "questions", "no cues"],
)
def test_a_long_prompt_or_a_cover_sheet_flags_nobody(opening, holders):
    texts = [f"{opening.format(n) * (n < holders)}\n\n{filler(n)}" for n in range(6)]
    assignment, passages = examine(texts)
    assert assignment
    assert not any(passages)


@pytest.mark.parametrize(
    ("layout", "holders", "size"),
    [
        ("{own}\n\n{long}", 10, 30),
        ("{long}\n\n{own}", 4, 12),
        ("{long}\n\n{own}", 5, 5),
        ("{prompt}\n\n{long}\n\n{own}", 4, 12),
        ("{short}\n\n{own}", 4, 12),
    ],
)
def test_an_essay_is_not_the_assignment_however_many_have_it(layout, holders, size):
    parts = {"long": LONG, "short": SHARED, "prompt": PROMPT}
    texts = [layout.format(own=filler(n), **parts) for n in range(holders)]
    assignment, passages = examine(texts + list(map(filler, range(holders, size))))
    assert assignment == [PROMPT] * ("prompt" in layout)
    assert list(map(bool, passages)) == [n < holders for n in range(size)]


def test_a_declaration_without_a_formula_flags_nobody_and_hides_no_copy():
    form = (
        "Every source that I used is cited in the text and listed at the end. Nothing here was "
        "copied from another student, and all of it is in my own words. The department may send "
        "an electronic copy to a service that looks for plagiarism and may keep it there. Breaking "
        "these regulations can lead to disciplinary steps, including the loss of all credit."
    )
    assert examine(with_passage(form, 3, 6)) == ([], [()] * 6)
    assert sum(map(bool, examine(with_passage(f"{form} {SHARED}", 3, 6))[1])) == 3


def test_quoting_what_a_classmate_pasted_is_no_copy_of_their_essay():
    texts = [f'{ESSAYS["B"]}\nOne parent wrote, "{SHARED}"', ESSAYS["C"]]
    assert examine(texts) == ([], [(), ()])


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


@pytest.mark.parametrize("kind", ["acknowledgements", "glossary"])
def test_a_title_hides_no_copy_unless_the_template_has_it(kind):
    first, second = with_passage(SHARED, 2, 2)
    aside = [SetAside(first.index(SHARED), len(first), kind)]
    texts = [
        NamedText("0", "submission", first, aside, 0),
        NamedText("1", "submission", second, [], 1),
    ]
    (overlap,), _ = find_overlaps(texts, [], lambda *_: None)[1]
    assert overlap.passages[0].words == len(SHARED.split())
    assert find_overlaps(texts, [], lambda *_: None, template=SHARED)[1] == [[], []]


def test_a_passage_counts_for_less_beside_a_source_but_not_beside_other_copies():
    def statistic(further):
        texts = [f"{filler(n)}\n\n{filler('copy', 50) if n < 2 else further(n)}" for n in range(20)]
        named = [NamedText(str(n), "submission", text, (), n) for n, text in enumerate(texts)]
        return find_overlaps(named, [], lambda *_: None)[1][0][0].statistic

    assert statistic(lambda n: "") == statistic(lambda n: filler(f"pair{n // 2}", 50)) == 50
    assert statistic(lambda n: filler(f"quoted{(n - 2) // 3}", 20)) < 25


def test_no_piece_of_a_passage_reaches_over_what_is_set_aside():
    opening = SHARED.partition(". ")[0]
    quoting = SHARED.replace(opening, f"{opening} “Every lamp must burn until dawn”")
    texts = [f"{filler(0)} {quoting}", f"{SHARED} {filler(1)}"]
    _, ((passage,), _) = examine(texts)
    assert passage.words == len(SHARED.split())
    for here, there in zip(passage.pieces, passage.other_pieces, strict=True):
        assert texts[0][slice(*here)] == texts[1][slice(*there)]


def test_a_copy_keeps_its_first_and_last_words_though_one_text_often_has_them():
    phrase = "at the end of it"
    copy, repeats = f"{phrase} {filler(0, 30)} {phrase}", (f"{phrase} w{n}" for n in range(8))
    texts = Words.of(copy), Words.of(f"{' '.join(repeats)} {copy}")
    assert list(map(matched_words, align(*texts))) == [40]
    assert list(map(matched_words, align(*texts[::-1]))) == [40]


def test_two_passages_that_changed_places_are_both_found_though_they_open_alike():
    first, second = f"The {filler(0, 60)}", f"The {filler(1, 40)}"
    texts = Words.of(f"{first} {second}"), Words.of(f"{second} {first} The end")
    assert sum(map(matched_words, align(*texts))) == 102
