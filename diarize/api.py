"""The public calls. They check their options and hand over to the layers below."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from diarize.decoding.analysis import analyse
from diarize.decoding.authors import find_authors, is_too_short
from diarize.decoding.books.answers import find_book_authors, is_book, locate_book_breaches
from diarize.decoding.breaches import locate_breaches
from diarize.decoding.intrusions import check_for_intrusions, sections_of
from diarize.decoding.partitions import MAX_AUTHORS
from diarize.decoding.verdict import too_short
from diarize.errors import InputError
from diarize.options import Progress, check_count, check_counts, check_progress
from diarize.results import Breaches, IntrusionCheck, Segmentation
from diarize.scoring.calibration import Calibration, Known
from diarize.scoring.encoders import EncoderChoice
from diarize.scoring.model import Model
from diarize.scoring.presets import SUPERSEDED, Preset, load_model
from diarize.text.annotation import Annotator, resolve_annotator
from diarize.text.document import Document, Quotations, prepare

Spans = Iterable[tuple[int, int]]

_FOR_THE_DEFAULT_RATE = 19
_BETTER_MODEL = (
    "The calibration was made with the earlier model {}, which this check therefore used. A better "
    "model has shipped since: calibrate again to use it."
)


def _model(
    preset: Preset, encoder: EncoderChoice, method: Any, calibrated: str | None = None
) -> Model:
    if encoder is not None and not _is_default(method):
        raise InputError(
            "an encoder serves the default method only; a changepoint method takes its vectors "
            "through methods.from_changepoints(search, signal='neural')"
        )
    return load_model(preset, encoder, calibrated)


def _prepare(text: str, model: Model, **options: Any) -> Document:
    return prepare(text, prose_only=model.prose_only, **options)


def _annotator_for(model: Model, annotator: Any, language: str) -> Annotator | None:
    needed = model.settings.annotator
    if needed is None and annotator is not None:
        raise InputError(
            f"the model {model.settings.name} was trained without an annotator: leave the "
            "annotator out, or make a model that uses one with `diarize train --annotator`"
        )
    resolved = resolve_annotator(annotator, language)
    given = resolved.name if resolved else None
    if given != needed:
        raise InputError(
            f"the model {model.settings.name} was trained with the annotator {needed}, "
            f"but {given or 'none'} was given"
        )
    return resolved


def _author_range(
    document: Document, n_authors: int | None, min_authors: int, max_authors: int | None
) -> tuple[int, int]:
    given = {"n_authors": n_authors, "min_authors": min_authors, "max_authors": max_authors}
    check_count("min_authors", min_authors)
    check_counts(n_authors=n_authors, max_authors=max_authors)
    lowest = int(n_authors or min_authors)
    if lowest < min_authors or lowest > (max_authors or lowest):
        named = ", ".join(f"{name}={value}" for name, value in given.items() if value)
        raise InputError(f"these contradict each other: {named}")
    if lowest > MAX_AUTHORS:
        raise InputError(f"{lowest} authors were asked for; the limit is {MAX_AUTHORS}")
    if lowest > max(len(document.prose), 1):
        raise InputError(
            f"{lowest} authors were asked for, and each needs a sentence, but the text has "
            f"only {len(document.prose)}"
        )
    return lowest, min(int(n_authors or max_authors or MAX_AUTHORS), MAX_AUTHORS)


def _is_default(method: Any) -> bool:
    return isinstance(method, str) and method == "default"


def segment(
    text: str,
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
    progress: Progress | None = None,
) -> Segmentation:
    """Tell who wrote which part of `text`, for `n_authors` or for the likeliest number.

    Args:
        text: A string, such as `diarize.read` returns. Offsets in the result are half-open
            indices into it.
        n_authors: The number of authors, if it is known.
        language: An ISO 639 code or a language's name. Detected when left out.
        preset: "prose", "patchwork", "forum", or a trained model or its path.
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
        progress: Called with the name of a step, how much of it is done, and its total.

    Raises:
        InputError: The text or an option cannot be used.
    """
    check_progress(progress)
    model = _model(preset, encoder, method)
    document = _prepare(
        text, model, language=language, ignore=ignore, quotations=quotations, template=template
    )
    lowest, highest = _author_range(document, n_authors, min_authors, max_authors)
    namer, was_guided = None, False
    if known is not None:
        from diarize.linking.naming import Namer

        options = {"language": language, "quotations": quotations, "template": template}
        namer = Namer.of(document, known, "prose", **options)
    if _is_default(method):
        annotator = _annotator_for(model, annotator, document.language)
        if highest > 1 and is_book(document, model):
            result = find_book_authors(document, model, annotator, lowest, highest, progress)
        elif namer and highest > 1 and not is_too_short(document):
            result = find_authors(document, model, annotator, lowest, highest, namer.guide)
            was_guided = True
        else:
            result = find_authors(document, model, annotator, lowest, highest)
    else:
        from diarize.methods.running import segment_with

        result = segment_with(
            method,
            document,
            preset=model.settings.like,
            annotator=annotator,
            n_authors=n_authors,
            min_authors=lowest,
            max_authors=highest,
        )
    if namer is None:
        return result
    if model.encoders:
        note = "Known writing was compared without the encoder."
        result = replace(result, notes=(*result.notes, note))
    return namer.named(result, was_guided=was_guided)


def _loaded(calibration: object) -> Calibration | None:
    if isinstance(calibration, str | os.PathLike):
        return Calibration.load(os.fspath(calibration))
    if calibration is not None and not isinstance(calibration, Calibration):
        raise InputError(f"calibration must be a path or a Calibration, not {calibration!r}")
    return calibration


def _calibration_for(model: Model, calibration: Calibration | None, quotations: str) -> Calibration:
    if calibration is None:
        return model.calibration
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
    return calibration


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

    Of texts by one author, about the share `false_alarm_rate` is called "suspicious".
    `calibration`, from `calibrate` or as its path, replaces the model's own one-author texts, and
    selects the model that it was made with. `text`, `language`, `preset`, `method`, `annotator`,
    `encoder`, `ignore`, `quotations`, `template` and `progress` are as in `segment`.
    """
    if not isinstance(false_alarm_rate, Real) or not 0 < false_alarm_rate < 1:
        raise InputError(f"false_alarm_rate must lie between 0 and 1, not {false_alarm_rate!r}")
    rate, calibration = float(false_alarm_rate), _loaded(calibration)
    check_progress(progress)
    model = _model(preset, encoder, method, calibration.model if calibration else None)
    document = _prepare(
        text, model, language=language, ignore=ignore, quotations=quotations, template=template
    )
    if _is_default(method):
        reference = _calibration_for(model, calibration, quotations)
        annotator = _annotator_for(model, annotator, document.language)
        check = check_for_intrusions(document, model, annotator, reference, rate, progress)
        if calibration and model.identity in SUPERSEDED and model.settings.like == "prose":
            return replace(check, notes=(*check.notes, _BETTER_MODEL.format(model.identity)))
        return check
    if calibration is not None:
        raise InputError("a calibration serves the default method only")
    from diarize.methods.running import intrusions_with

    return intrusions_with(
        method, document, preset=model.settings.like, annotator=annotator, false_alarm_rate=rate
    )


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
    """Find the places in `text` where the author changes. There may be none."""
    check_progress(progress)
    model = _model(preset, encoder, method)
    document = _prepare(
        text, model, language=language, ignore=ignore, quotations=quotations, template=template
    )
    if _is_default(method):
        annotator = _annotator_for(model, annotator, document.language)
        if is_book(document, model):
            return locate_book_breaches(document, model, annotator, progress)
        return locate_breaches(document, model, annotator)
    from diarize.methods.running import breaches_with

    return breaches_with(method, document, preset=model.settings.like, annotator=annotator)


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

    A rate of 0.05 needs 19 of them, and 0.01 needs 99. They should be like those to be checked.
    """
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError("texts must be a list of strings, one for each document")
    model = load_model(preset, encoder)
    known, seen, total, least_words = [], set(), 0, model.settings.verdict_words
    for total, text in enumerate(texts, 1):
        try:
            document = _prepare(
                text, model, language=language, quotations=quotations, template=template
            )
        except InputError as error:
            raise InputError(f"text {total}: {error}") from error
        if too_short(document, least_words) or hash(document.prose) in seen:
            continue
        seen.add(hash(document.prose))
        for section in sections_of(document):
            score = analyse(
                section, model, _annotator_for(model, annotator, section.language)
            ).oddness
            known.append(Known(score, section.words, section.language, "honest", "own", total))
    if not known:
        raise InputError(
            f"a calibration needs documents of {least_words} words or more, and got none"
        )
    notes = [f"The finest false-alarm rate that it supports is {1 / (len(known) + 1):.3g}."]
    if len(known) < _FOR_THE_DEFAULT_RATE:
        notes.append(
            f"At the default rate of 0.05 every verdict will be inconclusive: that needs "
            f"{_FOR_THE_DEFAULT_RATE} documents."
        )
    if left_out := total - len(seen):
        notes.append(f"{left_out} of {total} texts were left out as too short or as repeats.")
    return Calibration(model.identity, str(description), tuple(known), tuple(notes), quotations)
