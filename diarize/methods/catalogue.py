"""The methods by name, with the tuned settings and hit rates that ship with the package."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from diarize.errors import InputError
from diarize.methods.base import Labeller, LabellingInput, Tunable
from diarize.methods.baselines import EqualParts, LastFifth, NoBorder, RandomBorders
from diarize.methods.changepoints import COSTS, SEARCHES, Changepoints
from diarize.methods.karas import ALL_TERMS, Karas
from diarize.methods.kuznetsov import Kuznetsov
from diarize.methods.pqplaginn import PQPlagInn
from diarize.methods.signals import SIGNALS
from diarize.methods.sittar import Sittar
from diarize.models.archive import load_archive
from diarize.models.scorer import Scorer

_NAMED: dict[str, Labeller] = {
    **{search: Changepoints(search) for search in SEARCHES},
    "kernel": Changepoints("pelt", "rbf"),
    "kuznetsov": Kuznetsov(),
    "sittar": Sittar(),
    "karas": Karas(),
    "karas-all": Karas(ALL_TERMS),
    "pqplaginn": PQPlagInn(),
    "equal-parts": EqualParts(),
    "random": RandomBorders(),
    "no-border": NoBorder(),
    "last-fifth": LastFifth(),
}
NAMES = tuple(_NAMED)
"""The names that `method=` and the bench take, beside "default"."""


def by_name(name: object) -> Labeller:
    """An untuned method. A search takes a cost and a signal, as in "pelt+rbf+relational"."""
    head, *choices = str(name).split("+")
    if not isinstance(name, str) or head not in _NAMED:
        raise InputError(f"unknown method {name!r}: choose from default, {', '.join(NAMES)}")
    method = _NAMED[head]
    if not choices:
        return method
    if not isinstance(method, Changepoints):
        raise InputError(f"the method {head} takes no cost or signal")
    costs, signals = ([c for c in choices if c in known] for known in (COSTS, SIGNALS))
    if len(costs) > 1 or len(signals) > 1 or len(costs + signals) < len(choices):
        raise InputError(
            f"unknown method {name!r}: {head} takes one cost ({', '.join(COSTS)}) and one signal "
            f"({', '.join(SIGNALS)})"
        )
    return Changepoints(method.search, *costs or [method.cost], *signals or [method.signal])


def every_method() -> list[Labeller]:
    searches = [Changepoints(a, b, c) for a in SEARCHES for b in COSTS for c in SIGNALS]
    return list(dict.fromkeys([*_NAMED.values(), *searches]))


TUNED_PATH, TUNED_KIND = Path(__file__).with_name("tuned.zip"), "set of tuned methods"


class HitRates(NamedTuple):
    """How often a method was right on documents that it was not tuned on.

    `found` is the share of flagged text that is foreign, of text given to its author, or of
    breaches next to a true one. `other` is the share of unflagged text that is foreign, or of
    documents with the right number of authors.
    """

    found: float
    other: float


def case_of(inputs: LabellingInput) -> str:
    return "given count" if inputs.n_authors else inputs.task


def _from_parts(parts: Mapping[str, bytes]) -> dict[str, tuple[dict, Scorer]]:
    """For each tuning corpus, the methods' records and Kuznetsov's trees."""
    return {
        corpus: (
            json.loads(parts[f"{corpus}.json"]),
            Scorer.from_parts(parts, f"{corpus}-kuznetsov"),
        )
        for corpus in ("patchwork", "prose")
    }


def tuned_for(method: Labeller, corpus: str, inputs: LabellingInput) -> tuple[Labeller, HitRates]:
    records, trees = load_archive(TUNED_PATH, TUNED_KIND, _from_parts)[corpus]
    setting, *rates = records[method.describe()][case_of(inputs)]
    if isinstance(method, Kuznetsov):
        method = replace(method, trees=trees)
    if isinstance(method, Tunable):
        method = replace(method, setting=setting)
    return method, HitRates(*rates)
