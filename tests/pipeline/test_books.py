import os
import random
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress

import numpy as np
import pytest

import diarize
from diarize.cli import main
from diarize.datasets.corpus import Writing
from diarize.datasets.loading import data_folder
from diarize.datasets.problem import Problem
from diarize.evaluation.answers import as_turns
from diarize.evaluation.scoring import score
from diarize.features.comparison import OTHER_WRITER, Parts
from diarize.features.membership import sparse_one_hot
from diarize.models.archive import SHIPPED
from diarize.models.presets import load_model
from diarize.pipeline.books import spans
from diarize.pipeline.books.answers import is_book
from diarize.pipeline.books.blocks import read_blocks
from diarize.pipeline.books.model import load_scorers, save_scorers
from diarize.pipeline.books.sections import MAX_SECTIONS, cut_into_sections
from diarize.text.document import prepare
from recipes.books.scorers import BookExample, fit_book_scorers
from recipes.books.splicing import read_novels, splice_long
from tests.support.paths import TESTS

NOVELS = data_folder() / "novels"
needs_novels = pytest.mark.skipif(not NOVELS.is_dir(), reason=f"the novels are not in {NOVELS}")


def babble(sample, words, seed):
    """Any amount of text in a sample's voice: each word follows another as it did there."""
    rng, following, tokens = random.Random(seed), defaultdict(list), sample.split()
    for word, after in zip(tokens, [*tokens[1:], tokens[0]], strict=True):
        following[word].append(after)
    word, paragraphs = tokens[-1], []
    while words > 0:
        found = []
        while len(found) < 90 or not word.endswith("."):
            found.append(word := rng.choice(following[word]))
        paragraphs.append(" ".join(found))
        words -= len(found)
    return tuple(paragraphs)


@pytest.fixture(scope="module")
def writers(one_voice, two_voices):
    parts = one_voice.split("\n\n")[1:5], two_voices.split("\n\n")[-4:]
    samples = [" ".join(paragraphs).replace('"', "") for paragraphs in parts]
    return [
        [Writing("babble", f"writer {n}", "en", babble(sample, 9000, n))]
        for n, sample in enumerate(samples)
    ]


@pytest.fixture(scope="module")
def book(writers):
    return splice_long(writers, 13_000, (1800, 2400), np.random.default_rng(0))


@pytest.fixture(scope="module")
def segmented(book):
    return diarize.segment(book.text, 2)


def bcubed(text, result):
    problem = Problem("book", text.text, "diarization", text.turns)
    return score(problem, as_turns(result, problem))["bcubed_f"]


def test_an_author_who_returns_keeps_their_number(book, segmented):
    assert len(book.turns) >= 5
    assert "read in windows" in segmented.notes[0]
    assert bcubed(book, segmented) > 0.95


def test_a_long_result_keeps_the_promises_of_a_short_one(book, segmented):
    edges = [0, *(segment.end for segment in segmented.segments)]
    assert [segment.start for segment in segmented.segments] == edges[:-1]
    assert (edges[-1], segmented.segments[0].author) == (len(book.text), 0)
    assert segmented.posteriors.shape == (len(segmented.sentences), 2)
    assert segmented.posteriors.sum(axis=1) == pytest.approx(1)
    assert sum(segmented.n_authors_probabilities.values()) == pytest.approx(1)
    assert diarize.segment(book.text, 2) == segmented


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({"n_authors": 1}, {1}),
        ({"n_authors": 20}, {20}),
        ({"min_authors": 4, "max_authors": 5}, {4, 5}),
        ({"max_authors": 2}, {1, 2}),
    ],
)
def test_bounds_on_the_number_of_authors_hold(book, options, allowed):
    result = diarize.segment(book.text, **options)
    assert set(result.n_authors_probabilities) <= allowed
    assert len({segment.author for segment in result.segments}) == result.n_authors
    assert result.n_authors in allowed


@pytest.mark.parametrize("language", ["nl", "de"])
def test_another_language_is_called_uncalibrated(book, language):
    result = diarize.segment(book.text, 2, language=language)
    assert bcubed(book, result) > 0.9
    assert any("uncalibrated" in note and f"({language})" in note for note in result.notes)


def test_one_sentence_over_and_over_has_one_author():
    result = diarize.segment("The rain kept falling on the town that night. " * 1300)
    assert "read in windows" in result.notes[0]
    assert result.n_authors == 1


def test_essays_and_patchworks_are_not_books(book):
    assert not is_book(prepare(book.text[:40_000]), load_model("prose"))
    assert not is_book(prepare(book.text), load_model("patchwork"))


@pytest.mark.parametrize("call", [diarize.segment, diarize.find_intrusions, diarize.find_breaches])
def test_progress_counts_each_step_from_nothing_to_all(book, call):
    steps = defaultdict(list)
    call(book.text, progress=lambda name, done, total: steps[name].append((done, total)))
    assert steps
    for calls in steps.values():
        total = calls[0][1]
        assert total > 1
        assert calls == [(done, total) for done in range(total + 1)]


