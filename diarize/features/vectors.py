"""The feature vector of a sentence, or of any other span."""

from collections.abc import Sequence

import numpy as np

from diarize.errors import InputError
from diarize.features.habits import count_habits
from diarize.features.items import Units
from diarize.features.membership import members_between
from diarize.features.relational import RELATIONAL_VIEWS, relational_percentiles
from diarize.features.table import Table
from diarize.text.document import prepare
from diarize.text.normalise import normalise
from diarize.text.sentences import split_sentences


def sentence_vectors(sentences: Units) -> Table:
    """Relational percentiles and habits, a row for each sentence."""
    habits = count_habits(sentences)
    relational = relational_percentiles({view: sentences.counts(view) for view in RELATIONAL_VIEWS})
    return Table.of(relational | habits.columns(habits.rates()), len(sentences))


def extract(
    text: str, spans: Sequence[tuple[int, int]] | None = None, *, language: str | None = None
) -> Table:
    """A feature vector for each span, or for each sentence. The other spans are "the rest"."""
    document = prepare(text, language=language, prose_only=False)
    spans = document.sentences if spans is None else spans
    if not len(spans) or not all(0 <= start < end <= len(text) for start, end in spans):
        raise InputError("spans must be one or more (start, end) pairs that lie inside the text")
    pieces = [" ".join(normalise(text[start:end]).text.split()) for start, end in spans]
    split = [
        [piece[start:end] for start, end in split_sentences(piece, document.language)] or [piece]
        for piece in pieces
    ]
    sentences = Units([sentence for piece in split for sentence in piece], document.language)
    members = members_between(np.cumsum([0, *map(len, split)]))
    habits = count_habits(sentences)
    counts = {view: members @ sentences.counts(view) for view in RELATIONAL_VIEWS}
    columns = relational_percentiles(counts) | habits.columns(habits.rates(members))
    return Table.of(columns, len(spans))
