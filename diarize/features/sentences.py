"""All that is counted in a document, sentence by sentence."""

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

# The learned comparison makes the other views needless, and they take a tenth of the time.
_BESIDE_COMPARISON = ("content words", "word pairs", "character 3-grams", "character 4-grams")
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[a-z]{3}.)")


@dataclass(frozen=True, eq=False)
class SentenceFeatures:
    words: NDArray[np.float64]
    opens_paragraph: NDArray[np.bool_]
    habits: Habits
    relational: Table
    # Keyed by feature name: "topic: names", "style: punctuation" and so on.
    views: dict[str, View]
    # How each sentence starts and ends, which says how tightly it is tied to its neighbours.
    cues: Table
    content_words: sparse.csr_array
    space: StyleSpace | None
    space_counts: sparse.csr_array | None
    # A neural encoder's vector for each sentence, times its words.
    embeddings: NDArray[np.float32] | None = None
    # A model has either a style space or the learned comparison, which reads these counts.
    comparer: Comparer | None = None
    counts: Counts | None = None

    def __len__(self) -> int:
        return len(self.words)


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
    """With those that tell the parts of one document apart, but little about whole documents."""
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
    units = Units(document.prose, document.language)
    habits = document_habits(document, units)
    views = {
        f"{family}: {view}": View.of_counts(units.counts(view), units.words, family == "topic")
        for family, names in (("topic", TOPIC_VIEWS), ("style", STYLE_VIEWS))
        for view in names
        if comparer is None or view in _BESIDE_COMPARISON
    }
    if annotator is not None:
        annotation = annotator.annotate(document.prose)
        for view, found in syntax_views(annotation).items():
            views[f"syntax: {view}"] = View.of_counts(count(found, len(units)), units.words, False)
        habits = habits.extended(syntax_rates(annotation), units.words)
    views["habit: all"] = View.of_habits(habits, units.words)
    if embeddings is not None:
        embeddings = embeddings * units.words[:, None].astype(np.float32)
        views["voice: within the text"] = View.of(sparse.csr_array(embeddings), units.words, True)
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
