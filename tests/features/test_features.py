import numpy as np
import pytest

import diarize
from diarize.features.habits import count_habits
from diarize.features.items import Units, sum_occurrences
from diarize.features.vectors import extract, sentence_vectors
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


@pytest.mark.parametrize("columns", [7, 2**29, 2**31 - 1])
def test_occurrences_are_summed_in_tables_of_any_width(columns):
    last = columns - 1
    counts = sum_occurrences(np.array([2, 0, 2, 2]), np.array([last, 1, 0, last]), (4, columns))
    assert dict(counts.todok().items()) == {(0, 1): 1, (2, 0): 1, (2, last): 2}
