"""Each named method's tuned setting and measured hit rates, as stored with the package."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from diarize.methods.base import Labeller, Question, Tunable
from diarize.methods.kuznetsov import Kuznetsov
from diarize.models.archive import read_archive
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


def case_of(question: Question) -> str:
    return "given count" if question.n_authors else question.task


@cache
def _stored(preset: str) -> tuple[dict, Scorer]:
    parts = read_archive(PATH, KIND)
    return json.loads(parts[f"{preset}.json"]), Scorer.from_parts(parts, f"{preset}-kuznetsov")


def tuned_for(method: Labeller, preset: str, question: Question) -> tuple[Labeller, HitRates]:
    records, trees = _stored(preset)
    setting, *rates = records[method.describe()][case_of(question)]
    if isinstance(method, Kuznetsov):
        method = replace(method, trees=trees)
    if isinstance(method, Tunable):
        method = replace(method, setting=setting)
    return method, HitRates(*rates)
