"""The number of authors, and the confidence in each block's author.

One HMM is fitted for each k, and a scorer weighs the fits. An HMM fitted to a single document is
far too sure of itself, so another scorer rescales its posteriors.
"""

import numpy as np
from numpy.typing import NDArray

from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.legacy.analysis import Analysis
from diarize.legacy.tables.candidates import split_summary
from diarize.pipeline.authors import with_confidences
from diarize.pipeline.partitions import expected_bcubed

_TEMPERATURE = 8
# Stored scorers read this value of the feature "count: probability of k" as "k was given".
_K_WAS_GIVEN = 2


def _describe(analysis: Analysis, k: int) -> dict[str, float]:
    fit, same, blocks = analysis.fit(k), analysis.same_author, analysis.blocks
    sets = one_hot(fit.labels) * blocks.shares
    shares = sets.sum(axis=1)
    links = sets @ same @ sets.T / np.outer(shares, shares)
    return {
        "fit: log likelihood": fit.log_likelihood,
        "fit: expected BCubed": expected_bcubed(same, blocks.shares, fit.labels),
        "fit: closest two authors": (links - np.eye(k)).max(),
        "fit: loosest author": links.diagonal().min(),
        "fit: words of the least author": shares.min() * blocks.words.sum(),
        "fit: turns for an author": (np.count_nonzero(np.diff(fit.labels)) + 1) / k,
    }


def count_table(analysis: Analysis) -> Table:
    """A row for each k from 2 up."""
    counts, blocks = np.array(list(analysis.partitions)[1:]), analysis.blocks
    rows = [_describe(analysis, k) for k in counts.tolist()]
    columns: dict[str, NDArray] = {"count: k": counts}
    for name in rows[0]:
        values = np.array([row[name] for row in rows])
        columns[name] = values
        columns[f"{name}, over one fewer"] = np.diff(values, prepend=np.nan)
        columns[f"{name}, with one more"] = np.append(values[1:], np.nan)
    bcubed = columns["fit: expected BCubed"]
    estimates = {
        "the best BCubed": counts[bcubed.argmax()],
        "the expected authors": (blocks.shares / (analysis.same_author @ blocks.shares)).sum(),
        "the expected turns": blocks.strengths.sum() + 1,
        "the root of the words": np.sqrt(blocks.words.sum()),
    }
    columns |= {f"count: k over {name}": counts / value for name, value in estimates.items()}
    columns["fit: expected BCubed, below the best"] = bcubed - bcubed.max()
    columns["document: several authors"] = np.full(len(counts), analysis.p_several)
    if analysis.has_candidates:
        columns |= split_summary(analysis.candidates, len(counts))
    return Table.of(columns, len(counts))


def count_probabilities(analysis: Analysis, fewest: int, most: int) -> dict[int, float]:
    """One author against several is the document scorer's decision; the rest is shared out."""
    if fewest == most:
        return {fewest: 1.0}
    odds = analysis.scorers["count"].probabilities(count_table(analysis)) + 1e-9
    found = np.append(1 - analysis.p_several, analysis.p_several * odds / odds.sum())
    allowed = found[fewest - 1 : most] + 1e-12
    return dict(enumerate((allowed / allowed.sum()).tolist(), fewest))


def choose_count(probabilities: dict[int, float], several_threshold: float | None) -> int:
    """The likeliest number. With `several_threshold`: 1, unless several authors are that likely."""
    if several_threshold is not None and 1 in probabilities and len(probabilities) > 1:
        if 1 - probabilities[1] < several_threshold:
            return 1
        probabilities = {k: probability for k, probability in probabilities.items() if k > 1}
    return max(probabilities, key=probabilities.__getitem__)


def undivided_notes(
    k: int, probabilities: dict[int, float], several_threshold: float | None
) -> list[str]:
    """Says why, where a text is given to one author though several are likelier."""
    if k > 1 or several_threshold is None or probabilities[1] >= 0.5:
        return []
    return [
        f"More than one author has probability {1 - probabilities[1]:.2f}, short of the "
        f"{several_threshold} needed to divide a text."
    ]


def probability_if_chosen(k: int, count_probabilities: dict[int, float]) -> float | None:
    """The probability of `k` authors, or None where no other number was allowed."""
    return count_probabilities[k] if len(count_probabilities) > 1 else None


def k_feature(k_probability: float | None) -> dict[str, float]:
    return {"count: probability of k": _K_WAS_GIVEN if k_probability is None else k_probability}


def confidence_table(analysis: Analysis, k: int, k_probability: float | None) -> Table:
    """A row for each block. `k_probability` is None where the caller gave k."""
    fit, blocks, same = analysis.fit(k), analysis.blocks, analysis.same_author
    sets, own = one_hot(fit.labels) * blocks.shares, (np.arange(len(blocks)), fit.labels)
    shares = sets.sum(axis=1)
    links = same @ sets.T / shares
    claims = same @ sets.T / (same @ blocks.shares)[:, None]
    rivals = links.copy()
    rivals[own] = 0
    outliers = analysis.block_outlier_scores
    columns = {
        "hmm: posterior": fit.posteriors[own],
        "pair: with its author": links[own],
        "pair: with the closest other author": rivals.max(axis=1),
        "pair: margin": links[own] - rivals.max(axis=1),
        "pair: share of its writer that its author holds": claims[own],
        "pair: product of both": claims[own] * links[own],
        "pair: with the text": same @ blocks.shares,
        "size: its author's share": shares[fit.labels],
        "size: its author's words": shares[fit.labels] * blocks.words.sum(),
        "size: words": blocks.words,
        "outlier: score": outliers,
        "outlier: score, were several unsure": outliers * analysis.p_several,
        "document: several authors": analysis.p_several,
        "count: k": k,
        **k_feature(k_probability),
        "count: expected BCubed below the best": analysis.expected_bcubed[k]
        - max(analysis.expected_bcubed.values()),
    }
    return Table.of(columns, len(blocks))


def label_blocks(
    analysis: Analysis, k: int, count_probabilities: dict[int, float]
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """Each block's author among `k`, the confidence in that, and its rescaled posteriors."""
    fit = analysis.fit(k)
    table = confidence_table(analysis, k, probability_if_chosen(k, count_probabilities))
    confidences = analysis.scorers["confidence"].probabilities(table)
    # The other authors share what is left in the HMM's order.
    rivals = np.maximum(fit.posteriors, 1e-12) ** (1 / _TEMPERATURE)
    return fit.labels, confidences, with_confidences(fit.labels, rivals, confidences)
