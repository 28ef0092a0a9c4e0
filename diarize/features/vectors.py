"""The feature vector of a sentence, or of any other span."""

from collections.abc import Sequence

import numpy as np

from diarize.errors import InputError
from diarize.features.habits import count_habits
from diarize.features.items import Units
from diarize.features.matrices import members_between
from diarize.features.relational import RELATIONAL_VIEWS, relational_percentiles
from diarize.features.table import Table
from diarize.text.document import prepare
from diarize.text.normalise import normalise
from diarize.text.sentences import split_sentences


def sentence_vectors(sentences: Units) -> Table:
    """Compute the relational percentiles and the rates of habits of each sentence."""
    habits = count_habits(sentences)
    relational = relational_percentiles({view: sentences.counts(view) for view in RELATIONAL_VIEWS})
    return Table.of(relational | habits.columns(habits.rates()), len(sentences))


def extract(
    text: str, spans: Sequence[tuple[int, int]] | None = None, *, language: str | None = None
) -> Table:
    """Compute a feature vector for each sentence of a text, or for each of the given spans.

    The "relational" features say how frequent a span's words and character n-grams are in all
    the other spans. The "habit" features are rates per word or per sentence. Nothing is set
    aside, and no trained model is used.

    Args:
        text: The whole text.
        spans: Half-open (start, end) character offsets into `text`. By default, its sentences.
        language: A language code, such as "en". By default, it is detected.

    Returns:
        A table whose `values` is an array of spans by features, and whose `names` are the features.

    Raises:
        InputError: The text or the language cannot be used, `spans` is empty, or a span is empty
            or lies outside the text.

    Examples:
        >>> from diarize.features import extract
        >>> table = extract("Red fox, red owl. The hen ran.", language="en")
        >>> len(table)
        2
        >>> table["habit: commas"].tolist()
        [0.25, 0.0]
    """
    document = prepare(text, language=language, prose_only=False)
    spans = document.sentences if spans is None else spans
    if not len(spans) or not all(0 <= start < end <= len(text) for start, end in spans):
        raise InputError("spans must be one or more (start, end) pairs that lie inside the text")
    passages = [" ".join(normalise(text[start:end]).text.split()) for start, end in spans]
    split = [
        [passage[start:end] for start, end in split_sentences(passage, document.language)]
        or [passage]
        for passage in passages
    ]
    sentences = Units([sentence for passage in split for sentence in passage], document.language)
    members = members_between(np.cumsum([0, *map(len, split)]))
    habits = count_habits(sentences)
    counts = {view: members @ sentences.counts(view) for view in RELATIONAL_VIEWS}
    columns = relational_percentiles(counts) | habits.columns(habits.rates(members))
    return Table.of(columns, len(spans))
