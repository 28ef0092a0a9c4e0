"""Processor time on one thread.

`essays` times each method against a yardstick, the least that any n-gram method pays.
`lengths` times the three calls on ever longer texts. Both start with the models loaded.
`start` times whole commands on one essay, each in a new process.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import ruptures
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

import diarize
from benchmarks.reporting import start
from diarize.datasets.loading import data_folder
from diarize.evaluation.tables import Grid
from diarize.models.presets import PROSE_OF_0_2, load_model
from diarize.text.document import prepare
from diarize.text.language import detect_language
from diarize.training import read_corpus, splice
from recipes.sliver import sized

ESSAYS, ESSAY_WORDS = 60, range(1_000, 3_001)
YARDSTICK = "Yardstick: TF-IDF of character 3- and 4-grams"
REPEATS = {2_000: 9, 20_000: 5, 200_000: 1}
NOVEL = "Gaskell_Wives_1865.txt"
EXAMPLES = Path(__file__).parents[1] / "examples" / "essays"
COMMANDS = ("segment two-voices.txt", "segment one-voice.txt", "check two-voices.txt")
CALLS = (diarize.segment, diarize.find_intrusions, diarize.find_breaches)


def corpus(*names):
    return read_corpus([data_folder() / "authors" / f"{name}-en.jsonl" for name in names])


def seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def load_libraries():
    """The library loads the HMM and the language detector only when a text needs them."""
    diarize.segment(diarize.read(EXAMPLES / "two-voices.txt"))
    detect_language("Guten Tag")


def tfidf(sentences):
    return TfidfVectorizer(analyzer="char", ngram_range=(3, 4)).fit_transform(sentences)


def kernel_changepoints(sentences):
    return ruptures.KernelCPD("linear").fit_predict(tfidf(sentences).toarray(), pen=1.5)


def race(text):
    """Seconds by method. The first two are handed the sentences; the others start from the text."""
    # `segment` goes first, or it would find the essay's words in caches that others had filled.
    own = seconds(partial(diarize.segment, text))
    sentences = [text[start:end] for start, end in prepare(text).sentences]
    others = {
        YARDSTICK: partial(tfidf, sentences),
        "ruptures' KernelCPD on that TF-IDF": partial(kernel_changepoints, sentences),
        "The Kuznetsov method, k not given": partial(diarize.segment, text, method="kuznetsov"),
        "The model of release 0.2.0, k not given": partial(
            diarize.segment, text, preset=PROSE_OF_0_2
        ),
    }
    return {name: seconds(call) for name, call in others.items()} | {"segment, k not given": own}


def essays():
    """Untouched and spliced student essays. The methods take turns, so a busy spell hits all."""
    count = sized(ESSAYS, 3)
    problems = splice(corpus("students"), 4 * count)
    warm_up, *texts = [p.text for p in problems if len(p.text.split()) in ESSAY_WORDS][: count + 1]
    load_libraries()
    race(warm_up)
    times = defaultdict(list)
    for text in texts:
        for name, taken in race(text).items():
            times[name].append(taken)
    rows = []
    for name, taken in times.items():
        ratios = [own / least for own, least in zip(taken, times[YARDSTICK], strict=True)]
        low, _, high = statistics.quantiles(ratios)
        mean, ratio = statistics.mean(taken), sum(taken) / sum(times[YARDSTICK])
        rows.append([name, f"{1000 * mean:.0f} ms", f"{ratio:.1f}", f"{low:.1f} to {high:.1f}"])
    words = statistics.mean(len(text.split()) for text in texts)
    print(f"{len(texts)} essays of {words:,.0f} words on average\n")
    return Grid(["Method", "An essay", "Yardsticks", "Middle half of the essays"], rows)


def text_of(paragraphs, words, start):
    chosen = []
    for paragraph in paragraphs[start:]:
        if words > 0:
            chosen.append(paragraph)
            words -= len(paragraph.split())
    return "\n\n".join(chosen)


def length_rows(kind, paragraphs):
    for words, repeats in sized(REPEATS, {2_000: 1}).items():
        starts = [len(paragraphs) // 2 * repeat // repeats for repeat in range(repeats)]
        texts = [text_of(paragraphs, words, start) for start in starts]
        medians = [statistics.median(seconds(partial(call, t)) for t in texts) for call in CALLS]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        yield [kind, f"{words:,}", *(f"{median:.2f} s" for median in medians), f"{peak:.0f} MB"]


def lengths():
    load_libraries()
    novel = (data_folder() / "novels" / NOVEL).read_text(encoding="utf-8").split("\n\n")
    essays = [p for writing in corpus("essays", "reviews") for p in writing.paragraphs]
    rows = [*length_rows("One novel", novel), *length_rows("Many writers' essays", essays)]
    return Grid(["Text", "Words", *(call.__name__ for call in CALLS), "Peak memory"], rows)


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command_seconds(line):
    before = children_seconds()
    done = subprocess.run(
        [sys.executable, "-m", "diarize", *line.split()],
        cwd=EXAMPLES,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
    )
    # `check` exits with 1 for a suspicious text.
    assert done.returncode in (0, 1), done.stderr
    return children_seconds() - before


def cold_start():
    rows = []
    for line in sized(COMMANDS, COMMANDS[1:2]):
        median = statistics.median(command_seconds(line) for _ in range(sized(5, 1)))
        rows.append([f"diarize {line}", f"{median:.1f} s"])
    return Grid(["Command", "From a cold start"], rows)


def main():
    tables = {"essays": essays, "lengths": lengths, "start": cold_start}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=tables, help="default: all")
    run = start(__file__, parser)
    for name in [run.args.table] if run.args.table else tables:
        with threadpool_limits(1):
            grid = tables[name]()
        run.save({name.capitalize(): grid}, models=[load_model("prose")], timed=True)


if __name__ == "__main__":
    main()
