"""Fit a model like `forum`: a change scorer, and the other scorers on the seams that it finds."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from diarize.datasets.folds import grouped_folds
from diarize.datasets.lines import changes_of, lines_of
from diarize.datasets.problem import Problem
from diarize.datasets.threads import Thread
from diarize.errors import InputError
from diarize.models.calibration import Calibration
from diarize.models.changes import ChangeScorer
from diarize.models.model import Model
from diarize.models.presets import Preset
from diarize.pipeline.posts import post_seams
from diarize.spans import Turn
from diarize.training.changes import N_FOLDS, fit_change_scorer
from diarize.training.examples import make_examples, require_truth
from diarize.training.progress import ProgressBar, no_progress_bar
from diarize.training.stages import fit_core, settings_like, starting_core

LEAST_GROUPS = 40
# As in a patchwork, nothing is set aside and several authors are the rule.
_SETTINGS_OF = "patchwork"
# The later scorers train on a held-out quarter of the threads, or on about this many if fewer.
_MIN_PARTS, _HELD_OUT_THREADS = 4, 2000
# One in this many threads with a sentence a line is also used without its line breaks.
_RUN_TOGETHER_EVERY = 3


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
    changes, held_out_scorer = fit_change_scorer(folds, held_out, seed, progress)
    return with_line_scorer(changes, held_out_scorer, held_out, name, prose, seed, progress)


def with_line_scorer(
    changes: ChangeScorer,
    stand_in: ChangeScorer,
    threads: Sequence[Thread],
    name: str,
    prose: Preset,
    seed: int,
    progress: ProgressBar,
) -> Model:
    """Fit the core of a model that holds `changes`, on `threads` that `stand_in` has not seen."""
    core = starting_core(prose, ["en"])
    examples = make_examples(
        _problems(threads, seed), core, prose_only=False, seed=seed, progress=progress
    )
    for example in progress(examples, "Finding seams"):
        example.analysis.given_seams = post_seams(example.document, stand_in)
    fit_core(examples, core, seed=seed, progress=progress)
    settings, no_reference = settings_like(_SETTINGS_OF, name, examples), Calibration("", "", ())
    model = Model(settings=settings, core=core, calibration=no_reference, changes=changes)
    return model.with_own_calibration()
