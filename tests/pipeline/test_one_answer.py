"""The three calls rest on one analysis, and agree. All texts here are model-written."""

from functools import cache

import numpy as np
import pytest

import diarize
from diarize.pipeline.authors import choose_count
from tests.support.long_texts import spliced_book
from tests.support.paths import ROOT

PAPERS = [diarize.read(p) for p in sorted((ROOT / "examples" / "crossdoc-class").glob("*.txt"))]
# Several tests divide the same splices.
segmented = cache(diarize.segment)


def splices(count):
    """Each has a few sentences of one sample in another, so that some are borderline."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        host, guest = (PAPERS[index].split(". ") for index in rng.permutation(len(PAPERS))[:2])
        at, size = rng.integers(len(host)), rng.integers(5)
        yield ". ".join([*host[:at], *guest[2 : 2 + size], *host[at:]])


@pytest.mark.parametrize("preset", ["prose", "patchwork"])
def test_the_breaches_are_the_borders_of_the_segments(preset):
    found = 0
    for text in splices(12):
        borders = [segment.start for segment in diarize.segment(text, preset=preset).segments[1:]]
        assert [b.offset for b in diarize.find_breaches(text, preset=preset).breaches] == borders
        found += len(borders)
    assert found


def test_where_the_check_and_segment_differ_both_call_the_case_borderline():
    differences = []
    for text in splices(60):
        check, result = diarize.find_intrusions(text), segmented(text)
        differences.append((check.verdict == "suspicious") != (result.n_authors > 1))
        for notes in (check.notes, result.notes):
            assert any("borderline" in note for note in notes) == differences[-1]
    assert any(differences)
    assert not all(differences)


def test_no_border_and_no_second_author_is_likelier_than_several_authors():
    results = [r for text in splices(30) if (r := segmented(text)).n_authors == 2]
    assert results
    for result in results:
        several = 1 - result.n_authors_probabilities[1] + 1e-9
        assert min(segment.confidence for segment in result.segments) <= several
        assert all(b.probability <= several for b in diarize.find_breaches(result.text).breaches)


def test_one_author_is_said_only_where_one_is_likelier_than_several():
    assert choose_count({1: 0.4, 2: 0.35, 3: 0.25}) == 2
    assert choose_count({1: 0.5, 2: 0.35, 3: 0.15}) == 1


def test_the_confidence_in_one_author_falls_with_its_probability():
    results = [r for text in splices(30) if (r := segmented(text)).n_authors == 1]
    results.sort(key=lambda result: result.n_authors_probabilities[1])
    doubtful, sure = (result.segments[0].confidence for result in (results[0], results[-1]))
    assert results[0].n_authors_probabilities[1] < doubtful < sure


@pytest.mark.parametrize("k", [3, 5])
def test_long_units_get_as_many_authors_as_were_asked_for(k):
    paragraphs = spliced_book().text.split("\n\n")
    papers = ["\n\n".join(part) for part in np.array_split(paragraphs, 5)]
    assert diarize.segment(papers, k).n_authors == k


def test_a_text_too_short_to_judge_shows_no_finding(two_voices):
    paragraphs = two_voices.split("\n\n")
    check = diarize.find_intrusions(f"{paragraphs[1][:400]}\n\n{paragraphs[6][:400]}")
    assert (check.verdict, check.candidates) == ("inconclusive", ())
    assert not check.sentence_scores.any()
