"""The public calls for collections. They check their options and hand over."""

from collections.abc import Iterable, Sequence
from typing import Any

from crossdoc import methods
from crossdoc.analysis import Analysis, Profiler, analyse
from crossdoc.results import Clustering, Ranking
from crossdoc.texts import Spans, prepare_texts, try_options
from diarize.errors import InputError as InputError
from diarize.files import PathLike
from diarize.options import Progress, check_count, check_counts, check_progress
from diarize.text.document import Quotations
from diarize.writers.attribution import attribute as attribute
from diarize.writers.inputs import checked_share, listed_texts, one_each, titles
from diarize.writers.model import load_model
from diarize.writers.profiles import profile
from diarize.writers.verification import verify as verify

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
    preset: PathLike = "prose",
    encoder: object = None,
    method: str = "default",
    names: Iterable[str] | None = None,
    ignore: Iterable[Spans] | None = None,
    progress: Progress | None = None,
    profiler: Profiler = profile,
    **options: Any,
) -> Analysis:
    size = len(texts)
    methods.check(method, size)
    check_progress(progress)
    try_options(options)
    model, called = load_model(preset, encoder), titles(names, "texts", texts)
    spans = [()] * size if ignore is None else one_each(ignore, "ignore", texts)
    report = progress or (lambda *_: None)
    prepared = prepare_texts(texts, called, spans, report, **options)
    return analyse(prepared, called, model, method, bounds, report, profiler)


def cluster(
    texts: Iterable[str],
    n_authors: int | None = None,
    *,
    min_authors: int = 1,
    max_authors: int | None = None,
    false_alarm_rate: float = 0.05,
    language: str | None = None,
    preset: PathLike = "prose",
    encoder: object = None,
    method: str = "default",
    ignore: Iterable[Spans] | None = None,
    quotations: Quotations = "aside",
    template: str | None = None,
    names: Iterable[str] | None = None,
    progress: Progress | None = None,
) -> Clustering:
    """Group `texts`, each by one author, into `n_authors` or into as many as the evidence bears.

    `min_authors` and `max_authors` bound their number. Of collections in which nobody shares a
    writer, at most the share `false_alarm_rate` shows a group, unless the bounds demand one.

    `language` is detected if left out. `preset` is "prose" or the path of a linking model, `method`
    names a published method, and an `encoder` is refused. `quotations` and `template` are as in
    `diarize.segment`. `ignore` has a list of spans for each text, and `names` a name for notes and
    reports. `progress` is called with the name of a step, how much of it is done, and its total.
    """
    rate = checked_share(false_alarm_rate, "false_alarm_rate")
    listed = _listed(texts)
    bounds = _bounds(len(listed), n_authors, min_authors, max_authors)
    options: dict[str, Any] = {"language": language, "quotations": quotations, "template": template}
    options |= {"preset": preset, "encoder": encoder, "method": method}
    options |= {"ignore": ignore, "names": names}
    return analyse_texts(listed, bounds, progress=progress, **options).clustering(*bounds, rate)


def rank_links(
    texts: Iterable[str],
    top: int | None = None,
    *,
    language: str | None = None,
    preset: PathLike = "prose",
    encoder: object = None,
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
