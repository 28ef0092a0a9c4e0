"""The recipe of the shipped settings of the methods."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from diarize.datasets.corpus import read_corpus
from diarize.datasets.loading import NAMES, data_folder, load
from diarize.datasets.problem import Problem
from diarize.datasets.splicing import splice
from diarize.evaluation.entrants import Tuner, true_labels
from diarize.evaluation.tuning import inner_splits
from diarize.methods.base import Labeller, LabellingInput, Labels, all_but_main
from diarize.methods.catalogue import NAMES as METHOD_NAMES
from diarize.methods.catalogue import TUNED_KIND, every_method
from diarize.methods.kuznetsov import Kuznetsov
from diarize.models.archive import json_bytes, write_archive
from diarize.pipeline.offsets import run_edges
from recipes.sliver import sized

_CASES = ("intrusions", "given count", "diarization", "breaches")
_DOCUMENTS, _FOLDS = 48, 3
# Enough to try every candidate of every method.
_BUDGET = 30


def _patchwork() -> dict[str, list[Problem]]:
    rng, sets = np.random.default_rng(0), dict(zip(_CASES, map(load, NAMES), strict=True))
    return {
        case: [problems[index] for index in rng.permutation(len(problems))[:_DOCUMENTS]]
        for case, problems in sets.items()
    }


def _prose() -> dict[str, list[Problem]]:
    essays = read_corpus([data_folder() / "authors" / "essays-en.jsonl"])

    def spliced(**kinds: float) -> list[Problem]:
        return splice(essays, sized(_DOCUMENTS, 4), seed=1, varied=False, folds=_FOLDS, kinds=kinds)

    # One-author essays teach the searches to find nothing.
    open_count = spliced(mixed=0.6, honest=0.3, shifted=0.1)
    given = [replace(p, n_authors=len({t.author for t in p.truth or ()})) for p in spliced(mixed=1)]
    breaches = [replace(problem, task="breaches") for problem in open_count]
    return dict(zip(_CASES, (spliced(intruded=1), given, open_count, breaches), strict=True))


def hits(inputs: LabellingInput, labels: Labels, truth: Labels) -> NDArray[np.float64]:
    """Hits and trials, for each of the two fields of `HitRates`."""
    if inputs.task == "intrusions":
        foreign, flagged = all_but_main(truth, inputs.lengths), labels == 1
        return np.array(
            [[foreign[which].sum(), which.sum()] for which in (flagged, ~flagged)], float
        )
    if inputs.task == "breaches":
        found, true = run_edges(labels)[1:-1], run_edges(truth)[1:-1]
        near = np.isin(found, [true - 1, true, true + 1])
        return np.array([[near.sum(), len(found)], [0, 0]], float)
    shared = np.zeros((labels.max() + 1, truth.max() + 1))
    np.add.at(shared, (labels, truth), inputs.lengths / inputs.lengths.mean())
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return np.array([[right, len(labels)], [len(set(labels)) == len(set(truth)), 1]], float)


def _record(method: Labeller, problems: Sequence[Problem], tuner: Tuner) -> list[float | None]:
    """The setting from all problems, and hit rates from cross-validation."""
    counts = np.zeros((2, 2))
    for training, held_out in inner_splits(problems, 0):
        fitted = tuner.fit(method, training)
        for problem in held_out:
            inputs = tuner.cached_inputs(problem)
            counts += hits(inputs, fitted.labels(inputs), true_labels(inputs, problem))
    rates = (counts[:, 0] + 0.5) / (counts[:, 1] + 1)
    return [getattr(tuner.fit(method, problems), "setting", None), *rates.round(3).tolist()]


def build(path: Path) -> None:
    parts: dict[str, bytes] = {}
    for preset, sets in {"patchwork": _patchwork(), "prose": _prose()}.items():
        tuner, records = Tuner(preset, budget=sized(_BUDGET, 2)), {}
        # The named methods come first, and then every search with every cost and signal.
        for method in every_method()[: sized(None, len(METHOD_NAMES))]:
            records[method.describe()] = {c: _record(method, sets[c], tuner) for c in _CASES}
            print(preset, method.describe(), records[method.describe()], flush=True)
        trained = tuner.fit(Kuznetsov(), sets["intrusions"])
        assert isinstance(trained, Kuznetsov)
        trees = trained.trees
        assert trees is not None
        parts |= {f"{preset}.json": json_bytes(records), **trees.to_parts(f"{preset}-kuznetsov")}
    write_archive(path, TUNED_KIND, parts)
