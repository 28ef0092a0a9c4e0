"""Which of some people each window along a text is most like."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.files import PathLike
from diarize.options import check_count
from diarize.results import StoredResult
from diarize.text.document import Quotations
from diarize.writers.attribution import read_with_people
from diarize.writers.delta import N_WORDS
from diarize.writers.known import MIN_WORDS, people_with_enough_words, reason_not_to_judge
from diarize.writers.model import load_model
from diarize.writers.profiles import word_count
from diarize.writers.windows import Windows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NEAREST_NOTE = (
    "Each window gets the name of the nearest person, even if someone else wrote it. The scores "
    "only rank: they are no probabilities."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Rolling(StoredResult):
    """The likeness of each window along a text to each of some people's writing.

    Attributes:
        starts: The offset of each window's first character.
        ends: The offset after each window's last character.
        names: The people who could be compared with, in alphabetical order.
        scores: Windows by `names`. Higher is more alike: the mean log likelihood ratio of
            that person against a stranger, or minus Delta.
        window: The number of words in a window.
        step: The number of words from one window's start to the next.
        method: "default" or "delta".
    """

    _type = "rolling"

    starts: tuple[int, ...] = field(repr=False)
    ends: tuple[int, ...] = field(repr=False)
    names: tuple[str, ...]
    scores: NDArray[np.float64] = field(repr=False)
    window: int
    step: int
    method: str

    @property
    def authors(self) -> tuple[str, ...]:
        """The name with the highest score in each window."""
        return tuple(self.names[best] for best in self.scores.argmax(axis=1))

    def to_records(self) -> list[dict[str, Any]]:
        """A row for each window, for `pandas.DataFrame`: its start, end and author, and for each
        person a column such as "score: Ann"."""
        columns = ["start", "end", "author", *(f"score: {name}" for name in self.names)]
        rows = zip(self.starts, self.ends, self.authors, *self.scores.T.tolist(), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def to_html(self, title: str = "Document") -> str:
        """The report as one page, headed `title`. Of the text, it holds the headings alone."""
        from diarize.report.rolling import page

        return page(self, title)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the scores and the text's headings, on `ax` or a new figure. Needs matplotlib."""
        from diarize.report.rolling import plot

        return plot(self, ax)

    def _is_coherent(self) -> bool:
        return (
            super()._is_coherent()
            and self.scores.shape == (len(self.starts), len(self.names))
            and len(self.starts) == len(self.ends) > 0
            and len(self.names) > 1
            and bool(np.isfinite(self.scores).all())
            and bool(np.less(self.starts, self.ends).all())
            and bool((np.diff([self.starts, self.ends]) > 0).all())
        )

    def _extent(self) -> int:
        return max(super()._extent(), self.ends[-1])


def rolling(
    text: str,
    known: Mapping[str, Iterable[str]],
    *,
    window: int = 5000,
    step: int = 500,
    method: str = "default",
    n_words: int = N_WORDS,
    language: str | None = None,
    preset: PathLike = "prose",
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
) -> Rolling:
    """Slide a window along a text, and score each known person in each.

    Args:
        text: The text in question. It needs 100 words of its own.
        known: From 2 to 200 names, each with a list of that person's texts. A person with under
            100 usable words is left out, with a note.
        window: The number of words in a window, 100 or more. A shorter text is one window.
        step: The number of words by which it moves. The last window ends with the text.
        method: "default", or "delta" for Burrows's Delta, which takes any language, and verse.
        n_words: For "delta", how many of the known writing's commonest words it compares.
        language: A language code such as "en". It is detected if left out.
        preset: "prose", or the path of a linking model.
        ignore: Spans of `text` to set aside, as (start, end) in characters.
        quotations: "aside" to leave quotations and dialogue out of all the texts, or "keep".
        template: Wording that the writers were given, which is set aside in all the texts.

    Returns:
        The windows, a score for each person in each, and the nearest person's name.

    Raises:
        InputError: If the text or the known writing is too little, the default method does not
            know the language, or an option is invalid.

    Examples:
        >>> def essay(name):
        ...     return diarize.read(f"examples/crossdoc-class/{name}.txt")
        >>> known = {"A": [essay("libraries"), essay("railways")], "B": [essay("allotments")]}
        >>> crossdoc.rolling(essay("markets"), known, window=300, step=100).authors[0]
        'A'
    """
    check_count("window", window)
    check_count("step", step)
    if window < MIN_WORDS:
        raise InputError(f"window must be {MIN_WORDS} words or more, not {window}")
    model = load_model(preset)
    options: dict[str, Any] = {"language": language, "quotations": quotations, "template": template}
    document, people, usable = read_with_people(text, known, (), method, n_words, ignore, options)
    writing, notes = people_with_enough_words(people, usable.people)
    languages = [document.language] if method == "delta" else model.languages
    if reason := reason_not_to_judge(
        words := word_count(usable.text), document.language, languages
    ):
        advice = ["The method delta takes any language."] if words >= MIN_WORDS else usable.notes
        raise InputError(" ".join([reason, *advice]))
    if len(writing) < 2:
        lack = "rolling needs usable writing by two people or more."
        raise InputError(" ".join([lack, *notes, *usable.notes]))
    windows = Windows.of(document, usable.text, int(window), int(step))
    if windows.size < window:
        notes.append(f"The text has only {windows.size:,} words, so it is one window.")
    if windows.left_out:
        notes.append(f"Windows left out as set aside or known: {windows.left_out:,}.")
    starts, ends = windows.spans.T.tolist()
    return Rolling(
        starts=tuple(starts),
        ends=tuple(ends),
        names=tuple(writing),
        scores=windows.delta_scores(list(writing.values()), n_words)
        if method == "delta"
        else windows.default_scores(list(writing.values()), model),
        window=windows.size,
        step=int(step),
        method=method,
        model=model.name if method == "default" else method,
        language=document.language,
        notes=(_NEAREST_NOTE, *notes, *document.notes, *usable.notes),
        set_aside=document.set_aside,
        text=document.text,
    )
