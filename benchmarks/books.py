"""Long texts by authors that the model for books never saw: accuracy, calibration and cost."""

import argparse
import resource
import time
from bisect import bisect_left
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from multiprocessing import get_context

import numpy as np
from recipes.books.fitting import UNSEEN_NOVELISTS, unseen_writings
from recipes.held_out import (
    held_out_model,
)
from threadpoolctl import threadpool_limits

import diarize
from benchmarks import reporting
from benchmarks.accuracy_tables import share
from benchmarks.measuring import measure
from benchmarks.reporting import recipe_of
from diarize.datasets.corpus import by_author
from diarize.datasets.loading import data_folder
from diarize.datasets.partners import Partners
from diarize.datasets.problem import Problem
from diarize.evaluation.answers import as_turns
from diarize.evaluation.metrics import brier, calibration_error
from diarize.evaluation.scoring import score
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.legacy.books.answers import is_book
from diarize.models.archive import SHIPPED
from diarize.models.presets import load_model
from diarize.spans import Turn
from diarize.text.document import prepare
from recipes.long_texts import read_novels, splice_long
from recipes.prose_corpora import held_out_split
from recipes.sliver import is_tiny, sized

# The novelists in a text, its words, the words of a turn, and the number of texts.
SETS = {
    "Three novelists": (3, 40_000, (2000, 3500), 30),
    "Two novelists, short turns": (2, 25_000, (500, 1500), 8),
    "One novelist, three novels": (1, 30_000, (2000, 3500), 12),
}
STUDENT_TEXTS = 30
COUNTED = ["Divided", "Mean probability of several", "BCubed F", "All one author"]
CALLS = (diarize.segment, diarize.find_intrusions, diarize.find_breaches)


def novelists():
    novels = read_novels(data_folder() / "novels")
    return list(by_author(n for n in novels if n.author in UNSEEN_NOVELISTS).values())


def texts_of(authors, n_authors, words, turn_words, count):
    rng = np.random.default_rng(1)
    for index in range(count):
        chosen = rng.permutation(len(authors))[:n_authors] if n_authors > 1 else [index]
        yield splice_long([authors[i % len(authors)] for i in chosen], words, turn_words, rng)


def judge_breaches(text, document, model):
    """A breach is right at the first judged sentence of a turn, or in what is set aside before."""
    starts = [document.sentences[index].start for index in document.judged]
    true = {bisect_left(starts, turn.start) for turn in text.turns[1:]}
    breaches = diarize.find_breaches(text.text, preset=model).breaches
    return [(b.probability, bisect_left(starts, b.offset) in true, 1) for b in breaches], len(true)


def record_of(text, model):
    document = prepare(text.text)
    assert is_book(document, model)
    problem = Problem("book", text.text, "diarization", text.turns)
    record = measure(problem, model, "BC" if text.n_authors > 1 else "C")
    record["all one author"] = score(problem, [Turn(0, len(text.text), 0)])["bcubed_f"]
    record["breaches"], record["changes"] = judge_breaches(text, document, model)
    return record


def accuracy_row(name, records):
    each = range(len(records))
    means = [
        str(interval([r[key]["bcubed_f"] for r in records], each)) if key in records[0] else ""
        for key in ("C", "B", "C blind")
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
        name: [record_of(text, model) for text in texts_of(authors, *plan, sized(count, 1))]
        for name, (*plan, count) in SETS.items()
    }
    heads = ["Texts", "k not given", "k given", "Three equal parts"]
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
    for words, count in sized(((1500, 60), (20_000, 30)), ((1500, 2),)):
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


def cut_to(writings, words):
    """The first `words` judged words of one writer's papers, in whole paragraphs."""
    kept = []
    for writing in writings:
        document, paragraphs = prepare(writing.text, language="en"), writing.paragraphs
        sizes = np.cumsum([len(paragraph.split()) for paragraph in paragraphs])
        end = sizes.searchsorted(words * sizes[-1] / document.words) + 1
        kept.append(replace(writing, paragraphs=paragraphs[:end]))
        words -= document.words
        if words <= 0:
            break
    return kept


def joined(writers, words):
    """Each writer has one part of the same length."""
    writings_of = [cut_to(own, words / len(writers)) for own in writers]
    return splice_long(writings_of, 0, (words * 2, words * 2 + 1), np.random.default_rng(0))


