"""After Mansoorizadeh et al. (2016), reconstructed from the survey by Stamatatos et al.

Several TF-IDF spaces are combined, k-means forms 20 clusters, and the links inside them are scored
afterwards. The spaces' items and their equal weights are this project's choice. Classes of function
words and word endings stand in for parts of speech.
"""

from collections import Counter

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer

from crossdoc.methods.common import ClusteringInput, LabelsAndLinks, coordinates, k_means, links
from diarize.features.items import count

_CLUSTERS = 20
# In words.
_SENTENCE_BIN = 5


def _spaces(inputs: ClusteringInput) -> list[sparse.csr_array]:
    units, tokens = inputs.units, inputs.units.tokens
    is_word = tokens["word"]
    is_punctuation = ~(is_word | tokens["number"] | tokens["newline"])
    words, tags = units.field("lower").where(is_word), units.field("shape").where(is_word)
    items = [
        words,
        words.ngrams(2),
        tags,
        tags.ngrams(2),
        units.field("lower").where(is_punctuation),
        words._replace(hashes=tokens["length"][is_word].astype(np.uint64)),
    ]
    sentence_lengths = [
        Counter(len(sentence.split()) // _SENTENCE_BIN for sentence in prose)
        for prose in inputs.prose
    ]
    counts = [count(own, len(inputs)) for own in items]
    return [*counts, sparse.csr_array(DictVectorizer().fit_transform(sentence_lengths))]


def answer(inputs: ClusteringInput) -> LabelsAndLinks:
    spaces = [TfidfTransformer().fit_transform(own) for own in _spaces(inputs) if own.nnz]
    # Each space has unit length, so a dot product is the mean of the spaces' cosines.
    points = coordinates(sparse.hstack(spaces, format="csr")) / np.sqrt(len(spaces))
    labels = k_means(points, int(np.clip(_CLUSTERS, inputs.fewest, inputs.most)))
    return labels, links(points @ points.T, labels)
