from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import squareform

import crossdoc
from crossdoc import InputError, Link
from crossdoc.report.dendrogram import MOST_TEXTS, dendrogram_of
from tests.support.crossdoc_samples import DUTCH, NAMES, TEXTS


def test_distances_are_the_links_in_the_order_of_pdist():
    square = squareform(crossdoc.distances(TEXTS))
    links = crossdoc.rank_links(TEXTS).links
    assert len(links) == 28
    assert [square[link.first, link.second] for link in links] == pytest.approx(
        [1 - link.probability for link in links]
    )


def test_an_exact_copy_stands_where_its_original_does():
    square = squareform(crossdoc.distances([*TEXTS[:4], TEXTS[1]]))
    assert square[1, 4] == 0
    assert np.array_equal(square[1], square[4])


def test_one_text_has_no_pairs():
    assert crossdoc.distances(TEXTS[:1]).shape == (0,)


@pytest.mark.parametrize(("odd", "cause"), [("", "has too few words"), (DUTCH, "is in nl")])
def test_a_text_that_cannot_be_compared_is_named(odd, cause):
    with pytest.raises(InputError, match=rf"texts\[2\] {cause}"):
        crossdoc.distances([*TEXTS[:2], odd])


def test_the_dendrogram_joins_at_mean_distances_and_has_a_limit():
    result = crossdoc.cluster(TEXTS[:3], names=NAMES[:3])
    result = replace(result, links=(Link(0, 2, 0.9), Link(0, 1, 0.4)))
    tree = dendrogram_of(result)
    assert abs(tree.texts.index(0) - tree.texts.index(2)) == 1
    assert sorted(corners[1][0] for corners in tree.joins) == pytest.approx([0.1, 0.8])
    for size, leaves in ((MOST_TEXTS, 100), (MOST_TEXTS + 1, 0)):
        many = replace(result, names=tuple(map(str, range(size))), labels=tuple(range(size)))
        assert many.to_html().count('class="leaf"') == leaves
