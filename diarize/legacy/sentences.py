"""The features of each sentence of a document, and the views under which sentences are alike.

Every view is linear in the sentences, so the dot products of sentences, or of blocks of them,
are all that is needed to compare any two sets.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from diarize.features.comparison import Counts
from diarize.features.habits import Habits, count_habits
from diarize.features.items import Items, Units, count
from diarize.features.matrices import members_between
from diarize.features.relational import RELATIONAL_VIEWS, relational_percentiles
from diarize.features.syntax import occurrences, syntax_rates
from diarize.features.table import Table
from diarize.features.word_lists import WORD_CLASSES
from diarize.legacy.comparison import Comparer
from diarize.legacy.spaces import StyleSpace
from diarize.text.annotation import Annotation, Annotator, Word
from diarize.text.document import Document

TOPIC_VIEWS = ("content words", "names", "word pairs", "character 4-grams")
STYLE_VIEWS = (
    "function words",
    "punctuation",
    "phrasing pairs",
    "grammar pairs",
    "character 3-grams",
)
# Stored models name this view of the sentence embeddings.
EMBEDDING_VIEW = "voice: within the text"
# A model with the learned comparison needs only these views, which saves a tenth of the time.
_VIEWS_WITH_COMPARISON = ("content words", "word pairs", "character 3-grams", "character 4-grams")
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[a-z]{3}.)")
_POINTING_BACK = [WORD_CLASSES.index(c) for c in ("third person", "demonstratives", "connectives")]


def merged_rows(rows: sparse.csr_array, edges: NDArray[np.int64]) -> sparse.csr_array:
    """Sum the rows from each edge up to the next. The result may hold duplicate entries."""
    starts = rows.indptr[edges]
    cells = slice(starts[0], starts[-1])
    parts = (rows.data[cells], rows.indices[cells], starts - starts[0])
    return sparse.csr_array(parts, shape=(len(edges) - 1, rows.shape[1]))


@dataclass(frozen=True, eq=False)
class View:
    """A weighted vector for each sentence. The text's mean is the sum of these, per word.

    Attributes:
        shared: Sentences by the items that occur in more than one.
        private: Each sentence's squared norm over the items that only it has.
        with_mean: Each sentence's dot product with the mean.
        mean_norm: The squared norm of the mean.
        spread: The variance of the vectors about the mean, per word.
        centred: Whether the mean is subtracted before comparing.
    """

    shared: sparse.csr_array
    private: NDArray[np.float64]
    with_mean: NDArray[np.float64]
    mean_norm: float
    spread: float
    centred: bool

    @property
    def is_topic(self) -> bool:
        """Only views of topic are left uncentred, so that their cosines measure shared items."""
        return not self.centred

    @classmethod
    def of(cls, vectors: sparse.csr_array, words: NDArray[np.float64], centred: bool) -> "View":
        """Build a view from `vectors`, sentences by items, and each sentence's `words`."""
        n_units, n_items = vectors.shape
        items, values = vectors.indices.astype(np.intp), vectors.data.astype(np.float64)
        is_shared = np.bincount(items, minlength=n_items) > 1
        keep = is_shared[items]
        kept, alone = np.flatnonzero(keep), np.flatnonzero(~keep)
        columns = (np.cumsum(is_shared, dtype=np.int32) - 1)[items[kept]]
        row_starts = kept.searchsorted(vectors.indptr).astype(np.int32)
        shape = (n_units, max(np.count_nonzero(is_shared), 1))
        shared = sparse.csr_array((vectors.data[kept], columns, row_starts), shape=shape)
        mean = np.bincount(items, values, n_items) / words.sum()
        with_mean, mean_norm = vectors @ mean, float(mean @ mean)
        scatter = (values**2).sum() - 2 * words @ with_mean + words @ words * mean_norm
        units = np.repeat(np.arange(n_units), np.diff(vectors.indptr - row_starts))
        private = np.bincount(units, values[alone] ** 2, n_units).astype(np.float64)
        return cls(shared, private, with_mean, mean_norm, scatter / words.sum() + 1e-9, centred)

    @classmethod
    def of_counts(cls, counts: sparse.csr_array, words: NDArray, is_topic: bool) -> "View":
        """Weight the roots of `counts` by rarity: strongly for topic, weakly for style."""
        in_units = np.maximum(np.bincount(counts.indices), 1)
        rarity = np.log((counts.shape[0] + 1) / in_units) if is_topic else (in_units + 3.0) ** -0.5
        data = (np.sqrt(counts.data) * rarity.take(counts.indices)).astype(np.float32)
        weighted = sparse.csr_array((data, counts.indices, counts.indptr), shape=counts.shape)
        return cls.of(weighted, words, centred=not is_topic)

    @classmethod
    def of_habits(cls, habits: Habits, words: NDArray[np.float64]) -> "View":
        """Use the habits' standardised residuals as vectors."""
        total = habits.bases.sum(axis=0)
        residuals = habits.counts - habits.bases * habits.counts.sum(axis=0) / total
        scaled = residuals / np.sqrt(habits.variances * total / words.sum())
        return cls.of(sparse.csr_array(scaled.astype(np.float32)), words, centred=True)

    def dots(self, edges: NDArray[np.int64], words: NDArray[np.float64]) -> NDArray[np.float64]:
        """The dot products of the runs of sentences between `edges`, of `words` words each."""
        sums = merged_rows(self.shared, edges)
        if sums.shape[0] * sums.shape[1] < 50 * sums.nnz:
            dense = sums.toarray()
            dots = (dense @ dense.T).astype(np.float64)
        else:
            sums = members_between(edges - edges[0]) @ self.shared[edges[0] : edges[-1]]
            dots = (sums @ sums.T).toarray().astype(np.float64)
        dots.flat[:: len(dots) + 1] += np.add.reduceat(self.private[: edges[-1]], edges[:-1])
        if self.centred:
            with_mean = np.add.reduceat(self.with_mean[: edges[-1]], edges[:-1])
            half = np.outer(with_mean - words * self.mean_norm / 2, words)
            dots -= half + half.T
        return dots / self.spread


