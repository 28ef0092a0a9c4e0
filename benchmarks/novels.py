"""False alarms on untouched novels, as their files have them."""

import argparse

import numpy as np

import diarize
from benchmarks.accuracy_tables import share
from benchmarks.reporting import start
from diarize.datasets.loading import data_folder
from diarize.evaluation.tables import Grid
from diarize.models.presets import load_model
from recipes.long_texts import UNSEEN_NOVELISTS
from recipes.sliver import sized

# Words in a stretch, and the most stretches taken from one novel.
STRETCHES = {1_500: 10, 20_000: 2}


def stretches(text, words, most):
    """Whole lines as the file has them, from past the front matter."""
    found, lines, size = [], [], 0
    for line in text[len(text) // 50 :].splitlines(keepends=True):
        lines.append(line)
        size += len(line.split())
        if size >= words and line.rstrip().endswith("."):
            found.append("".join(lines))
            lines, size = [], 0
    return found[:: max(len(found) // most, 1)][:most]


def row(label, texts, preset):
    """`texts` are pairs of an author and a text."""
    checks = [diarize.find_intrusions(text, preset=preset) for _, text in texts]
    authors = [author for author, _ in texts]
    counts = [diarize.segment(text, preset=preset).n_authors for _, text in texts]
    return [
        label,
        share([check.verdict == "suspicious" for check in checks], authors),
        share([check.verdict == "inconclusive" for check in checks], authors),
        f"{np.mean([check.sentence_scores.mean() for check in checks]):.3f}",
        share([count == 1 for count in counts], authors),
    ]


def main():
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    preset, paths = load_model("prose"), sorted(data_folder().glob("novels/*.txt"))
    paths = [path for path in paths if path.name.startswith(UNSEEN_NOVELISTS)][: sized(None, 1)]
    novels = [(path.stem.split("_")[0], diarize.read(path)) for path in paths]
    sets = {
        f"{words:,}": [(a, s) for a, novel in novels for s in stretches(novel, words, most)]
        for words, most in STRETCHES.items()
    }
    rows = [row(label, texts, preset) for label, texts in (sets | {"Whole": novels}).items()]
    heads = ["Words", "Suspicious at 5%", "Inconclusive", "Mean sentence score", "One author found"]
    grid = Grid(heads, rows)
    run.save({"False alarms": grid}, models=[preset])


if __name__ == "__main__":
    main()
