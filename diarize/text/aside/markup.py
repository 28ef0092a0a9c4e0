"""Markup that must be found in the original, since normalising changes ` and superscripts."""

import re
from collections.abc import Iterator

from diarize.spans import SetAside

_FENCE = re.compile(r"```+|~~~+")
_INLINE_CODE = re.compile(r"`(?<![`\w]`)[^`'\s][^`']{0,80}`(?![`\w])")
_FORMULA = re.compile(
    r"\$\$[^$]{1,1000}\$\$"
    r"|\$(?=[^$\s]{0,40}[\\^_=]|[a-zA-Z][ $])[^$]{1,120}(?<!\s)\$(?!\d)"
    r"|\\\[(?:(?!\\\[).){1,1000}?\\\]|\\\((?:(?!\\\().){1,200}?\\\)"
    r"|\\begin\{(equation|align)\*?\}(?:(?!\\begin\{\1).){1,2000}?\\end\{\1\*?\}",
    re.DOTALL,
)
# After a whole word or a mark, so that the powers in "m²" and "10³" stay.
_SUPERSCRIPT = re.compile(
    r"[⁰¹²³⁴-⁹](?:(?<=[^\W\d_]{3}.)|(?<=[.,;:?!\"'”’»].))[⁰¹²³⁴-⁹]*(?:[,⁻–-][⁰¹²³⁴-⁹]+)*"
)


def _fenced_code(text: str) -> Iterator[SetAside]:
    opening = None
    for fence in _FENCE.finditer(text):
        before = text[max(fence.start() - 20, 0) : fence.start()].rstrip(" \t\ufeff")
        if before and before[-1] not in "\r\n":
            continue
        if opening and fence[0] == opening[0]:
            yield SetAside(opening.start(), fence.end(), "code")
            opening = None
        # A longer row of tildes is a divider between sections.
        elif not opening and (fence[0][0] == "`" or text[fence.end() : fence.end() + 1].isalpha()):
            opening = fence


def find_markup(text: str) -> Iterator[SetAside]:
    """Code between backticks or fences, TeX mathematics, and superscript note numbers."""
    if "`" in text or "~" in text:
        yield from _fenced_code(text)
        yield from (SetAside(*match.span(), "code") for match in _INLINE_CODE.finditer(text))
    if "$" in text or "\\" in text:
        yield from (SetAside(*match.span(), "formula") for match in _FORMULA.finditer(text))
    if not text.isascii():
        yield from (SetAside(*match.span(), "citation") for match in _SUPERSCRIPT.finditer(text))
