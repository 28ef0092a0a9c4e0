"""The public calls for collections. They validate their options, and `analysis` does the work."""

from collections.abc import Iterable, Sequence
from typing import Any

from crossdoc import methods
from crossdoc.analysis import CollectionAnalysis, analyse
from crossdoc.results import Clustering, Ranking
from diarize.errors import InputError as InputError
from diarize.files import PathLike
from diarize.options import Progress, check_count, check_counts, check_progress, checked_rate
from diarize.text.document import Quotations
from diarize.writers import Profiler, listed_texts, load_any_model, prepare_collection
from diarize.writers import attribute as attribute
from diarize.writers import rolling as rolling
from diarize.writers import verify as verify

Spans = Iterable[tuple[int, int]]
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
    profiler: Profiler | None = None,
    **options: Any,
) -> CollectionAnalysis:
    """Prepare and score a collection, with the options of `cluster`."""
    methods.check(method, len(texts))
    check_progress(progress)
    model, report = load_any_model(preset, encoder), progress or (lambda *_: None)
    prepared = prepare_collection(texts, names, ignore, report, **options)
    return analyse(prepared, model, method, bounds, report, profiler)


def cluster(
    texts: Iterable[str],
    n_authors: int | None = None,
    *,
    min_authors: int = 1,
    max_authors: int | None = None,
    false_alarm_rate: float | None = 0.05,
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
    """Group texts by author.

    Args:
        texts: Up to 100,000 texts, each by one author.
        n_authors: The number of authors, if it is known.
        min_authors: The fewest authors to consider.
        max_authors: The most authors to consider. By default, as many as there are texts.
        false_alarm_rate: Of collections in which nobody shares a writer, the largest share that
            shows a group. It does not hold where the number of authors demands a group. None gives
            the best guess at the groups, untested.
        language: A language code such as "en". It is detected for each text if left out.
        preset: "prose", "open" for commercial use, or the path of a linking model.
        encoder: Must be None: whole texts are compared without an encoder.
        method: "default", or the name of a published method, whose scores only rank.
        ignore: For each text, a list of spans to set aside, as (start, end) in characters.
        quotations: "aside" to leave quotations out, or "keep".
        template: Wording that the writers were given, which is set aside in all the texts.
        names: What notes and reports call each text.
        progress: Called with the name of a step, how much of it is done, and its total.

    Returns:
        An author number for each text, the groups of two or more, and the likely links.

    Raises:
        InputError: If `texts` is empty, the bounds cannot hold, or an option is invalid.

    Examples:
        >>> names = ["libraries", "allotments", "markets", "cycling", "railways", "flooding"]
        >>> texts = [diarize.read(f"examples/crossdoc-class/{name}.txt") for name in names]
        >>> crossdoc.cluster(texts).labels
        (0, 1, 0, 2, 0, 3)
    """
    rate = None if false_alarm_rate is None else checked_rate(false_alarm_rate)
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
    """Rank the pairs of texts by the probability that they share an author.

    Args:
        texts: Up to 100,000 texts, each by one author. Past 2,000, each is paired with its
            nearest neighbours only.
        top: How many of the likeliest links to keep. By default all are kept.
        language: A language code such as "en". It is detected for each text if left out.
        preset: "prose", "open" for commercial use, or the path of a linking model.
        encoder: Must be None: whole texts are compared without an encoder.
        method: "default", or the name of a published method, whose scores only rank.
        ignore: For each text, a list of spans to set aside, as (start, end) in characters.
        quotations: "aside" to leave quotations out, or "keep".
        template: Wording that the writers were given, which is set aside in all the texts.
        names: What notes and reports call each text.
        progress: Called with the name of a step, how much of it is done, and its total.

    Returns:
        The links, the likeliest first. A link names its texts by their indices in `texts`.

    Raises:
        InputError: If `texts` is empty, or an option is invalid.

    Examples:
        >>> names = ["libraries", "allotments", "markets", "cycling", "railways", "flooding"]
        >>> texts = [diarize.read(f"examples/crossdoc-class/{name}.txt") for name in names]
        >>> links = crossdoc.rank_links(texts, top=3).links
        >>> sorted((link.first, link.second) for link in links)
        [(0, 2), (0, 4), (2, 4)]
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
