"""Check the lists of texts that callers pass, and prepare a collection's prose for comparing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import Any

from diarize.errors import InputError
from diarize.options import Progress
from diarize.text.arguments import check_string
from diarize.text.document import Document, describe_reading, prepare
from diarize.text.normalise import normalise
from diarize.text.source import MAX_CHARACTERS, SourceText
from diarize.writers.copies import (
    Copy,
    find_copies,
    without_copied_passages,
    without_shared_sentences,
)
from diarize.writers.profiles import Prose, word_count

MIN_WORDS = 3
_SHORT_WORDS = 150
_NAMES_IN_A_NOTE = 5
_LARGE_SHARE_ASIDE = 0.5
# A few words are easily taken for a neighbouring language, and Dutch for Afrikaans at any length.
_MIN_WORDS_TO_DETECT = 40
_RELIABLY_DETECTED = ("en", "nl", "el")

Spans = Iterable[tuple[int, int]]
MAX_TOTAL_CHARACTERS = 200_000_000


def listed_texts(texts: object, name: str, most: int) -> list[str]:
    """The argument `name` as a list of at most `most` strings, or an `InputError`."""
    if isinstance(texts, str | bytes | Mapping | Set) or not isinstance(texts, Iterable):
        raise InputError(
            f"{name} must be a list of strings, one for each text, not {type(texts).__name__}"
        )
    listed = list(islice(texts, most + 1))
    if len(listed) > most:
        raise InputError(f"{name} holds more than the limit of {most:,} texts")
    for index, text in enumerate(listed):
        check_string(text, f"{name}[{index}]")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{name}[{index}] is over the limit of {MAX_CHARACTERS:,} characters")
    if sum(map(len, listed)) > MAX_TOTAL_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_TOTAL_CHARACTERS:,} characters in all")
    return listed


def one_each(values: object, name: str, texts: Sized) -> list[Any]:
    """The argument `name` as a list with an entry for each text, or an `InputError`."""
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if len(listed) != len(texts):
        raise InputError(f"{name} must be a list with an entry for each of {len(texts):,} texts")
    return listed


def text_names(names: object, argument: str, texts: Sized) -> list[str]:
    """The caller's names for texts, or else their places in the argument that held them."""
    if names is None:
        return [f"{argument}[{index}]" for index in range(len(texts))]
    return list(map(str, one_each(names, "names", texts)))


