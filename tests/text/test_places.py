import textwrap

import pytest

from diarize.text.places import place, places
from diarize.text.source import SourceText

PARAGRAPHS = [
    f"{word} comes the river, and it " + "runs on and on " * 12 + "to the sea."
    for word in ("First", "Second", "Third")
]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PARAGRAPHS),
        "\ufeff\n\n" + "\r\n\r\n\r\n".join(PARAGRAPHS),
        "\n\n".join(textwrap.fill(paragraph, 50) for paragraph in PARAGRAPHS),
    ],
    ids=["one newline", "blank lines", "wrapped"],
)
def test_paragraphs_are_counted_whatever_the_layout(text):
    second, third = text.index("Second"), text.index("Third")
    offsets = [third, 0, second - 1, second, len(text)]
    assert places(text, offsets) == [f"paragraph {n}" for n in (3, 1, 1, 2, 3)]


def test_pages_are_named_where_there_are_pages_and_a_blank_one_counts():
    text = SourceText("One. Three.", page_starts=[0, 5, 5])
    assert [place(text, offset) for offset in (0, 4, 5, 11)] == [f"page {n}" for n in (1, 1, 3, 3)]


def test_no_offsets_and_no_text():
    assert places("Words.", []) == []
    assert place("", 0) == "paragraph 1"
