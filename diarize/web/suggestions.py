"""Whose an unmatched earlier file may be. Only the teacher's choice makes it a match."""

import re
import unicodedata
from collections import defaultdict
from pathlib import PurePath

from diarize.batch.labels import may_be_student
from diarize.web.corrections import Corrected, Row

# Unicode does not take these letters apart into a plain one and an accent.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)
# A name of more words is not looked for within a longer one.
_MOST_WORDS = 6
_MOST_SUGGESTIONS = 3


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN)
    return re.findall(r"[^\W_]+", "".join(own for own in letters if not unicodedata.combining(own)))


def _rotations(words: list[str]) -> set[str]:
    return {"".join(words[n:] + words[:n]) for n in range(len(words))}


def _spellings(name: str) -> set[str]:
    """Without accents, case or spaces, and with any of its words first, as in "garciajose"."""
    return _rotations(_words(name)) if may_be_student(name) else set()


def _phrases(name: str) -> set[str]:
    words = _words(name)
    sizes = range(1, _MOST_WORDS + 1)
    runs = (words[n : n + size] for n in range(len(words)) for size in sizes)
    # The order of the words in a row's name is not known where they are run together.
    return {phrase for run in runs for phrase in _rotations(run)}


def suggestions(corrected: Corrected) -> dict[int, list[Row]]:
    """By the number of each earlier file without an owner, the rows whose name it bears."""
    named: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in corrected.rows:
        for spelling in _spellings(row.heading) | _spellings(row.student.name):
            named[spelling][row.key] = row
    found = {}
    for own in corrected.earlier:
        if own.owner is None:
            phrases = _phrases(own.signed) | _phrases(PurePath(own.file.name).stem)
            longest_first = sorted(phrases & named.keys(), key=lambda one: (-len(one), one))
            rows = {key: row for phrase in longest_first for key, row in named[phrase].items()}
            found[own.number] = list(rows.values())[:_MOST_SUGGESTIONS]
    return found
