"""The shipped network. All texts here are model-written."""

import numpy as np
import pytest
from scipy import sparse

from diarize.models.core import network_from, network_parts
from diarize.models.presets import load_model
from diarize.network import layers
from diarize.text.document import prepare


@pytest.fixture(scope="module")
def network():
    return load_model("prose").core.network


def encoded(network, sentences, language="en"):
    return network.encode(network.tokenised(sentences, language), language)


def test_a_sentence_has_the_same_vector_in_any_company(network, two_voices):
    sentences = prepare(two_voices).prose
    forwards, backwards = (encoded(network, s).vectors for s in (sentences, sentences[::-1]))
    assert forwards == pytest.approx(backwards[::-1], abs=1e-3)
    assert encoded(network, sentences[7:8]).vectors[0] == pytest.approx(forwards[7], abs=1e-3)


def test_each_character_of_a_script_without_spaces_is_a_token(network):
    assert encoded(network, ["河水在夜里涨了。", "Rain fell."], "zh").tokens.tolist() == [8, 3]


def test_the_comparison_is_symmetric_and_tells_the_two_voices_apart(network, two_voices):
    document = prepare(two_voices)
    paragraphs = np.cumsum(document.opens_paragraph)
    stranger = np.isin(paragraphs, [6, 7])
    sets = np.array([stranger, paragraphs < 6, paragraphs > 7])
    measures = encoded(network, document.prose).pair_measures(
        sets, np.array([0, 1, 1]), np.array([1, 0, 2])
    )
    odds = network.log_odds(measures)
    assert odds[0] == pytest.approx(odds[1], abs=1e-4)
    assert odds[0, 0] > 2
    assert odds[2, 0] < -2


def test_merged_parts_compare_as_their_sentences_do(network, two_voices):
    sentences = encoded(network, prepare(two_voices).prose)
    sets, pair = np.arange(len(sentences)) % 2 == np.arange(2)[:, None], np.array([[0], [1]])
    merged = sentences.merged(sparse.csr_array(sets, dtype="f4"))
    direct = sentences.pair_measures(sets, *pair).values
    assert merged.pair_measures(np.eye(2), *pair).values == pytest.approx(direct, abs=2e-3)


def test_the_likeliest_seams_are_where_the_voices_meet(network, two_voices):
    document = prepare(two_voices)
    opens = np.array(document.opens_paragraph)
    odds = network.seam_log_odds(encoded(network, document.prose).gap_measures(opens))
    assert sorted(np.argsort(-odds)[:2] + 1) == np.flatnonzero(opens)[[5, 7]].tolist()


def test_a_stored_network_is_the_same_network(network):
    parts = network_parts(network)
    assert network_parts(network_from(parts)) == parts


def test_torch_and_numpy_run_the_same_layers(network):
    torch = pytest.importorskip("torch", reason="training needs the extra neural")
    rng = np.random.default_rng(0)
    tensors = {name: torch.tensor(values) for name, values in network.weights.items()}
    mask = (np.arange(30) % 10 > 0).astype("f4")[:, None]
    widths = {layers.token_states: layers.TOKEN_WIDTH}
    widths[layers.seam_log_odds] = len(network.measures["seam"])
    for layer, width in widths.items():
        inputs = rng.standard_normal((30, width), np.float32)
        trained = layer(torch, tensors, torch.tensor(inputs), torch.tensor(mask)).numpy()
        assert layer(np, network.weights, inputs, mask) == pytest.approx(trained, abs=1e-3)
