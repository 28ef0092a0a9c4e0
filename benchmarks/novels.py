"""False alarms on untouched novels, as their files have them. `prose` never saw the genre."""

import numpy as np
from accuracy_tables import share
from unseen_books import UNSEEN_NOVELISTS, hold_out

import diarize
from diarize.evaluation.datasets import data_folder
from diarize.evaluation.tables import Grid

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


def row(label, texts):
    """`texts` are pairs of an author and a text."""
    checks = [diarize.find_intrusions(text) for _, text in texts]
    # The model for books was taught on the others.
    unseen = [(author, text) for author, text in texts if author in UNSEEN_NOVELISTS]
    authors, unseen_authors = ([author for author, _ in some] for some in (texts, unseen))
    return [
        label,
        share([check.verdict == "suspicious" for check in checks], authors),
        share([check.verdict == "inconclusive" for check in checks], authors),
        f"{np.mean([check.sentence_scores.mean() for check in checks]):.3f}",
        share([diarize.segment(text).n_authors == 1 for _, text in unseen], unseen_authors),
        share([bool(diarize.find_breaches(text).breaches) for _, text in unseen], unseen_authors),
    ]


def main():
    hold_out()
    paths = sorted(data_folder().glob("novels/*.txt"))
    novels = [(path.stem.split("_")[0], diarize.read(path)) for path in paths]
    rows = [
        row(f"{words:,}", [(a, s) for a, novel in novels for s in stretches(novel, words, most)])
        for words, most in STRETCHES.items()
    ]
    heads = ["Words", "Suspicious at 5%", "Inconclusive", "Mean sentence score", "One author found"]
    print(Grid([*heads, "Any breach"], [*rows, row("Whole", novels)]).to_markdown())


if __name__ == "__main__":
    main()
