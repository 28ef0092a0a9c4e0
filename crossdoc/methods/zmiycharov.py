"""Zmiycharov et al. (2016), as Stamatatos et al. describe them: a supervised classifier of pairs,
over lengths, variety, word frequencies and grammar. Word endings stand in for parts of speech.
The classifier is this project's, trained on the PAN problems and kept in the linking model.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import expit

from crossdoc.grouping import Pairs
from crossdoc.methods.common import Answer, Question
from diarize.linking.collection import Collection
from diarize.linking.profiles import profile


def answer(question: Question) -> Answer:
    first, second = np.triu_indices(len(question), 1)
    table = Collection(profile(question.prose, question.language), None).table(first, second)
    scores = expit(question.model.classic.log_odds(table))
    labels = fcluster(linkage(1 - scores, "average"), 0.5, "distance")
    return labels, Pairs(first, second, scores)
