"""The network's features of a forum thread: for each gap between lines, and for any change."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.features.comparison import ODDS
from diarize.features.matrices import members_between
from diarize.features.table import Table
from diarize.network.encoding import Encoded
from diarize.network.layers import sentence_links
from diarize.network.model import Network
from diarize.text.normalise import normalise
from diarize.text.sentences import split_sentences

# Forum models read all text as English.
_LANGUAGE = "en"
# The lines on each side of a gap that are compared as one span.
_NEAR = 3
# The most cuts that are tried, and the least share of the words on each side of a cut.
_MOST_CUTS, _LEAST_SHARE = 80, 0.15


def _sentences(line: str) -> list[str]:
    text = " ".join(normalise(line).text.split())
    return [text[start:end] for start, end in split_sentences(text, _LANGUAGE)] or ["."]


def _comparisons(lines: Encoded) -> tuple[NDArray, NDArray, NDArray]:
    """For each gap: the measures of its two lines, those of its near sides, and log odds.

    The log odds are of those two pairs, of the whole sides, and of each line against all others.
    """
    size, network = len(lines), lines.network
    gaps, alone = np.arange(size - 1), np.eye(size, dtype=bool)
    # Gaps by lines: 0 for the line before the gap, 1 for the one after it.
    places = np.arange(size) - gaps[:, None]
    before = [(places <= 0) & (places > -_NEAR), places <= 0]
    after = [(places > 0) & (places <= _NEAR), places > 0]
    sets = np.concatenate([alone, *before, ~alone, *after])
    sides = np.arange(len(sets) // 2)
    first, second = np.append(gaps, sides), np.append(gaps + 1, sides + len(sides))
    table, edges = lines.pair_measures(sets, first, second), np.cumsum([size - 1, size, size - 1])
    neighbours, _, near, _ = np.split(table.select(network.measures["pair"]), edges)
    of_neighbours, of_lines, *of_sides = np.split(network.log_odds(table), edges)
    return neighbours, near, np.hstack([of_neighbours, *of_sides, of_lines[1:] + of_lines[:-1]])


def _links(network: Network, closing: NDArray, opening: NDArray) -> NDArray:
    """From the vectors of each line's last and first sentence: how well the lines follow on."""
    _, leads, closes = sentence_links(np, network.weights, closing)
    follows, _, opens = sentence_links(np, network.weights, opening)
    usual = leads[:-1] @ follows.mean(axis=0) + follows[1:] @ leads.mean(axis=0)
    link = (leads[:-1] * follows[1:]).sum(axis=1)
    return np.column_stack([link, usual, opens[1:, 0], closes[:-1, 1]])


def gap_inputs(network: Network, thread: Sequence[str]) -> NDArray[np.float32]:
    """Gaps by the inputs of a `LineHead`, for two or more cleaned lines.

    A stored head takes these by position, so a new input needs a new kind of head.
    """
    split = [_sentences(line) for line in thread]
    sentences = network.encode(network.tokenised([*chain(*split)], _LANGUAGE), _LANGUAGE)
    edges = np.cumsum([0, *map(len, split)])
    lines = sentences.merged(members_between(edges))
    closing, opening = sentences.vectors[edges[1:] - 1], sentences.vectors[edges[:-1]]
    neighbours, near, odds = _comparisons(lines)
    styles = lines.styles()
    styles /= np.linalg.norm(styles, axis=2, keepdims=True)
    cosines = (styles[1:] * styles[:-1]).sum(axis=2)
    summary = np.hstack([odds, cosines, _links(network, closing, opening)])
    padded = np.pad(summary, ((1, 1), (0, 0)))
    rates = np.sqrt(lines.vectors / np.maximum(lines.tokens, 1)[:, None] + 0.01)
    centred, lengths = rates - rates.mean(axis=0), np.log1p(lines.words)
    before = np.arange(1, len(lines))
    own = [
        *(np.sqrt(vectors + 0.1) for vectors in (closing[:-1], opening[1:])),
        centred[1:] * centred[:-1],
        *(summary, padded[:-2], padded[2:], neighbours, near),
        *(np.log(before), np.log(before[::-1]), lengths[:-1], lengths[1:]),
    ]
    means = [values.mean(axis=0) for values in (rates, summary, neighbours, lengths)]
    whole = np.hstack([*means, np.log(len(before))])
    return np.column_stack([*own, np.tile(whole, (len(before), 1))]).astype(np.float32)


class Cuts(NamedTuple):
    """How far the two sides of a text differ where it is cut between sentences.

    Attributes:
        table: One row, with the inputs of the regression for any change.
        best: The offset of the cut whose sides differ most.
    """

    table: Table
    best: int


def cuts_of(network: Network, text: str) -> Cuts | None:
    """Try the cuts of `text`, whatever its lines. Return None for under three sentences."""
    copy = normalise(text)
    spans = list(split_sentences(copy.text, _LANGUAGE))
    if len(spans) < _NEAR:
        return None
    units = network.tokenised([" ".join(copy.text[a:b].split()) for a, b in spans], _LANGUAGE)
    edges = np.linspace(0, len(spans), min(len(spans), _MOST_CUTS + 1) + 1).round().astype(int)
    parts = network.encode(units, _LANGUAGE).merged(members_between(edges))
    _, near, whole, _ = np.split(_comparisons(parts)[2], 4, axis=1)
    before = parts.words.cumsum()
    smaller = np.minimum(before, before[-1] - before)[:-1]
    cuts = np.flatnonzero(smaller >= min(_LEAST_SHARE * before[-1], smaller.max()))
    measures = {
        "near sides, highest": near.max(axis=0),
        "whole sides, highest": whole[cuts].max(axis=0),
        "whole sides, mean": whole[cuts].mean(axis=0),
    }
    columns = {
        f"{odds}, {name}": value
        for name, values in measures.items()
        for odds, value in zip(ODDS, values, strict=True)
    }
    best = edges[cuts[whole[cuts, 0].argmax()] + 1]
    return Cuts(Table.of(columns, 1), copy.to_original(*spans[best]).start)
