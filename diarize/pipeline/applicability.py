"""Whether a model suits a document and an annotator, and the notes where it does not."""

from typing import Any

from diarize.errors import InputError
from diarize.features.word_lists import word_classes
from diarize.languages import language_name
from diarize.models.model import Model
from diarize.text.annotation import Annotator, resolve_annotator
from diarize.text.document import Document

# Under this share of function words, a text is not in its language. Prose has about half.
_LEAST_FUNCTION_WORDS = 0.2
# The fewest words that are scored. No training text by several authors is shorter.
MIN_WORDS = 120
TOO_SHORT = (
    f"The text is too short to tell authors apart (under {MIN_WORDS} words, or one sentence)"
)


def is_too_short(document: Document) -> bool:
    """Whether `document` is too short to tell authors apart."""
    return document.words < MIN_WORDS or len(set(document.unit_numbers)) < 2


def seems_another_language(document: Document) -> bool:
    """Whether the start of `document` has too few function words of its language."""
    known, words = word_classes(document.language), " ".join(document.prose[:60]).lower().split()
    share = sum(map(known.__contains__, words)) / max(len(words), 1)
    return bool(known) and len(words) >= 100 and share < _LEAST_FUNCTION_WORDS


def language_notes(document: Document, model: Model) -> tuple[str, ...]:
    """The note that the model's probabilities do not hold in this language, if so."""
    # A shipped model also learned from a few texts in languages where nothing could be measured.
    calibrated = model.calibration.pooled or model.languages
    if document.language not in calibrated:
        name = language_name(document.language)
        return (
            f"The model is uncalibrated for this language ({name}): "
            f"its probabilities hold for {', '.join(map(language_name, calibrated))} only.",
        )
    if seems_another_language(document):
        name = language_name(document.language)
        return (
            f"The text does not read like prose in its language ({name}), "
            "so the result is uncalibrated. Check the language that was given.",
        )
    return ()


def kind_notes(document: Document, model: Model) -> tuple[str, ...]:
    """The note that generated text is not recognised in this language, if so."""
    if model.generated is None or document.language == model.generated.ngrams.language:
        return ()
    return (
        "Text by a language model is recognised in English only, so the kind of each author is "
        "unknown.",
    )


def annotator_for(model: Model, annotator: Any, language: str) -> Annotator | None:
    """The caller's `annotator`, loaded, if it is the one that `model` was trained with."""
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
