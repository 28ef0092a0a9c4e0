"""False alarms of the shipped `prose` model on a genre, and a length, that it never saw."""

from accuracy_tables import share

import diarize
from diarize.evaluation.datasets import data_folder
from diarize.evaluation.tables import Grid

# Words in a stretch, and the most stretches taken from one novel.
STRETCHES = {1_500: 10, 20_000: 4}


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


def main():
    novels = {path.stem: diarize.read(path) for path in sorted(data_folder().glob("novels/*.txt"))}
    rows = []
    for words, most in STRETCHES.items():
        texts = [(name, s) for name, novel in novels.items() for s in stretches(novel, words, most)]
        authors = [name.split("_")[0] for name, _ in texts]
        verdicts = [diarize.find_intrusions(text).verdict for _, text in texts]
        outcomes = [[v == wanted for v in verdicts] for wanted in ("suspicious", "inconclusive")]
        outcomes.append([diarize.segment(text).n_authors == 1 for _, text in texts])
        rows.append([f"{words:,}", *(share(hits, authors) for hits in outcomes)])
    print(
        Grid(["Words", "Suspicious at 5%", "Inconclusive", "One author found"], rows).to_markdown()
    )


if __name__ == "__main__":
    main()
