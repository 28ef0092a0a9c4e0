"""Make labelled documents from an author-labelled corpus, and fit a model to them."""

from diarize.datasets.corpus import read_corpus
from diarize.datasets.splicing import splice
from diarize.training.fitting import fit_model

__all__ = ["fit_model", "read_corpus", "splice"]
