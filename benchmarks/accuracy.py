"""Measure the recipes of the shipped models: the tables of docs/figures.md.

The whole recipe is rerun, calibration included, without the writers or source pages that it is then
measured on. Models and answers are kept in DIARIZE_DATA/folds, so a stopped run goes on where it
was, and runs on different corpora can go side by side. Delete that folder after a change.
"""

import argparse
import json
from dataclasses import replace

from threadpoolctl import threadpool_limits

from benchmarks import accuracy_tables
from benchmarks.measuring import measure
from benchmarks.prose_sets import held_out_model, problems_of, split, work_folder
from diarize.datasets.folds import grouped_folds
from diarize.datasets.loading import NAMES, data_folder, load
from diarize.datasets.pan import write_answer, write_problem
from diarize.files import write_whole
from diarize.models.model import Model
from diarize.spans import Turn
from recipes import presets as recipes

PATCHWORK_FOLDS, SEED = 5, 2016
STUDENT_SETS = {
    "honest": 520,
    "classmate": 300,
    "own passage": 200,
    "report": 120,
    "two writers": 120,
    "own two": 120,
}
OTHER_SETS = {"honest": 100, "intruded": 80, "mixed": 48, "patched": 40, "shifted": 30}
COUNTS = dict.fromkeys(accuracy_tables.STUDENTS.values(), STUDENT_SETS) | {
    "essays-en": {"honest": 75, "intruded": 400, "mixed": 280, "patched": 200, "shifted": 120}
}
TASKS = {
    "honest": ["A", "C"],
    "classmate": ["A"],
    "own passage": ["A"],
    "report": ["B", "C"],
    "two writers": ["C"],
    "own two": ["C"],
    "mixed": ["A", "B", "C"],
}
# The folders that `methods.py` compares the default on: the kind of document, and the answer.
ESSAY_SETS = {
    "essays-intruded": ("intruded", "A"),
    "essays-mixed-b": ("mixed", "B"),
    "essays-mixed-c": ("mixed", "C"),
    "essays-breaches": ("mixed", "breaches"),
}


def keep_for_bench(problem, record):
    for name, (kind, task) in ESSAY_SETS.items():
        if problem.kind == kind:
            asked = replace(
                problem,
                task="breaches" if task == "breaches" else problem.task,
                n_authors=record["n_authors"] if task == "B" else None,
            )
            write_problem(data_folder() / "splices" / name, asked)
            turns = [Turn(*turn) for turn in record["answers"][task]]
            write_answer(data_folder() / "answers" / name, asked, turns)


def prose_records(corpus):
    model, writings = held_out_model(), split()[1][corpus]
    for name, problem in problems_of(writings, COUNTS.get(corpus, OTHER_SETS)):
        tasks = TASKS.get(name, ["A", "C"]) + ["breaches"] * (corpus == "essays-en")
        record = measure(problem, model, tasks)
        if corpus == "essays-en":
            keep_for_bench(replace(problem, group=problem.host), record)
        yield record | {"kind": name, "group": problem.host}


def patchwork_records(fold):
    named = [(name, problem) for name in NAMES for problem in load(name)]
    folds = grouped_folds([problem.group for _, problem in named], PATCHWORK_FOLDS, seed=SEED)
    path = work_folder() / f"patchwork-{fold}.model"
    if not path.exists():
        seen = [problem for (_, problem), own in zip(named, folds, strict=True) if own != fold]
        recipes.fit_patchwork(seen).save(path)
    model = Model.load(path)
    for (name, problem), own in zip(named, folds, strict=True):
        if own == fold:
            task = dict(zip(NAMES, ("A", "B", "C", "breaches"), strict=True))[name]
            record = measure(problem, model, [task])
            turns = [Turn(*turn) for turn in record["answers"][task]]
            write_answer(data_folder() / "answers" / name, problem, turns)
            yield record | {"corpus": name}


def records_of(preset, part):
    path = work_folder() / f"{preset}-{part}.json"
    if not path.exists():
        run = prose_records if preset == "prose" else patchwork_records
        write_whole(path, json.dumps(list(run(part))))
    return json.loads(path.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=["prose", "patchwork"])
    parser.add_argument("--corpora", nargs="+", help="measure prose on these only")
    args = parser.parse_args()
    parts = (args.corpora or split()[1]) if args.preset == "prose" else range(PATCHWORK_FOLDS)
    with threadpool_limits(1):
        records = [record for part in parts for record in records_of(args.preset, part)]
    for title, grid in getattr(accuracy_tables, args.preset)(records).items():
        print(f"{title}\n\n{grid.to_markdown()}")


if __name__ == "__main__":
    main()
