import gc
from pathlib import Path

import pytest

import diarize

ESSAYS = Path(__file__).parent.parent / "examples" / "essays"

# As in the commands: frequent collections among the libraries' many objects are slow.
gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def one_voice():
    return str(diarize.read(ESSAYS / "one-voice.txt"))


@pytest.fixture(scope="session")
def two_voices():
    return str(diarize.read(ESSAYS / "two-voices.txt"))
