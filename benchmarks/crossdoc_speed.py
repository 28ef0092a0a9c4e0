"""Time and memory of `crossdoc`, and what the neighbour search loses. Needs the corpora.

python -m benchmarks.crossdoc_speed essays | recall | large [COUNT]
"""

import resource
import sys
from collections import defaultdict
from time import perf_counter, process_time

import numpy as np

import crossdoc
from benchmarks.forum_writings import read_forum
from diarize.datasets.corpus import read_corpus
from diarize.datasets.loading import data_folder
from diarize.text.document import prepare
from diarize.writers.links import MAX_EXACT, score_pairs
from diarize.writers.model import load_model
from diarize.writers.profiles import profile

SHORT, LARGE = 70, 50_000


def english_texts():
    return [w.text for w in read_corpus(sorted((data_folder() / "authors").glob("*-en.jsonl")))]


def short_texts(texts, count):
    """Pieces of about SHORT words that end with a sentence."""
    pieces = []
    for text in texts:
        piece = []
        for word in text.split():
            piece.append(word)
            if len(piece) >= SHORT - 10 and word.endswith("."):
                pieces.append(" ".join(piece))
                piece = []
    return [pieces[i] for i in np.random.default_rng(0).choice(len(pieces), count, replace=False)]


def timed(texts):
    steps, last = defaultdict(float), [process_time()]

    def progress(step, done, total):
        steps[step] += process_time() - last[0]
        last[0] = process_time()

    started = perf_counter(), process_time()
    result = crossdoc.cluster(texts, progress=progress)
    wall, cpu = perf_counter() - started[0], process_time() - started[1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    words = sum(len(text.split()) for text in texts) / len(texts)
    print(f"{len(texts):,} texts of {words:.0f} words, {result.n_authors:,} authors found")
    print(f"{wall:.1f} s, of which {cpu:.1f} s on the processor; peak memory {peak:.2f} GB")
    print(", ".join(f"{step} {seconds:.1f} s" for step, seconds in steps.items()))


def essays():
    timed([w.text for w in read_corpus([data_folder() / "authors" / "students-en.jsonl"])[:200]])


def large(count=LARGE):
    posts = [writing.text for writing in read_forum(data_folder() / "forum")]
    timed(short_texts(english_texts() + posts, int(count)))


def recall():
    model, texts = load_model(), short_texts(english_texts(), MAX_EXACT)
    prose = (prepare(text, language="en").prose for text in texts)
    profiles, ranked = profile([own for own in prose if own], "en", model.comparison), []
    for limit in (MAX_EXACT, 0):
        pairs = score_pairs(profiles, "en", model, lambda *_: None, max_exact=limit).pairs
        best = pairs.where(np.argsort(-pairs.scores))
        ranked.append(list(map(frozenset, zip(best.first, best.second, strict=True))))
    exact, near = ranked
    for top in (100, 500, 1000):
        wanted = set(exact[:top])
        kept, in_top = len(wanted & set(near)) / top, len(wanted & set(near[:top])) / top
        print(f"of the exact top {top}: {kept:.1%} kept, {in_top:.1%} within the top {top}")


if __name__ == "__main__":
    {"essays": essays, "recall": recall, "large": large}[sys.argv[1]](*sys.argv[2:])
