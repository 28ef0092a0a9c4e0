"""Running methods on labelled cases, whatever the task: folds, failures, intervals and tests."""

import json
import math
import platform
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from hashlib import sha256
from importlib import metadata
from numbers import Integral
from time import perf_counter
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from diarize.datasets.folds import grouped_folds
from diarize.errors import InputError
from diarize.evaluation.comparison import (
    NOT_RANKED,
    Comparison,
    Outcome,
    Row,
    tuning_word,
    values_of,
)
from diarize.evaluation.measure import (
    Measure,
    MeasureError,
    failure_score,
    fill_failures,
    higher_is_better,
)
from diarize.evaluation.statistics import holm, interval, paired_test


class _Grouped(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def group(self) -> str:
        """Cases that share text or authors have one group."""


Case = TypeVar("Case", bound=_Grouped)
Answer = TypeVar("Answer")
# A method that calls sys.exit() has failed like any other.
FAILURES = (Exception, SystemExit)
_SEEN = (
    "WARNING: it was, or may have been, trained on some of these very texts, so its scores may be "
    f"too good and it is {NOT_RANKED}."
)


@dataclass(frozen=True)
class Scoring(Generic[Case, Answer]):
    """How a task is scored. The first measure ranks the methods, and is what tuning optimises."""

    measures: tuple[Measure, ...]
    # The value of at least the measures given. Raises for an answer that does not fit its case.
    score: Callable[[Sequence[Measure], Case, Answer], Mapping[str, float]]
    # The case as a method may see it.
    without_truth: Callable[[Case], Case]
    # The category of the case in each breakdown, such as {"language": "en"}.
    categories: Callable[[Case], Mapping[str, str]]
    # Text and truth, in types that JSON can hold, for the hash of the data.
    content: Callable[[Case], object]
    # What intervals and tests resample, where the groups of the folds are too few for that.
    sampling_unit: Callable[[Case], str] = lambda case: case.group
    # The counts behind pooled measures. The answer is None where the method failed.
    counts: Callable[[Case, Answer | None], Sequence[int]] = lambda case, answer: ()


@dataclass(frozen=True)
class Entrant(Generic[Case, Answer]):
    """A method of your own that trains, has parameters, or needs a description.

    Attributes:
        answer: From a problem without its truth to an answer, as `score` takes one.
        fit: In place of `answer`: from the problems of the other folds, with their truths, to
            such a function.
        description: What the manifest calls the method.
        notes: Printed under the table.
        timed: False where the answers were made earlier.
        parameters: The values to try for each keyword argument of `answer` or `fit`. They are
            tuned on the other folds; for `fit`, by cross-validation within those.
        seen_test_texts: True if the method was trained on the test texts, which keeps it out of
            the ranking. A function here is asked once all problems are answered.

    Examples:
        >>> from diarize.evaluation import Entrant, compare
        >>> def cut(problem, share):
        ...     return [int(share * len(problem.text))]
        >>> table = compare({"cut": Entrant(cut, parameters={"share": [0.3, 0.5]})}, "sample")
        >>> table["cut"].tuned
        True
    """

    answer: Callable[..., Answer] | None = None
    fit: Callable[..., Callable[[Case], Answer]] | None = None
    description: str = ""
    notes: tuple[str, ...] = ()
    timed: bool = True
    _: KW_ONLY
    parameters: Mapping[str, Iterable[Any]] = field(default_factory=dict)
    seen_test_texts: bool | Callable[[], bool] = False


@dataclass(frozen=True)
class Tuned(Generic[Case, Answer]):
    """What `fit` returns after tuning, so that the manifest can give the values."""

    answer: Callable[[Case], Answer]
    values: Mapping[str, Any]
    settings_tried: int

    def __call__(self, case: Case) -> Answer:
        return self.answer(case)


def check_whole_number(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}")


def run_bench(
    methods: Mapping[str, Entrant[Case, Answer]],
    cases: Sequence[Case],
    scoring: Scoring[Case, Answer],
    *,
    folds: int = 5,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    notes: Sequence[str] = (),
    progress: Callable[[str, int, int], object] | None = None,
) -> Comparison:
    """Cross-validate `methods` on `cases`, and rank them.

    `options` go into the manifest, and `notes` on the data under the table. A method with
    parameters must have been through `tuning.with_tuning`.
    """
    if not methods or not cases:
        raise InputError("a comparison needs at least one method and one document")
    if progress is not None and not callable(progress):
        raise InputError("progress must be a function of a step's name, its count and its total")
    check_whole_number("folds", folds, 2)
    check_whole_number("seed", seed, 0)
    groups = [case.group or case.name for case in cases]
    folds = min(int(folds), len(set(groups)))
    fold_of = grouped_folds(groups, folds, seed=seed).tolist() if folds > 1 else [0] * len(cases)
    units = [scoring.sampling_unit(case) or case.name for case in cases]
    rows, described = [], {}
    for label, method in methods.items():
        row, tuning = _run_method(label, method, cases, fold_of, scoring, progress)
        rows.append(row)
        described[label] = {
            "description": method.description,
            "cross_validated": bool(method.fit),
            "seen_test_texts": row.seen_test_texts,
            "parameters": {n: list(map(_plain_value, own)) for n, own in method.parameters.items()},
            "tuned": tuning,
        }
    rows = _ranked(
        _with_estimates(rows, scoring.measures, units, seed), scoring.measures[0], units, seed
    )
    manifest = {
        "versions": _versions(),
        "seed": int(seed),
        "folds": folds,
        "options": dict(options or {}),
        "methods": described,
        "data": {
            "documents": len(cases),
            "groups": len(set(groups)),
            "sha256": _data_hash([case.name, case.group, scoring.content(case)] for case in cases),
            "folds": {case.name: fold for case, fold in zip(cases, fold_of, strict=True)},
        },
    }
    every_note = (
        *_general_notes(rows, scoring.measures[0], units, manifest),
        *notes,
        *(note for row in rows for note in _row_notes(row, methods[row.method])),
    )
    categories = tuple(map(scoring.categories, cases))
    return Comparison(scoring.measures, tuple(rows), tuple(cases), categories, every_note, manifest)


def _cause(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _run_method(
    label: str,
    method: Entrant[Case, Answer],
    cases: Sequence[Case],
    fold_of: Sequence[int],
    scoring: Scoring[Case, Answer],
    progress: Callable[[str, int, int], object] | None,
) -> tuple[Row, list[dict[str, Any]]]:
    """The method's row without estimates, and what tuning chose in each fold."""
    outcomes, fit_seconds, tuning = {}, 0.0, []
    for fold in sorted(set(fold_of)):
        answer, failure = method.answer, "there is no other group of documents to train on"
        training = [case for case, own in zip(cases, fold_of, strict=True) if own != fold]
        if method.fit and training:
            started = perf_counter()
            try:
                answer = method.fit(training)
            except MeasureError:
                raise
            except FAILURES as error:
                failure = f"training failed: {_cause(error)}"
            fit_seconds += perf_counter() - started
        if isinstance(answer, Tuned):
            values = {name: _plain_value(value) for name, value in answer.values.items()}
            tuning.append({"fold": fold, "values": values, "settings_tried": answer.settings_tried})
        attempt = partial(_attempt, answer) if answer else partial(_failed_outcome, failure)
        for index, case in enumerate(cases):
            if fold_of[index] == fold:
                outcomes[index] = attempt(case, scoring)
                if progress:
                    progress(label, len(outcomes), len(cases))
    in_order, seen = tuple(outcomes[i] for i in range(len(cases))), method.seen_test_texts
    row = Row(
        label,
        estimates={},
        p_value=None,
        seconds=float(np.mean([one.seconds for one in in_order])) if method.timed else None,
        fit_seconds=fit_seconds if method.fit else None,
        outcomes=in_order,
        tuned=bool(tuning),
        seen_test_texts=bool(seen() if callable(seen) else seen),
    )
    return row, tuning


def _failed_outcome(
    cause: str, case: Case, scoring: Scoring[Case, Answer], seconds: float = 0
) -> Outcome:
    worst = {measure.key: failure_score(measure, case) for measure in scoring.measures}
    return Outcome(case.name, worst, seconds, None, cause, tuple(scoring.counts(case, None)))


def _attempt(
    method: Callable[[Case], Answer], case: Case, scoring: Scoring[Case, Answer]
) -> Outcome:
    unlabelled, started = scoring.without_truth(case), perf_counter()
    try:
        answer = method(unlabelled)
        seconds = perf_counter() - started
        measured = scoring.score(scoring.measures, case, answer)
        scores = {measure.key: float(measured[measure.key]) for measure in scoring.measures}
        if not np.isfinite(list(scores.values())).all():
            raise InputError("the answer scores NaN or infinity")
    except MeasureError:
        raise
    except FAILURES as error:
        return _failed_outcome(_cause(error), case, scoring, perf_counter() - started)
    return Outcome(case.name, scores, seconds, answer, None, tuple(scoring.counts(case, answer)))


def _with_estimates(
    rows: list[Row], measures: Sequence[Measure], units: Sequence[str], seed: int
) -> list[Row]:
    """The rows with a score for every failure, and with their estimates."""
    scores = {
        m.key: fill_failures(m, [[one.scores[m.key] for one in row.outcomes] for row in rows])
        for m in measures
    }
    estimated = []
    for number, row in enumerate(rows):
        outcomes = tuple(
            replace(one, scores={key: float(own[number, index]) for key, own in scores.items()})
            for index, one in enumerate(row.outcomes)
        )
        estimates = {
            m.key: interval(values_of(m, outcomes), units, seed=seed, pooled=m.pooled)
            for m in measures
        }
        estimated.append(replace(row, outcomes=outcomes, estimates=estimates))
    return estimated


def _ranked(rows: list[Row], measure: Measure, units: Sequence[str], seed: int) -> list[Row]:
    rows = sorted(
        rows, key=lambda r: (-higher_is_better(measure, r.estimates[measure.key].mean), r.failures)
    )
    ranked = [row for row in rows if not row.seen_test_texts]
    values = [values_of(measure, row.outcomes) for row in ranked]
    p_values = holm(
        [paired_test(values[0], own, units, seed=seed, pooled=measure.pooled) for own in values[1:]]
    )
    tested = [replace(row, p_value=p) for row, p in zip(ranked[1:], p_values, strict=True)]
    return [*ranked[:1], *tested, *(row for row in rows if row.seen_test_texts)]


def _general_notes(
    rows: Sequence[Row], measure: Measure, units: Sequence[str], manifest: Mapping[str, Any]
) -> Iterator[str]:
    if len(set(units)) > 1:
        yield (
            f"{'Pooled' if measure.pooled else 'Means'} over {len(units)} documents, with 95% "
            f"intervals from a bootstrap over {len(set(units))} groups."
        )
    if any(row.p_value is not None for row in rows):
        yield f"p: paired permutation test of {measure.title} against the best, Holm-corrected."
    words = set(map(tuning_word, rows))
    if words != {"no"}:
        yield f"Rows that are trained or tuned are cross-validated in {manifest['folds']} folds."
    if "yes" in words and (budget := manifest["options"].get("budget")):
        yield f"Tuning tried at most {budget} settings in each fold, for the best {measure.title}."
    if {"yes", "no"} <= words:
        yield "An untuned row may trail a tuned one for want of tuning alone."


def _row_notes(row: Row, method: Entrant[Case, Answer]) -> Iterator[str]:
    yield from (f"{row.method}: {note}" for note in method.notes)
    if row.seen_test_texts:
        yield f"{row.method}: {_SEEN}"
    if row.failures:
        causes = Counter(one.failure for one in row.outcomes if one.failure is not None)
        cause = causes.most_common(1)[0][0]
        first = next(one.case for one in row.outcomes if one.failure == cause)
        yield (
            f"{row.method} failed on {row.failures} of {len(row.outcomes)} documents, which count "
            f"with the worst score. On {first}: {cause}"
        )


_RECORDED_PACKAGES = (
    "author-diarize",
    "hmmlearn",
    "lightgbm",
    "numpy",
    "nupunkt",
    "ruptures",
    "scikit-learn",
    "scipy",
    "skchange",
    "stanza",
    "torch",
)


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": platform.platform()}
    for package in _RECORDED_PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def _plain_value(value: object) -> object:
    """A parameter's value as JSON can hold it."""
    is_finite = isinstance(value, float) and math.isfinite(value)
    return value if is_finite or value is None or isinstance(value, int | str) else repr(value)


def _data_hash(contents: Iterable[object]) -> str:
    """SHA-256 over values that JSON can hold, in order."""
    digest = sha256()
    for content in contents:
        digest.update(json.dumps(content, sort_keys=True, default=int).encode() + b"\n")
    return digest.hexdigest()
