"""The language of a text, as a two- or three-letter ISO 639 code."""

import re
from collections import Counter

from diarize.errors import InputError

_SAMPLES, _SAMPLE_LENGTH = 4, 500
# PAN writes Greek as "gr".
_ALIASES = {"english": "en", "dutch": "nl", "greek": "el", "gr": "el"}
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
# Frequent words that each language's neighbours lack, as Afrikaans lacks "zijn" and Scots "of".
# Beside them, the least share of a text's words that they must make up.
_SIGNS = {
    "en": (0.15, "the of and to that with which this from have were they it be not you she his"),
    "nl": (0.11, "de het een zijn niet voor ook wordt naar deze zich bij uit ik hij zij ze te"),
    "el": (0.15, "και να το την της του των είναι για από που δεν στο στην με θα τα οι"),
}
_SIGN_WORDS = {language: frozenset(words.split()) for language, (_, words) in _SIGNS.items()}
_FEWEST_KINDS = 8
_WORD = re.compile(r"[^\W\d_]+")


def _evident_language(samples: list[str]) -> str | None:
    """None unless all samples are plainly in one of our languages."""
    counts = [Counter(_WORD.findall(sample.lower())) for sample in samples]
    whole = set[str]().union(*counts)
    # A script without spaces would count for a few words, however much of the text it is.
    sizes = [max(own.total(), len(text) / 8) for own, text in zip(counts, samples, strict=True)]
    for language, (least, _) in _SIGNS.items():
        signs = _SIGN_WORDS[language]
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


def language_code(language: str) -> str:
    match = _CODE.fullmatch(_ALIASES.get(str(language).lower(), str(language).lower()))
    if not isinstance(language, str) or not match:
        raise InputError(f"language must be a code such as 'en', 'nl' or 'el', not {language!r}")
    return match[1]
