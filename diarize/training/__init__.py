"""Make labelled documents from an author-labelled corpus, and fit a model to them."""

from diarize.training.corpus import read_corpus
from diarize.training.fitting import fit_model
from diarize.training.splicing import splice

__all__ = ["fit_model", "read_corpus", "splice"]
