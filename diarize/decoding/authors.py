"""Tasks B and C: who wrote which part."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.analysis import Analysis, analyse, context
from diarize.decoding.assembly import spread, tile
from diarize.decoding.author_count import choose_count, count_probabilities, prior_probabilities
from diarize.decoding.confidence import confidence_table, rescaled_posteriors, undivided_notes
from diarize.results import Segment, Segmentation
from diarize.scoring.model import Model
from diarize.text.annotation import Annotator
from diarize.text.document import Document

# Brings outside evidence into the fits, and revises the probability of each number of authors.
Guide = Callable[[Analysis, dict[int, float]], dict[int, float]]

# Below this, the scorers have seen no text by several authors, and one is assumed.
MIN_WORDS = 120
TOO_SHORT = (
    f"The text is too short to tell authors apart (under {MIN_WORDS} words, or one sentence)"
)


def is_too_short(document: Document) -> bool:
    return document.words < MIN_WORDS or len(document.prose) < 2


def _undivided(document: Document, model: Model, highest: int, *notes: str) -> Segmentation:
    """Nothing was read, so the probabilities are the prior's."""
    probabilities = prior_probabilities(model.settings.count_prior, highest)
    # Of a text by k authors, the main one wrote a k-th at least.
    confidence = sum(probability / k for k, probability in probabilities.items())
    return Segmentation(
        n_authors=1,
        n_authors_probabilities=probabilities,
        segments=(Segment(0, len(document.text), 0, confidence),),
        sentences=document.sentences,
        posteriors=np.ones((len(document.sentences), 1)),
        **context(document, model, *notes),
    )


def segmentation_of(
    document: Document,
    model: Model,
    probabilities: dict[int, float],
    labels: NDArray,
    confidences: NDArray,
    posteriors: NDArray,
    *notes: str,
) -> Segmentation:
    """The three arrays have a row for each judged sentence."""
    return Segmentation(
        n_authors=posteriors.shape[1],
        n_authors_probabilities=probabilities,
        segments=tile(document, labels, confidences),
        sentences=document.sentences,
        posteriors=spread(document, posteriors),
        **context(document, model, *notes),
    )


def find_authors(
    document: Document,
    model: Model,
    annotator: Annotator | None,
    lowest: int,
    highest: int,
    guide: Guide = lambda _, probabilities: probabilities,
) -> Segmentation:
    """The document has at least `lowest` judged sentences, unless that is 1."""
    if highest == 1:
        return _undivided(document, model, 1)
    is_short = is_too_short(document)
    if is_short and lowest == 1:
        note = f"{TOO_SHORT}: one author is assumed, not found. The probabilities are the prior's."
        return _undivided(document, model, highest, note)
    analysis = analyse(document, model, annotator, min_authors=lowest)
    if lowest == highest:
        probabilities, k, k_probability = guide(analysis, {lowest: 1.0}), lowest, None
    else:
        probabilities = guide(analysis, count_probabilities(analysis, lowest, highest))
        k = choose_count(probabilities, model.least_several)
        k_probability = probabilities[k]
    table = confidence_table(analysis, k, k_probability)
    confidences: NDArray = model.scorers["confidence"].probabilities(table)
    block = analysis.blocks.of_sentence
    notes = ["The text is very short, so its probabilities are uncalibrated."] * is_short
    notes += undivided_notes(k, probabilities, model.least_several)
    labels, posteriors = analysis.fit(k).labels, rescaled_posteriors(analysis, k, confidences)
    return segmentation_of(
        document, model, probabilities, labels[block], confidences[block], posteriors[block], *notes
    )
