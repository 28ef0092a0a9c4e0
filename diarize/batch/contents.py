"""What files hold, for the few questions of a roster that their names leave open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache

from diarize.batch.inputs import InputFile
from diarize.batch.journal import digest
from diarize.batch.workers import Failure, Options, Work, Workers, on_this_machine
from diarize.text.word_runs import Words, are_versions

# A shorter text is a note or a cover sheet.
MIN_ESSAY_WORDS = 50
_TEXTS_KEPT = 64


def _words(file: InputFile, _: Options) -> Words:
    return Words.of(file.read())


class Contents:
    """Answers questions on files' texts, which are read on demand, by `workers` or else here."""

    def __init__(self, workers: Workers | None = None) -> None:
        self._workers = workers or Workers()
        self._words = lru_cache(_TEXTS_KEPT)(self._read)
        # A file that hangs its reader is waited for only once.
        self._failed: set[InputFile] = set()

    def _read(self, file: InputFile) -> Words | None:
        if file in self._failed or (loaded := file.loaded()).problem:
            return None
        ((_, words),) = self._workers.results(Work.of(_words, {}), [(None, loaded)])
        if isinstance(words, Failure):
            self._failed.add(file)
        return None if isinstance(words, Failure) else words

    def length(self, file: InputFile) -> int | None:
        """The file's length in words, or None if it cannot be read."""
        words = self._words(file)
        return None if words is None else len(words)

    def is_note(self, file: InputFile) -> bool:
        """Whether the file is readable but too short for an essay."""
        length = self.length(file)
        return length is not None and length < MIN_ESSAY_WORDS

    def same_text(self, one: InputFile, other: InputFile) -> bool:
        """Whether the two files are copies, or versions of one text."""
        if are_copies(one, other):
            return True
        ours, theirs = self._words(one), self._words(other)
        return ours is not None and theirs is not None and are_versions(ours, theirs)

    def hold_essays(self, files: Sequence[InputFile], count: int) -> bool:
        """Whether there are `count` different essays among the files, or more."""
        essays: list[InputFile] = []
        for file in files if len(files) >= count else ():
            is_essay = (self.length(file) or 0) >= MIN_ESSAY_WORDS
            if is_essay and not any(self.same_text(file, other) for other in essays):
                essays.append(file)
            if len(essays) == count:
                return True
        return False


def checksum(file: InputFile) -> bytes | None:
    """A digest of the file's bytes, or None if it has none."""
    data = file.loaded().data
    return digest(data) if data else None


def are_copies(one: InputFile, other: InputFile) -> bool:
    return (own := checksum(one)) is not None and own == checksum(other)


@contextmanager
def open_contents(seconds: float | None) -> Iterator[Contents]:
    """A `Contents`. With `seconds`, it reads in a child process with that timeout for a file."""
    with on_this_machine(1, seconds) if seconds else nullcontext() as workers:
        yield Contents(workers)
