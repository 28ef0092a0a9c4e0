"""Where the author changes."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.table import Table
from diarize.legacy.analysis import Analysis, analyse
from diarize.legacy.authors import choose_count, count_probabilities
from diarize.legacy.books.answers import find_book_changes, is_book
from diarize.legacy.evidence import StackExplainer
from diarize.legacy.model import as_legacy
from diarize.pipeline.applicability import TOO_SHORT, is_too_short, language_notes
from diarize.pipeline.method import BreachesAnswer, Change, Request
from diarize.pipeline.partitions import MAX_AUTHORS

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


def breach_table(analysis: Analysis) -> Table:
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
    probabilities = model.scorers["breaches"].probabilities(breach_table(analysis))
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


def find_changes(request: Request) -> BreachesAnswer:
    document, model = request.document, as_legacy(request.model)
    if is_book(document, model):
        return find_book_changes(request)
    notes = language_notes(document, model)
    if is_too_short(document):
        note = f"{TOO_SHORT}, so no breach was looked for."
        return BreachesAnswer(changes=(), model=model.identity, notes=(note, *notes))
    return BreachesAnswer(changes=_changes(request), model=model.identity, notes=notes)