def checked_share(value: object, name: str) -> float:
    """The argument `name` as a number strictly between 0 and 1, or an `InputError`."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {value!r}")
    return float(value)


def prepared(
    text: str, prepare: Callable[..., Document] = prepare, **options: Any
) -> Document | None:
    """What `prepare` gives, or None for a text without words."""
    if not any(map(str.isalpha, text)):
        return None
    try:
        return prepare(text, **options)
    except InputError:
        # Some letters, such as invisible fillers, do not survive normalisation.
        if any(map(str.isalpha, normalise(text).text)):
            raise
        return None


@dataclass(frozen=True)
class PreparedCollection:
    """The texts that can be judged, sorted so that the caller's order changes nothing.

    Attributes:
        names: What notes call each of the caller's texts, judged or not.
        indices: The caller's index of each judged text.
        prose: The sentences of each judged text.
        languages: The language of each judged text.
        language: The commonest language.
        copies: Pairs of the caller's indices. The second of a pair is not judged.
        unjudged: The caller's indices of the texts that are too short, then of the copies.
        notes: What was left out, and why.
    """

    names: list[str]
    indices: list[int]
    prose: list[Prose]
    languages: list[str]
    language: str
    copies: list[Copy]
    unjudged: list[int]
    notes: list[str]


class PreparedText(SourceText):
    """A text that carries the result of `prose_of`, so that it is not prepared again."""

    prose: Prose
    language: str


def check_reading_options(options: Mapping[str, Any]) -> None:
    """Raise an `InputError` for invalid options of `prepare`, without naming any text."""
    trial: dict[str, Any] = {"language": "en"} if options.get("language") is None else {}
    prepare("This sentence tries the options.", **{**options, **trial})


def prose_of(text: str, **options: Any) -> tuple[Prose, str]:
    """The sentences to compare, and their language. `options` are those of `prepare`."""
    document = prepared(text, **options)
    return (document.prose, document.language) if document else ((), "")


def reading_notes(text: str) -> tuple[str, ...]:
    """What is unseen, unread or disguised in a text, such as a page that is a picture."""
    return text.notes if isinstance(text, PreparedText) else describe_reading(text, normalise(text))


def _listed(names: Sequence[str], indices: Iterable[int]) -> str:
    chosen = [names[index] for index in sorted(indices)]
    more = len(chosen) - _NAMES_IN_A_NOTE
    return ", ".join(chosen[:_NAMES_IN_A_NOTE]) + (f" and {more:,} more" if more > 0 else "")


def _is_foreign(language: str, words: int, main: str) -> bool:
    if language == main or (language, main) == ("af", "nl"):
        return False
    return words >= _MIN_WORDS_TO_DETECT or language in _RELIABLY_DETECTED


def _read(
    texts: Sequence[str],
    names: Sequence[str],
    ignore: Sequence[Spans],
    progress: Progress,
    options: dict[str, Any],
) -> tuple[list[Prose], list[str], str]:
    def read(index: int, **changes: str) -> tuple[Prose, str]:
        try:
            return prose_of(texts[index], ignore=ignore[index], **options | changes)
        except InputError as error:
            raise InputError(f"{names[index]}: {error}") from error

    found = []
    for index, text in enumerate(texts):
        found.append((text.prose, text.language) if isinstance(text, PreparedText) else read(index))
        progress("Reading", index + 1, len(texts))
    votes: Counter[str] = Counter()
    for prose, language in found:
        votes[language] += min(word_count(prose), _SHORT_WORDS)
    main = max(sorted(votes), key=votes.__getitem__) or "und"
    for index, (prose, language) in enumerate(found):
        if prose and language != main and not _is_foreign(language, word_count(prose), main):
            found[index] = read(index, language=main)
    return [prose for prose, _ in found], [language for _, language in found], main


def _length_notes(
    texts: Sequence[str], names: Sequence[str], words: dict[int, int]
) -> Iterator[str]:
    if aside := [i for i, n in words.items() if n < len(texts[i].split()) * _LARGE_SHARE_ASIDE]:
        yield f"Over half was set aside, as quoted, shared or no prose, in {_listed(names, aside)}."
    if short := [index for index, size in words.items() if size < _SHORT_WORDS]:
        yield (
            f"Under {_SHORT_WORDS} words, style says little and a shared subject can pass for a "
            f"shared writer, so do not act on links of {_listed(names, short)}."
        )


def prepare_collection(
    texts: Sequence[str],
    given_names: Iterable[str] | None,
    ignore: Iterable[Spans] | None,
    progress: Progress,
    **options: Any,
) -> PreparedCollection:
    """Prepare each text, and leave out copies, shared sentences and texts that are too short.

    Args:
        texts: The caller's texts.
        given_names: What notes call each text, or None for its index.
        ignore: For each text, the spans to set aside, or None.
        progress: Called after each text.
        **options: Those of `prepare`.
    """
    check_reading_options(options)
    names = text_names(given_names, "texts", texts)
    spans = [()] * len(texts) if ignore is None else one_each(ignore, "ignore", texts)
    prose, languages, main = _read(texts, names, spans, progress, options)
    sizes = [word_count(own) for own in prose]
    notes = [f"{names[i]}: {note}" for i, text in enumerate(texts) for note in reading_notes(text)]
    order = sorted((i for i, n in enumerate(sizes) if n), key=lambda i: (-sizes[i], prose[i]))
    found = find_copies([prose[index] for index in order]) if order else []
    copies = [Copy(order[copy.first], order[copy.second], copy.overlap) for copy in found]
    copied = {copy.second for copy in copies}
    if copies:
        notes.append(
            "A copy shows shared wording, not a shared writer, so only the longest version is "
            f"compared. Left out: {_listed(names, copied)}. If the wording is the assignment's, "
            "give that as the template."
        )
    order = [index for index in order if index not in copied]
    copies_of = defaultdict(list)
    for copy in copies:
        copies_of[copy.first].append(prose[copy.second])
    distinct = [
        without_copied_passages(prose[index], copies_of[index])
        if index in copies_of
        else prose[index]
        for index in order
    ]
    own = dict(zip(order, without_shared_sentences(distinct), strict=True))
    if sharing := [index for index in order if len(own[index]) < len(prose[index])]:
        notes.append(
            f"Sentences that other texts have too were left out of {_listed(names, sharing)}."
        )
    words = {index: n for index in order if (n := word_count(own[index])) >= MIN_WORDS}
    if too_short := set(range(len(texts))) - words.keys() - copied:
        notes.append(
            f"Not judged, for under {MIN_WORDS} words of their own: {_listed(names, too_short)}."
        )
    foreign = defaultdict(list)
    for index in words:
        if languages[index] != main:
            foreign[languages[index]].append(index)
    notes += [
        f"Texts are compared only within a language. Most are in {main}, and "
        f"{len(indices):,} text{'s' * (len(indices) > 1)} in {language}: {_listed(names, indices)}."
        for language, indices in sorted(foreign.items())
    ]
    notes += _length_notes(texts, names, words)
    if len(words) < 2:
        notes.append("There is nothing to compare: that needs two texts.")
    judged, unjudged = list(words), [*sorted(too_short), *(copy.second for copy in copies)]
    return PreparedCollection(
        names,
        judged,
        [own[i] for i in judged],
        [languages[i] for i in judged],
        main,
        copies,
        unjudged,
        notes,
    )
