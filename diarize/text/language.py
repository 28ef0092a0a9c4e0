"""The language of a text, as a two- or three-letter ISO 639 code."""

import re

import py3langid

from diarize.errors import InputError
from diarize.languages import code_of_name, shortest_code

_SAMPLES = 4
_SAMPLE_LENGTH = 500  # characters
# PAN's data sets give Greek by its country's code.
_PAN_CODES = {"gr": "el"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")


def detect_language(text: str) -> str:
    """Classify samples from all along `text`, so that a foreign abstract does not decide."""
    step = max(len(text) // _SAMPLES, _SAMPLE_LENGTH)
    samples = (text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))
    return str(py3langid.classify(" ".join(samples))[0])


def _look_up(language: str) -> str | None:
    tag = _TAG.fullmatch(language)
    code = shortest_code(_PAN_CODES.get(tag[1], tag[1])) if tag else None
    return code or code_of_name(language)


def language_code(language: str) -> str:
    """The shortest ISO 639 code for a code, a tag such as "en-GB", or a language's name.

    Raises:
        InputError: `language` names no language.
    """
    if isinstance(language, str) and (code := _look_up(language.lower())):
        return code
    raise InputError(
        f"language must be a code such as 'en', 'nl' or 'el', or a name, not {language!r}"
    )
