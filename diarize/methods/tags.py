"""Parts of speech for the published methods, and what stands in for them without a tagger."""

import numpy as np
from scipy import sparse

from diarize.features.items import count
from diarize.features.syntax import occurrences
from diarize.methods.base import LabellingInput

UNTAGGED = (
    "It ran without a tagger: classes of function words and word endings stand in for parts of "
    "speech. Pass an annotator to run it as published."
)


def tag_counts(inputs: LabellingInput) -> sparse.csr_array:
    """Sentences by parts of speech."""
    if inputs.annotation is None:
        found = inputs.units.field("shape").where(np.asarray(inputs.units.tokens["word"]))
    else:
        found = occurrences([word.tag for word in words] for words in inputs.annotation.sentences)
    return count(found, len(inputs))
