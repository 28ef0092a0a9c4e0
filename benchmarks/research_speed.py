"""Time and memory of the researchers' calls and commands, on an essay and on a book."""

import argparse
import os
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.commands import cost_of
from benchmarks.reporting import start
from diarize.datasets.loading import data_folder
from diarize.evaluation.tables import Grid
from diarize.models.presets import load_model
from diarize.writers.model import FILES
from recipes.long_texts import UNSEEN_NOVELISTS, read_novels, splice_long, stretch
from recipes.sliver import sized

ESSAY_WORDS, BOOK_WORDS, KNOWN_WORDS = 2_000, 300_000, 80_000
# Each runs in a process of its own, with the text's name in place of FILE.
JOBS = {
    'methods.signal(text, "tfidf")': "benchmarks.research_calls tfidf FILE",
    'methods.cost(text), which makes "learned", and Binseg': (
        "benchmarks.research_calls cost FILE"
    ),
    "diarize breaches --method pelt+learned": "diarize breaches FILE --method pelt+learned",
    "crossdoc.rolling": "benchmarks.research_calls rolling FILE",
    "crossdoc rolling": "crossdoc rolling FILE known",
    "crossdoc rolling --method delta": "crossdoc rolling FILE known --method delta",
    "crossdoc.distances, of its pieces of 3,000 words or a quarter": (
        "benchmarks.research_calls distances FILE"
    ),
}


def write_texts():
    """Two novelists take turns in the essay and in the book. Another novel of each is known."""
    novels, rng = read_novels(data_folder() / "novels"), np.random.default_rng(0)
    people = [[own for own in novels if own.author == name] for name in UNSEEN_NOVELISTS[:2]]
    for name, words in {"essay": ESSAY_WORDS, "book": sized(BOOK_WORDS, 3_000)}.items():
        turns = max(words // 40, 300), max(words // 20, 400)
        text = splice_long([own[1:] for own in people], words, turns, rng).text
        Path(f"{name}.txt").write_text(text, encoding="utf-8")
    for first, *_ in people:
        Path("known", first.author).mkdir(parents=True)
        text = stretch(first, sized(KNOWN_WORDS, 1_000), rng).text
        Path("known", first.author, "novel.txt").write_text(text, encoding="utf-8")


def main():
    run, rows = start(__file__, argparse.ArgumentParser(description=__doc__)), []
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parents[1])
    with TemporaryDirectory() as folder, chdir(folder):
        write_texts()
        words = len(Path("book.txt").read_text(encoding="utf-8").split())
        for name, job in JOBS.items():
            module, line = job.split(" ", 1)
            essay, book = (
                cost_of(line.replace("FILE", file), module=module, exits=(0,))
                for file in ("essay.txt", "book.txt")
            )
            times = (f"{own.processor_seconds:.1f}" for own in (essay, book))
            rows.append([name, *times, f"{book.memory / 1e6:.0f}"])
            print(rows[-1], flush=True)
    header = ["Call or command", "Essay, seconds", f"{words:,} words, seconds", "Its peak, MB"]
    models = [load_model("prose"), FILES["prose"]]
    run.save({"Time": Grid(header, rows)}, models=models, timed=True)


if __name__ == "__main__":
    main()
