"""Windows along two unseen novelists' turns, given another novel by each; and a book's time."""

import argparse
from itertools import combinations

import numpy as np

import crossdoc
from benchmarks.reporting import start
from diarize.datasets.corpus import by_author
from diarize.datasets.loading import data_folder
from diarize.evaluation.tables import Grid
from diarize.writers.model import FILES
from recipes.long_texts import UNSEEN_NOVELISTS, read_novels, splice_long
from recipes.sliver import sized

SETTINGS = {
    "default": {},
    "delta": {"method": "delta"},
    "delta, dialogue kept": {"method": "delta", "quotations": "keep"},
}
TURN_WORDS = (6_000, 14_000)


def trials():
    """For each pair of novelists, three texts of turns from two novels, with two others known."""
    novels = {
        own[0].author: own for own in by_author(read_novels(data_folder() / "novels")).values()
    }
    rng = np.random.default_rng(2026)
    for pair in list(combinations(UNSEEN_NOVELISTS, 2))[: sized(None, 1)]:
        for number in range(sized(3, 1)):
            sources = [[novels[name][number]] for name in pair]
            text = splice_long(sources, sized(50_000, 6_000), sized(TURN_WORDS, (3000, 3001)), rng)
            yield pair, text, {name: [novels[name][number - 1].text] for name in pair}


def are_right(rolled, text, pair):
    """Whether each window is given to the author of most of its characters."""
    starts, ends = np.array(rolled.starts), np.array(rolled.ends)
    shares = np.zeros((len(pair), len(starts)))
    for turn in text.turns:
        shares[turn.author] += (np.minimum(ends, turn.end) - np.maximum(starts, turn.start)).clip(0)
    return np.take(pair, shares.argmax(axis=0)) == rolled.authors


def main():
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    made, rows = list(trials()), []
    for name, options in SETTINGS.items():
        right = [
            are_right(crossdoc.rolling(text.text, known, language="en", **options), text, pair)
            for pair, text, known in made
        ]
        windows, shares = np.concatenate(right), [own.mean() for own in right]
        figures = (f"{share:.1%}" for share in (windows.mean(), min(shares), max(shares)))
        rows.append([name, f"{len(windows):,}", *figures])
    grid = Grid(["Method", "Windows", "Right", "Worst text", "Best text"], rows)
    run.save({"Two novelists": grid}, models=[FILES["prose"]])


if __name__ == "__main__":
    main()
