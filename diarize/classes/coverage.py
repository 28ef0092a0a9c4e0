"""Whether enough of a text was judged to say that nothing was found in it."""

import re
from collections import Counter
from collections.abc import Sequence

from diarize.spans import SetAside
from diarize.text.source import SourceText
from diarize.text.words import count_words

# The kind of span for what only another version of a submission has. Its wording is compared.
OTHER_VERSION = "other version"
# These come with the work, and hide none of it.
NOT_THE_WORK = ("template", "declaration", "page header", "line number", OTHER_VERSION)
# No shorter passage is flagged for its wording, which of all tests needs the fewest words.
_LEAST_WORDS = 40


def why_not_cleared(text: str, set_aside: Sequence[SetAside]) -> str | None:
    """A sentence with advice, if too little of the text was judged."""
    sizes: Counter[str] = Counter()
    for start, end, kind in set_aside:
        sizes[kind] += count_words(text[start:end])
    judged = max(count_words(text) - sizes.total(), 0)
    hidden = Counter({kind: size for kind, size in sizes.items() if kind not in NOT_THE_WORK})
    if judged < hidden.total() >= _LEAST_WORDS:
        return (
            f"Most of the text was set aside, chiefly as {hidden.most_common(1)[0][0]}, and not "
            "judged. Read it yourself."
        )
    if judged < _LEAST_WORDS:
        return "Too few words are left to judge. Make sure that the whole work was handed in."
    return None


def unread_pages(text: SourceText) -> str | None:
    """The reader's note, if half of a PDF's pages or more are pictures."""
    for note in text.notes if text.page_starts else ():
        if "picture" in note and 2 * len(re.findall(r"page \d", note)) >= len(text.page_starts):
            return note.rstrip(".")
    return None
