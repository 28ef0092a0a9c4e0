"""Task A: the passages that may be someone else's, and the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.models.calibration import Calibration
from diarize.pipeline.analysis import Analysis, analyse
from diarize.pipeline.applicability import kind_notes, language_notes, seems_another_language
from diarize.pipeline.evidence import Explainer
from diarize.pipeline.generated_evidence import generated_evidence
from diarize.pipeline.method import FlaggedRun, IntrusionsAnswer, Request
from diarize.pipeline.offsets import true_runs
from diarize.pipeline.verdict import Judgement, judge, too_short
from diarize.pipeline.windows import reported, sections_of, window
from diarize.text.document import Document

# A block is a candidate from this probability on, or from this share of the highest.
_LIKELY, _SHARE_OF_BEST = 0.45, 0.55
# Beside a language model's passage, a block by a person must be this likely to be foreign.
_BESIDE_A_MODEL = 0.8


class _Section(NamedTuple):
    """What one section shows. Its arrays begin at the document's judged sentence `start`."""

    start: int
    statistic: float
    words: int
    p_several: float
    scores: NDArray[np.float64]
    runs: list[FlaggedRun]
    model_scores: NDArray[np.float64] | None


def statistic(analysis: Analysis, scale: float) -> float:
    """The verdict's test statistic, from 0 to 1. `scale` is `Settings.statistic_scale`."""
    return float(expit(analysis.several_odds / scale))


def judge_sections(
    request: Request, sections: Sequence[tuple[float, int]], rate: float, own: Calibration | None
) -> Judgement:
    """`sections` has the statistic and the words of each. `own` is the caller's calibration."""
    document, model = request.document, request.model
    if reason := too_short(document, model.settings.verdict_words):
        return Judgement(notes=(reason,))
    if own is None and seems_another_language(document):
        # The reference is no guide to such a text. `language_notes` says so.
        return Judgement()
    scores, words = zip(*sections, strict=True)
    return judge(scores, words, document.language, own or model.calibration, rate, by_trend=True)


def borderline_notes(judgement: Judgement, p_several: float) -> list[str]:
    """The note that both the check and `segment` give where they fall on different sides."""
    is_suspicious = judgement.verdict == "suspicious"
    if judgement.p_value is None or is_suspicious == (p_several > 0.5):
        return []
    return [
        f"This case is borderline. The check calls the text {judgement.verdict} (p-value "
        f"{judgement.p_value:.2g}), while {'one author is' if is_suspicious else 'several are'} "
        f"likelier (more than one author has probability {p_several:.2f})."
    ]


def _flagged(analysis: Analysis) -> NDArray[np.bool_]:
    """The blocks likeliest to intrude: one or more. A person's are under half the text."""
    scores, is_generated = analysis.foreign, analysis.generated_blocks
    if is_generated.any():
        return is_generated | (scores >= _BESIDE_A_MODEL)
    order = np.argsort(-scores, kind="stable")
    wanted = scores[order] >= min(_LIKELY, _SHARE_OF_BEST * scores.max())
    wanted[1:] &= analysis.blocks.shares[order].cumsum()[1:] < 0.5
    return wanted[order.argsort()]


def _candidates(document: Document, analysis: Analysis, offset: int) -> list[FlaggedRun]:
    """`offset` is the number of judged sentences before `document`, which is a section."""
    blocks, flagged, is_generated = analysis.blocks, _flagged(analysis), analysis.generated_blocks
    explainer, rest, runs = Explainer.of(document, analysis.units), ~flagged, []
    for low, high in sorted([*true_runs(is_generated), *true_runs(flagged & ~is_generated)]):
        own = (np.arange(len(blocks)) >= low) & (np.arange(len(blocks)) < high)
        here, evidence = own[blocks.of_sentence], ()
        if rest.any():
            contributions = analysis.contributions(own, rest)
            evidence = explainer.explain(contributions, here, rest[blocks.of_sentence])
        kind = analysis.kind_of(here)
        if analysis.generated and kind == "language model":
            by_wording = generated_evidence(
                document, analysis.generated, here, ~analysis.is_generated
            )
            evidence = (*by_wording, *evidence[:3])
        probability = float(np.average(analysis.foreign[own], weights=blocks.words[own]))
        first, last = (offset + blocks.edges[[low, high]]).tolist()
        runs.append(FlaggedRun(first, last, probability, evidence, kind))
    return runs


def _examine(request: Request, start: int, end: int) -> _Section:
    document = window(request.document, start, end)
    analysis = analyse(replace(request, document=document))
    return _Section(
        start,
        statistic(analysis, request.model.settings.statistic_scale),
        document.words,
        analysis.p_several,
        analysis.p_several * analysis.foreign[analysis.blocks.of_sentence],
        _candidates(document, analysis, start),
        analysis.generated.sentence_probabilities if analysis.generated else None,
    )


def find_passages(
    request: Request, false_alarm_rate: float, calibration: Calibration | None
) -> IntrusionsAnswer:
    """A text that is too short to judge is not scored, so that it shows no finding."""
    document, model = request.document, request.model
    is_short = too_short(document, model.settings.verdict_words)
    spans = [] if is_short else sections_of(document, model.settings.section_words)
    sections = [_examine(request, *span) for span in reported(spans, "Checking", request.progress)]
    found = [(section.statistic, section.words) for section in sections]
    judgement = judge_sections(request, found, false_alarm_rate, calibration)
    scores, model_scores = np.zeros((2, len(document.judged)))
    for section in sections:
        rows = slice(section.start, section.start + len(section.scores))
        scores[rows] = section.scores
        model_scores[rows] = np.nan if section.model_scores is None else section.model_scores
    notes = borderline_notes(judgement, sections[0].p_several) if len(sections) == 1 else []
    notes += [*judgement.notes, *language_notes(document, model), *kind_notes(document, model)]
    return IntrusionsAnswer(
        scores=scores,
        candidates=[run for section in sections for run in section.runs],
        judgement=judgement,
        passages=[
            run._replace(probability=run.probability * sections[index].p_several)
            for index in judgement.suspicious_sections
            for run in sections[index].runs
        ],
        model_scores=None if is_short or np.isnan(model_scores).any() else model_scores,
        model=model.identity,
        notes=tuple(notes),
    )
