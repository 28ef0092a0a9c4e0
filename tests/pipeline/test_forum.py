"""The forum preset, and models like it."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

import diarize
from diarize import methods
from diarize.cli import main
from diarize.datasets.lines import changes_of, lines_of, turns_from
from diarize.datasets.problem import Problem
from diarize.evaluation.answers import solve
from diarize.models.archive import SHIPPED
from diarize.models.changes import MAX_LINES, NEVER, decide, decide_any, windows
from diarize.models.presets import load_model
from diarize.training import fit_model
from diarize.training.forum_model import _authors_of_runs
from tests.support.made_problems import paragraph

# Model-written.
LINES = [
    "My landlord has kept the whole deposit and says that the carpet in the bedroom was stained.",
    "I have photographs of the carpet from the day I moved in, and the landlord has seen them.",
    "Can I take the landlord to small claims court for the deposit, or do I need a lawyer?",
    "lol russia’s army can’t fuel its own tanks and putin still thinks he’s winning the war!",
    "the tanks ukraine captured last year are doing more in this war than putin’s army ever did.",
    "and russia’s generals won’t tell putin that, they’re scared of him and of the war ending.",
    "The Senate will vote on the budget next week, and the Republicans do not have the votes.",
    "If the Democrats in the Senate hold together, the Republicans will have to amend the budget.",
]
CHANGES = [0, 0, 1, 0, 0, 1, 0]
TEXT = "\n".join(LINES) + "\n"


@pytest.fixture(scope="module")
def scorer():
    return load_model("forum").changes


def test_the_model_fits_in_8_megabytes():
    assert (SHIPPED / "forum.model").stat().st_size < 8e6


def test_it_finds_plain_changes(scorer):
    assert decide(scorer.log_odds(LINES)).tolist() == CHANGES


def test_a_thread_is_scored_alike_alone_and_among_others(scorer):
    threads = [LINES, LINES[::-1], LINES[:2], LINES[:1], []]
    for thread, odds in zip(threads, scorer.log_odds_of_many(threads), strict=True):
        assert odds.shape == (max(len(thread) - 1, 0),)
        assert odds == pytest.approx(scorer.log_odds(thread))


def test_the_way_a_file_is_saved_changes_nothing(scorer):
    saved = "\ufeff" + TEXT.replace("\n", " \r\n").replace(" the ", "\u00a0the  ")
    assert scorer.log_odds(lines_of(saved)).tolist() == scorer.log_odds(LINES).tolist()


def test_a_blank_line_stays_with_the_text_before_it(scorer):
    odds = scorer.log_odds([text for line in LINES for text in ("", line)])
    assert odds[2::2].tolist() == scorer.log_odds(LINES).tolist()
    assert {odds[0], *odds[1::2]} == {NEVER}


@pytest.mark.parametrize("lines", [["?", "!"], ["😀", "1", "語"], ["a"] * 200, ["x" * 50_000, "y"]])
def test_lines_without_prose_get_finite_odds(scorer, lines):
    odds = scorer.log_odds(lines)
    assert len(odds) == len(lines) - 1
    assert np.isfinite(odds).all()
    assert (odds > NEVER).all()


@pytest.mark.parametrize("n_lines", [2, 80, 81, 120, 121, 122, 500])
def test_the_windows_answer_for_every_gap_once(n_lines):
    after = np.arange(n_lines)
    covered = np.concatenate([after[lines][1:][own] for lines, own in windows(n_lines)])
    assert covered.tolist() == list(range(1, n_lines))


def test_too_many_lines_are_refused(scorer):
    with pytest.raises(diarize.InputError, match="the limit is 200,000"):
        scorer.log_odds(["a"] * (MAX_LINES + 1))


def test_several_unlikely_changes_add_up_to_one_somewhere():
    assert decide_any(logit([0.1, 0.3, 0.1])).tolist() == [0, 0, 0]
    assert decide_any(logit([0.3, 0.4, 0.2])).tolist() == [0, 1, 0]
    assert decide_any(logit([0.6, 0.4, 0.9])).tolist() == [1, 0, 1]


def test_pan_uses_the_preset_for_both_forum_tasks(tmp_path):
    (tmp_path / "problem-1.txt").write_bytes(TEXT.encode())
    for task in ("changes", "any-change"):
        assert main(["pan", "-i", str(tmp_path), "-o", str(tmp_path / "out"), "--task", task]) == 0
    answers = {path.name: json.loads(path.read_text()) for path in (tmp_path / "out").iterdir()}
    positions = [TEXT.index("lol"), TEXT.index("The Senate")]
    assert answers == {
        "solution-problem-1.json": {"changes": CHANGES},
        "problem-1.truth": {"changes": True, "positions": positions},
    }


def test_the_public_calls_take_the_preset():
    text = "\n\n".join(LINES)
    starts = [text.index("lol"), text.index("The Senate")]
    assert [b.offset for b in diarize.find_breaches(text, preset="forum").breaches] == starts
    result = diarize.segment(text, 3, preset="forum")
    assert [segment.start for segment in result.segments] == [0, *starts]
    assert diarize.segment(text, preset="forum").n_authors > 1
    check = diarize.find_intrusions(text, preset="forum")
    assert check.verdict == "inconclusive"
    assert check.candidates


def test_an_ignored_line_is_read_as_if_it_were_not_there():
    notice = "This thread has been locked by the moderators.\n\n"
    text = "\n\n".join(LINES)
    plain = diarize.find_breaches(text, preset="forum").breaches
    found = diarize.find_breaches(notice + text, preset="forum", ignore=[(0, len(notice))]).breaches
    assert [b.probability for b in found] == [b.probability for b in plain] != []


@pytest.mark.parametrize(("n_runs", "n_authors"), [(1, 1), (2, 2), (7, 2), (9, 4), (4, None)])
def test_drawn_authors_fit_what_is_known(n_runs, n_authors):
    authors = _authors_of_runs(n_runs, n_authors, np.random.default_rng(0))
    assert len(authors) == n_runs
    assert np.diff(authors).all()
    assert len(set(authors)) == (n_authors or n_runs)


def made_thread(seed):
    rng = random.Random(seed)
    authors = [author for author in rng.sample(range(3), 3) for _ in range(rng.randint(1, 3))]
    text = "".join(paragraph(author, rng, 1)[:-1] for author in authors)
    return Problem(f"problem-{seed}", text, "changes", turns_from(np.diff(authors), text))


def test_a_model_like_forum_learns_and_survives_saving(tmp_path):
    model = fit_model([made_thread(seed) for seed in range(160)], like="forum")
    model.save(tmp_path / "own.model")
    saved = load_model(tmp_path / "own.model")
    assert saved.identity == model.identity
    for unseen in map(made_thread, range(500, 505)):
        lines = lines_of(unseen.text)
        assert saved.changes.log_odds(lines).tolist() == model.changes.log_odds(lines).tolist()
        answer = solve(replace(unseen, truth=None), preset=saved)
        assert changes_of(answer, unseen.text) == changes_of(unseen.truth, unseen.text)


def test_too_few_threads_are_refused():
    with pytest.raises(diarize.InputError, match=r"needs 40 documents .* there are 5"):
        fit_model([made_thread(seed) for seed in range(5)], like="forum")


def test_the_style_signal_puts_one_writer_s_sentences_together():
    rows = methods.signal(TEXT, "style", language="en")
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-5)
    assert rows[0] @ rows[1] > rows[0] @ rows[3]
    with pytest.raises(diarize.InputError, match="for English"):
        methods.signal(TEXT, "style", language="nl")


def test_carriage_returns_alone_are_not_taken_for_one_line():
    with pytest.raises(diarize.InputError, match="carriage returns"):
        solve(Problem("problem-1", TEXT.replace("\n", "\r"), "changes"))
