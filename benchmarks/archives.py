"""Cold starts, `check --jobs 2`, a cluster, and from these what a million documents would take.

Needs the extra `dask`, and two idle cores.
"""

import argparse
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from distributed import LocalCluster

from benchmarks.commands import cost_of, write_texts
from benchmarks.reporting import start
from diarize.classes.reading import MAX_TEXTS
from diarize.datasets.corpus import read_corpus
from diarize.datasets.loading import data_folder
from diarize.evaluation.tables import Grid
from diarize.models.presets import load_model
from recipes.sliver import sized

MILLION, HOUR = 1_000_000, 3600


def cold_start(line):
    """The middle of three new processes, after one that compiles the code as an install does."""
    times = [cost_of(line).seconds for _ in range(sized(4, 1))][-3:]
    return sorted(times)[len(times) // 2]


def on_cluster(*folders):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(n_workers=sized(2, 1), threads_per_worker=1, **options) as cluster:
        where = f"--scheduler {cluster.scheduler_address}"
        return [cost_of(f"check {name} --csv cluster.csv {where}") for name in folders][-1]


def memory_for_a_million():
    """Past the limit of its index, the command keeps names and no text, so empty files show it."""
    sizes, peaks = sized((MAX_TEXTS + 1, 2 * MAX_TEXTS), (1,)), []
    for size in sizes:
        write_texts(f"empty-{size}", [""] * size)
        peaks.append(cost_of(f"check empty-{size} --csv empty.csv --jobs 2", exits=[2]).own_memory)
        if len(Path("empty.csv").read_bytes().splitlines()) != size + 1:
            sys.exit("Rows are missing.")
    return peaks[0] + (peaks[-1] - peaks[0]) / max(sizes[-1] - sizes[0], 1) * MILLION


def measure(texts):
    count, lengths = len(texts), [len(text.split()) for text in texts]
    write_texts("all", texts)
    write_texts("few", texts[::10])
    essay = min(range(count), key=lambda number: abs(lengths[number] - 2000))
    costs = [cost_of(f"check all --csv jobs-{n}.csv --jobs {n}") for n in sized((1, 2), (2,))]
    one, two = costs[0], costs[-1]
    # The first run loads the model in the workers.
    cluster = on_cluster(*sized(("few", "all"), ("all",)))
    if len({path.read_bytes() for path in [*Path().glob("jobs-*.csv"), Path("cluster.csv")]}) > 1:
        sys.exit("The tables differ.")
    rows = {
        "diarize --help": f"{cold_start('--help'):.2f} s",
        f"check on {lengths[essay]:,} words, from a cold start": (
            f"{cold_start(f'check all/student{essay}.txt'):.1f} s"
        ),
        f"{count:,} essays of {sum(lengths) / count:,.0f} words, one job": f"{one.seconds:.0f} s",
        "With two jobs": f"{two.seconds:.0f} s, {two.memory / 1e6:.0f} MB",
        "On a cluster of two workers": f"{cluster.seconds:.0f} s",
        "A million such essays, one job, by extrapolation": (
            f"{one.seconds / count * MILLION / HOUR:.0f} hours"
        ),
        "The command's memory for their names": f"{memory_for_a_million() / 1e9:.1f} GB",
    }
    return Grid(["", "Measured"], list(rows.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--essays", type=int, default=1_000)
    run = start(__file__, parser)
    corpora = [data_folder() / "authors" / f"{name}-en.jsonl" for name in ("students", "essays")]
    texts = [writing.text for writing in read_corpus(corpora)][: sized(run.args.essays, 2)]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        table = measure(texts)
    run.save({"Archives": table}, models=[load_model("prose")], timed=True)


if __name__ == "__main__":
    main()
