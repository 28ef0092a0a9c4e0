"""The forum preset, and models like it."""

import json
import random
import subprocess
import sys
import textwrap
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, log_softmax, logit

import diarize
from diarize import methods
from diarize.cli import main
from diarize.datasets.problem import Problem, changes_of, lines_of, turns_from
from diarize.evaluation.answers import as_turns, by_line, solve
from diarize.models.archive import SHIPPED, read_archive
from diarize.models.changes import MAX_LINES, NEVER, decide, odds_of_any, windows
from diarize.models.line_head import ANY_CHANGE
from diarize.models.presets import load_model
from diarize.pipeline.posts import Posts
from diarize.pipeline.windows import window
from diarize.text.document import prepare
from diarize.training import fit_model
from diarize.training.forum_model import _authors_of_runs
from diarize.training.line_head import _GATE_WEIGHT, _gradients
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
CHAT = [
    "Honestly I don't get why you'd even bother with that mod lol.",
    "I tried it on my PC and it's sooo buggy!!",
    "You can't save, you can't craft, and the dragons just kinda float there.",
    "My buddy says you gotta reinstall the whole game, but nah, I'm not doing that.",
    "Anyway if you find a patch, ping me, ok?",
    "I'd love to get my old save back, I had like 300 hours on it!",
]
CHANGES = [0, 0, 1, 0, 0, 1, 0]
TEXT = "\n".join(LINES) + "\n"


@pytest.fixture(scope="module")
def scorer():
    return load_model("forum").line_scorer


def test_the_models_borrow_what_they_share():
    files = SHIPPED / "forum-2.model", SHIPPED / "forum-neural-2.model"
    assert sum(path.stat().st_size for path in files) < 3e6


def test_the_neural_twin_keeps_the_released_line_scorer():
    now, then = (read_archive(SHIPPED / f"forum-neural{end}.model", "model") for end in ("-2", ""))
    starts = ("changes/", "line head/", "encoders/", "blend")
    names = [name for name in now | then if name.startswith(starts)]
    assert [name for name in names if now.get(name) != then.get(name)] == []
    assert "scorers/pairs.txt" not in now


def test_the_preset_needs_no_code_of_earlier_releases():
    code = f"import sys, diarize; diarize.segment({TEXT!r}, preset='forum'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "diarize.pipeline.posts" in modules
    assert "diarize.legacy" not in modules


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
    assert expit(odds_of_any(logit([0.5, 0.2]))) == pytest.approx(0.6)
    assert decide(logit([0.1, 0.3, 0.1])).tolist() == [0, 0, 0]
    assert decide(logit([0.3, 0.35, 0.2])).tolist() == [0, 1, 0]
    assert decide(logit([0.6, 0.4, 0.9])).tolist() == [1, 0, 1]
    assert decide(np.zeros(0)).tolist() == []


def test_doubtful_gaps_do_not_make_any_change_true(one_voice):
    problem = Problem("problem-1", one_voice, "any-change")
    doubtful = np.full(len(lines_of(one_voice)) - 1, logit(0.3))
    assert len(by_line(problem, load_model("forum"), doubtful)) == 1


def test_any_change_looks_inside_a_line(one_voice):
    first, core = " ".join(one_voice.split("\n\n")[1:4]), load_model("forum").core
    joined, regression = " ".join([first, *CHAT]), core.regressions[ANY_CHANGE]
    # Six in seven of PAN 2018's texts have no change. This puts the prior at even odds.
    even = replace(regression, intercept=regression.intercept + np.log(6))
    model = replace(load_model("forum"), core=replace(core, regressions={ANY_CHANGE: even}))
    for text, starts in ((first, [0]), (joined, [0, len(first) + 1])):
        turns = solve(Problem("problem-1", text, "any-change"), preset=model)
        assert [turn.start for turn in turns] == starts


@pytest.mark.parametrize("text", ["Yes.", "? ! ?", "One. Two. Three.", "A b. " * 500])
def test_any_change_answers_for_any_line(text):
    assert solve(Problem("problem-1", text, "any-change"))[-1].end == len(text)


