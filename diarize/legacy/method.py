"""The three calls, and the verdict's statistic, for a model that holds the stack of scorers."""

from diarize.legacy.analysis import analyse, extract_features, score
from diarize.legacy.authors import (
    choose_count,
    count_probabilities,
    label_blocks,
    undivided_notes,
)
from diarize.legacy.books.answers import find_book_authors, is_book
from diarize.legacy.breaches import find_changes
from diarize.legacy.intrusions import find_passages
from diarize.legacy.model import as_legacy
from diarize.models.calibration import Calibration
from diarize.pipeline.applicability import is_too_short
from diarize.pipeline.authors import caveats, one_author
from diarize.pipeline.method import AuthorsAnswer, BreachesAnswer, IntrusionsAnswer, Request


def find_authors(request: Request, fewest: int, most: int) -> AuthorsAnswer:
    """The document has at least `fewest` judged sentences, unless that is 1."""
    document, model = request.document, as_legacy(request.model)
    if most == 1 or (fewest == 1 and is_too_short(document)):
        return one_author(request, most)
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
        notes=(
            *undivided_notes(k, probabilities, model.settings.several_threshold),
            *caveats(request),
        ),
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
