"""The page for one document's result."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

from diarize.records import Evidence
from diarize.report import excerpts, marking, plots, wording
from diarize.report.excerpts import Excerpt
from diarize.report.pages import render
from diarize.report.protocols import (
    BreachesLike,
    CheckLike,
    ResultLike,
    SegmentationLike,
    VerificationLike,
)
from diarize.spans import Span

_MIN_PROBABILITY_SHOWN = 0.05


def check_page(
    check: CheckLike,
    title: str,
    *,
    index: str | None = None,
    comparison: VerificationLike | None = None,
    shared: Sequence[object] = (),
) -> str:
    """In a batch, `index` is the address of the index page, `comparison` the result against
    earlier work, and `shared` the passages that the text shares with others."""
    in_batch: dict[str, Any] = {"index": index, "comparison": comparison, "shared": shared}
    return render("check.html", result=check, title=title, **in_batch, **check_values(check))


def segmentation_page(result: SegmentationLike, title: str) -> str:
    values = segmentation_values(result)
    return render("segment.html", result=result, title=title, index=None, **values)


def breaches_page(result: BreachesLike, title: str) -> str:
    values = _breaches_values(result)
    return render("breaches.html", result=result, title=title, index=None, **values)


def _text_values(
    result: ResultLike, marked: list[Excerpt], further: Iterable[Evidence] = ()
) -> dict[str, Any]:
    """The values for the marked text, which can show the evidence of `marked` and `further`."""
    if result.text is None:
        return {"paragraphs": None, "reasons": marking.Reasons()}
    reasons = marking.Reasons(chain(*(excerpt.evidence for excerpt in marked), further))
    paragraphs = marking.paragraphs(result.text, marked, result.set_aside, reasons)
    return {"paragraphs": paragraphs, "reasons": reasons}


def _extents(result: CheckLike, found: list[Excerpt]) -> list[tuple[float, float]]:
    return [plots.extent(result.sentences, e.pieces[0].start, e.pieces[-1].end) for e in found]


def check_values(check: CheckLike) -> dict[str, Any]:
    found = excerpts.flagged(check)
    return {
        "excerpts": found,
        "extents": _extents(check, found),
        "outline": plots.outline(check.sentences, check.sentence_scores),
        **_text_values(check, found),
    }


def segmentation_values(result: SegmentationLike) -> dict[str, Any]:
    parts = excerpts.segments(result)
    sizes: Counter[int] = Counter()
    for segment in result.segments:
        sizes[segment.author] += segment.end - segment.start
    authors = [
        {
            "label": wording.author_label(result, author),
            "kind": result.author_kinds[author],
            "colour": plots.author_colour(author),
            "share": sizes[author] / sizes.total(),
            "outline": plots.outline(result.sentences, column),
        }
        for author, column in enumerate(result.posteriors.T)
    ]
    others = [
        (number, chance)
        for number, chance in sorted(result.n_authors_probabilities.items())
        if number != result.n_authors and chance >= _MIN_PROBABILITY_SHOWN
    ]
    return {
        "excerpts": parts,
        "authors": authors,
        "other_counts": others,
        **_text_values(result, parts, chain(*result.author_evidence)),
    }


def _breaches_values(result: BreachesLike) -> dict[str, Any]:
    found = excerpts.changes(result)
    edges = [*(breach.offset for breach in result.breaches), len(result.text or "")]
    stretches = [
        replace(excerpt, pieces=(Span(start, max(end, start + 1)),))
        for excerpt, (start, end) in zip(found, pairwise(edges), strict=True)
    ]
    return {"excerpts": found, **_text_values(result, stretches)}
