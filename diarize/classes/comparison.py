"""Setting each essay against its classmates' essays and earlier work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, compress, islice
from typing import NamedTuple

import numpy as np

from diarize.batch.workers import Options
from diarize.classes import passages
from diarize.classes.earlier import verify_against
from diarize.classes.essays import EarlierComparison, Essay, LanguageGroup, ModelLike
from diarize.classes.reading import reading_options
from diarize.errors import InputError
from diarize.languages import language_name
from diarize.network.model import Network
from diarize.options import Progress
from diarize.spans import Span
from diarize.text.document import prepare
from diarize.writers import (
    LEAST_CLASSMATES,
    MAX_KNOWN,
    Classmates,
    LinkingModel,
    Prose,
    lacking_known_words,
    prose_of,
    reading_notes,
    reason_not_to_judge,
    usable_earlier,
    word_count,
)

# Where too few students have earlier work, each is verified against this many classmates.
_BACKGROUND_ESSAYS = 20
_GENERATED = "The essay reads like a language model's, which makes any two essays alike."


class PreparedEssay(NamedTuple):
    """What is worked out for one essay alone, and so while others are still being checked.

    Attributes:
        prose: Its sentences, less those that are shared or a language model's.
        divided: Its most suspect passage and the rest, if they are to be set against the class.
        earlier: The sentences of each earlier text that it can be compared with.
        notes: What was left out of the earlier work.
    """

    prose: Prose
    divided: passages.DividedEssay | None
    earlier: list[Prose]
    notes: list[str]


def _borrowed(essay: Essay) -> list[Span]:
    """The passages that are shared or a language model's, which make any two texts alike."""
    spans = [passage.span for passage in essay.sharing.passages] if essay.sharing else []
    for excerpt in essay.excerpts:
        spans += excerpt.pieces if excerpt.author_kind == "language model" else ()
    return spans


def _earlier_prose(essay: Essay, options: Options) -> tuple[list[Prose], list[str]]:
    """The earlier texts that can be compared with, and notes on the files."""
    texts, notes = [], []
    for file in essay.earlier[:MAX_KNOWN]:
        try:
            prose, language = prose_of(text := file.read(), **reading_options(options))
        except InputError as error:
            notes.append(f"Earlier work left out: {error}")
            continue
        notes += [f"{file.name}: {note}" for note in reading_notes(text)]
        if prose and language != essay.check.language:
            notes.append(f"Earlier work left out, as it is in another language: {file.name}.")
        else:
            texts.append(prose)
    return texts, notes


def prepare_essay(essay: Essay, options: Options, network: Network) -> PreparedEssay:
    """`options` are those of its check."""
    reading = reading_options(options, language=essay.check.language)
    document = prepare(essay.text or "", **reading)
    is_own = passages.covered_shares(document, _borrowed(essay)) == 0
    # The user's own calibration is a better reference than the class.
    divided = (
        None if options.get("calibration") else passages.divide(document, essay.check, network)
    )
    prose = tuple(compress(document.prose, is_own))
    return PreparedEssay(prose, divided, *_earlier_prose(essay, options))


def _sharers(essays: Sequence[Essay]) -> list[tuple[int, int]]:
    """The pairs who share a passage. A copier takes style too, so a link would count it twice."""
    positions = {essay.name: position for position, essay in enumerate(essays)}
    return [
        (position, positions[passage.other])
        for position, essay in enumerate(essays)
        for passage in (essay.sharing.passages if essay.sharing else ())
        if passage.relation == "submission" and passage.other in positions
    ]


def _earlier_comparisons(
    essays: Sequence[Essay],
    prepared: Sequence[PreparedEssay],
    classmates: Classmates,
    options: Options,
    model: LinkingModel,
) -> Iterator[tuple[int, EarlierComparison]]:
    """For each of `essays` that has earlier work: its position, and how they compare."""
    if not any(essay.earlier for essay in essays):
        return
    usable, copies = usable_earlier(classmates.submissions, [own.earlier for own in prepared])
    matches = classmates.matches(usable) if classmates.language in model.languages else {}
    for student, essay in enumerate(essays):
        if not essay.earlier:
            continue
        notes, words = [*prepared[student].notes], sum(map(word_count, usable[student]))
        if copies[student]:
            notes.append(f"Earlier texts left out as copies of other texts: {copies[student]}.")
        own_words, verification = word_count(classmates.submissions[student]), None
        obstacle = reason_not_to_judge(own_words, classmates.language, model.languages)
        obstacle = obstacle or lacking_known_words(words)
        if student not in matches and not (obstacle := obstacle or model.reason_not_to_reject):
            others = (essays[n].text or "" for n in classmates.judged if n != student)
            background = list(islice(others, _BACKGROUND_ESSAYS))
            verification = verify_against(
                essay.text or "", essay.earlier, options, background, _borrowed(essay)
            )
            notes = [*verification.notes]
        known = words, len(usable[student]), tuple(notes)
        yield student, EarlierComparison(matches.get(student), verification, obstacle or "", *known)


def _link_obstacle(language: str, essays: int, model: LinkingModel) -> str:
    if language not in model.languages:
        return f"It is not measured for this language ({language_name(language)})."
    if essays < LEAST_CLASSMATES:
        return f"It needs {LEAST_CLASSMATES} essays in one language."
    return "The text has too few words of its own, or too few essays can be compared with it."


def compare_class(
    essays: Sequence[Essay],
    prepared: Sequence[PreparedEssay],
    options: Options,
    model: LinkingModel,
    progress: Progress,
    generated: ModelLike,
) -> list[LanguageGroup]:
    """Compare the essays of each language. `prepared` has an entry for each of `essays`."""
    languages: defaultdict[tuple[bool, str], list[int]] = defaultdict(list)
    for position, essay in enumerate(essays):
        languages[position in generated.apart, essay.check.language].append(position)
    groups: list[LanguageGroup] = []
    for (is_generated, language), members in sorted(languages.items()):
        progress("Comparing whole texts", sum(len(own.members) for own in groups), len(essays))
        own_essays, own_prepared = [essays[n] for n in members], [prepared[n] for n in members]
        classmates = Classmates([own.prose for own in own_prepared], language, model.network)
        links = np.full((len(members),) * 2, np.nan)
        if language in model.languages and not is_generated:
            alike = (place for place, n in enumerate(members) if n in generated.unlinked)
            links = classmates.links([*_sharers(own_essays), *combinations(alike, 2)])
        earlier = _earlier_comparisons(own_essays, own_prepared, classmates, options, model)
        divided = {n: parts for n in members if (parts := prepared[n].divided)}
        has_background = len(divided) >= passages.LEAST_ESSAYS
        groups.append(
            LanguageGroup(
                members,
                links,
                _GENERATED if is_generated else _link_obstacle(language, len(members), model),
                classmates.shared_subject,
                {members[student]: comparison for student, comparison in earlier},
                list(divided),
                passages.passage_table([*divided.values()]) if has_background else None,
            )
        )
    return groups
