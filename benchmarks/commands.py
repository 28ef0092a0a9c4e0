"""The time and the memory of a `diarize` command, with its workers."""

import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    """Times are in seconds, and memory is the peak in bytes. `own_` is without the workers."""

    seconds: float
    processor_seconds: float
    own_seconds: float
    memory: int
    own_memory: int


def _children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cost_of(line, *, exits=(0, 1), module="diarize"):
    """Memory is sampled ten times a second."""
    started, before, own_seconds, own_memory, memory = perf_counter(), _children_seconds(), 0, 0, 0
    command = [sys.executable, "-m", module, *line.split()]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            own, own_seconds = process.memory_info().rss, sum(process.cpu_times()[:2])
            workers = sum(child.memory_info().rss for child in process.children())
            own_memory, memory = max(own_memory, own), max(memory, own + workers)
        with suppress(psutil.TimeoutExpired):
            process.wait(0.1)
    if process.returncode not in exits:
        sys.exit(f"{module} {line} exited with {process.returncode}")
    seconds = perf_counter() - started
    return Cost(seconds, _children_seconds() - before, own_seconds, memory, own_memory)


def write_texts(folder, texts):
    Path(folder).mkdir()
    for number, text in enumerate(texts):
        Path(folder, f"student{number}.txt").write_text(text, encoding="utf-8")
