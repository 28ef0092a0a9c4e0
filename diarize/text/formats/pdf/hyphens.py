"""Whether a hyphen at the end of a line splits a word or belongs to it."""

import re
from itertools import pairwise

from diarize.languages import all_entries

_WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)*+")
_HEAD = re.compile(r"(?<![^\W\d_])([^\W\d_]++(?:-[^\W\d_]++)*+)[-‐]$")
_LONGEST_WORD = 80
_KEEP_THEIR_HYPHEN = set(all_entries(lambda one: one.layout.hyphenated))


def _parts(line: str, following: str) -> tuple[str, str] | None:
    head, tail = _HEAD.search(line[-_LONGEST_WORD:]), _WORD.match(following)
    return (head[1], tail[0]) if head and tail else None


class Hyphenation:
    """Decides by the document's own spellings, and by whether it splits words at all."""

    def __init__(self, lines: list[str]) -> None:
        splits = [_parts(*pair) for pair in pairwise(lines)]
        whole = [
            word
            for line, before, after in zip(lines, [None, *splits], [*splits, None], strict=False)
            for word in _WORD.findall(line.lower())[bool(before) : -1 if after else None]
        ]
        self._words = set(whole)
        found = [(head.lower(), tail.lower()) for head, tail in filter(None, splits)]
        by_chance = len(lines) * sum("-" in word for word in whole) / max(1, len(whole))
        # "roll-out" beside "rollout" proves nothing, but "effi-cient" beside "efficient" does.
        is_attested = any(
            head + tail in self._words and self._words.isdisjoint((head, tail, f"{head}-{tail}"))
            for head, tail in found
            if min(len(head), len(tail)) > 1
        )
        self._splits_words = is_attested or len(found) > 3 * by_chance + 2

    def splits_word(self, line: str, following: str) -> bool:
        parts = _parts(line, following)
        if not parts or not self._splits_words or parts[0][-1].isupper() != parts[1][0].isupper():
            return False
        head, tail = (part.lower() for part in parts)
        if f"{head}-{tail}" in self._words or head + tail in self._words:
            return f"{head}-{tail}" not in self._words
        is_compound = (
            len(head) == 1
            or head in _KEEP_THEIR_HYPHEN
            or ("-" in head + tail and head.rpartition("-")[2] in self._words)
            or (min(len(head), len(tail)) > 3 and {head, tail} <= self._words)
        )
        return not is_compound
