"""The steps of the search in long texts."""

import numpy as np
import pytest

import diarize
from diarize.features.comparison import OTHER_WRITER, Parts
from diarize.legacy.books.answers import is_book
from diarize.legacy.books.blocks import read_blocks, sparse_one_hot
from diarize.legacy.books.pairs import compare_all, samples_of
from diarize.legacy.books.sections import MAX_SECTIONS, cut_into_sections
from diarize.models.archive import SHIPPED
from diarize.models.presets import PROSE_OF_0_2, load_model
from diarize.text.document import prepare
from recipes.long_texts import splice_long
from tests.support.long_texts import bcubed, spliced_book, two_writers
from tests.support.paths import TESTS


@pytest.fixture(scope="module")
def book():
    return spliced_book()


def test_essays_and_patchworks_are_not_books(book):
    assert not is_book(prepare(book.text[:40_000]), load_model(PROSE_OF_0_2))
    assert not is_book(prepare(book.text), load_model(SHIPPED / "patchwork-2.model"))


def test_the_sections_are_bounded_however_many_changes_there_are():
    cuts = cut_into_sections(np.full(5000, 200.0), np.random.default_rng(0).random(4999), 2)
    assert MAX_SECTIONS / 2 < len(cuts) - 1 <= MAX_SECTIONS


def test_spans_compared_in_batches_get_the_odds_of_the_comparison():
    text = splice_long(two_writers(), 18_000, (1800, 2400), np.random.default_rng(0)).text
    blocks = read_blocks(prepare(text), load_model(PROSE_OF_0_2))
    background, scorer = blocks.comparer
    count = len(blocks)
    assert count > 80
    found = compare_all(blocks, sparse_one_hot(np.arange(count)))[OTHER_WRITER]
    first, second = np.triu_indices(count, 1)
    table = Parts(blocks.counts, background).compare(np.eye(count), first, second)
    assert found[second, first] == pytest.approx(scorer.log_odds(table)[:, 1], abs=0.01)


def test_a_long_set_is_sampled_from_end_to_end_and_a_short_one_kept_whole():
    words, labels = np.full(210, 200.0), np.repeat([0, 1], [200, 10])
    long, short = (np.flatnonzero(row) for row in samples_of(words, labels).toarray())
    assert long.tolist() == list(range(0, 200, 10))
    assert short.tolist() == list(range(200, 210))


def test_a_model_stored_without_a_comparison_divides_a_long_text(book):
    path = TESTS / "stored" / "0.1.0" / "tiny.model"
    result = diarize.segment(book.text, 2, preset=path)
    assert result.model.startswith("tiny-")
    assert bcubed(book, result) > 0.9
    assert diarize.find_breaches(book.text, preset=path).breaches


def test_the_shipped_model_is_small():
    assert (SHIPPED / "books.model").stat().st_size < 1e6
