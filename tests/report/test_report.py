import textwrap
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from diarize.report import excerpts, marking, plots, wording
from diarize.results import Evidence, Passage
from diarize.spans import SetAside, Span
from diarize.text.source import SourceText
from tests.support import drawn_results as drawn
from tests.support.drawn_results import END, EVIDENCE, START, TEXT


def parse(result):
    return html.fromstring(result.to_html())


def words(tree, path):
    return " ".join(node.text_content() for node in tree.xpath(path)).split()


def test_exactly_the_passage_is_marked_and_its_evidence_is_sorted_by_kind():
    tree = parse(drawn.check())
    assert words(tree, "//mark") == TEXT[START:END].split()
    assert "Paragraphs 7-8, 259 words" in tree.xpath("string(//h3)")
    for heading, evidence in zip(("Style", "Topic"), EVIDENCE, strict=True):
        items = tree.xpath(f"//h4[starts-with(., '{heading}')]/../ul/li/text()")
        assert items == [evidence.description]


@pytest.mark.parametrize("verdict", ["consistent", "inconclusive"])
def test_candidates_are_no_accusations(verdict):
    result = drawn.check(verdict)
    tree = parse(result)
    assert result.candidates
    assert not tree.xpath("//mark | //*[@class='flag' or @class='card']")
    assert EVIDENCE[0].description not in tree.text_content()


def test_the_reason_for_inconclusive_stands_with_the_verdict_once():
    tree = parse(drawn.check("inconclusive", notes=("The text is too short.",)))
    assert "too short" in tree.xpath("string(//section[contains(@class, 'answer')])")
    assert tree.text_content().count("too short") == 1


@pytest.mark.parametrize("build", drawn.ALL)
def test_every_page_cautions_and_greys_what_was_set_aside(build):
    tree = parse(build(notes=("That is a large share of the text.",)))
    assert wording.CAUTION in tree.text_content()
    assert "a large share" in tree.text_content()
    assert words(tree, "//div[@class='text']//*[@class='aside']") == TEXT.split("\n")[0].split()
    targets = set(tree.xpath("//@id"))
    assert all(link[1:] in targets for link in tree.xpath("//@href"))


def test_a_passage_split_by_a_quotation_is_shown_once():
    quotation = SetAside(TEXT.index("Moreover,"), TEXT.index("It follows"), "quotation")
    citation = SetAside(TEXT.index("Furthermore,"), TEXT.index(" the burdens"), "citation")
    pieces = (
        Passage(START, quotation.start, 0.9, EVIDENCE),
        Passage(quotation.end, END, 0.9, EVIDENCE),
    )
    tree = parse(drawn.check(passages=pieces, set_aside=(quotation, citation)))
    assert tree.text_content().count(EVIDENCE[0].description) == 1
    assert "1 passage differs" in tree.text_content()
    assert not {"Moreover,", "Furthermore,"} & set(words(tree, "//mark"))
    assert tree.xpath("//div[@class='text']//*[contains(@class, 'tag')]/text()") == [
        "Passage 1",
        "end of 1",
    ]


def test_a_language_models_passage_is_named_with_its_evidence_and_a_caution():
    score = Evidence("language model", "score", 0.9, 0.1, "scores 90% here, 10% elsewhere")
    passage = Passage(START, END, 0.9, (score, *EVIDENCE), "language model")
    tree = parse(drawn.check(passages=(passage,)))
    assert "reads like a language model" in tree.xpath("string(//h3)")
    items = tree.xpath("//h4[starts-with(., 'Language model')]/../ul/li/text()")
    assert items == [score.description]
    parts = parse(drawn.segmentation(author_kinds=("person", "language model"))).text_content()
    assert "Author B reads more like a language model" in parts
    assert all(wording.MODEL_CAUTION in text for text in (tree.text_content(), parts))


@pytest.mark.parametrize("build", drawn.ALL)
def test_an_unknown_kind_is_not_mentioned(build):
    assert "reads like" not in parse(build()).text_content()


