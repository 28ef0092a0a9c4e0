"""What the commands of `crossdoc` share with ours: options, input files, workers and output."""

from diarize.batch.inputs import InputFile, collect
from diarize.batch.journal import Batch, digest
from diarize.batch.names import short_names
from diarize.batch.outputs import Output, check_outputs, write_csv
from diarize.batch.workers import Failure, Options, Work, Workers
from diarize.cli.batches import add_batch_arguments, open_batch, try_scheduler
from diarize.cli.known import find_people, read_people
from diarize.cli.options import (
    Wildcards,
    add_force,
    add_options,
    chosen_options,
    option_files,
    positive_integer,
    share,
)
from diarize.cli.terminal import print_json, progress, progress_bar, say, say_notes, warn
from diarize.spans import SetAside
from diarize.text.reading import read

__all__ = [
    "Batch",
    "Failure",
    "InputFile",
    "Options",
    "Output",
    "SetAside",
    "Wildcards",
    "Work",
    "Workers",
    "add_batch_arguments",
    "add_force",
    "add_options",
    "check_outputs",
    "chosen_options",
    "collect",
    "digest",
    "find_people",
    "open_batch",
    "option_files",
    "positive_integer",
    "print_json",
    "progress",
    "progress_bar",
    "read",
    "read_people",
    "say",
    "say_notes",
    "share",
    "short_names",
    "try_scheduler",
    "warn",
    "write_csv",
]
