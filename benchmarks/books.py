"""Long texts by authors that the model never saw: accuracy, calibration and cost."""

import argparse
import resource
import time
from bisect import bisect_left
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import diarize
from benchmarks import reporting
from benchmarks.accuracy_tables import share
from benchmarks.measuring import measure, without_corpus
from diarize.datasets.corpus import by_author
from diarize.datasets.loading import data_folder
from diarize.datasets.problem import Problem
from diarize.evaluation.answers import as_turns
from diarize.evaluation.metrics import brier, calibration_error
from diarize.evaluation.scoring import score
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.models.presets import PROSE_OF_0_2, load_model
from diarize.spans import Turn
from diarize.text.document import prepare
from recipes.long_texts import UNSEEN_NOVELISTS, read_novels, splice_long, stretch, whole_writings
from recipes.prose_corpora import split
from recipes.sliver import sized


class Splices(NamedTuple):
    """`count` texts of so many `words`, each from `novels` by each of some `novelists`."""

    novelists: int
    novels: int
    words: int
    turn_words: tuple[int, int]
    count: int
    odds: tuple[float, ...] | None = None


SETS = {
    "Three novelists": Splices(3, 3, 40_000, (2000, 3500), 20),
    "Three novelists, one novel each": Splices(3, 1, 40_000, (2000, 3500), 20),
    "Two novelists, short turns": Splices(2, 3, 25_000, (500, 1500), 6),
    "A second novelist with a tenth": Splices(2, 1, 40_000, (2000, 3500), 12, (0.9, 0.1)),
    "One novelist, three novels": Splices(1, 3, 30_000, (2000, 3500), 9),
}
# Corpora of which whole texts are joined. The first two are left out whole.
COLLECTIONS = {
    "Technical proposals, left out": "proposals-en",
    "Second-language university, left out": "students-en",
    "UK university": "university-uk-en",
    "Edited articles": "opensource-com-en",
}
# For each kind of collection: its writers, and the texts by each.
CASTS = {"Six writers": (6, 1), "Three writers, five texts each": (3, 5), "One writer": (1, 6)}
COUNTED = ["Divided", "Mean probability of several", "BCubed F", "All one author"]
CALLS = (diarize.segment, diarize.find_intrusions)


def novelists():
    novels = read_novels(data_folder() / "novels")
    return list(by_author(n for n in novels if n.author in UNSEEN_NOVELISTS).values())


def texts_of(authors, plan):
    rng = np.random.default_rng(1)
    for index in range(sized(plan.count, 1)):
        chosen = rng.permutation(len(authors))[: plan.novelists] if plan.novelists > 1 else [index]
        works = [authors[i % len(authors)] for i in chosen]
        if plan.novels == 1:
            works = [[own[rng.integers(len(own))]] for own in works]
        yield splice_long(
            works, plan.words, plan.turn_words, rng, odds=plan.odds, jumps=not plan.odds
        )


def judge_breaches(text, document, model):
    """A breach is right at the first judged sentence of a turn, or in what is set aside before."""
    starts = [document.sentences[index].start for index in document.judged]
    true = {bisect_left(starts, turn.start) for turn in text.turns[1:]}
    breaches = diarize.find_breaches(text.text, preset=model).breaches
    return [(b.probability, bisect_left(starts, b.offset) in true, 1) for b in breaches], len(true)


def record_of(text, model):
    document = prepare(text.text)
    problem = Problem("book", text.text, "diarization", text.turns)
    record = measure(problem, model, "BC" if text.n_authors > 1 else "C")
    record["all one author"] = score(problem, [Turn(0, len(text.text), 0)])["bcubed_f"]
    record["0.2.0"] = measure(problem, load_model(PROSE_OF_0_2), "C")["C"]
    record["breaches"], record["changes"] = judge_breaches(text, document, model)
    return record


def accuracy_row(name, records):
    each = range(len(records))
    means = [
        str(interval([r[key]["bcubed_f"] for r in records], each)) if key in records[0] else ""
        for key in ("C", "B", "0.2.0", "C blind")
    ]
    right = sum(hit for r in records for _, hit, _ in r["breaches"])
    reported, true = (sum(len(r["breaches"]) for r in records), sum(r["changes"] for r in records))
    counted = share([r["found"] == r["n_authors"] for r in records], each)
    one = f"{np.mean([r['all one author'] for r in records]):.3f}"
    return [name, *means, one, counted, f"{right} of {reported}; {true}"]


