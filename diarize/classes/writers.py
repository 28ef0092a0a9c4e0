"""A class's essays as whole texts: against their students' earlier work, and against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from diarize.batch.work import Options
from diarize.classes.earlier import compare
from diarize.classes.essays import Essay
from diarize.options import Progress
from diarize.results import Evidence
from diarize.text.document import Document
from diarize.writers.collection import MIN_TEXTS
from diarize.writers.evidence import shared_habits
from diarize.writers.inputs import prepared
from diarize.writers.known import reason_not_to_judge
from diarize.writers.links import score_pairs
from diarize.writers.model import load_model
from diarize.writers.profiles import Profiles, profile
from diarize.writers.results import Verification

_BACKGROUND = 8


@dataclass
class Writers:
    """The comparisons of whole texts in one class. Every list has an entry for each essay.

    Attributes:
        model: The name and digest of the linking model.
        comparisons: With the student's earlier work, or None without any.
        links: Essays by essays: the log likelihood ratio of one writer, or NaN.
        obstacles: Why an essay has no links.
    """

    model: str
    comparisons: list[Verification | None]
    links: NDArray[np.float64]
    obstacles: list[str]
    _profiles: dict[int, tuple[list[int], Profiles]] = field(default_factory=dict)

    @property
    def own_ratios(self) -> NDArray[np.float64]:
        """The log likelihood ratio that the student wrote each essay, or NaN."""
        return logit([(own and own.probability) or np.nan for own in self.comparisons])

    def evidence(self, first: int, second: int) -> tuple[Evidence, ...]:
        """The habits that two essays share, and that their classmates lack."""
        members, profiles = self._profiles[first]
        pair = [members.index(first), members.index(second)]
        usual = profiles.habits.rates(1.0 - np.isin(np.arange(len(members)), pair))
        places = "here", "in the other essay"
        return tuple(shared_habits(profiles.rows(pair).habits, usual, places, "in the class"))


def _document(essay: Essay, options: Options) -> Document | None:
    """Without its shared passages, which would make any two texts alike."""
    shared = [passage.span for passage in essay.sharing.passages] if essay.sharing else []
    reading = {name: options[name] for name in ("quotations", "template") if name in options}
    return prepared(essay.text or "", language=essay.check.language, ignore=shared, **reading)


def compare_writers(
    essays: Sequence[Essay], options: Options, preset: Any, progress: Progress
) -> Writers:
    model, size = load_model(preset), len(essays)
    found = Writers(model.name, [None] * size, np.full((size, size), np.nan), [""] * size)
    documents = [_document(essay, options) for essay in essays]
    languages: dict[str, list[int]] = {}
    for position, own in enumerate(documents):
        language = essays[position].check.language
        if reason := reason_not_to_judge(own.words if own else 0, language, model):
            found.obstacles[position] = f"The text cannot be compared: {reason}"
        else:
            languages.setdefault(language, []).append(position)
    for language, members in languages.items():
        if len(members) < MIN_TEXTS:
            for position in members:
                found.obstacles[position] = f"It needs {MIN_TEXTS} essays in one language."
            continue
        prose = [own.prose for position in members if (own := documents[position])]
        profiles = profile(prose, language, model.comparison, progress)
        context = score_pairs(profiles, language, model, progress).graph
        first, second = np.take(members, context.first), np.take(members, context.second)
        found.links[first, second] = found.links[second, first] = context.ratios
        found._profiles |= dict.fromkeys(members, (members, profiles))
    for position, essay in enumerate(essays):
        if essay.earlier:
            others = [n for n in languages.get(essay.check.language, ()) if n != position]
            background = [essays[n].text or "" for n in others[:_BACKGROUND]]
            comparison = compare(essay.text or "", essay.earlier, options, background)
            found.comparisons[position] = replace(comparison, text=None)
        progress("Comparing with earlier work", position + 1, size)
    return found
