"""Verifying, attributing, grouping and naming, by a model that has not seen the writers.

python -m benchmarks.crossdoc_accuracy [verify] [left_out] [attribute] [cluster] [pan] [naming]
"""

import json
import sys
from collections import defaultdict
from functools import cache
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

import crossdoc
import diarize
from benchmarks.novels import stretches
from benchmarks.prose_sets import held_out_model, split, work_folder
from crossdoc.api import analyse_texts
from crossdoc.evaluation import Answer, load, score
from diarize.datasets.corpus import Writing, by_author
from diarize.datasets.loading import data_folder
from diarize.datasets.turns import Turn
from diarize.evaluation.metrics import bcubed, calibration_error
from diarize.pipeline.authors import find_authors
from diarize.text.document import prepare
from diarize.writers.attribution import person_probabilities
from diarize.writers.delta import delta_distances
from diarize.writers.known import KnownWriting, default_prior
from diarize.writers.model import load_model
from diarize.writers.naming import Namer
from diarize.writers.results import NAMING_THRESHOLD
from recipes.linking.fitting import fit_linking
from recipes.linking.sources import prose_of, stretch

UNIVERSITY = "university-uk-en"


@cache
def model():
    """The recipe of the shipped model, without the writers that it is measured on."""
    if not (path := work_folder() / "linking.model").exists():
        fit_linking(split()[0]).save(path)
    return load_model(path)


@cache
def corpus(name):
    """Unseen writers' texts. Of each novel there are four stretches, with its title as topic."""
    if name != "novels":
        return split()[1][name]
    return [
        Writing(name, path.stem.split("_")[0], "en", (text,), path.stem)
        for path in sorted(data_folder().glob("novels/*.txt"))
        for text in stretches(diarize.read(path), 1_500, 4)
    ]


@cache
def fields():
    """The discipline of each university writer."""
    lines = (data_folder() / "students" / f"{UNIVERSITY}.jsonl").read_bytes().splitlines()
    return {record["author"]: record.get("discipline") for record in map(json.loads, lines)}


def other_work(writing):
    """The writer's other texts, but none from the same novel."""
    is_fiction = writing.corpus.startswith(("novels", "fiction"))
    return [
        other
        for other in corpus(writing.corpus)
        if other.author == writing.author
        and other is not writing
        and not (is_fiction and other.topic == writing.topic)
    ]


def pick(items, rng, count=None):
    chosen = [items[index] for index in rng.permutation(len(items))[: count or 1]]
    return chosen if count else chosen[0]


def verify_row(name, count, rng, others=0):
    """One text against one. A stranger is of the same field, where fields are known."""
    writings, field, results = corpus(name), fields().get, {True: [], False: []}
    for known in pick([w for w in writings if other_work(w)], rng, count):
        strangers = [w for w in writings if w.author != known.author]
        near = [w for w in strangers if field(w.author) == field(known.author)]
        stranger = pick(near or strangers, rng)
        rest = [w for w in strangers if w.author != stranger.author]
        rest.sort(key=lambda w: (field(w.author) != field(known.author), rng.random()))
        options = {"preset": model(), "language": known.language}
        options["background"] = [w.text for w in rest[:others]]
        for is_own, asked in ((True, pick(other_work(known), rng)), (False, stranger)):
            result = crossdoc.verify(asked.text, [known.text], **options)
            results[is_own] += [result] * (result.probability is not None)
    chances = [r.probability for own in results.values() for r in own]
    same = np.repeat([1, 0], list(map(len, results.values())))
    shares = (
        f"{np.mean([r.verdict == verdict for r in own]):.1%}"
        for own in results.values()
        for verdict in ("same", "different")
    )
    print(
        f"{name}, {others} others, {same.sum()}+{(1 - same).sum()}",
        f"{roc_auc_score(same, chances):.3f}",
        f"{calibration_error(chances, same):.3f}",
        *shares,
        f"{np.mean([r.stranger_p_value is None for r in results[False]]):.0%}",
        sep=" | ",
        flush=True,
    )


VERIFY_HEAD = "AUC | calibration | own: same, different | strangers: same, different, unfamiliar"


def verify(rng):
    print(VERIFY_HEAD)
    verify_row(UNIVERSITY, 400, rng)
    verify_row(UNIVERSITY, 80, rng, others=8)
    verify_row("students-en", 100, rng)


