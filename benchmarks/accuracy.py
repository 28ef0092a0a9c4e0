"""The accuracy of the recipes of `prose` and `patchwork`.

A whole recipe is run again, calibration included, without the writers or source pages that it is
then measured on. Models, and the answers for each corpus or fold, are cached in DIARIZE_DATA/folds.
So a stopped run goes on, and runs with different `--corpora` can go side by side before a last run
without that option saves the tables. Delete that folder after a change to the code.
"""

import argparse
import json

from recipes.held_out import (
    held_out_model,
    work_folder,
)
from threadpoolctl import threadpool_limits

from benchmarks import accuracy_tables
from benchmarks.measuring import measure
from benchmarks.prose_sets import problems_of
from benchmarks.reporting import recipe_of, start
from diarize.datasets.folds import grouped_folds
from diarize.datasets.loading import NAMES, load
from diarize.files import write_whole
from diarize.models.model import Model
from diarize.models.presets import load_model
from recipes import presets as recipes
from recipes.prose_corpora import held_out_split
from recipes.sliver import sized

SEED = 2016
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


def prose_records(corpus):
    model, writings = held_out_model(), held_out_split()[1][corpus]
    counts = {name: sized(count, 1) for name, count in COUNTS.get(corpus, OTHER_SETS).items()}
    for name, problem in problems_of(writings, counts):
        tasks = TASKS.get(name, ["A", "C"]) + ["breaches"] * (corpus == "essays-en")
        yield measure(problem, model, tasks) | {"kind": name, "group": problem.host}


def patchwork_folds():
    return sized(5, 2)


def patchwork_records(fold):
    named = [(name, problem) for name in NAMES for problem in load(name)]
    folds = grouped_folds([problem.group for _, problem in named], patchwork_folds(), seed=SEED)
    path = work_folder() / f"patchwork-{fold}.model"
    if not path.exists():
        seen = [problem for (_, problem), own in zip(named, folds, strict=True) if own != fold]
        recipes.fit_patchwork(seen).save(path)
    model = Model.load(path)
    for (name, problem), own in zip(named, folds, strict=True):
        if own == fold:
            task = dict(zip(NAMES, ("A", "B", "C", "breaches"), strict=True))[name]
            yield measure(problem, model, [task]) | {"corpus": name}


def cached(name, records):
    """The generator `records` is run only if its file is missing."""
    path = work_folder() / f"{name}.json"
    if not path.exists():
        write_whole(path, json.dumps(list(records)))
    return json.loads(path.read_text())


def prose(corpora):
    model = held_out_model().identity
    return [r for corpus in corpora for r in cached(f"{model}-{corpus}", prose_records(corpus))]


def patchwork():
    folds = range(patchwork_folds())
    return [r for fold in folds for r in cached(f"patchwork-{fold}", patchwork_records(fold))]


@threadpool_limits.wrap(1)
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", choices=["prose", "patchwork"], help="default: both")
    parser.add_argument("--corpora", nargs="+", help="only cache the answers of prose for these")
    run = start(__file__, parser)
    if run.args.corpora:
        prose(run.args.corpora)
        return
    if run.args.preset != "patchwork":
        tables = accuracy_tables.prose(prose(held_out_split()[1]))
        run.save(tables, models=[recipe_of(load_model("prose"))])
    if run.args.preset != "prose":
        tables = accuracy_tables.patchwork(patchwork())
        run.save(tables, models=[recipe_of(load_model("patchwork"))])


if __name__ == "__main__":
    main()
