"""A language model's writing: a whole essay against its class, or a passage against its essay.

Polished writers score high too, so no verdict rests on a score by itself.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from diarize.classes.essays import Essay, ModelLike, WholeClass
from diarize.classes.reference import HonestClasses, for_class_size
from diarize.classes.tests.base import ClassTest, Measurement, NotRun, in_passages, whole_text
from diarize.languages import language_name
from diarize.report.wording import count, percent
from diarize.results import Evidence, IntrusionCheck
from diarize.spans import Span

LEAST_ESSAYS = 10
_LEAST_CHARACTERS = 600
# The essay at this quantile is a person's even if a quarter of the class, or half, used a model.
_BASELINE = 0.3
# In log odds. Leaving two essays unlinked accuses nobody, so it needs no more with any scorer.
_LEAST_SCORE_UNLINKED = -2.0
# Of the honest essays with an odd passage, fewer than this share have it called a model's.
_SHARE_CALLED_A_MODELS = 0.2
# Of the test's false alarms, the rest is left for passages.
_PART_FOR_WHOLE_ESSAYS = 0.6
# A higher floor would flatten the scores of people, and so hide how much honest essays vary.
_CLIP = 1e-6, 0.99
# From this share of a class on, a model's manner is no longer unlike the rest of it.
_WIDESPREAD = 0.25
_STANDS_OUT = 0.01  # a p-value


def essay_score(check: IntrusionCheck, without: Sequence[Span] = ()) -> float:
    """The mean log odds of the judged sentences, by length. NaN where there are too few."""
    lengths = np.array([end - start for start, end in check.sentences]) * (check.model_scores > 0)
    for start, end in without:
        lengths[[start < own.end and own.start < end for own in check.sentences]] = 0
    if lengths.sum() < _LEAST_CHARACTERS:
        return np.nan
    scores = check.model_scores.clip(*_CLIP)
    return float(np.average(np.log(scores / (1 - scores)), weights=lengths))


def statistic_name(essays: int) -> str:
    """In a small class the baseline varies more."""
    return for_class_size("language model", essays)


def statistics(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far each essay's score lies above the class's baseline."""
    return scores - np.nanquantile(scores, _BASELINE)


def _scores(essays: Sequence[Essay]) -> NDArray[np.float64]:
    return np.array([essay_score(essay.check) for essay in essays])


def _model_like(scores: NDArray[np.float64], reference: HonestClasses, least: float) -> set[int]:
    """The essays over `least` that stand out from their class, or are likelier a model's anyway."""
    is_like = scores > 0
    if (scored := int(np.isfinite(scores).sum())) >= LEAST_ESSAYS:
        name, contrasts = statistic_name(scored), np.nan_to_num(statistics(scores))
        is_like |= np.array([reference.p_value(name, own) for own in contrasts]) <= _STANDS_OUT
    return set(np.flatnonzero(is_like & (scores > least)).tolist())


def _widespread(scores: NDArray[np.float64], reference: HonestClasses) -> set[int]:
    """The essays that read like a model's, if they are much of the class."""
    found = _model_like(scores, reference, reference.least_model_score)
    scored = np.isfinite(scores).sum()
    return found if scored >= LEAST_ESSAYS and len(found) >= _WIDESPREAD * scored else set()


def model_like(essays: Sequence[Essay], reference: HonestClasses) -> ModelLike:
    """The essays whose manner would mislead the other tests."""
    scores = _scores(essays)
    unlinked = _model_like(scores, reference, _LEAST_SCORE_UNLINKED)
    return ModelLike(_widespread(scores, reference), unlinked)


def class_summary(whole: WholeClass) -> list[str]:
    """A note for the class's summary, if much of the class reads like a model."""
    scores = _scores(whole.essays)
    if not (found := _widespread(scores, whole.reference)):
        return []
    many = f"{len(found):,} of {np.isfinite(scores).sum():,} essays"
    return [
        f"Much of the class reads like a language model: {many}. Permitted tools or practised "
        "writers can cause that too. Only an essay that stands out from the least model-like "
        "part of the class is flagged for it."
    ]


def _passage(essay: Essay) -> Measurement | None:
    excerpts = [own for own in essay.excerpts if own.author_kind == "language model"]
    if not excerpts or essay.check.p_value is None:
        return None
    words = count(sum(excerpt.words or 0 for excerpt in excerpts), "word")
    places = ", ".join(excerpt.place for excerpt in excerpts)
    found = Measurement(
        round(essay.check.p_value * _SHARE_CALLED_A_MODELS, 8),
        f"{words} read like a language model's, unlike the rest ({places}).",
        author_kind="language model",
    )
    reasons = [tuple(e for e in own.evidence if e.kind == "language model") for own in excerpts]
    return in_passages(
        found, [replace(own, evidence=kept) for own, kept in zip(excerpts, reasons, strict=True)]
    )


def _whole(essay: Essay, p_value: float, score: float, median: float, summary: str) -> Measurement:
    here, usual = (1 / (1 + math.exp(-own)) for own in (score, median))
    description = (
        f"its sentences score {percent(here)} for a language model's manner, against "
        f"{percent(usual)} in the middle essay of this class"
    )
    return Measurement(
        min(round(p_value / _PART_FOR_WHOLE_ESSAYS, 8), 1.0),
        summary,
        whole_text(essay.check),
        evidence=(Evidence("language model", "essay score", here, usual, description),),
        is_whole=True,
        author_kind="language model",
    )


def _passage_or_whole(essay: Essay, as_whole: Measurement, least_score: float) -> Measurement:
    """A long passage raises the essay's score, but must not put the student's part in doubt."""
    if (passage := _passage(essay)) is None:
        return as_whole
    is_rest_a_models = essay_score(essay.check, passage.spans) > least_score
    chosen = as_whole if is_rest_a_models and as_whole.p_value < passage.p_value else passage
    return replace(chosen, p_value=min(passage.p_value, as_whole.p_value))


def _run(whole: WholeClass) -> list[Measurement | NotRun]:
    scores = _scores(whole.essays)
    scored = int(np.isfinite(scores).sum())
    found: list[Measurement | NotRun] = []
    contrasts, median = (statistics(scores), np.nanmedian(scores)) if scored else (scores, 0.0)
    is_widespread, least = _widespread(scores, whole.reference), whole.reference.least_model_score
    beside = "as much of the class does" if is_widespread else "unlike the rest of the class"
    summary = f"Reads like a language model's, {beside}."
    for essay, score, contrast in zip(whole.essays, scores, contrasts, strict=True):
        if np.isnan(essay.check.model_scores).any():
            language = language_name(essay.check.language)
            found.append(NotRun(f"It is not measured for this language ({language})."))
        elif np.isnan(score):
            found.append(NotRun("The text is too short to judge."))
        elif scored < LEAST_ESSAYS:
            found.append(NotRun(f"It needs {LEAST_ESSAYS} essays to contrast, and has {scored}."))
        else:
            p_value = whole.reference.p_value(statistic_name(scored), contrast)
            as_whole = _whole(essay, p_value if score > least else 1, score, median, summary)
            found.append(_passage_or_whole(essay, as_whole, least))
    return found


TEST = ClassTest(
    "language model",
    "Does a passage, or the whole essay, read more like a language model's than its surroundings?",
    (
        "Ask which tools the student used. A grammar checker, a translator or permitted help can "
        "leave this manner, and so can a writer who is far more practised than the class.",
    ),
    _run,
    weight=0.07,
    limits="A grammar checker, a translator, permitted help or much practice in writing can each "
    "leave this manner.",
)
