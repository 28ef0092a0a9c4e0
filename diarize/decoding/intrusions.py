"""Task A: the passages that may be someone else's, and whether to believe in them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.analysis import Analysis, analyse, context, seems_another_language
from diarize.decoding.assembly import passage_spans, run_edges
from diarize.decoding.evidence import Explainer
from diarize.decoding.verdict import Judgement, judge, too_short
from diarize.decoding.windows import equal_parts, reported, window
from diarize.features.table import Table
from diarize.options import Progress
from diarize.results import IntrusionCheck, Passage
from diarize.scoring.calibration import Calibration
from diarize.scoring.model import Model
from diarize.text.annotation import Annotator
from diarize.text.document import Document

# The reference has few longer documents, so a longer text is judged section by section.
SECTION_WORDS = 10_000
_LONG = (
    "In a text of this length the check seldom finds a single foreign passage, and its sentence "
    "scores are too low."
)


def sections_of(document: Document) -> list[Document]:
    parts = equal_parts(document, SECTION_WORDS)
    return [window(document, start, end) for start, end in parts if end - start > 1]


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


def _candidates(section: Document, analysis: Analysis) -> list[Passage]:
    flagged = analysis.flagged[analysis.blocks.of_sentence]
    explainer, passages = Explainer(section, analysis), []
    for first, last in pairwise(run_edges(flagged)):
        if flagged[first]:
            here = (np.arange(len(flagged)) >= first) & (np.arange(len(flagged)) < last)
            evidence = explainer.explain(_contributions(analysis, here), here, ~flagged)
            probability = np.average(analysis.outliers[here], weights=analysis.profile.words[here])
            spans = passage_spans(section, first, last)
            passages += [Passage(*span, float(probability), evidence) for span in spans]
    return passages


def check_for_intrusions(
    document: Document,
    model: Model,
    annotator: Annotator | None,
    calibration: Calibration,
    false_alarm_rate: float,
    progress: Progress | None = None,
) -> IntrusionCheck:
    sentence_scores = np.zeros(len(document.sentences))
    candidates, several, scores, words = [], [], [], []
    for section in reported(sections_of(document), "Checking", progress):
        analysis = analyse(section, model, annotator)
        sentence_scores[list(section.judged)] = analysis.several * analysis.outliers
        candidates.append(_candidates(section, analysis))
        several.append(analysis.several)
        scores.append(analysis.oddness)
        words.append(section.words)
    if reason := too_short(document, model.settings.verdict_words):
        judgement = Judgement(notes=(reason,))
    elif calibration is model.calibration and seems_another_language(document):
        # The reference is no guide to such a text. `context` adds the note that says why.
        judgement = Judgement()
    else:
        # The candidates' odds of an honest text fall with its length.
        by_trend = model.comparison is not None
        judgement = judge(scores, words, document.language, calibration, false_alarm_rate, by_trend)
    return IntrusionCheck(
        verdict=judgement.verdict,
        p_value=judgement.p_value,
        false_alarm_rate=false_alarm_rate,
        reference=judgement.reference,
        passages=tuple(
            replace(passage, probability=passage.probability * several[index])
            for index in judgement.odd_sections
            for passage in candidates[index]
        ),
        candidates=tuple(passage for found in candidates for passage in found),
        sentences=document.sentences,
        sentence_scores=sentence_scores,
        **context(document, model, *judgement.notes, *[_LONG] * (len(scores) > 1)),
    )
