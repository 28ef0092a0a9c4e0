"""The comparison of two spans. All texts here are model-written."""

import numpy as np
import pytest
from scipy import sparse

from diarize.datasets.corpus import Writing
from diarize.features.background import Background
from diarize.features.comparison import Counts, Parts, WholeTexts
from diarize.features.habits import count_habits
from diarize.features.items import Units, item_hash
from diarize.features.masking import HASH_BITS, ITEM_VIEWS, item_occurrences
from diarize.models.presets import load_model
from diarize.text.document import prepare
from recipes.prose_corpora import split_writings

NO_WORDS = np.zeros(0, np.uint32)


def parts_of(texts, background):
    units = Units(texts, "en")
    return Parts(Counts.of(units, count_habits(units), background.common_words), background)


def keys_of(text, view, common=NO_WORDS):
    _, keys = item_occurrences(Units([text], "en"), common)
    return keys[keys >> HASH_BITS == ITEM_VIEWS.index(view)].tolist()


@pytest.fixture(scope="module")
def background():
    return load_model("prose").core.network.backgrounds["en"]


def test_uncommon_words_are_masked_to_their_endings_and_common_ones_are_kept():
    first, second = "The farmer was walking.", "The dancer was singing."
    assert keys_of(first, "masked triples") == keys_of(second, "masked triples")
    assert keys_of(first, "content words") != keys_of(second, "content words")
    common = np.array([item_hash("farmer")], np.uint32)
    assert keys_of(first, "masked words", common) != keys_of(second, "masked words", common)


def test_punctuation_is_counted_with_its_spacing_and_without_the_words():
    view = "punctuation and capitals"
    assert keys_of("Rain fell, then snow.", view) == keys_of("Dogs bark, cats all purr.", view)
    assert keys_of("Rain fell, then snow.", view) != keys_of("Rain fell ,then snow.", view)


def test_a_cosine_is_that_of_the_roots_of_the_counts():
    parts = parts_of(["river river river river bridge", "river stone"], Background.empty())
    table = parts.compare(np.eye(2), np.array([0]), np.array([1]))
    assert table["vocabulary: content words, cosine"] == pytest.approx([2 / 10**0.5], abs=1e-3)


def test_a_pair_is_measured_alike_in_any_order_and_any_company(background, two_voices):
    parts = parts_of(prepare(two_voices).prose, background)
    sets = np.arange(len(parts.counts.words)) % 6 == np.arange(6)[:, None]
    among_all = parts.compare(sets, *np.triu_indices(6, 1)).rows([0])
    alone = Parts(parts.counts.merged(sparse.csr_array(sets[:2], dtype="f4")), background)
    reversed_ = alone.compare(np.eye(2), np.array([1]), np.array([0]))
    assert reversed_.values == pytest.approx(among_all.values, abs=2e-3)


def test_many_pairs_at_once_are_measured_as_each_is_alone(background, two_voices):
    parts = parts_of(prepare(two_voices).prose, background)
    size = len(parts.counts.words)
    sets, (first, second) = np.eye(size), np.triu_indices(size, 1)
    each = [parts.compare(sets, first[[n]], second[[n]]).values[0] for n in (0, 50, -1)]
    dense = parts.compare(sets, first, second).values
    by_sparse = WholeTexts(parts.counts, background).compare_texts(first, second).values
    assert dense[[0, 50, -1]] == pytest.approx(np.array(each), abs=2e-3)
    assert np.abs(by_sparse - dense).max() < 2e-3


def test_writers_without_ids_are_split_by_prompt():
    writings = [
        Writing(corpus, f"{corpus} {n}", "en", ("Text.",), spelling(f"Prompt {n % 5}"))
        for corpus, spelling in (("school-en", lambda t: t.replace(" ", "-")), ("learners-en", str))
        for n in range(40)
    ]
    folds = split_writings(writings, 3, seed=0)
    assert sum(map(len, folds)) == len(writings)
    assert len({(w.topic[-1], n) for n, fold in enumerate(folds) for w in fold}) == 5
