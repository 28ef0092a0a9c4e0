"""A text made ready for scoring."""

import operator
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from diarize.errors import InputError
from diarize.spans import SetAside, Span
from diarize.text.aside.body import Body, find_body, in_copy
from diarize.text.aside.cutting import cut_sentence
from diarize.text.aside.markup import find_markup
from diarize.text.aside.notes import describe
from diarize.text.aside.overlap import joined
from diarize.text.disguises import describe_reading
from diarize.text.language import detect_language, language_code
from diarize.text.normalise import Normalised, normalise
from diarize.text.paragraphs import unwrap
from diarize.text.sentences import split_sentences
from diarize.text.source import MAX_CHARACTERS, MAX_LINES, SourceText
from diarize.text.words import count_words

Quotations = Literal["aside", "keep"]

_LEAST_WORDS_AFTER_CUT = 3
_LEAST_TO_TELL_LANGUAGE = 100
_WRAP = re.compile(r"\n(?! *\n)")
_GUESSED_PARAGRAPHS = (
    "The lines are wrapped and nothing marks the paragraphs, so their ends had to be guessed."
)


@dataclass(frozen=True)
class Document:
    """`sentences` are all the sentences, as offsets into `text`; `judged` indexes those scored.

    `prose` and `opens_paragraph` have one entry for each judged sentence. `prose` is normalised,
    and what was set aside is cut out of it. `reading_notes` are those of the `notes` that tell of
    text which is unseen, unread or disguised.
    """

    text: str
    language: str
    sentences: tuple[Span, ...]
    judged: tuple[int, ...]
    prose: tuple[str, ...]
    opens_paragraph: tuple[bool, ...]
    set_aside: tuple[SetAside, ...] = ()
    notes: tuple[str, ...] = ()
    reading_notes: tuple[str, ...] = ()

    @cached_property
    def words(self) -> int:
        """The number of words judged."""
        return sum(map(count_words, self.prose))


def check_string(value: object, name: str) -> None:
    """`name` says in the error what the value is."""
    if isinstance(value, os.PathLike):
        path = os.fspath(value)
        raise InputError(f"{name} must be a string, not a path: pass diarize.read({path!r})")
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {type(value).__name__}")


def _check_text(value: str, name: str) -> None:
    check_string(value, f"the {name}")
    if len(value) > MAX_CHARACTERS:
        raise InputError(
            f"the {name} has {len(value):,} characters; the limit is {MAX_CHARACTERS:,}"
        )


def _check_lines(text: str) -> None:
    if (lines := max(text.count("\n"), text.count("\r"))) > MAX_LINES:
        raise InputError(f"the text has {lines:,} lines; the limit is {MAX_LINES:,}")


