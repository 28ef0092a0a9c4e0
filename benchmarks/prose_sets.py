"""The writers that `prose` is measured on, and the documents that are made of their texts."""

from dataclasses import replace
from functools import cache

from diarize.datasets.loading import data_folder
from diarize.datasets.plans import Plan, has_paragraphs, standard_plan
from diarize.datasets.splicing import splice_folds, untouched
from diarize.models.model import Model
from recipes.generated.corpus import read_generated
from recipes.generated.folds import split_like, with_prompts
from recipes.presets import TINY_SIZE, add_generated, fit_prose_style
from recipes.prose_corpora import held_out_split as split
from recipes.prose_corpora import prose_writings, split_writings
from recipes.sliver import sized

SEED = 2026
# Strangers come from this many of the texts nearest in topic; a writer's own work likewise.
NEAREST = 5


def work_folder():
    """Where held-out models and their answers are kept between runs."""
    folder = data_folder() / "folds"
    folder.mkdir(exist_ok=True)
    return folder


def _kept(name, fit):
    path = work_folder() / f"{name}.model"
    if not path.exists():
        fit().save(path)
    return Model.load(path)


@cache
def generated_split():
    """The texts of the `generated` corpora to train on, and those to measure on."""
    texts = with_prompts(list(read_generated()), prose_writings())
    unseen, *others = split_like(texts, split_writings(prose_writings(), 4, SEED))
    return [text for fold in others for text in fold], unseen


def style_model():
    """The held-out model before it gets the scorer of text by language models."""
    return _kept("prose-style", lambda: fit_prose_style(split()[0], size=sized(1, TINY_SIZE)))


def _may_train(text, maker):
    """HART does not name its makers. CoAuthor's texts have no part in a verdict or a kind."""
    return text.source == "coauthor" or (text.maker != maker and not text.source.startswith("hart"))


def held_out_model(maker="Google"):
    """The recipe of `prose`, without the writers it is measured on and one maker's models."""

    def fit():
        texts = [text for text in generated_split()[0] if _may_train(text, maker)]
        return add_generated(style_model(), split()[0], texts, size=sized(1, TINY_SIZE))

    return _kept(f"prose-without-{maker}", fit)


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
