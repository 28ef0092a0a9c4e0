"""What an annotator gains, for the default and the published methods."""

import argparse
from dataclasses import replace

from benchmarks.reporting import start
from diarize import evaluation
from diarize.evaluation.statistics import interval, paired_test
from diarize.evaluation.tables import Grid
from diarize.text.annotation import resolve_annotator
from recipes.sliver import sized
from tests.support.tiny_stanza import tiny_models

RUNS = {
    "pan16-a": ("default", "kuznetsov", "pqplaginn"),
    "pan16-b": ("default", "karas"),
}


class CachingAnnotator:
    """Annotates a sentence once, although every fold asks for it."""

    def __init__(self, annotator):
        self.annotator, self.name = annotator, annotator.name
        self.known = {}

    def annotate(self, sentences):
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self.known]
        found = self.annotator.annotate(new)
        self.known.update(zip(new, found.sentences, strict=True))
        return replace(found, sentences=tuple(map(self.known.get, sentences)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "annotator", nargs="?", help="stanza, or a folder of its models (default: the tests' own)"
    )
    run, rows = start(__file__, parser), []
    annotator = CachingAnnotator(resolve_annotator(run.args.annotator or tiny_models(), "en"))
    for data, names in list(RUNS.items())[sized(0, 1) :]:
        tables = [
            evaluation.compare(
                [*names, "last-fifth", "equal-parts"], data, folds=sized(3, 2), annotator=given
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
    grid = Grid(["Method and data", "Without", "With", "Gain", "p"], rows)
    tagger = f"the annotator `{run.args.annotator}`" if run.args.annotator else "the tiny tagger"
    run.save({"Gain": grid}, models=[f"models trained in each fold, with {tagger}"])


if __name__ == "__main__":
    main()
