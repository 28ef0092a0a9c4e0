"""One method's results in a comparison, and their form in JSON."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from diarize.evaluation.measure import Measure
from diarize.evaluation.statistics import Estimate
from diarize.spans import Turn


@dataclass(frozen=True)
class Outcome:
    """One method on one document.

    Attributes:
        case: The document's name.
        scores: The value of each measure, by its name.
        seconds: The wall time from the text to the answer.
        answer: The answer; within a document, as turns. None after a failure.
        failure: Why the method failed, or None.
        counts: The counts behind pooled measures.
    """

    case: str
    scores: Mapping[str, float]
    seconds: float
    answer: Any = field(default=None, repr=False)
    failure: str | None = None
    counts: Sequence[int] = ()


@dataclass(frozen=True)
class Row:
    """One method on all documents.

    Attributes:
        method: Its label.
        estimates: The mean and 95% interval of each measure, by its name.
        p_value: Of the paired test against the best method. None for the best, and where
            `seen_test_texts` is true.
        seconds: The mean wall time for a document; None for answers that were made earlier.
        fit_seconds: The wall time of training and tuning in all folds; None without either.
        outcomes: One for each document.
        tuned: Whether its parameters were tuned in each fold. The manifest has the values.
        seen_test_texts: Whether it was, or may have been, trained on the documents. It is then
            not ranked.
    """

    method: str
    estimates: Mapping[str, Estimate]
    p_value: float | None
    seconds: float | None
    fit_seconds: float | None
    outcomes: tuple[Outcome, ...] = field(repr=False)
    _: KW_ONLY
    tuned: bool = False
    seen_test_texts: bool = False

    @property
    def failures(self) -> int:
        """The number of documents on which the method failed."""
        return sum(outcome.failure is not None for outcome in self.outcomes)


def values_of(measure: Measure, outcomes: Sequence[Outcome]) -> list[Any]:
    """Each outcome's score, or its counts if the measure is pooled."""
    return [one.counts if measure.pooled else one.scores[measure.key] for one in outcomes]


def tuning_word(row: Row) -> str:
    """The row's entry under "Tuned"."""
    return "yes" if row.tuned else "no" if row.fit_seconds is None else "trained"


def none_for_nan(value: float) -> float | None:
    return None if math.isnan(value) else value


def stored_turns(turns: object) -> list[list[int]] | None:
    """None for anything but turns, such as a clustering."""
    if isinstance(turns, tuple) and turns and isinstance(turns[0], Turn):
        return [[int(number) for number in turn] for turn in turns]
    return None


def loaded_turns(stored: list[list[int]] | None) -> tuple[Turn, ...] | None:
    return None if stored is None else tuple(Turn(*map(int, turn)) for turn in stored)


def stored_row(row: Row) -> dict[str, Any]:
    """Without what `Comparison.documents` holds."""
    return {
        "method": row.method,
        "measures": {
            key: dict(zip(Estimate._fields, map(none_for_nan, estimate), strict=True))
            for key, estimate in row.estimates.items()
        },
        "p_value": row.p_value,
        "seconds": row.seconds,
        "fit_seconds": row.fit_seconds,
        "failures": row.failures,
        "tuned": row.tuned,
        "seen_test_texts": row.seen_test_texts,
        "answers": [stored_turns(outcome.answer) for outcome in row.outcomes],
        "counts": [list(outcome.counts) for outcome in row.outcomes],
    }


def loaded_row(stored: Mapping[str, Any], documents: Sequence[Mapping[str, Any]]) -> Row:
    estimates = {
        key: Estimate(*(math.nan if one[part] is None else one[part] for part in Estimate._fields))
        for key, one in stored["measures"].items()
    }
    records = [record for record in documents if record["method"] == stored["method"]]
    outcomes = tuple(
        Outcome(
            record["document"],
            {key: float(record[key]) for key in estimates},
            record["seconds"],
            loaded_turns(answer),
            record["failure"],
            tuple(counts),
        )
        for record, answer, counts in zip(records, stored["answers"], stored["counts"], strict=True)
    )
    plain = ("method", "p_value", "seconds", "fit_seconds", "tuned", "seen_test_texts")
    return Row(estimates=estimates, outcomes=outcomes, **{name: stored[name] for name in plain})
