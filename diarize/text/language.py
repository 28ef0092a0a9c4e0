"""The language of a text, as a two- or three-letter ISO 639 code."""

import re
from collections import Counter

from diarize.errors import InputError
from diarize.languages import LANGUAGES, UNKNOWN, load_language

_SAMPLES, _SAMPLE_LENGTH = 4, 500
# PAN writes Greek as "gr".
_ALIASES = {"gr": "el"}
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_FEWEST_KINDS = 8
_WORD = re.compile(r"[^\W\d_]+")


def _evident_language(samples: list[str]) -> str | None:
    """None unless all samples are plainly in one of our languages."""
    counts = [Counter(_WORD.findall(sample.lower())) for sample in samples]
    whole = set[str]().union(*counts)
    # A script without spaces would count for a few words, however much of the text it is.
    sizes = [max(own.total(), len(text) / 8) for own, text in zip(counts, samples, strict=True)]
    for language in LANGUAGES:
        detection = load_language(language).detection
        least, signs = detection.least_share, set(detection.words)
        found = [sum(own[word] for word in signs & own.keys()) for own in counts]
        if (
            len(signs & whole) >= _FEWEST_KINDS
            and sum(found) >= least * sum(sizes)
            and all(n + 1 >= least / 2 * size for n, size in zip(found, sizes, strict=True))
        ):
            return language
    return None


def detect_language(text: str) -> str:
    """Judged on samples from all along the text, so that a foreign abstract does not decide."""
    step = max(len(text) // _SAMPLES, _SAMPLE_LENGTH)
    samples = [text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step)]
    if language := _evident_language(samples):
        return language
    # Its model takes a second to load, which most texts can be spared.
    import py3langid

    return str(py3langid.classify(" ".join(samples))[0])


def _looked_up(language: str) -> str | None:
    # Its tables are slow to load, which a two-letter code can be spared.
    import langcodes

    if (code := _CODE.fullmatch(language)) and langcodes.tag_is_valid(code[1]):
        return langcodes.Language.get(code[1]).language or UNKNOWN
    try:
        return langcodes.find(language).language
    except LookupError:
        return None


def language_code(language: str) -> str:
    """The shortest ISO 639 code for a code, a tag such as "en-GB", or a language's name."""
    if isinstance(language, str):
        code = _CODE.fullmatch(language.lower())
        if code and len(code[1]) == 2:
            return _ALIASES.get(code[1], code[1])
        if found := _looked_up(language.lower()):
            return found
    raise InputError(
        f"language must be a code such as 'en', 'nl' or 'el', or a name, not {language!r}"
    )