def calibration_rows(records):
    found = {
        name: [item for record in records for item in record.get(name, ())]
        for name in ("confidence C", "confidence B", "breaches")
    }
    found["number returned"] = [
        (r["k"][r["found"]], r["found"] == r["n_authors"], 1) for r in records
    ]
    found["several authors"] = [(1 - r["k"][1], r["n_authors"] > 1, 1) for r in records]
    for name, items in found.items():
        said, happened, weights = np.array(items, dtype=float).T
        means = [np.average(values, weights=weights) for values in (said, happened)]
        errors = [
            calibration_error(said, happened, weights),
            brier(said, happened, weights),
            brier(np.full(len(said), means[1]), happened, weights),
        ]
        yield [name, *(f"{figure:.3f}" for figure in (*means, *errors))]


def accuracy(model):
    authors = novelists()
    records = {
        name: [record_of(text, model) for text in texts_of(authors, plan)]
        for name, plan in SETS.items()
    }
    heads = ["Texts", "k not given", "k given", "0.2.0, k not given", "Three equal parts"]
    heads += ["All one author", "k right"]
    rows = [accuracy_row(*item) for item in records.items()]
    scores = Grid([*heads, "Breaches right; changes"], rows)
    heads = ["Probability", "Mean", "Came true", "Calibration error", "Brier", "Of the base rate"]
    rows = list(calibration_rows([record for own in records.values() for record in own]))
    return {"Accuracy": scores, "Probabilities": Grid(heads, rows)}


def counted(texts, model):
    """The share that is divided, the mean probability of several authors, and BCubed F."""
    results = [diarize.segment(text.text, preset=model) for text in texts]
    problems = [Problem("book", text.text, "diarization", text.turns) for text in texts]
    found = [score(p, as_turns(r, p))["bcubed_f"] for p, r in zip(problems, results, strict=True)]
    undivided = [score(p, [Turn(0, len(p.text), 0)])["bcubed_f"] for p in problems]
    means = [[1 - result.n_authors_probabilities[1] for result in results], found, undivided]
    divided = share([result.n_authors > 1 for result in results], range(len(texts)))
    return [divided, *(f"{mean:.2f}" for mean in np.mean(means, axis=1))]


