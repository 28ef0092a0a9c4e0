"""The caller's own units: sentences stay inside them, and nothing outside them is judged."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diarize.errors import InputError
from diarize.text.document import prepare


def with_units(marked, **options):
    """Prepare a text in which each unit stands between braces."""
    units = [
        (match.start() - 2 * number, match.end() - 2 * number - 2)
        for number, match in enumerate(re.finditer(r"\{[^}]*\}", marked))
    ]
    return prepare(re.sub("[{}]", "", marked), units=units, **{"language": "en", **options})


def test_a_unit_holds_real_sentences_and_keeps_its_offsets():
    document = with_units("{ It rained. We left. }{Then it stopped.}\n\n{}{We came back.}")
    assert document.units == ((0, 21), (21, 37), (39, 39), (39, 52))
    assert document.prose == ("It rained.", "We left.", "Then it stopped.", "We came back.")
    assert document.unit_numbers == (0, 0, 1, 3)
    assert document.opens_paragraph == (True, False, False, True)


def test_units_divide_what_would_be_one_sentence():
    document = with_units("{It rained, so we left}\n{and so did they} {and nobody stayed.}")
    assert document.prose == ("It rained, so we left", "and so did they", "and nobody stayed.")
    assert document.opens_paragraph == (True, True, False)


def test_what_is_set_aside_is_cut_out_of_a_unit():
    document = with_units(
        '{The river rose (Vos, 2001).} {She said, "We will stay here.} {We will never leave."} '
        "{Nobody believed her.}"
    )
    assert document.prose == ("The river rose.", "Nobody believed her.")
    assert document.unit_numbers == (0, 3)


def test_text_outside_the_units_is_not_judged_and_does_not_decide_the_language():
    dutch = "Wij kochten brood en kaas op de markt, omdat de winkel al gesloten was. " * 9
    english = "We walked along the river until the rain drove us back to the house."
    document = with_units(f"{dutch}\n\nA: {{{english}}}\n\nB: {{{english}}}", language=None)
    assert (document.language, document.prose) == ("en", (english, english))
    assert [kind for *_, kind in document.set_aside] == ["ignored", "ignored"]


def test_a_texts_own_paragraphs_or_sentences_as_units_change_nothing(two_voices):
    alone = prepare(two_voices)
    assert (alone.units, alone.unit_numbers) == ((), alone.judged)
    paragraphs = [match.span() for match in re.finditer(r"(?:.+\n?)+", two_voices)]
    for units in (paragraphs, alone.sentences):
        document = prepare(two_voices, units=units)
        assert (document.sentences, document.prose) == (alone.sentences, alone.prose)


@pytest.mark.parametrize(
    ("units", "cause"),
    [
        ([], "empty"),
        ([(0, 6), (5, 11)], r"overlap, but \(5, 11\) follows \(0, 6\)"),
        ([(5, 11), (0, 4)], "in order"),
        ([(0, 99)], "no span"),
        ([(4, 2)], "no span"),
        (["Some", "words."], "pairs"),
        ((0, 4), "pairs"),
    ],
)
def test_bad_units_name_their_cause(units, cause):
    with pytest.raises(InputError, match=f"units.*{cause}"):
        prepare("Some words.", units=units)


ESSAY = (
    'Rivers\n\nIt rose… high.[1] The ﬁeld ﬂooded (Vos, 2001). "We stay here. We do," she said.\r\n'
    "\r\n> A quoted line.\n\nReferences\n\nVos, A. (2001). Rivers of the north. Delta Press."
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, len(ESSAY)), min_size=2, max_size=12).map(sorted))
def test_no_sentence_crosses_the_edge_of_a_unit(edges):
    units = list(pairwise(edges))
    document = prepare(ESSAY, language="en", units=units)
    for start, end in document.sentences:
        assert any(first <= start < end <= last for first, last in units)
    for index, number in zip(document.judged, document.unit_numbers, strict=True):
        assert units[number][0] <= document.sentences[index].start < units[number][1]
