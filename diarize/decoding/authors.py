"""Tasks B and C: who wrote which part."""

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.analysis import analyse, context
from diarize.decoding.assembly import spread, tile
from diarize.decoding.author_count import choose_count, count_probabilities
from diarize.decoding.confidence import confidence_table, rescaled_posteriors, undivided_notes
from diarize.results import Segment, Segmentation
from diarize.scoring.model import Model
from diarize.text.annotation import Annotator
from diarize.text.document import Document

# Below this, the scorers have seen no text by several authors, and one is assumed.
MIN_WORDS = 120
TOO_SHORT = (
    f"The text is too short to tell authors apart (under {MIN_WORDS} words, or one sentence)"
)


def is_too_short(document: Document) -> bool:
    return document.words < MIN_WORDS or len(document.prose) < 2


def _one_author(document: Document, model: Model, *notes: str) -> Segmentation:
    return Segmentation(
        n_authors=1,
        n_authors_probabilities={1: 1.0},
        segments=(Segment(0, len(document.text), 0, 1.0),),
        sentences=document.sentences,
        posteriors=np.ones((len(document.sentences), 1)),
        **context(document, model, *notes),
    )


def find_authors(
    document: Document, model: Model, annotator: Annotator | None, lowest: int, highest: int
) -> Segmentation:
    """The document has at least `lowest` judged sentences, unless that is 1."""
    if highest == 1:
        return _one_author(document, model)
    is_short = is_too_short(document)
    if is_short and lowest == 1:
        note = f"{TOO_SHORT}: one author is assumed, not found."
        return _one_author(document, model, note)
    analysis = analyse(document, model, annotator, min_authors=lowest)
    if lowest == highest:
        probabilities, k, k_probability = {lowest: 1.0}, lowest, None
    else:
        probabilities = count_probabilities(analysis, lowest, highest)
        k = choose_count(probabilities, model.settings.like)
        k_probability = probabilities[k]
    table = confidence_table(analysis, k, k_probability)
    confidences: NDArray = model.scorers["confidence"].probabilities(table)
    block = analysis.blocks.of_sentence
    notes = ["The text is very short, so its probabilities are uncalibrated."] * is_short
    notes += undivided_notes(k, probabilities, model.settings.like)
    return Segmentation(
        n_authors=k,
        n_authors_probabilities=probabilities,
        segments=tile(document, analysis.fit(k).labels[block], confidences[block]),
        sentences=document.sentences,
        posteriors=spread(document, rescaled_posteriors(analysis, k, confidences)[block]),
        **context(document, model, *notes),
    )
