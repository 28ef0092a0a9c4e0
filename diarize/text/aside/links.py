"""Lists of web addresses, in an unwrapped text."""

import re
from collections.abc import Iterator
from itertools import groupby

from diarize.spans import SetAside
from diarize.text.aside.prose import prose_words
from diarize.text.paragraphs import ADDRESS, Line

# What separates an address from its label. In a sentence, a word precedes the address.
_AFTER_LABEL = re.compile(r"(?:^|[-:,.|*•·()\[\]<\"\d]) ?$")
_DATE = re.compile(r"\d{4}")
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
    if last.count(" ") > _LONGEST_DATE or (text.endswith(".") and not _DATE.search(last)):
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
