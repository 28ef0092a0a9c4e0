"""Running methods on labelled cases, whatever the task: folds, failures, intervals and tests."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from time import perf_counter
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from diarize.datasets.folds import grouped_folds
from diarize.errors import InputError
from diarize.evaluation.comparison import Comparison, Measure, Outcome, Row
from diarize.evaluation.manifest import data_hash, versions
from diarize.evaluation.statistics import interval, paired_test


class _Grouped(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def group(self) -> str:
        """Cases that share text or authors have one group."""


Case = TypeVar("Case", bound=_Grouped)
Answer = TypeVar("Answer")
# A method that calls sys.exit() has failed like any other.
_FAILURES = (Exception, SystemExit)


@dataclass(frozen=True)
class Contest(Generic[Case, Answer]):
    """A task. The first measure ranks the methods."""

    measures: tuple[Measure, ...]
    # Raises for an answer that does not fit its case.
    score: Callable[[Case, Answer], Mapping[str, float]]
    # The case as a method may see it.
    without_truth: Callable[[Case], Case]
    # The class of the case in each breakdown, such as {"language": "en"}.
    facets: Callable[[Case], Mapping[str, str]]
    # Text and truth, in types that JSON can hold, for the hash of the data.
    content: Callable[[Case], object]
    # What intervals and tests draw whole, where the groups that folds need are too few for that.
    sampling_unit: Callable[[Case], str] = lambda case: case.group
    # The counts behind pooled measures. The answer is None where the method failed.
    tally: Callable[[Case, Answer | None], Sequence[int]] = lambda case, answer: ()


@dataclass(frozen=True)
class Entrant(Generic[Case, Answer]):
    """A method: either `answer`, or `fit`, which makes one from the cases of the other folds."""

    answer: Callable[[Case], Answer] | None = None
    fit: Callable[[Sequence[Case]], Callable[[Case], Answer]] | None = None
    description: str = ""
    notes: tuple[str, ...] = ()
    # False where the answers were made earlier.
    timed: bool = True


def run_bench(
    entrants: Mapping[str, Entrant[Case, Answer]],
    cases: Sequence[Case],
    contest: Contest[Case, Answer],
    *,
    folds: int = 5,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    progress: Callable[[str, int, int], object] | None = None,
) -> Comparison:
    """`options` go into the manifest. `progress` gets a method, its cases done, and all."""
    if not entrants or not cases:
        raise InputError("a comparison needs at least one method and one document")
    if progress is not None and not callable(progress):
        raise InputError("progress must be a function of a step's name, its count and its total")
    for name, value, least in (("folds", folds, 2), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}")
    groups = [case.group or case.name for case in cases]
    folds = min(int(folds), len(set(groups)))
    fold_of = grouped_folds(groups, folds, seed=seed).tolist() if folds > 1 else [0] * len(cases)
    units = [contest.sampling_unit(case) or case.name for case in cases]
    rows = []
    for method, entrant in entrants.items():
        report = partial(progress, method) if progress else None
        outcomes, fit_seconds = _run(entrant, cases, fold_of, contest, report)
        estimates = {
            m.key: interval(m.values(outcomes), units, seed=seed, pooled=m.pooled)
            for m in contest.measures
        }
        seconds = float(np.mean([o.seconds for o in outcomes])) if entrant.timed else None
        rows.append(Row(method, estimates, None, seconds, fit_seconds, outcomes))
    rows = _ranked(rows, contest.measures[0], units, seed)
    manifest = {
        "versions": versions(),
        "seed": int(seed),
        "folds": folds,
        "options": dict(options or {}),
        "methods": {
            method: {"description": entrant.description, "cross_validated": bool(entrant.fit)}
            for method, entrant in entrants.items()
        },
        "data": {
            "documents": len(cases),
            "groups": len(set(groups)),
            "sha256": data_hash([case.name, case.group, contest.content(case)] for case in cases),
            "folds": {case.name: fold for case, fold in zip(cases, fold_of, strict=True)},
        },
    }
    notes = tuple(_notes(entrants, rows, contest.measures[0], units, folds))
    facets = tuple(map(contest.facets, cases))
    return Comparison(contest.measures, tuple(rows), tuple(cases), facets, notes, manifest)


def _cause(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _run(
    entrant: Entrant[Case, Answer],
    cases: Sequence[Case],
    fold_of: Sequence[int],
    contest: Contest[Case, Answer],
    progress: Callable[[int, int], object] | None,
) -> tuple[tuple[Outcome, ...], float | None]:
    outcomes, fit_seconds = {}, 0.0
    for fold in sorted(set(fold_of)):
        answer, failure = entrant.answer, "there is no other group of documents to train on"
        training = [case for case, own in zip(cases, fold_of, strict=True) if own != fold]
        if entrant.fit and training:
            started = perf_counter()
            try:
                answer = entrant.fit(training)
            except _FAILURES as error:
                failure = f"training failed: {_cause(error)}"
            fit_seconds += perf_counter() - started
        for index, case in enumerate(cases):
            if fold_of[index] == fold:
                outcomes[index] = (
                    _attempt(answer, case, contest) if answer else _failed(case, contest, failure)
                )
                if progress:
                    progress(len(outcomes), len(cases))
    return tuple(outcomes[i] for i in range(len(cases))), fit_seconds if entrant.fit else None


def _failed(case: Case, contest: Contest[Case, Answer], cause: str, seconds: float = 0) -> Outcome:
    worst = {measure.key: measure.on_failure for measure in contest.measures}
    return Outcome(case.name, worst, seconds, failure=cause, tally=contest.tally(case, None))


def _attempt(
    method: Callable[[Case], Answer], case: Case, contest: Contest[Case, Answer]
) -> Outcome:
    question, started = contest.without_truth(case), perf_counter()
    try:
        answer = method(question)
        seconds = perf_counter() - started
        measured = contest.score(case, answer)
        scores = {measure.key: float(measured[measure.key]) for measure in contest.measures}
        if not np.isfinite(list(scores.values())).all():
            raise InputError("the answer scores NaN or infinity")
    except _FAILURES as error:
        return _failed(case, contest, _cause(error), perf_counter() - started)
    return Outcome(case.name, scores, seconds, answer, tally=contest.tally(case, answer))


def _ranked(rows: list[Row], measure: Measure, groups: Sequence[str], seed: int) -> list[Row]:
    rows = sorted(rows, key=lambda r: (-measure.merit(r.estimates[measure.key].mean), r.failures))
    best, *others = (measure.values(row.outcomes) for row in rows)
    raw = np.array(
        [paired_test(best, it, groups, seed=seed, pooled=measure.pooled) for it in others]
    )
    # Holm's correction: among many methods, one would otherwise differ by chance.
    order, corrected = np.argsort(raw, kind="stable"), np.empty(len(raw))
    corrected[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    tested = zip(rows[1:], corrected.tolist(), strict=True)
    return [rows[0], *(replace(row, p_value=p_value) for row, p_value in tested)]


def _notes(
    entrants: Mapping[str, Entrant[Case, Answer]],
    rows: Sequence[Row],
    measure: Measure,
    groups: Sequence[str],
    folds: int,
) -> Iterator[str]:
    if len(set(groups)) > 1:
        yield (
            f"{'Pooled' if measure.pooled else 'Means'} over {len(groups)} documents, with 95% "
            f"intervals from a bootstrap over {len(set(groups))} groups."
        )
    if len(rows) > 1:
        yield f"p: paired permutation test of {measure.title} against the best, Holm-corrected."
    if fitted := [method for method, entrant in entrants.items() if entrant.fit]:
        yield f"Trained or tuned in {folds} grouped folds: {', '.join(fitted)}."
    for row in rows:
        yield from (f"{row.method}: {note}" for note in entrants[row.method].notes)
        if row.failures:
            causes = Counter(o.failure for o in row.outcomes if o.failure is not None)
            cause = causes.most_common(1)[0][0]
            first = next(o.case for o in row.outcomes if o.failure == cause)
            yield (
                f"{row.method} failed on {row.failures} of {len(groups)} documents, which count "
                f"with the worst score. On {first}: {cause}"
            )
