"""The authors and the breaches of a long text, by the scorers in books.model."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from diarize.features.comparison import ODDS
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.legacy.analysis import analyse
from diarize.legacy.authors import choose_count, k_feature, probability_if_chosen, with_confidences
from diarize.legacy.blocks import Blocks
from diarize.legacy.books.blocks import read_blocks, style_cosines
from diarize.legacy.books.book import Book, mean_links
from diarize.legacy.books.pairs import above_usual, pair_weights
from diarize.legacy.evidence import StackExplainer
from diarize.legacy.model import LegacyModel, as_legacy, scorers_from_parts
from diarize.legacy.tables.pairs import pair_table
from diarize.models.archive import SHIPPED, load_archive
from diarize.models.model import Model
from diarize.models.scorer import Scorer
from diarize.pipeline.applicability import language_notes
from diarize.pipeline.method import AuthorsAnswer, BreachesAnswer, Change, Request
from diarize.pipeline.offsets import run_edges
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.pipeline.windows import reported, window
from diarize.results import Evidence
from diarize.text.document import Document

_ACROSS = (*ODDS, *(f"{name}, by pieces, over within works" for name in ODDS), "work: the same")


def _mean(values: NDArray, weights: NDArray) -> float:
    return float((values * weights).sum() / weights.sum()) if weights.any() else np.nan


def _division(book: Book, k: int) -> dict[str, float]:
    """Features of the two closest of k authors, computed from their works alone."""
    labels, columns = book.partitions[k], book.work_pairs
    links = mean_links(book.same_author, book.shares, labels) - 2 * np.eye(k)
    works = np.flatnonzero(np.isin(labels, divmod(int(links.argmax()), k)))
    here, smaller = np.ix_(works, works), np.bincount(labels, book.words)[labels[works]].min()
    apart = 1 - columns["work: the same, for the closest pieces"]
    pairs, together = pair_weights(book.words), labels[:, None] == labels
    # Unrelated works show how far one author's style may range.
    within_any = pairs * together * apart
    within, across = within_any[here], (pairs * ~together)[here]
    found = {name: _mean(columns[name][here], across) for name in _ACROSS}
    for name in ODDS:
        found[f"{name}, over within authors"] = found[name] - _mean(columns[name], within_any)
    uses, words = (values[works] for values in book.styles)
    styles = style_cosines(uses, words, book.blocks.comparer.background)
    for name, cosines in styles.items():
        style = above_usual(cosines, words, apart[here])
        gap = _mean(style, within) - _mean(style, across)
        found[f"gap: {name}, by its support"] = np.nan_to_num(gap) * np.sqrt(within.sum())
    return found | {
        "border: the strongest": book.source_changes.max(),
        "size: unrelated pairs within": within.sum(),
        "size: the smaller author": min(smaller, 4000),
        # A longer text has more chances of an odd passage.
        "size: the smaller author's share": min(smaller / book.words.sum(), 0.15),
    }


def _division_table(book: Book, most: int) -> Table:
    """Build a row for each k from 2 up to `most`, or up to the number of works."""
    rows = [_division(book, k) for k in book.partitions if 1 < k <= most]
    return Table.of({name: [row[name] for row in rows] for name in rows[0]}, len(rows))


def _count_probabilities(book: Book, fewest: int, most: int) -> dict[int, float]:
    """The probability of each number of authors from `fewest` to `most`."""
    if fewest == most:
        return {fewest: 1.0}
    table = _division_table(book, most + 1)
    # The probability of k authors or more, supposing k - 1 or more.
    onward = book.scorers["another"].probabilities(table)
    onward[0] = book.scorers["several"].probabilities(table)[0]
    onward = np.append(onward, 0)[fewest - 1 : most]
    allowed = np.append(1, onward[:-1].cumprod()) * (1 - onward) + 1e-12
    return dict(enumerate((allowed / allowed.sum()).tolist(), fewest))


def _affinities(book: Book, k: int) -> NDArray[np.float64]:
    """Sections by `k` authors: the mean probability of one author with that author's sections."""
    works = book.work_of_section
    same = np.where(works[:, None] == works, book.same_work, book.same_author[works][:, works])
    sets = one_hot(book.partitions[k][works]) * book.section_words
    return same @ sets.T / sets.sum(axis=1)


def _confidence_table(book: Book, k: int, k_probability: float | None) -> Table:
    """Build a row for each section. `k_probability` is None where the caller gave `k`."""
    works, words = book.work_of_section, book.section_words
    labels = book.partitions[k][works]
    links, is_own = _affinities(book, k), one_hot(labels).T
    own, rival = links[is_own], np.where(is_own, 0, links).max(axis=1)
    claims = links * np.bincount(labels, words)
    columns = {
        "pair: with its author": own,
        "pair: with the closest other author": rival,
        "pair: margin": own - rival,
        "pair: share of its writer that its author holds": claims[is_own] / claims.sum(axis=1),
        "size: words": words,
        "size: its work's words": np.minimum(book.words[works], 5000),
        "fit: expected BCubed": book.expected_bcubed[k],
        "count: one author": k == 1,
        **k_feature(k_probability),
    }
    return Table.of(columns, len(words))


def _breach_table(book: Book, k: int, several: float) -> Table:
    """Build a row for each edge between sections. `several` is the probability of k > 1."""
    works, edges = book.work_of_section, book.cuts[1:-1] - 1
    labels = book.partitions[k][works]
    columns = {
        "border: here": book.source_changes[edges],
        "seam: here": book.blocks.seams[edges],
        "pair: one work": book.same_work.diagonal(1),
        "pair: one author": book.same_author[works[:-1], works[1:]],
        "pair: authors differ": labels[:-1] != labels[1:],
        "size: the smaller piece": np.minimum(book.section_words[:-1], book.section_words[1:]),
        "document: several authors": several,
    }
    return Table.of(columns, len(edges))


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
    probabilities = _count_probabilities(book, fewest, most)
    k = choose_count(probabilities, None)
    labels, section = book.partitions[k][book.work_of_section], _section_of_sentence(book)
    table = _confidence_table(book, k, probability_if_chosen(k, probabilities))
    confidences = book.scorers["confidence"].probabilities(table)
    return AuthorsAnswer(
        labels=labels[section],
        confidences=confidences[section],
        posteriors=with_confidences(labels, _affinities(book, k), confidences)[section],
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
    counts = _count_probabilities(book, 1, MAX_AUTHORS)
    k, changes = choose_count(counts, None), []
    if k > 1:
        probabilities = book.scorers["breaches"].probabilities(
            _breach_table(book, k, 1 - counts[1])
        )
        chosen = probabilities >= _LIKELY
        edges = run_edges(np.append(0, chosen.cumsum())[_section_of_sentence(book)]).tolist()
        for turn in reported(range(1, len(edges) - 1), "Explaining", request.progress):
            evidence = _evidence(request, *edges[turn - 1 : turn + 2])
            changes.append(Change(edges[turn], float(probabilities[chosen][turn - 1]), evidence))
    notes = _notes(request.document, request.model)
    return BreachesAnswer(changes=changes, model=request.model.identity, notes=notes)
