"""The comparisons that the guides document, run through the commands as they stand there."""

import argparse
import io
import shlex
import time
from contextlib import redirect_stdout
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np
import ruptures

import crossdoc.cli
import diarize.cli
from benchmarks.prose_sets import problems_of
from benchmarks.reporting import start
from diarize.datasets.corpus import split_by_author
from diarize.evaluation import Comparison, MultiSetComparison, compare
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.methods.changepoints import SEARCHES
from diarize.methods.signals import SIGNALS
from diarize.models.presets import load_model
from recipes.prose_corpora import STUDENTS, split
from recipes.sliver import sized

PROGRAMS = {"diarize": diarize.cli.main, "crossdoc": crossdoc.cli.main}
COMMANDS = {
    "sample": "diarize compare sample",
    "breaches": "diarize compare pan17-breach --folds 3 "
    "--methods mine=benchmarks.methods:my_search pelt default karas equal-parts",
    "pan": "diarize compare pan16-a --also pan16-b pan16-c "
    "--methods pelt pelt+relational kuznetsov sittar pqplaginn equal-parts last-fifth",
    "clustering": "crossdoc compare pan16-clustering "
    "--methods kocher sari mansoorizadeh vartapetiance singleton",
    "clustering-2017": "crossdoc compare pan17-clustering "
    "--methods karas kocher sari cosine random singleton",
}
TRAINED = "the default pipeline, trained in each fold"


def my_search(signal, n_breaks, penalty):
    """The search of examples/compare.py."""
    return ruptures.Binseg("rbf", jump=1).fit(signal).predict(n_bkps=n_breaks, pen=penalty)[:-1]


def result_of(command):
    """The comparison that a command saves, and its seconds of CPU time."""
    program, *arguments = shlex.split(command + sized("", " --methods random"))
    started = time.process_time()
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        if PROGRAMS[program]([*arguments, "-o", folder]):
            raise SystemExit(f"{command} failed")
        table = (MultiSetComparison if "--also" in arguments else Comparison).load(folder)
    return table, time.process_time() - started


def without_seconds(grid):
    kept = [index for index, title in enumerate(grid.header) if title != "Seconds"]
    return Grid([grid.header[i] for i in kept], [[row[i] for i in kept] for row in grid.rows])


def group_reports():
    """Of held-out English students, in five sets of writers from each corpus."""
    reports = []
    for corpus in (name for name in STUDENTS if name.endswith("-en")):
        parts = split_by_author(split().measured.get(corpus, []), sized(5, 1), 0)
        for number, writings in enumerate(filter(None, parts)):
            group = f"{corpus}-{number}"
            # The seed is the same for every set, so each takes other plans from the sequence.
            made = problems_of(writings, {"honest": 1, "report": sized(5 * number + 5, 2)})
            own = [problem for name, problem in made if name == "report"][-5:]
            reports += [
                replace(p, name=f"{group}-{p.name}", group=group, task="breaches") for p in own
            ]
    return reports


def signal_tables():
    reports = group_reports()
    names = [f"{search}+{signal}" for search in sized(SEARCHES, ["pelt"]) for signal in SIGNALS]
    table = compare([*names, "prose", "equal-parts"], reports)
    # These writers are held out, whatever wording they share with a training text.
    table = replace(table, rows=tuple(replace(row, seen_test_texts=False) for row in table.rows))
    learned, tfidf = (
        np.array([outcome.scores["win_f"] for outcome in table[name].outcomes])
        for name in ("pelt+learned", "pelt+tfidf")
    )
    beside = {
        "The default pipeline": table["prose"].estimates["win_f"],
        "Four equal parts": table["equal-parts"].estimates["win_f"],
        "PELT: learned less tfidf": interval(learned - tfidf, [own.group for own in reports]),
    }
    rows = [[name, str(estimate)] for name, estimate in beside.items()]
    header = [f"On the same {len(reports)} reports", "WinF"]
    return {"signals": table.search_by_signal(), "signals, beside": Grid(header, rows)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = [*COMMANDS, "signals"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    run = start(__file__, parser)
    for part in run.args.parts:
        if part == "signals":
            run.save(signal_tables(), models=[load_model("prose")])
            continue
        table, seconds = result_of(COMMANDS[part])
        print("\n".join(table.notes))
        models = [TRAINED] if part in ("sample", "breaches") else []
        if part != "sample":
            run.save({part: without_seconds(table.grid())}, models=models)
        if part in ("sample", "breaches"):
            sizes = [str(len(table.cases)), str(len(table.rows)), f"{seconds:.0f}"]
            grid = Grid(["Documents", "Methods", "CPU seconds"], [sizes])
            run.save({f"{part}, time": grid}, models=models, timed=True)


if __name__ == "__main__":
    main()
