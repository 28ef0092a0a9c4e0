"""Grouping and linking, by a model that has not seen the writers."""

import argparse
from collections import defaultdict

import numpy as np

import crossdoc
from benchmarks.crossdoc_sets import (
    NEW_TO_OPEN,
    NOVELS,
    RELEASE,
    UNIVERSITY,
    by_topic,
    corpus,
    label,
    measured_models,
    model_without,
    one_of,
    other_work,
    sample,
)
from benchmarks.reporting import start
from crossdoc.api import analyse_texts
from crossdoc.evaluation import Answer, load, score, solve
from diarize.datasets.corpus import by_author
from diarize.evaluation.metrics import calibration_error
from diarize.evaluation.tables import Grid
from recipes.linking.fitting import PAN_2016, PAN_2017
from recipes.linking.pools import problem_corpus
from recipes.sliver import sized

CLASS_SIZE = 30
# By size, how many collections of strangers on several subjects are drawn from a corpus.
STRANGERS = {30: 10, 100: 5, 300: 4}


def classes_of(name, count, rng):
    """Texts by CLASS_SIZE different writers, nearest in topic to one of them."""
    # A sliver may hold one text of a corpus.
    for seed in sample(corpus(name), sized(count, int(len(corpus(name)) > 1)), rng):
        near = by_topic(seed)
        if name in ("school-en", "learners-en"):
            near = [w for w in sample(near, None, rng) if w.topic == seed.topic]
        yield [own[0] for own in by_author(near).values()][:CLASS_SIZE]


def clustered(writings, words=None, preset=None):
    texts = [" ".join(w.text.split()[:words]) if words else w.text for w in writings]
    preset = preset or model_without(writings[0].corpus)
    return crossdoc.cluster(texts, preset=preset, language=writings[0].language)


def archive_row(name, least, most):
    """Up to 300 texts by writers who have `least` or more, and `most` of each."""
    writers = sample(list(by_author(corpus(name)).values()), None, np.random.default_rng(1))
    if not (essays := [w for own in writers if len(own) >= least for w in own[:most]][:300]):
        return None
    truth, texts, size = [w.author for w in essays], [w.text for w in essays], len(essays)
    analysis = analyse_texts(texts, (1, size), preset=model_without(name), language="en")
    tested, guessed = (analysis.clustering(1, size, rate) for rate in (0.05, None))
    then = crossdoc.cluster(texts, preset=RELEASE, language="en")
    scores = [score(truth, Answer(own.labels)) for own in (tested, guessed, then)]
    scores.append(score(truth, Answer(range(size))))
    links = [link for link in tested.links if link.probability >= 0.1]
    is_true = [truth[link.first] == truth[link.second] for link in links]
    error = f"{calibration_error([x.probability for x in links], is_true):.2f}" if links else ""
    counts = f"{size} by {len(set(truth))}", f"{scores[0]['bcubed_precision']:.2f}"
    return [label(name), *counts, *(f"{own['bcubed_f']:.3f}" for own in scores), error]


def archives():
    """Collections in which most writers have several texts."""
    rows = [archive_row(UNIVERSITY, 1, 6)]
    rows += [archive_row(name, 4, 4) for name in ("students-en", "extropians-en", "carpentries-en")]
    rows += [archive_row("proposals-en", 4, 4), archive_row(NOVELS, 1, 3)]
    header = ["Corpus", "Texts", "Precision", "BCubed F", "Best guess", "0.2.0", "Every text alone"]
    return {"Archives": Grid([*header, "Calibration error"], [row for row in rows if row])}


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


def strangers_row(name, rng):
    """Collections of one text by each writer, on any of the corpus's subjects."""
    writers, cells = list(by_author(corpus(name)).values()), []
    for size, count in STRANGERS.items():
        drawn = (sample(writers, sized(size, 8), rng) for _ in range(sized(count, 1)))
        shown = [bool(clustered([one_of(w, rng) for w in own]).groups) for own in drawn]
        cells.append(f"{sum(shown)} of {len(shown)}")
    return [label(name), str(len(writers)), *cells]


def strangers():
    rng = np.random.default_rng(1)
    names = UNIVERSITY, "students-en", "school-en", "learners-en", "learners-es", "extropians-en"
    header = ["Corpus", "Writers", *(f"Up to {size} texts" for size in STRANGERS)]
    return {"Several subjects": Grid(header, [strangers_row(name, rng) for name in names])}


def classes():
    rng, rows = np.random.default_rng(1), []
    for name, count, words in (
        (UNIVERSITY, 20, None),
        ("students-en", 20, None),
        ("school-en", 20, None),
        ("learners-en", 20, None),
        ("learners-es", 20, None),
        ("proposals-en", 20, None),
        ("carpentries-en", 20, None),
        ("extropians-en", 20, None),
        ("students-en", 20, 60),
    ):
        shown = [bool(clustered(own, words).groups) for own in classes_of(name, count, rng)]
        title = f"{label(name)}, first {words} words" if words else label(name)
        rows.append([title, f"{sum(shown)} of {len(shown)}"])
    header = ["Corpus", "Ghostwriters", "Grouped", "In the 5 best links", "Other students grouped"]
    ghostwriters = [ghostwriter_row(name, 6, rng) for name in (UNIVERSITY, "students-en")]
    return {
        "Classes": Grid(["Corpus", "Classes that show a group"], rows),
        "Ghostwriters": Grid(header, ghostwriters),
    }


def preset_open():
    rng, rows = np.random.default_rng(1), []
    for name in (*NEW_TO_OPEN, "school-en", "learners-en"):
        shown = [bool(clustered(own, preset="open").groups) for own in classes_of(name, 20, rng)]
        rows.append([name, f"{sum(shown)} of {len(shown)}"])
    return {"Classes, open": Grid(["Corpus", "Classes that show a group"], rows)}


def pan():
    cells, strangers = defaultdict(list), defaultdict(list)
    for name in (PAN_2017, PAN_2016):
        scores = defaultdict(list)
        for problem in load(name):
            model, size = model_without(problem_corpus(problem.language)), len(problem.texts)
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
        for title, own in scores.items():
            means = (np.mean([s[key] for s in own]) for key in ("bcubed_f", "average_precision"))
            cells[title] += [f"{mean:.3f}" if mean else "" for mean in means]
    header = [f"{year}, {measure}" for year in (2017, 2016) for measure in ("BCubed F", "MAP")]
    shown = [[language, f"{sum(own)} of {len(own)}"] for language, own in strangers.items()]
    return {
        "PAN": Grid(["Method", *header], [[title, *own] for title, own in cells.items()]),
        "PAN, strangers": Grid(["Language", "Collections that show a group"], shown),
    }


def main():
    parts = {part.__name__: part for part in (pan, archives, classes, strangers, preset_open)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    run = start(__file__, parser)
    for name in run.args.only:
        run.save(parts[name](), models=measured_models(name))


if __name__ == "__main__":
    main()
