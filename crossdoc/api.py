"""The public calls for collections. They check their options and hand over."""

from collections.abc import Iterable, Sequence
from typing import Any

from crossdoc import methods
from crossdoc.analysis import Analysis, Profiler, analyse
from crossdoc.results import Clustering, Ranking
from crossdoc.texts import Spans, prepare_texts, try_options
from diarize.errors import InputError
from diarize.files import PathLike
from diarize.linking.inputs import listed_texts, one_each, titles
from diarize.linking.model import load_model
from diarize.linking.profiles import profile
from diarize.options import Progress, check_count, check_counts, check_progress
from diarize.scoring.encoders import EncoderChoice
from diarize.text.document import Quotations

MAX_TEXTS = 100_000


def _bounds(size: int, n_authors: int | None, fewest: int, most: int | None) -> tuple[int, int]:
    check_count("min_authors", fewest)
    check_counts(n_authors=n_authors, max_authors=most)
    lowest = n_authors or fewest
    if lowest > size:
        raise InputError(f"{lowest:,} authors were asked for, but the texts number only {size:,}")
    if not fewest <= lowest <= (most or lowest):
        raise InputError(
            f"n_authors={n_authors}, min_authors={fewest} and max_authors={most} cannot all hold"
        )
    return int(lowest), int(min(n_authors or most or size, size))


def _listed(texts: Iterable[str]) -> list[str]:
    if not (listed := listed_texts(texts, "texts", MAX_TEXTS)):
        raise InputError("texts is empty: give a list of strings, one for each text")
    return listed


def analyse_texts(
    texts: Sequence[str],
    bounds: tuple[int, int],
    *,
    top: int | None = None,
    preset: PathLike = "prose",
    encoder: EncoderChoice = None,
    method: str = "default",
    names: Iterable[str] | None = None,
    ignore: Iterable[Spans] | None = None,
    progress: Progress | None = None,
    profiler: Profiler = profile,
    **options: Any,
) -> Analysis:
    size = len(texts)
    methods.check(method, size, encoder)
    check_progress(progress)
    try_options(options)
    model, called = load_model(preset, encoder), titles(names, "texts", texts)
    spans = [()] * size if ignore is None else one_each(ignore, "ignore", texts)
    report = progress or (lambda *_: None)
    prepared = prepare_texts(texts, called, spans, report, **options)
    return analyse(prepared, called, model, method, bounds, report, top, profiler)


def cluster(
    texts: Iterable[str],
    n_authors: int | None = None,
    *,
    min_authors: int = 1,
    max_authors: int | None = None,
    language: str | None = None,
    preset: PathLike = "prose",
    encoder: EncoderChoice = None,
    method: str = "default",
    ignore: Iterable[Spans] | None = None,
    quotations: Quotations = "aside",
    template: str | None = None,
    names: Iterable[str] | None = None,
    progress: Progress | None = None,
) -> Clustering:
    """Group `texts`, each by one author, into `n_authors` or into as many as the evidence bears.

    `ignore` has a list of spans for each text, and `names` a name for notes and reports.
    `progress` is called with the name of a step, how much of it is done, and its total.
    """
    listed = _listed(texts)
    bounds = _bounds(len(listed), n_authors, min_authors, max_authors)
    options: dict[str, Any] = {"language": language, "quotations": quotations, "template": template}
    options |= {"preset": preset, "encoder": encoder, "method": method}
    options |= {"ignore": ignore, "names": names}
    return analyse_texts(listed, bounds, progress=progress, **options).clustering(*bounds)


def rank_links(
    texts: Iterable[str],
    top: int | None = None,
    *,
    language: str | None = None,
    preset: PathLike = "prose",
    encoder: EncoderChoice = None,
    method: str = "default",
    ignore: Iterable[Spans] | None = None,
    quotations: Quotations = "aside",
    template: str | None = None,
    names: Iterable[str] | None = None,
    progress: Progress | None = None,
) -> Ranking:
    """Rank the pairs of `texts` by the probability of one author, and keep the `top` or all.

    The options are those of `cluster`.
    """
    listed = _listed(texts)
    check_counts(top=top)
    return analyse_texts(
        listed,
        (1, len(listed)),
        top=top,
        preset=preset,
        encoder=encoder,
        method=method,
        names=names,
        ignore=ignore,
        progress=progress,
        language=language,
        quotations=quotations,
        template=template,
    ).ranking(top)
