"""PAN's measures of 2016 and 2017, the diarization error rate, and measures of calibration."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import mean_squared_error

from diarize.datasets.turns import author_sizes, check_tiling, main_author
from diarize.errors import InputError
from diarize.spans import Turn

# To the PAN 2017 evaluator only a space ends a word; a newline does not.
_WORD = re.compile(r"[^ ]+")


@dataclass(frozen=True)
class BCubed:
    precision: float
    recall: float
    f: float


@dataclass(frozen=True)
class Plagiarism:
    macro_precision: float
    macro_recall: float
    macro_f: float
    micro_precision: float
    micro_recall: float
    micro_f: float
    granularity: float
    plagdet: float


@dataclass(frozen=True)
class Windows:
    window_diff: float
    win_precision: float
    win_recall: float
    win_f: float


def bcubed(truth: Sequence[Turn], answer: Sequence[Turn]) -> BCubed:
    """BCubed over characters (Amigó et al. 2009)."""
    length, shared = _common_length(truth, answer), _shared_characters(truth, answer)
    true_sizes, given_sizes = author_sizes(truth), author_sizes(answer)
    # The n characters that two clusters share each score n over the size of a cluster.
    precision = sum(n / given_sizes[given] * n for (_, given), n in shared.items()) / length
    recall = sum(n / true_sizes[true] * n for (true, _), n in shared.items()) / length
    return BCubed(float(precision), float(recall), _f(precision, recall))


def diarization_error_rate(truth: Sequence[Turn], answer: Sequence[Turn]) -> float:
    """The share of characters with the wrong author, under the best matching of authors.

    Both cover the whole text, so nothing is missed or falsely detected.
    """
    length, shared = _common_length(truth, answer), _shared_characters(truth, answer)
    rows, columns = (np.unique(own, return_inverse=True)[1] for own in zip(*shared, strict=True))
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    table[rows, columns] = list(shared.values())
    return float(1 - table[linear_sum_assignment(table, maximize=True)].sum() / length)


def plagiarism(truth: Sequence[Turn], answer: Sequence[Turn]) -> Plagiarism:
    """The measures of Potthast et al. (2010). Each turn not by the main author is one case."""
    _common_length(truth, answer)
    cases, detections = _intrusions(truth), _intrusions(answer)
    if not cases or not detections:
        value = float(not cases and not detections)
        return Plagiarism(value, value, value, value, value, value, granularity=1.0, plagdet=value)

    found = dict.fromkeys(cases, 0)
    right = dict.fromkeys(detections, 0)
    detections_of: Counter[Turn] = Counter()
    for case, detection, size in _overlaps(cases, detections):
        found[case] += size
        right[detection] += size
        detections_of[case] += 1
    macro_precision, micro_precision = _macro_and_micro(right)
    macro_recall, micro_recall = _macro_and_micro(found)
    macro_f = _f(macro_precision, macro_recall)
    granularity = detections_of.total() / len(detections_of) if detections_of else 1.0
    return Plagiarism(
        macro_precision=macro_precision,
        macro_recall=macro_recall,
        macro_f=macro_f,
        micro_precision=micro_precision,
        micro_recall=micro_recall,
        micro_f=_f(micro_precision, micro_recall),
        granularity=granularity,
        plagdet=macro_f / math.log2(1 + granularity),
    )


def windows(text: str, true_borders: Sequence[int], answer_borders: Sequence[int]) -> Windows:
    """WindowDiff (Pevzner and Hearst 2002) and WinPR (Scaiano and Inkpen 2012), as at PAN 2017."""
    for border in (*true_borders, *answer_borders):
        if not 0 <= border <= len(text):
            raise InputError(f"the border {border} is outside the text's {len(text)} characters")
    word_ends = _word_ends(text)
    if not word_ends.size:
        raise InputError("the text has no words to lay windows over")
    width = max(1, round(len(word_ends) / (len(true_borders) + 1) / 2))
    true = _borders_in_windows(true_borders, word_ends, width)
    given = _borders_in_windows(answer_borders, word_ends, width)
    hits = np.minimum(true, given).sum()
    precision, recall = float(hits / given.sum()), float(hits / true.sum())
    return Windows(float(np.mean(true != given)), precision, recall, _f(precision, recall))


def calibration_error(
    probabilities: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None = None, bins: int = 10
) -> float:
    """Expected calibration error: the mean distance of probability from outcome, in equal bins."""
    if bins < 1:
        raise InputError(f"bins must be at least 1, not {bins}")
    predicted, observed, shares = _forecasts(probabilities, outcomes, weights)
    bin_of = np.minimum((predicted * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, shares * (predicted - observed))).sum())


def brier(probabilities: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The Brier score. An outcome may be a share, which `brier_score_loss` would refuse."""
    predicted, observed, shares = _forecasts(probabilities, outcomes, weights)
    return float(mean_squared_error(observed, predicted, sample_weight=shares))


