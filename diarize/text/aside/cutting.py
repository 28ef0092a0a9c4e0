"""Cutting spans out of a text without leaving a trace that could look like a change of style."""

import re
from collections.abc import Iterable, Iterator

from diarize.spans import SetAside, Span
from diarize.text.normalise import Normalised

_ENDS_SENTENCE = re.compile(r"([.?!;。]+)[\"')\]]*$")
_SEPARATORS = " ,;:-"


def _runs_with_margins(
    text: str, spans: Iterable[SetAside]
) -> Iterator[tuple[int, int, int, int, str]]:
    """Runs of neighbouring spans, as (end of the text before, start, end, start of that after)."""
    run = None
    for start, end, kind in spans:
        after = end
        while after < len(text) and text[after] in " \n":
            after += 1
        if run and start <= run[3]:
            run = (run[0], run[1], end, after, run[4] if run[4] == kind else "")
            continue
        if run:
            yield run
        before = start
        while before and text[before - 1] in " \n":
            before -= 1
        run = (before, start, end, after, kind)
    if run:
        yield run


def cut_whole(copy: Normalised, spans: Iterable[SetAside]) -> Normalised:
    """Cut out lines or sentences. The wider break around each stays, and the following indent."""
    text, edits = copy.text, []
    for before, start, end, after, kind in _runs_with_margins(text, spans):
        newlines = max(text.count("\n", before, start), text.count("\n", end, after))
        indent = text[end:after].rpartition("\n")[2] if "\n" in text[end:after] else ""
        if kind == "page header" and text[before - 1 : before] not in '.?!"':
            newlines = 1
        gap = "\n" * newlines or " "
        edits.append((before, after, (gap if before and after < len(text) else "") + indent))
    return copy.replaced(edits)


def cut_citations(copy: Normalised, citations: Iterable[SetAside]) -> Normalised:
    """Cut out citations. The character before each takes over its offsets, and so its sentence."""
    text, edits, position = copy.text, [], 0
    for before, start, end, after, _ in _runs_with_margins(text, citations):
        following = text[end : end + 1]
        if before <= position or "\n" in text[before:end]:
            is_whole = "\n" in text[end:after] or "\n" in text[start:end]
            edits.append((start, after, "\n" if is_whole else ""))
            position = after
            continue
        last = text[before - 1]
        is_closed = last in ".?!," or (last == '"' and text[before - 2] in ".?!")
        if is_closed and (following == "." or (last == "," and following in (",", ";"))):
            end += 1
            last = following if last == "," else last
        edits.append((before - 1, end, last + " " * following.isalnum()))
        position = end
    return copy.replaced(edits)


def covers_sentences(text: str, start: int, end: int) -> bool:
    """Whether a span of an unwrapped text runs from the start of a sentence to the end of one."""
    before, after = text[max(start - 8, 0) : start], text[end : end + 1]
    opens = before[-1:] in ("", "\n") or (before[-1] == " " and _ENDS_SENTENCE.search(before[:-1]))
    closes = after in ("", "\n") or (
        after == " " and _ENDS_SENTENCE.search(text[max(end - 8, start) : end])
    )
    return bool(opens and closes)


def cut_sentence(text: str, sentence: Span, cuts: Iterable[SetAside]) -> str:
    """What is left of a sentence without `cuts`, with its punctuation and capital repaired."""
    starts, ends = [sentence.start], []
    for cut in cuts:
        ends.append(cut.start)
        starts.append(cut.end)
    pieces = [text[a:b].strip() for a, b in zip(starts, [*ends, sentence.end], strict=True)]
    kept: list[str] = []
    for piece in pieces:
        if kept and kept[-1][-1] in "([":
            piece = piece.lstrip(_SEPARATORS)
        if kept and kept[-1][-1] + piece[:1] in ("()", "[]", '""'):
            kept[-1], piece = kept[-1][:-1].rstrip(), piece[1:].lstrip()
            kept = kept if kept[-1] else kept[:-1]
        if not kept:
            piece = piece.lstrip(_SEPARATORS + ".?!)")
        elif piece[:1] and piece[0] in ".,;:?!)":
            kept[-1] = kept[-1].rstrip(_SEPARATORS + ".") + piece[0]
            piece = piece[1:] if piece[1:2] in ("", " ") else piece.lstrip(_SEPARATORS + ".?!)")
        if piece := piece.strip():
            kept.append(piece)
    prose = " ".join(kept)
    if not pieces[-1]:
        closing = _ENDS_SENTENCE.search(text[max(sentence.end - 8, sentence.start) : sentence.end])
        prose = prose.rstrip(_SEPARATORS + "(")
        if closing and not _ENDS_SENTENCE.search(prose[-8:]):
            prose += closing[1][-1]
    return prose if pieces[0] else prose[:1].upper() + prose[1:]
