"""Wildcards in paths, for cmd.exe and PowerShell, which leave them to the program."""

import argparse
import glob
import os
from typing import Any


def _matches(path: str) -> list[str]:
    if os.path.lexists(path) or not {"*", "?"} & set(path):
        return [path]
    # Brackets are no wildcards on Windows, and are common in the names of downloads.
    return sorted(glob.glob(path.replace("[", "[[]"))) or [path]


class Wildcards(argparse.Action):
    """Expands `*` and `?` in an argument's paths. A path that exists, or matches none, stays."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        if self.nargs:
            setattr(namespace, self.dest, [path for value in values for path in _matches(value)])
            return
        first, *others = _matches(values)
        if others:
            raise argparse.ArgumentError(self, f"{values} matches {len(others) + 1} files, not one")
        setattr(namespace, self.dest, first)