def left_out(rng):
    print(VERIFY_HEAD)
    for name in ("novels", "proposals-en"):
        verify_row(name, 50, rng)
    for name in ("fiction-es", "opinion-nl", "reviews-el"):
        verify_row(name, 25, rng)
    verify_row("novels", 20, rng, others=6)


def lineup(name, size, rng):
    """People with up to three known texts; a further text by each, and two by outsiders."""
    writings = [w for w in corpus(name) if other_work(w)]
    asked = [pick(own, rng) for own in pick(list(by_author(writings).values()), rng, 200)]
    if size < 10:
        field = fields().get
        asked.sort(key=lambda w, first=asked[0]: field(w.author) != field(first.author))
    known = [[prose_of(w) for w in pick(other_work(own), rng, 3)] for own in asked[:size]]
    return [prose_of(w) for w in asked[: size + 2]], known, asked[0].language


def attribute(rng):
    """What `crossdoc.attribute` works out, with each lineup's known writing read once."""
    print("people, texts | first: ours, Delta | named | right | outsiders named | calibration")
    for name, size, lineups in (
        (UNIVERSITY, 3, 30),
        (UNIVERSITY, 20, 3),
        ("novels", 3, 20),
        ("fiction-es", 11, 3),
        ("proposals-en", 3, 20),
    ):
        chances, truth, nearest = [], [], []
        for _ in range(lineups):
            asked, known, language = lineup(name, size, rng)
            writing = KnownWriting.of(known, (), language, model())
            odds = writing.log_odds(writing.profile(asked), default_prior(size))
            chances += list(person_probabilities(odds))
            truth += range(len(asked))
            nearest += [delta_distances(text, known).argmin() for text in asked[:size]]
        chances, truth = np.array(chances), np.array(truth)
        inside, is_first = truth < size, chances.argmax(axis=1) == truth
        is_named = chances.max(axis=1) >= NAMING_THRESHOLD
        # Outsiders count for the quarter that the prior gives them.
        weights = np.where(inside, 3 / inside.sum(), 1 / max((~inside).sum(), 1))
        print(
            f"{name}, {size}, {inside.sum()}+{(~inside).sum()}",
            f"{is_first[inside].mean():.1%}, {np.mean(nearest == truth[inside]):.1%}",
            f"{is_named[inside].mean():.1%}",
            f"{is_first[inside & is_named].mean():.1%}",
            f"{is_named[~inside].sum()} of {(~inside).sum()}",
            f"{calibration_error(chances.max(axis=1), is_first, weights):.3f}",
            sep=" | ",
            flush=True,
        )


def classes_of(name, count, rng):
    """30 texts by 30 writers, nearest in topic to one of them."""
    writings = corpus(name)
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(w.text for w in writings)
    for seed in rng.choice(len(writings), count, replace=False):
        order = np.argsort(-(vectors @ vectors[seed].T).toarray().ravel())
        if name == "school-en":
            order = [i for i in rng.permutation(order) if writings[i].topic == writings[seed].topic]
        yield [own[0] for own in by_author(writings[i] for i in order).values()][:30]


def grouped(writings, words=None):
    texts = [" ".join(w.text.split()[:words]) if words else w.text for w in writings]
    return crossdoc.cluster(texts, preset=model(), language=writings[0].language)


