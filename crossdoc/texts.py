"""From the caller's texts to the prose that is compared, in an order that is not the caller's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from diarize.errors import InputError
from diarize.options import Progress
from diarize.report.wording import count
from diarize.text.disguises import describe_reading
from diarize.text.document import prepare
from diarize.text.normalise import normalise
from diarize.text.source import SourceText
from diarize.writers.copies import Copy, find_copies, without_shared_sentences
from diarize.writers.inputs import prepared
from diarize.writers.profiles import Prose, word_count

MIN_WORDS = 3
_SHORT = 150
_NAMES_IN_A_NOTE = 5
_LARGE_SHARE_ASIDE = 0.5
# A few words are easily taken for a neighbouring language, and Dutch for Afrikaans at any length.
_WORDS_TO_TELL_LANGUAGE = 40
_EASILY_TOLD = ("en", "nl", "el")

Spans = Iterable[tuple[int, int]]


@dataclass(frozen=True)
class Texts:
    """The judged texts. `indices` are the caller's, as are those in `copies` and `unjudged`."""

    indices: list[int]
    prose: list[Prose]
    languages: list[str]
    language: str
    # The second of a copy is the one that is not judged.
    copies: list[Copy]
    unjudged: list[int]
    notes: list[str]


class PreparedText(SourceText):
    """A text that carries what `prose_of` found in it under the options of this analysis."""

    prose: Prose
    language: str


def try_options(options: Mapping[str, Any]) -> None:
    """Validate the options first, so that their error is not put down to a text."""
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
    return words >= _WORDS_TO_TELL_LANGUAGE or language in _EASILY_TOLD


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
        votes[language] += min(word_count(prose), _SHORT)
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
    if short := [index for index, size in words.items() if size < _SHORT]:
        yield (
            f"Under {_SHORT} words, style says little and a shared subject can pass for a shared "
            f"writer, so do not act on links of {_listed(names, short)}."
        )


def prepare_texts(
    texts: Sequence[str],
    names: Sequence[str],
    ignore: Sequence[Spans],
    progress: Progress,
    **options: Any,
) -> Texts:
    """`options` are those of `prepare`."""
    prose, languages, main = _read(texts, names, ignore, progress, options)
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
    own = dict(zip(order, without_shared_sentences([prose[i] for i in order]), strict=True))
    if sharing := [index for index in order if len(own[index]) < len(prose[index])]:
        notes.append(
            f"Sentences that other texts have too were left out of {_listed(names, sharing)}."
        )
    words = {index: n for index in order if (n := word_count(own[index])) >= MIN_WORDS}
    if scant := set(range(len(texts))) - words.keys() - copied:
        notes.append(
            f"Not judged, for under {MIN_WORDS} words of their own: {_listed(names, scant)}."
        )
    foreign = defaultdict(list)
    for index in words:
        if languages[index] != main:
            foreign[languages[index]].append(index)
    notes += [
        f"Texts are compared only within a language. Most are in {main}, and "
        f"{count(len(indices), 'text')} in {language}: {_listed(names, indices)}."
        for language, indices in sorted(foreign.items())
    ]
    notes += _length_notes(texts, names, words)
    if len(words) < 2:
        notes.append("There is nothing to compare: that needs two texts.")
    judged, unjudged = list(words), [*sorted(scant), *(copy.second for copy in copies)]
    return Texts(
        judged,
        [own[i] for i in judged],
        [languages[i] for i in judged],
        main,
        copies,
        unjudged,
        notes,
    )
