"""Reference lists and lists of web addresses, in an unwrapped text."""

import re
from collections.abc import Iterator
from itertools import groupby

import regex

from diarize.languages import in_any_language
from diarize.spans import SetAside
from diarize.text.aside.prose import prose_words
from diarize.text.paragraphs import ADDRESS, Line

_TITLES = in_any_language(lambda one: one.layout.reference_titles)
REFERENCES_TITLE = re.compile(rf"[#*_\d. ]{{0,8}}(?:{_TITLES})[:.*_]{{0,3}}", re.IGNORECASE)
# These may also head a section of prose.
_SECTION_TITLES = in_any_language(lambda one: one.layout.section_titles)
_SECTION_TITLE = re.compile(rf"[\W\d_]*{_SECTION_TITLES}[\W_]*", re.I)
# A sentence that opens with the title of a list, or with what may be a surname.
_RUN_IN_START = regex.compile(
    rf"(?:^|[.?!][\"')]? )(?=(((?=\p{{Lu}})(?i:{_TITLES}) ?[:.]? (?!\p{{Ll}}))"
    r"|(?:\[1\] )?\p{Lu}[\w'-]{1,30}, \p{Lu}))"
)
_PARTICLE = in_any_language(lambda one: one.citations.surname_particles)
_NAME = r"\p{Lu}[\p{L}'-]{1,30}"
_SURNAME = rf"(?:(?i:{_PARTICLE}) ){{0,2}}{_NAME}(?: {_NAME})?"
_NO_DATE = in_any_language(lambda one: one.citations.no_date)
_DATE = rf"(?:(?:1[5-9]|20)\d\d[a-z]?\b|{_NO_DATE})"
_ENTRY = regex.compile(
    r"(?:\[\d{1,3}\] |\d{1,3}\. |[-*•] )?(?:"
    # Surname, A. B. | Surname, Name. | Surname, Name, and | Surname AB, | A. Surname, "Title
    rf"{_SURNAME}, \p{{Lu}}(?:\.|\p{{Ll}}{{1,20}}(?: \p{{Lu}}\p{{Ll}}{{0,20}}){{0,2}}"
    rf"(?:[.:] |\.? \(?{_DATE}|, (?:and \p{{Lu}}\p{{Ll}}* ?\.? ?\p{{Lu}}|et al|eds?\.)))"
    rf"|\p{{Lu}}\p{{Ll}}{{1,30}} \p{{Lu}}{{1,2}}"
    rf"(?:, \p{{Lu}}|\. (?!\p{{L}}+,? (?:\(?\d|\p{{Ll}}+ed\b)))"
    rf"|(?:\p{{Lu}}\. ){{1,3}}{_SURNAME}(?:, [\"\p{{Lu}}]| and \p{{Lu}}\.| et al)"
    # An organisation, or a title, in the author's place.
    rf"|\p{{Lu}}[^.\n]{{2,80}}\. \({_DATE}[^()\n]{{0,20}}\)\.)"
)
_SOURCE = re.compile(rf"\b{_DATE}|https?:|www\.|\bdoi\b|\bpp?\. ?\d|\b(?:Print|Web)\.")
_APPENDIX = re.compile(r"\W*" + in_any_language(lambda one: one.layout.appendices), re.I)
_PIECE_END = re.compile(r"[.?!][\"')]? |\Z")
_MOST_UNDECIDED = 4
_LONGEST_ENTRY, _LONGEST_INFORMAL_ENTRY = 600, 250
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
    pieces = _PIECE_END.split(text[:_LONGEST_ENTRY])[:-1]
    return len(text) <= _LONGEST_ENTRY and len(pieces) >= 3 and not _is_prose(pieces[-1])


def _is_past_list(text: str) -> bool:
    if _APPENDIX.match(text):
        return True
    return _is_prose(text) and not (_ends_with_source(text) and _SOURCE.search(text))


def is_not_entry(text: str) -> bool:
    """Whether a paragraph in the style of a reference list does not look like an entry."""
    if _ENTRY.match(text):
        return False
    if len(text) <= _LONGEST_INFORMAL_ENTRY and _SOURCE.search(text[-30:]):
        return False
    return _is_past_list(text) or not _SOURCE.search(text)


def _list_end(paragraphs: list[Line], first: int, titled: bool) -> tuple[int, int]:
    """The index past the list that starts at `first`, and its number of certain entries."""
    end, entries = first, 0
    for index in range(first, len(paragraphs)):
        text = paragraphs[index].text
        if _is_listed(text):
            end, entries = index + 1, entries + 1
        elif _is_past_list(text) or index - end >= (8 if titled else 3):
            break
        elif _SOURCE.search(text) and (titled or text.count(". ") or text.count(" ") < 8):
            end = index + 1
    return end, entries


def _informal_list_end(paragraphs: list[Line], first: int, title: str) -> int:
    """The index past the entries from `first` on that have only the title to show what they are."""
    end = first
    for index in range(first, len(paragraphs)):
        text = paragraphs[index].text
        if _APPENDIX.match(text) or REFERENCES_TITLE.fullmatch(text):
            break
        if len(text) > _LONGEST_INFORMAL_ENTRY and not _is_listed(text):
            return first if _SECTION_TITLE.fullmatch(title) else end
        if not _is_prose(text):
            end = index + 1
        elif index > end or _PIECE_END.split(text, maxsplit=1)[1]:
            return first if _SECTION_TITLE.fullmatch(title) else end
    return end


