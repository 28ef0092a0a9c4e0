"""What placing borders at clauses, not only at sentences, would gain on PAN 2016.

It moves the borders of the cross-validated answers that `accuracy.py patchwork` wrote.
"""

import re
from collections import Counter
from itertools import pairwise

from diarize.datasets.loading import data_folder, load
from diarize.datasets.pan import read_answer
from diarize.evaluation.metrics import score
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.spans import Turn
from diarize.text.document import prepare

SETS = {"pan16-a": "macro_f", "pan16-b": "bcubed_f", "pan16-c": "bcubed_f"}
CLAUSE = re.compile(r"[,;:)] +| - ")
WORD = re.compile(r"\w{4,}")


def words(text):
    return Counter(WORD.findall(text.lower()))


def by_vocabulary(problem, before, after, places):
    """The place that leaves the words in doubt on the side that uses them more."""
    text, low, high = problem.text, min(places), max(places)
    left, right = words(text[before.start : low]), words(text[high : after.end])

    def leaning(place):
        return sum(
            left[word] / (left.total() + 1) - right[word] / (right.total() + 1)
            for word in words(text[low:place])
        )

    return max(places, key=leaning)


def by_truth(problem, before, after, places):
    """A ceiling: the truth says where."""
    return min(places, key=lambda place: min(abs(place - turn.start) for turn in problem.truth))


def moved(problem, turns, sentences, choose):
    borders = [0]
    for before, after in pairwise(turns):
        low = max((s.start for s in sentences if s.start < after.start), default=0)
        high = min((s.end for s in sentences if s.end > after.start), default=after.end)
        clauses = [m.end() for m in CLAUSE.finditer(problem.text, low, min(high, after.end - 1))]
        places = [after.start, *(place for place in clauses if place > borders[-1])]
        borders.append(choose(problem, before, after, places))
    spans = pairwise([*borders, len(problem.text)])
    return [Turn(*span, turn.author) for span, turn in zip(spans, turns, strict=True)]


def main():
    rows = []
    for name, key in SETS.items():
        problems, gains = load(name), {by_vocabulary: [], by_truth: []}
        for problem in problems:
            turns = read_answer(data_folder() / "answers" / name, problem)
            sentences = prepare(problem.text, prose_only=False).sentences
            for choose, found in gains.items():
                after = score(problem, moved(problem, turns, sentences, choose))[key]
                found.append(after - score(problem, turns)[key])
        groups = [problem.group for problem in problems]
        rows.append([name, *(str(interval(found, groups)) for found in gains.values())])
    print(Grid(["Set", "Gain, by vocabulary", "Gain, told the truth"], rows).to_markdown())


if __name__ == "__main__":
    main()