def test_the_command_shows_progress_in_a_terminal_only(book, tmp_path, capsys):
    path = tmp_path / "book.txt"
    path.write_text(book.text, encoding="utf-8")
    assert main(["segment", str(path)]) == 0
    assert capsys.readouterr().err == ""
    screen, terminal = pytest.importorskip("pty").openpty()
    command, shown = [sys.executable, "-m", "diarize", "segment", path], b""
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"Reading" in shown


def test_the_sections_are_bounded_however_many_changes_there_are():
    cuts = cut_into_sections(np.full(5000, 200.0), np.random.default_rng(0).random(4999), 2)
    assert MAX_SECTIONS / 2 < len(cuts) - 1 <= MAX_SECTIONS


def test_spans_compared_in_batches_get_the_odds_of_the_comparison(writers):
    text = splice_long(writers, 18_000, (1800, 2400), np.random.default_rng(0)).text
    blocks = read_blocks(prepare(text), load_model("prose"))
    background, scorer = blocks.comparer
    count = len(blocks)
    assert count > 80
    found = spans.compare_all(blocks, sparse_one_hot(np.arange(count)))[OTHER_WRITER]
    first, second = np.triu_indices(count, 1)
    table = Parts(blocks.counts, background).compare(np.eye(count), first, second)
    assert found[second, first] == pytest.approx(scorer.log_odds(table)[:, 1], abs=0.01)


def test_a_long_set_is_sampled_from_end_to_end_and_a_short_one_kept_whole():
    words, labels = np.full(210, 200.0), np.repeat([0, 1], [200, 10])
    long, short = (np.flatnonzero(row) for row in spans.samples_of(words, labels).toarray())
    assert long.tolist() == list(range(0, 200, 10))
    assert short.tolist() == list(range(200, 210))


def test_a_model_stored_without_a_comparison_divides_a_long_text(book):
    path = TESTS / "stored" / "0.1.0" / "tiny.model"
    result = diarize.segment(book.text, 2, preset=path)
    assert result.model.startswith("tiny-")
    assert bcubed(book, result) > 0.9
    assert diarize.find_breaches(book.text, preset=path).breaches


@pytest.mark.parametrize("words", [4500, 5500])
def test_two_writers_with_one_work_each_are_divided_at_either_length(writers, words):
    text = splice_long(writers, 0, (words, words + 1), np.random.default_rng(0))
    assert is_book(prepare(text.text), load_model("prose")) == (words > 5000)
    result = diarize.segment(text.text)
    assert result.n_authors == 2
    assert result.n_authors_probabilities[2] == max(result.n_authors_probabilities.values())
    assert bcubed(text, result) > 0.95


def test_the_shipped_model_is_small():
    assert (SHIPPED / "books.model").stat().st_size < 1e6


def test_training_gives_the_scorers_that_are_shipped(book, writers, tmp_path):
    shipped, rng = load_scorers(), np.random.default_rng(1)
    texts = [book, splice_long(writers[:1], 5000, (2000, 2001), rng)]
    mixed, alone = [BookExample.of(text, load_model("prose")) for text in texts]
    save_scorers(fit_book_scorers([*[mixed] * 12, alone]), tmp_path / "books.model")
    trained = load_scorers(tmp_path / "books.model")
    assert {name: scorer.features for name, scorer in trained.items()} == {
        name: scorer.features for name, scorer in shipped.items()
    }


@needs_novels
def test_three_novelists_are_told_apart():
    by_name = defaultdict(list)
    for novel in read_novels(NOVELS):
        by_name[novel.author].append(novel)
    three = [by_name[name] for name in ("Burnett", "Haggard", "Stevenson")]
    rng = np.random.default_rng(0)
    texts = [splice_long(three, 40_000, (2000, 3500), rng) for _ in range(3)]
    assert np.mean([bcubed(text, diarize.segment(text.text)) for text in texts]) > 0.75
    breaches = diarize.find_breaches(texts[0].text).breaches
    starts = [turn.start for turn in texts[0].turns[1:]]
    near = [any(abs(breach.offset - start) < 1000 for breach in breaches) for start in starts]
    assert np.mean(near) > 0.5
    assert len(breaches) < 1.5 * len(starts)
    assert any(breach.evidence for breach in breaches)


@needs_novels
def test_two_novelists_with_one_novel_each_are_divided():
    paths = NOVELS / "Burnett_Garden_1911.txt", NOVELS / "Haggard_Sheallan_1921.txt"
    first, second = (diarize.read(path)[50_000:150_000] for path in paths)
    result = diarize.segment(f"{first}\n\n{second}")
    assert result.n_authors == 2
    assert result.segments[1].start == pytest.approx(len(first), abs=3000)


@needs_novels
def test_an_untouched_novel_has_one_author_and_is_not_accused():
    text = diarize.read(NOVELS / "Burnett_Lord_1886.txt")
    assert diarize.segment(text).n_authors == 1
    assert diarize.find_intrusions(text).verdict == "consistent"
