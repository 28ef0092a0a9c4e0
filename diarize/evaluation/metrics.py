"""The formulas of the measures: PAN's, those of changepoint detection, and of calibration."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment

from diarize.datasets.problem import Problem, author_sizes, changes_of, check_tiling, main_author
from diarize.errors import InputError
from diarize.spans import Turn

# To the PAN 2017 evaluator only a space ends a word; a newline does not.
_WORD = re.compile(r"[^ ]+")


@dataclass(frozen=True)
class BCubedScores:
    precision: float
    recall: float
    f: float


@dataclass(frozen=True)
class PlagiarismScores:
    macro_precision: float
    macro_recall: float
    macro_f: float
    micro_precision: float
    micro_recall: float
    micro_f: float
    granularity: float
    plagdet: float


@dataclass(frozen=True)
class WindowScores:
    window_diff: float
    win_precision: float
    win_recall: float
    win_f: float


def bcubed(truth: Sequence[Turn], answer: Sequence[Turn]) -> BCubedScores:
    """BCubed over characters (Amigó et al. 2009)."""
    length, shared = _common_length(truth, answer), _shared_characters(truth, answer)
    true_sizes, given_sizes = author_sizes(truth), author_sizes(answer)
    # The n characters that two clusters share each score n over the size of a cluster.
    precision = sum(n / given_sizes[given] * n for (_, given), n in shared.items()) / length
    recall = sum(n / true_sizes[true] * n for (true, _), n in shared.items()) / length
    return BCubedScores(float(precision), float(recall), _f_measure(precision, recall))


def diarization_error_rate(truth: Sequence[Turn], answer: Sequence[Turn]) -> float:
    """The share of characters with the wrong author, under the best matching of authors.

    Both cover the whole text, so nothing is missed or falsely detected.
    """
    length, shared = _common_length(truth, answer), _shared_characters(truth, answer)
    rows, columns = (np.unique(own, return_inverse=True)[1] for own in zip(*shared, strict=True))
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    table[rows, columns] = list(shared.values())
    return float(1 - table[linear_sum_assignment(table, maximize=True)].sum() / length)


def plagiarism(truth: Sequence[Turn], answer: Sequence[Turn]) -> PlagiarismScores:
    """The measures of Potthast et al. (2010). Each turn not by the main author is one case."""
    _common_length(truth, answer)
    cases, detections = _intrusions(truth), _intrusions(answer)
    if not cases or not detections:
        value = float(not cases and not detections)
        return PlagiarismScores(
            value, value, value, value, value, value, granularity=1.0, plagdet=value
        )

    found = dict.fromkeys(cases, 0)
    right = dict.fromkeys(detections, 0)
    detections_of: Counter[Turn] = Counter()
    for case, detection, size in _overlaps(cases, detections):
        found[case] += size
        right[detection] += size
        detections_of[case] += 1
    macro_precision, micro_precision = _macro_and_micro(right)
    macro_recall, micro_recall = _macro_and_micro(found)
    macro_f = _f_measure(macro_precision, macro_recall)
    granularity = detections_of.total() / len(detections_of) if detections_of else 1.0
    return PlagiarismScores(
        macro_precision=macro_precision,
        macro_recall=macro_recall,
        macro_f=macro_f,
        micro_precision=micro_precision,
        micro_recall=micro_recall,
        micro_f=_f_measure(micro_precision, micro_recall),
        granularity=granularity,
        plagdet=macro_f / math.log2(1 + granularity),
    )


def windows(text: str, true_borders: Sequence[int], answer_borders: Sequence[int]) -> WindowScores:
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
    return WindowScores(
        float(np.mean(true != given)), precision, recall, _f_measure(precision, recall)
    )


def calibration_error(
    probabilities: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None = None, bins: int = 10
) -> float:
    """Expected calibration error: the mean distance of probability from outcome, in equal bins."""
    if bins < 1:
        raise InputError(f"bins must be at least 1, not {bins}")
    predicted, observed, shares = _checked_forecasts(probabilities, outcomes, weights)
    bin_of = np.minimum((predicted * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, shares * (predicted - observed))).sum())


def brier(probabilities: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The Brier score. An outcome may be a share, which `brier_score_loss` would refuse."""
    predicted, observed, shares = _checked_forecasts(probabilities, outcomes, weights)
    return float(shares @ (predicted - observed) ** 2)


def _f_measure(precision: float, recall: float) -> float:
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
    """The number of characters that each true author shares with each predicted one."""
    shared: Counter[tuple[int, int]] = Counter()
    for true, given, size in _overlaps(truth, answer):
        shared[true.author, given.author] += size
    return shared


