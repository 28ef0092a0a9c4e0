"""The temporary folder that holds all uploads and reports."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_DELETE_WHEN_INPUT_ENDS = (
    "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"
)


@contextmanager
def private_folder() -> Iterator[Path]:
    """A folder for the owner only, which also takes this process's temporary files.

    A second process deletes it, so that it goes even if this one is killed.
    """
    folder, usual = tempfile.mkdtemp(prefix="diarize-"), tempfile.tempdir
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _DELETE_WHEN_INPUT_ENDS, folder],
        stdin=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    ):
        tempfile.tempdir = folder
        try:
            yield Path(folder)
        finally:
            tempfile.tempdir = usual
