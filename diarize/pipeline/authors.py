"""Tasks B and C, and the breaches, which are the borders of the same answer."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.features.matrices import one_hot
from diarize.models.model import Model
from diarize.pipeline.analysis import Analysis, analyse
from diarize.pipeline.applicability import TOO_SHORT, is_too_short, kind_notes, language_notes
from diarize.pipeline.evidence import Explainer
from diarize.pipeline.intrusions import borderline_notes, judge_sections, statistic
from diarize.pipeline.method import AuthorsAnswer, BreachesAnswer, Change, Request
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.pipeline.windows import reported

_ASSUMED = f"{TOO_SHORT}: one author is assumed, not found. The probabilities are the prior's."
_VERY_SHORT = "The text is very short, so its probabilities are uncalibrated."
_GUIDED = (
    "Known writing helped to divide the text, so the confidences and the probabilities of each "
    "number of authors are uncalibrated."
)
# The check that `segment` is held against is the one at the default rate.
_DEFAULT_RATE = 0.05
# The authors that a block was not given to share what is left in the HMM's order, flattened so.
_TEMPERATURE = 4


def choose_count(probabilities: Mapping[int, float]) -> int:
    """One author if that is likelier than several, and else the likeliest of the other numbers."""
    if probabilities.get(1, 0) >= 0.5:
        return 1
    return max((k for k in probabilities if k > 1), key=probabilities.__getitem__)


def with_confidences(labels: NDArray, rivals: NDArray, confidences: NDArray) -> NDArray[np.float64]:
    """Parts by authors. What a part's own author leaves is shared out in proportion to `rivals`."""
    if not labels.any():
        return np.ones((len(labels), 1))
    own = one_hot(labels).T
    others = np.where(own, 0, rivals)
    others /= others.sum(axis=1, keepdims=True)
    # A part's own author stays its likeliest, even where that is rarely the true one.
    rival = others.max(axis=1)
    top = np.maximum(confidences, (rival + 1e-6) / (1 + rival))[:, None]
    return np.where(own, top, (1 - top) * others)


def one_author(request: Request, most: int) -> AuthorsAnswer:
    """The answer for a text that is not scored. Its probabilities are the prior's."""
    document, model = request.document, request.model
    prior = model.settings.count_prior[:most]
    probabilities = {k: share / sum(prior) for k, share in enumerate(prior, 1)}
    # The main author of a text by k authors wrote at least 1/k of it.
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


def caveats(request: Request) -> list[str]:
    """The notes on why the probabilities of a divided text may not hold."""
    document, model = request.document, request.model
    notes = [_VERY_SHORT] if is_too_short(document) else [_GUIDED] if request.guide else []
    return [*notes, *language_notes(document, model), *kind_notes(document, model)]


def _reads_any_two_units(model: Model) -> bool:
    """A line scorer has learned from short threads too. And where several authors are the rule,
    one cannot be assumed."""
    return bool(model.changes) or model.settings.count_prior[0] < 0.5


def _is_not_scored(request: Request) -> bool:
    if _reads_any_two_units(request.model):
        return len(set(request.document.unit_numbers)) < 2
    return is_too_short(request.document)


class _Division(NamedTuple):
    analysis: Analysis
    k: int
    probabilities: dict[int, float]
    notes: list[str]


def _divide(request: Request, fewest: int, most: int) -> _Division:
    is_long = request.document.words > request.model.settings.section_words
    steps = reported(range(2), "Reading", request.progress if is_long else None)
    next(steps)
    analysis = analyse(request)
    analysis.min_blocks = 2 * fewest
    next(steps)
    probabilities = analysis.count_probabilities(fewest, most)
    if request.guide and not is_too_short(request.document):
        probabilities = request.guide(analysis, probabilities)
    posts = None if request.guide else analysis.posts
    k, notes = choose_count(posts.possible_counts(probabilities) if posts else probabilities), []
    if fewest == 1 and not (request.guide or is_long):
        whole = statistic(analysis.verdict_odds, request.model.settings), request.document.words
        judgement = judge_sections(request, [whole], _DEFAULT_RATE, None)
        notes = borderline_notes(judgement, analysis.p_several)
    next(steps, None)
    return _Division(analysis, k, probabilities, notes)


def _confidences(analysis: Analysis, k: int, probabilities: Mapping[int, float]) -> NDArray:
    """For each block: how often its label is right, once found authors are matched to true ones."""
    if k == 1:
        return 1 - (1 - probabilities[1]) * analysis.foreign
    table = analysis.confidence_table(k, probabilities)
    found, labels = analysis.core.regressions["confidence"].probabilities(table), analysis.labels(k)
    # If there is one author after all, only the largest author's blocks are right.
    is_main = labels == np.bincount(labels, analysis.blocks.shares).argmax()
    return np.where(is_main, found, np.minimum(found, 1 - probabilities.get(1, 0)))


def find_authors(request: Request, fewest: int, most: int) -> AuthorsAnswer:
    """Divide the document among `fewest` to `most` authors. Each needs a judged sentence."""
    if most == 1 or (fewest == 1 and _is_not_scored(request)):
        # No author changes inside a unit.
        return one_author(request, 1 if _reads_any_two_units(request.model) else most)
    analysis, k, probabilities, notes = _divide(request, fewest, most)
    labels, block = analysis.labels(k), analysis.blocks.of_sentence
    confidences = _confidences(analysis, k, probabilities)
    rivals = np.maximum(analysis.fit(k).posteriors if k > 1 else 1, 1e-12) ** (1 / _TEMPERATURE)
    return AuthorsAnswer(
        labels=labels[block],
        confidences=confidences[block],
        posteriors=with_confidences(labels, rivals, confidences)[block],
        count_probabilities=probabilities,
        kinds=tuple(analysis.kind_of(labels[block] == author) for author in range(k)),
        model=request.model.identity,
        notes=(*notes, *caveats(request)),
    )


def find_changes(request: Request) -> BreachesAnswer:
    """The borders that `find_authors` gives where the number of authors is not known."""
    document, model = request.document, request.model
    notes = language_notes(document, model)
    if _is_not_scored(request):
        note = f"{TOO_SHORT}, so no breach was looked for."
        return BreachesAnswer(changes=(), model=model.identity, notes=(note, *notes))
    analysis, k, probabilities, borderline = _divide(request, 1, MAX_AUTHORS)
    changes = []
    if k > 1:
        blocks, is_border = analysis.blocks, np.diff(analysis.labels(k)) != 0
        turns, table = np.append(0, is_border.cumsum()), analysis.breaches_table(k, probabilities)
        found = analysis.core.regressions["breaches"].probabilities(table)
        chances = np.minimum(found, 1 - probabilities[1]).tolist()
        explainer = Explainer.of(document, analysis.units)
        is_long = document.words > model.settings.section_words
        starts = list(enumerate(blocks.edges[1:-1][is_border].tolist()))
        for turn, start in reported(starts, "Explaining", request.progress if is_long else None):
            sides = turns == turn + 1, turns == turn
            after, before = (side[blocks.of_sentence] for side in sides)
            evidence = explainer.explain(analysis.contributions(*sides), after, before, "before")
            changes.append(Change(start, chances[turn], evidence))
    return BreachesAnswer(changes=changes, model=model.identity, notes=(*borderline, *notes))
