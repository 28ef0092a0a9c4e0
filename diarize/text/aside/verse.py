"""Lines of verse, which are short and often unpunctuated, as headings are."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from diarize.languages import Language, all_entries
from diarize.text.paragraphs import is_title_case

_NUMBERED = re.compile(r"[-*•·▪◦#\d(\[]|[a-zA-Z][.)] ")
_WORD = re.compile(r"[^\W\d_]+")
_DIGIT = re.compile(r"\d")
_PAUSE = re.compile(r"[,;] ?[\"'”’»]?$")
_STOP = re.compile(r"[.!?:)] ?[\"'”’»]?$")
_LONGEST_LINE = 90  # characters
_FEWEST_LINES = 4
_FEWEST_UNPUNCTUATED = 8
_FEWEST_WORDS = 3


def _words_of(*classes: str) -> frozenset[str]:
    def words(language: Language) -> tuple[str, ...]:
        return sum((language.word_classes[name] for name in classes), ())

    return frozenset(all_entries(words))


# A line that opens with one of these carries on a sentence, or is one, as no heading is.
_OPENERS = _words_of(
    *("coordinators", "subordinators", "prepositions", "question and relative words"),
    *("first person singular", "first person plural", "second person", "third person"),
) - _words_of("articles")


def _is_line(text: str) -> bool:
    words = text.split()
    # German capitalises its nouns, so half the words may have capitals outside a title too.
    is_title = is_title_case(text) and 2 * sum(map(str.islower, words)) < len(words) - 1
    return len(words) >= _FEWEST_WORDS and not is_title


def _is_verse(texts: Sequence[str]) -> bool:
    lines = list(filter(_is_line, texts))
    if len(lines) < max(_FEWEST_LINES, 0.6 * len(texts)):
        return False
    if 4 * sum(bool(_DIGIT.search(text)) for text in texts) > len(texts):
        return False
    # Sentences that each have a line, as in dialogue, are not verse.
    running = [line for line in lines if not _STOP.search(line[-3:])]
    if 3 * len(running) < len(lines):
        return False
    pauses = sum(bool(_PAUSE.search(line[-3:])) for line in lines)
    opened = sum(word[0].lower() in _OPENERS for line in lines if (word := _WORD.search(line)))
    if 8 * pauses >= len(lines) and 5 * opened >= len(lines):
        return True
    return 3 * opened >= len(lines) >= (_FEWEST_LINES if pauses else _FEWEST_UNPUNCTUATED)


def find_poems(texts: Sequence[str]) -> Iterator[list[int]]:
    """For each run of verse among some paragraphs, the indices of its lines without its titles."""

    is_short = [len(text) <= _LONGEST_LINE for text in texts]
    if sum(is_short) < _FEWEST_LINES:
        return
    for short, group in groupby(range(len(texts)), is_short.__getitem__):
        run = [index for index in group if not _NUMBERED.match(texts[index])] if short else []
        if len(run) >= _FEWEST_LINES and _is_verse([texts[index] for index in run]):
            lines: list[int] = []
            for index in run:
                text = texts[index]
                # A title stands between sentences.
                is_inside = lines[-1:] == [index - 1] and not _STOP.search(texts[index - 1][-3:])
                is_part = _is_line(text) or _PAUSE.search(text[-3:]) or is_inside
                is_title = text.isupper() or (not index and is_title_case(text))
                if is_part and not is_title and (lines or not text.endswith(":")):
                    lines.append(index)
            yield lines


def quoted_lines(texts: Sequence[str], poem: list[int]) -> list[int]:
    """The opening lines of `poem` that are surely verse, and no list or short prose after it."""
    lines: list[int] = []
    for index in poem:
        follows_stop = not lines or _STOP.search(texts[index - 1][-3:])
        is_sentence = follows_stop and _STOP.search(texts[index][-3:])
        if is_sentence or (lines and index > lines[-1] + 1) or texts[index][0].islower():
            break
        lines.append(index)
    has_comma = any(texts[index].endswith(",") for index in lines)
    return lines if has_comma and len(lines) >= _FEWEST_LINES else []
