"""Each named method's tuned setting and measured hit rates, as stored with the package."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from diarize.methods.base import Labeller, LabellingInput, Tunable
from diarize.methods.kuznetsov import Kuznetsov
from diarize.models.archive import load_archive
from diarize.models.scorer import Scorer

PATH, KIND = Path(__file__).with_name("tuned.zip"), "set of tuned methods"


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
    records, trees = load_archive(PATH, KIND, _from_parts)[corpus]
    setting, *rates = records[method.describe()][case_of(inputs)]
    if isinstance(method, Kuznetsov):
        method = replace(method, trees=trees)
    if isinstance(method, Tunable):
        method = replace(method, setting=setting)
    return method, HitRates(*rates)
