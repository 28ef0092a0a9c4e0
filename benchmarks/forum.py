"""The forum preset on the held-out part of each set, beside answers that read nothing."""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

import diarize
from benchmarks.reporting import start
from diarize.datasets.loading import data_folder, load
from diarize.datasets.problem import changes_of, lines_of, turns_between, turns_from
from diarize.datasets.threads import FORUM_NAMES, forum_parts
from diarize.evaluation.answers import as_turns, by_line, solve
from diarize.evaluation.bench import Entrant, run_bench
from diarize.evaluation.metrics import bcubed, calibration_error, gap_counts, macro_f1
from diarize.evaluation.scoring import scoring_for
from diarize.evaluation.tables import Grid
from diarize.models.presets import load_model
from recipes.sliver import sized

# The problems of each set that go through the public calls.
CALLED = 40


def at_random(rate, rng, problem):
    return turns_from(rng.random(len(lines_of(problem.text)) - 1) < rate, problem.text)


def answering(problems, model):
    """An entrant that answers as `diarize pan` does, and its log odds."""
    threads, scorer = [lines_of(problem.text) for problem in problems], model.line_scorer
    is_batched = model.encoders is None
    odds = scorer.log_odds_of_many(threads) if is_batched else list(map(scorer.log_odds, threads))
    odds_of = {problem.name: own for problem, own in zip(problems, odds, strict=True)}
    return Entrant(lambda problem: by_line(problem, model, odds_of[problem.name])), odds


def line_by_line(name, problems, model, rate):
    """The random baseline is told the set's rate of changes, and the model is not."""
    entrant, odds = answering(problems, model)
    lesser = load_model("forum") if model.encoders else replace(model, core=None)
    entrants = {
        "model": entrant,
        "without": answering(problems, lesser)[0],
        "never": Entrant(partial(at_random, 0, np.random.default_rng(0))),
        "always": Entrant(partial(at_random, 1, np.random.default_rng(0))),
        "random": Entrant(partial(at_random, rate, np.random.default_rng(0))),
    }
    table = run_bench(entrants, problems, scoring_for(problems[0].task))
    if any(row.failures for row in table.rows):
        raise SystemExit(table.notes[-1])
    measure = table.measures[0]
    scores = [table[label].estimates[measure.key] for label in entrants]
    true = [change for problem in problems for change in changes_of(problem.truth, problem.text)]
    error = calibration_error(expit(np.concatenate(odds)), true)
    figures = [f"{value:.3f}" for value in (*(score.mean for score in scores[1:]), error)]
    return [name, str(len(problems)), measure.title, str(scores[0]), *figures]


def public_calls(name, problems, model, n_authors):
    """BCubed needs to know who returns, which the number of authors settles in most threads."""
    tallies, f, one, counts, chances, agrees = [], [], [], [], [], []
    for problem in problems:
        options, k = {"preset": model, "language": "en"}, n_authors[problem.name]
        breaches = diarize.find_breaches(problem.text, **options)
        tallies.append(gap_counts(problem, as_turns(breaches, problem)))
        result = diarize.segment(problem.text, **options)
        answers = as_turns(result, problem), solve(problem, preset=model)
        agrees.append(len({tuple(changes_of(turns, problem.text)) for turns in answers}) == 1)
        counts.append(result.n_authors == k)
        chances.append(result.n_authors_probabilities[result.n_authors])
        if k <= 2 or k == len(problem.truth):
            truth = [turn._replace(author=turn.author % k) for turn in problem.truth]
            f.append(bcubed(truth, as_turns(result, replace(problem, truth=None))).f)
            one.append(bcubed(truth, turns_between([], len(problem.text))).f)
    commonest = np.bincount([n_authors[problem.name] for problem in problems]).max() / len(problems)
    means = [np.mean(values) for values in (agrees, f, one, counts, chances)]
    return [name, *(f"{v:.2f}" for v in (macro_f1(np.sum(tallies, axis=0)), *means, commonest))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", help="measure the neural model, line by line only")
    run = start(__file__, parser)
    model, parts = load_model("forum", run.args.encoder), forum_parts(data_folder() / "forum")
    lines, calls = [], []
    for name in FORUM_NAMES:
        problems = load(f"{name}-test")
        rate = np.mean([c for t in parts["train"] if t.set == name for c in t.changes])
        lines.append(line_by_line(name, problems, model, rate))
        n_authors = {t.name: t.n_authors for t in parts["test"] if t.set == name}
        if not model.encoders and problems[0].task == "changes":
            calls.append(public_calls(name, problems[: sized(CALLED, 2)], model, n_authors))
    without = "Without the encoder" if model.encoders else "Without the network"
    header = ["Set", "Documents", "Measure", model.settings.name, without]
    scores = Grid([*header, "Never", "Always", "Random", "Calibration error"], lines)
    if model.encoders:
        run.save({"Lines, with the encoder": scores}, models=[model])
        return
    header = [
        "Set",
        "Breaches, macro F1",
        "Segment as pan",
        "Segment, BCubed F",
        "One author, BCubed F",
    ]
    header += ["Count right", "Count promised", "Commonest count"]
    run.save({"Lines": scores, "Calls": Grid(header, calls)}, models=[model])


if __name__ == "__main__":
    main()
