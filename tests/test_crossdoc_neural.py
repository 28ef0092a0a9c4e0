"""`encoder="neural"` across documents."""

import shutil

import numpy as np
import pytest
from crossdoc_samples import BEES, ESSAYS, FORMAL, GROUPS, TEXTS, groups_of

import crossdoc
from diarize.linking.model import SHIPPED, load_model
from diarize.linking.voices import Chorus


@pytest.fixture(scope="module")
def transformer():
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    from huggingface_hub import hf_hub_download

    adapter = load_model(encoder="neural").listener.encoders.adapter_for("en")
    try:
        hf_hub_download(adapter.base, "config.json")
    except OSError as error:
        pytest.skip(f"needs the model hub: {error}")


def test_voices_are_grouped(transformer):
    result = crossdoc.cluster(TEXTS, encoder="neural")
    assert groups_of(result) == GROUPS
    assert result.model.startswith("linking-neural")


def test_verify_weighs_what_the_transformer_hears(transformer):
    own, other = (
        crossdoc.verify(text, [BEES], encoder="neural") for text in (ESSAYS["allotments"], FORMAL)
    )
    assert own.probability > 0.5 > other.probability
    base = crossdoc.verify(FORMAL, [BEES])
    assert other.probability != base.probability
    assert other.p_value >= base.p_value


def test_a_model_without_its_stage_is_refused(transformer, tmp_path):
    with pytest.raises(crossdoc.InputError, match="has no neural stage"):
        crossdoc.cluster(TEXTS, preset=shutil.copy(SHIPPED, tmp_path), encoder="neural")


def test_a_published_method_takes_no_encoder():
    with pytest.raises(crossdoc.InputError, match="default method only"):
        crossdoc.rank_links(TEXTS, method="sari", encoder="neural")


def test_a_pair_stands_out_from_what_all_voices_share():
    rng = np.random.default_rng(0)
    voices = rng.normal(size=(30, 64)) + 3 * rng.normal(size=64)
    voices[1] = voices[0] + 0.5 * rng.normal(size=64)
    columns = Chorus(voices.astype(np.float32)).columns(*np.triu_indices(30, 1))
    assert columns["voice: cosine"].min() > 0.7
    assert columns["voice: standardised"][0] > 4 > columns["voice: standardised"][1:].max()
