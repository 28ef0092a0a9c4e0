"""What the shipped adapters learn from, and the authors that are left for the scorers."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from diarize.errors import InputError
from diarize.text.document import prepare
from diarize.training.corpus import Writing, split_by_author
from diarize.training.forum import Thread

# These corpora have authors to spare, and give half of them.
_SHARED_CORPORA = ("students-en", "newswire-en")
_SEED = 2016
_MIN_POST_WORDS = 50


class Piece(NamedTuple):
    """Sentences by one author. Authors who share a `thread` wrote on one subject."""

    corpus: str
    author: str
    thread: str
    sentences: Sequence[str]


def heard_authors(writings: Sequence[Writing]) -> set[tuple[str, str]]:
    """The corpus and name of each author that the shipped adapters are trained on."""
    folds = split_by_author(writings, 4, _SEED)
    return {(w.corpus, w.author) for w in folds[2] + folds[3] if w.corpus in _SHARED_CORPORA}


def writing_piece(writing: Writing) -> Piece:
    sentences = prepare(writing.text, language=writing.language).prose
    return Piece(writing.corpus, writing.author, writing.author, sentences)


def forum_pieces(threads: Sequence[Thread]) -> Iterator[Piece]:
    """Each unchanged run is an author. Where authors may return, only two neighbours count."""
    seen = set()
    for thread in threads:
        starts = [index + 1 for index, changed in enumerate(thread.changes) if changed]
        joint = " " if thread.has_short_lines else "\n\n"
        runs = [joint.join(thread.lines[a:b]) for a, b in pairwise([0, *starts, len(thread.lines)])]
        if thread.n_authors != len(runs) > 2:
            runs = list(max(pairwise(runs), key=lambda pair: min(map(len, pair))))
        for index, run in enumerate(runs):
            if len(run.split()) < _MIN_POST_WORDS or run[:80] in seen:
                continue
            seen.add(run[:80])
            try:
                sentences = prepare(run, language="en", prose_only=False).prose
            except InputError:
                continue
            corpus = "questions" if thread.set in ("pan18", "pan22") else "discussions"
            name = f"{thread.set}/{thread.name}"
            yield Piece(corpus, f"{name}/{index}", name, sentences)
