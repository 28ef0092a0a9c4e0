"""Reading one text, and drawing the page that has both its check and its authors."""

from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

import diarize
from diarize.batch.inputs import InputFile
from diarize.batch.workers import Options
from diarize.errors import InputError
from diarize.report import marking
from diarize.report.excerpts import Excerpt
from diarize.report.pages import render
from diarize.spans import Span
from diarize.web.jobs import ProgressFile
from diarize.web.messages import for_teachers

if TYPE_CHECKING:
    from diarize.results import Segmentation


def read(file: InputFile, _: Options) -> str:
    try:
        return file.read()
    except InputError as error:
        raise InputError(file.cause(error)) from error


def try_preset(preset: str, _: Options) -> None:
    """Raises `InputError` if it names no model that can be loaded."""
    from diarize.models.presets import load_model

    load_model(preset)


@dataclass(frozen=True)
class TextTask:
    text: str
    n_authors: int | None
    title: str
    preset: str
    progress: ProgressFile


class MarkedSpan(NamedTuple):
    """A span within one segment, and within one flagged passage or none. Both are indices."""

    span: Span
    segment: int
    passage: int | None
    opens_segment: bool
    opens_passage: bool
    closes_passage: bool


def _overlaps(result: "Segmentation", text: str, passages: list[Excerpt]) -> list[MarkedSpan]:
    pieces = [(piece, index) for index, own in enumerate(passages) for piece in own.pieces]
    edges = {len(text), *(segment.start for segment in result.segments)}
    edges |= {edge for piece, _ in pieces for edge in piece}
    spans = [Span(a, b) for a, b in pairwise(sorted(edges)) if not text[a:b].isspace()]
    segments = [sum(own.start <= start for own in result.segments) - 1 for start, _ in spans]
    flagged = [next((n for (a, b), n in pieces if a <= start < b), None) for start, _ in spans]
    return [
        MarkedSpan(
            span,
            segment,
            passage,
            opens_segment=segment not in segments[:position],
            opens_passage=passage is not None and passage not in flagged[:position],
            closes_passage=passage is not None and passage not in flagged[position + 1 :],
        )
        for position, (span, segment, passage) in enumerate(
            zip(spans, segments, flagged, strict=True)
        )
    ]


def draw(task: TextTask, _: Options) -> str:
    """The page for one text."""
    from diarize.report import documents

    task.progress.write("Finding who wrote which part")
    authors = diarize.segment(task.text, task.n_authors, preset=task.preset)
    task.progress.write("Checking the style")
    check = diarize.find_intrusions(task.text, preset=task.preset)
    check = replace(check, notes=tuple(map(for_teachers, check.notes)))
    values = documents.check_values(check)
    overlaps = _overlaps(authors, task.text, values["excerpts"])
    marked = [Excerpt((overlap.span,), 0, (), "", "", None) for overlap in overlaps]
    reasons = marking.Reasons(chain(*authors.author_evidence, values["reasons"].numbers))
    paragraphs = marking.paragraphs(task.text, marked, check.set_aside, reasons)
    return render(
        "text_report.html",
        package="diarize.web",
        **values | {"paragraphs": paragraphs, "reasons": reasons},
        result=check,
        title=task.title,
        index=None,
        comparison=None,
        shared=(),
        segmentation=authors,
        division=documents.segmentation_values(authors),
        is_number_given=task.n_authors is not None,
        overlaps=overlaps,
        further_notes=[n for n in map(for_teachers, authors.notes) if n not in check.notes],
    )
