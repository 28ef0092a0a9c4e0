"""Reference lists, in an unwrapped text."""

import re
from collections.abc import Iterator

import regex

from diarize.spans import SetAside
from diarize.text.paragraphs import Line

_TITLES = (
    "references?(?: list)?|list of (?:references|sources)|(?:selected )?bibliography"
    "|works? (?:cited|consulted)|(?:primary |secondary )?sources(?: cited)?|literature(?: cited)?"
    "|literatuur(?:lijst|opgave)?|bronnen(?:lijst)?|bronvermelding|bibliografie|referenties"
    "|geraadpleegde (?:literatuur|bronnen)|βιβλιογραφ[ίι]α|(?:βιβλιογραφικ[έε]ς )?αναφορ[έε]ς"
    "|πηγ[έε]ς"
)
REFERENCES_TITLE = re.compile(rf"[#*_\d. ]{{0,8}}(?:{_TITLES})[:.*_]{{0,3}}", re.IGNORECASE)
_RUN_IN_TITLE = re.compile(rf"(?:{_TITLES}) ?[:.]? (?=\S)", re.IGNORECASE)
_SURNAME = r"(?:(?i:van|de|der|den|von) ){0,2}\p{Lu}[\p{L}'-]{1,30}(?: \p{Lu}[\p{L}'-]{1,30})?"
_DATE = r"(?:(?:1[5-9]|20)\d\d[a-z]?\b|n\.d\.|z\.[dj]\.)"
_ENTRY = regex.compile(
    r"(?:\[\d{1,3}\] |\d{1,3}\. |[-*•] )?(?:"
    # Surname, A. B. | Surname, Name. | Surname, Name, and | Surname AB, | A. Surname, "Title
    rf"{_SURNAME}, \p{{Lu}}(?:\.|\p{{Ll}}{{1,20}}(?: \p{{Lu}}\p{{Ll}}{{0,20}}){{0,2}}"
    rf"(?:[.:] |\.? \(?{_DATE}|, (?:and \p{{Lu}}\p{{Ll}}* ?\.? ?\p{{Lu}}|et al|eds?\.)))"
    rf"|{_SURNAME} \p{{Lu}}{{1,2}}[,.] \p{{Lu}}"
    rf"|(?:\p{{Lu}}\. ){{1,3}}{_SURNAME}(?:, [\"\p{{Lu}}]| and \p{{Lu}}\.| et al)"
    # An organisation, or a title, in the author's place.
    rf"|\p{{Lu}}[^.\n]{{2,80}}\. \({_DATE}[^()\n]{{0,20}}\)\.)"
)
_SOURCE = re.compile(rf"\b{_DATE}|https?:|www\.|\bdoi\b|\bpp?\. ?\d|\b(?:Print|Web)\.")
_APPENDIX = re.compile(r"\W*(?:appendi|annex|bijlage|παρ[άα]ρτημα|(?:end|foot)?notes\b)", re.I)
_PIECE_END = re.compile(r"[.?!][\"')]? ")
_LONGEST_ENTRY = 600
# Titles and publishers hold too few lower-case words to be taken for this much prose.
_PROSE_WORDS = 12


def _is_entry(text: str, start: int = 0) -> bool:
    end = start + _LONGEST_ENTRY
    return bool(_ENTRY.match(text, start, end) and _SOURCE.search(text, start, end))


def _is_prose(text: str) -> bool:
    words = text[:_LONGEST_ENTRY].split()
    lower = sum(word[0].islower() and "/" not in word for word in words)
    return lower >= _PROSE_WORDS and lower >= 0.7 * len(words)


def _is_listed(text: str) -> bool:
    """Whether a paragraph opens as an entry does and does not go on as prose."""
    return _is_entry(text) and (not _is_prose(text) or _ends_with_source(text))


def _ends_with_source(text: str) -> bool:
    pieces = _PIECE_END.split(text[:_LONGEST_ENTRY])
    return len(text) <= _LONGEST_ENTRY and len(pieces) >= 3 and not _is_prose(pieces[-1])


def _list_end(paragraphs: list[Line], first: int, titled: bool) -> tuple[int, int]:
    """The index past the list that starts at `first`, and its number of sure entries."""
    end, entries = first, 0
    for index in range(first, len(paragraphs)):
        text = paragraphs[index].text
        if _is_listed(text):
            end, entries = index + 1, entries + 1
        elif _APPENDIX.match(text) or index - end >= (8 if titled else 3):
            break
        elif _is_prose(text) and not (_ends_with_source(text) and _SOURCE.search(text)):
            break
        elif _SOURCE.search(text) and (titled or text.count(". ") or text.count(" ") < 8):
            end = index + 1
    return end, entries


def _run_in_list(paragraph: Line) -> SetAside | None:
    """A list that follows the last sentence with no break before it or between its entries."""
    text = paragraph.text
    if not _SOURCE.search(text, max(len(text) - 3000, 0)):
        return None
    starts = [0, *(stop.end() for stop in _PIECE_END.finditer(text))]
    first, titled, entries, prose, end = None, False, 0, 0, 0
    for start, stop in zip(starts, [*starts[1:], len(text)], strict=True):
        title = text[start : start + 1].isupper() and _RUN_IN_TITLE.match(text, start)
        if title and not text[title.end()].islower() and first is None:
            first, titled, start = start, True, title.end()
        if _is_entry(text, start) and not _is_prose(text[start:stop]):
            first, entries, prose = start if first is None else first, entries + 1, 0
        if first is None:
            continue
        if _is_prose(text[start:stop]):
            prose += 1
        elif _SOURCE.search(text, start, stop):
            prose, end = 0, stop
        if prose >= 2:
            if end and entries >= 3 - 2 * titled:
                break
            first, titled, entries, prose, end = None, False, 0, 0, 0
    if first is None or not end or entries < 2 - 2 * titled:
        return None
    if not prose and len(text) - end < 100:
        end = len(text)
    return SetAside(paragraph.start + first, paragraph.start + end, "references")


def find_references(paragraphs: list[Line]) -> Iterator[SetAside]:
    index = 0
    while index < len(paragraphs):
        paragraph = paragraphs[index]
        titled = bool(REFERENCES_TITLE.fullmatch(paragraph.text))
        if titled or _is_listed(paragraph.text):
            end, entries = _list_end(paragraphs, index + titled, titled)
            if end > index + 1 if titled else entries >= 2:
                yield SetAside(paragraph.start, paragraphs[end - 1].end, "references")
                index = end
                continue
        is_last = index + 1 == len(paragraphs)
        is_near_end = is_last or index + 10 > len(paragraphs) or len(paragraph.text) > 3000
        if (is_near_end or titled) and (found := _run_in_list(paragraph)):
            yield found
        index += 1
