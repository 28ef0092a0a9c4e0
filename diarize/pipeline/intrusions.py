"""Task A: the passages that may be someone else's, and the verdict."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.models.calibration import LONG, Calibration
from diarize.models.settings import Settings
from diarize.pipeline.analysis import Analysis, analyse
from diarize.pipeline.applicability import kind_notes, language_notes, seems_another_language
from diarize.pipeline.evidence import Explainer, generated_evidence
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.method import FlaggedRun, IntrusionsAnswer, Request
from diarize.pipeline.offsets import true_runs
from diarize.pipeline.verdict import CHAPTERS_PASS, Judgement, judge, too_short
from diarize.pipeline.windows import reported, sections_of, window
from diarize.results import Evidence
from diarize.text.document import Document

# A block is a candidate from this probability on, or from this share of the highest.
_LIKELY, _SHARE_OF_BEST = 0.45, 0.55
# Beside a language model's passage, a block by a person must be this likely to be foreign.
_BESIDE_A_MODEL = 0.8
# The share of the rate that goes to a long text as a whole. Its sections share the rest.
_SHARE_OF_THE_WHOLE = 0.3
# With more sections, each has so little of the rate that most foreign passages would pass.
_MOST_SECTIONS = 16
_NO_POWER = (
    "Nothing stood out, but in a text of this length most foreign passages would pass unseen. "
    "Check its chapters one by one."
)


class _Section(NamedTuple):
    """What one section shows. Its arrays begin at the document's judged sentence `start`."""

    start: int
    statistic: float
    words: int
    p_several: float
    scores: NDArray[np.float64]
    runs: list[FlaggedRun]
    model_scores: NDArray[np.float64] | None


def statistic(odds: float, settings: Settings) -> float:
    """Log `odds` as a calibration holds them, from 0 to 1."""
    return float(expit(odds / settings.statistic_scale))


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
        here = own[blocks.of_sentence]
        evidence: tuple[Evidence, ...] = ()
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


def _examine(request: Request, start: int, end: int, as_whole: bool) -> _Section:
    document = window(request.document, start, end)
    analysis = analyse(replace(request, document=document))
    return _Section(
        start,
        statistic(
            analysis.divided_odds if as_whole else analysis.suspicion, request.model.settings
        ),
        document.words,
        analysis.p_several,
        analysis.p_several * analysis.foreign[analysis.blocks.of_sentence],
        _candidates(document, analysis, start),
        analysis.generated.sentence_probabilities if analysis.generated else None,
    )


def _judge_long(
    request: Request, sections: Sequence[_Section], rate: float, reference: Calibration
) -> Judgement:
    """Weighted Bonferroni tests: of each window, and of the whole text, which is the last."""
    *windows, whole = sections
    found = [(section.statistic, section.words) for section in windows]
    own = None if reference is request.model.calibration else reference
    judgement = judge_sections(request, found, rate * (1 - _SHARE_OF_THE_WHOLE), own)
    of_whole = reference.rank_whole(whole.statistic)
    if judgement.p_value is None or of_whole is None:
        return judgement
    of_whole /= _SHARE_OF_THE_WHOLE
    can_flag_whole = (reference.rank_whole(math.inf) or 1) / _SHARE_OF_THE_WHOLE <= rate
    suspicious = (*judgement.suspicious_sections, *[len(windows)] * (of_whole <= rate))
    return replace(
        judgement,
        verdict="suspicious" if suspicious else "consistent",
        p_value=min(judgement.p_value / (1 - _SHARE_OF_THE_WHOLE), of_whole, 1),
        suspicious_sections=suspicious,
        notes=tuple(
            note for note in judgement.notes if note != CHAPTERS_PASS or not can_flag_whole
        ),
    )


def _model_scores(request: Request, windows: Sequence[_Section]) -> NDArray[np.float64] | None:
    found = [section.model_scores for section in windows if section.model_scores is not None]
    if found and sum(map(len, found)) == len(request.document.judged):
        return np.concatenate(found)
    scorer, document = request.model.generated, request.document
    if scorer and not document.prose and document.language == scorer.ngrams.language:
        return np.zeros(0)
    generated = GeneratedText.of(document, scorer)
    return generated.sentence_probabilities if generated else None


def _apart(runs: Sequence[FlaggedRun]) -> list[FlaggedRun]:
    """In order, without any run that overlaps a later one of `runs`."""
    kept: list[FlaggedRun] = []
    for run in runs[::-1]:
        if all(run.last <= other.first or other.last <= run.first for other in kept):
            kept.append(run)
    return sorted(kept, key=lambda run: run.first)


def find_passages(
    request: Request, false_alarm_rate: float, calibration: Calibration | None
) -> IntrusionsAnswer:
    """A text that is too short to judge is not scored for style, so that it shows no finding.

    A long text is checked in windows, for passages, and as a whole, for chapters.
    """
    document, model = request.document, request.model
    is_short = too_short(document, model.settings.verdict_words)
    spans = [] if is_short else sections_of(document, model.settings)
    reference, steps = calibration or model.calibration, [(*span, False) for span in spans]
    if len(spans) > 1 and any(one.kind == LONG for one in reference.known):
        steps.append((0, len(document.judged), True))
    sections = [_examine(request, *step) for step in reported(steps, "Checking", request.progress)]
    if len(steps) > len(spans):
        judgement = _judge_long(request, sections, false_alarm_rate, reference)
    else:
        found = [(section.statistic, section.words) for section in sections]
        judgement = judge_sections(request, found, false_alarm_rate, calibration)
    if len(spans) > _MOST_SECTIONS and judgement.verdict == "consistent":
        judgement = Judgement(notes=(_NO_POWER, *judgement.notes))
    shown = [
        s for n, s in enumerate(sections) if n < len(spans) or n in judgement.suspicious_sections
    ]
    scores = np.zeros(len(document.judged))
    for section in shown:
        rows = slice(section.start, section.start + len(section.scores))
        scores[rows] = np.maximum(scores[rows], section.scores)
    passages = [
        run._replace(probability=run.probability * sections[index].p_several)
        for index in judgement.suspicious_sections
        for run in sections[index].runs
    ]
    notes = borderline_notes(judgement, sections[0].p_several) if len(sections) == 1 else []
    notes += [*judgement.notes, *language_notes(document, model), *kind_notes(document, model)]
    return IntrusionsAnswer(
        scores=scores,
        candidates=_apart([run for section in shown for run in section.runs]),
        judgement=judgement,
        passages=_apart(passages),
        model_scores=_model_scores(request, sections[: len(spans)]),
        model=model.identity,
        notes=tuple(notes),
    )
