"""Whether a transformer's style vectors improve `prose` on students' essays.

A head for the frozen transformer is fitted to students whom the shipped model has seen. The unseen
students are halved: one half trains the scorers, once with the encoder and once without, and the
other measures them. The transformer is slow, so each step takes a sample.
"""

import argparse

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.accuracy_tables import share
from benchmarks.measuring import measure
from benchmarks.prose_sets import SEED, problems_of
from benchmarks.reporting import start
from diarize.datasets.corpus import by_author
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.models.encoders import ANY, Encoders
from diarize.models.presets import load_model
from diarize.neural.adapter import Adapter
from diarize.neural.transformer import Transformer
from diarize.training.embedding_cache import with_disk_cache
from diarize.training.fitting import fit_model
from diarize.training.frozen import fit_frozen_adapter
from diarize.training.progress import no_progress_bar
from diarize.training.samples import writing_sample
from recipes.prose_corpora import kept, split, split_writings
from recipes.prose_problems import fold_problems
from recipes.sliver import sized
from recipes.tiny_transformer import sized_transformer

BASE, LAYERS = "FacebookAI/roberta-base", 6
TEXTS = {"university-uk-en": 100, "school-en": 300, "learners-en": 150}
COUNTS = {"honest": 400, "classmate": 150, "own passage": 80, "report": 40}


def sample(writings):
    """Whole writers, up to TEXTS of each corpus."""
    authors = list(by_author(writings).values())
    shuffled = [
        w for n in np.random.default_rng(SEED).permutation(len(authors)) for w in authors[n]
    ]
    return [w for c, n in TEXTS.items() for w in [w for w in shuffled if w.corpus == c][:n]]


def students_encoders(seen):
    base, layers = sized_transformer(BASE, LAYERS)

    def fit():
        pieces = [piece for piece in map(writing_sample, sample(seen)) if piece.sentences]
        return fit_frozen_adapter(Transformer(base, layers), pieces, no_progress_bar).arrays()

    adapter = Adapter.of(kept("students-adapter", fit), base, layers)
    return with_disk_cache(Encoders({ANY: adapter}))


def halves(unseen):
    return map(sample, split_writings([w for corpus in TEXTS for w in unseen[corpus]], 2, SEED))


def row(title, model, problems):
    """Each model is cut where it accuses 5% of these honest texts, so that they compare fairly."""
    records = [
        measure(problem, model, ["C"] if name == "report" else ["A"])
        | {"set": name, "by": problem.host}
        for name, problem in problems
    ]
    of = {n: [r for r in records if r["set"] == n and r.get("p_value", 1)] for n in COUNTS}
    # A model from a sliver has too few reference documents to give any p-value.
    cut = np.quantile([record["p_value"] for record in of["honest"]] or [0], 0.05)
    shares = [
        share([bool(r["p_value"] <= cut) for r in of[name]], [r["by"] for r in of[name]])
        for name in ("honest", "classmate", "own passage")
    ]
    reports = of["report"]
    return [
        title,
        *shares,
        str(interval([r["C"]["bcubed_f"] for r in reports], [r["by"] for r in reports])),
    ]


@threadpool_limits.wrap(1)
def main():
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    seen, unseen = [writing for fold in split().folds for writing in fold], split().measured
    encoders, base, (training, measured) = (
        students_encoders(seen),
        load_model("prose"),
        halves(unseen),
    )
    # A sliver has too few unseen students to train on.
    folds = split_writings(sized(training, sample(seen)), 3, SEED)
    shares = dict.fromkeys(TEXTS, 1 / len(TEXTS))
    problems = [
        p for n, f in enumerate(folds) for p in fold_problems(n, f, shares, sized(1400, 12))
    ]
    models = {
        "The shipped model": base,
        "Scorers from the sample": fit_model(problems),
        "… with the encoder": fit_model(problems, encoders=encoders),
    }
    counts = {name: sized(count, 2) for name, count in COUNTS.items()}
    tests = [
        found
        for corpus in TEXTS
        if (own := [w for w in measured if w.corpus == corpus])
        for found in problems_of(own, counts)
    ]
    titles = [
        "Model",
        "Honest accused",
        "Classmate caught",
        "Own passage flagged",
        "Reports, BCubed F",
    ]
    grid = Grid(titles, [row(title, model, tests) for title, model in models.items()])
    run.save({"Encoder": grid}, models=[base, f"`{BASE}`"])


if __name__ == "__main__":
    main()
