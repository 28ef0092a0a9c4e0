"""Karaś, Śpiewak and Sobecki (2017): the Wilcoxon signed-rank test between paragraphs.

As published, a text without paragraphs is cut every 10 sentences, and the floor(0.3 x paragraphs)
+ 1 lowest p-values are breaches. Chosen here: equal pairs are dropped from the test, and its
variance is corrected for ties. Paragraphs and stop words are this project's, and tags are
Universal, not Penn. Tasks A to C go through `grouping`.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

from diarize.features.items import VIEWS, count
from diarize.features.matrices import members_between
from diarize.features.syntax import occurrences
from diarize.methods.base import UNTAGGED, Labeller, LabellingInput, Labels
from diarize.methods.grouping import answer_from_breaks
from diarize.methods.signals import signal_of
from diarize.text.annotation import Annotator

SUBMITTED = ("words", "tags", "function words")
ALL_TERMS = ("words", "punctuation", "tags", "function words", "word 3-grams")
# The paper's m and p.
_SENTENCES_A_SECTION, _SHARE_OF_BREACHES = 10, 0.3


def _tag_counts(inputs: LabellingInput) -> sparse.csr_array:
    """Sentences by parts of speech, or by word shapes where there is no tagger."""
    if inputs.annotation is None:
        found = inputs.units.field("shape").where(np.asarray(inputs.units.tokens["word"]))
    else:
        found = occurrences([word.tag for word in words] for words in inputs.annotation.sentences)
    return count(found, len(inputs))


def _counts(inputs: LabellingInput, term: str) -> sparse.csr_array:
    if term == "word 3-grams":
        return count(VIEWS["words"](inputs.units).ngrams(3), len(inputs))
    return _tag_counts(inputs) if term == "tags" else inputs.units.counts(term)


def tfidf(counts: sparse.csr_array) -> sparse.csr_array:
    """Equations 5 to 7, with paragraphs for documents."""
    found_in = np.maximum(np.bincount(counts.indices, minlength=counts.shape[1]), 1)
    per_term = sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1))
    return per_term @ counts.astype(float) @ sparse.diags_array(np.log(counts.shape[0] / found_in))


def p_value(differences: NDArray) -> float:
    """Equations 1 to 4: two-sided, by the normal approximation. Equal pairs are dropped.

    Unlike the paper, scipy corrects the variance for tied ranks.
    """
    if not differences.any():
        return 1.0
    return float(stats.wilcoxon(differences, method="approx").pvalue)


@dataclass(frozen=True)
class Karas(Labeller):
    terms: tuple[str, ...] = SUBMITTED

    def describe(self) -> str:
        return f"Karaś et al. 2017, on {', '.join(self.terms)}"

    def notes(self, annotator: Annotator | None) -> tuple[str, ...]:
        return () if annotator else (UNTAGGED,)

    def labels(self, inputs: LabellingInput) -> Labels:
        starts = np.flatnonzero(inputs.document.opens_paragraph)
        if len(starts) == 1:
            starts = np.arange(0, len(inputs), _SENTENCES_A_SECTION)
        paragraphs = members_between(np.append(starts, len(inputs)))
        parts = [tfidf(paragraphs @ _counts(inputs, term)) for term in self.terms]
        vectors = sparse.hstack(parts, format="csr")
        changes = sparse.csr_array(vectors[1:] - vectors[:-1])
        p_values = [p_value(changes.data[a:b]) for a, b in pairwise(changes.indptr)]
        # Equation 9.
        wanted = int(_SHARE_OF_BREACHES * len(starts)) + 1
        breaks = starts[1:][np.argsort(p_values, kind="stable")[:wanted]]
        return answer_from_breaks(inputs, signal_of(inputs, "tfidf"), breaks.tolist())
