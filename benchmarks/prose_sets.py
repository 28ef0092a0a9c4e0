"""The documents that `prose` is measured on, made of the held-out writers' texts."""

from dataclasses import replace

from diarize.datasets.splicing import Plan, has_paragraphs, splice_folds, standard_plan, untouched

SEED = 2026
# Strangers come from this many of the texts nearest in topic; a writer's own work likewise.
NEAREST = 5


def _planner(nearest=NEAREST, **settings):
    def plan(host, rng):
        return Plan(
            replaced_share=rng.uniform(0.08, 0.35),
            at_paragraphs=has_paragraphs(host),
            paragraphs="own",
            nearest=nearest,
            **settings,
        )

    return plan


# For each set: the kind of splice, and its plan.
SETS = {
    "classmate": ("intruded", _planner()),
    "own passage": ("patched", _planner()),
    "report": ("mixed", _planner(mixing="parts")),
    "two writers": ("mixed", _planner(nearest=20, mixing="wholes", max_authors=2)),
    "own two": ("shifted", _planner(mixing="wholes")),
    **{kind: (kind, standard_plan) for kind in ("intruded", "mixed", "patched", "shifted")},
}


def problems_of(writings, counts):
    """From the writings of one corpus: `counts` of each of SETS, and of "honest" texts."""
    step = -(-len(writings) // counts["honest"])
    found = [untouched(writing, "", "") for writing in writings[::step]]
    named = [("honest", problem) for problem in found]
    for number, (name, (kind, planner)) in enumerate(SETS.items()):
        made = splice_folds(
            [writings], counts.get(name, 0), seed=SEED + number, planner=planner, kinds={kind: 1}
        )
        named += [(name, problem) for problem in made]
    return [(name, replace(p, name=f"problem-{n}")) for n, (name, p) in enumerate(named, 1)]
