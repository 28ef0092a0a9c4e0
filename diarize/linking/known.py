"""How alike texts are to one author's known writing."""

import numpy as np

from diarize.features.table import Table
from diarize.linking.norms import Norms
from diarize.linking.profiles import Profiles
from diarize.linking.voices import known_columns

# The verifier has seen few longer texts, and must not grow surer without end.
_LONGEST = 5_000


def against_known(texts: Profiles, known: Profiles, norms: Norms) -> Table:
    """A row for each of `texts`.

    Subject and genre are left out. In the corpora no student writes twice on one subject, and a
    verifier that saw it would hold that against one who does.
    """
    pooled = known.pooled()
    placed, each = norms.place(texts), norms.place(known)
    weights = np.sqrt(known.words) / np.sqrt(known.words).sum()
    columns = {}
    for name, values in norms.similarities(placed, norms.place(pooled)).items():
        columns[f"pooled: {name}"] = values[:, 0]
    for name, values in norms.similarities(placed, each).items():
        columns[f"mean: {name}"] = values @ weights
    # An author whose own texts differ may well write another that differs.
    pairs = np.outer(weights, weights) * ~np.eye(len(known), dtype=bool)
    among = norms.similarities(each, each)
    for name in ("style beyond strangers", "habits"):
        columns[f"among known: {name}"] = (among[name] * pairs).sum()
    columns["known: spread over texts"] = pairs.sum()
    del columns["pooled: genre"], columns["mean: genre"]
    columns["length: text"] = np.log(np.minimum(texts.words, _LONGEST))
    columns["length: known"] = np.log(min(pooled.words[0], 2 * _LONGEST))
    if texts.voices is not None and known.voices is not None:
        columns |= known_columns(texts.voices, known.voices, known.words)
    return Table.of(columns, len(texts))
