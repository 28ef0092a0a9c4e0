"""The features of each sentence of a document."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from diarize.features.comparison import Comparer, Counts
from diarize.features.habits import Habits, count_habits
from diarize.features.items import Units, count
from diarize.features.relational import RELATIONAL_VIEWS, relational_percentiles
from diarize.features.similarity import STYLE_VIEWS, TOPIC_VIEWS, View
from diarize.features.style import StyleSpace
from diarize.features.syntax import syntax_rates, syntax_views
from diarize.features.table import Table
from diarize.text.annotation import Annotator
from diarize.text.document import Document

# Stored models name this view of the sentence embeddings.
EMBEDDING_VIEW = "voice: within the text"
# A model with the learned comparison needs only these views, which saves a tenth of the time.
_VIEWS_WITH_COMPARISON = ("content words", "word pairs", "character 3-grams", "character 4-grams")
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[a-z]{3}.)")


@dataclass(frozen=True, eq=False)
class SentenceFeatures:
    """What the scorers' tables are built from. Each array has a row for each judged sentence.

    A model has a style space, the learned comparison, or neither.

    Attributes:
        words: The number of words.
        opens_paragraph: Whether the sentence starts a paragraph.
        habits: The counts of habits.
        relational: The relational percentiles.
        views: Weighted vectors, by feature name, such as "topic: names".
        cues: How the sentence starts and ends, which shows its ties to its neighbours.
        content_words: Counts of stems.
        space: The model's style space.
        space_counts: Counts of the items of `space`.
        embeddings: A neural encoder's embedding, multiplied by the number of words.
        comparer: The model's learned comparison.
        counts: The counts that `comparer` reads.
    """

    words: NDArray[np.float64]
    opens_paragraph: NDArray[np.bool_]
    habits: Habits
    relational: Table
    views: dict[str, View]
    cues: Table
    content_words: sparse.csr_array
    space: StyleSpace | None
    space_counts: sparse.csr_array | None
    embeddings: NDArray[np.float32] | None = None
    comparer: Comparer | None = None
    counts: Counts | None = None

    def __len__(self) -> int:
        return len(self.words)

    @property
    def relational_scores(self) -> NDArray[np.float64]:
        """Sentences by relational features, as z-scores within the document."""
        values = self.relational.values.astype(np.float64)
        return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)


def _cues(units: Units) -> Table:
    tokens = units.tokens
    first = np.flatnonzero(tokens["newline"]) + 1
    place = np.arange(len(tokens)) - first[units.token_units]
    columns: dict[str, ArrayLike] = {
        "class of the first word": tokens["word_class"][first],
        "opens with a capital": tokens["capital"][first],
        "opens with capitals": tokens["upper"][first],
        "opens with a sign": ~tokens["word"][first],
        "early names": units.total(tokens["capital"] & (place > 0) & (place < 6)),
        "early words that point back": units.total(units.points_back & (place < 6)),
        "closing mark": [".?!:".find(text.rstrip("\"')]")[-1:]) for text in units.texts],
        "share of capitalised words": units.total(tokens["capital"]) / units.words,
        "share of function words": units.total(tokens["function"]) / units.words,
        "words": units.words,
    }
    return Table.of(columns, len(units))


def document_habits(document: Document, units: Units) -> Habits:
    """Count the usual habits, and three that only compare parts of one document."""
    run_together = units.tokens["word"] & (units.tokens["length"] >= 14)
    per_word = {
        "paragraph breaks": np.array(document.opens_paragraph) * any(document.opens_paragraph[1:]),
        "words of 14 letters or more": units.total(run_together),
        "capitals inside words": np.array([len(_INNER_CAPITAL.findall(t)) for t in units.texts]),
    }
    return count_habits(units).extended(per_word, units.words)


def sentence_features(
    document: Document,
    space: StyleSpace | None = None,
    annotator: Annotator | None = None,
    embeddings: NDArray[np.float32] | None = None,
    comparer: Comparer | None = None,
) -> SentenceFeatures:
    """Compute the features of a document's judged sentences.

    Args:
        document: The prepared text.
        space: A style space for its language.
        annotator: A tagger or parser, for features of syntax.
        embeddings: Sentences by dimensions, from a neural encoder.
        comparer: The learned comparison for its language.
    """
    units = Units(document.prose, document.language)
    habits = document_habits(document, units)
    views = {
        f"{family}: {view}": View.of_counts(units.counts(view), units.words, view in TOPIC_VIEWS)
        for family, names in (("topic", TOPIC_VIEWS), ("style", STYLE_VIEWS))
        for view in names
        if comparer is None or view in _VIEWS_WITH_COMPARISON
    }
    if annotator is not None:
        annotation = annotator.annotate(document.prose)
        for view, found in syntax_views(annotation).items():
            views[f"syntax: {view}"] = View.of_counts(count(found, len(units)), units.words, False)
        habits = habits.extended(syntax_rates(annotation), units.words)
    views["habit: all"] = View.of_habits(habits, units.words)
    if embeddings is not None:
        embeddings = embeddings * units.words[:, None].astype(np.float32)
        views[EMBEDDING_VIEW] = View.of(sparse.csr_array(embeddings), units.words, True)
    relational = relational_percentiles({view: units.counts(view) for view in RELATIONAL_VIEWS})
    return SentenceFeatures(
        words=units.words,
        opens_paragraph=np.array(document.opens_paragraph),
        habits=habits,
        relational=Table.of(relational, len(units)),
        views=views,
        cues=_cues(units),
        content_words=units.counts("content words"),
        space=space,
        space_counts=None if space is None else space.counts(units),
        embeddings=embeddings,
        comparer=comparer,
        counts=comparer and Counts.of(units, habits, comparer.background.common_words),
    )