def _ignored(ignore: Iterable[tuple[int, int]], length: int) -> list[SetAside]:
    try:
        spans = [SetAside(operator.index(a), operator.index(b), "ignored") for a, b in ignore]
    except (TypeError, ValueError):
        raise InputError("ignore must be a list of (start, end) pairs of whole numbers") from None
    for start, end, _ in spans:
        if not 0 <= start <= end <= length:
            raise InputError(
                f"ignore has ({start}, {end}), which is no span of a text of {length:,} characters"
            )
    return spans


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def _own_text(body: Body) -> str:
    """The body less its cuts, if that is enough to tell a language by."""
    edges = [0, *(edge for cut in body.cuts for edge in cut[:2]), len(body.copy.text)]
    own = "".join(body.copy.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    return own if len(own) >= _LEAST_TO_TELL_LANGUAGE else ""


def _body_sentences(body: Body, language: str) -> Iterator[tuple[Span, str]]:
    """Each sentence with its prose, which is empty if too little is left to judge."""
    text, cuts = body.copy.text, body.cuts
    starts, ends = [cut.start for cut in cuts], [cut.end for cut in cuts]
    spans: list[Span] = []
    for start, end in split_sentences(text, language):
        if spans and "\n" not in text[spans[-1].end : start]:
            index = bisect_right(starts, spans[-1].end - 1) - 1
            if index >= 0 and cuts[index].kind in ("quotation", "citation", "code", "formula"):
                reads_on = ends[index] == spans[-1].end and text[start].islower()
                if ends[index] > start or reads_on:
                    start = spans.pop().start
        spans.append(Span(start, end))
    for span in spans:
        prose = text[span.start : span.end]
        if inside := cuts[bisect_right(ends, span.start) : bisect_right(starts, span.end - 1)]:
            prose = cut_sentence(text, span, inside)
            if count_words(" ".join(filter(_has_letter, prose.split()))) < _LEAST_WORDS_AFTER_CUT:
                prose = ""
        yield span, prose if _has_letter(prose) else ""


def _block_sentences(whole: Normalised, blocks: list[SetAside], language: str) -> Iterator[Span]:
    for start, end, _ in in_copy(whole, blocks):
        for first, last in split_sentences(_WRAP.sub(" ", whole.text[start:end]), language):
            yield whole.to_original(start + first, start + last)


def _outside(spans: Iterable[Span], others: list[Span]) -> Iterator[Span]:
    """Drops, say, a page header that a sentence runs across."""
    ends = [other.end for other in others]
    for span in spans:
        index = bisect_right(ends, span.start)
        if index == len(others) or others[index].start >= span.end:
            yield span


def prepare(
    text: str,
    *,
    language: str | None = None,
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
    prose_only: bool = True,
) -> Document:
    """With `prose_only=False`, only `ignore`, `template` and a file's own marks are set aside."""
    _check_text(text, "text")
    _check_lines(text)
    if template is not None:
        _check_text(template, "template")
        if os.path.isfile(template):
            raise InputError(f"the template is a text, not a path: pass diarize.read({template!r})")
    if not isinstance(quotations, str) or quotations not in get_args(Quotations):
        raise InputError(f"quotations must be 'aside' or 'keep', not {quotations!r}")
    if not isinstance(prose_only, bool):
        raise InputError(f"prose_only must be True or False, not {prose_only!r}")
    language = None if language is None else language_code(language)
    declared = _ignored(ignore, len(text))
    if isinstance(text, SourceText):
        declared += [s for s in text.marked if s.kind != "quotation" or quotations == "aside"]
    whole = normalise(text)
    if not _has_letter(whole.text):
        raise InputError("the text has no words" if whole.text.strip() else "the text is empty")
    if prose_only:
        declared += find_markup(text)
    body = find_body(whole, declared, template, detect=prose_only, quotations=quotations == "aside")
    if language is None:
        language = detect_language(_own_text(body) or unwrap(whole).text)

    spans: list[Span] = []
    judged: dict[Span, tuple[str, bool]] = {}
    position = 0
    for (start, end), prose in _body_sentences(body, language):
        span = body.copy.to_original(start, end)
        # One sign, such as a ligature, can unfold into the end of a sentence and the next start.
        span = Span(max(span.start, spans[-1].end if spans else 0), span.end)
        if span.start >= span.end:
            continue
        spans.append(span)
        if prose:
            judged[span] = prose, not judged or "\n" in body.copy.text[position:start]
            position = end
    sentences = sorted([*spans, *_outside(_block_sentences(whole, body.blocks, language), spans)])
    set_aside = joined(text, [*body.inline, *body.blocks])
    reading_notes = describe_reading(text, whole)
    guessed = [_GUESSED_PARAGRAPHS] if body.guessed_paragraphs else []
    return Document(
        text,
        language,
        tuple(sentences),
        tuple(index for index, span in enumerate(sentences) if span in judged),
        tuple(prose for prose, _ in judged.values()),
        tuple(opens for _, opens in judged.values()),
        tuple(set_aside),
        (*reading_notes, *describe(text, set_aside), *guessed),
        reading_notes,
    )
