"""On PYTHONPATH, this gives the workers' text reader faults that a file's first word sets off.

Each reading is logged in the folder READER_LOG, with the process that started the reader.
"""

import ctypes
import os
import signal
import sys
import time
from pathlib import Path

if "serve_parent()" in sys.orig_argv[-1]:
    from diarize.text.formats import plain

    folder, real_parse = Path(os.environ["READER_LOG"]), plain.parse

    def parse(data):
        word = data.split()[0].decode()
        with open(folder / "read", "a") as log:
            print(word, os.getppid(), os.getpid(), file=log)
        if word == "Hang":
            # Holds the interpreter's lock, as a loop in a C library would, but takes no processor.
            ctypes.PyDLL(None).sleep(3600)
        if word == "Crash":
            os.kill(os.getpid(), signal.SIGKILL)
        while word == "Hold" and (folder / "hold").exists():
            time.sleep(0.05)
        return real_parse(data)

    plain.parse = parse
