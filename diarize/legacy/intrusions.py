"""Task A: the passages that may be someone else's, and the verdict."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.legacy.analysis import Analysis, analyse
from diarize.legacy.calibration import LegacyCalibration
from diarize.legacy.evidence import StackExplainer
from diarize.legacy.model import LegacyModel, as_legacy
from diarize.models.calibration import Calibration
from diarize.pipeline.applicability import kind_notes, language_notes, seems_another_language
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.generated_evidence import generated_evidence
from diarize.pipeline.method import FlaggedRun, IntrusionsAnswer, Request
from diarize.pipeline.offsets import true_runs
from diarize.pipeline.verdict import Judgement, judge, too_short
from diarize.pipeline.windows import reported, sections_of, window
from diarize.text.document import Document

_LONG = (
    "In a text of this length the check seldom finds a single foreign passage, and its sentence "
    "scores are too low."
)


def _contributions(analysis: Analysis, here: NDArray[np.bool_]) -> Table:
    """What raised the score of the sentences `here`, in the scorer that the verdict rests on."""
    if not analysis.has_candidates:
        sentences = np.flatnonzero(here)
        rows = np.unique(np.linspace(sentences[0], sentences[-1], 4, dtype=int))
        return analysis.scorers["outliers"].contributions(analysis.outlier_table.rows(rows))
    candidates, blocks = analysis.candidates, analysis.blocks
    held = candidates.sets @ (blocks.mean(here) * blocks.words)
    best = (analysis.candidate_odds + 4 * np.log(held + 1e-3)).argmax(keepdims=True)
    return analysis.scorers["candidates"].contributions(candidates.table.rows(best))


def _candidates(section: Document, analysis: Analysis, offset: int) -> list[FlaggedRun]:
    """`offset` is the number of judged sentences before the section."""
    flagged, runs = analysis.flagged[analysis.blocks.of_sentence], []
    explainer = StackExplainer(section, analysis)
    for first, last in sorted(
        [*true_runs(flagged & analysis.by_model), *true_runs(flagged & ~analysis.by_model)]
    ):
        here = (np.arange(len(flagged)) >= first) & (np.arange(len(flagged)) < last)
        evidence = explainer.explain(_contributions(analysis, here), here, ~flagged)
        kind = analysis.kind_of(here)
        if analysis.generated and kind == "language model":
            rest = ~analysis.by_model
            evidence = (*generated_evidence(section, analysis.generated, here, rest), *evidence[:3])
        scores, words = analysis.outlier_scores[here], analysis.features.words[here]
        probability = float(np.average(scores, weights=words))
        runs.append(FlaggedRun(offset + first, offset + last, probability, evidence, kind))
    return runs


def _model_scores(document: Document, model: LegacyModel, found: list[NDArray]) -> NDArray | None:
    """`found` has the scores of the sections, unless the text is too short to have any."""
    if sum(map(len, found)) == len(document.judged) and found:
        return np.concatenate(found)
    generated = GeneratedText.of(document, model.generated)
    return generated.sentence_probabilities if generated else None


def _judge(
    request: Request,
    rate: float,
    own: Calibration | None,
    statistics: list[float],
    words: list[int],
) -> Judgement:
    """`own` is the caller's calibration. The two lists have an entry for each section."""
    document, model = request.document, as_legacy(request.model)
    if reason := too_short(document, model.settings.verdict_words):
        return Judgement(notes=(reason,))
    if own is None and seems_another_language(document):
        # The reference is no guide to such a text. `language_notes` says so.
        return Judgement()
    # The candidates' odds of an honest text fall with its length.
    by_trend = model.comparison is not None
    calibration = LegacyCalibration.of(own or model.calibration)
    return judge(statistics, words, document.language, calibration, rate, by_trend)


def find_passages(
    request: Request, false_alarm_rate: float, calibration: Calibration | None
) -> IntrusionsAnswer:
    document, model = request.document, as_legacy(request.model)
    scores = np.zeros(len(document.judged))
    candidates, p_several, statistics, words, model_scores = [], [], [], [], []
    sections = sections_of(document, model.settings)
    for start, end in reported(sections, "Checking", request.progress):
        section = window(document, start, end)
        analysis = analyse(section, model, request.annotator)
        scores[start:end] = analysis.p_several * analysis.outlier_scores
        candidates.append(_candidates(section, analysis, start))
        p_several.append(analysis.p_several)
        statistics.append(analysis.statistic)
        words.append(section.words)
        if analysis.generated:
            model_scores.append(analysis.generated.sentence_probabilities)
    judgement = _judge(request, false_alarm_rate, calibration, statistics, words)
    notes = [*judgement.notes, *language_notes(document, model), *kind_notes(document, model)]
    if len(statistics) > 1:
        notes.append(_LONG)
    return IntrusionsAnswer(
        scores=scores,
        candidates=[run for runs in candidates for run in runs],
        judgement=judgement,
        passages=[
            run._replace(probability=run.probability * p_several[index])
            for index in judgement.suspicious_sections
            for run in candidates[index]
        ],
        model_scores=_model_scores(document, model, model_scores),
        model=model.identity,
        notes=tuple(notes),
    )
