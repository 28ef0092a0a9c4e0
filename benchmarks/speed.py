"""Seconds for a text of each length on one thread, once the models are loaded."""

import resource
import statistics
import time

from threadpoolctl import threadpool_limits

import diarize
from diarize.evaluation.datasets import data_folder
from diarize.evaluation.tables import Grid
from diarize.training import read_corpus

REPEATS = {2_000: 15, 20_000: 3, 200_000: 1}
CALLS = (diarize.segment, diarize.find_intrusions, diarize.find_breaches)


def text_of(paragraphs, words, start):
    chosen = []
    for paragraph in paragraphs[start:]:
        if words > 0:
            chosen.append(paragraph)
            words -= len(paragraph.split())
    return "\n\n".join(chosen)


def seconds(call, text):
    start = time.process_time()
    call(text)
    return time.process_time() - start


def main():
    files = [data_folder() / "authors" / f"{name}-en.jsonl" for name in ("essays", "reviews")]
    paragraphs = [paragraph for writing in read_corpus(files) for paragraph in writing.paragraphs]
    diarize.segment(text_of(paragraphs, 500, 0))
    rows = []
    for words, repeats in REPEATS.items():
        texts = [text_of(paragraphs, words, 60 * repeat) for repeat in range(repeats)]
        medians = [statistics.median(seconds(call, text) for text in texts) for call in CALLS]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        rows.append([f"{words:,}", *(f"{median:.2f} s" for median in medians), f"{peak:.0f} MB"])
    print(Grid(["Words", *(call.__name__ for call in CALLS), "Peak memory"], rows).to_markdown())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
