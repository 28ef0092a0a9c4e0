"""The three calls, and the verdict's statistic, for a model that holds the stack of scorers."""

import numpy as np

from diarize.legacy.analysis import analyse, extract_features, score
from diarize.legacy.authors import (
    choose_count,
    count_probabilities,
    label_blocks,
    prior_probabilities,
    undivided_notes,
)
from diarize.legacy.books.answers import find_book_authors, is_book
from diarize.legacy.breaches import find_changes
from diarize.legacy.intrusions import find_passages
from diarize.legacy.model import as_legacy
from diarize.models.calibration import Calibration
from diarize.pipeline.applicability import TOO_SHORT, is_too_short, kind_notes, language_notes
from diarize.pipeline.method import AuthorsAnswer, BreachesAnswer, IntrusionsAnswer, Request

_ASSUMED = f"{TOO_SHORT}: one author is assumed, not found. The probabilities are the prior's."
_VERY_SHORT = "The text is very short, so its probabilities are uncalibrated."
_GUIDED = (
    "Known writing helped to divide the text, so the confidences and the probabilities of each "
    "number of authors are uncalibrated."
)


def find_authors(request: Request, fewest: int, most: int) -> AuthorsAnswer:
    """The document has at least `fewest` judged sentences, unless that is 1."""
    document, model = request.document, as_legacy(request.model)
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
    notes = undivided_notes(k, probabilities, as_legacy(request.model).settings.several_threshold)
    if is_too_short(request.document):
        notes.append(_VERY_SHORT)
    elif request.guide:
        notes.append(_GUIDED)
    document, model = request.document, as_legacy(request.model)
    return (*notes, *language_notes(document, model), *kind_notes(document, model))


def _one_author(request: Request, most: int) -> AuthorsAnswer:
    """The text is not scored, so the probabilities are the prior's."""
    document, model = request.document, as_legacy(request.model)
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


class LegacyMethod:
    """The `ModelMethod` of a `LegacyModel`."""

    def authors(self, request: Request, fewest: int, most: int) -> AuthorsAnswer:
        return find_authors(request, fewest, most)

    def intrusions(
        self, request: Request, false_alarm_rate: float, calibration: Calibration | None
    ) -> IntrusionsAnswer:
        return find_passages(request, false_alarm_rate, calibration)

    def breaches(self, request: Request) -> BreachesAnswer:
        return find_changes(request)

    def statistic(self, request: Request) -> float:
        return analyse(request.document, as_legacy(request.model), request.annotator).statistic
