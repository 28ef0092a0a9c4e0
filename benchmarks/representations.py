"""Which representation hears the author? A passage against a page, by authors that none has seen.

A passage of 250 words is compared with 700 words from another document: by the same author, by a
random other, or by the other who is nearest in topic. The figure is the AUC of their cosine.
"""

from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from diarize.evaluation.datasets import data_folder
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.features.items import Units
from diarize.features.style import unit_length
from diarize.scoring.model import load_model
from diarize.text.document import prepare
from diarize.training import recipes
from diarize.training.corpus import by_author, split_by_author
from diarize.training.embedding import Batch, fit_embedding
from diarize.training.encodings import cached
from diarize.training.forum import read_forum
from diarize.training.linking_sources import stretch, topic_similarity
from diarize.training.pieces import heard_authors

PASSAGE, PAGE = 250, 700
DRAWS = {"essays-en": 12, "students-en": 3}


class Trials(NamedTuple):
    """Three excerpts for each: a page, a passage by its author, and one by someone else."""

    excerpts: list
    hosts: list


@cache
def prose_of(writing):
    return prepare(writing.text, language="en").prose


def trials_of(writings, draws, rng):
    prose = [prose_of(writing) for writing in writings]
    authors = np.array([writing.author for writing in writings])
    nearness, trials = topic_similarity([writing.text for writing in writings]), Trials([], [])
    for host, author in enumerate(authors):
        own = np.setdiff1d(np.flatnonzero(authors == author), host)
        other = np.where(authors == author, -1, nearness[host]).argmax()
        for _ in range(draws if len(own) else 0):
            parts = ((host, PAGE), (rng.choice(own), PASSAGE), (other, PASSAGE))
            trials.excerpts.extend(stretch(prose[index], words, rng) for index, words in parts)
            trials.hosts.append(author)
    return trials


def aucs(embed, trials):
    """Against random others, and against the nearest: the share of them that score lower."""
    vectors, hosts = unit_length(embed(trials.excerpts)), np.array(trials.hosts)
    pages, own, nearest = vectors[0::3], vectors[1::3], vectors[2::3]
    scores = pages @ own.T
    for others in (scores[hosts[:, None] != hosts], (pages * nearest).sum(axis=1)):
        beaten = np.sort(others).searchsorted(scores.diagonal()) / len(others)
        yield str(interval(beaten, trials.hosts))


def counted(space, excerpts):
    units = Units([" ".join(sentences) for sentences in excerpts], "en")
    return space.counts(units), units.words


def in_space(space):
    def embed(excerpts):
        counts, words = counted(space, excerpts)
        return space.embed(counts.toarray(), words)

    return embed


def subjects(writings):
    """Posts have their thread for a subject, and other writings their cluster of words."""
    found = np.array([f"{w.corpus}/{w.author.split('/')[0]}" for w in writings], dtype=object)
    whole = [index for index, writing in enumerate(writings) if "/" not in writing.author]
    words = TfidfVectorizer(sublinear_tf=True, max_df=0.3, min_df=3)
    points = TruncatedSVD(100, random_state=0).fit_transform(
        words.fit_transform(writings[index].text for index in whole)
    )
    found[whole] = KMeans(80, random_state=0).fit_predict(unit_length(points)).astype(str)
    return np.unique(found, return_inverse=True)[1]


def dense(space, writings, hardness, rng):
    """The forum's kind of embedding, learned from the named authors and the posts together."""
    posts = list(read_forum(data_folder() / "forum"))
    everything, excerpts, owners = [*writings, *posts[: 6 * len(writings)]], [], []
    for index, writing in enumerate(everything):
        prose = prose_of(writing) or writing.paragraphs
        halves = [prose[: len(prose) // 2], prose[len(prose) // 2 :]]
        own = halves if index >= len(writings) else [stretch(prose, PASSAGE, rng) for _ in range(3)]
        excerpts += filter(None, own)
        owners += [index] * (len(excerpts) - len(owners))
    owners, topics = np.array(owners), subjects(everything)
    authors = np.unique([f"{w.corpus}/{w.author}" for w in everything], return_inverse=True)[1]
    # A post's halves are its only positives. A named author's come from different documents.
    sources = np.where(owners < len(writings), owners, len(everything) + np.arange(len(owners)))

    def rows_of(excerpts):
        return sparse.csr_array(counted(space, excerpts)[0].sqrt())

    def batches(rows):
        named = np.unique(authors[: len(writings)])
        for step in count():
            if step % 2:
                chosen = np.isin(authors[owners], rng.choice(named, 60, replace=False))
            else:
                chosen = np.isin(topics[owners], rng.choice(topics[len(writings) :], 100))
            at = np.flatnonzero(chosen)
            yield Batch(rows[at], authors[owners[at]], sources[at], topics[owners[at]])

    rows = rows_of(excerpts)
    weights = fit_embedding(batches(rows), rows.shape[1], steps=500, size=96, hardness=hardness)
    return lambda excerpts: rows_of(excerpts) @ weights


def neural(encoders):
    def embed(excerpts):
        words = ([len(sentence.split()) for sentence in sentences] for sentences in excerpts)
        vectors = (cached(encoders).styles(sentences, "en") for sentences in excerpts)
        return np.array([np.average(v, 0, w) for v, w in zip(vectors, words, strict=True)], "f4")

    return embed


def distilled(space, teacher, writings, rng):
    """Ridge regression from the counts to the teacher's vectors, on texts that it never heard."""
    prose = filter(None, map(prose_of, writings))
    excerpts = [stretch(own, PASSAGE // 2, rng) for own in prose for _ in range(6)]
    embed = in_space(replace(space, nuisance=space.nuisance[:0]))
    rows = embed(excerpts)
    gram = rows @ rows.T + np.eye(len(rows), dtype="f4")
    weights = rows.T @ linalg.solve(gram, teacher(excerpts), assume_a="pos")
    return lambda excerpts: embed(excerpts) @ weights


def candidates(seen, rng):
    space, heard = recipes.fit_spaces(seen)["en"], heard_authors(recipes.prose_writings())
    yield "The style space", in_space(space)
    yield "… with equal weights", in_space(replace(space, weights=np.ones_like(space.weights)))
    yield (
        "… its phrasing alone",
        lambda excerpts: space.split(in_space(space)(excerpts))["phrasing"],
    )
    yield "A dense embedding", dense(space, seen, 1, rng)
    yield "… with hard negatives", dense(space, seen, 10, rng)
    teacher = neural(load_model("prose", "neural").encoders)
    yield "The neural encoder", teacher
    unheard = [writing for writing in seen if (writing.corpus, writing.author) not in heard]
    yield "… distilled into counts", distilled(space, teacher, unheard, rng)


def main():
    rng = np.random.default_rng(0)
    english = [writing for writing in recipes.prose_writings() if writing.language == "en"]
    students = by_author(split_by_author(recipes.prose_writings(), 4, 2016)[0])
    held_out = {
        "essays-en": [writing for writing in english if writing.corpus == "essays-en"],
        "students-en": [w for key, own in students.items() if key[0] == "students-en" for w in own],
    }
    seen = [w for w in english if w not in held_out.get(w.corpus, ())]
    sets = [trials_of(held_out[corpus], draws, rng) for corpus, draws in DRAWS.items()]
    rows = [
        [name, *(auc for trials in sets for auc in aucs(embed, trials))]
        for name, embed in candidates(seen, rng)
    ]
    heads = ["Essays, random", "Essays, nearest", "Students, random", "Students, nearest"]
    print(Grid(["Representation", *heads], rows).to_markdown())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
