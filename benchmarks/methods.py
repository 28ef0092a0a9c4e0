"""The comparisons that the guides document, run through the commands as they stand there."""

import argparse
import io
import shlex
import time
from contextlib import redirect_stdout
from tempfile import TemporaryDirectory

import ruptures

import crossdoc.cli
import diarize.cli
from benchmarks.reporting import start
from diarize.evaluation import Comparison, MultiSetComparison
from diarize.evaluation.tables import Grid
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    run = start(__file__, parser)
    for part in run.args.parts:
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
