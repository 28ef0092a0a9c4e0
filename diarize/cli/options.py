"""Options that mean the same in every command."""

import argparse
import glob
import os
import re
from contextlib import suppress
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


_OPTIONS: dict[str, dict[str, Any]] = {
    "language": {"metavar": "CODE", "help": "such as en, nl or el (default: detected)"},
    "preset": {
        "default": "prose",
        "help": "the kind of document: prose, open (prose for commercial use), patchwork, forum, "
        "or the path of a trained model (default: %(default)s)",
    },
    "method": {"default": "default", "help": "a published or changepoint method to use instead"},
    "annotator": {"metavar": "NAME", "help": "stanza, or a folder of Stanza models"},
    "encoder": {
        "metavar": "NAME",
        "help": "neural, to add a pretrained transformer, or the folder of a copy of it; only "
        "diarize's forum preset and models trained with an encoder take one",
    },
    "quotations": {
        "choices": ("aside", "keep"),
        "default": "aside",
        "help": "keep has quotations judged as the author's own words, as dialogue in fiction is "
        "(default: %(default)s)",
    },
    "template": {
        "metavar": "FILE",
        "action": Wildcards,
        "help": "the assignment's own text, which is not judged",
    },
}


def add_options(parser: argparse.ArgumentParser, *names: str, **defaults: str | None) -> None:
    """Add the shared options named, or all of them: `add_options(p, "preset", preset="forum")`."""
    group = parser.add_argument_group("how texts are read and judged")
    for name in names or _OPTIONS:
        group.add_argument(f"--{name}", **_OPTIONS[name])
    parser.set_defaults(**defaults)


def chosen_options(args: argparse.Namespace) -> dict[str, Any]:
    """The shared options that the command has, as keywords for the library's calls."""
    from diarize.text.reading import read

    chosen = {name: getattr(args, name) for name in _OPTIONS if hasattr(args, name)}
    if chosen.get("template") is not None:
        chosen["template"] = read(chosen["template"])
    return chosen


def option_files(args: argparse.Namespace) -> list[str]:
    """The options' values that may name a file, so that no output is written over one."""
    paths = (getattr(args, name, None) for name in ("template", "preset", "calibration"))
    return [path for path in paths if path]


def positive_integer(value: str) -> int:
    """An argparse type."""
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of 1 or more, not {value!r}")
    return int(value)


def share(value: str) -> float:
    """An argparse type."""
    with suppress(ValueError):
        if 0 < float(value) < 1:
            return float(value)
    raise argparse.ArgumentTypeError(f"must be between 0 and 1, as 0.05 is for 5%, not {value!r}")


def _pattern(value: str) -> re.Pattern[str]:
    try:
        return re.compile(value)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"is no regular expression: {error}") from error


def add_test_arguments(parser: argparse.ArgumentParser, rate_help: str) -> None:
    """Add the options of `check` and `class`. `rate_help` says what the rate is a share of."""
    add = parser.add_argument
    add(
        "--known",
        metavar="PATH",
        action=Wildcards,
        help="the students' earlier work: a folder or a zip, as for the submissions",
    )
    add(
        "--student-pattern",
        type=_pattern,
        metavar="REGEX",
        help='finds the student in each name, as "^([^_]+)_" does in ann_essay.docx',
    )
    add(
        "--false-alarm-rate",
        type=share,
        default=0.05,
        metavar="RATE",
        help=f"the share of {rate_help} (default: %(default)s)",
    )
    add(
        "--calibration",
        metavar="FILE",
        action=Wildcards,
        help="compare with your own documents: see calibrate",
    )


def checking_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `find_intrusions`, from a parser that `add_test_arguments` has filled."""
    from diarize.models.calibration import Calibration

    options = {**chosen_options(args), "false_alarm_rate": args.false_alarm_rate}
    if args.calibration is not None:
        options["calibration"] = Calibration.load(args.calibration)
    return options


def add_force(parser: argparse.ArgumentParser, more: str = "") -> None:
    """Add --force. `more` ends its help, for a command where the flag does more."""
    summary = f"replace a file that this command did not write, or that was edited since{more}"
    parser.add_argument("--force", action="store_true", help=summary)


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=positive_integer,
        default=1,
        metavar="N",
        help="processes to use (default: 1)",
    )
