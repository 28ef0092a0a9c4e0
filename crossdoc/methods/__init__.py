"""Published methods and baselines, for `method=`."""

from collections.abc import Callable
from typing import NamedTuple

from crossdoc.methods import bagnall, baselines, karas, kocher, sari, zmiycharov
from crossdoc.methods.common import Answer, Question
from diarize.errors import InputError

# These hold the full matrix, and some cluster it once for each number of authors.
MAX_TEXTS = 1_000


class Method(NamedTuple):
    answer: Callable[[Question], Answer]
    description: str
    max_texts: int = MAX_TEXTS


METHODS = {
    "karas": Method(karas.superbit, "After Karaś et al. (2017), reconstructed, with SuperBit."),
    "karas-minhash": Method(
        karas.minhash, "After Karaś et al. (2017), reconstructed, with MinHash."
    ),
    "kocher": Method(kocher.answer, "After Kocher (2016), reconstructed."),
    "sari": Method(sari.answer, "After Sari and Stevenson (2016), reconstructed."),
    "zmiycharov": Method(zmiycharov.answer, "After Zmiycharov et al. (2016), reconstructed."),
    "bagnall": Method(bagnall.answer, "After Bagnall (2016), reconstructed.", bagnall.MAX_TEXTS),
    "random": Method(baselines.random, "The PAN baseline of random groups and scores."),
    "singleton": Method(
        baselines.singleton, "The PAN baseline of a group for each text; no links."
    ),
    "cosine": Method(baselines.cosine, "The PAN baseline of word frequencies; links, no groups."),
}


def check(method: object, size: int) -> None:
    if not isinstance(method, str) or method not in ("default", *METHODS):
        raise InputError(f"unknown method {method!r}: choose from default, {', '.join(METHODS)}")
    if method != "default" and size > (most := METHODS[method].max_texts):
        raise InputError(f"the method {method} takes at most {most:,} texts, not {size:,}")
    if method == "bagnall":
        bagnall.require_torch()
