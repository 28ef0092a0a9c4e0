"""Text whose source is openly given, however untidily, and the look-alikes that must stay."""

import textwrap

import pytest

from diarize.text.document import prepare

OWN = "The river rose slowly through the night, and nobody in the village thought of leaving."
QUOTED = "The water stood in the farmers' fields for weeks, and all of the roads were closed."
VERSE = (
    "O soft embalmer of the still midnight,\nShutting, with careful fingers and benign,\n"
    "Our gloom-pleas'd eyes, embower'd from the light,\nEnshaded in forgetfulness divine:\n"
    "O soothest Sleep! if so it please thee, close"
)
INFORMAL = (
    "A book about floods, from the school library.\n\n"
    "An article that I found on the website of the water board about how dykes are built.\n\n"
    "Interview with the keeper of the lock."
)


def aside(text, kind="quotation", **options):
    spans = prepare(text, language="en", **options).set_aside
    return [text[span.start : span.end] for span in spans if span.kind == kind]


@pytest.mark.parametrize("opening", [", {}", ",{}", ", {} ", ",{} ", ":{} "])
@pytest.mark.parametrize("mark", "\"'")
@pytest.mark.parametrize("sentences", [1, 6, 30])
def test_a_cited_quotation_reaches_back_to_its_opening_mark(opening, mark, sentences):
    words = " ".join([QUOTED] * sentences)
    text = f"{OWN} The report says{opening.format(mark)}{words}{mark} (Author, 2014, p. 642). {OWN}"
    assert aside(text) == [text[text.index(mark) : text.rindex(mark) + 1]]


def test_a_cited_quotation_reaches_past_one_inside_it():
    quoted = f'" {QUOTED * 5} They called it "the big one" there. {QUOTED}"'
    assert aside(f"The report says,{quoted} (Author 4).") == [quoted]


@pytest.mark.parametrize(
    "text",
    [
        f'He said,"never. {OWN * 5}\n\n{OWN}" (Author 4).',
        f'It was over." {OWN} {OWN}" (Author 4).',
        f"He said 'no. {OWN} This is Critics' (2001) view.",
    ],
)
def test_a_citation_does_not_pair_unrelated_marks(text):
    assert aside(text) == []


@pytest.mark.parametrize(
    "block",
    [
        f"{QUOTED} {QUOTED} (Author et al., 2014, p. 642)",
        f"{QUOTED} {QUOTED} (Author 642)",
        f"{QUOTED} {QUOTED} (642)",
        f"{QUOTED} {QUOTED}\n\n(Author, 2014)",
        f"{QUOTED} {QUOTED[:-1]} (Author, 2014, p. 642).",
        f"{VERSE} (lines 1-5)",
        f"{VERSE}\n(Keats, ll. 1–5)",
    ],
)
def test_a_block_between_a_colon_and_a_citation(block):
    text = f"{OWN} One writer puts it this way:\n\n{block}\n\n{OWN}"
    assert aside(text) == [block]
    assert aside(text, quotations="keep") == []


def test_such_a_block_in_wrapped_text():
    parts = [f"{OWN} {OWN} It says:", f"{QUOTED} {QUOTED} (Author 642)", OWN]
    wrapped = [textwrap.fill(part, 60) for part in parts]
    assert aside("\n\n".join(wrapped)) == [wrapped[1]]


@pytest.mark.parametrize(
    "text",
    [
        f"There were two reasons:\n\n{OWN[:-1]} (Author, 2014).",
        f"There were two reasons:\n\n1. {OWN} (Author 4)",
        f"There were two reasons:\n\n{OWN} {OWN}\n\n{OWN} (Author 4)",
        f"There were two reasons:\n\n{OWN} (See the map.)",
        f"Introduction:\n\n{OWN} (Author 4)",
    ],
)
def test_own_prose_after_a_colon_stays(text):
    assert aside(f"{OWN}\n\n{text}") == []


def test_a_colon_introduces_one_block_only():
    text = f"{OWN} It says:\n\n> {QUOTED}\n\n{OWN} (Author 4)"
    assert aside(text) == [f"> {QUOTED}"]


@pytest.mark.parametrize("title", ["Works Cited", "Sources", "Sources I used:", "Bibliography"])
def test_references_without_years(title):
    references = f"{title}\n\n{INFORMAL}"
    assert aside(f"{OWN}\n\n{references}", "references") == [references]


def test_prose_after_references_without_years_is_judged():
    references = f"Works Cited\n\n{INFORMAL}"
    assert aside(f"{OWN}\n\n{references}\n\n{OWN} {OWN}", "references") == [references]


def test_a_section_about_sources_is_no_list():
    assert aside(f"{OWN}\n\nSources\n\nWe had few.\n\n{OWN} {OWN}", "references") == []


def test_references_and_titles_do_not_make_a_share_large():
    text = f"The Flood\n\nHistory 101\n\nSpring Term\n\n{OWN}\n\nWorks Cited\n\n{INFORMAL}"
    (note,) = prepare(text).notes
    assert "references" in note


def test_a_large_share_of_quotation_asks_for_sources_however_long_the_references():
    notes = " ".join(prepare(f'{OWN} "{QUOTED}"\n\nWorks Cited\n\n{INFORMAL}').notes)
    assert "large share" in notes
    assert "has a source" in notes