UNPUNCTUATED = [line.lower().rstrip(".!?") for line in LINES]


@pytest.mark.parametrize("lines", [LINES, UNPUNCTUATED, LINES[1:5], UNPUNCTUATED[1:5]])
@pytest.mark.parametrize("separator", ["\n", "\r\n", "\n\n"])
def test_the_public_calls_change_author_where_pan_does(lines, separator):
    problem = Problem("problem-1", separator.join(lines), "changes")
    borders = [turn.start for turn in solve(problem)[1:]]
    assert borders
    for call in (diarize.segment, diarize.find_breaches):
        turns = as_turns(call(problem.text, preset="forum"), problem)
        assert [turn.start for turn in turns[1:]] == borders


@pytest.mark.parametrize("text", [LINES[0], *("\n".join(LINES[i : i + 2]) for i in range(7))])
def test_a_short_thread_has_one_author_only_if_that_is_likelier(text):
    result = diarize.segment(text, preset="forum")
    assert (result.n_authors == 1) == (result.n_authors_probabilities[1] >= 0.5)


def test_a_line_scorer_reads_what_has_no_letters_too(scorer):
    lines = [f"{LINES[0]} 😂", *LINES[1:4], "???", *LINES[4:]]
    posts = Posts.of(prepare("\n".join(lines), prose_only=False, keep_lines=True), scorer)
    own = expit(scorer.log_odds(lines))
    assert posts.seams == pytest.approx([*own[:3], 1 - (1 - own[3]) * (1 - own[4]), *own[5:]])


@pytest.mark.parametrize("separator", ["\n", "\r"])
def test_a_section_of_a_thread_is_scored_without_the_rest(scorer, separator):
    lines = ["!!!", *LINES[:4], "???", *LINES[4:], "!!!"]
    document = prepare(separator.join(lines), prose_only=False, keep_lines=True)
    posts = Posts.of(window(document, 2, 6), scorer)
    assert posts.between_lines.all()
    assert posts.several_odds == pytest.approx(odds_of_any(scorer.log_odds(lines[3:8])))


def test_more_authors_than_lines_can_be_asked_for():
    text = " ".join(LINES[:3]) + "\n" + " ".join(LINES[6:])
    assert diarize.segment(text, 4, preset="forum").n_authors == 4


def test_wrapped_posts_between_blank_lines_are_read_whole():
    posts = [" ".join(own) for own in (LINES[:3], LINES[3:6], LINES[6:])]
    texts = "\n\n".join(posts), "\n\n".join(textwrap.fill(post, 60) for post in posts)
    plain, wrapped = (diarize.find_breaches(text, preset="forum").breaches for text in texts)
    assert wrapped == plain != ()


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
    check = diarize.find_intrusions("\n\n".join([text, *CHAT]), preset="forum")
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


def test_the_head_s_gradients_are_those_of_its_loss():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) for shape in ((4, 5), (6, 3), (6, 2))]
    inputs, changes, sets = rng.normal(size=(8, 3)), np.arange(8) % 2, np.eye(2).repeat(4, axis=0)
    kept = rng.integers(2, size=(8, 5)) * 2.0

    def loss(hidden, experts, gate):
        units = np.maximum(inputs @ hidden[:-1] + hidden[-1], 0) * kept
        odds, of_sets = (units @ layer[:-1] + layer[-1] for layer in (experts, gate))
        misfits = np.logaddexp(0, odds) - changes[:, None] * odds
        own = misfits[:, :-1] - _GATE_WEIGHT * log_softmax(of_sets, axis=1)
        return ((own * sets).sum(axis=1) + misfits[:, -1]).mean()

    steps = [1e-6 * rng.normal(size=layer.shape) for layer in layers]
    gradients = _gradients(layers, inputs, changes, sets, kept)
    expected = sum(map(np.vdot, gradients, steps))
    assert loss(*map(np.add, layers, steps)) - loss(*layers) == pytest.approx(expected, rel=1e-3)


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
        assert saved.line_scorer.log_odds(lines) == pytest.approx(
            model.line_scorer.log_odds(lines), abs=0.01
        )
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
