"""Book-length texts with known authors, spliced from novels or from many short writings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from pathlib import Path

import numpy as np

from diarize.datasets.corpus import Writing
from diarize.datasets.problem import Problem
from diarize.spans import Turn
from diarize.text.normalise import normalise
from diarize.text.paragraphs import unwrap
from diarize.text.reading import read

# A longer writing is entered at a random place, and a shorter one at its start.
_BOOK_WORDS = 15_000
# No model learns from these, so that the benchmarks can measure on them.
UNSEEN_NOVELISTS = ("Burnett", "Haggard", "Stevenson")
_SINGLE_QUOTE = re.compile(r"(?:^|(?<=[ (]))'(?=[A-Z])|(?<=[,.;:!?])'(?!\w)|(?<=[,;] )'(?=\w)")
_DASH_OR_APOSTROPHE = re.compile(r"(?<!\w)-+|-+(?!\w)|--+|['_]")


def _levelled(paragraphs: Sequence[str]) -> tuple[str, ...]:
    """Some editions have lost their dashes and apostrophes, so all lose them. Headings go too."""
    if sum(p.startswith("'") for p in paragraphs) > sum(p.startswith('"') for p in paragraphs):
        paragraphs = [_SINGLE_QUOTE.sub('"', p.replace('"', "")) for p in paragraphs]
    plain = (" ".join(_DASH_OR_APOSTROPHE.sub(" ", p).split()) for p in paragraphs)
    return tuple(p for p in plain if p != p.upper() and (len(p) > 60 or not p[-1].isalnum()))


def read_novels(folder: Path) -> list[Writing]:
    """From files named AUTHOR_TITLE.txt, with layout, dashes and quotes levelled."""
    return [
        Writing(
            "novels",
            path.stem.split("_")[0],
            "en",
            _levelled(unwrap(normalise(read(path))).text.split("\n")),
        )
        for path in sorted(folder.glob("*.txt"))
    ]


@dataclass(frozen=True)
class LongText:
    """For each excerpt, `authors` says whose it is and `sources` from which writing."""

    text: str
    language: str
    authors: tuple[Turn, ...]
    sources: tuple[Turn, ...]

    @property
    def n_authors(self) -> int:
        return len({turn.author for turn in self.authors})

    @property
    def turns(self) -> tuple[Turn, ...]:
        """The excerpts, joined for as long as the author stays."""
        runs = (list(run) for _, run in groupby(self.authors, key=lambda turn: turn.author))
        return tuple(Turn(run[0].start, run[-1].end, run[0].author) for run in runs)

    def as_problem(self, corpus: str, group: str = "") -> Problem:
        """One writer's several works are of the kind "shifted", as they are in an essay."""
        is_one_work = len({turn.author for turn in self.sources}) == 1
        kind = "mixed" if self.n_authors > 1 else "honest" if is_one_work else "shifted"
        seams = tuple(turn.start for turn in self.sources[1:])
        truth, language = self.turns, self.language
        return Problem(
            "long", self.text, "diarization", truth, language, None, group, kind, corpus, "", seams
        )


class _ParagraphSource:
    """One author's writings, which take turns to give paragraphs. None is given twice."""

    def __init__(self, writings: Sequence[Writing], jumps: bool, rng: np.random.Generator) -> None:
        self._jumps, self._rng = jumps, rng
        self._queue = [writings[index] for index in rng.permutation(len(writings))]
        self._unused = {writing: list(writing.paragraphs) for writing in writings}
        self._opened: set[Writing] = set()

    def __bool__(self) -> bool:
        return bool(self._queue)

    def take(self, words: int) -> tuple[Writing, list[str]]:
        """Whole paragraphs of the next writing, up to the first that reaches `words`."""
        writing = self._queue.pop(0)
        unused = self._unused[writing]
        before = np.cumsum([0, *(paragraph.count(" ") + 1 for paragraph in unused)])
        start = 0
        if before[-1] > _BOOK_WORDS and (self._jumps or writing not in self._opened):
            start = int(before.searchsorted(self._rng.uniform(0, max(before[-1] - 2 * words, 0))))
        end = int(before.searchsorted(before[start] + words))
        self._opened.add(writing)
        self._unused[writing] = unused[end:] + unused[:start]
        if self._unused[writing]:
            self._queue.append(writing)
        return writing, unused[start:end]


def splice_long(
    authors: Sequence[Sequence[Writing]],
    words: int,
    turn_words: tuple[int, int],
    rng: np.random.Generator,
    *,
    odds: Sequence[float] | None = None,
    jumps: bool = True,
) -> LongText:
    """Every author has a turn, and then they are drawn until there are `words`, or no more text.

    With `odds` they are drawn by those, and one may go on for several turns. Without `jumps`, a
    book is read on from where it was left.
    """
    sources = [_ParagraphSource(own, jumps, rng) for own in authors]
    numbers = {writing: n for n, writing in enumerate(w for own in authors for w in own)}
    order = rng.permutation(len(authors)).tolist()
    excerpts: list[tuple[int, int, str]] = []
    while (words > 0 or order) and any(sources):
        if not order:
            chances = np.array([bool(source) for source in sources]) * np.array(odds or 1.0)
            if odds is None:
                chances[excerpts[-1][0]] *= 1e-9
            order.append(rng.choice(len(sources), p=chances / chances.sum()))
        author, wanted = int(order.pop()), int(rng.integers(*turn_words))
        while wanted > 0 and sources[author]:
            writing, paragraphs = sources[author].take(wanted)
            excerpts.append((author, numbers[writing], "\n\n".join(paragraphs) + "\n\n"))
            taken = len(excerpts[-1][2].split())
            wanted, words = wanted - taken, words - taken
    edges = list(pairwise(accumulate((len(text) for *_, text in excerpts), initial=0)))
    return LongText(
        "".join(text for *_, text in excerpts),
        authors[0][0].language,
        tuple(Turn(*span, author) for span, (author, _, _) in zip(edges, excerpts, strict=True)),
        tuple(Turn(*span, source) for span, (_, source, _) in zip(edges, excerpts, strict=True)),
    )


def whole_writings(writings: Sequence[Writing]) -> LongText:
    """`writings` in their order, each whole."""
    texts = [writing.text + "\n\n" for writing in writings]
    edges = list(pairwise(accumulate(map(len, texts), initial=0)))
    authors = list(dict.fromkeys(writing.author for writing in writings))
    return LongText(
        "".join(texts),
        writings[0].language,
        tuple(
            Turn(*span, authors.index(w.author)) for span, w in zip(edges, writings, strict=True)
        ),
        tuple(Turn(*span, number) for number, span in enumerate(edges)),
    )


def stretch(writing: Writing, words: int, rng: np.random.Generator) -> Writing:
    """Consecutive paragraphs of `writing`, of about so many `words`, from a random place."""
    before = np.cumsum([0, *(paragraph.count(" ") + 1 for paragraph in writing.paragraphs)])
    start = int(before.searchsorted(rng.uniform(0, max(before[-1] - words, 0))))
    end = int(before.searchsorted(before[start] + words))
    return replace(writing, paragraphs=writing.paragraphs[start:end])
