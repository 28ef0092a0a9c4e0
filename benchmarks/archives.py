"""Cold starts, `check --jobs 2`, a cluster, and from these what a million documents would take.

    python -m benchmarks.archives [ESSAYS]

Needs the corpora, the extra `dask`, and two idle cores. ESSAYS is 1,000 unless given.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path
from time import perf_counter, sleep
from typing import NamedTuple

import psutil
from distributed import LocalCluster

from diarize.datasets.corpus import read_corpus
from diarize.datasets.loading import data_folder

MILLION, HOUR = 1_000_000, 3600


class Run(NamedTuple):
    seconds: float
    # Of the command's own process: time on the processor, and peak bytes.
    own_seconds: float
    own_memory: int
    memory: int


def run(line, *, exits=(0, 1)):
    """Memory is sampled, and counts the command with its workers."""
    started, own_seconds, own_memory, memory = perf_counter(), 0, 0, 0
    command = [sys.executable, "-m", "diarize", *line.split()]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            own, own_seconds = process.memory_info().rss, sum(process.cpu_times()[:2])
            workers = sum(child.memory_info().rss for child in process.children())
            own_memory, memory = max(own_memory, own), max(memory, own + workers)
        sleep(0.1)
    if process.returncode not in exits:
        sys.exit(f"diarize {line} exited with {process.returncode}")
    return Run(perf_counter() - started, own_seconds, own_memory, memory)


def cold_start(line):
    """The middle of three new processes, after one that compiles the code as an install does."""
    times = []
    for _ in range(4):
        started = perf_counter()
        done = subprocess.run([sys.executable, "-m", "diarize", *line.split()], capture_output=True)
        times.append(perf_counter() - started)
        if done.returncode > 1:
            sys.exit(done.stderr.decode())
    return sorted(times[1:])[1]


def write(folder, texts):
    os.mkdir(folder)
    for number, text in enumerate(texts):
        Path(folder, f"{number}.txt").write_text(text, encoding="utf-8")


def on_cluster(*folders):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        where = f"--scheduler {cluster.scheduler_address}"
        return [run(f"check {name} --csv cluster-{name}.csv {where}") for name in folders]


def memory_for_a_million():
    """The command keeps each file's name and nothing of its text, so empty files will show it."""
    sizes, peaks = (3_000, 12_000), []
    for size in sizes:
        write(f"empty-{size}", [""] * size)
        peaks.append(run(f"check empty-{size} --csv empty.csv --jobs 2", exits=[2]).own_memory)
        if len(Path("empty.csv").read_bytes().splitlines()) != size + 1:
            sys.exit("Rows are missing.")
    return peaks[0] + (peaks[1] - peaks[0]) / (sizes[1] - sizes[0]) * MILLION


def main(count):
    corpora = [data_folder() / "authors" / f"{name}-en.jsonl" for name in ("students", "essays")]
    texts = [writing.text for writing in read_corpus(corpora)][:count]
    count, few = len(texts), len(texts[::10])
    write("all", texts)
    write("few", texts[::10])
    words = sum(len(text.split()) for text in texts) / count
    essay = min(range(count), key=lambda number: abs(len(texts[number].split()) - 2000))
    print(f"diarize --help: {cold_start('--help'):.2f} s (target 0.3)")
    seconds = cold_start(f"check all/{essay}.txt")
    print(f"check on an essay of {len(texts[essay].split()):,} words: {seconds:.2f} s (target 3)")

    # Otherwise the language detector, which only a rare text needs, would pass for growth.
    small, large = (run(f"check {n} --csv {n}.csv --jobs 2 --language en") for n in ("few", "all"))
    one, two = (run(f"check all --csv jobs-{jobs}.csv --jobs {jobs}") for jobs in (1, 2))
    print(
        f"{count:,} essays of {words:,.0f} words: {one.seconds:.1f} s with one job, "
        f"{two.seconds:.1f} s with two, {one.seconds / two.seconds:.2f} times as fast (target 1.7)"
    )
    print(
        f"Memory with two jobs: {small.memory / 1e6:.0f} MB for {few:,} essays, "
        f"{large.memory / 1e6:.0f} MB for {count:,}; {two.memory / 1e6:.0f} MB with the detector"
    )
    warm_up, cluster = on_cluster("few", "all")
    print(f"On a cluster of two workers that have loaded the model: {cluster.seconds:.1f} s")
    tables = {Path(f"{name}.csv").read_bytes() for name in ("jobs-1", "jobs-2", "cluster-all")}
    if len(tables) > 1:
        sys.exit("The tables differ.")

    memory = memory_for_a_million()
    core_hours = one.seconds / count * MILLION / HOUR
    floor = (cluster.own_seconds - warm_up.own_seconds) / (count - few) * MILLION / HOUR
    disk = os.path.getsize(".cluster-all.csv.progress") / count * MILLION
    print(f"A million such essays, by extrapolation: {core_hours:.1f} hours with one job")
    for cores in (8, 32):
        hours = max(2 * cluster.seconds / count * MILLION / HOUR / cores, floor)
        print(f"  {hours:.1f} hours on a cluster of {cores} cores")
    print(f"  no less than {floor:.1f} hours on any cluster, which the command itself takes")
    print(f"  {memory / 1e9:.1f} GB of memory for the command, {disk / 1e9:.1f} GB of progress")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.setdefault("PYTHONPYCACHEPREFIX", os.path.join(scratch, "compiled"))
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
