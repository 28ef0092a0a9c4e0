"""What an annotator gains, for the default and the published methods: see docs/stanza.md."""

import argparse
from dataclasses import replace
from time import perf_counter

from diarize import evaluation
from diarize.evaluation.statistics import interval, paired_test
from diarize.evaluation.tables import Grid
from diarize.text.annotation import resolve_annotator

RUNS = {
    "pan16-a": ("default", "kuznetsov", "pqplaginn"),
    "pan16-b": ("default", "karas"),
}


class Remembering:
    """Annotates a sentence once, although every fold asks for it."""

    def __init__(self, annotator):
        self.annotator, self.name = annotator, annotator.name
        self.known, self.seconds = {}, 0.0

    def annotate(self, sentences):
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self.known]
        started = perf_counter()
        found = self.annotator.annotate(new)
        self.seconds += perf_counter() - started
        self.known.update(zip(new, found.sentences, strict=True))
        return replace(found, sentences=tuple(map(self.known.get, sentences)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("annotator", help="stanza, or a folder of Stanza models")
    annotator, rows = Remembering(resolve_annotator(parser.parse_args().annotator, "en")), []
    for data, names in RUNS.items():
        tables = [
            evaluation.compare(
                [*names, "last-fifth", "equal-parts"], data, folds=3, annotator=given
            )
            for given in (None, annotator)
        ]
        key, groups = tables[0].measures[0].key, [problem.group for problem in tables[0].cases]
        for name in (*names, "last-fifth" if data == "pan16-a" else "equal-parts"):
            if failed := [o.failure for t in tables for o in t[name].outcomes if o.failure]:
                raise SystemExit(f"{name} failed on {data}: {failed[0]}")
            plain, rich = ([o.scores[key] for o in table[name].outcomes] for table in tables)
            gain = interval([b - a for a, b in zip(plain, rich, strict=True)], groups)
            means = [f"{table[name].estimates[key].mean:.3f}" for table in tables]
            p_value = f"{paired_test(plain, rich, groups):.2f}"
            rows.append([f"{name}, {data}", *means, str(gain), p_value])
    print(Grid(["Method and data", "Without", "With", "Gain", "p"], rows).to_markdown())
    tokens = sum(map(len, annotator.known.values()))
    print(f"{annotator.name}: {tokens / annotator.seconds:,.0f} tokens a second")


if __name__ == "__main__":
    main()
