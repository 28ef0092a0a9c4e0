"""The first step of every analysis: from a text to the sentences that are scored."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from diarize.errors import InputError
from diarize.spans import SetAside, Span
from diarize.text.arguments import check_template, check_text, checked_spans, checked_units
from diarize.text.aside.body import Body, find_body, in_copy
from diarize.text.aside.displays import find_markup
from diarize.text.aside.overlap import joined, outside
from diarize.text.aside.summary import describe_set_aside
from diarize.text.judged import find_sentences
from diarize.text.language import detect_language, language_code
from diarize.text.normalise import BLANK_LOOKING, Normalised, normalise
from diarize.text.paragraphs import unwrap
from diarize.text.places import listed, places
from diarize.text.source import SourceText
from diarize.text.words import count_words, has_letter

_ZERO_WIDTH = "\u034f\u180e\u200b-\u200d\u2060-\u2064\ufeff"
_LETTER = "A-Za-zÀ-ž\u0370-\u052f"
# Some scripts and emoji need zero-width characters; no Latin or Greek word does.
_INVISIBLE = re.compile(
    rf"[{BLANK_LOOKING}{_ZERO_WIDTH}\U000e0020-\U000e007f]"
    rf"(?:(?<=[{BLANK_LOOKING}])|(?<=[{_LETTER} .,].)[{_ZERO_WIDTH}\U000e0020-\U000e007f]*+"
    rf"(?=[{_LETTER} .,]))"
)
Quotations = Literal["aside", "keep"]

_LEAST_TO_DETECT_LANGUAGE = 100  # characters
_GUESSED_PARAGRAPHS = (
    "The lines are wrapped and nothing marks the paragraphs, so their ends had to be guessed."
)


def _where(text: str, offsets: list[int], unit: str) -> str:
    amount = f"{len(offsets):,} {unit}{'s' * (len(offsets) > 1)}"
    return f"{amount}, at {listed(places(text, offsets))}"


def describe_reading(text: str, copy: Normalised) -> tuple[str, ...]:
    """The notes of the text's file, and those on its characters. `copy` is `normalise(text)`."""
    return (*(text.notes if isinstance(text, SourceText) else ()), *_disguises(text, copy))


def _disguises(text: str, copy: Normalised) -> Iterator[str]:
    if copy.lookalikes:
        yield (
            "Look-alike letters of another alphabet were read as they look: "
            f"{_where(text, list(copy.lookalikes), 'word')}."
        )
    if copy.has_invisible and (found := [match.start() for match in _INVISIBLE.finditer(text)]):
        yield (
            "Invisible or blank-looking characters were read as they look: "
            f"{_where(text, found, 'place')}."
        )


