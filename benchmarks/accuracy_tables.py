"""Tables from the records of `measuring.measure`."""

from collections import Counter

import numpy as np
from scipy.stats import binomtest

from diarize.evaluation.metrics import brier, calibration_error
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid

MEASURES = {
    "A, macro F": ("A", "macro_f"),
    "B, BCubed F": ("B", "bcubed_f"),
    "C, BCubed F": ("C", "bcubed_f"),
    "Breaches, WinF": ("breaches", "win_f"),
    "Breaches, WindowDiff": ("breaches", "window_diff"),
}
ROWS = {
    "Academic essays": ("essays-en",),
    "Second-language students": ("students-en",),
    "English columns and reviews": ("opinion-en", "reviews-en"),
    "Newswire": ("newswire-en",),
    "Dutch": ("opinion-nl",),
    "Greek": ("opinion-el", "reviews-el"),
}
ONE_AUTHOR = ("honest", "shifted", "patched")


def _of(records, **wanted):
    return [r for r in records if all(r[key] in values for key, values in wanted.items())]


def _mean(records, task, key):
    records = [record for record in records if task in record]
    if not records:
        return ""
    return str(interval([r[task][key] for r in records], [r["group"] for r in records]))


def share(hits, groups):
    """The wider of a bootstrap over groups and Wilson's interval, which holds at no hits too."""
    if not hits:
        return ""
    drawn, exact = (
        interval(hits, groups),
        binomtest(sum(hits), len(hits)).proportion_ci(0.95, "wilson"),
    )
    low, high = np.fmin(drawn.low, exact.low), np.fmax(drawn.high, exact.high)
    return f"{drawn.mean:.1%} ({low:.0%}, {high:.0%}), {sum(hits)}/{len(hits)}"


def _share(records, test):
    return share([bool(test(r)) for r in records], [r["group"] for r in records])


def _suspicious(rate):
    return lambda record: record["p_value"] is not None and record["p_value"] <= rate


def _accuracy(label, records_for):
    return [
        [name, *(_mean(records_for(task), task + suffix, key) for task, key in MEASURES.values())]
        for name, suffix in ((label, ""), ("… without reading", " blind"))
    ]


def _probabilities(label, records):
    rows = []
    for name in ("confidence B", "confidence C", "sentence_scores", "breach_probabilities"):
        if found := [item for record in records for item in record.get(name, ())]:
            said, happened, weights = np.array(found).T
            base = np.full(len(said), np.average(happened, weights=weights))
            figures = [
                f(p, happened, weights)
                for f, p in [(calibration_error, said), (brier, said), (brier, base)]
            ]
            rows.append([f"{label}: {name}", *(f"{figure:.3f}" for figure in figures)])
    counted = [record for record in records if "k" in record]
    usual = {str(k): n / len(counted) for k, n in Counter(r["n_authors"] for r in counted).items()}

    def brier_of_k(said, record):
        return sum(p**2 for p in said.values()) - 2 * said.get(str(record["n_authors"]), 0) + 1

    top = (
        [r["k"][str(r["found"])] for r in counted],
        [r["found"] == r["n_authors"] for r in counted],
    )
    scores = [[brier_of_k(r["k"], r), brier_of_k(usual, r)] for r in counted]
    figures = [calibration_error(*top), *np.mean(scores, axis=0)]
    return [*rows, [f"{label}: number of authors", *(f"{figure:.3f}" for figure in figures)]]


def _calibration(rows):
    return Grid(["Probability", "Calibration error", "Brier", "Brier of the base rate"], rows)


def _by_kind(records, kinds, test):
    rows = [
        [name, *(_share(_of(records, corpus=corpora, kind=[kind]), test) for kind in kinds)]
        for name, corpora in ROWS.items()
    ]
    return Grid(["Texts", *kinds], rows)


def _by_length(records, key, limits, rates):
    rows = []
    for low, high in zip(limits, [*limits[1:], np.inf], strict=True):
        within = [record for record in records if low <= record[key] < high]
        name = f"{low:,} or more" if high == np.inf else f"{low:,} to {high - 1:,}"
        rows.append([name, *(_share(within, _suspicious(rate)) for rate in rates)])
    return Grid(["Words", *(f"At {rate:.0%}" for rate in rates)], rows)


def prose(records):
    def splices(corpora):
        return lambda task: _of(
            records, corpus=corpora, kind=["intruded" if task == "A" else "mixed"]
        )

    essays, honest = _of(records, corpus=["essays-en"]), _of(records, kind=["honest"])
    accuracy = [row for name, corpora in ROWS.items() for row in _accuracy(name, splices(corpora))]
    kinds = (*ONE_AUTHOR, "intruded", "mixed")
    return {
        "Accuracy": Grid(["Texts", *MEASURES], accuracy),
        "One author found": _by_kind(records, ONE_AUTHOR, lambda r: r["found"] == 1),
        "No breach found": Grid(
            ["Texts", *ONE_AUTHOR],
            [
                [
                    "Academic essays",
                    *(
                        _share(_of(essays, kind=[k]), lambda r: not r["breach_probabilities"])
                        for k in ONE_AUTHOR
                    ),
                ]
            ],
        ),
        "Suspicious at 5%": _by_kind(records, kinds, _suspicious(0.05)),
        "Suspicious at 1%": _by_kind(records, kinds, _suspicious(0.01)),
        "Inconclusive": _by_kind(records, ["honest"], lambda r: r["verdict"] == "inconclusive"),
        "Essays caught, by intruding words": _by_length(
            _of(essays, kind=["intruded"]), "intruding_words", [80, 200, 350, 500], (0.05, 0.01)
        ),
        "Honest texts accused, by length": _by_length(
            honest, "words", [1, 600, 1200, 2400], (0.05, 0.01)
        ),
        "Probabilities": _calibration(
            _probabilities("Essays", essays) + _probabilities("All", records)
        ),
    }


def patchwork(records):
    return {
        "Accuracy": Grid(
            ["Texts", *MEASURES], _accuracy("PAN 2016 and 2017", lambda task: records)
        ),
        "Probabilities": _calibration(_probabilities("PAN", records)),
    }
