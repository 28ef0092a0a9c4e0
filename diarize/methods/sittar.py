"""After Sittar, Iqbal and Nawab (2016), reconstructed: k-means on distances between groups.

As published, a group has 7 sentences in Task A and 5 in B and C. Chosen here: nine of the 15
measures, the standardised Euclidean distance, and the range of the random k, 2 to 10.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from diarize.methods.base import Labeller, LabellingInput, Labels, all_but_main, standardised


def lexical_measures(text: str) -> list[float]:
    """Fifteen measures. The overview paper names the first six; the others are of their kind."""
    words = text.lower().split()
    digits, letters, capitals = (sum(map(f, text)) for f in (str.isdigit, str.isalpha, str.isupper))
    spaces = text.count(" ")
    others = len(text) - digits - letters - spaces
    return [
        len(text),
        len(words),
        sum(map(len, words)) / len(words),
        *(found / len(text) for found in (digits, letters, spaces, capitals, others)),
        *(digits, letters, spaces, capitals, others),
        sum(len(word) <= 3 for word in words) / len(words),
        len(set(words)) / len(words),
    ]


@dataclass(frozen=True)
class Sittar(Labeller):
    description = "after Sittar et al. 2016, reconstructed"

    def labels(self, inputs: LabellingInput) -> Labels:
        inputs.refuse_if_long("it compares every group of sentences with every other")
        is_task_a = inputs.task == "intrusions"
        k = min(2, len(inputs)) if is_task_a else inputs.random_count(inputs.random())
        size = min(7 if is_task_a else 5, len(inputs) // k)
        prose = inputs.document.prose
        groups = [" ".join(prose[first : first + size]) for first in range(0, len(prose), size)]
        measures = standardised(np.array([lexical_measures(group) for group in groups]))
        with warnings.catch_warnings():
            # Groups that are all alike leave clusters empty, which the result shows.
            warnings.simplefilter("ignore", ConvergenceWarning)
            means = KMeans(k, n_init=10, random_state=inputs.seed)
            clusters = means.fit_predict(cdist(measures, measures))
        labels = clusters[np.arange(len(prose)) // size].astype(np.int64)
        return all_but_main(labels, inputs.lengths) if is_task_a else labels
