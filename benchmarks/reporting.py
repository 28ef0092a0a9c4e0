"""How a benchmark takes `--tiny`, and saves its tables.

A benchmark NAME has three files. `benchmarks/NAME.py` measures:

    def main():
        run = start(__file__, argparse.ArgumentParser(description=__doc__))
        model, count = load_model("prose"), sized(500, 5)
        run.save({"False alarms": Grid(header, rows)}, models=[model])

`benchmarks/results/NAME.json` is what `save` writes. `benchmarks/sections/NN-NAME.md` is its part
of benchmarks/tables.md: the method, and `{{ table("False alarms") }}` where a table goes. NN orders
the parts. `python -m benchmarks.figures` then writes that page, docs/figures.md and the README's
figures.

With `--tiny` and no other argument, a benchmark must run all its parts in a few seconds. It then
reads a sliver of the corpora (see `recipes.sliver`), and its results go there too.
"""

import argparse
import json
import os
import platform
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from diarize.datasets.loading import data_folder
from diarize.evaluation.tables import Best, Grid
from diarize.files import write_whole
from diarize.models.model import Model
from recipes.sliver import is_tiny, use_sliver

RESULTS = Path(__file__).parent / "results"

# A model, the file of any kind of model, or words such as `recipe_of` returns.
Measured = Model | Path | str


def identity(model: Measured) -> str:
    """A model's name and digest, in Markdown. A file's digest is the start of its SHA-256."""
    if isinstance(model, Path):
        return f"`{model.name}` (`{sha256(model.read_bytes()).hexdigest()[:12]}`)"
    return f"`{model.identity}`" if isinstance(model, Model) else model


def recipe_of(shipped: Model | Path) -> str:
    """Names a model that was trained as `shipped` was, but without the texts that measure it."""
    return f"the recipe of {identity(shipped)}, with the test texts held out"


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"


@dataclass(frozen=True)
class Run:
    """One run of a benchmark.

    Attributes:
        args: The parsed command line, with `tiny`.
        command: The command line, as it is shown with the tables.
        path: The file of results.
    """

    args: argparse.Namespace
    command: str
    path: Path

    def save(
        self, tables: Mapping[str, Grid], *, models: Iterable[Measured], timed: bool = False
    ) -> None:
        """Print the tables, and store them in place of those with the same names.

        Args:
            tables: The tables, by the names that the benchmark's section uses.
            models: Each model that they measure.
            timed: Whether they give times or memory, so that the hardware is recorded.
        """
        stored = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        source = {"command": self.command, "models": list(map(identity, models))}
        if timed:
            source["hardware"] = hardware()
        for name, grid in tables.items():
            print(f"{name}\n\n{grid.to_markdown()}", flush=True)
            rows = [[{"best": c} if isinstance(c, Best) else c for c in row] for row in grid.rows]
            stored[name] = {"source": source, "header": list(grid.header), "rows": rows}
        write_results(self.path, stored)


def write_results(path: Path, tables: Mapping[str, dict]) -> None:
    """As JSON with a table's row on each line, so that a change is easy to review."""
    text = json.dumps(tables, indent=1, ensure_ascii=False)
    path.parent.mkdir(exist_ok=True)
    write_whole(path, re.sub(r"\n {4,}|\n {3}(?=\](?:,\n {3}\[|\n {2}\]))", " ", text) + "\n")


def start(file: str, parser: argparse.ArgumentParser) -> Run:
    """Parse a benchmark's command line, to which `--tiny` is added.

    Args:
        file: The benchmark's `__file__`.
        parser: Its own arguments, none of them required.
    """
    parser.add_argument("--tiny", action="store_true", help="only show that it runs, in seconds")
    args, name = parser.parse_args(), Path(file).stem
    if args.tiny:
        use_sliver()
    folder = data_folder() / "results" if is_tiny() else RESULTS
    # A file is named without its folder, which is that of one machine.
    words = [Path(word).name if os.path.isabs(word) else word for word in sys.argv[1:]]
    command = shlex.join(["python", "-m", f"benchmarks.{name}", *words])
    return Run(args, command, folder / f"{name}.json")
