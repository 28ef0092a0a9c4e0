"""The options of commands that work through many files: where, for how long, and from where on."""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from diarize.batch.journal import Batch, Journal
from diarize.batch.outputs import Output
from diarize.batch.workers import SECONDS_FOR_A_FILE, Workers, on_this_machine
from diarize.cli.options import positive_integer
from diarize.cli.terminal import warn
from diarize.errors import InputError
from diarize.files import PathLike

_MAX_SECONDS = 1_000_000


def _address(value: str) -> str:
    # Given no address, Dask would start a cluster of its own.
    if not value.strip():
        raise argparse.ArgumentTypeError("must be an address such as tcp://127.0.0.1:8786")
    return value


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("large batches")
    where = group.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs", type=positive_integer, metavar="N", help="processes to use (default: 1)"
    )
    where.add_argument(
        "--scheduler", type=_address, metavar="ADDRESS", help="use this Dask cluster instead"
    )
    group.add_argument(
        "--resume",
        action="store_true",
        help="skip the files that a stopped run with the same outputs has done",
    )
    group.add_argument(
        "--timeout",
        type=positive_integer,
        metavar="SECONDS",
        help=f"give up on a file after this long (default: {SECONDS_FOR_A_FILE})",
    )


def seconds_for_a_file(args: argparse.Namespace) -> int:
    return min(args.timeout or SECONDS_FOR_A_FILE, _MAX_SECONDS)


def _workers(args: argparse.Namespace, files: int) -> AbstractContextManager[Workers]:
    seconds = seconds_for_a_file(args)
    if args.scheduler:
        from diarize.batch.cluster import on_cluster

        return on_cluster(args.scheduler, seconds, warn)
    if files == 1 and not args.timeout:
        # There is no other row to protect, and a second process takes time to start.
        return nullcontext(Workers())
    return on_this_machine(args.jobs or 1, seconds)


def try_scheduler(args: argparse.Namespace) -> None:
    """Fail at once on a wrong --scheduler, since listing an archive can take minutes."""
    if args.scheduler:
        with _workers(args, 0):
            pass


def _journal_path(outputs: list[PathLike]) -> Path | None:
    for output in outputs:
        if os.path.isfile(output) or not os.path.exists(output):
            # Hidden, so that it is never taken for a document.
            path = Path(os.path.realpath(output) if os.path.islink(output) else output)
            return path.with_name(f".{path.name[:60]}.progress")
    return None


@contextmanager
def open_batch(
    args: argparse.Namespace,
    files: int,
    outputs: Sequence[Output],
    *,
    may_keep: bool,
    noun: str = "files",
) -> Iterator[Batch]:
    """Progress is kept beside the first of `outputs`, which are to be written in this block.

    It outlasts a finished run only if the command `may_keep` it and the user asked for it.
    `noun` is what a message calls the `files`.
    """
    path = _journal_path([output.path for output in outputs])
    if args.resume and path is None:
        raise InputError("--resume needs --csv or --html, beside which the progress is kept")
    is_asked_for = args.resume or bool(args.scheduler)
    journal = Journal(path, resume=args.resume, is_needed=is_asked_for)
    is_wanted = is_asked_for or journal.was_there
    with closing(journal), _workers(args, files) as workers:
        try:
            yield Batch(workers, journal)
        except BaseException as error:
            if isinstance(error, InputError) and not (may_keep or is_wanted):
                journal.discard()
            elif path and (journal.is_written or journal.reused):
                warn(f"What is done is kept in {path}; to go on, run this again with --resume.")
            raise
        if args.resume:
            warn(f"{journal.reused:,} of {files:,} {noun} were done already.")
        if not may_keep or not is_wanted:
            journal.discard()
        elif path and path.exists():
            if args.force:
                journal.forget_unused()
            journal.forget_texts()
            warn(f"The results are also kept in {path}, for --resume. Delete it to start afresh.")
