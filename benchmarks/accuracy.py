"""The accuracy of `prose`, `open` and `patchwork`.

`prose` and `open` are measured as shipped, on writers that no part of them has learned from, each
corpus against a reference without that corpus. `patchwork` is trained again in each fold. Answers
are kept in the data folder, so a stopped run goes on. Delete `stages/answers-*` there after a
change to the code.
"""

import argparse

from threadpoolctl import threadpool_limits

import diarize
from benchmarks import accuracy_tables as tables
from benchmarks.measuring import measure, without_corpus
from benchmarks.prose_sets import problems_of
from benchmarks.reporting import recipe_of, start
from diarize.datasets.folds import grouped_folds
from diarize.datasets.loading import NAMES, load
from diarize.models.presets import PROSE_OF_0_2, load_model
from diarize.text.document import prepare
from recipes.presets import fit_patchwork
from recipes.prose_corpora import kept, split
from recipes.sliver import sized

SEED = 2016
FULL_SETS = {
    "honest": 520,
    "classmate": 300,
    "own passage": 200,
    "report": 120,
    "two writers": 120,
    "own two": 120,
}
FEWER_SETS = {"honest": 300, "classmate": 150, "own passage": 80, "two writers": 60, "own two": 60}
CHECK_SETS = {"honest": 250, "classmate": 80}
LANGUAGE_SETS = {"honest": 40, "report": 30}
ESSAY_SETS = {"intruded": 400, "mixed": 280, "patched": 100, "shifted": 60}
TASKS = {
    "honest": ["A", "C"],
    "classmate": ["A"],
    "own passage": ["A"],
    "report": ["B", "C"],
    "two writers": ["C"],
    "own two": ["C"],
    "intruded": ["A"],
    "mixed": ["B", "C"],
}
# Of each set of students' honest and spliced essays, every so many is checked again after an edit.
EDITED_EVERY = 4


def after_edits(text, model):
    """The verdicts without the last sentence and without paragraph breaks, and the authors."""
    edits = {
        "shorter": text[: prepare(text).sentences[-1].start],
        "unbroken": " ".join(text.split()),
    }
    verdicts = {n: diarize.find_intrusions(t, preset=model).verdict for n, t in edits.items()}
    return verdicts | {"authors": diarize.segment(text, preset=model).n_authors}


def records_of(preset, corpus, counts, with_edits=False, only=None):
    """`only` limits the tasks."""
    shipped = load_model(preset)

    def measured():
        model, sizes = without_corpus(shipped, corpus), {n: sized(c, 1) for n, c in counts.items()}
        for number, (name, problem) in enumerate(problems_of(split().measured[corpus], sizes)):
            tasks = [task for task in TASKS.get(name, ["A", "C"]) if not only or task in only]
            record = measure(problem, model, tasks) | {"kind": name, "group": problem.host}
            is_judged = name in ("honest", "classmate") and record["p_value"]
            if with_edits and is_judged and number % EDITED_EVERY == 0:
                record["edited"] = after_edits(problem.text, model)
            yield record

    if corpus not in split().measured:
        return []
    return kept(f"answers-{shipped.identity}-{corpus}", lambda: list(measured()))


def prose():
    records = [
        *(
            r
            for c in tables.corpora(tables.STUDENTS)
            for r in records_of("prose", c, FULL_SETS, True)
        ),
        *(r for c in tables.corpora(tables.GENRES) for r in records_of("prose", c, _sets_of(c))),
    ]
    for corpus in tables.corpora(tables.OTHERS):
        records += records_of("prose", corpus, CHECK_SETS, only="A")
    earlier = [r for c in tables.NEW_TO_0_2 for r in records_of(PROSE_OF_0_2, c, FEWER_SETS)]
    return tables.prose(records, earlier), [load_model("prose"), load_model(PROSE_OF_0_2)]


def _sets_of(corpus):
    return FEWER_SETS | (ESSAY_SETS if corpus == "essays-en" else {})


def _in_a_language_left_out(preset, corpus):
    """`open` has seen no text in the language of `corpus`."""
    model, sizes = load_model(preset), {n: sized(c, 1) for n, c in LANGUAGE_SETS.items()}

    def measured():
        for name, problem in problems_of(split().measured[corpus], sizes):
            tasks = ["B", "C"] if name == "report" else ["C"]
            yield measure(problem, model, tasks) | {"kind": name, "group": problem.host}

    return kept(f"answers-{model.identity}-{corpus}-divided", lambda: list(measured()))


def open_preset():
    counts = {name: FULL_SETS[name] for name in ("honest", "classmate")}
    students = tables.corpora(tables.STUDENTS)
    records = [r for c in students for r in records_of("open", c, counts, only="A")]
    default = [r for c in students for r in records_of("prose", c, FULL_SETS, True)]
    found = tables.beside_prose(records, default)
    unseen = [c for c in tables.corpora(tables.NEW_TO_OPEN) if c in split().measured]
    found |= tables.language_left_out(
        {p: [r for c in unseen for r in _in_a_language_left_out(p, c)] for p in ("open", "prose")}
    )
    return found, [load_model("open"), load_model("prose")]


def _patchwork_records(fold, n_folds):
    named = [(name, problem) for name in NAMES for problem in load(name)]
    folds = grouped_folds([problem.group for _, problem in named], n_folds, seed=SEED)
    model = fit_patchwork([p for (_, p), own in zip(named, folds, strict=True) if own != fold])
    tasks = dict(zip(NAMES, ("A", "B", "C", "breaches"), strict=True))
    return [
        measure(problem, model, [tasks[name]]) | {"corpus": name}
        for (name, problem), own in zip(named, folds, strict=True)
        if own == fold
    ]


def patchwork():
    shipped, n_folds, records = load_model("patchwork"), sized(3, 2), []
    for fold in range(n_folds):
        name = f"answers-{shipped.identity}-{fold}"
        records += kept(name, lambda fold=fold: _patchwork_records(fold, n_folds))
    return tables.patchwork(records), [recipe_of(shipped)]


PARTS = {"prose": prose, "open": open_preset, "patchwork": patchwork}


@threadpool_limits.wrap(1)
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", choices=PARTS, help="default: all")
    run = start(__file__, parser)
    for preset in [run.args.preset] if run.args.preset else PARTS:
        found, models = PARTS[preset]()
        run.save(found, models=models)


if __name__ == "__main__":
    main()
