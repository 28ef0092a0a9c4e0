"""The three calls, and the verdict's statistic, for a model that holds the stack of scorers."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.legacy.analysis import Analysis, analyse, extract_features, score
from diarize.legacy.authors import (
    choose_count,
    count_probabilities,
    label_blocks,
    undivided_notes,
)
from diarize.legacy.books.answers import find_book_authors, find_book_changes, is_book
from diarize.legacy.calibration import LegacyCalibration
from diarize.legacy.evidence import StackExplainer
from diarize.legacy.model import LegacyModel, as_legacy
from diarize.models.calibration import Calibration
from diarize.pipeline.applicability import (
    TOO_SHORT,
    is_too_short,
    kind_notes,
    language_notes,
    seems_another_language,
)
from diarize.pipeline.authors import caveats, one_author
from diarize.pipeline.evidence import generated_evidence
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.method import (
    AuthorsAnswer,
    BreachesAnswer,
    Change,
    FlaggedRun,
    IntrusionsAnswer,
    Request,
)
from diarize.pipeline.offsets import true_runs
from diarize.pipeline.partitions import MAX_AUTHORS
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
        [*true_runs(flagged & analysis.is_generated), *true_runs(flagged & ~analysis.is_generated)]
    ):
        here = (np.arange(len(flagged)) >= first) & (np.arange(len(flagged)) < last)
        evidence = explainer.explain(_contributions(analysis, here), here, ~flagged)
        kind = analysis.kind_of(here)
        if analysis.generated and kind == "language model":
            rest = ~analysis.is_generated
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


def _find_passages(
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


_REACHES = (60, 200, 600)


def _across(analysis: Analysis, reach: int) -> NDArray[np.float64]:
    """For each inner edge: how much less its two sides hold together than each does alone."""
    blocks, same = analysis.blocks, analysis.same_author
    before = np.append(0, blocks.words.cumsum())
    edges = before[1:-1, None]
    left = np.diff(np.exp(np.minimum(before - edges, 0) / reach))
    right = -np.diff(np.exp(np.minimum(edges - before, 0) / reach))
    left, right = (side / side.sum(axis=1, keepdims=True) for side in (left, right))
    across, *within = (
        ((a @ same) * b).sum(axis=1) for a, b in [(left, right), (left, left), (right, right)]
    )
    return np.stack([across, sum(within) / 2 - across])


def _breach_table(analysis: Analysis) -> Table:
    """A row for each inner edge of the blocks."""
    blocks, features = analysis.blocks, analysis.features
    edges, before = blocks.edges[1:-1], blocks.words.cumsum()[:-1]
    outliers, strengths = analysis.block_outlier_scores, np.pad(blocks.strengths, 1)
    columns = {
        "seam: here": analysis.seams[edges - 1],
        "seam: here or beside": blocks.strengths,
        "seam: previous": strengths[:-2],
        "seam: next": strengths[2:],
        "seam: expected in the text": blocks.strengths.sum(),
        "pair: the two blocks": analysis.same_author.diagonal(1),
        "pair: groups change": np.diff(analysis.best_partition) != 0,
        "pair: partitions that change": np.mean(
            [np.diff(labels) != 0 for labels in list(analysis.partitions.values())[1:6]], axis=0
        ),
        "outlier: step": np.abs(np.diff(outliers)),
        "document: several authors": analysis.p_several,
        "layout: paragraph break": features.opens_paragraph[edges],
        "layout: breaks for a sentence": features.opens_paragraph[1:].mean(),
        "position: words before": before,
        "position: words after": blocks.words.sum() - before,
        "size: block before": blocks.words[:-1],
        "size: block after": blocks.words[1:],
    }
    for reach in _REACHES:
        across, contrast = _across(analysis, reach)
        padded = np.pad(contrast, 1)
        columns[f"pair: across, {reach} words"] = across
        columns[f"pair: contrast, {reach} words"] = contrast
        columns[f"pair: peak, {reach} words"] = contrast - np.maximum(padded[:-2], padded[2:])
    return Table.of(columns, len(edges))


def _changes(request: Request) -> list[Change]:
    document, model = request.document, as_legacy(request.model)
    analysis = analyse(document, model, request.annotator)
    counts = count_probabilities(analysis, 1, MAX_AUTHORS)
    if choose_count(counts, model.settings.several_threshold) == 1:
        return []
    probabilities = model.scorers["breaches"].probabilities(_breach_table(analysis))
    chosen = probabilities >= model.settings.breach_threshold
    blocks, explainer = analysis.blocks, StackExplainer(document, analysis)
    turns = np.append(0, chosen.cumsum())[blocks.of_sentence]
    neighbours = np.flatnonzero(np.diff(np.triu_indices(len(blocks), 1), axis=0)[0] == 1)
    changes = []
    for turn, edge in enumerate(np.flatnonzero(chosen), 1):
        pair = analysis.pair_table.rows(neighbours[[edge]])
        evidence = explainer.explain_change(pair, turns == turn, turns == turn - 1)
        changes.append(Change(int(blocks.edges[edge + 1]), float(probabilities[edge]), evidence))
    return changes


def _find_changes(request: Request) -> BreachesAnswer:
    document, model = request.document, as_legacy(request.model)
    if is_book(document, model):
        return find_book_changes(request)
    notes = language_notes(document, model)
    if is_too_short(document):
        note = f"{TOO_SHORT}, so no breach was looked for."
        return BreachesAnswer(changes=(), model=model.identity, notes=(note, *notes))
    return BreachesAnswer(changes=_changes(request), model=model.identity, notes=notes)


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
        return _find_passages(request, false_alarm_rate, calibration)

    def breaches(self, request: Request) -> BreachesAnswer:
        return _find_changes(request)

    def statistic(self, request: Request) -> float:
        return analyse(request.document, as_legacy(request.model), request.annotator).statistic