def distance(
    across: NDArray, first: NDArray, second: NDArray, first_words: NDArray, second_words: NDArray
) -> NDArray[np.float64]:
    """The squared distance between two sets' means per word, scaled to be about 1 by chance."""
    ratio = first_words / second_words
    return (first / ratio - 2 * across + second * ratio) / (first_words + second_words)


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


def document_habits(document: Document, units: Units) -> Habits:
    """Count the usual habits, and three that only compare parts of one document."""
    run_together = units.tokens["word"] & (units.tokens["length"] >= 14)
    per_word = {
        "paragraph breaks": np.array(document.opens_paragraph) * any(document.opens_paragraph[1:]),
        "words of 14 letters or more": units.total(run_together),
        "capitals inside words": np.array([len(_INNER_CAPITAL.findall(t)) for t in units.texts]),
    }
    return count_habits(units).extended(per_word, units.words)


def _tag_pairs(words: Sequence[Word]) -> Iterator[str]:
    return map(" ".join, pairwise(["start", *(word.tag for word in words)]))


def _triples(words: Sequence[Word]) -> Iterator[str]:
    for word in words:
        yield f"{words[word.head].tag if word.head >= 0 else 'root'} {word.relation} {word.tag}"


def syntax_views(annotation: Annotation) -> dict[str, Items]:
    """Return the part-of-speech bigrams and, for parsed text, the dependency triples."""
    views = {"tag pairs": occurrences(map(_tag_pairs, annotation.sentences))}
    if annotation.parsed:
        views["dependency triples"] = occurrences(map(_triples, annotation.sentences))
    return views


def _cues(units: Units) -> Table:
    tokens = units.tokens
    first = np.flatnonzero(tokens["newline"]) + 1
    place = np.arange(len(tokens)) - first[units.token_units]
    points_back = np.isin(tokens["word_class"], _POINTING_BACK)
    columns: dict[str, ArrayLike] = {
        "class of the first word": tokens["word_class"][first],
        "opens with a capital": tokens["capital"][first],
        "opens with capitals": tokens["upper"][first],
        "opens with a sign": ~tokens["word"][first],
        "early names": units.total(tokens["capital"] & (place > 0) & (place < 6)),
        "early words that point back": units.total(points_back & (place < 6)),
        "closing mark": [".?!:".find(text.rstrip("\"')]")[-1:]) for text in units.texts],
        "share of capitalised words": units.total(tokens["capital"]) / units.words,
        "share of function words": units.total(tokens["function"]) / units.words,
        "words": units.words,
    }
    return Table.of(columns, len(units))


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
