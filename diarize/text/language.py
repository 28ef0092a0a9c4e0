"""The language of a text, as a two- or three-letter ISO 639 code."""

import re
from functools import cache

from diarize.errors import InputError
from diarize.languages import code_of_name, load_language, shortest_code

_SAMPLES = 4
_SAMPLE_LENGTH = 500  # characters
# Plain English has this many different function words, which make up this share of its words,
# and this share of ASCII characters. For it the detector, which is slow to load, is not asked.
_LEAST_DISTINCT, _LEAST_SHARE, _LEAST_ASCII = 22, 0.35, 0.99
# PAN's data sets give Greek by its country's code.
_PAN_CODES = {"gr": "el"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")


@cache
def _english_function_words() -> frozenset[str]:
    return frozenset().union(*load_language("en").word_classes.values())


def _is_plainly_english(sample: str) -> bool:
    """Whether `sample` has so many English function words that the detector would agree."""
    words, known = sample.lower().split(), _english_function_words()
    found = [word for word in words if word in known]
    return (
        len(set(found)) >= _LEAST_DISTINCT
        and len(found) >= _LEAST_SHARE * len(words)
        and len(sample.encode("ascii", "ignore")) >= _LEAST_ASCII * len(sample)
    )


def detect_language(text: str) -> str:
    """Detect the language in samples from all along `text`, so that no foreign abstract decides."""
    step = max(len(text) // _SAMPLES, _SAMPLE_LENGTH)
    sample = " ".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))
    if _is_plainly_english(sample):
        return "en"
    import py3langid

    return str(py3langid.classify(sample)[0])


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
        f"language must be a code such as 'en', 'nl' or 'el', or an English name, not {language!r}"
    )
