"""What each family of features, and the HMM, adds on splices of essays by unseen authors.

To be quick, this trains on splices of essays alone, in a style space that saw no essay.
"""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from diarize.decoding.analysis import Analysis
from diarize.decoding.assembly import tile
from diarize.evaluation.answers import as_turns
from diarize.evaluation.metrics import score
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.training import recipes
from diarize.training.corpus import split_by_author
from diarize.training.splicing import splice_folds
from diarize.training.stages import fit_scorers, make_examples

FAMILIES = {
    "relational percentiles": {"relational"},
    "habits": {"habit"},
    "topic similarity": {"topic"},
    "counted style similarity": {"style"},
    "the learned style space": {"space"},
    "layout, position and cues": {"layout", "position", "cue"},
}
VARIANTS = {
    "Everything": set(),
    **{f"Without {name}": dropped for name, dropped in FAMILIES.items()},
    "Relational percentiles and layout alone": {"habit", "topic", "style", "space"},
}
KINDS = {"intruded": 1, "mixed": 1}


def figure(example, analysis, labels):
    per_sentence = labels.astype(int)[analysis.blocks.of_sentence]
    segments = tile(example.document, per_sentence, per_sentence * 0.0)
    answer = as_turns([(s.start, s.end, s.author) for s in segments], example.problem)
    key = "macro_f" if example.problem.kind == "intruded" else "bcubed_f"
    return score(example.problem, answer)[key], example.problem.host


def measure(train, test, name, figures):
    train = [replace(example, analysis=Analysis(example.analysis.profile, {})) for example in train]
    scorers = fit_scorers(train, names=("gaps", "pairs", "outliers"), without=VARIANTS[name])
    for example in test:
        analysis = Analysis(example.analysis.profile, scorers)
        if example.problem.kind == "intruded":
            found = {(name, "A"): analysis.flagged}
        else:
            k = min(example.n_authors, len(analysis.blocks))
            found = {(name, "B"): analysis.fit(k).labels}
            if name == "Everything":
                found["Without the HMM", "B"] = analysis.partitions[k]
        for key, labels in found.items():
            figures.setdefault(key, []).append(figure(example, analysis, labels))


def main():
    english = [writing for writing in recipes.prose_writings() if writing.language == "en"]
    spaces = recipes.fit_spaces([writing for writing in english if writing.corpus != "essays-en"])
    folds = split_by_author([w for w in english if w.corpus == "essays-en"], 3, seed=7)
    figures = {}
    for fold in folds:
        seen = [other for other in folds if other is not fold]
        problems = (
            splice_folds(seen, 500, seed=1, kinds=KINDS),
            splice_folds([fold, fold], 160, seed=2, kinds=KINDS, varied=False),
        )
        train, test = (make_examples(p, lambda _: spaces, like="prose") for p in problems)
        test = [example for example in test if example.document.language == "en"]
        for name in VARIANTS:
            measure(train, test, name, figures)
    rows = [
        [
            name,
            *(
                str(interval(*zip(*figures[name, t], strict=True))) if (name, t) in figures else ""
                for t in "AB"
            ),
        ]
        for name in (*VARIANTS, "Without the HMM")
    ]
    print(Grid(["Features", "A, macro F", "B, BCubed F"], rows).to_markdown())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