def test_passages_without_evidence_stay_apart():
    result = drawn.check(passages=(Passage(50, 90, 0.6), Passage(START, END, 0.9)))
    assert len(excerpts.flagged(result)) == 2


def test_a_passage_without_a_reason_is_shown_once_and_says_why_it_has_none():
    quotation = SetAside(TEXT.index("Moreover,"), TEXT.index("It follows"), "quotation")
    pieces = Passage(START, quotation.start, 0.9), Passage(quotation.end, END, 0.9)
    text = parse(drawn.check(passages=pieces, set_aside=(quotation,))).text_content()
    assert ("1 passage differs" in text, text.count(wording.SMALL_THINGS)) == (True, 1)


def test_a_file_with_pages_is_cited_by_page():
    result = drawn.check(text=SourceText(TEXT, page_starts=[0, START - 5, END - 5]))
    assert excerpts.flagged(result)[0].place == "pages 2-3"
    assert [p for p in parse(result).xpath("//@data-place") if p] == ["p. 1", "p. 2", "p. 3"]


def test_wrapped_lines_are_shown_as_their_paragraphs():
    wrapped = "\r\n\r\n".join(textwrap.fill(part, 70) for part in TEXT.split("\n\n"))
    places = [paragraph.place for paragraph in marking.paragraphs(wrapped, [], [])]
    assert places == [f"paragraph {number}" for number in range(1, 13)]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("ab .\n\r\u2028é", min_size=1, max_size=40), st.data())
def test_marking_keeps_every_character_and_opens_each_part_once(text, data):
    offsets = st.sets(st.integers(0, len(text)))
    edges = sorted(data.draw(offsets) | {0, len(text)})
    parts = [excerpts.Excerpt((Span(*span),), 1, (), "", "", 0) for span in pairwise(edges)]
    asides = [SetAside(*span, "code") for span in pairwise(sorted(data.draw(offsets)))][::2]
    runs = [run for paragraph in marking.paragraphs(text, parts, asides) for run in paragraph.runs]
    for index, (start, end) in enumerate(pairwise(edges)):
        own, visible = [run for run in runs if run.excerpt == index], text[start:end].split()
        assert "".join("".join(run.text for run in own).split()) == "".join(visible)
        assert sum(run.opens for run in own) == sum(run.closes for run in own) == bool(visible)


def test_a_book_has_a_strip_of_bounded_size_with_the_same_mean():
    values = np.random.default_rng(0).random(10_001)
    edges, heights = plots.steps([Span(10 * n, 10 * n + 10) for n in range(10_001)], values)
    assert len(heights) <= 600
    assert (edges[0], edges[-1]) == (0, 100)
    assert np.average(heights, weights=np.diff(edges)) == pytest.approx(values.mean())


def test_a_given_number_of_authors_is_not_passed_off_as_certain():
    headline = wording.segmentation_headline(drawn.segmentation(n_authors_probabilities={2: 1.0}))
    assert headline == "The text is taken to have 2 authors, in 3 parts."


@pytest.mark.parametrize(
    ("p_value", "shown"), [(0.05, "0.05"), (0.05004, "0.05004"), (0.3333, "0.33"), (1.0, "1")]
)
def test_a_p_value_is_never_rounded_across_the_rate(p_value, shown):
    assert wording.p_value(drawn.check(p_value=p_value)) == shown


def test_no_estimate_is_shown_as_certain():
    assert [wording.percent(p) for p in (0, 0.5, 1)] == ["under 1%", "50%", "over 99%"]


def test_a_passages_words_are_counted_as_its_reasons_count_them():
    text = "Rain fell (Lee, 1999) - and x = 3. It stopped."
    passage = Passage(0, text.index(" It"), 0.9)
    citation = SetAside(text.index("("), text.index(")") + 1, "citation")
    check = SimpleNamespace(text=text, passages=(passage,), set_aside=(citation,))
    assert [own.words for own in excerpts.flagged(check)] == [5]
