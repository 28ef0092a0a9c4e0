"""Whether words are running prose, whatever their style or layout."""

import re

_PLAIN_WORD = re.compile(r"[\"'(“‘„«*]*[^\W\d_]+(?:['’/–—-]+[^\W\d_]+)*[\"')”’»*.,;:!?…]*")
_CODE_SIGN = re.compile(r"[{}=_\\#<>|]|//|/\*|\w\(")
_SENTENCE_END = re.compile(r"[\w)\]\"'”’»*][.?!][\"'”’»)*]*(?:\s|$)|。")
# So many plain words are prose even without a full stop.
_LEAST_WORDS_WITHOUT_STOP = 50


def count_sentences(text: str) -> int:
    return len(_SENTENCE_END.findall(text))


def prose_words(text: str) -> int:
    """The number of words, or 0 if they are not sentences of ordinary words."""
    words = text.split()
    if len(words) < _LEAST_WORDS_WITHOUT_STOP and not _SENTENCE_END.search(text):
        return 0
    plain = list(filter(_PLAIN_WORD.fullmatch, words))
    is_prose = (
        len(plain) >= 0.75 * len(words)
        and 2 * sum(word[0].isupper() for word in plain) <= len(plain)
        and len(_CODE_SIGN.findall(text)) <= 0.03 * len(words)
    )
    return len(words) if is_prose else 0
