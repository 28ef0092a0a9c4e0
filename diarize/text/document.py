"""A text made ready for scoring."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from diarize.errors import InputError
from diarize.spans import SetAside, Span
from diarize.text.language import detect_language, language_code
from diarize.text.normalise import normalise
from diarize.text.paragraphs import unwrap
from diarize.text.sentences import split_sentences
from diarize.text.source import MAX_CHARACTERS

Quotations = Literal["aside", "keep"]


@dataclass(frozen=True)
class Document:
    """`sentences` are all the sentences, as offsets into `text`; `judged` indexes those scored.

    `prose` and `opens_paragraph` have one entry for each judged sentence. `prose` is normalised,
    and what was set aside is cut out of it.
    """

    text: str
    language: str
    sentences: tuple[Span, ...]
    judged: tuple[int, ...]
    prose: tuple[str, ...]
    opens_paragraph: tuple[bool, ...]
    set_aside: tuple[SetAside, ...] = ()
    notes: tuple[str, ...] = ()


def prepare(
    text: str,
    *,
    language: str | None = None,
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
    prose_only: bool = True,
) -> Document:
    """With `prose_only=False`, only `ignore` and `template` are set aside."""
    if not isinstance(text, str):
        raise InputError(f"the text must be a string, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    copy = unwrap(normalise(text))
    if not any(character.isalpha() for character in copy.text):
        raise InputError("the text has no words" if copy.text else "the text is empty")
    language = detect_language(copy.text) if language is None else language_code(language)
    spans = list(split_sentences(copy.text, language))
    judged, prose, opens_paragraph, position = [], [], [], 0
    for index, (start, end) in enumerate(spans):
        if any(character.isalpha() for character in copy.text[start:end]):
            opens_paragraph.append(not judged or "\n" in copy.text[position:start])
            judged.append(index)
            prose.append(copy.text[start:end])
            position = end
    sentences = tuple(copy.to_original(*span) for span in spans)
    return Document(text, language, sentences, tuple(judged), tuple(prose), tuple(opens_paragraph))
