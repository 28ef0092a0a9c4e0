"""The language of a text, as a two- or three-letter ISO 639 code."""

import re

import py3langid

from diarize.errors import InputError

_SAMPLES, _SAMPLE_LENGTH = 4, 500
# PAN writes Greek as "gr".
_ALIASES = {"english": "en", "dutch": "nl", "greek": "el", "gr": "el"}
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")


def detect_language(text: str) -> str:
    """Judged on samples from all along the text, so that a foreign abstract does not decide."""
    step = max(len(text) // _SAMPLES, _SAMPLE_LENGTH)
    sample = " ".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))
    return str(py3langid.classify(sample)[0])


def language_code(language: str) -> str:
    match = _CODE.fullmatch(_ALIASES.get(str(language).lower(), str(language).lower()))
    if not isinstance(language, str) or not match:
        raise InputError(f"language must be a code such as 'en', 'nl' or 'el', not {language!r}")
    return match[1]
