"""The steps of the stack of scorers."""

import numpy as np
import pytest
from scipy import sparse

import diarize
from diarize.features.items import Units
from diarize.features.matrices import members_between, one_hot
from diarize.legacy.authors import choose_count
from diarize.legacy.blocks import MAX_BLOCKS, Blocks, SetPairs
from diarize.legacy.sentences import View, sentence_features
from diarize.legacy.tables import gaps
from diarize.models.archive import SHIPPED
from diarize.models.presets import load_model
from diarize.text.document import prepare


@pytest.mark.parametrize("centred", [False, True])
def test_dot_products_of_blocks_equal_those_of_their_plain_vectors(centred):
    rng = np.random.default_rng(0)
    vectors, words = rng.poisson(0.2, (9, 40)).astype(np.float32), rng.integers(3, 20, 9) * 1.0
    view, edges = View.of(sparse.csr_array(vectors), words, centred), np.array([0, 2, 3, 9])
    members = members_between(edges)
    plain = members @ (vectors - centred * np.outer(words, vectors.sum(axis=0) / words.sum()))
    found = view.dots(edges, members @ words) * view.spread
    assert found == pytest.approx(plain @ plain.T, abs=1e-4)


def test_comparing_sets_is_symmetric(two_voices):
    features = sentence_features(prepare(two_voices))
    blocks = Blocks(features, np.array([0, 5, 20, len(features)]), np.array([0.5, 0.5]))
    for values in blocks.compare(np.eye(3), np.array([0, 2]), np.array([2, 0])).values():
        assert values[0] == pytest.approx(values[1], nan_ok=True)


def test_comparisons_made_together_equal_those_made_alone(two_voices):
    features = sentence_features(
        prepare(two_voices), load_model(SHIPPED / "patchwork.model").spaces["en"]
    )
    blocks = Blocks(features, np.array([0, 5, 20, len(features)]), np.array([0.5, 0.5]))
    comparisons = [SetPairs.against_rest(one_hot(np.array(of))) for of in ([0, 1, 2], [0, 0, 1])]
    for comparison, together in zip(comparisons, blocks.compare_each(comparisons), strict=True):
        for name, alone in blocks.compare(*comparison).items():
            assert together[name] == pytest.approx(alone, abs=1e-4), name


def test_the_cosines_of_a_space_are_those_of_its_vectors(two_voices):
    space, units = (
        load_model(SHIPPED / "patchwork.model").spaces["en"],
        Units(prepare(two_voices).prose, "en"),
    )
    counts = space.counts(units).toarray()
    parts = space.split(space.embed(counts, units.words)).values()
    expected = np.stack([part @ part.T for part in parts])
    assert space.cosines(counts, units.words) == pytest.approx(expected, abs=1e-5)


def test_gaps_score_alike_in_batches_of_any_size(two_voices, monkeypatch):
    features = sentence_features(prepare(two_voices))
    whole = gaps.gap_table(features)
    monkeypatch.setattr(gaps, "_BATCH_GAPS", 7)
    assert gaps.gap_table(features).values == pytest.approx(whole.values, abs=1e-3)


def test_the_likeliest_number_is_chosen_unless_an_older_model_has_a_threshold():
    probabilities = {1: 0.4, 2: 0.5, 3: 0.1}
    assert [choose_count(probabilities, least) for least in (None, 0.5, 0.72)] == [2, 2, 1]
    assert choose_count({1: 0.4, 2: 0.3, 3: 0.3}, None) == 1


def test_a_long_text_has_a_bounded_number_of_blocks(one_voice, two_voices):
    text = "\n\n".join([one_voice, two_voices] * 12)
    result = diarize.segment(text, 2, preset=SHIPPED / "patchwork-2.model")
    assert (result.segments[0].start, result.segments[-1].end) == (0, len(text))
    assert len(np.unique(result.posteriors, axis=0)) <= MAX_BLOCKS