def cluster(rng):
    writers = pick(list(by_author(corpus(UNIVERSITY)).values()), rng, 200)
    essays = [writing for own in writers for writing in own[:6]][:300]
    truth, result = [writing.author for writing in essays], grouped(essays)
    found, alone = (score(truth, Answer(x))["bcubed_f"] for x in (result.labels, range(300)))
    print(f"300 essays by {len(set(truth))}: {result.n_authors} found, F {found:.3f} ({alone:.3f})")
    for low, high in pairwise((0.1, 0.5, 0.9, 1.01)):
        links = [link for link in result.links if low <= link.probability < high]
        true = np.mean([truth[link.first] == truth[link.second] for link in links])
        promised = np.mean([link.probability for link in links])
        print(f"  {len(links)} links from {low}: promised {promised:.2f}, true {true:.2f}")
    for name, count, words in (
        (UNIVERSITY, 6, None),
        ("students-en", 12, None),
        ("school-en", 12, None),
        ("students-en", 10, 60),
    ):
        shown = sum(bool(grouped(own, words).groups) for own in classes_of(name, count, rng))
        print(
            f"{name}, {words or 'all'} words: {shown} of {count} classes show a group", flush=True
        )
    caught = wronged = 0
    for members in classes_of("students-en", 10, rng):
        ghosts = [w for w in members if len(other_work(w)) >= 2][:2]
        rest = [w for w in members if w not in ghosts][:24]
        labels = grouped([x for w in ghosts for x in (w, *other_work(w)[:2])] + rest).labels
        caught += sum(len(set(labels[start : start + 3])) < 3 for start in (0, 3))
        wronged += sum(labels.count(label) > 1 for label in labels[6:])
    print(
        f"Two writers of three essays in each of 10 classes: {caught} of 20 found, "
        f"{wronged} of 240 others grouped"
    )


def pan(_):
    for name in ("pan17-clustering", "pan16-clustering"):
        found = defaultdict(list)
        for problem in load(name):
            size, options = len(problem.texts), {"preset": model(), "language": problem.language}
            analysis = analyse_texts(problem.texts, (1, size), **options)
            links = [(x.first, x.second, x.probability) for x in analysis.ranking().links]
            for label, rate in (("crossdoc pan", None), ("cluster", 0.05)):
                answer = Answer(analysis.clustering(1, size, rate).labels, links)
                found[label].append(score(problem.truth, answer))
            found["singleton"].append(score(problem.truth, Answer(range(size))))
        for label, scores in found.items():
            means = (np.mean([s[key] for s in scores]) for key in ("bcubed_f", "average_precision"))
            print(name, label, "BCubed F {:.3f}, MAP {:.3f}".format(*means), flush=True)


def naming_scores(parts, names, results):
    edges = np.cumsum([0, *map(len, parts)]).tolist()
    truth = [Turn(start, end, n) for n, (start, end) in enumerate(pairwise(edges))]
    scores = {"BCubed F, one author": bcubed(truth, [Turn(0, edges[-1], 0)]).f}
    for label, result in results.items():
        turns = [Turn(s.start, s.end, s.author) for s in result.segments]
        scores[f"BCubed F, {label}"] = bcubed(truth, turns).f
        scores[f"right count, {label}"] = result.n_authors == len(parts)
    true = np.repeat(np.array(names, dtype=object), np.diff(edges))
    given = np.repeat(
        np.array([result.author_names[s.author] for s in result.segments], dtype=object),
        [s.end - s.start for s in result.segments],
    )
    scores["text by known people"] = true.astype(bool).mean()
    scores["text named rightly"] = (given.astype(bool) & (given == true)).mean()
    scores["text named wrongly"] = (given.astype(bool) & (given != true)).mean()
    return scores


def naming(rng, prose=None):
    """Three people are known. One of them or a stranger writes all, or the four write in turn."""
    prose, found = prose or held_out_model(), defaultdict(list)
    people = [own for own in by_author(corpus(UNIVERSITY)).values() if len(own) > 2]
    for _ in range(15):
        team = [pick(own, rng, 3) for own in pick(people, rng, 4)]
        known = {own[0].author: [w.text for w in own[1:]] for own in team[:3]}
        for kind, who, words in (
            ("four writers", rng.permutation(4), 350),
            ("one writer", [rng.choice([0, 3])], 1400),
        ):
            parts = [" ".join(stretch(prose_of(team[i][0]), words, 0.5)) + "\n\n" for i in who]
            document = prepare("".join(parts))
            namer = Namer.of(document, known, model())
            guided = find_authors(document, prose, None, 1, 20, namer.guide)
            results = {"style alone": find_authors(document, prose, None, 1, 20)}
            results["with known"] = namer.named(guided, was_guided=True)
            found[kind].append(naming_scores(parts, [[*known, None][i] for i in who], results))
    for kind, rows in found.items():
        means = (f"{key} {np.mean([row[key] for row in rows]):.3f}" for key in rows[0])
        print(f"{len(rows)} by {kind}:", "; ".join(means))


if __name__ == "__main__":
    for part in (verify, left_out, attribute, cluster, pan, naming):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part(np.random.default_rng(1))
