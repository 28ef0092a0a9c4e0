"""The one place where a method's answer becomes a result, with offsets into the caller's text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diarize.pipeline.evidence import between_authors
from diarize.pipeline.method import (
    AuthorsAnswer,
    BreachesAnswer,
    FlaggedRun,
    IntrusionsAnswer,
    MethodAnswer,
)
from diarize.pipeline.offsets import passage_spans, spread, tile
from diarize.results import Breach, Breaches, IntrusionCheck, Passage, Segmentation
from diarize.text.document import Document


def _picked(values: Sequence, authors: list[int]) -> tuple:
    return tuple(values[author] for author in authors) if values else ()


def _by_units(document: Document, answer: AuthorsAnswer) -> tuple[Document, AuthorsAnswer]:
    """Convert both from sentences to the caller's units. A unit gets its majority author."""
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


def _common_fields(document: Document, answer: MethodAnswer) -> dict[str, Any]:
    return {
        "model": answer.model,
        "language": document.language,
        "notes": (*answer.notes, *document.notes),
        "set_aside": document.set_aside,
        "text": document.text,
    }


def build_segmentation(
    document: Document, answer: AuthorsAnswer, *, is_number_given: bool
) -> Segmentation:
    """Build the result of `segment`. Evidence is counted in the final segments, for any method."""
    by_sentence = document
    if document.units:
        document, answer = _by_units(document, answer)
    segments = tile(document, answer.labels, answer.confidences)
    evidence = (
        between_authors(by_sentence, segments, answer.posteriors.shape[1])
        if is_number_given
        else ()
    )
    return Segmentation(
        n_authors=answer.posteriors.shape[1],
        n_authors_probabilities=answer.count_probabilities,
        segments=segments,
        sentences=document.sentences,
        posteriors=spread(document, answer.posteriors),
        author_names=answer.names,
        author_kinds=answer.kinds,
        author_evidence=evidence,
        **_common_fields(document, answer),
    )


def _passages(document: Document, runs: Sequence[FlaggedRun]) -> tuple[Passage, ...]:
    return tuple(
        Passage(*span, run.probability, run.evidence, run.kind)
        for run in runs
        for span in passage_spans(document, run.first, run.last)
    )


def _of_all_sentences(document: Document, scores: NDArray | None) -> NDArray[np.float64]:
    """0 for a sentence that is set aside, and NaN throughout if there are no `scores`."""
    if scores is None:
        return np.full(len(document.sentences), np.nan)
    found = np.zeros(len(document.sentences))
    found[list(document.judged)] = scores
    return found


def build_check(
    document: Document, answer: IntrusionsAnswer, false_alarm_rate: float
) -> IntrusionCheck:
    """Build the result of `find_intrusions`."""
    return IntrusionCheck(
        verdict=answer.judgement.verdict,
        p_value=answer.judgement.p_value,
        false_alarm_rate=false_alarm_rate,
        reference=answer.judgement.reference,
        passages=_passages(document, answer.passages),
        candidates=_passages(document, answer.candidates),
        sentences=document.sentences,
        sentence_scores=_of_all_sentences(document, answer.scores),
        model_scores=_of_all_sentences(document, answer.model_scores),
        **_common_fields(document, answer),
    )


def build_breaches(document: Document, answer: BreachesAnswer) -> Breaches:
    """Build the result of `find_breaches`."""
    starts = [change.sentence for change in answer.changes]
    turns = np.searchsorted(starts, np.arange(len(document.judged)), "right")
    segments = tile(document, turns, np.ones(len(turns)))[1:] if starts else ()
    breaches = tuple(
        Breach(segment.start, change.probability, change.evidence)
        for segment, change in zip(segments, answer.changes, strict=True)
    )
    return Breaches(breaches=breaches, **_common_fields(document, answer))
