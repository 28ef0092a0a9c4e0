"""Every method on PAN and on the essay splices: the tables of docs/methods.md.

The default's cross-validated answers are read from DIARIZE_DATA/answers, and the essay splices
from DIARIZE_DATA/splices, where the accuracy benchmarks write them. The full results, with
run times and breakdowns, go to DIARIZE_DATA/bench.
"""

import argparse
import shutil
import sys

from diarize import evaluation, methods
from diarize.datasets.loading import NAMES, data_folder
from diarize.datasets.pan import write_answer
from diarize.evaluation.tables import Best, Grid

ESSAYS = ("essays-intruded", "essays-mixed-b", "essays-mixed-c", "essays-breaches")
COLUMNS = ("A, macro F", "B, BCubed F", "C, BCubed F", "Breaches, WinF")
METHODS = (*methods.NAMES, "pelt+relational", "pelt+function-words")


def run(name, reuse):
    kept = data_folder() / "bench" / name
    entries = {method: kept / "answers" / method if reuse else method for method in METHODS}
    if (answers := data_folder() / "answers" / name).is_dir():
        entries = {"default": answers, **entries}
    table = evaluation.compare(entries, name if name in NAMES else data_folder() / "splices" / name)
    print(f"{name}\n\n{table}", file=sys.stderr, flush=True)
    if not reuse:
        table.save(kept)
        for method in METHODS:
            shutil.rmtree(kept / "answers" / method, ignore_errors=True)
            for problem, outcome in zip(table.cases, table[method].outcomes, strict=True):
                if outcome.answer:
                    write_answer(kept / "answers" / method, problem, outcome.answer)
    return table


def cell(table, method, key):
    if method not in table.manifest["methods"]:
        return ""
    row, ranks = table[method], key == table.measures[0].key
    if not ranks:
        return f"{row.estimates[key].mean:.3f}"
    if row.p_value is None:
        return Best(row.estimates[key])
    return f"{row.estimates[key]}{' †' * (row.p_value >= 0.05)}"


def summary(tables):
    rows = [
        [
            method,
            *(cell(table, method, table.measures[0].key) for table in tables),
            cell(tables[-1], method, "window_diff"),
        ]
        for method in ("default", *METHODS)
    ]
    sizes = [f"{title} ({len(t.cases)})" for title, t in zip(COLUMNS, tables, strict=True)]
    return Grid(["Method", *sizes, "WindowDiff"], rows).to_markdown()


def main():
    sets = {"pan": NAMES, "essays": ESSAYS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=sets)
    parser.add_argument("--reuse", action="store_true", help="score the last run's answers again")
    args = parser.parse_args()
    print(summary([run(name, args.reuse) for name in sets[args.data]]))


if __name__ == "__main__":
    main()
