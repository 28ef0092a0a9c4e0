"""Tasks B and C by the default method: who wrote which part."""

import numpy as np

from diarize.pipeline.analysis import extract_features, score
from diarize.pipeline.applicability import TOO_SHORT, is_too_short, kind_notes, language_notes
from diarize.pipeline.author_count import (
    choose_count,
    count_probabilities,
    prior_probabilities,
    undivided_notes,
)
from diarize.pipeline.books.answers import find_book_authors, is_book
from diarize.pipeline.confidence import label_blocks
from diarize.pipeline.method import AuthorsAnswer, Request

_ASSUMED = f"{TOO_SHORT}: one author is assumed, not found. The probabilities are the prior's."
_VERY_SHORT = "The text is very short, so its probabilities are uncalibrated."
_GUIDED = (
    "Known writing helped to divide the text, so the confidences and the probabilities of each "
    "number of authors are uncalibrated."
)


def find_authors(request: Request, fewest: int, most: int) -> AuthorsAnswer:
    """The document has at least `fewest` judged sentences, unless that is 1."""
    document, model = request.document, request.model
    if most == 1 or (fewest == 1 and is_too_short(document)):
        return _one_author(request, most)
    if is_book(document, model):
        return find_book_authors(request, fewest, most)

    features = extract_features(document, model, request.annotator)
    analysis = score(document, features, model, fewest)
    # Fits an HMM for each number of authors, and weighs the fits.
    probabilities = count_probabilities(analysis, fewest, most)
    if request.guide and not is_too_short(document):
        probabilities = request.guide(analysis, probabilities)
    k = choose_count(probabilities, model.settings.several_threshold)
    labels, confidences, posteriors = label_blocks(analysis, k, probabilities)

    block = analysis.blocks.of_sentence
    return AuthorsAnswer(
        labels=labels[block],
        confidences=confidences[block],
        posteriors=posteriors[block],
        count_probabilities=probabilities,
        kinds=tuple(analysis.kind_of(labels[block] == author) for author in range(k)),
        model=model.identity,
        notes=_notes(request, k, probabilities),
    )


def _notes(request: Request, k: int, probabilities: dict[int, float]) -> tuple[str, ...]:
    notes = undivided_notes(k, probabilities, request.model.settings.several_threshold)
    if is_too_short(request.document):
        notes.append(_VERY_SHORT)
    elif request.guide:
        notes.append(_GUIDED)
    document, model = request.document, request.model
    return (*notes, *language_notes(document, model), *kind_notes(document, model))


def _one_author(request: Request, most: int) -> AuthorsAnswer:
    """The text is not scored, so the probabilities are the prior's."""
    document, model = request.document, request.model
    probabilities = prior_probabilities(model.settings.count_prior, most)
    # Of a text by k authors, the main one wrote a k-th at least.
    confidence = sum(probability / k for k, probability in probabilities.items())
    # If nothing is judged, what was set aside still needs a row to take its author from.
    rows = max(len(document.judged), 1)
    notes = [_ASSUMED] if most > 1 else []
    return AuthorsAnswer(
        labels=np.zeros(rows, dtype=np.int64),
        confidences=np.full(rows, confidence),
        posteriors=np.ones((rows, 1)),
        count_probabilities=probabilities,
        model=model.identity,
        notes=(*notes, *language_notes(document, model)),
    )
