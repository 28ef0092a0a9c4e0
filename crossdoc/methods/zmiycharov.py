"""Zmiycharov et al. (2016), as Stamatatos et al. describe them: a supervised classifier of pairs,
over lengths, variety, word frequencies and grammar. Masked words stand in for parts of speech.
The classifier is this project's, and is kept in the linking model.
"""

from scipy.cluster.hierarchy import fcluster, linkage

from crossdoc.methods.common import ClusteringInput, LabelsAndLinks
from diarize.writers import baseline_links


def answer(inputs: ClusteringInput) -> LabelsAndLinks:
    pairs = baseline_links(inputs.prose, inputs.language, inputs.model)
    return fcluster(linkage(1 - pairs.scores, "average"), 0.5, "distance"), pairs
