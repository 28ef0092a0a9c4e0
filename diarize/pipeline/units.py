"""The caller's own units, such as paragraphs, in place of sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from diarize.errors import InputError
from diarize.pipeline.method import AuthorsAnswer
from diarize.text.arguments import check_string
from diarize.text.document import Document

_SEPARATOR = "\n\n"


def joined_units(
    text: Any, units: Iterable[tuple[int, int]] | None
) -> tuple[str, Iterable[tuple[int, int]] | None]:
    """A list of strings as one text and their spans in it. Any other `text` is left as it is."""
    if not isinstance(text, list | tuple):
        return text, units
    if units is not None:
        raise InputError("give a list of strings, or one string with units=, not both")
    for number, unit in enumerate(text):
        check_string(unit, f"unit {number}")
    starts = accumulate((len(unit) + len(_SEPARATOR) for unit in text), initial=0)
    spans = [(start, start + len(unit)) for start, unit in zip(starts, text, strict=False)]
    return _SEPARATOR.join(text), spans or None


def _picked(values: Sequence, authors: list[int]) -> tuple:
    return tuple(values[author] for author in authors) if values else ()


def by_units(document: Document, answer: AuthorsAnswer) -> tuple[Document, AuthorsAnswer]:
    """Both with a row for each judged unit, which goes to the author of most of its text."""
    judged, unit = np.unique(np.array(document.unit_numbers, dtype=int), return_inverse=True)
    in_units = replace(document, sentences=document.units, judged=tuple(judged.tolist()))
    if not len(judged):
        return in_units, answer
    lengths, k = np.array([len(text) for text in document.prose]), answer.posteriors.shape[1]
    votes, sums = np.zeros((2, len(judged), k))
    np.add.at(votes, (unit, answer.labels), lengths)
    np.add.at(sums, unit, answer.posteriors * lengths[:, None])
    labels = votes.argmax(axis=1)
    right = lengths * answer.confidences * (answer.labels == labels[unit])
    authors = list(dict.fromkeys(labels.tolist()))
    notes = answer.notes
    if len(authors) < k:
        notes += (f"Of {k} authors, only {len(authors)} wrote most of any unit.",)
    return in_units, replace(
        answer,
        labels=np.array([authors.index(label) for label in labels]),
        confidences=np.bincount(unit, right) / np.bincount(unit, lengths),
        posteriors=sums[:, authors] / sums[:, authors].sum(axis=1, keepdims=True),
        count_probabilities={len(authors): 0.0} | answer.count_probabilities,
        names=_picked(answer.names, authors),
        kinds=_picked(answer.kinds, authors),
        notes=notes,
    )
