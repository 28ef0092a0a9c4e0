"""The authors and the breaches of a long text, by the scorers in books.model."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from diarize.legacy.analysis import analyse
from diarize.legacy.authors import choose_count, probability_if_chosen, with_confidences
from diarize.legacy.blocks import Blocks
from diarize.legacy.books.authors import (
    affinities,
    breach_table,
    confidence_table,
    count_probabilities,
)
from diarize.legacy.books.blocks import read_blocks
from diarize.legacy.books.book import Book
from diarize.legacy.evidence import StackExplainer
from diarize.legacy.model import LegacyModel, as_legacy
from diarize.legacy.tables.pairs import pair_table
from diarize.models.archive import SHIPPED, load_archive
from diarize.models.model import Model
from diarize.models.scorer import Scorer, scorers_from_parts
from diarize.pipeline.applicability import language_notes
from diarize.pipeline.method import AuthorsAnswer, BreachesAnswer, Change, Request
from diarize.pipeline.offsets import run_edges
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.pipeline.windows import reported, window
from diarize.results import Evidence
from diarize.text.document import Document

_KIND = "model for books"
BOOK_WORDS = 10_000
# A long text of fewer sentences is not prose, and may have too few for the authors asked for.
_LEAST_SENTENCES = 200
# The probabilities for long texts have been measured in these languages.
_MEASURED_LANGUAGES = ("en",)
_LIKELY = 0.5
_EVIDENCE_SENTENCES = 60


def load_scorers(path: str | Path = SHIPPED / "books.model") -> Mapping[str, Scorer]:
    """Read the scorers in the file `path`, by default the shipped ones."""
    return load_archive(path, _KIND, scorers_from_parts)


def is_book(document: Document, model: LegacyModel) -> bool:
    """Whether `model` reads `document` as a long text."""
    return (
        model.settings.book_search
        and len(document.prose) >= _LEAST_SENTENCES
        and document.words > BOOK_WORDS
    )


def _analyse_book(request: Request, fewest: int) -> Book:
    blocks = read_blocks(
        request.document, as_legacy(request.model), request.annotator, request.progress
    )
    return Book(blocks, load_scorers(), max(fewest, 2))


def _notes(document: Document, model: Model) -> tuple[str, ...]:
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
    if document.language not in _MEASURED_LANGUAGES and document.language in model.languages:
        notes.append(
            "The probabilities for a text of this length are uncalibrated in this language "
            f"({document.language}): they were measured in English only."
        )
    return (*notes, *language_notes(document, model))


def _section_of_sentence(book: Book) -> NDArray[np.int64]:
    return np.repeat(book.section_of_block, np.diff(book.blocks.edges))


def find_book_authors(request: Request, fewest: int, most: int) -> AuthorsAnswer:
    """Divide a long text among `fewest` to `most` authors."""
    book = _analyse_book(request, fewest)
    probabilities = count_probabilities(book, fewest, most)
    k = choose_count(probabilities, None)
    labels, section = book.partitions[k][book.work_of_section], _section_of_sentence(book)
    table = confidence_table(book, k, probability_if_chosen(k, probabilities))
    confidences = book.scorers["confidence"].probabilities(table)
    return AuthorsAnswer(
        labels=labels[section],
        confidences=confidences[section],
        posteriors=with_confidences(labels, affinities(book, k), confidences)[section],
        count_probabilities=probabilities,
        model=request.model.identity,
        notes=_notes(request.document, request.model),
    )


def _evidence(request: Request, start: int, cut: int, end: int) -> tuple[Evidence, ...]:
    """How the sentences just after `cut` differ from those just before it."""
    start, end = max(start, cut - _EVIDENCE_SENTENCES), min(end, cut + _EVIDENCE_SENTENCES)
    part = window(request.document, start, end)
    analysis = analyse(part, as_legacy(request.model), request.annotator)
    sides = Blocks(analysis.features, np.array([start, cut, end]) - start, np.array([_LIKELY]))
    after = sides.of_sentence == 1
    return StackExplainer(part, analysis).explain_change(pair_table(sides), after, ~after)


def find_book_changes(request: Request) -> BreachesAnswer:
    """Find the breaches of a long text, with evidence for each."""
    book = _analyse_book(request, 1)
    counts = count_probabilities(book, 1, MAX_AUTHORS)
    k, changes = choose_count(counts, None), []
    if k > 1:
        probabilities = book.scorers["breaches"].probabilities(breach_table(book, k, 1 - counts[1]))
        chosen = probabilities >= _LIKELY
        edges = run_edges(np.append(0, chosen.cumsum())[_section_of_sentence(book)]).tolist()
        for turn in reported(range(1, len(edges) - 1), "Explaining", request.progress):
            evidence = _evidence(request, *edges[turn - 1 : turn + 2])
            changes.append(Change(edges[turn], float(probabilities[chosen][turn - 1]), evidence))
    notes = _notes(request.document, request.model)
    return BreachesAnswer(changes=changes, model=request.model.identity, notes=notes)