@dataclass(frozen=True)
class Document:
    """A text, split into sentences, with the prose that is judged in each.

    Attributes:
        text: The caller's string. All spans are offsets into it.
        language: Its ISO 639 code.
        sentences: Every sentence in order, judged or not.
        judged: The indices in `sentences` of those that are scored.
        prose: For each judged sentence, its normalised text without what is set aside.
        opens_paragraph: For each judged sentence, whether it is the first in its paragraph.
        set_aside: The spans that are not judged, in order and without overlap.
        notes: What a reader of the result should know about the text.
        reading_notes: Those of `notes` that report invisible, unread or disguised text.
        units: The caller's own spans, or empty. Every sentence lies inside one of them.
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
    units: tuple[Span, ...] = ()

    @cached_property
    def words(self) -> int:
        """The number of words judged."""
        return sum(map(count_words, self.prose))

    @cached_property
    def unit_numbers(self) -> tuple[int, ...]:
        """For each judged sentence, its index in `units`, or in `sentences` if there are none."""
        if not self.units:
            return self.judged
        ends = [unit.end for unit in self.units]
        return tuple(bisect_right(ends, self.sentences[index].start) for index in self.judged)


def _between_units(text: str, units: list[Span]) -> list[SetAside]:
    """The words and numbers that lie in no unit."""
    ends = [0, *(unit.end for unit in units)]
    starts = [*(unit.start for unit in units), len(text)]
    return [
        SetAside(start, end, "ignored")
        for start, end in zip(ends, starts, strict=True)
        if any(map(str.isalnum, text[start:end]))
    ]


def _language_of(whole: Normalised, body: Body, unused: list[SetAside]) -> str:
    """The language of the judged prose, or of the whole text if too little is judged."""
    text = body.copy.text
    cuts = [*body.cuts, *in_copy(body.copy, unused)]
    prose = "".join(text[a:b] for a, b, _ in outside([SetAside(0, len(text), "")], cuts))
    return detect_language(prose if len(prose) >= _LEAST_TO_DETECT_LANGUAGE else unwrap(whole).text)


def prepare(
    text: str,
    *,
    language: str | None = None,
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
    prose_only: bool = True,
    keep_lines: bool = False,
    units: Iterable[tuple[int, int]] | None = None,
) -> Document:
    """Split a text into sentences, and set aside what is not the writer's own prose.

    Args:
        text: A string, or what `read` returned.
        language: A code or a name. None detects it.
        ignore: (start, end) character spans to set aside.
        quotations: "aside" sets quotations aside, and "keep" judges them.
        template: The assignment's text. Wording that `text` shares with it is set aside.
        prose_only: If False, only `ignore`, `template` and a file's own marks are set aside.
        keep_lines: Whether each line is a paragraph however it ends, as in a thread of posts.
            Wrapped paragraphs between blank lines are joined all the same.
        units: The caller's own (start, end) character spans, in order and without overlap. No
            sentence crosses a unit's edge, text outside all units is not judged, and a unit
            that follows a line break opens a paragraph.

    Raises:
        InputError: The text has no words or is over a limit, or an option is invalid.
    """
    check_text(text)
    if template is not None:
        check_template(template)
    if not isinstance(quotations, str) or quotations not in get_args(Quotations):
        raise InputError(f"quotations must be 'aside' or 'keep', not {quotations!r}")
    if not isinstance(prose_only, bool):
        raise InputError(f"prose_only must be True or False, not {prose_only!r}")
    language = None if language is None else language_code(language)
    declared = [SetAside(*span, "ignored") for span in checked_spans(ignore, len(text), "ignore")]
    spans = [Span(0, len(text))] if units is None else checked_units(units, len(text))

    whole = normalise(text)
    if not has_letter(whole.text):
        raise InputError("the text has no words" if whole.text.strip() else "the text is empty")
    if isinstance(text, SourceText):
        declared += [s for s in text.marked if s.kind != "quotation" or quotations == "aside"]
    if prose_only:
        declared += find_markup(text)
    body = find_body(
        whole,
        declared,
        template,
        detect=prose_only,
        quotations=quotations == "aside",
        keep_lines=keep_lines,
    )
    unused = _between_units(text, spans)
    language = language or _language_of(whole, body, unused)
    sentences = find_sentences(text, whole, body, spans, language)

    found = [*body.inline, *body.removed]
    set_aside = joined(text, [*found, *outside(unused, found)])
    reading_notes = describe_reading(text, whole)
    guessed = [_GUESSED_PARAGRAPHS] if body.guessed_paragraphs else []
    return Document(
        text=text,
        language=language,
        sentences=tuple(sentence.span for sentence in sentences),
        judged=tuple(index for index, sentence in enumerate(sentences) if sentence.prose),
        prose=tuple(sentence.prose for sentence in sentences if sentence.prose),
        opens_paragraph=tuple(sentence.opens_paragraph for sentence in sentences if sentence.prose),
        set_aside=tuple(set_aside),
        notes=(*reading_notes, *describe_set_aside(text, set_aside), *guessed),
        reading_notes=reading_notes,
        units=() if units is None else tuple(spans),
    )
