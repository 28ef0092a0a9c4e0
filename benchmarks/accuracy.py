"""Cross-validate the recipes of the shipped models: the tables of docs/figures.md.

Each fold reruns the whole recipe, calibration included, without the authors or source pages that
it is then measured on. Models and answers are kept in DIARIZE_DATA/folds, so a stopped run goes
on where it was, and folds can run side by side. Delete that folder after a change to the recipe.
"""

import argparse
import json
from dataclasses import replace
from functools import partial

import accuracy_tables
from measuring import measure
from threadpoolctl import threadpool_limits

from diarize.evaluation.datasets import NAMES, data_folder, load
from diarize.evaluation.pan import write_answer, write_problem
from diarize.evaluation.statistics import grouped_folds
from diarize.files import write_whole
from diarize.scoring.model import Model, load_model
from diarize.spans import Turn
from diarize.training import recipes
from diarize.training.corpus import by_author, split_by_author
from diarize.training.encodings import cached
from diarize.training.pieces import heard_authors
from diarize.training.splicing import splice_folds, untouched

FOLDS = {"prose": 4, "patchwork": 5}
SEED = 2016
WORK = data_folder() / "folds"
ESSAY_SPLICES = {"intruded": 100, "mixed": 70, "shifted": 40, "patched": 70}
OTHER_SPLICES = {"intruded": 20, "mixed": 12, "shifted": 12, "patched": 15}
# The folders that `methods.py` compares the default on: the kind of document, and the answer.
ESSAY_SETS = {
    "essays-intruded": ("intruded", "A"),
    "essays-mixed-b": ("mixed", "B"),
    "essays-mixed-c": ("mixed", "C"),
    "essays-breaches": ("mixed", "breaches"),
}


def place(preset, encoder, fold):
    return WORK / (f"{preset}-{encoder}-{fold}" if encoder else f"{preset}-{fold}")


def model_of(preset, encoder, fold, seen):
    """The adapters are the shipped ones, so the authors that they have heard are not measured."""
    path = place(preset, encoder, fold).with_suffix(".model")
    encoders = encoder and cached(load_model("prose", encoder).encoders)
    if not path.exists():
        recipes.RECIPES[preset](seen, encoders=encoders).save(path)
    return replace(Model.load(path), encoders=encoders)


def prose_problems(writings, fold):
    for corpus in sorted({writing.corpus for writing in writings}):
        own = [writing for writing in writings if writing.corpus == corpus]
        few = [writing for written in by_author(own).values() for writing in written[:5]]
        problems = [untouched(writing, "", "") for writing in few]
        counts = ESSAY_SPLICES if corpus == "essays-en" else OTHER_SPLICES
        for number, (kind, count) in enumerate(counts.items()):
            seed = SEED + 10 * fold + number
            problems += splice_folds([own], count, seed=seed, varied=False, kinds={kind: 1})
        for number, problem in enumerate(problems, 1):
            yield replace(problem, name=f"problem-{fold * 1000 + number}", group=f"fold-{fold}")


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


def prose_model(fold, encoder=None):
    """A fold's model, and the writings of the authors that it has not seen."""
    folds = split_by_author(recipes.prose_writings(), FOLDS["prose"], SEED)
    seen = [writing for other, own in enumerate(folds) if other != fold for writing in own]
    heard = heard_authors(recipes.prose_writings()) if encoder else set()
    unheard = [writing for writing in folds[fold] if (writing.corpus, writing.author) not in heard]
    return model_of("prose", encoder, fold, seen), unheard


def prose_fold(fold, encoder, corpora):
    model, unseen = prose_model(fold, encoder)
    for problem in prose_problems([w for w in unseen if not corpora or w.corpus in corpora], fold):
        tasks = ["C", "A"] + ["B"] * (problem.kind == "mixed")
        record = measure(problem, model, tasks + ["breaches"] * (problem.corpus == "essays-en"))
        if problem.corpus == "essays-en" and not encoder:
            keep_for_bench(problem, record)
        yield record | {"group": problem.host}


def patchwork_fold(fold, encoder):
    named = [(name, problem) for name in NAMES for problem in load(name)]
    folds = grouped_folds([problem.group for _, problem in named], FOLDS["patchwork"], seed=SEED)
    seen = [problem for (_, problem), own in zip(named, folds, strict=True) if own != fold]
    model = model_of("patchwork", encoder, fold, seen)
    for (name, problem), own in zip(named, folds, strict=True):
        if own == fold:
            task = dict(zip(NAMES, ("A", "B", "C", "breaches"), strict=True))[name]
            record = measure(problem, model, [task])
            turns = [Turn(*turn) for turn in record["answers"][task]]
            if not encoder:
                write_answer(data_folder() / "answers" / name, problem, turns)
            yield record | {"corpus": name}


def records_of(preset, encoder, corpora, fold):
    path = place(preset, encoder, "-".join([*(corpora or ()), str(fold)])).with_suffix(".json")
    if not path.exists():
        run = partial(prose_fold, corpora=corpora) if preset == "prose" else patchwork_fold
        write_whole(path, json.dumps(list(run(fold, encoder))))
    return json.loads(path.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=FOLDS)
    parser.add_argument("--encoder", choices=["neural"])
    parser.add_argument("--corpora", nargs="+", help="measure prose on these only")
    parser.add_argument("--folds", type=int, nargs="+", help="run only these")
    args = parser.parse_args()
    with threadpool_limits(1):
        folds = args.folds or range(FOLDS[args.preset])
        records = [
            record
            for fold in folds
            for record in records_of(args.preset, args.encoder, args.corpora, fold)
        ]
    for title, grid in getattr(accuracy_tables, args.preset)(records).items():
        print(f"{title}\n\n{grid.to_markdown()}")


if __name__ == "__main__":
    main()
