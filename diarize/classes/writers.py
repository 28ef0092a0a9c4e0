"""A class's essays as whole texts: against their students' earlier work, and against each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from diarize.batch.workers import Options
from diarize.classes.essays import Essay
from diarize.errors import InputError
from diarize.languages import language_name
from diarize.options import Progress
from diarize.results import Evidence
from diarize.writers import (
    MAX_KNOWN,
    Classmates,
    Prose,
    Verification,
    load_model,
    prose_of,
    reading_notes,
)

# With fewer, nothing shows how alike two strangers' answers to this assignment are.
_LEAST_TO_LINK = 5


@dataclass(frozen=True)
class Writers:
    """The comparisons of whole texts in one class. Every list has an entry for each essay.

    Attributes:
        model: The name and digest of the linking model.
        comparisons: With the student's earlier work, or None without any.
        links: Essays by essays: the log likelihood ratio of one writer, or NaN.
        obstacles: Why an essay would have no links.
        languages: For each language, the positions of its essays, and those as `Classmates`.
    """

    model: str
    comparisons: list[Verification | None]
    links: NDArray[np.float64]
    obstacles: list[str]
    languages: list[tuple[list[int], Classmates]]

    @property
    def own_ratios(self) -> NDArray[np.float64]:
        """The log likelihood ratio that the student wrote each essay, or NaN."""
        return logit([(own and own.probability) or np.nan for own in self.comparisons])

    def evidence(self, first: int, second: int) -> tuple[Evidence, ...]:
        """The habits that two linked essays share, and that their classmates lack."""
        members, classmates = next(own for own in self.languages if first in own[0])
        return classmates.evidence(members.index(first), members.index(second))


def _prose(essay: Essay, reading: Options) -> Prose:
    """Without passages that are shared or a language model's, which make any two texts alike."""
    ignore = [passage.span for passage in essay.sharing.passages] if essay.sharing else []
    for excerpt in essay.excerpts:
        ignore += excerpt.pieces if excerpt.author_kind == "language model" else ()
    options = {**reading, "language": essay.check.language, "ignore": ignore}
    return prose_of(essay.text or "", **options)[0]


def _earlier(essay: Essay, reading: Options) -> tuple[list[Prose], list[str]]:
    """The earlier texts that can be compared with, and notes on the files."""
    texts, notes = [], []
    for file in essay.earlier[:MAX_KNOWN]:
        try:
            prose, language = prose_of(text := file.read(), **reading)
        except InputError as error:
            notes.append(f"Earlier work left out: {error}")
            continue
        notes += [f"{file.name}: {note}" for note in reading_notes(text)]
        if prose and language != essay.check.language:
            notes.append(f"Earlier work left out, as it is in another language: {file.name}.")
        else:
            texts.append(prose)
    return texts, notes


def _unlink_sharers(links: NDArray[np.float64], essays: Sequence[Essay]) -> None:
    """Who copies a passage takes over more than its words, so the link would count it twice."""
    positions = {essay.name: position for position, essay in enumerate(essays)}
    for position, essay in enumerate(essays):
        for passage in essay.sharing.passages if essay.sharing else ():
            if passage.relation == "submission" and passage.other in positions:
                other = positions[passage.other]
                links[position, other] = links[other, position] = np.nan


def compare_writers(
    essays: Sequence[Essay], options: Options, preset: Any, progress: Progress
) -> Writers:
    """Texts are compared within a language. `preset` names the linking model."""
    model, size = load_model(preset), len(essays)
    reading = {
        key: options[key] for key in ("language", "quotations", "template") if key in options
    }
    found = Writers(model.name, [None] * size, np.full((size, size), np.nan), [""] * size, [])
    languages: defaultdict[str, list[int]] = defaultdict(list)
    prose, earlier = [], []
    for position, essay in enumerate(essays):
        languages[essay.check.language].append(position)
        prose.append(_prose(essay, reading))
        earlier.append(_earlier(essay, reading))
        progress("Preparing whole texts", position + 1, size)
    for language, members in languages.items():
        progress("Comparing whole texts", sum(map(bool, found.obstacles)), size)
        classmates = Classmates([prose[n] for n in members], language, model)
        found.languages.append((members, classmates))
        obstacle = "The text has too few words of its own, or too few classmates have enough."
        if language not in model.languages:
            obstacle = f"It is not measured for this language ({language_name(language)})."
        elif len(members) < _LEAST_TO_LINK:
            obstacle = f"It needs {_LEAST_TO_LINK} essays in one language."
        elif np.isfinite(classmates.log_ratios).any(axis=1).sum() >= _LEAST_TO_LINK:
            found.links[np.ix_(members, members)] = classmates.log_ratios
        results = classmates.verify([earlier[n][0] for n in members], options["false_alarm_rate"])
        for position, result in zip(members, results, strict=True):
            found.obstacles[position] = obstacle
            if essays[position].earlier:
                notes = *result.notes, *earlier[position][1]
                found.comparisons[position] = replace(result, notes=notes)
    _unlink_sharers(found.links, essays)
    return found
