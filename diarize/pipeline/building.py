"""The one place where a method's answer becomes a result, with offsets into the caller's text."""

from collections.abc import Sequence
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
from diarize.pipeline.units import by_units
from diarize.results import Breach, Breaches, IntrusionCheck, Passage, Segmentation
from diarize.text.document import Document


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
    """The authors' differences are counted in the final segments, whichever method made them."""
    by_sentence = document
    if document.units:
        document, answer = by_units(document, answer)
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
    starts = [change.sentence for change in answer.changes]
    turns = np.searchsorted(starts, np.arange(len(document.judged)), "right")
    segments = tile(document, turns, np.ones(len(turns)))[1:] if starts else ()
    breaches = tuple(
        Breach(segment.start, change.probability, change.evidence)
        for segment, change in zip(segments, answer.changes, strict=True)
    )
    return Breaches(breaches=breaches, **_common_fields(document, answer))
