"""The texts that `crossdoc` is measured on."""

from functools import cache

import diarize
from benchmarks.novels import stretches
from benchmarks.reporting import recipe_of
from diarize.datasets.corpus import Writing
from diarize.datasets.loading import data_folder
from diarize.writers.model import SHIPPED
from recipes.prose_corpora import held_out_split
from recipes.sliver import sized

UNIVERSITY = "university-uk-en"
# For each set of novels: the words in a stretch, and the stretches taken from each novel.
NOVELS = {"novels, 1,500 words": (1_500, 4), "novels, 6,000 words": (6_000, 2)}


def measured_models():
    """How the results name the models."""
    return [recipe_of(SHIPPED)]


@cache
def _novels():
    return {path.stem: diarize.read(path) for path in sorted(data_folder().glob("novels/*.txt"))}


@cache
def corpus(name):
    """The held-out writers' texts. The topic of a stretch of a novel is the novel."""
    if name not in NOVELS:
        return held_out_split()[1].get(name, [])
    words, count = sized(NOVELS[name], (300, 1))
    return [
        Writing(name, title.split("_")[0], "en", (text,), title)
        for title, novel in _novels().items()
        for text in stretches(novel, words, count)
    ]


def other_work(writing, writings=None):
    """The writer's other texts, by default the held-out ones, but none from the same novel."""
    is_fiction = writing.corpus.startswith(("novels", "fiction"))
    return [
        other
        for other in writings or corpus(writing.corpus)
        if other.author == writing.author
        and other is not writing
        and not (is_fiction and other.topic == writing.topic)
    ]


def sample(items, count, rng):
    """Up to `count` of the items, in random order."""
    return [items[index] for index in rng.permutation(len(items))[:count]]


def one_of(items, rng):
    return items[rng.integers(len(items))]
