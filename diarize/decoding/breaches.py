"""Where the author changes."""

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.analysis import Analysis, analyse, context
from diarize.decoding.assembly import tile
from diarize.decoding.author_count import choose_count, count_probabilities
from diarize.decoding.authors import TOO_SHORT, is_too_short
from diarize.decoding.evidence import Explainer
from diarize.decoding.partitions import MAX_AUTHORS
from diarize.features.table import Table
from diarize.results import Breach, Breaches
from diarize.scoring.model import Model
from diarize.text.annotation import Annotator
from diarize.text.document import Document

# In prose a breach must be likelier than not; in a patchwork a near miss is worth having.
_THRESHOLDS = {"prose": 0.5, "patchwork": 0.38}
_REACHES = (60, 200, 600)


def _across(analysis: Analysis, reach: int) -> NDArray[np.float64]:
    """For each inner edge: how much less its two sides hold together than each does alone."""
    blocks, same = analysis.blocks, analysis.same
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
    blocks, profile = analysis.blocks, analysis.profile
    edges, before = blocks.edges[1:-1], blocks.words.cumsum()[:-1]
    outliers, strengths = analysis.block_outliers, np.pad(blocks.strengths, 1)
    columns = {
        "seam: here": analysis.seams[edges - 1],
        "seam: here or beside": blocks.strengths,
        "seam: previous": strengths[:-2],
        "seam: next": strengths[2:],
        "seam: expected in the text": blocks.strengths.sum(),
        "pair: the two blocks": analysis.same.diagonal(1),
        "pair: groups change": np.diff(analysis.groups) != 0,
        "pair: partitions that change": np.mean(
            [np.diff(labels) != 0 for labels in list(analysis.partitions.values())[1:6]], axis=0
        ),
        "outlier: step": np.abs(np.diff(outliers)),
        "document: several authors": analysis.several,
        "layout: paragraph break": profile.opens_paragraph[edges],
        "layout: breaks for a sentence": profile.opens_paragraph[1:].mean(),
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


def _breaches(document: Document, model: Model, analysis: Analysis) -> tuple[Breach, ...]:
    if choose_count(count_probabilities(analysis, 1, MAX_AUTHORS), model.least_several) == 1:
        return ()
    probabilities = model.scorers["breaches"].probabilities(breach_table(analysis))
    chosen = probabilities >= _THRESHOLDS[model.settings.like]
    blocks, explainer = analysis.blocks, Explainer(document, analysis)
    turns = np.append(0, chosen.cumsum())[blocks.of_sentence]
    segments = tile(document, turns, np.ones(len(turns)))
    neighbours = np.flatnonzero(np.diff(np.triu_indices(len(blocks), 1), axis=0)[0] == 1)
    breaches = []
    for turn, edge in enumerate(np.flatnonzero(chosen), 1):
        together = model.scorers["pairs"].contributions(
            analysis.pair_table.rows(neighbours[[edge]])
        )
        apart = Table(together.names, -together.values)
        evidence = explainer.explain(apart, turns == turn, turns == turn - 1, "before")
        breaches.append(Breach(segments[turn].start, float(probabilities[edge]), evidence))
    return tuple(breaches)


def locate_breaches(document: Document, model: Model, annotator: Annotator | None) -> Breaches:
    if is_too_short(document):
        note = f"{TOO_SHORT}, so no breach was looked for."
        return Breaches(breaches=(), **context(document, model, note))
    breaches = _breaches(document, model, analyse(document, model, annotator))
    return Breaches(breaches=breaches, **context(document, model))
