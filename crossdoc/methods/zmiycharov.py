"""Zmiycharov et al. (2016), as Stamatatos et al. describe them: a supervised classifier of pairs,
over lengths, variety, word frequencies and grammar. Masked words stand in for parts of speech.
The classifier is this project's, and is kept in the linking model.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import expit

from crossdoc.methods.common import Answer, Question
from diarize.writers.collection import Collection
from diarize.writers.grouping import Pairs
from diarize.writers.measures import measure_against
from diarize.writers.profiles import profile


def answer(question: Question) -> Answer:
    model, texts = question.model, np.arange(len(question))
    profiles = profile(question.prose, question.language, model.comparison)
    measures = measure_against(profiles, texts, texts, *model.for_language(question.language))
    collection, scores = Collection.whole(profiles.words, measures), np.zeros(0)
    for text in texts[:-1]:
        later = texts[text + 1 :]
        table = collection.table(np.full(len(later), text), later, measures[text, later])
        scores = np.append(scores, expit(model.classic.log_odds(table)))
    first, second = np.triu_indices(len(question), 1)
    labels = fcluster(linkage(1 - scores, "average"), 0.5, "distance")
    return labels, Pairs(first, second, scores)
