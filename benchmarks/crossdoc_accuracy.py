"""Classes, verification and naming, each judged by the model that has not seen the authors.

python -m diarize.training.linking linking.model --folds FOLDS
python benchmarks/crossdoc_accuracy.py FOLDS [classes] [large] [verify] [naming] [bagnall]
"""

import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from accuracy import prose_model
from sklearn.metrics import roc_auc_score

import crossdoc
import diarize
from crossdoc.api import analyse_texts
from crossdoc.evaluation import compare, load
from diarize.evaluation.datasets import data_folder
from diarize.evaluation.metrics import bcubed, calibration_error
from diarize.evaluation.turns import Turn
from diarize.linking.naming import name_authors
from diarize.text.document import prepare
from diarize.training.corpus import by_author, read_corpus
from diarize.training.linking_draws import one_each
from diarize.training.linking_sources import (
    CORPORA,
    FOLDS,
    excerpt,
    held_out_writings,
    topic_similarity,
)

CLASSES_A_FOLD, CLASS_SIZE, PROJECTS_A_FOLD = 30, 30, 30
SHORT = 70
# The other corpora lie wholly in one fold.
POOLS = {"opinion-nl": "nl-articles", "opinion-el": "el-articles", "reviews-el": "el-reviews"}


class Models(NamedTuple):
    """The preset that lacks each fold, and the corpus and name of authors to leave out."""

    presets: dict
    without: frozenset = frozenset()


def folds(models, corpus):
    if corpus in POOLS:
        held = {POOLS[corpus]: read_corpus([data_folder() / "authors" / f"{corpus}.jsonl"])}
    else:
        held = held_out_writings(data_folder(), corpus)
    for fold, found in held.items():
        writings = [w for w in found if (w.corpus, w.author) not in models.without]
        authors = np.unique([writing.author for writing in writings], return_inverse=True)[1]
        yield models.presets[fold], writings, [w.text for w in writings], authors


def opening(text, words):
    return " ".join(text.split()[:words])


def classes(models, rng, count=CLASSES_A_FOLD):
    tally = Counter()
    for model, _, texts, authors in folds(models, "students-en"):
        nearness = topic_similarity(texts)
        for seed in rng.choice(len(texts), count, replace=False):
            members = one_each(authors, np.argsort(-nearness[seed]))[:CLASS_SIZE]
            essays = [texts[index] for index in members]
            tally["classes"] += 1
            tally["with a false group"] += bool(crossdoc.cluster(essays, preset=model).groups)
            for words in (60, 200):
                cut = crossdoc.cluster([opening(essay, words) for essay in essays], preset=model)
                tally[f"with a false group, cut to {words} words"] += bool(cut.groups)
            few = crossdoc.cluster([opening(essay, 60) for essay in essays[:10]], preset=model)
            tally["with a false group, of ten cut to 60 words"] += bool(few.groups)
            # A ghostwriter: one author's three essays, on whatever subjects they have.
            ghost = next(a for a in authors[members] if (authors == a).sum() >= 3)
            mixed = [
                *np.flatnonzero(authors == ghost)[:3],
                *members[authors[members] != ghost][:27],
            ]
            found = crossdoc.cluster([texts[index] for index in mixed], preset=model)
            tally["with a ghostwriter, two of whose three are grouped"] += (
                len(set(found.labels[:3])) < 3
            )
            tally["with a ghostwriter, who has one of the top 5 links"] += any(
                link.second < 3 for link in found.links[:5]
            )
    for name, number in tally.items():
        print(f"{name}: {number}")


def piece(text, rng):
    """About SHORT words, in whole sentences."""
    return " ".join(excerpt(prepare(text, language="en").prose, SHORT * 1.2, rng))


