"""Tables from the records of `measuring.measure`."""

from collections import Counter

import numpy as np
from scipy.stats import binomtest

from diarize.datasets.splicing import MIXINGS
from diarize.evaluation.metrics import brier, calibration_error
from diarize.evaluation.statistics import interval
from diarize.evaluation.tables import Grid
from diarize.training.examples import KIND_PRIORS

MEASURES = {
    "A, macro F": ("A", "macro_f"),
    "B, BCubed F": ("B", "bcubed_f"),
    "C, BCubed F": ("C", "bcubed_f"),
    "Breaches, WinF": ("breaches", "win_f"),
    "Breaches, WindowDiff": ("breaches", "window_diff"),
}
STUDENTS = {
    "UK university": ("university-uk-en",),
    "US university": ("university-us-en",),
    "School": ("school-en",),
    "Learners of English": ("learners-en",),
    "Learners of Spanish": ("learners-es",),
    "Second-language university, left out": ("students-en",),
}
# Whole corpora that no part of the model has learned from.
GENRES = {
    "Academic essays": ("essays-en",),
    "Technical proposals": ("proposals-en",),
    "An organisation's blog": ("carpentries-en",),
    "A mailing list": ("extropians-en",),
}
NEW_TO_0_2 = ("carpentries-en", "extropians-en")
OTHERS = {
    "Edited articles": ("opensource-com-en", "tech-articles-en"),
    "Blog posts": ("blogs-en",),
    "Newswire": ("newswire-en",),
    "Speeches at the UN": ("un-debate-en",),
    "Spanish film reviews": ("film-reviews-es",),
    "German speeches": ("speeches-de",),
    "German abstracts": ("papers-de",),
    "Portuguese students": ("essays-uol-pt",),
    "Portuguese news": ("news-pt",),
    "French speeches and blogs": ("speeches-fr", "blogs-fr"),
    "Novels in four languages": ("fiction-de", "fiction-es", "fiction-fr", "fiction-pt"),
    "Dutch columns": ("opinion-nl",),
    "Greek columns and reviews": ("opinion-el", "reviews-el"),
    "Ukrainian": ("writers-uk",),
}
NEW_TO_OPEN = {"Dutch": ("opinion-nl",), "Greek": ("opinion-el",)}
# The prior's shares of the four sets on which `segment`'s probabilities are measured.
MIXTURE = {
    "honest": KIND_PRIORS["honest"],
    "own two": KIND_PRIORS["shifted"],
    "two writers": KIND_PRIORS["mixed"] * MIXINGS["wholes"],
    "report": KIND_PRIORS["mixed"] * MIXINGS["parts"],
}
CHECKED = {"Honest": "honest", "A stranger's passage": "classmate", "Own other work": "own passage"}
JOINED = {"One text": "honest", "One writer's two": "own two", "Two writers'": "two writers"}


def corpora(groups):
    return [corpus for own in groups.values() for corpus in own]


def _with_total(groups, name="All"):
    return groups | {name: corpora(groups)}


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


