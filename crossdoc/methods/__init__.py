"""Published methods and baselines, for `method=`."""

from collections.abc import Callable
from typing import NamedTuple

from crossdoc.methods import (
    bagnall,
    baselines,
    karas,
    kocher,
    mansoorizadeh,
    sari,
    vartapetiance,
    zmiycharov,
)
from crossdoc.methods.common import ClusteringInput, LabelsAndLinks
from diarize.errors import InputError

# These hold the full matrix, and some cluster it once for each number of authors.
MAX_TEXTS = 1_000


class PublishedMethod(NamedTuple):
    answer: Callable[[ClusteringInput], LabelsAndLinks]
    description: str
    max_texts: int = MAX_TEXTS


METHODS = {
    "karas": PublishedMethod(
        karas.superbit, "After Karaś et al. (2017), reconstructed, with SuperBit."
    ),
    "karas-minhash": PublishedMethod(
        karas.minhash, "After Karaś et al. (2017), reconstructed, with MinHash."
    ),
    "kocher": PublishedMethod(kocher.answer, "After Kocher (2016), reconstructed."),
    "sari": PublishedMethod(sari.answer, "After Sari and Stevenson (2016), reconstructed."),
    "zmiycharov": PublishedMethod(
        zmiycharov.answer, "After Zmiycharov et al. (2016), reconstructed."
    ),
    "mansoorizadeh": PublishedMethod(
        mansoorizadeh.answer, "After Mansoorizadeh et al. (2016), reconstructed."
    ),
    "vartapetiance": PublishedMethod(
        vartapetiance.answer, "After Vartapetiance and Gillam (2016), reconstructed."
    ),
    "bagnall": PublishedMethod(
        bagnall.answer, "After Bagnall (2016), reconstructed.", bagnall.MAX_TEXTS
    ),
    "random": PublishedMethod(baselines.random, "The PAN baseline of random groups and scores."),
    "singleton": PublishedMethod(
        baselines.singleton, "The PAN baseline of a group for each text; no links."
    ),
    "cosine": PublishedMethod(
        baselines.cosine, "The PAN baseline of word frequencies; links, no groups."
    ),
}


def check(method: object, size: int) -> None:
    if not isinstance(method, str) or method not in ("default", *METHODS):
        raise InputError(f"unknown method {method!r}: choose from default, {', '.join(METHODS)}")
    if method != "default" and size > (most := METHODS[method].max_texts):
        raise InputError(f"the method {method} takes at most {most:,} texts, not {size:,}")
    if method == "bagnall":
        bagnall.require_torch()
