"""Choosing a command, and turning whatever stops it into a message and an exit code."""

import argparse
import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import NoReturn

from diarize import __version__
from diarize.errors import InputError

ERROR = 2
# As a shell reports death by SIGINT and by SIGPIPE.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def run_program(
    program: str, description: str, commands: Mapping[str, str], argv: Sequence[str] | None
) -> int:
    """Run one of `commands`, a table of names and one-line helps, and give the exit code.

    A command is the module `PROGRAM.cli.NAME`, with `add_arguments(parser)` and
    `run(args) -> int`. Only the chosen one is imported. Its docstring heads its help.
    """
    if argv is None:
        # The process is ours. Collecting among the libraries' objects would take half a second.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Into a file or a pipe, Windows would write a code page that lacks most letters.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        code = _dispatch(program, description, commands, sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # Or Python would try once more to flush on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except KeyboardInterrupt:
        _warn(f"{program}: interrupted")
        return _INTERRUPTED
    except (InputError, OSError, MemoryError) as error:
        _warn(f"{program}: error: {_cause(error)}")
        return ERROR
    except Exception:
        # Python's own exit code for a fault is 1, which scripts read as "suspicious".
        traceback.print_exc()
        return ERROR
    return code


def _warn(message: str) -> None:
    # Loading rich would double the time of --help.
    from diarize.cli.terminal import warn

    warn(message)


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; split the input into parts"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def _dispatch(
    program: str, description: str, commands: Mapping[str, str], argv: Sequence[str]
) -> int:
    parser = _Parser(prog=program, description=description, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"{program} {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in commands.items():
        # Abbreviated flags would have to be kept for good, like the flags themselves.
        command = choices.add_parser(name, help=summary, allow_abbrev=False)
        if argv and argv[0] == name:
            module = import_module(f"{program}.cli.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(_run=module.run)
    try:
        args = parser.parse_args(argv)
    except SystemExit:
        return 0  # Only --help and --version leave this way.
    return int(args._run(args))
