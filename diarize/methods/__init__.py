"""Changepoint algorithms, published methods and baselines, for `method=` and for the bench."""

from diarize.methods.catalogue import NAMES
from diarize.methods.custom import from_changepoints
from diarize.methods.signals import sentences, signal

__all__ = ["NAMES", "from_changepoints", "sentences", "signal"]
