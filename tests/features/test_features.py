import numpy as np
import pytest
from scipy import sparse

import diarize
from diarize.features.blocks import Blocks, SetPairs
from diarize.features.habits import count_habits
from diarize.features.items import Units, sum_occurrences
from diarize.features.membership import members_between, one_hot
from diarize.features.scorer_tables import gaps
from diarize.features.sentences import sentence_features
from diarize.features.similarity import View
from diarize.features.vectors import extract, sentence_vectors
from diarize.models.archive import SHIPPED
from diarize.models.presets import load_model
from diarize.text.document import prepare


def test_relational_percentiles_by_hand():
    # The rest of the first sentence has 6 words: "red" 3 times, "fox" once, "owl" never.
    table = extract("Red fox owl. Red red hen. Red fox cat.", language="en")
    assert table["relational: words, 5% frequency elsewhere"][0] == 0
    assert table["relational: words, 50% frequency elsewhere"][0] == pytest.approx(1 / 6)
    assert table["relational: words, share found nowhere else"][0] == pytest.approx(1 / 3)
    assert table["relational: words, 50% frequency elsewhere"][1] == pytest.approx(2 / 6)


def test_percentiles_agree_with_numpy(two_voices):
    counts = (
        Units(prepare(two_voices).prose, "en").counts("character 3-grams").toarray().astype(int)
    )
    rest = counts.sum(axis=0) - counts[4]
    expected = np.percentile((rest / rest.sum()).repeat(counts[4]), [5, 50, 95], method="lower")
    table = sentence_vectors(Units(prepare(two_voices).prose, "en"))
    names = [f"relational: character 3-grams, {p}% frequency elsewhere" for p in (5, 50, 95)]
    assert [table[name][4] for name in names] == pytest.approx(expected)


def test_any_spans_have_vectors_with_readable_names(two_voices):
    table = extract(two_voices, [(0, 900), (900, 2500), (2500, len(two_voices))])
    assert table.values.shape == (3, len(set(table.names)))
    assert np.isfinite(table.values).all()
    assert {name.split(": ")[0] for name in table.names} == {"relational", "habit"}


@pytest.mark.parametrize("spans", [[], [(5, 5)], [(-1, 4)], [(0, 99)]])
def test_spans_outside_the_text_are_refused(spans):
    with pytest.raises(diarize.InputError, match="inside the text"):
        extract("A few words.", spans)


def test_ngrams_do_not_cross_sentences():
    counts = Units(["ab", "ab"], "en").counts("character 3-grams")
    assert counts.toarray().tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("language", "sentence", "habit", "count"),
    [
        ("en", "However, I don't know, and I never will.", "commas", 2),
        ("en", "However, I don't know, and I never will.", "negations", 2),
        ("en", "However, I don't know, and I never will.", "sentences with an early comma", 1),
        ("en", "The colour of the centre.", "British spellings", 2),
        ("nl", "Ik weet het niet, maar zij wel.", "commas before 'but'", 1),
        ("el", "Δεν είναι το ίδιο με την άλλη.", "articles", 2),
    ],
)
def test_habits_are_counted(language, sentence, habit, count):
    habits = count_habits(Units(["Other.", sentence], language))
    assert habits.counts[:, habits.names.index(habit)].tolist() == [0, count]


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


@pytest.mark.parametrize("columns", [7, 2**29, 2**31 - 1])
def test_occurrences_are_summed_in_tables_of_any_width(columns):
    last = columns - 1
    counts = sum_occurrences(np.array([2, 0, 2, 2]), np.array([last, 1, 0, last]), (4, columns))
    assert dict(counts.todok().items()) == {(0, 1): 1, (2, 0): 1, (2, last): 2}


def test_gaps_score_alike_in_batches_of_any_size(two_voices, monkeypatch):
    features = sentence_features(prepare(two_voices))
    whole = gaps.gap_table(features)
    monkeypatch.setattr(gaps, "_BATCH_GAPS", 7)
    assert gaps.gap_table(features).values == pytest.approx(whole.values, abs=1e-3)
