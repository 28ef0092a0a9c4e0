"""Task A: the passages that may be someone else's, and the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.models.calibration import LONG, WINDOW, Calibration
from diarize.models.settings import Settings
from diarize.pipeline.analysis import Analysis, analyse
from diarize.pipeline.applicability import kind_notes, language_notes, seems_another_language
from diarize.pipeline.evidence import Explainer, generated_evidence
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.interruptions import ANALYSES
from diarize.pipeline.method import FlaggedRun, IntrusionsAnswer, Request
from diarize.pipeline.offsets import true_runs
from diarize.pipeline.verdict import Judgement, judge, too_short
from diarize.pipeline.windows import reported, sections_of, window, with_margins
from diarize.results import Evidence
from diarize.text.document import Document

# A block is a candidate from this probability on, or from this share of the highest.
_LIKELY, _SHARE_OF_BEST = 0.45, 0.55
# Beside a language model's passage, a block by a person must be this likely to be foreign.
_BESIDE_A_MODEL = 0.8
_NO_POWER = (
    "Nothing stood out, but in a text of this length most foreign passages would pass unseen. "
    "Check its chapters one by one."
)


class _Part(NamedTuple):
    """What a window or the whole text shows. Its arrays begin at judged sentence `start`."""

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
    request: Request,
    sections: Sequence[tuple[float, int]],
    rate: float,
    own: Calibration | None,
    share: float = 1,
) -> Judgement:
    """`sections` has the statistic and the words of each. `own` replaces the model's reference.

    The sections get this `share` of the `rate`.
    """
    document, model = request.document, request.model
    if reason := too_short(document, model.settings.verdict_words):
        return Judgement(notes=(reason,))
    if own is None and seems_another_language(document):
        # The reference is no guide to such a text. `language_notes` says so.
        return Judgement()
    scores, words = zip(*sections, strict=True)
    reference = own or model.calibration
    return judge(scores, words, document.language, reference, rate, by_trend=True, share=share)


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
    """`offset` is the number of judged sentences before `document`, which may be a window."""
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


def _examine(request: Request, start: int, end: int, kind: str) -> _Part:
    """Score the judged sentences from `start` up to `end` as the reference's `kind` was scored."""
    document = window(request.document, start, end)
    analysis = analyse(replace(request, document=document), ANALYSES[kind])
    return _Part(
        start,
        statistic(analysis.verdict_odds, request.model.settings),
        document.words,
        analysis.p_several,
        analysis.p_several * analysis.foreign[analysis.blocks.of_sentence],
        _candidates(document, analysis, start),
        analysis.generated.sentence_probabilities if analysis.generated else None,
    )


def _judge_long(
    request: Request, parts: Sequence[_Part], rate: float, reference: Calibration
) -> Judgement:
    """Weighted Bonferroni tests: of each window, and of the whole text, which is the last."""
    *windows, whole = parts
    if seems_another_language(request.document):
        return Judgement()
    assert reference.of_windows is not None
    assert request.model.core is not None
    found = [(part.statistic, part.words) for part in windows]
    share = request.model.core.search.share_of_whole
    judgement = judge_sections(request, found, rate, reference.of_windows, 1 - share)
    if judgement.p_value is None or (of_whole := reference.rank_whole(whole.statistic)) is None:
        return judgement
    of_whole /= share
    suspicious = (*judgement.suspicious_sections, *[len(windows)] * (of_whole <= rate))
    return replace(
        judgement,
        verdict="suspicious" if suspicious else "consistent",
        p_value=min(judgement.p_value, of_whole),
        suspicious_sections=suspicious,
    )


def _model_scores(request: Request, windows: Sequence[_Part]) -> NDArray[np.float64] | None:
    """Where windows overlap, a sentence has the higher of its probabilities."""
    scorer, document = request.model.generated, request.document
    if not scorer or document.language != scorer.ngrams.language:
        return None
    if windows:
        return _highest(len(document.judged), [(w.start, w.model_scores) for w in windows])
    generated = GeneratedText.of(document, scorer)
    return generated.sentence_probabilities if generated else np.zeros(0)


def _highest(size: int, parts: Sequence[tuple[int, Any]]) -> NDArray[np.float64]:
    """For each of `size` sentences, its highest score in `parts`: their starts and scores."""
    found = np.zeros(size)
    for start, scores in parts:
        rows = slice(start, start + len(scores))
        found[rows] = np.maximum(found[rows], scores)
    return found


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
    """Score the request's document for intrusions, and give the verdict at `false_alarm_rate`.

    A text that is too short to judge is not scored for style, so that it shows no finding. A long
    text is checked in windows, for passages, and as a whole, for chapters.
    """
    document, model = request.document, request.model
    assert model.core is not None
    is_short = too_short(document, model.settings.verdict_words)
    spans = [] if is_short else sections_of(document, model.settings)
    reference = calibration or model.calibration
    if is_long := len(spans) > 1 and reference.of_windows is not None:
        steps = [(*span, WINDOW) for span in with_margins(document, spans)]
        steps.append((0, len(document.judged), LONG))
    else:
        steps = [(*span, "honest") for span in spans]
    parts = [_examine(request, *step) for step in reported(steps, "Checking", request.progress)]
    if is_long:
        judgement = _judge_long(request, parts, false_alarm_rate, reference)
    else:
        found = [(part.statistic, part.words) for part in parts]
        judgement = judge_sections(request, found, false_alarm_rate, calibration)
    if len(spans) > model.core.search.most_windows and judgement.verdict == "consistent":
        judgement = Judgement(notes=(_NO_POWER,))
    flagged = judgement.suspicious_sections
    shown = [part for n, part in enumerate(parts) if n < len(spans) or n in flagged]
    passages = [
        run._replace(probability=run.probability * parts[index].p_several)
        for index in flagged
        for run in parts[index].runs
    ]
    notes = borderline_notes(judgement, parts[0].p_several) if len(parts) == 1 else []
    notes += [*judgement.notes, *language_notes(document, model), *kind_notes(document, model)]
    return IntrusionsAnswer(
        scores=_highest(len(document.judged), [(part.start, part.scores) for part in shown]),
        candidates=_apart([run for part in shown for run in part.runs]),
        judgement=judgement,
        passages=_apart(passages),
        model_scores=_model_scores(request, parts[: len(spans)]),
        model=model.identity,
        notes=tuple(notes),
    )
