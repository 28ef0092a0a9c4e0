"""The texts that `crossdoc` is measured on, and the models that have not seen them."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from diarize.models.archive import SHIPPED
from diarize.writers.model import FILES, load_model
from recipes.catalogue import RECIPES
from recipes.linking.fitting import novel_stretches, prose_material
from recipes.linking.pools import work_of
from recipes.prose_corpora import LEFT_OUT, kept, split
from recipes.sliver import is_tiny

UNIVERSITY, NOVELS = "university-uk-en", "novels"
# The genres of which no part of the network has seen a text.
NEW_GENRES = (*LEFT_OUT, NOVELS)
# No part of the preset "open" learns from these, since their terms forbid commercial use.
NEW_TO_OPEN = UNIVERSITY, "students-en", "essays-en", "extropians-en"
RELEASE = SHIPPED / "linking.model"
_MAX_TEXTS = 1_000
# Each of these sets of corpora is left out together. Spanish and German go out whole, and PAN's
# clustering problems with the corpora whose writers they share.
_LEFT_OUT_TOGETHER = (
    (UNIVERSITY, NOVELS, "extropians-en", "school-en", "pan-en", "opinion-en", "reviews-en"),
    (
        *("students-en", "essays-en", "learners-en", "speeches-de", "papers-de", "fiction-de"),
        *("pan-nl", "opinion-nl"),
    ),
    (
        *("proposals-en", "carpentries-en", "learners-es", "film-reviews-es", "fiction-es"),
        *("pan-el", "opinion-el", "reviews-el"),
    ),
)


def measured_models(part):
    """How the results of a benchmark's part name the models."""
    return [FILES["open" if part == "preset_open" else "prose"]]


@cache
def _material():
    return prose_material(RECIPES["prose"].shipped)


def model_without(name):
    """The shipped model's recipe, with this corpus and some others out of its heads and trials."""
    return _fitted_without(next(own for own in _LEFT_OUT_TOGETHER if name in own))


@cache
def _fitted_without(corpora):
    shipped = load_model()
    if is_tiny():
        return shipped
    name = "-".join([shipped.name, "without", *corpora])
    fitted = kept(name, lambda: replace(_material().fit(corpora), network=None))
    return replace(fitted, network=shipped.network)


@cache
def corpus(name):
    """Texts by writers whom the network has not seen."""
    return novel_stretches() if name == NOVELS else split().measured.get(name, [])[:_MAX_TEXTS]


def label(name):
    return f"{name}, new" if name in NEW_GENRES else name


@cache
def _writers(name):
    writers = defaultdict(list)
    for writing in corpus(name):
        writers[writing.author].append(writing)
    return writers


def other_work(writing):
    """The writer's other texts, but none from the same novel."""
    own = _writers(writing.corpus)[writing.author]
    return [other for other in own if work_of(other) != work_of(writing)]


@cache
def _topic_vectors(name):
    return TfidfVectorizer(sublinear_tf=True, max_df=0.5).fit_transform(
        w.text for w in corpus(name)
    )


def by_topic(writing):
    """The texts of its corpus, the nearest in topic first."""
    writings, vectors = corpus(writing.corpus), _topic_vectors(writing.corpus)
    likeness = (vectors @ vectors[writings.index(writing)].T).toarray().ravel()
    return [writings[index] for index in np.argsort(-likeness, kind="stable")]


def sample(items, count, rng):
    """Up to `count` of the items, in random order."""
    return [items[index] for index in rng.permutation(len(items))[:count]]


def one_of(items, rng):
    return items[rng.integers(len(items))]


def percent(values):
    return f"{np.mean(values):.0%}" if len(values) else ""