def _run_in_list_end(text: str, start: int) -> tuple[int, int]:
    """Where a list that starts here ends, and its number of certain entries."""
    end, entries, prose, undecided = start, 0, 0, 0
    for stop in _PIECE_END.finditer(text, start):
        piece = text[start : stop.end()]
        if _is_prose(piece):
            prose += 1
        elif (opens := _is_entry(text, start)) or _SOURCE.search(piece):
            end, entries, prose, undecided = stop.end(), entries + opens, 0, 0
        else:
            undecided += 1
            # What follows the date of an entry is its title and its publisher.
            end = stop.end() if not prose and undecided <= _MOST_UNDECIDED else end
        if prose >= 2 or undecided > 2 * _MOST_UNDECIDED:
            break
        start = stop.end()
    return end, entries


def _run_in_lists(paragraph: Line) -> Iterator[SetAside]:
    """Lists that follow a sentence with no break before them or between their entries."""
    text, position = paragraph.text, 0
    for match in _RUN_IN_START.finditer(text):
        start, titled = match.start(1), bool(match[2])
        if start < position or not (titled or _is_entry(text, start)):
            continue
        position, entries = _run_in_list_end(text, match.end(2) if titled else start)
        if entries >= 2 or (
            titled and (entries or ":" in match[2]) and _SOURCE.search(text, start, position)
        ):
            yield SetAside(paragraph.start + start, paragraph.start + position, "references")


def find_references(paragraphs: list[Line]) -> Iterator[SetAside]:
    """The reference lists, with their titles: as paragraphs, or run into one paragraph."""
    index = 0
    while index < len(paragraphs):
        paragraph = paragraphs[index]
        titled = bool(REFERENCES_TITLE.fullmatch(paragraph.text))
        if titled or _is_listed(paragraph.text):
            end, entries = _list_end(paragraphs, index + titled, titled)
            if titled:
                end = _informal_list_end(paragraphs, end, paragraph.text)
            if (end > index + 1) if titled else (entries >= 2):
                yield SetAside(paragraph.start, paragraphs[end - 1].end, "references")
                index = end
                continue
        yield from _run_in_lists(paragraph)
        index += 1


# What separates an address from its label. In a sentence, a word precedes the address.
_AFTER_LABEL = re.compile(r"(?:^|[-:,.|*•·()\[\]<\"\d]) ?$")
_YEAR = re.compile(r"\d{4}")
# In words.
_LONGEST_LABEL = 12
_LONGEST_DESCRIPTION = 35
_LONGEST_DATE = 6
_FEWEST_DESCRIBED = 3


def _label_words(text: str) -> int | None:
    """The number of words beside each address, if the paragraph only lists addresses."""
    if "://" not in text and "www." not in text:
        return None
    *labels, last = ADDRESS.split(text)
    if not labels or not _AFTER_LABEL.search(labels[0][-3:]):
        return None
    words = sum(word[0].isalpha() for label in (*labels, last) for word in label.split())
    is_sentence = last[:2].strip().islower() and last.count(" ") > 3 and last.endswith(".")
    return None if is_sentence or words > _LONGEST_LABEL * len(labels) else words // len(labels)


def _described_addresses(text: str) -> int:
    """How many addresses a paragraph has, if each ends a description that is no prose."""
    if "://" not in text and "www." not in text:
        return 0
    *labels, last = ADDRESS.split(text)
    # A date of access may follow. A final stop makes a sentence of it all.
    if last.count(" ") > _LONGEST_DATE or (text.endswith(".") and not _YEAR.search(last)):
        return 0
    fits = all(x.count(" ") <= _LONGEST_DESCRIPTION and not prose_words(x) for x in labels)
    return len(labels) * fits


def _described_lists(paragraphs: list[Line]) -> Iterator[SetAside]:
    """Addresses in a row that each follow a description, in its paragraph or the one before."""
    counts = [_described_addresses(paragraph.text) for paragraph in paragraphs]

    def is_entry(index: int) -> bool:
        if counts[index] or not any(counts[index + 1 : index + 2]):
            return counts[index] > 0
        text = paragraphs[index].text
        is_label = text.count(" ") < _LONGEST_DESCRIPTION and not prose_words(text)
        return is_label and bool(ADDRESS.match(paragraphs[index + 1].text))

    for is_list, group in groupby(range(len(paragraphs)), is_entry) if any(counts) else ():
        run = list(group)
        if is_list and sum(counts[index] for index in run) >= _FEWEST_DESCRIBED:
            yield SetAside(paragraphs[run[0]].start, paragraphs[run[-1]].end, "references")


def find_link_lists(paragraphs: list[Line]) -> Iterator[SetAside]:
    """An address alone, two with a label each, or three with a longer description."""
    yield from _described_lists(paragraphs)
    for is_link, group in groupby(paragraphs, lambda line: _label_words(line.text) is not None):
        if is_link:
            run = list(group)
            several = len(run) > 1 or len(ADDRESS.findall(run[0].text)) > 2
            if several or not _label_words(run[0].text):
                yield SetAside(run[0].start, run[-1].end, "references")
