"""A small archive, and commands run on it in processes of their own."""

import csv
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.support.crossdoc_samples import BEES, TEXTS
from tests.support.paths import TESTS

PATIENCE = 180
# The first word tells the files apart in the reader's log. One in the middle can be held up.
WORDS = ["One", "Two", "Three", "Four", "Five", "Six", "Hold", "Eight", "Nine"]


def environment(log):
    faults = str(TESTS / "faulty_reader")
    path = os.pathsep.join(filter(None, [faults, os.environ.get("PYTHONPATH")]))
    return os.environ | {"PYTHONPATH": path, "READER_LOG": str(log)}


def _heed_ctrl_c():
    """Tests that run in a shell's background would pass on that SIGINT is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Archive:
    """The folder `essays` in the current folder."""

    def __init__(self, log):
        self.log, self.started = log, []
        self.forget()
        Path("essays").mkdir()
        for number, (word, text) in enumerate(zip(WORDS, [*TEXTS, BEES], strict=True)):
            self.add(f"{number}.txt", f"{word} more essay.\n\n{text}")

    def add(self, name, text):
        Path("essays", name).write_text(text, encoding="utf-8")

    def start(self, line):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", *line.split()]
        self.started.append(
            subprocess.Popen(command, env=environment(self.log), preexec_fn=_heed_ctrl_c, **pipes)
        )
        return self.started[-1]

    def run(self, line):
        return finish(self.start(line))

    def readings(self):
        """The first word, the reader's parent and the reader, for each file that was read."""
        return [line.split() for line in (self.log / "read").read_text().splitlines()]

    def words_read(self):
        return sorted(word for word, *_ in self.readings())

    def forget(self):
        (self.log / "read").write_text("")

    def start_until_held(self, line):
        """The command, and the numbers of the held reader's parent and of that reader."""
        (self.log / "hold").touch()
        command = self.start(line)

        def held():
            assert command.poll() is None, command.communicate()
            return [ids for word, *ids in self.readings() if word == "Hold"]

        return command, *map(int, wait_for(held)[0])

    def release(self):
        (self.log / "hold").unlink(missing_ok=True)

    def close(self):
        self.release()
        for command in self.started:
            command.kill()
            command.communicate()


def finish(command):
    out, err = command.communicate(timeout=PATIENCE)
    return subprocess.CompletedProcess(command.args, command.returncode, out, err)


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pages(folder):
    return {page.name: page.read_bytes() for page in Path(folder).glob("*.html")}
