"""Fit a model like `forum`: a change scorer, its head, and the core on the seams that they find."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from diarize.datasets.folds import grouped_folds
from diarize.datasets.problem import Problem, changes_of, lines_of
from diarize.datasets.threads import Thread
from diarize.errors import InputError
from diarize.models.calibration import Calibration
from diarize.models.changes import ChangeScorer
from diarize.models.core import Regression
from diarize.models.line_head import ANY_CHANGE, LineHead, ScorerWithHead
from diarize.models.model import Model
from diarize.models.presets import Preset
from diarize.network.model import Network
from diarize.network.threads import cuts_of
from diarize.pipeline.posts import Posts
from diarize.spans import Turn
from diarize.training.changes import N_FOLDS, fit_change_scorer
from diarize.training.examples import make_examples, require_truth
from diarize.training.line_head import fit_line_head, with_blend
from diarize.training.progress import ProgressBar, no_progress_bar
from diarize.training.stages import Rows, fit_core, fit_regression, settings_like, starting_core

LEAST_GROUPS = 40
# As in a patchwork, nothing is set aside and several authors are the rule.
_SETTINGS_OF = "patchwork"
# The later scorers train on a held-out quarter of the threads, or on about this many if fewer.
_MIN_PARTS, _HELD_OUT_THREADS = 4, 2000
# One in this many threads with a sentence a line is also used without its line breaks.
_RUN_TOGETHER_EVERY = 3
# The core is slow to fit and starts from that of `prose`, so it takes at most this many threads.
_CORE_THREADS = 1000
# A set teaches whether there is any change only if it has this many threads with and without one.
_LEAST_OF_EACH = 10


def threads_of(problems: Sequence[Problem]) -> list[Thread]:
    """Convert labelled `problems` to threads, with a unit for each line."""
    require_truth(problems)
    numbers: dict[str, int] = {}
    return [
        Thread(
            problem.corpus,
            problem.name,
            tuple(lines_of(problem.text)),
            tuple(changes_of(problem.truth or (), problem.text)),
            numbers.setdefault(problem.group or problem.name, len(numbers)),
        )
        for problem in problems
    ]


def _authors_of_runs(n_runs: int, n_authors: int | None, rng: np.random.Generator) -> list[int]:
    """Draw an author for each run, as PAN gives only the number of authors."""
    n_new = max(min(n_authors or n_runs, n_runs) - 2, 0)
    is_new = rng.permutation(max(n_runs - 2, 0)) < n_new
    authors = [0, 1][:n_runs]
    for new in is_new:
        earlier = sorted(set(authors) - {authors[-1]})
        authors.append(max(authors) + 1 if new else int(rng.choice(earlier)))
    return authors


def _problem(thread: Thread, separator: str, rng: np.random.Generator) -> Problem:
    text = "".join(line + separator for line in thread.lines)
    ends = np.cumsum([len(line) + 1 for line in thread.lines]).tolist()
    runs = list(pairwise([0, *compress(ends, thread.changes), len(text)]))
    authors = _authors_of_runs(len(runs), thread.n_authors, rng)
    truth = tuple(Turn(*run, author) for run, author in zip(runs, authors, strict=True))
    return Problem(thread.name, text, "diarization", truth, "en", group=str(thread.group))


def _problems(threads: Sequence[Thread], seed: int) -> list[Problem]:
    rng = np.random.default_rng(seed)
    short = [thread for thread in threads if thread.has_short_lines]
    return [_problem(thread, "\n", rng) for thread in threads] + [
        _problem(thread, " ", rng) for thread in short[::_RUN_TOGETHER_EVERY]
    ]


def fit_forum_model(
    threads: Sequence[Thread],
    *,
    name: str,
    prose: Preset = "prose",
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> Model:
    """Train a model like `forum`.

    Args:
        threads: Labelled threads. Those with under two lines of words are left out.
        name: What results call the model.
        prose: The model whose network the new one builds on.
        seed: The same seed and threads give the same model.
        progress: Wraps each long loop.

    Raises:
        InputError: The threads form fewer than LEAST_GROUPS groups that share no text.
    """
    threads = [t for t in threads if sum(any(map(str.isalpha, line)) for line in t.lines) > 1]
    groups = np.array([thread.group for thread in threads])
    if len(set(groups)) < LEAST_GROUPS:
        raise InputError(
            f"a model like forum needs {LEAST_GROUPS} documents of two lines or more that share "
            f"no text, and there are {len(set(groups))}"
        )
    n_parts = min(max(_MIN_PARTS, len(threads) // _HELD_OUT_THREADS), LEAST_GROUPS)
    is_held_out = grouped_folds(groups, n_parts, seed=seed) == 0
    held_out, rest = list(compress(threads, is_held_out)), list(compress(threads, ~is_held_out))
    fold_of = grouped_folds(groups[~is_held_out], N_FOLDS, seed=seed)
    folds = [list(compress(rest, fold_of == fold)) for fold in range(N_FOLDS)]
    changes, stand_in = fit_change_scorer(folds, held_out, seed, progress)
    head = fit_line_head(starting_core(prose, ["en"]).network, rest, seed, progress)
    return with_line_scorer(
        changes,
        stand_in,
        head,
        rest,
        held_out,
        name=name,
        prose=prose,
        seed=seed,
        progress=progress,
    )


def _fit_any_change(
    network: Network, threads: Sequence[Thread], progress: ProgressBar
) -> Regression | None:
    counts = Counter((thread.set, any(thread.changes)) for thread in threads)
    mixed = [t for t in threads if min(counts[t.set, True], counts[t.set, False]) >= _LEAST_OF_EACH]
    rows = [
        Rows(cuts.table, np.array([any(thread.changes)]), np.ones(1))
        for thread in progress(mixed, "Comparing the sides of cuts")
        if (cuts := cuts_of(network, "\n".join(thread.lines)))
    ]
    return fit_regression(rows, None, ridge=0.1) if len(rows) >= 2 * _LEAST_OF_EACH else None


def with_line_scorer(
    changes: ChangeScorer,
    stand_in: ChangeScorer,
    head: LineHead,
    seen: Sequence[Thread],
    unseen: Sequence[Thread],
    *,
    name: str,
    prose: Preset,
    seed: int,
    progress: ProgressBar,
) -> Model:
    """Fit the rest of a model around a change scorer and a head.

    Args:
        changes: The model's change scorer.
        stand_in: That one, or one like it, that has not seen `unseen`.
        head: A head on the network of `prose` that has not seen `unseen`.
        seen: The other threads. They serve the regression for any change, which reads no scorer.
        unseen: The threads on which the head is weighed and the core is fitted.
        name: What results call the model.
        prose: The model whose network the new one builds on.
        seed: Seeds the folds and the trees.
        progress: Wraps each long loop.
    """
    core = starting_core(prose, ["en"])
    head = with_blend(head, core.network, stand_in, unseen)
    scorer = ScorerWithHead(stand_in, core.network, head)
    problems = _problems(unseen[:: len(unseen) // _CORE_THREADS + 1], seed)
    examples = make_examples(
        problems, core, prose_only=False, keep_lines=True, seed=seed, progress=progress
    )
    for example in progress(examples, "Finding seams"):
        example.analysis.posts = Posts.of(example.document, scorer)
    fit_core(examples, core, seed=seed, progress=progress)
    if any_change := _fit_any_change(core.network, [*seen, *unseen], progress):
        core.regressions[ANY_CHANGE] = any_change
    return Model(
        settings=replace(settings_like(_SETTINGS_OF, name, examples), keep_lines=True),
        core=core,
        calibration=Calibration("", "", ()),
        changes=changes,
        line_head=head,
    ).with_own_calibration()
