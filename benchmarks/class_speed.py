"""The time of `diarize class` on 30 and 300 essays, and the memory of `check` on 5,000."""

import argparse
import json
import tempfile
from contextlib import chdir
from itertools import islice
from pathlib import Path

from benchmarks.commands import cost_of, write_texts
from benchmarks.reporting import start
from diarize.classes.reference import SHIPPED_FILE
from diarize.datasets.loading import data_folder
from diarize.evaluation.tables import Grid
from diarize.models.archive import SHIPPED
from diarize.models.presets import load_model
from recipes.sliver import sized

CORPORA = ("university-uk-en", "university-us-en", "school-en", "learners-en")
HEADER = [
    "Command",
    "Processor time",
    "Of that, the worker's",
    "Against 30 essays",
    "Peak memory, with the worker",
]


def essays(words, *, are_joined):
    """Distinct texts of this length: the openings of longer ones, or else shorter ones joined."""
    paragraphs, size = [], 0
    for corpus in CORPORA:
        for line in (data_folder() / "students" / f"{corpus}.jsonl").read_bytes().splitlines():
            if not are_joined:
                paragraphs, size = [], 0
            for paragraph in json.loads(line)["paragraphs"]:
                paragraphs.append(paragraph)
                if (size := size + len(paragraph.split())) >= words:
                    yield "\n\n".join(paragraphs)
                    paragraphs, size = [], 0
                    if not are_joined:
                        break


def _row(title, cost, baseline=None):
    ratio = f"{cost.processor_seconds / baseline.processor_seconds:.1f}" if baseline else ""
    times = cost.processor_seconds, cost.processor_seconds - cost.own_seconds
    return [
        title,
        *(f"{seconds:.1f} s" for seconds in times),
        ratio,
        f"{cost.memory / 1e6:,.0f} MB",
    ]


def classes():
    small, large = sized((30, 300), (3, 5))
    texts = list(islice(essays(sized(1_950, 250), are_joined=False), large + small))
    for name, own in (("small", texts[:small]), ("large", texts[:large]), ("old", texts[large:])):
        write_texts(name, own)
    first = cost_of("class small")
    rows = [_row(f"class, {small} essays", first, first)]
    further = {
        "The same, each with an earlier essay": "class small --known old",
        f"class, {large} essays": "class large",
    }
    rows += [_row(title, cost_of(line), first) for title, line in sized(further, {}).items()]
    return Grid(HEADER, rows)


def archive():
    count = sized(5_000, 5)
    write_texts("archive", islice(essays(sized(1_950, 250), are_joined=True), count))
    cost = cost_of("check archive --csv out.csv --method last-fifth --language en")
    if len(Path("out.csv").read_bytes().splitlines()) != count + 1:
        raise SystemExit("Rows are missing.")
    row = _row(f"check --method last-fifth, {count:,} essays", cost)
    return Grid([*HEADER[:2], HEADER[-1]], [[*row[:2], row[-1]]])


def main():
    parts = {"classes": ("Classes", classes), "archive": ("The index", archive)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    run = start(__file__, parser)
    models = [load_model("prose"), SHIPPED / "linking-2.model", SHIPPED_FILE]
    for name, (title, measure) in parts.items():
        if run.args.only in (None, name):
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                table = measure()
            run.save({title: table}, models=models if name == "classes" else [], timed=True)


if __name__ == "__main__":
    main()
