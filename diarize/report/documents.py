"""The page for one document's result."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from html import escape
from itertools import chain, pairwise
from typing import Any

from diarize.report import excerpts, marking, strip, wording
from diarize.report.excerpts import Excerpt
from diarize.report.pages import render
from diarize.results import Breaches, Evidence, IntrusionCheck, Segmentation
from diarize.spans import Span

Result = IntrusionCheck | Segmentation | Breaches

_LEAST_CHANCE_SHOWN = 0.05
_UNLESS_GIVEN = {"index": None, "comparison": None, "shared": ()}


def page(result: Result, title: str, **values: Any) -> str:
    """`values` go to the template: `index` is the address of the batch's index page,
    `comparison` a check's `Verification` against earlier work, and `shared` its shared passages."""
    if isinstance(result, IntrusionCheck):
        template, own = "check.html", check_values(result)
    elif isinstance(result, Segmentation):
        template, own = "segment.html", segmentation_values(result)
    else:
        template, own = "breaches.html", _breaches(result)
    return render(template, result=result, title=title, **{**_UNLESS_GIVEN, **own, **values})


def frame(html: str) -> str:
    """A page for a notebook's cell, where its styles and anchors must not meet the notebook's."""
    # Without a base of its own, a link to "#passage-1" would load the notebook in the frame.
    inner = html.replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = "width:100%;height:36rem;border:1px solid #d5dae1;resize:vertical"
    return f'<iframe title="diarize" sandbox style="{style}" srcdoc="{escape(inner)}"></iframe>'


def _text(
    result: Result, marked: list[Excerpt], further: Iterable[Evidence] = ()
) -> dict[str, Any]:
    """The values for the marked text, which can show the evidence of `marked` and `further`."""
    if result.text is None:
        return {"paragraphs": None, "reasons": marking.Reasons()}
    reasons = marking.Reasons(chain(*(excerpt.evidence for excerpt in marked), further))
    paragraphs = marking.paragraphs(result.text, marked, result.set_aside, reasons)
    return {"paragraphs": paragraphs, "reasons": reasons}


def _extents(result: IntrusionCheck, found: list[Excerpt]) -> list[tuple[float, float]]:
    return [strip.extent(result.sentences, e.pieces[0].start, e.pieces[-1].end) for e in found]


def check_values(check: IntrusionCheck) -> dict[str, Any]:
    found = excerpts.flagged(check)
    return {
        "excerpts": found,
        "extents": _extents(check, found),
        "outline": strip.outline(check.sentences, check.sentence_scores),
        **_text(check, found),
    }


def segmentation_values(result: Segmentation) -> dict[str, Any]:
    parts = excerpts.segments(result)
    sizes: Counter[int] = Counter()
    for segment in result.segments:
        sizes[segment.author] += segment.end - segment.start
    authors = [
        {
            "label": wording.author_label(result, author),
            "kind": result.author_kinds[author],
            "colour": strip.author_colour(author),
            "share": sizes[author] / sizes.total(),
            "outline": strip.outline(result.sentences, column),
        }
        for author, column in enumerate(result.posteriors.T)
    ]
    others = [
        (number, chance)
        for number, chance in sorted(result.n_authors_probabilities.items())
        if number != result.n_authors and chance >= _LEAST_CHANCE_SHOWN
    ]
    return {
        "excerpts": parts,
        "authors": authors,
        "other_counts": others,
        **_text(result, parts, chain(*result.author_evidence)),
    }


def _breaches(result: Breaches) -> dict[str, Any]:
    found = excerpts.changes(result)
    edges = [*(breach.offset for breach in result.breaches), len(result.text or "")]
    stretches = [
        replace(excerpt, pieces=(Span(start, max(end, start + 1)),))
        for excerpt, (start, end) in zip(found, pairwise(edges), strict=True)
    ]
    return {"excerpts": found, **_text(result, stretches)}