def _accuracy(label, records, titles):
    rows = [
        [name, *(_mean(records, MEASURES[t][0] + suffix, MEASURES[t][1]) for t in titles)]
        for name, suffix in ((label, ""), ("… without reading", " blind"))
    ]
    return Grid(["Texts", *titles], rows)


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
    usual = dict(enumerate(totals))

    def brier_of_k(said, record):
        return sum(p**2 for p in said.values()) - 2 * said.get(record["n_authors"], 0) + 1

    top = (
        [r["k"][r["found"]] for r in counted],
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
    return _share([r for r in records if "found" in r], lambda record: record["found"] > 1)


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


def _checks(rate, titles=CHECKED):
    return {title: (CHECKED[title], _flagged(rate)) for title in titles}


def _score(kind, task, key):
    return kind, lambda found: _mean(found, task, key)


def _edits(records):
    edited = [r for r in records if "edited" in r and r["p_value"]]

    def flips(edit):
        # An essay that an edit leaves too short for a verdict has not flipped.
        judged = [r for r in edited if r["edited"][edit] != "inconclusive"]
        return _share(judged, lambda r: r["edited"][edit] != r["verdict"])

    def disagrees(record):
        return (
            record["p_value"] <= 0.01
            if record["edited"]["authors"] == 1
            else record["p_value"] > 0.2
        )

    rows = [
        ["The verdict flips without the last sentence", flips("shorter")],
        ["The verdict flips without paragraph breaks", flips("unbroken")],
        ["One author at p of 0.01 or less, or several at p over 0.2", _share(edited, disagrees)],
    ]
    return Grid(["Students' essays, honest and spliced", "Share"], rows)


def _mixture(records):
    """The records in the shares of the prior: for `segment`, and for the sentences' scores."""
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
    return mixture + sentences


def prose(records, earlier):
    """`earlier` are the records of release 0.2.0 on the corpora that it has not seen either."""
    students, genres = _with_total(STUDENTS, "All students"), _with_total(GENRES, "All left out")
    groups, divided = students | genres, {title: (k, _divided) for title, k in JOINED.items()}
    reports = {
        "k given": _score("report", "B", "bcubed_f"),
        "… without reading": _score("report", "B blind", "bcubed_f"),
        "k not given": _score("report", "C", "bcubed_f"),
        "… without  reading": _score("report", "C blind", "bcubed_f"),
        "A passage located, macro F": _score("classmate", "A", "macro_f"),
        "…  without reading": _score("classmate", "A blind", "macro_f"),
    }
    others = _checks(0.05, list(CHECKED)[:2]) | {"Honest, at 1%": ("honest", _flagged(0.01))}
    both = [
        _by_group(own, {name: NEW_TO_0_2}, _checks(0.05) | divided)
        for name, own in (("This release", records), ("0.2.0", earlier))
    ]
    essays = _of(records, corpus=["essays-en"], kind=["intruded", "mixed"])
    of_students, of_genres = (_of(records, corpus=corpora(own)) for own in (STUDENTS, GENRES))
    probabilities = [
        *_probabilities("Students", _mixture(of_students)),
        *_probabilities("Genres left out", _mixture(of_genres)),
        *_probabilities("Splices of the academic essays", _of(essays, kind=["mixed"]))[:2],
    ]
    honest = [r for r in _of(records, kind=["honest"]) if r["p_value"]]
    return {
        "Suspicious at 5%": _by_group(records, groups, _checks(0.05)),
        "Suspicious at 1%": _by_group(records, groups, _checks(0.01)),
        "Other texts suspicious": _by_group(records, _with_total(OTHERS), others),
        "Honest texts accused, by length": _by_length(
            honest, "words", [200, 300, 600, 1200, 2400], (0.05, 0.01)
        ),
        "Beside release 0.2.0": Grid(both[0].header, [*both[0].rows, *both[1].rows]),
        "Edits": _edits(records),
        "Group reports, BCubed F": _by_group(records, students, reports),
        "Divided": _by_group(records, groups, divided),
        "Academic essays": _accuracy("Academic essays, left out", essays, list(MEASURES)[:3]),
        "Probabilities": _calibration(probabilities),
    }


def beside_prose(records, of_prose):
    """The check of `open` on students' essays, and that of `prose` on the same."""
    columns = _checks(0.05, list(CHECKED)[:2]) | {"Honest, at 1%": ("honest", _flagged(0.01))}
    grid = _by_group(records, _with_total(STUDENTS), columns)
    caught = _by_group(of_prose, _with_total(STUDENTS), _checks(0.05, list(CHECKED)[1:2]))
    rows = [[*row, other[1]] for row, other in zip(grid.rows, caught.rows, strict=True)]
    return {"Open on students": Grid([*grid.header, "Caught by `prose`"], rows)}


def language_left_out(by_preset):
    """`segment` by each preset, and without reading, in the languages that `open` has not seen."""
    rows = []
    for language, corpus in NEW_TO_OPEN.items():
        for preset, records in by_preset.items():
            reports, honest = (_of(records, corpus=corpus, kind=[k]) for k in ("report", "honest"))
            scores = (_mean(reports, task, "bcubed_f") for task in "BC")
            rows.append([language, f"`{preset}`", *scores, _divided(honest)])
        blind = (_mean(reports, f"{task} blind", "bcubed_f") for task in "BC")
        rows.append([language, "Without reading", *blind, ""])
    header = ["Language", "Model", "k given", "k not given", "One text, divided"]
    return {"A language left out": Grid(header, rows)}


def patchwork(records):
    return {
        "PAN accuracy": _accuracy("PAN 2016 and 2017", records, MEASURES),
        "PAN probabilities": _calibration(_probabilities("PAN", records)),
    }
