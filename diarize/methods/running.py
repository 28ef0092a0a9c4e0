"""The public calls' results, from a method other than the default."""

from itertools import pairwise
from typing import Any

import numpy as np

from diarize.decoding.assembly import by_first_appearance, passage_spans, run_edges, spread, tile
from diarize.methods.base import MAX_AUTHORS, Labels, Method, Question
from diarize.methods.catalogue import by_name
from diarize.methods.shipped import HitRates, tuned_for
from diarize.results import Breach, Breaches, IntrusionCheck, Passage, Segmentation
from diarize.spans import Span
from diarize.text.annotation import resolve_annotator
from diarize.text.document import Document

_MEASURED = (
    "This method's probabilities are not calibrated and say nothing about this text: each is how "
    "often the method was right on {} of which all or most have several authors."
)
_TUNING_DATA = {"prose": "spliced English essays", "patchwork": "PAN documents"}
_UNMEASURED = "This method's probabilities are not calibrated or measured: 0.5 stands for unknown."
_NO_VERDICT = "Inconclusive: only the default method has a calibrated false-alarm rate."


def _run(
    method: object, question: Question, preset: str
) -> tuple[Labels, HitRates, dict[str, Any]]:
    """The labels, how far to trust them, and the fields that all results have."""
    if isinstance(method, Method):
        ready, rates, caution = method, HitRates(0.5, 0.5), _UNMEASURED
    else:
        ready, rates = tuned_for(by_name(method), preset, question)
        caution = _MEASURED.format(_TUNING_DATA[preset])
    document = question.document
    fields = {
        "model": ready.describe(),
        "language": document.language,
        "notes": (*document.notes, caution, *ready.notes(question.annotator)),
        "set_aside": document.set_aside,
        "text": document.text,
    }
    return ready.labels(question), rates, fields


def flagged_spans(document: Document, flags: Labels) -> list[Span]:
    runs = [(first, last) for first, last in pairwise(run_edges(flags)) if flags[first]]
    return [span for first, last in runs for span in passage_spans(document, first, last)]


def segment_with(
    method: object,
    document: Document,
    *,
    preset: str,
    annotator: object,
    n_authors: int | None,
    min_authors: int,
    max_authors: int | None,
) -> Segmentation:
    fewest = n_authors or min_authors
    most = max(fewest, min(n_authors or max_authors or MAX_AUTHORS, len(document.judged)))
    annotator = resolve_annotator(annotator, document.language)
    labels, rates, fields = _run(
        method, Question(document, "diarization", fewest, most, annotator), preset
    )
    labels = by_first_appearance(labels)
    k = int(labels.max()) + 1
    if not fewest <= k <= most:
        asked = fewest if fewest == most else f"{fewest} to {most}"
        fields["notes"] += (f"The number of authors is {k}, not the {asked} asked for.",)
    others = [count for count in range(fewest, most + 1) if count != k] if fewest < most else []
    counts = {count: (1 - rates.other) / len(others) for count in others}
    counts[k] = rates.other if others else 1.0
    # Kept above an even share, so that the likeliest author is the one that the method named.
    own = max(rates.found, 1 / k + 0.01) if k > 1 else 1.0
    posteriors = np.where(np.eye(k, dtype=bool), own, (1 - own) / max(k - 1, 1))[labels]
    return Segmentation(
        n_authors=k,
        n_authors_probabilities=dict(sorted(counts.items())),
        segments=tile(document, labels, np.full(len(labels), 1.0 if most == 1 else rates.found)),
        sentences=document.sentences,
        posteriors=spread(document, posteriors),
        **fields,
    )


def intrusions_with(
    method: object, document: Document, *, preset: str, annotator: object, false_alarm_rate: float
) -> IntrusionCheck:
    annotator = resolve_annotator(annotator, document.language)
    flags, rates, fields = _run(
        method, Question(document, "intrusions", annotator=annotator), preset
    )
    fields["notes"] = (_NO_VERDICT, *fields["notes"])
    scores = np.zeros(len(document.sentences))
    scores[list(document.judged)] = np.where(flags, rates.found, rates.other)
    return IntrusionCheck(
        verdict="inconclusive",
        p_value=None,
        false_alarm_rate=false_alarm_rate,
        reference=None,
        passages=(),
        candidates=tuple(Passage(*span, rates.found) for span in flagged_spans(document, flags)),
        sentences=document.sentences,
        sentence_scores=scores,
        **fields,
    )


def breaches_with(
    method: object, document: Document, *, preset: str, annotator: object
) -> Breaches:
    annotator = resolve_annotator(annotator, document.language)
    labels, rates, fields = _run(
        method, Question(document, "breaches", annotator=annotator), preset
    )
    segments = tile(document, labels, np.ones(len(labels)))
    return Breaches(breaches=tuple(Breach(s.start, rates.found) for s in segments[1:]), **fields)