def large_collections(models, rng):
    for model, _, texts, authors in folds(models, "students-en"):
        pieces = [piece(text, rng) for text in texts]
        once = one_each(authors, rng.permutation(len(texts)))
        # Ten of the authors get a second text.
        others = np.setdiff1d(np.arange(len(texts)), once)
        few = np.append(once, one_each(authors, rng.permutation(others))[:10])
        for name, own in (("essays", texts), ("pieces", pieces)):
            yield f"{name}, three an author", model, own, authors
            yield f"{name}, ten true links", model, [own[i] for i in few], authors[few]
    # No model has learned from this set. Its threads are taken to share no author.
    paths = sorted((data_folder() / "forum" / "pan24-easy").glob("problem-*.txt"))
    posts = sorted({path.read_text(encoding="utf-8").split("\n")[0] for path in paths})
    posts = [posts[i] for i in rng.permutation(len(posts)) if len(posts[i].split()) >= 30]
    for size in (1000, 2500):
        yield f"{size} forum posts by strangers", model, posts[:size], np.arange(size)
    # Texts of one genre are alike among those of others.
    for genres in zip(*(folds(models, corpus) for corpus in CORPORA), strict=True):
        texts = [own[i] for *_, own, by in genres for i in one_each(by, np.arange(len(own)))]
        for name, own in (("texts", texts), ("pieces", [piece(text, rng) for text in texts])):
            mixed = own + posts[:300]
            yield f"{name} of four genres by strangers", genres[0][0], mixed, np.arange(len(mixed))


def large(models, rng):
    print("collection, texts, best 20 links a fold: promised, true; links at 50%: true, of; groups")
    found = defaultdict(list)
    for name, model, texts, authors in large_collections(models, rng):
        analysis = analyse_texts(texts, (1, len(texts)), preset=model, language="en")
        links, groups = analysis.ranking(2000).links, analysis.clustering(1, len(texts)).groups
        promised = np.array([link.probability for link in links])
        true = np.array([authors[link.first] == authors[link.second] for link in links])
        false_groups = sum(len(set(authors[list(group.texts)])) > 1 for group in groups)
        best, likely = [promised[:20].mean(), true[:20].mean()], true[promised >= 0.5]
        found[name].append(
            [len(texts), *best, likely.sum(), len(likely), false_groups, len(groups)]
        )
    for name, rows in found.items():
        means, sums = np.mean(rows, axis=0), np.sum(rows, axis=0)
        print(
            "{}, {:.0f}, {:.2f}, {:.2f};".format(name, *means[:3]),
            "{:.0f} of {:.0f}; {:.0f} false of {:.0f}".format(*sums[3:]),
        )


def error_by_chance(promised, same, weights):
    """The calibration error that so few trials show on average, were the probabilities exact."""
    rng, errors = np.random.default_rng(0), []
    own, other = weights * promised, weights * (1 - promised)
    for _ in range(200):
        drawn = [rng.choice(promised, len(same), p=odds / odds.sum()) for odds in (own, other)]
        errors.append(calibration_error(np.where(same, *drawn), same, weights))
    return np.mean(errors)


def verify(models, rng, corpora=("essays-en", "students-en", *POOLS)):
    print("corpus, impostor, trials, AUC, calibration error (by chance), false alarms, caught")
    for corpus in corpora:
        results = defaultdict(list)
        for model, _, texts, authors in folds(models, corpus):
            nearness = topic_similarity(texts)
            repeated = np.flatnonzero(np.bincount(authors)[authors] > 1)
            for own in rng.permutation(repeated)[:50]:
                known = np.setdiff1d(np.flatnonzero(authors == authors[own]), own)
                others = np.flatnonzero(authors != authors[own])
                trials = [
                    ("own", own),
                    ("nearest in topic", others[nearness[known][:, others].max(axis=0).argmax()]),
                    *(("random", i) for i in rng.choice(others, 3 if corpus == "essays-en" else 1)),
                ]
                for kind, index in trials:
                    result = crossdoc.verify(texts[index], [texts[i] for i in known], preset=model)
                    if result.probability is not None:
                        results[kind].append((result.probability, result.verdict == "different"))
        own = np.array(results.pop("own"))
        for kind, found in results.items():
            both, same = np.vstack([own, found]), np.repeat([1, 0], [len(own), len(found)])
            weights = np.where(same, 1 / len(own), 1 / len(found))
            print(
                f"{corpus}, {kind}, {len(own)}+{len(found)}, "
                f"{roc_auc_score(same, both[:, 0]):.3f}, "
                f"{calibration_error(both[:, 0], same, weights):.3f} "
                f"({error_by_chance(both[:, 0], same, weights):.3f}), {own[:, 1].mean():.3f}, "
                f"{np.mean(found, axis=0)[1]:.3f}"
            )


