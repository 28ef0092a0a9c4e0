"""How good an answer is, by the measures of the PAN evaluators, and how honest a probability."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diarize.datasets.lines import POOLED, tally
from diarize.datasets.problem import Problem
from diarize.datasets.turns import author_sizes, borders_of, check_tiling, main_author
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


def score(problem: Problem, answer: Sequence[Turn]) -> dict[str, float]:
    """The measures of the problem's task, for an answer that covers its text."""
    if problem.truth is None:
        raise InputError(f"{problem.name} has no truth to score against")
    check_tiling(answer, len(problem.text))
    if problem.task == "intrusions":
        return asdict(plagiarism(problem.truth, answer))
    if problem.task == "breaches":
        return asdict(windows(problem.text, borders_of(problem.truth), borders_of(answer)))
    if problem.task == "changes":
        return {key: float(of(np.array(tally(problem, answer)))) for key, of in POOLED.items()}
    if problem.task == "any-change":
        return {"accuracy": float((len(problem.truth) > 1) == (len(answer) > 1))}
    measures = asdict(bcubed(problem.truth, answer))
    return {f"bcubed_{name}": value for name, value in measures.items()}


def bcubed(truth: Sequence[Turn], answer: Sequence[Turn]) -> BCubed:
    """BCubed over characters (Amigó et al. 2009)."""
    length = _common_length(truth, answer)
    shared: Counter[tuple[int, int]] = Counter()
    for true, given, size in _overlaps(truth, answer):
        shared[true.author, given.author] += size
    true_sizes, given_sizes = author_sizes(truth), author_sizes(answer)
    # The n characters that two clusters share each score n over the size of a cluster.
    precision = sum(n / given_sizes[given] * n for (_, given), n in shared.items()) / length
    recall = sum(n / true_sizes[true] * n for (true, _), n in shared.items()) / length
    return BCubed(float(precision), float(recall), _f(precision, recall))


def plagiarism(truth: Sequence[Turn], answer: Sequence[Turn]) -> Plagiarism:
    """The measures of Potthast et al. (2010). Each turn not by the main author is one case."""
    _common_length(truth, answer)
    cases, detections = _intrusions(truth), _intrusions(answer)
    if not cases or not detections:
        value = float(not cases and not detections)
        return Plagiarism(value, value, value, value, value, value, granularity=1.0, plagdet=value)

    found = dict.fromkeys(cases, 0)
    right = dict.fromkeys(detections, 0)
    pieces: Counter[Turn] = Counter()
    for case, detection, size in _overlaps(cases, detections):
        found[case] += size
        right[detection] += size
        pieces[case] += 1
    macro_precision, micro_precision = _macro_and_micro(right)
    macro_recall, micro_recall = _macro_and_micro(found)
    macro_f = _f(macro_precision, macro_recall)
    granularity = pieces.total() / len(pieces) if pieces else 1.0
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
    word_ends = np.fromiter((word.end() for word in _WORD.finditer(text)), dtype=np.int64)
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
    """Expected calibration error: the mean gap between promise and outcome, in equal-width bins."""
    if bins < 1:
        raise InputError(f"bins must be at least 1, not {bins}")
    promised, happened, shares = _forecasts(probabilities, outcomes, weights)
    bin_of = np.minimum((promised * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, shares * (promised - happened))).sum())


def brier(probabilities: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The mean squared gap between each probability and its outcome."""
    promised, happened, shares = _forecasts(probabilities, outcomes, weights)
    return float(shares @ (promised - happened) ** 2)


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
    promised, happened = np.asarray(probabilities, float), np.asarray(outcomes, float)
    shares = np.ones_like(promised) if weights is None else np.asarray(weights, float)
    if not promised.size or not promised.shape == happened.shape == shares.shape:
        raise InputError(
            "probabilities, outcomes and weights must have one shape, and not be empty"
        )
    # A sum of posteriors may pass 1 by a rounding error.
    if not all(np.all(np.abs(values - 0.5) <= 0.5 + 1e-6) for values in (promised, happened)):
        raise InputError("probabilities and outcomes must lie between 0 and 1")
    if not (np.all(shares >= 0) and 0 < shares.sum() < np.inf):
        raise InputError("weights must be finite, not negative and not all zero")
    return promised.ravel(), happened.ravel(), shares.ravel() / shares.sum()
