"""The sentences of a text, and the prose that is judged in each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from diarize.spans import SetAside, Span
from diarize.text.aside.body import Body, in_copy
from diarize.text.aside.cutting import cut_sentence
from diarize.text.normalise import Normalised
from diarize.text.sentences import split_sentences
from diarize.text.words import count_words, has_letter

_LEAST_WORDS_AFTER_CUT = 3
_SINGLE_LINE_BREAK = re.compile(r"\n(?! *\n)")
LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
# A full stop inside a span of these kinds does not end the sentence around it.
_INLINE_KINDS = ("quotation", "citation", "code", "formula")


class FoundSentence(NamedTuple):
    """A sentence's span in the original, and its prose, which is empty if it is not judged."""

    span: Span
    prose: str = ""
    opens_paragraph: bool = False


def _overlapping(spans: Sequence[Span] | Sequence[SetAside], span: Span) -> slice:
    """Where those of the ordered, disjoint `spans` lie that overlap `span`."""
    return slice(
        bisect_right(spans, span.start, key=lambda other: other.end),
        bisect_left(spans, span.end, key=lambda other: other.start),
    )


def _continues(body: Body, previous: Span, start: int) -> bool:
    """Whether the splitter ended `previous` at a stop that belongs to a quotation or the like."""
    text = body.copy.text
    if "\n" in text[previous.end : start]:
        return False
    return any(
        cut.kind in _INLINE_KINDS
        and (cut.end > start or (cut.end == previous.end and text[start].islower()))
        for cut in body.cuts[_overlapping(body.cuts, Span(previous.end - 1, previous.end))]
    )


def _split(body: Body, within: Span, language: str) -> list[Span]:
    """The sentences of a part of the body, as spans of its copy."""
    spans: list[Span] = []
    for first, last in split_sentences(body.copy.text[within.start : within.end], language):
        start, end = within.start + first, within.start + last
        if spans and _continues(body, spans[-1], start):
            start = spans.pop().start
        spans.append(Span(start, end))
    return spans


def _prose(body: Body, sentence: Span) -> str:
    """A sentence without what is set aside, or "" if too little is left to judge."""
    prose = body.copy.text[sentence.start : sentence.end]
    if cuts := body.cuts[_overlapping(body.cuts, sentence)]:
        prose = cut_sentence(body.copy.text, sentence, cuts)
        if count_words(" ".join(filter(has_letter, prose.split()))) < _LEAST_WORDS_AFTER_CUT:
            return ""
    return prose if has_letter(prose) else ""


def _follows_line_break(text: str, offset: int) -> bool:
    """Whether the blank space around `offset` holds a line break."""
    start = end = offset
    while start and text[start - 1].isspace():
        start -= 1
    while end < len(text) and text[end].isspace():
        end += 1
    return bool(LINE_BREAK.search(text, start, end))


def _body_sentences(
    text: str, body: Body, units: list[Span], language: str
) -> Iterator[FoundSentence]:
    copy = body.copy
    last_judged: Span | None = None
    for unit in units:
        position, is_first = unit.start, True
        for sentence in _split(body, copy.from_original(*unit), language):
            start, end = copy.to_original(*sentence)
            # One character, such as "…", can expand into the end of a sentence and the next start.
            span = Span(max(start, position), min(end, unit.end))
            if span.start >= span.end:
                continue
            position = span.end
            if not (prose := _prose(body, sentence)):
                yield FoundSentence(span)
                continue
            opens_paragraph = (
                last_judged is None
                or "\n" in copy.text[last_judged.end : sentence.start]
                or (is_first and _follows_line_break(text, unit.start))
            )
            yield FoundSentence(span, prose, opens_paragraph)
            last_judged, is_first = sentence, False


def _set_aside_sentences(
    whole: Normalised, removed: list[SetAside], units: list[Span], language: str
) -> Iterator[Span]:
    """The sentences of what was removed from the body, cut at the edges of the units."""
    for start, end, _ in in_copy(whole, removed):
        unwrapped = _SINGLE_LINE_BREAK.sub(" ", whole.text[start:end])
        for first, last in split_sentences(unwrapped, language):
            span = whole.to_original(start + first, start + last)
            for unit in units[_overlapping(units, span)]:
                if unit.start < unit.end:
                    yield Span(max(span.start, unit.start), min(span.end, unit.end))


def find_sentences(
    text: str, whole: Normalised, body: Body, units: list[Span], language: str
) -> list[FoundSentence]:
    """Every sentence inside `units`, in order. `whole` is `normalise(text)`."""
    found = list(_body_sentences(text, body, units, language))
    in_body = [sentence.span for sentence in found]
    # A page header in the middle of a sentence is not listed apart from that sentence.
    found += [
        FoundSentence(span)
        for span in _set_aside_sentences(whole, body.removed, units, language)
        if not in_body[_overlapping(in_body, span)]
    ]
    return sorted(found)