def _f(precision: float, recall: float) -> float:
    return float(2 * precision * recall / (precision + recall)) if precision + recall else 0.0


def _common_length(truth: Sequence[Turn], answer: Sequence[Turn]) -> int:
    if not truth:
        raise InputError("the truth has no turns")
    length = truth[-1].end
    check_tiling(truth, length)
    check_tiling(answer, length)
    return length


def _overlaps(first: Sequence[Turn], second: Sequence[Turn]) -> Iterator[tuple[Turn, Turn, int]]:
    """Each pair of turns that share characters, and how many, in one pass over both."""
    i = j = 0
    while i < len(first) and j < len(second):
        a, b = first[i], second[j]
        size = min(a.end, b.end) - max(a.start, b.start)
        if size > 0:
            yield a, b, size
        if a.end <= b.end:
            i += 1
        else:
            j += 1


def _shared_characters(truth: Sequence[Turn], answer: Sequence[Turn]) -> Counter[tuple[int, int]]:
    """For each pair of a true and a given author."""
    shared: Counter[tuple[int, int]] = Counter()
    for true, given, size in _overlaps(truth, answer):
        shared[true.author, given.author] += size
    return shared


def _intrusions(turns: Sequence[Turn]) -> list[Turn]:
    # The evaluator takes every span one character short; one of a single character keeps it here.
    main = main_author(turns)
    return [
        Turn(turn.start, max(turn.end - 1, turn.start + 1), turn.author)
        for turn in turns
        if turn.author != main
    ]


def _macro_and_micro(covered: dict[Turn, int]) -> tuple[float, float]:
    sizes = np.array([turn.end - turn.start for turn in covered])
    counts = np.array(list(covered.values()))
    return float(np.mean(counts / sizes)), float(counts.sum() / sizes.sum())


@lru_cache(maxsize=1)
def _word_ends(text: str) -> NDArray[np.int64]:
    """Cached, because tuning scores many answers to one text in a row."""
    return np.fromiter((word.end() for word in _WORD.finditer(text)), dtype=np.int64)


def _borders_in_windows(borders: Sequence[int], word_ends: NDArray, width: int) -> NDArray:
    """How many words carry a border in each run of `width` words. The last word always does."""
    marked = np.zeros(len(word_ends), dtype=np.int64)
    marked[np.searchsorted(word_ends[:-1], borders, side="right")] = 1
    marked[-1] = 1
    running = np.concatenate([[0], np.cumsum(marked)])
    return running[width:] - running[:-width]


def _forecasts(
    probabilities: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None
) -> tuple[NDArray, NDArray, NDArray]:
    """The three as checked, flat arrays, the weights summing to 1."""
    predicted, observed = np.asarray(probabilities, float), np.asarray(outcomes, float)
    shares = np.ones_like(predicted) if weights is None else np.asarray(weights, float)
    if not predicted.size or not predicted.shape == observed.shape == shares.shape:
        raise InputError(
            "probabilities, outcomes and weights must have one shape, and not be empty"
        )
    # A sum of posteriors may pass 1 by a rounding error.
    if not all(np.all(np.abs(values - 0.5) <= 0.5 + 1e-6) for values in (predicted, observed)):
        raise InputError("probabilities and outcomes must lie between 0 and 1")
    if not (np.all(shares >= 0) and 0 < shares.sum() < np.inf):
        raise InputError("weights must be finite, not negative and not all zero")
    return predicted.ravel(), observed.ravel(), shares.ravel() / shares.sum()
