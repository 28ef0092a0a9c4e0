"""Lists of web addresses, in an unwrapped text."""

import re
from collections.abc import Iterator
from itertools import groupby

from diarize.spans import SetAside
from diarize.text.paragraphs import ADDRESS, Line

# What separates an address from its label. In a sentence, a word precedes the address.
_AFTER_LABEL = re.compile(r"(?:^|[-:,.|*•·()\[\]<\"\d]) ?$")
_LONGEST_LABEL = 12  # words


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


def find_link_lists(paragraphs: list[Line]) -> Iterator[SetAside]:
    """Two or more addresses with a label at most, or one that stands alone."""
    for is_link, group in groupby(paragraphs, lambda line: _label_words(line.text) is not None):
        if is_link:
            run = list(group)
            several = len(run) > 1 or len(ADDRESS.findall(run[0].text)) > 2
            if several or not _label_words(run[0].text):
                yield SetAside(run[0].start, run[-1].end, "references")
