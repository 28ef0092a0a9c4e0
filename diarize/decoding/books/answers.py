"""The authors and the breaches of a long text."""

import numpy as np
from numpy.typing import NDArray

from diarize.decoding.analysis import analyse, context
from diarize.decoding.assembly import tile
from diarize.decoding.author_count import choose_count
from diarize.decoding.authors import segmentation_of
from diarize.decoding.books import doubt
from diarize.decoding.books.book import Book
from diarize.decoding.books.counting import count_probabilities
from diarize.decoding.books.model import shipped_scorers
from diarize.decoding.books.outline import outline_of
from diarize.decoding.confidence import with_confidences
from diarize.decoding.evidence import Explainer
from diarize.decoding.partitions import MAX_AUTHORS
from diarize.decoding.windows import reported, window
from diarize.features.blocks import Blocks
from diarize.features.table import Table
from diarize.options import Progress
from diarize.results import Breach, Breaches, Evidence, Segmentation
from diarize.scoring.model import Model
from diarize.scoring.pairs import pair_table
from diarize.text.annotation import Annotator
from diarize.text.document import Document

BOOK_WORDS = 10_000
# Fewer are no prose, and may be too few to share among the authors asked for.
_LEAST_SENTENCES = 200
_LIKELY = 0.5
_EVIDENCE_SENTENCES = 60


def is_book(document: Document, model: Model) -> bool:
    return (
        model.settings.like == "prose"
        and len(document.prose) >= _LEAST_SENTENCES
        and document.words > BOOK_WORDS
    )


def _read(
    document: Document,
    model: Model,
    annotator: Annotator | None,
    lowest: int,
    progress: Progress | None,
) -> Book:
    outline = outline_of(document, model, annotator, progress)
    return Book(outline, shipped_scorers(), max(lowest, 2))


def _notes(document: Document, model: Model) -> list[str]:
    notes = [
        "This long text was read in windows, whose authors were linked across the whole. A turn "
        "of a paragraph or two is easily missed that way."
    ]
    if model.encoders or model.settings.annotator:
        notes.append(
            f"At this length the model {model.settings.name} only proposes borders. Authors are "
            "told apart by counted words and phrases, without its "
            f"{'encoder' if model.encoders else 'annotator'}."
        )
    if document.language != "en" and document.language in model.languages:
        notes.append(
            "The probabilities for a text of this length are uncalibrated in this language "
            f"({document.language}): they were measured in English only."
        )
    return notes


def _piece_of_sentence(book: Book) -> NDArray[np.int64]:
    return np.repeat(book.piece_of_block, np.diff(book.outline.edges))


def find_book_authors(
    document: Document,
    model: Model,
    annotator: Annotator | None,
    lowest: int,
    highest: int,
    progress: Progress | None,
) -> Segmentation:
    book = _read(document, model, annotator, lowest, progress)
    if lowest == highest:
        probabilities, k, k_probability = {lowest: 1.0}, lowest, None
    else:
        probabilities = count_probabilities(book, lowest, highest)
        k = choose_count(probabilities, None)
        k_probability = probabilities[k]
    labels, piece = book.partitions[k][book.work_of_piece], _piece_of_sentence(book)
    table = doubt.confidence_table(book, k, k_probability)
    confidences = book.scorers["confidence"].probabilities(table)
    posteriors = with_confidences(labels, doubt.affinities(book, k), confidences)
    notes = _notes(document, model)
    return segmentation_of(
        document, model, probabilities, labels[piece], confidences[piece], posteriors[piece], *notes
    )


def _evidence(
    document: Document, model: Model, annotator: Annotator | None, start: int, cut: int, end: int
) -> tuple[Evidence, ...]:
    """What parts the sentences just after `cut` from those just before it."""
    start, end = max(start, cut - _EVIDENCE_SENTENCES), min(end, cut + _EVIDENCE_SENTENCES)
    part = window(document, start, end)
    analysis = analyse(part, model, annotator)
    sides = Blocks(analysis.profile, np.array([start, cut, end]) - start, np.array([_LIKELY]))
    together = model.scorers["pairs"].contributions(pair_table(sides))
    after = sides.of_sentence == 1
    apart = Table(together.names, -together.values)
    return Explainer(part, analysis).explain(apart, after, ~after, "before")


def locate_book_breaches(
    document: Document, model: Model, annotator: Annotator | None, progress: Progress | None
) -> Breaches:
    book = _read(document, model, annotator, 1, progress)
    counts = count_probabilities(book, 1, MAX_AUTHORS)
    k, breaches = choose_count(counts, None), []
    if k > 1:
        table = doubt.breach_table(book, k, 1 - counts[1])
        probabilities = book.scorers["breaches"].probabilities(table)
        chosen = probabilities >= _LIKELY
        turns = np.append(0, chosen.cumsum())[_piece_of_sentence(book)]
        segments = tile(document, turns, np.ones(len(turns)))
        edges = turns.searchsorted(np.arange(len(segments) + 1)).tolist()
        for turn in reported(range(1, len(segments)), "Explaining", progress):
            evidence = _evidence(document, model, annotator, *edges[turn - 1 : turn + 2])
            probability = float(probabilities[chosen][turn - 1])
            breaches.append(Breach(segments[turn].start, probability, evidence))
    notes = _notes(document, model)
    return Breaches(breaches=tuple(breaches), **context(document, model, *notes))
