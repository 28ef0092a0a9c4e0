"""The public calls. They check their options and hand over to the layers below."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from diarize import writers
from diarize.errors import InputError
from diarize.methods.resolving import resolve_method
from diarize.models.calibration import Calibration
from diarize.models.encoders import EncoderChoice
from diarize.models.model import Model
from diarize.models.presets import Preset, base_preset, load_model
from diarize.options import Progress, check_count, check_counts, check_progress, checked_rate
from diarize.pipeline.building import build_breaches, build_check, build_segmentation
from diarize.pipeline.method import Request
from diarize.pipeline.own_reference import calibration_from
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.results import Breaches, IntrusionCheck, Segmentation
from diarize.text.arguments import joined_units
from diarize.text.document import Document, Quotations, prepare

Spans = Iterable[tuple[int, int]]


def segment(
    text: str | Sequence[str],
    n_authors: int | None = None,
    *,
    language: str | None = None,
    preset: Preset = "prose",
    method: Any = "default",
    annotator: Any = None,
    encoder: EncoderChoice = None,
    ignore: Spans = (),
    quotations: Quotations = "aside",
    template: str | None = None,
    min_authors: int = 1,
    max_authors: int | None = None,
    known: Mapping[str, Iterable[str]] | None = None,
    units: Spans | None = None,
    progress: Progress | None = None,
) -> Segmentation:
    """Tell who wrote which part of `text`, for `n_authors` or for the likeliest number.

    Args:
        text: A string, such as `diarize.read` returns. Offsets in the result are half-open
            indices into it. Or a list of your own units, such as paragraphs or sentences, which
            are joined by blank lines into the result's `text`.
        n_authors: The number of authors, if it is known.
        language: An ISO 639 code or a language's English name. Detected when left out.
        preset: "prose", "open", "patchwork", "forum", or a trained model or its path.
        method: Another algorithm in place of the default; see `diarize.methods`.
        annotator: "stanza" or a folder of its models, for a model that was trained with it.
        encoder: "neural" or the folder of a copy of its transformer, for "forum" or a model that
            was trained with one.
        ignore: (start, end) spans to set aside.
        quotations: "aside" to set quotations aside, or "keep" to judge them.
        template: The assignment's text, which is set aside wherever it recurs.
        min_authors: The fewest authors to consider.
        max_authors: The most authors to consider, up to 20.
        known: People's names and texts by each, which fill `author_names`.
        units: Your own units, as (start, end) spans of `text`, in order. The author changes only
            between units, and the result's `sentences` are the units.
        progress: Called with the name of a step, how much of it is done, and its total.

    Raises:
        InputError: The text or an option cannot be used.

    Examples:
        >>> result = diarize.segment(diarize.read("examples/essays/two-voices.txt"))
        >>> result.n_authors
        2
    """
    check_progress(progress)
    solver, model = resolve_method(method, encoder), load_model(preset, encoder)
    reading: Any = {"language": language, "quotations": quotations, "template": template}
    text, units = joined_units(text, units)
    document = prepare(text, ignore=ignore, units=units, **model.settings.reading, **reading)
    fewest, most = _author_range(document, n_authors, min_authors, max_authors)
    request = Request(document, model, annotator, progress)
    # For the default's steps, from features to the choice of k, see `pipeline/default.py`.
    if known is None:
        answer = solver.authors(request, fewest, most)
    else:
        namer = writers.Namer.of(document, known, preset=base_preset(model), **reading)
        answer = namer.authors(solver, request, fewest, most)
    return build_segmentation(document, answer, is_number_given=fewest == most)


def find_intrusions(
    text: str,
    false_alarm_rate: float = 0.05,
    *,
    language: str | None = None,
    preset: Preset = "prose",
    method: Any = "default",
    annotator: Any = None,
    encoder: EncoderChoice = None,
    calibration: str | os.PathLike[str] | Calibration | None = None,
    ignore: Spans = (),
    quotations: Quotations = "aside",
    template: str | None = None,
    progress: Progress | None = None,
) -> IntrusionCheck:
    """Look for passages by someone other than the main author of `text`.

    Args:
        text: A string, such as `diarize.read` returns. Offsets in the result are half-open
            indices into it.
        false_alarm_rate: The share of one-author texts that may be called "suspicious".
        calibration: From `calibrate`, or its path. It replaces the model's own one-author texts,
            and selects the model that it was made with.
        language: An ISO 639 code or a language's English name. Detected when left out.
        preset: "prose", "open", "patchwork", "forum", or a trained model or its path.
        method: Another algorithm in place of the default; see `diarize.methods`.
        annotator: "stanza" or a folder of its models, for a model that was trained with it.
        encoder: "neural" or the folder of a copy of its transformer, for "forum" or a model that
            was trained with one.
        ignore: (start, end) spans of characters to set aside.
        quotations: "aside" to set quotations aside, or "keep" to judge them.
        template: The assignment's text, which is set aside wherever it recurs.
        progress: Called with the name of a step, how much of it is done, and its total.

    Raises:
        InputError: The text or an option cannot be used.

    Examples:
        >>> check = diarize.find_intrusions(diarize.read("examples/essays/two-voices.txt"))
        >>> check.verdict
        'suspicious'
    """
    rate, calibration = checked_rate(false_alarm_rate), _loaded(calibration)
    check_progress(progress)
    solver = resolve_method(method, encoder, calibration)
    model = load_model(preset, encoder, calibration.model if calibration else None)
    reading: Any = {"language": language, "quotations": quotations, "template": template}
    document = prepare(text, ignore=ignore, **model.settings.reading, **reading)
    if calibration:
        _check_calibration(calibration, model, quotations)
    answer = solver.intrusions(Request(document, model, annotator, progress), rate, calibration)
    return build_check(document, answer, rate)


def find_breaches(
    text: str,
    *,
    language: str | None = None,
    preset: Preset = "prose",
    method: Any = "default",
    annotator: Any = None,
    encoder: EncoderChoice = None,
    ignore: Spans = (),
    quotations: Quotations = "aside",
    template: str | None = None,
    progress: Progress | None = None,
) -> Breaches:
    """Find the places in `text` where the author changes. There may be none.

    Args:
        text: A string, such as `diarize.read` returns. Offsets in the result are half-open
            indices into it.
        language: An ISO 639 code or a language's English name. Detected when left out.
        preset: "prose", "open", "patchwork", "forum", or a trained model or its path.
        method: Another algorithm in place of the default; see `diarize.methods`.
        annotator: "stanza" or a folder of its models, for a model that was trained with it.
        encoder: "neural" or the folder of a copy of its transformer, for "forum" or a model that
            was trained with one.
        ignore: (start, end) spans of characters to set aside.
        quotations: "aside" to set quotations aside, or "keep" to judge them.
        template: The assignment's text, which is set aside wherever it recurs.
        progress: Called with the name of a step, how much of it is done, and its total.

    Raises:
        InputError: The text or an option cannot be used.

    Examples:
        >>> diarize.find_breaches(diarize.read("examples/essays/one-voice.txt")).breaches
        ()
    """
    check_progress(progress)
    solver, model = resolve_method(method, encoder), load_model(preset, encoder)
    reading: Any = {"language": language, "quotations": quotations, "template": template}
    document = prepare(text, ignore=ignore, **model.settings.reading, **reading)
    return build_breaches(document, solver.breaches(Request(document, model, annotator, progress)))


def calibrate(
    texts: Iterable[str],
    *,
    language: str | None = None,
    preset: Preset = "prose",
    annotator: Any = None,
    encoder: EncoderChoice = None,
    quotations: Quotations = "aside",
    template: str | None = None,
    description: str = "one-author documents of your own",
) -> Calibration:
    """Set the false-alarm rate by `texts`, each known to have one author.

    Args:
        texts: Strings like those to be checked. A rate of 0.05 needs 19, and 0.01 needs 99.
        language: An ISO 639 code or a language's English name. Detected when left out.
        preset: "prose", "open", "patchwork", "forum", or a trained model or its path.
        annotator: "stanza" or a folder of its models, for a model that was trained with it.
        encoder: "neural" or the folder of a copy of its transformer, for "forum" or a model that
            was trained with one.
        quotations: "aside" to set quotations aside, or "keep" to judge them.
        template: The assignment's text, which is set aside wherever it recurs.
        description: What a check calls these texts.

    Raises:
        InputError: A text or an option cannot be used, or no text is long enough.
    """
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError("texts must be a list of strings, one for each document")
    model = load_model(preset, encoder)
    reading: Any = {"language": language, "quotations": quotations, "template": template}
    documents = _prepare_each(texts, **model.settings.reading, **reading)
    return calibration_from(documents, model, annotator, str(description), quotations)


def _prepare_each(texts: Iterable[str], **options: Any) -> Iterator[Document]:
    for number, text in enumerate(texts, 1):
        try:
            yield prepare(text, **options)
        except InputError as error:
            raise InputError(f"text {number}: {error}") from error


def _author_range(
    document: Document, n_authors: int | None, min_authors: int, max_authors: int | None
) -> tuple[int, int]:
    given = {"n_authors": n_authors, "min_authors": min_authors, "max_authors": max_authors}
    check_count("min_authors", min_authors)
    check_counts(n_authors=n_authors, max_authors=max_authors)
    fewest = int(n_authors or min_authors)
    if fewest < min_authors or fewest > (max_authors or fewest):
        named = ", ".join(f"{name}={value}" for name, value in given.items() if value)
        raise InputError(f"these contradict each other: {named}")
    if fewest > MAX_AUTHORS:
        raise InputError(f"{fewest} authors were asked for; the limit is {MAX_AUTHORS}")
    parts = len(set(document.unit_numbers))
    if fewest > max(parts, 1):
        raise InputError(
            f"{fewest} authors were asked for, and each needs a "
            f"{'unit' if document.units else 'sentence'}, but the text has only {parts} "
            "with words that are not set aside"
        )
    return fewest, min(int(n_authors or max_authors or MAX_AUTHORS), MAX_AUTHORS)


def _loaded(calibration: object) -> Calibration | None:
    if isinstance(calibration, str | os.PathLike):
        return Calibration.load(os.fspath(calibration))
    if calibration is not None and not isinstance(calibration, Calibration):
        raise InputError(f"calibration must be a path or a Calibration, not {calibration!r}")
    return calibration


def _check_calibration(calibration: Calibration, model: Model, quotations: str) -> None:
    if calibration.model != model.identity:
        raise InputError(
            f"the calibration was made with the model {calibration.model}, not with "
            f"{model.identity}: use the same preset and encoder as then, or calibrate again"
        )
    if calibration.quotations not in (None, quotations):
        raise InputError(
            f"the calibration was made with quotations={calibration.quotations!r}: "
            "use the same here, or calibrate again"
        )
