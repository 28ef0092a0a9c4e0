"""Rebuild shipped models from the corpora, each after those that it builds on.

No file is ever overwritten: one that is in the folder already is kept, so a stopped run goes on.
A recipe takes the models that it builds on from the folder, or else from the package.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from recipes.catalogue import RECIPES
from recipes.sliver import use_sliver


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m recipes", description=__doc__)
    names = ", ".join(RECIPES)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{names} (default: all)")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--tiny", action="store_true", help="only show that it runs, in seconds")
    args = parser.parse_args(arguments)
    if unknown := [name for name in args.names if name not in RECIPES]:
        parser.error(f"{unknown[0]} is not one of {names}")
    if args.tiny:
        use_sliver()
    args.output.mkdir(parents=True, exist_ok=True)
    for name, recipe in RECIPES.items():
        if args.names and name not in args.names:
            continue
        path = args.output / recipe.shipped.name
        if path.exists():
            print(f"{name}: kept {path}, which was there already", flush=True)
        else:
            resolve_name(recipe.function)(path)
            print(f"{name}: wrote {path}", flush=True)


if __name__ == "__main__":
    main()
