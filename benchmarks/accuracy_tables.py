"""Tables from the records of `measuring.measure`."""

from collections import Counter

import numpy as np
from scipy.stats import binomtest

from diarize.datasets.plans import MIXINGS
from diarize.evaluation.metrics import brier, calibration_error
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.training.stages import KIND_PRIORS

MEASURES = {
    "A, macro F": ("A", "macro_f"),
    "B, BCubed F": ("B", "bcubed_f"),
    "C, BCubed F": ("C", "bcubed_f"),
    "Breaches, WinF": ("breaches", "win_f"),
    "Breaches, WindowDiff": ("breaches", "window_diff"),
}
STUDENTS = {
    "UK university": "university-uk-en",
    "US university": "university-us-en",
    "School": "school-en",
    "Learners of English": "learners-en",
    "Learners of Spanish": "learners-es",
    "Second-language university": "students-en",
    "Technical proposals, left out": "proposals-en",
}
# The prior's shares of the four sets on which `segment`'s probabilities are measured.
MIXTURE = {
    "honest": KIND_PRIORS["honest"],
    "own two": KIND_PRIORS["shifted"],
    "two writers": KIND_PRIORS["mixed"] * MIXINGS["wholes"],
    "report": KIND_PRIORS["mixed"] * MIXINGS["parts"],
}
ROWS = {
    "Academic essays, left out": ("essays-en",),
    "English columns and reviews": ("opinion-en", "reviews-en"),
    "Newswire": ("newswire-en",),
    "Dutch": ("opinion-nl",),
    "Greek": ("opinion-el", "reviews-el"),
    "German novels": ("fiction-de",),
    "French novels": ("fiction-fr",),
    "Portuguese novels": ("fiction-pt",),
    "Spanish novels": ("fiction-es",),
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
        if found := [(*item, r.get("weight", 1)) for r in records for item in r.get(name, ())]:
            said, happened, shares, of_text = np.array(found).T
            weights = shares * of_text
            base = np.full(len(said), np.average(happened, weights=weights))
            figures = [
                f(p, happened, weights)
                for f, p in [(calibration_error, said), (brier, said), (brier, base)]
            ]
            rows.append([f"{label}: {name}", *(f"{figure:.3f}" for figure in figures)])
    counted = [record for record in records if "k" in record]
    if not counted:
        return rows
    weights = np.array([record.get("weight", 1) for record in counted])
    totals = np.bincount([record["n_authors"] for record in counted], weights / weights.sum())
    usual = {str(k): share for k, share in enumerate(totals)}

    def brier_of_k(said, record):
        return sum(p**2 for p in said.values()) - 2 * said.get(str(record["n_authors"]), 0) + 1

    top = (
        [r["k"][str(r["found"])] for r in counted],
        [r["found"] == r["n_authors"] for r in counted],
    )
    scores = [[brier_of_k(r["k"], r), brier_of_k(usual, r)] for r in counted]
    figures = [calibration_error(*top, weights), *np.average(scores, axis=0, weights=weights)]
    return [*rows, [f"{label}: number of authors", *(f"{figure:.3f}" for figure in figures)]]


def _calibration(rows):
    return Grid(["Probability", "Calibration error", "Brier", "Brier of the base rate"], rows)


def _by_group(records, groups, columns):
    """`columns` has for each title the kind of document, and what to say of those records."""
    rows = [
        [name, *(say(_of(records, corpus=corpora, kind=[kind])) for kind, say in columns.values())]
        for name, corpora in groups.items()
    ]
    return Grid(["Texts", *columns], rows)


def _flagged(rate):
    """Of the texts that get a verdict."""
    return lambda records: _share([r for r in records if r["p_value"]], _suspicious(rate))


def _divided(records):
    return _share(records, lambda record: record["found"] > 1)


def _inconclusive(records):
    return _share(records, lambda record: record["p_value"] is None)


def _weighted(records, shares):
    sizes = Counter(record["kind"] for record in records)
    return [r | {"weight": shares[r["kind"]] / sizes[r["kind"]]} for r in _of(records, kind=shares)]


def _by_length(records, key, limits, rates):
    rows = []
    for low, high in zip(limits, [*limits[1:], np.inf], strict=True):
        within = [record for record in records if low <= record[key] < high]
        name = f"{low:,} or more" if high == np.inf else f"{low:,} to {high - 1:,}"
        rows.append([name, *(_share(within, _suspicious(rate)) for rate in rates)])
    return Grid(["Words", *(f"At {rate:.0%}" for rate in rates)], rows)


def students(records):
    groups = {name: [corpus] for name, corpus in STUDENTS.items()} | {"All": STUDENTS.values()}
    records = _of(records, corpus=groups["All"])
    checked = {
        "Honest": "honest",
        "A classmate's passage": "classmate",
        "Own other work": "own passage",
    }

    def checks(rate):
        return {title: (kind, _flagged(rate)) for title, kind in checked.items()}

    def score(kind, task, key):
        return kind, lambda found: _mean(found, task, key)

    reports = {
        "k given": score("report", "B", "bcubed_f"),
        "… without reading": score("report", "B blind", "bcubed_f"),
        "k not given": score("report", "C", "bcubed_f"),
        "… without  reading": score("report", "C blind", "bcubed_f"),
    }
    located = {
        "Too short for a verdict": ("honest", _inconclusive),
        "A, macro F": score("classmate", "A", "macro_f"),
        "… without reading": score("classmate", "A blind", "macro_f"),
    }
    joined = {"One essay": "honest", "One writer's two": "own two", "Two writers'": "two writers"}
    of_checks = {
        "honest": KIND_PRIORS["honest"],
        "classmate": KIND_PRIORS["intruded"],
        "own passage": KIND_PRIORS["patched"],
    }
    sentences = [
        {"sentence_scores": r["sentence_scores"], "weight": r["weight"]}
        for r in _weighted(records, of_checks)
    ]
    mixture = [
        {k: v for k, v in r.items() if k != "sentence_scores"} for r in _weighted(records, MIXTURE)
    ]
    return {
        "Suspicious at 5%": _by_group(records, groups, checks(0.05)),
        "Suspicious at 1%": _by_group(records, groups, checks(0.01)),
        "Passages located": _by_group(records, groups, located),
        "Honest essays accused, by length": _by_length(
            [r for r in _of(records, kind=["honest"]) if r["p_value"]],
            "words",
            [200, 300, 600, 1200, 2400],
            (0.05, 0.01),
        ),
        "Group reports, BCubed F": _by_group(records, groups, reports),
        "Divided": _by_group(records, groups, {t: (kind, _divided) for t, kind in joined.items()}),
        "Probabilities": _calibration(_probabilities("Students", mixture + sentences)),
    }


def prose(records):
    def splices(corpora):
        return lambda task: _of(
            records, corpus=corpora, kind=["intruded" if task == "A" else "mixed"]
        )

    accuracy = [row for name, corpora in ROWS.items() for row in _accuracy(name, splices(corpora))]
    kinds = (*ONE_AUTHOR, "intruded", "mixed")
    return students(records) | {
        "Other texts": Grid(["Texts", *MEASURES], accuracy),
        "Other texts divided": _by_group(records, ROWS, {k: (k, _divided) for k in kinds}),
        "Other texts suspicious at 5%": _by_group(
            records, ROWS, {k: (k, _flagged(0.05)) for k in kinds}
        ),
        "Probabilities on the essay splices": _calibration(
            _probabilities("Essays", _weighted(_of(records, corpus=["essays-en"]), KIND_PRIORS))
        ),
    }


def patchwork(records):
    return {
        "PAN accuracy": Grid(
            ["Texts", *MEASURES], _accuracy("PAN 2016 and 2017", lambda task: records)
        ),
        "PAN probabilities": _calibration(_probabilities("PAN", records)),
    }
