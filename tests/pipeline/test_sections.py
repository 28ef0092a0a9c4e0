from itertools import product

import numpy as np
import pytest

from diarize.pipeline.sections import SEPARATION, Sections, double_centred, section_labels


def odds_of(sources, same=-4.0, different=4.0):
    sources = np.array(sources)
    return np.where(sources[:, None] == sources, same, different) * (1 - np.eye(len(sources)))


def sections_by(authors, offsets=0):
    odds = odds_of(authors, -2, 2) + np.add.outer(*[np.broadcast_to(offsets, len(authors))] * 2)
    odds *= 1 - np.eye(len(authors))
    return Sections(np.arange(len(authors)), np.full(len(authors), 2000.0), np.stack([odds] * 2))


def test_centring_takes_out_what_all_pairs_share():
    values, weights = np.random.default_rng(0).normal(size=(6, 6)), np.arange(1.0, 7)
    values += values.T
    assert double_centred(values + 7, weights) == pytest.approx(double_centred(values, weights))
    assert double_centred(np.full((6, 6), 3.0), weights) == pytest.approx(0, abs=1e-6)


def test_a_book_is_cut_where_the_source_changes_though_no_seam_shows():
    sources = [0] * 5 + [1] * 4 + [0] * 3 + [2] * 5
    labels = section_labels(odds_of(sources), np.full(17, 400), np.full(16, 0.05), 1)
    assert labels.tolist() == [0] * 5 + [1] * 4 + [2] * 3 + [3] * 5


def test_a_likely_seam_within_one_source_does_not_cut_a_book():
    seams = np.array([0.05, 0.7, 0.05, 0.05, 0.05, 0.05, 0.05])
    arguments = odds_of([0] * 4 + [1] * 4), np.full(8, 400), seams
    assert section_labels(*arguments, 1).tolist() == [0] * 4 + [1] * 4
    assert section_labels(*arguments, 0).tolist() == [0] * 2 + [1] * 6


def test_a_section_that_is_far_from_all_is_still_nearest_to_its_own_author():
    authors = np.array([0, 1, 2] * 3)
    sections = sections_by(authors, np.eye(9)[0] * 6)
    for own, other in product((3, 6), ((1, 2), (4, 5), (2, 7))):
        assert sections.odds[1, 0, own] > sections.odds[1][other]
        assert sections.affinity[0, own] > sections.affinity[other]


def test_the_two_halves_of_one_author_are_the_closest_and_lie_nearer_than_two_authors():
    sections = sections_by([0, 0, 1, 1, 1, 1])
    true, split = (np.eye(max(own) + 1)[own].T for own in ([0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 2, 2]))
    assert sections.closest_authors(split) == (1, 2)
    across = [name.startswith("sections: across, comparison") for name in SEPARATION]
    assert sections.separation(true)[across] == pytest.approx([2, 2])
    assert sections.separation(split)[across] == pytest.approx([-2, -2])
