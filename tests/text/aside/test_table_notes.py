"""The note under a table is set aside, in any type size and any format."""

import pytest

from diarize.text.document import prepare
from diarize.text.reading import read_bytes
from tests.support.pdf_files import FULL, PARAGRAPH, lines, pdf

TABLE = "| Year | Level |\n|---|---|\n| 1953 | 4.5 |\n| 1995 | 3.9 |"
AFTER = "The water fell again within a week."


def judged(*paragraphs, suffix=".md"):
    text = read_bytes("\n\n".join(paragraphs).encode(), "a" + suffix)
    return prepare(text, language="en").prose


@pytest.mark.parametrize("suffix", [".md", ".txt"])
@pytest.mark.parametrize(
    "note",
    [
        "Note: Levels are given in metres. They were read at noon.",
        "NOTES. All levels were read at noon.",
        "Abbreviations: MSL stands for the mean level of the sea.",
        "† This level was estimated from marks on a wall.",
        "*p < .05 in a test with two tails.",
        "Toelichting: de standen zijn in meters gegeven.",
        "Table 1: Levels\n\nNote: All were read at noon.\n\nN.B. One gauge was lost that year.",
    ],
)
def test_a_labelled_note_under_a_table_is_not_judged(note, suffix):
    assert judged(PARAGRAPH, TABLE, note, AFTER, suffix=suffix) == (PARAGRAPH, AFTER)


@pytest.mark.parametrize(
    ("between", "prose"),
    [
        ([], "Note that the second flood was the lower one."),
        ([AFTER], "Note: the second flood was the lower one."),
        (["## Later floods"], "Note: the second flood was the lower one."),
    ],
)
def test_the_writers_own_remark_is_judged(between, prose):
    assert judged(PARAGRAPH, TABLE, *between, prose)[-1] == prose


def test_a_note_in_the_bodys_type_under_a_pdfs_table():
    page = lines(*FULL, "to come.")
    for y, cells in ((560, ("Year", "Level")), (546, ("1953", "4.5")), (532, ("1995", "3.9"))):
        page += lines(cells[0], y=y) + lines(cells[1], x=300, y=y)
    page += lines("Note: All levels were read at noon.", *FULL, "to come.", y=510)
    assert prepare(read_bytes(pdf(page), "a.pdf"), language="en").prose == (PARAGRAPH, PARAGRAPH)
