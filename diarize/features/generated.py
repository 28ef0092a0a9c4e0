"""Features of text by language models: a sentence's n-grams, and its odds against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from diarize.features.items import Items, Units, buckets, item_hash
from diarize.features.table import Table

BITS = 19
# Marks that are left out, since they show how a text was pasted or typed, and not who worded it.
_LAYOUT_MARKS = np.array([item_hash(mark) for mark in "\"'*#_`[]•"], np.uint64)
_NUMBER = np.uint64(item_hash("0"))
# A sentence's log odds are clipped to this, so that one outlier cannot outweigh its neighbours.
_MAX_ODDS = 7.0
_USUAL_TOKENS, _MAX_TOKENS = 25, 45
# A passage, and the text that it is contrasted with, each need this many tokens.
_LEAST_TOKENS = 45
_THRESHOLDS = (-1.5, -0.5, 0.5, 1.5, 2.5)
# The cost, in log odds, of a change of kind: at a paragraph break, inside a paragraph, and
# anywhere in a text without paragraphs.
_AT_BREAK, _IN_PARAGRAPH, _WITHOUT_PARAGRAPHS = 2.5, 6.0, 4.0
_WINDOW = np.array([1.0, 2, 3, 2, 1])
# The variance of the log odds of one writer's sentences.
_SENTENCE_VARIANCE = 4.0


def word_buckets(words: list[str]) -> NDArray[np.int64]:
    """The column of each lower-case word."""
    return buckets(np.array(list(map(item_hash, words)), np.uint64), "words", BITS)


def hashed_rows(views: dict[str, Items], lengths: NDArray) -> sparse.csr_array:
    """Sentences by the hash buckets of the `views`, divided by the root of their `lengths`."""
    rows = np.concatenate([view.units for view in views.values()])
    columns = np.concatenate([buckets(view.hashes, name, BITS) for name, view in views.items()])
    order = np.argsort(rows, kind="stable")
    starts = np.append(0, np.bincount(rows, minlength=len(lengths)).cumsum())
    values = (lengths**-0.5).astype(np.float32)[rows[order]]
    cells = values, columns[order].astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array(cells, shape=(len(lengths), 1 << BITS))


@dataclass(frozen=True, eq=False)
class Ngrams:
    """The hashed n-grams of some sentences."""

    units: Units

    @cached_property
    def _kept(self) -> NDArray[np.bool_]:
        tokens = self.units.tokens
        repeats_mark = self.units.is_mark & np.append(False, np.diff(tokens["lower"]) == 0)
        return ~repeats_mark & ~np.isin(tokens["lower"], _LAYOUT_MARKS)

    @cached_property
    def _words(self) -> Items:
        tokens = self.units.tokens
        hashes = np.where(tokens["number"], _NUMBER, tokens["lower"])
        return Items(self.units.token_units, hashes).where(self._kept)

    @cached_property
    def tokens(self) -> NDArray[np.float64]:
        """The number of tokens that are kept in each sentence."""
        return np.bincount(self._words.units, minlength=len(self.units)).astype(np.float64)

    @cached_property
    def wording(self) -> sparse.csr_array:
        """Sentences by hash buckets, as `hashed_rows` gives them."""
        frames, shapes = (self.units.field(name).where(self._kept) for name in ("frame", "shape"))
        views = {
            "words": self._words,
            "word pairs": self._words.ngrams(2),
            "phrasing triples": frames.ngrams(3),
            "grammar triples": shapes.ngrams(3),
        }
        return hashed_rows(views, self.tokens)


@dataclass(frozen=True, eq=False)
class SentenceOdds:
    """For each sentence on its own, the log odds that a language model wrote it."""

    chat: NDArray[np.float64]
    tokens: NDArray[np.float64]
    opens_paragraph: NDArray[np.bool_]

    def rows(self, which: NDArray[np.bool_] | slice) -> "SentenceOdds":
        """Return the sentences `which` as a text of their own."""
        return SentenceOdds(self.chat[which], self.tokens[which], self.opens_paragraph[which])

    @cached_property
    def clipped(self) -> NDArray[np.float64]:
        """`chat`, clipped to ±_MAX_ODDS."""
        return self.chat.clip(-_MAX_ODDS, _MAX_ODDS)

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """Each sentence's weight in a mean, which grows with its length."""
        return np.sqrt(np.minimum(self.tokens, _MAX_TOKENS) / _USUAL_TOKENS)

    @cached_property
    def change_costs(self) -> NDArray[np.float64]:
        """The cost of a change between a person and a language model at each gap."""
        breaks = self.opens_paragraph[1:]
        if np.count_nonzero(breaks) < 2:
            return np.where(breaks, _AT_BREAK, _WITHOUT_PARAGRAPHS)
        return np.where(breaks, _AT_BREAK, _IN_PARAGRAPH)

    def mean(self, sentences: NDArray[np.bool_]) -> float:
        """The weighted mean of the clipped log odds of `sentences`."""
        weights = self.weights * sentences
        return float(weights @ self.clipped / weights.sum())

    @cached_property
    def paragraph_means(self) -> NDArray[np.float64]:
        """For each sentence, the mean of its paragraph."""
        numbers = self.opens_paragraph.cumsum() - self.opens_paragraph[0]
        sums = np.bincount(numbers, self.clipped * self.weights)
        return (sums / np.bincount(numbers, self.weights))[numbers]

    def has_two_sides(self, sentences: NDArray[np.bool_]) -> bool:
        """Whether both `sentences` and the rest are long enough to be contrasted."""
        return bool(min(self.tokens @ sentences, self.tokens @ ~sentences) >= _LEAST_TOKENS)

    def above(self, threshold: float, costs: NDArray) -> NDArray[np.bool_]:
        """The runs that score above `threshold`, by Viterbi. A change at a gap has its cost."""
        gains, limits = (self.weights * (self.clipped - threshold)).tolist(), costs.tolist()
        lead = gains[0]
        leads = [lead]
        for gain, cost in zip(gains[1:], limits, strict=True):
            lead = gain + (cost if lead > cost else -cost if lead < -cost else lead)
            leads.append(lead)
        if max(leads) <= 0:
            return np.zeros(len(leads), dtype=bool)
        states = [leads[-1] > 0]
        for lead, cost in zip(leads[-2::-1], limits[::-1], strict=True):
            states.append(lead > 0 if abs(lead) > cost else states[-1])
        return np.array(states[::-1])