def projects(models, unseen, rng):
    """Three people are known. One of them or a stranger writes all, or the four write in turn."""
    for model, writings, _, _ in folds(models, "students-en"):
        people = [own for key, own in by_author(writings).items() if len(own) > 2 and key in unseen]
        for _ in range(PROJECTS_A_FOLD):
            team = [rng.permutation(people[i]) for i in rng.choice(len(people), 4, replace=False)]
            known = {own[0].author: [w.text for w in own[1:4]] for own in team[:3]}
            names = [*known, None]
            for kind, who, words in (
                ("four writers", rng.permutation(4), 350),
                ("one writer", [rng.choice([0, 3])], 1400),
            ):
                parts = [opening(team[i][0].text, words) + ".\n\n" for i in who]
                yield model, kind, parts, [names[i] for i in who], known


def naming_scores(parts, names, alone, named):
    edges = np.cumsum([0, *map(len, parts)]).tolist()
    truth = [Turn(start, end, n) for n, (start, end) in enumerate(pairwise(edges))]
    scores = {}
    for label, result in (("style alone", alone), ("with known", named)):
        turns = [Turn(s.start, s.end, s.author) for s in result.segments]
        scores[f"BCubed F, {label}"] = bcubed(truth, turns).f
        scores[f"right count, {label}"] = result.n_authors == len(parts)
    true = np.repeat(np.array(names, dtype=object), np.diff(edges))
    given = np.repeat(
        np.array([named.author_names[s.author] for s in named.segments], dtype=object),
        [s.end - s.start for s in named.segments],
    )
    scores["text by known people"] = true.astype(bool).mean()
    scores["text named rightly"] = (given.astype(bool) & (given == true)).mean()
    scores["text named wrongly"] = (given.astype(bool) & (given != true)).mean()
    scores["BCubed F, one author"] = bcubed(truth, [Turn(0, edges[-1], 0)]).f
    return scores


def naming(models, rng):
    """On students, since too few essayists are unseen by both a prose and a linking model."""
    (prose, unseen), found = prose_model(0), defaultdict(list)
    for model, kind, parts, names, known in projects(models, by_author(unseen), rng):
        text = "".join(parts)
        alone = diarize.segment(text, preset=prose)
        named = name_authors(alone, prepare(text), known, min_authors=1, preset=model)
        found[kind].append(naming_scores(parts, names, alone, named))
    for kind, rows in found.items():
        means = (f"{key} {np.mean([row[key] for row in rows]):.3f}" for key in rows[0])
        print(f"{len(rows)} by {kind}:", "; ".join(means))


def bagnall(models, _):
    """It is slow, so it gets one problem of each pool."""
    problems = {problem.group: problem for problem in load("pan17-clustering")}.values()
    methods, folder = ["bagnall", "default", "cosine"], models.presets[FOLDS[0]].parent
    print(compare(methods, problems, models=folder).to_markdown())


if __name__ == "__main__":
    lacking = Models({fold: Path(sys.argv[1], f"{fold}.model") for fold in FOLDS})
    for part in (classes, large, verify, naming, bagnall):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(lacking, np.random.default_rng(1))