def _intrusions(turns: Sequence[Turn]) -> list[Turn]:
    # PAN's evaluator takes every span one character short; one of a single character keeps it here.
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
    """The offset after each word. Cached, since tuning scores many answers to one text."""
    return np.fromiter((word.end() for word in _WORD.finditer(text)), dtype=np.int64)


def _borders_in_windows(borders: Sequence[int], word_ends: NDArray, width: int) -> NDArray:
    """How many words carry a border in each run of `width` words. The last word always does."""
    marked = np.zeros(len(word_ends), dtype=np.int64)
    marked[np.searchsorted(word_ends[:-1], borders, side="right")] = 1
    marked[-1] = 1
    running = np.concatenate([[0], np.cumsum(marked)])
    return running[width:] - running[:-width]


def _checked_forecasts(
    probabilities: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None
) -> tuple[NDArray, NDArray, NDArray]:
    """Check the arguments, and return them as flat arrays with weights that sum to 1."""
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


# A segmentation as ruptures writes it: the end of every segment, the last being the length.
Ends = Sequence[int]


def f1_with_margin(true: Ends, found: Ends, margin: int) -> float:
    """F1 as in the Turing Change Point benchmark (van den Burg and Williams 2020).

    The start counts as a changepoint of both, and each true one takes the nearest found one that
    is free. ruptures' `precision_recall` does neither.
    """
    free, hits = {0, *found[:-1]}, 0
    for point in (0, *true[:-1]):
        near = [(abs(point - other), other) for other in free if abs(point - other) <= margin]
        if near:
            free.remove(min(near)[1])
            hits += 1
    return 2 * hits / (len(true) + len(found))


def covering(true: Ends, found: Ends) -> float:
    """The best Jaccard index of each true segment with a found one, weighted by its length."""
    starts, ends = np.array([0, *found[:-1]]), np.array(found)
    total = 0.0
    for start, end in zip([0, *true[:-1]], true, strict=True):
        shared = (np.minimum(end, ends) - np.maximum(start, starts)).clip(0)
        total += (end - start) * (shared / (end - start + ends - starts - shared)).max()
    return float(total / true[-1])


def pk(true: Ends, found: Ends) -> float:
    """Pk (Beeferman et al. 1999), with a window of half the mean true segment."""
    length = true[-1]
    if length < 2:
        return 0.0
    k = max(1, round(length / len(true) / 2))
    first, second = (np.searchsorted(ends, np.arange(length), "right") for ends in (true, found))
    return float(np.mean((first[k:] == first[:-k]) != (second[k:] == second[:-k])))


def hausdorff(true: Ends, found: Ends) -> float:
    """The Hausdorff distance of the changepoints, or the length if only one side has any."""
    if len(true) == 1 or len(found) == 1:
        return 0.0 if len(true) == len(found) else float(true[-1])
    # Imported here, since ruptures is slow to load and PAN's measures do not need it.
    from ruptures.metrics import hausdorff as distance

    return float(distance(true, found))


def rand_index(true: Ends, found: Ends) -> float:
    """The share of pairs of items that both put in one segment, or both in two."""
    from ruptures.metrics import randindex

    return float(randindex(list(true), list(found))) if true[-1] > 1 else 1.0


def gap_counts(problem: Problem, answer: Sequence[Turn] | None) -> list[int]:
    """True negatives, false positives, false negatives and true positives among the gaps.

    Without an answer, every gap is wrong.
    """
    true = np.array(changes_of(problem.truth or (), problem.text), dtype=int)
    given = 1 - true if answer is None else np.array(changes_of(answer, problem.text), dtype=int)
    return np.bincount(2 * true + given, minlength=4).tolist()


def _share(part: NDArray, whole: NDArray) -> NDArray:
    """`part` divided by `whole`, or 1 where `whole` is 0."""
    return np.where(whole > 0, part / np.maximum(whole, 1), 1.0)


def macro_f1(counts: NDArray) -> NDArray:
    """The mean F1 of the classes that truth or answer has. The last axis holds `gap_counts`."""
    right, wrong = counts[..., [0, 3]], counts[..., 1:3].sum(axis=-1, keepdims=True)
    sizes = 2 * right + wrong
    return _share((2 * right / np.maximum(sizes, 1)).sum(axis=-1), (sizes > 0).sum(axis=-1))


def change_precision(counts: NDArray) -> NDArray:
    found, missed = counts[..., 3], counts[..., 2]
    return np.where((found == 0) & (missed > 0), 0.0, _share(found, found + counts[..., 1]))


def change_recall(counts: NDArray) -> NDArray:
    return _share(counts[..., 3], counts[..., 2:].sum(axis=-1))


# The measures of PAN 2022 and later, which pool the counts of all gaps between lines of a set.
POOLED = {
    "macro_f1": macro_f1,
    "change_precision": change_precision,
    "change_recall": change_recall,
}