def candidate_sets(odds: SentenceOdds) -> list[NDArray[np.bool_]]:
    """Sets of sentences that may be a language model's. Most texts by people have none."""
    found = (odds.above(threshold, odds.change_costs) for threshold in _THRESHOLDS)
    return list({own.tobytes(): own for own in found if odds.has_two_sides(own)}.values())


def _set_row(odds: SentenceOdds, inside: NDArray[np.bool_]) -> dict[str, float]:
    values, weights, changes = odds.clipped, odds.weights, inside[1:] != inside[:-1]
    here, elsewhere = odds.mean(inside), odds.mean(~inside)
    sizes = weights @ inside, weights @ ~inside
    runs = (np.count_nonzero(changes) + 1) // 2
    standard = (here - elsewhere) * np.sqrt(sizes[0] * sizes[1] / sum(sizes))
    spread = np.sqrt(weights @ (values - np.where(inside, here, elsewhere)) ** 2 / sum(sizes))
    return {
        "odds: inside": here,
        "odds: inside, lower quartile": np.sort(values[inside])[np.count_nonzero(inside) // 4],
        "odds: inside, sum for a run": here * sizes[0] / runs,
        "odds: inside, weakest paragraph": odds.paragraph_means[inside].min(),
        "odds: outside": elsewhere,
        "contrast: means": here - elsewhere,
        "contrast: by size": standard,
        "contrast: by size and spread": standard / (spread + 0.5),
        "contrast: beyond the cost of its changes": standard**2 / 8 - odds.change_costs @ changes,
        "contrast: from the midpoint": (here - (elsewhere + 3) / 2) * sizes[0] / runs,
        "layout: changes at paragraph breaks": odds.opens_paragraph[1:][changes].mean(),
        "layout: breaks for a sentence": odds.opens_paragraph[1:].mean(),
        "size: tokens inside": odds.tokens @ inside,
        "size: tokens outside": odds.tokens @ ~inside,
    }


def set_table(odds: SentenceOdds, sets: Sequence[NDArray[np.bool_]]) -> Table:
    """A row for each of `sets`, which is contrasted with the rest of the text."""
    rows = [_set_row(odds, inside) for inside in sets]
    return Table.of({name: [row[name] for row in rows] for name in rows[0]}, len(rows))


def _turn_columns(odds: SentenceOdds) -> dict[str, NDArray[np.float64] | float]:
    """Features of one changepoint, from a person's text to a language model's."""
    sums, sizes = (odds.clipped * odds.weights).cumsum(), odds.weights.cumsum()
    # Each side's mean has one pseudo-sentence at the text's mean, so a side may be empty.
    mean, later = sums[-1] / sizes[-1], sizes[-1] - sizes
    before, after = (sums + mean) / (sizes + 1), (sums[-1] - sums + mean) / (later + 1)
    contrasts = (after - before) * np.sqrt(sizes * later / sizes[-1])
    chances = softmax(contrasts * np.abs(contrasts) / (2 * _SENTENCE_VARIANCE))
    return {
        "turn: passed": chances.cumsum() - chances,
        "turn: contrast": contrasts.max(),
        "turn: odds after": chances @ after,
    }


def sentence_table(odds: SentenceOdds, in_passage: NDArray[np.float64]) -> Table:
    """A row for each sentence. `in_passage` is the probability of the set that holds it, or 0."""
    weights, weighted = odds.weights, odds.clipped * odds.weights
    around = (np.convolve(row, _WINDOW)[2:-2] for row in (weighted, weights))
    columns = {
        "odds: own": odds.clipped,
        "odds: around": np.divide(*around),
        "odds: paragraph": odds.paragraph_means,
        "odds: text": weighted.sum() / weights.sum(),
        "passage: probability": in_passage,
        **_turn_columns(odds),
    }
    return Table.of(columns, len(weights))