def long_papers():
    """University papers by unseen writers. A sliver has none so long, and novels stand in."""
    if is_tiny():
        # Dialogue would be set aside, and leave too few words.
        return [
            replace(novel, paragraphs=tuple(p.replace('"', "") for p in novel.paragraphs))
            for novel in read_novels(data_folder() / "novels")
        ]
    papers = [*held_out_split()[1]["university-uk-en"], *held_out_split()[1]["university-us-en"]]
    assert set(papers) <= set(unseen_writings())
    return papers


def students(model):
    """The same papers, cut to either side of the length at which a text is read as a book."""
    papers, n_texts = long_papers(), sized(STUDENT_TEXTS, 1)
    size = {paper: len(paper.text.split()) for paper in papers}
    writers = [sorted(own, key=size.get, reverse=True) for own in by_author(papers).values()]
    prolific = [own for own in writers if sum(map(size.get, own)) > 12_500]
    rng, rows = np.random.default_rng(3), []
    sets = {"One writer's papers": [[own] for own in prolific[:n_texts]]}
    for name, count in (("Two writers", 2), ("Four writers", 4)):
        # A paper that is a little short is followed by its writer's next.
        able = {
            own[0]: own
            for own in writers
            if size[own[0]] > 9000 / count and sum(map(size.get, own)) > 11_500 / count
        }
        partners = Partners(list(able))
        sets[name] = [
            [able[paper] for paper in (host, *partners.strangers(host, 5, rng)[: count - 1])]
            for host in islice(cycle(able), n_texts)
        ]
    for name, casts in sets.items():
        pairs = [[joined(cast, words) for words in (9000, 11_000)] for cast in casts]
        pairs = [p for p in pairs if [is_book(prepare(t.text), model) for t in p] == [False, True]]
        for words, texts in zip(("9,000", "11,000"), zip(*pairs, strict=True), strict=True):
            rows.append([name, words, *counted(texts, model)])
    return {"Students": Grid(["Texts", "Words", *COUNTED], rows)}


def intruded(host, guest, words, rng):
    """30,000 words of one novel, with `words` of another at a random paragraph."""
    own = splice_long([[host]], 30_000, (30_000, 30_001), rng).text
    other = splice_long([[guest]], words, (words, words + 1), rng).text if words else ""
    start = own.index("\n\n", rng.integers(len(own) - 2)) + 2
    return own[:start] + other + own[start:], start, start + len(other)


def intrusions(model):
    """The check uses `prose` alone, which never saw any novelist."""
    novels, rng = read_novels(data_folder() / "novels"), np.random.default_rng(1)
    hosts, rows = novels[: sized(None, 1)], []
    authors = [host.author for host in hosts]
    for words in sized((0, 300, 1500), (300,)):
        suspicious, located, sentences = [], [], []
        for host in hosts:
            guests = [novel for novel in novels if novel.author != host.author]
            text, start, end = intruded(host, guests[rng.integers(len(guests))], words, rng)
            check = diarize.find_intrusions(text, preset=model)
            suspicious.append(check.verdict == "suspicious")
            located.append(any(p.start < end and start < p.end for p in check.passages))
            foreign = [start <= sentence.start < end for sentence in check.sentences]
            sentences += zip(check.sentence_scores, foreign, strict=True)
        means = [f"{mean:.3f}" for mean in np.mean(sentences, axis=0)]
        rows.append([f"{words:,}", share(suspicious, authors), share(located, authors), *means])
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
    short = [text.text for text in texts_of(authors, 3, 20_000, (2000, 3500), sized(6, 2))]
    (long,) = texts_of(authors, 3, sized(200_000, 20_000), (2000, 3500), 1)
    short = [text[: len(long.text) // 10] for text in short]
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
    "students": students,
    "intrusions": intrusions,
    "cost": cost,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="default: all")
    run, prose = reporting.start(__file__, parser), load_model("prose")
    for part in [run.args.part] if run.args.part else PARTS:
        # The shipped model has seen the students, and no English novel.
        model, name = (held_out_model(), recipe_of(prose)) if part == "students" else (prose, prose)
        run.save(PARTS[part](model), models=[name, SHIPPED / "books.model"], timed=part == "cost")


if __name__ == "__main__":
    main()
