"""Grouping and linking, by a model that has not seen the writers."""

import argparse
from collections import defaultdict
from functools import cache
from itertools import pairwise

import numpy as np
from recipes.held_out import (
    held_out_linking,
)
from sklearn.feature_extraction.text import TfidfVectorizer

import crossdoc
from benchmarks.crossdoc_sets import (
    UNIVERSITY,
    corpus,
    measured_models,
    other_work,
    sample,
)
from benchmarks.reporting import start
from crossdoc.api import analyse_texts
from crossdoc.evaluation import Answer, load, score, solve
from diarize.datasets.corpus import by_author
from diarize.evaluation.tables import Grid
from diarize.training.stages import N_FOLDS
from recipes.linking.sources import PAN_2016, PAN_2017, pan_fold
from recipes.sliver import sized

CLASS_SIZE = 30


@cache
def topic_vectors(name):
    return TfidfVectorizer(sublinear_tf=True).fit_transform(w.text for w in corpus(name))


def classes_of(name, count, rng):
    """Texts by CLASS_SIZE different writers, nearest in topic to one of them."""
    writings = corpus(name)
    for seed in rng.permutation(len(writings))[: sized(count, 1)]:
        vectors = topic_vectors(name)
        order = np.argsort(-(vectors @ vectors[seed].T).toarray().ravel())
        if name == "school-en":
            order = [i for i in rng.permutation(order) if writings[i].topic == writings[seed].topic]
        yield [own[0] for own in by_author(writings[i] for i in order).values()][:CLASS_SIZE]


def clustered(writings, words=None):
    texts = [" ".join(w.text.split()[:words]) if words else w.text for w in writings]
    return crossdoc.cluster(texts, preset=held_out_linking(), language=writings[0].language)


def archives():
    """Collections in which most writers have several texts."""
    rng, rows, bands = np.random.default_rng(1), [], []
    for name, size in ((UNIVERSITY, 300), ("students-en", 200)):
        writers = sample(list(by_author(corpus(name)).values()), None, rng)
        essays = [writing for own in writers for writing in own[:6]][:size]
        truth, result = [writing.author for writing in essays], clustered(essays)
        answers = Answer(result.labels), Answer(range(len(essays)))
        counts = len(essays), len(set(truth)), result.n_authors
        f_scores = (f"{score(truth, answer)['bcubed_f']:.3f}" for answer in answers)
        rows.append([name, *map(str, counts), *f_scores])
        for low, high in pairwise((0.1, 0.5, 0.9, 1)):
            if links := [link for link in result.links if low < link.probability <= high]:
                promised = np.mean([link.probability for link in links])
                true = np.mean([truth[link.first] == truth[link.second] for link in links])
                label = f"{name}, {low:.0%} to {high:.0%}"
                bands.append([label, str(len(links)), f"{promised:.2f}", f"{true:.2f}"])
    header = ["Corpus", "Essays", "Writers", "Found", "BCubed F", "With every essay alone"]
    return {
        "Archives": Grid(header, rows),
        "Links": Grid(["Links", "Number", "Mean probability", "Share true"], bands),
    }


def ghostwriter_row(name, count, rng):
    """Classes in which two writers each wrote three essays."""
    ghostwriters = grouped = ranked = others = wronged = 0
    for members in classes_of(name, count, rng):
        ghosts = [w for w in members if len(other_work(w)) >= 2][:2]
        bought = [essay for w in ghosts for essay in (w, *other_work(w)[:2])]
        essays = bought + [w for w in members if w not in ghosts][: CLASS_SIZE - len(bought)]
        result = clustered(essays)
        best = [(essays[x.first].author, essays[x.second].author) for x in result.links[:5]]
        ghostwriters += len(ghosts)
        grouped += sum(len(set(result.labels[n : n + 3])) < 3 for n in range(0, len(bought), 3))
        ranked += sum((w.author, w.author) in best for w in ghosts)
        others += len(essays) - len(bought)
        wronged += sum(result.labels.count(label) > 1 for label in result.labels[len(bought) :])
    return [name, str(ghostwriters), str(grouped), str(ranked), f"{wronged} of {others}"]


def classes():
    rng, rows = np.random.default_rng(1), []
    for name, count, words in (
        (UNIVERSITY, 12, None),
        ("students-en", 20, None),
        ("school-en", 20, None),
        ("learners-es", 20, None),
        ("students-en", 20, 60),
    ):
        shown = [bool(clustered(own, words).groups) for own in classes_of(name, count, rng)]
        label = f"{name}, first {words} words" if words else name
        rows.append([label, f"{sum(shown)} of {len(shown)}"])
    header = ["Corpus", "Ghostwriters", "Grouped", "In the 5 best links", "Other students grouped"]
    ghostwriters = [ghostwriter_row(name, 10, rng) for name in (UNIVERSITY, "students-en")]
    return {
        "Classes": Grid(["Corpus", "Classes that show a group"], rows),
        "Ghostwriters": Grid(header, ghostwriters),
    }


def pan():
    cells, strangers = defaultdict(list), defaultdict(list)
    for name in (PAN_2017, PAN_2016):
        scores = defaultdict(list)
        for problem in load(name):
            model, size = held_out_linking(pan_fold(problem, N_FOLDS)), len(problem.texts)
            options = {"preset": model, "language": problem.language}
            scores["crossdoc pan"].append(score(problem.truth, solve(problem, preset=model)))
            analysis = analyse_texts(problem.texts, (1, size), **options)
            links = [(x.first, x.second, x.probability) for x in analysis.ranking().links]
            labels = analysis.clustering(1, size, 0.05).labels
            scores["cluster"].append(score(problem.truth, Answer(labels, links)))
            scores["singleton"].append(score(problem.truth, Answer(range(size))))
            if name == PAN_2016:
                one_each = list(dict(zip(problem.truth, problem.texts, strict=True)).values())
                result = crossdoc.cluster(one_each[:CLASS_SIZE], **options)
                strangers[problem.language].append(bool(result.groups))
        for label, own in scores.items():
            means = (np.mean([s[key] for s in own]) for key in ("bcubed_f", "average_precision"))
            cells[label] += [f"{mean:.3f}" if mean else "" for mean in means]
    header = [f"{year}, {measure}" for year in (2017, 2016) for measure in ("BCubed F", "MAP")]
    shown = [[language, f"{sum(own)} of {len(own)}"] for language, own in strangers.items()]
    return {
        "PAN": Grid(["Method", *header], [[label, *own] for label, own in cells.items()]),
        "PAN, strangers": Grid(["Language", "Collections that show a group"], shown),
    }


def main():
    parts = {part.__name__: part for part in (pan, archives, classes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    run = start(__file__, parser)
    for name in run.args.only:
        run.save(parts[name](), models=measured_models())


if __name__ == "__main__":
    main()
