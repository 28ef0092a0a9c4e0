import os
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

import diarize
from diarize.cli import main
from diarize.datasets.loading import data_folder
from diarize.models.presets import load_model
from recipes.long_texts import read_novels, splice_long, stretch
from tests.support.long_texts import bcubed, spliced_book, two_writers

NOVELS = data_folder() / "novels"
needs_novels = pytest.mark.skipif(not NOVELS.is_dir(), reason=f"the novels are not in {NOVELS}")


@pytest.fixture(scope="module")
def book():
    return spliced_book()


@pytest.fixture(scope="module")
def segmented(book):
    return diarize.segment(book.text, 2)


def test_an_author_who_returns_keeps_their_number(book, segmented):
    assert len(book.turns) >= 5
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


@pytest.mark.parametrize("language", ["fi", "tr"])
def test_another_language_is_called_uncalibrated(book, language):
    result = diarize.segment(book.text, 2, language=language)
    assert bcubed(book, result) > 0.9
    assert any("uncalibrated" in note for note in result.notes)


def test_one_sentence_over_and_over_has_one_author():
    result = diarize.segment("The rain kept falling on the town that night. " * 1300)
    assert result.n_authors == 1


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


@pytest.mark.parametrize("words", [4500, 5500])
def test_two_writers_with_one_work_each_are_divided_at_either_length(words):
    text = splice_long(two_writers(), 0, (words, words + 1), np.random.default_rng(0))
    result = diarize.segment(text.text)
    assert result.n_authors == 2
    assert result.n_authors_probabilities[2] == max(result.n_authors_probabilities.values())
    assert bcubed(text, result) > 0.95


@needs_novels
def test_three_novelists_are_told_apart():
    by_name = defaultdict(list)
    for novel in read_novels(NOVELS):
        by_name[novel.author].append(novel)
    three = [by_name[name] for name in ("Burnett", "Haggard", "Stevenson")]
    rng = np.random.default_rng(0)
    texts = [splice_long(three, 40_000, (2000, 3500), rng) for _ in range(3)]
    assert np.mean([bcubed(text, diarize.segment(text.text, 3)) for text in texts]) > 0.85
    assert np.mean([bcubed(text, diarize.segment(text.text)) for text in texts]) > 0.75
    breaches = diarize.find_breaches(texts[0].text).breaches
    starts = [turn.start for turn in texts[0].turns[1:]]
    near = [any(abs(breach.offset - start) < 1000 for breach in breaches) for start in starts]
    assert np.mean(near) > 0.5
    assert sum(near) > 0.5 * len(breaches)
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
    # The child's two misspelt letters are in another voice, and their quotation marks do not close.
    letters = [(at, at + 1800) for at in map(text.index, ("My dear mr hobbs", "I write this in a"))]
    assert diarize.find_intrusions(text, ignore=letters).verdict == "consistent"


def interrupted(words):
    """One writer's 9,000 words twice over, and where so many `words` by another lie between."""
    (host,), (guest,) = two_writers()
    passage = stretch(guest, words, np.random.default_rng(0)).text
    start = len(host.text) + 2
    return f"{host.text}\n\n{passage}\n\n{host.text}", (start, start + len(passage))


@pytest.mark.parametrize("words", [400, 7000])
def test_a_passage_or_a_whole_chapter_by_someone_else_is_found_in_a_long_text(words):
    text, span = interrupted(words)
    check = diarize.find_intrusions(text)
    assert check.verdict == "suspicious"
    (passage,) = check.passages
    assert (passage.start, passage.end) == pytest.approx(span, abs=200)
    is_inside = np.array([span[0] <= sentence.start < span[1] for sentence in check.sentences])
    assert check.sentence_scores[is_inside].mean() > 0.5 > check.sentence_scores[~is_inside].mean()


def test_a_long_text_by_one_writer_is_consistent():
    check = diarize.find_intrusions(interrupted(0)[0])
    assert (check.verdict, check.passages) == ("consistent", ())
    assert "long one-author texts" in check.reference.description


def test_a_text_too_long_for_the_check_to_have_power_is_not_cleared(one_voice):
    model = load_model("prose")
    model = replace(model, settings=replace(model.settings, section_words=100, window_words=40))
    check = diarize.find_intrusions(one_voice, preset=model)
    assert (check.verdict, check.p_value) == ("inconclusive", None)
    assert "would pass unseen" in check.notes[0]
    assert "p-value" not in " ".join(check.notes)
