"""Cues that a paragraph is quoted: a lead-in before it, marks around it, a source after it."""

import re

import regex

from diarize.languages import all_entries, in_any_language
from diarize.text.aside.citations import find_citations
from diarize.text.aside.headings import is_label
from diarize.text.aside.prose import prose_words
from diarize.text.paragraphs import is_title_case

_REPORTING = in_any_language(lambda one: one.layout.reporting)
_ANNOUNCING = in_any_language(lambda one: one.layout.announcing)
_CUE = re.compile(rf"\b{_ANNOUNCING}\b|\b{_REPORTING}(?: \w+){{0,2}}\W*$", re.IGNORECASE)
_COMPLEMENTISERS = all_entries(lambda one: one.layout.complementisers)
_OPEN_ENDS = (",", "-", "–", "—", *(f" {word}" for word in _COMPLEMENTISERS))
_SENTENCE_START = re.compile(r"(?:(?<=[^\W\d_]{3}[.?!])|(?<=\)\.)) (?=[^\W\d_])")
_CLOSED = re.compile(r"[.?!;…。][\"'”’»)\]]*\d*$")
_LAST_BRACKET = re.compile(r"(\([^()]{1,150}\))\.?$")
_NUMBERED_SOURCE = re.compile(r"\[\d[^\[\]]{0,30}\]\.?$")
_VERSES = in_any_language(lambda one: one.layout.verses)
# A place in a work that the introduction has named: (lines 1-8), (642), (3.1.56-60).
_PLACE = regex.compile(
    rf"\((?:(?:\p{{L}}[\w'-]*,? ){{0,3}}{_VERSES}\.? ?)?\d{{1,3}}(?:[-–.:,] ?\d{{1,4}})*\)",
    regex.IGNORECASE,
)
_AFTER_STOP = re.compile(r"[.?!…][\"'”’»]? ?(?:\([^()]{1,150}\)|\[[^\[\]]{1,50}\]|\d{1,3})\.?$")
# As in "(250 words)" or "(See below.)".
_REMARK = regex.compile(r"\b\p{Ll}\w{4}|\.\)")
_SIGNED = regex.compile(r"(?:^|\n|[.?!][\"'”’»]? )[-–—―]{1,2} ?\p{Lu}[^\n]{1,100}$")
_IN_MARKS = re.compile(r"[\"'“‘„«].*[\"'”’“»][.,]?", re.DOTALL)
# In characters.
_TAIL = 300
_LONGEST_SOURCE = 160
# A shorter line without a stop is a heading, not a sentence that the quotation completes.
_OPEN_WORDS = 13


def leads_in(text: str) -> bool:
    """Whether a paragraph ends by announcing someone's words."""
    last = _SENTENCE_START.split(text[-_TAIL:])[-1]
    if text.endswith(":"):
        return not is_label(text[-_TAIL:]) or bool(_CUE.search(last))
    if not _CLOSED.search(last):
        is_open = last.endswith(_OPEN_ENDS)
        is_open = is_open or prose_words(text[-_TAIL:] + ".") > _OPEN_WORDS
        return not is_title_case(last) and (is_open or (" " in last and bool(_CUE.search(last))))
    # A citation at the very end belongs to what precedes it, and announces nothing.
    return bool(_CUE.search(last)) or any(len(last) - c.end > 3 for c in find_citations(last))


def source_start(text: str) -> int | None:
    """Where the citation starts that ends a paragraph."""
    bracket = _LAST_BRACKET.search(text, max(len(text) - _LONGEST_SOURCE, 0))
    if bracket and (_PLACE.fullmatch(bracket[1]) or any(find_citations(bracket[1]))):
        return bracket.start()
    return None


def ends_cited(text: str) -> bool:
    """Whether a paragraph ends in a citation."""
    return source_start(text) is not None or bool(_NUMBERED_SOURCE.search(text[-40:]))


def has_source_after_stop(text: str) -> bool:
    """Whether a source follows the last stop, as it does after a block quotation only."""
    tail = text[-_LONGEST_SOURCE:]
    after_stop = _AFTER_STOP.search(tail)
    if not after_stop:
        return bool(_SIGNED.search(tail))
    if after_stop[0].rstrip(".")[-1].isdigit():
        # A footnote's mark, unless the stop is a decimal point.
        return not tail[after_stop.start() - 1].isdigit()
    return ends_cited(tail) or not _REMARK.search(after_stop[0])


def is_source(text: str) -> bool:
    """Whether a paragraph does nothing but name a source."""
    return len(text) < _LONGEST_SOURCE and (source_start(text) == 0 or bool(_SIGNED.match(text)))


def is_in_quotation_marks(text: str) -> bool:
    return bool(_IN_MARKS.fullmatch(text))
