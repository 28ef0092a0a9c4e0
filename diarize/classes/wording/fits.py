"""In which of two students' texts a shared passage is at home."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.batch.workers import Options
from diarize.classes.essays import Essay
from diarize.classes.passages import covered_shares
from diarize.classes.reading import reading_options
from diarize.classes.results import SharedPassage, Side
from diarize.errors import InputError
from diarize.network.model import Network
from diarize.spans import Span
from diarize.text.document import Document, prepare
from diarize.text.words import count_words

_BETWEEN_STUDENTS = ("submission", "earlier work")
_LEAST_PASSAGE_WORDS, _LEAST_OWN_WORDS = 60, 100
# In log odds of a stranger's passage: the most at home, and the least by which the other text
# must be higher.
_MOST_AT_HOME, _LEAST_GAP = -2.0, 3.0
_DOCUMENTS_KEPT = 32
_OPPOSITE: dict[Side | None, Side | None] = {"here": "there", "there": "here", None: None}


class _Text(NamedTuple):
    """One side of a pair. `own` marks the judged sentences that are shared with nobody."""

    document: Document
    own: NDArray[np.bool_]

    def sentences(self, chosen: NDArray[np.bool_]) -> list[str]:
        return [self.document.prose[row] for row in np.flatnonzero(chosen)]

    def passage(self, span: Span) -> list[str]:
        return self.sentences(covered_shares(self.document, [span]) > 0.5)


def _words(sentences: Iterable[str]) -> int:
    return sum(map(count_words, sentences))


def side_of(here: float, there: float) -> Side | None:
    """Where a passage is at home, from the log odds that it is a stranger's in each text."""
    if min(here, there) > _MOST_AT_HOME or abs(here - there) < _LEAST_GAP:
        return None
    return "here" if here < there else "there"


def _sides(
    here: _Text, there: _Text, passages: Sequence[SharedPassage], network: Network
) -> list[Side | None]:
    """Both wordings of a passage are set against both texts, so a copier's edits favour neither."""
    language, sides = here.document.language, list[Side | None]([None] * len(passages))
    parts = [here.sentences(here.own), there.sentences(there.own)]
    if min(map(_words, parts)) < _LEAST_OWN_WORDS:
        return sides
    judged = []
    for number, passage in enumerate(passages):
        wordings = here.passage(passage.span), there.passage(passage.other_span)
        if min(map(_words, wordings)) >= _LEAST_PASSAGE_WORDS:
            judged.append(number)
            parts += wordings
    if not judged:
        return sides
    units = network.tokenised([sentence for part in parts for sentence in part], language)
    members = np.eye(len(parts), dtype=np.float32).repeat(list(map(len, parts)), axis=1)
    encoded = network.encode(units, language).merged(sparse.csr_array(members))
    first, second = np.arange(2, len(parts)).repeat(2), np.tile([0, 1], len(parts) - 2)
    odds = network.log_odds(encoded.pair_measures(np.eye(len(parts), dtype=bool), first, second))
    for number, both in zip(judged, odds[:, 0].reshape(-1, 2, 2).mean(axis=1), strict=True):
        sides[number] = side_of(*both)
    return sides


class _Fitter:
    """Judges each pair of texts once, so that its two rows agree."""

    def __init__(self, essays: Sequence[Essay], options: Options, network: Network) -> None:
        self._network, self._options = network, options
        self._document = lru_cache(_DOCUMENTS_KEPT)(self._prepared)
        self._found: dict[tuple[str, Span, str, Span], Side | None] = {}
        self._shared: defaultdict[str, list[Span]] = defaultdict(list)
        for essay in essays:
            for passage in essay.sharing.passages if essay.sharing else ():
                if passage.relation != "own earlier work":
                    self._shared[essay.text or ""].append(passage.span)
                    self._shared[passage.other_text or ""].append(passage.other_span)

    def _prepared(self, text: str, language: str) -> _Text:
        document = prepare(text, **reading_options(self._options, language=language))
        return _Text(document, covered_shares(document, set(self._shared[text])) == 0)

    def _judge(self, text: str, other: str, language: str, own: list[SharedPassage]) -> None:
        try:
            texts = self._document(text, language), self._document(other, language)
        except InputError:
            return
        for passage, side in zip(own, _sides(*texts, own, self._network), strict=True):
            self._found[text, passage.span, other, passage.other_span] = side
            self._found[other, passage.other_span, text, passage.span] = _OPPOSITE[side]

    def fitted(self, essay: Essay) -> Essay:
        text, language = essay.text, essay.check.language
        if not (text and essay.sharing and language in self._network.backgrounds):
            return essay
        passages, unjudged = essay.sharing.passages, defaultdict(list)
        keys = [(text, own.span, own.other_text or "", own.other_span) for own in passages]
        for passage, key in zip(passages, keys, strict=True):
            if passage.relation in _BETWEEN_STUDENTS and key not in self._found:
                unjudged[key[2]].append(passage)
        for other, own in unjudged.items():
            self._judge(text, other, language, own)
        fitted = (
            replace(own, fits=self._found.get(key) if own.relation in _BETWEEN_STUDENTS else None)
            for own, key in zip(passages, keys, strict=True)
        )
        return replace(essay, sharing=replace(essay.sharing, passages=tuple(fitted)))


def with_fits(essays: Sequence[Essay], options: Options, network: Network) -> list[Essay]:
    """The essays with `SharedPassage.fits` set. `options` say how they were read."""
    if not any(essay.sharing and essay.sharing.passages for essay in essays):
        return list(essays)
    return list(map(_Fitter(essays, options, network).fitted, essays))