def two_stretches(model):
    authors, rows = novelists(), []
    for words, count in sized(((1500, 30), (20_000, 12)), ((1500, 2),)):
        for name, step in (("Two novelists", 1), ("One novelist, two novels", 0)):
            rng, texts = np.random.default_rng(2), []
            for index in range(count if step else count // 2):
                first, second = rng.permutation(3)[:2] if not step else rng.integers(3, size=2)
                novels = authors[index % 3][first], authors[(index + step) % 3][second]
                writings_of = [[novel] for novel in novels]
                text = splice_long(writings_of, 0, (words, words + 1), rng)
                one_author = tuple(turn._replace(author=0) for turn in text.authors)
                texts.append(text if step else replace(text, authors=one_author))
            rows.append([name, f"{words:,}", *counted(texts, model)])
    return {"Stretches": Grid(["Texts", "Words of each", *COUNTED], rows)}


def collections_of(corpus, n_writers, n_texts, count):
    """Whole texts of 500 to 5,000 words in mixed order. Where none has enough, writers give 3."""
    rng, words = np.random.default_rng(3), sized(range(500, 5000), range(5000))
    works = by_author(w for w in split().measured.get(corpus, ()) if w.text.count(" ") in words)
    for size in sized((n_texts, min(n_texts, 3)), (1,)):
        if len(able := [own for own in works.values() if len(own) >= size]) >= max(n_writers, 2):
            for _ in range(count):
                cast = (able[index] for index in rng.permutation(len(able))[:n_writers])
                texts = [own[i] for own in cast for i in rng.permutation(len(own))[:size]]
                yield whole_writings([texts[index] for index in rng.permutation(len(texts))])
            return


def collections(model):
    rows, earlier = [], load_model(PROSE_OF_0_2)
    for cast, sizes in CASTS.items():
        for name, corpus in COLLECTIONS.items():
            problems = [t.as_problem(corpus) for t in collections_of(corpus, *sizes, sized(12, 1))]
            if not problems:
                continue
            records = [measure(problem, model, "BC") for problem in problems]
            means = [
                np.mean([r[key]["bcubed_f"] for r in records]) for key in ("B", "C", "C blind")
            ]
            divided = share([r["found"] > 1 for r in records], range(len(records)))
            rows.append([cast, name, *(f"{mean:.2f}" for mean in means), divided, ""])
            # Release 0.2.0 learned from the other corpora.
            if corpus == "opensource-com-en":
                found = [measure(problem, earlier, "C")["C"]["bcubed_f"] for problem in problems]
                rows[-1][-1] = f"{np.mean(found):.2f}"
    heads = ["Texts", "Corpus", "k given", "k not given", "Three equal parts", "Divided"]
    return {"Collections": Grid([*heads, "0.2.0, k not given"], rows)}


def intruded(host, guest, words, rng):
    """Up to 30,000 words of the `host` writings, with `words` of `guest` at a random paragraph."""
    own = whole_writings([stretch(writing, 30_000, rng) for writing in host]).text
    other = stretch(guest, words, rng).text + "\n\n" if words else ""
    start = own.index("\n\n", rng.integers(len(own) - 2)) + 2
    return own[:start] + other + own[start:], start, start + len(other)


def long_hosts():
    """By kind: hosts, each one writer's writings, and the writings that guests are from."""
    novels = [novel for own in novelists() for novel in own]
    found = {"Novels": ([[novel] for novel in 4 * novels], novels)}
    for name in ("UK university", "Technical proposals, left out"):
        writings = split().measured.get(COLLECTIONS[name], ())
        works = by_author(writings).values()
        hosts = [own for own in works if 12_000 < sum(w.text.count(" ") for w in own) < 40_000]
        found[name] = hosts[:30], writings
    return {name: (hosts[: sized(None, 1)], own) for name, (hosts, own) in found.items() if hosts}


def intrusions(model):
    rng, rows = np.random.default_rng(1), []
    for name, (hosts, writings) in long_hosts().items():
        authors, corpus = [host[0].author for host in hosts], hosts[0][0].corpus
        own = model if name == "Novels" else without_corpus(model, corpus)
        for words in sized((0, 500, 5000 if name == "Novels" else 2000), (500,)):
            suspicious, located, sentences = [], [], []
            for host in hosts:
                others = [w for w in writings if w.author != host[0].author]
                guests = [w for w in others if w.text.count(" ") >= sized(words, 0)]
                text, start, end = intruded(host, guests[rng.integers(len(guests))], words, rng)
                check = diarize.find_intrusions(text, preset=own)
                suspicious.append(check.verdict == "suspicious")
                located.append(any(p.start < end and start < p.end for p in check.passages))
                foreign = [start <= sentence.start < end for sentence in check.sentences]
                sentences += zip(check.sentence_scores, foreign, strict=True)
            means = [f"{mean:.3f}" for mean in np.mean(sentences, axis=0)]
            shares = share(suspicious, authors), share(located, authors)
            rows.append([f"{name}: {words:,}", *shares, *means])
    heads = ["Foreign words", "Suspicious at 5%", "And located", "Mean sentence score", "Came true"]
    return {"Intrusions": Grid(heads, rows)}


def cost_of(call, short_texts, long_text):
    def seconds(text):
        start = time.process_time()
        call(text)
        return time.process_time() - start

    with threadpool_limits(1):
        call(short_texts[0])
        short, long = np.median([seconds(text) for text in short_texts[1:]]), seconds(long_text)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [
        call.__name__,
        f"{short:.2f} s",
        f"{long:.2f} s",
        f"{long / short:.1f}",
        f"{peak:.0f} MB",
    ]


def cost(_):
    authors = novelists()
    plan = SETS["Three novelists"]._replace(words=sized(200_000, 20_000), count=1)
    (long,) = texts_of(authors, plan)
    tenth = len(long.text) // 10
    short = [long.text[start * tenth :][:tenth] for start in range(sized(6, 2))]
    rows = []
    for call in CALLS[: sized(None, 1)]:
        # In a process of its own, so that the peak is that of the call.
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            rows.append(pool.submit(cost_of, call, short, long.text).result())
    heads = ["Call", "20,000 words", "200,000 words", "Ratio", "Peak memory"]
    return {"Cost": Grid(heads, rows)}


PARTS = {
    "accuracy": accuracy,
    "stretches": two_stretches,
    "collections": collections,
    "intrusions": intrusions,
    "cost": cost,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="default: all")
    run, prose = reporting.start(__file__, parser), load_model("prose")
    for part in [run.args.part] if run.args.part else PARTS:
        run.save(PARTS[part](prose), models=[prose], timed=part == "cost")


if __name__ == "__main__":
    main()
