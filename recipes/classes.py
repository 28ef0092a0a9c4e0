"""The statistics of honest classes, from which the tests of `diarize class` take their p-values.

The classes are drawn from writers whom the network has not seen.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

import diarize
from diarize.batch.inputs import InputFile
from diarize.classes import passages
from diarize.classes.comparison import PreparedEssay, compare_class, prepare_essay
from diarize.classes.essays import Essay, LanguageGroup, ModelLike
from diarize.classes.reference import Distribution, HonestClasses
from diarize.classes.tests import (
    earlier_work,
    language_model,
    own_style,
    same_writer,
    shared_wording,
)
from diarize.classes.wording.sharing import NamedText, Overlap, find_overlaps
from diarize.features.table import Table
from diarize.report.excerpts import flagged
from diarize.text.document import prepare
from diarize.writers import load_model
from recipes.catalogue import latest
from recipes.drawn_classes import SIZE, DrawnClass, Kind, draw_classes, intruded
from recipes.prose_corpora import STUDENTS, split
from recipes.sliver import sized

RATE, SEED = 0.05, 2026
# How many classes of each kind are drawn, for `prose` and for `open`.
KINDS = {
    Kind("university-uk-en", "subject"): 5,
    Kind("university-uk-en", "subject", has_choice=True): 2,
    Kind("university-uk-en", "subject", genre="Methodology recount"): 1,
    Kind("university-us-en", "subject"): 3,
    Kind("students-en", "subject"): 6,
    Kind("students-en", "subject", has_choice=True): 4,
    Kind("school-en", "prompt"): 9,
    Kind("learners-en", "prompt"): 7,
    Kind("learners-en", "prompt", has_choice=True): 4,
    Kind("learners-es", "prompt"): 4,
    Kind("learners-es", "prompt", has_choice=True): 2,
    Kind("essays-uol-pt", "prompt", has_choice=True): 2,
    Kind("proposals-en", "subject"): 2,
    Kind("carpentries-en", "subject"): 2,
    Kind("tech-articles-en", "subject"): 2,
    Kind("speeches-de", "subject"): 2,
}
OPEN_KINDS = {
    Kind("proposals-en", "subject"): 4,
    Kind("carpentries-en", "subject"): 6,
    Kind("stackexchange-en", "subject"): 4,
    Kind("learners-es", "prompt"): 6,
    Kind("learners-es", "prompt", has_choice=True): 4,
}
# Shared wording is rare and needs no model, so it is sought in further classes at school.
_SCHOOL_CLASSES = 36
# The share of honest students who are taken to share some wording, where all answer one prompt.
_SHARING_ON_ONE_PROMPT = 0.1
# The scorer of `open` has met no student's essay in English. It gives many of them even odds of a
# model, and most essays by a model over these log odds.
_OPEN_LEAST_MODEL_SCORE = 2.5
# Each class is also cut into two small ones.
_SMALL_PARTS = (slice(7), slice(-13, None))


def _quiet(step: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class ScoredClass:
    """All that the tests read, short of the reference. `apart` has any group of models' essays."""

    drawn: DrawnClass
    essays: list[Essay]
    overlaps: list[list[Overlap]]
    group: LanguageGroup
    apart: list[LanguageGroup]


@dataclass
class ClassScorer:
    """Runs the steps of `check_class` with other models, and checks each text only once.

    Attributes:
        prose: For a corpus, the model or preset that checks its essays.
        linking: The linking model's preset or path.
        checked: The essays so far, by their texts.
    """

    prose: Callable[[str], Any]
    linking: Any
    checked: dict[str, Essay] = field(default_factory=dict)
    _set_aside: dict[str, Any] = field(default_factory=dict)
    _prepared: dict[tuple[str, ...], PreparedEssay] = field(default_factory=dict)

    def essay(self, text: str, language: str, corpus: str = "") -> Essay:
        if text not in self.checked:
            check = diarize.find_intrusions(
                text, RATE, language=language, preset=self.prose(corpus)
            )
            self.checked[text] = Essay("", check, len(text.split()), tuple(flagged(check)), text)
        return self.checked[text]

    def overlaps(self, drawn: DrawnClass) -> list[list[Overlap]]:
        def named(text: str, relation: Any, owner: int) -> NamedText:
            if text not in self._set_aside:
                self._set_aside[text] = prepare(text, language=drawn.language).set_aside
            return NamedText(str(owner), relation, text, self._set_aside[text], owner)

        submissions = [named(text, "submission", n) for n, text in enumerate(drawn.texts)]
        earlier = [named(t, "earlier work", n) for n, own in enumerate(drawn.earlier) for t in own]
        return find_overlaps(submissions, earlier, _quiet)[1]

    def _student(
        self, drawn: DrawnClass, text: str, earlier: Sequence[str]
    ) -> tuple[Essay, PreparedEssay]:
        files = tuple(InputFile("earlier", "", text=own) for own in earlier)
        essay = replace(self.essay(text, drawn.language, drawn.kind.corpus), earlier=files)
        if (key := (text, *earlier)) not in self._prepared:
            network = load_model(self.linking).network
            self._prepared[key] = prepare_essay(essay, {"language": drawn.language}, network)
        return essay, self._prepared[key]

    def score(self, drawn: DrawnClass, reference: HonestClasses | None = None) -> ScoredClass:
        """Only with a `reference` are any essays taken for a language model's."""
        students = [
            self._student(drawn, *own) for own in zip(drawn.texts, drawn.earlier, strict=True)
        ]
        essays = [replace(essay, name=str(n)) for n, (essay, _) in enumerate(students)]
        options = {"false_alarm_rate": RATE, "language": drawn.language}
        prepared, model = [own for _, own in students], load_model(self.linking)
        generated = language_model.model_like(essays, reference) if reference else ModelLike()
        groups = compare_class(essays, prepared, options, model, _quiet, generated)
        # The callback holds the encoded texts, and only words a flag.
        group, *apart = (replace(own, shared_subject=None) for own in groups)
        return ScoredClass(drawn, essays, self.overlaps(drawn), group, apart)

    def divided(
        self, text: str, drawn: DrawnClass, earlier: Sequence[str] = ()
    ) -> passages.DividedEssay | None:
        return self._student(drawn, text, earlier)[1].divided


@dataclass(frozen=True)
class SampledClass:
    """An honest class, with what a reference learns from it.

    Attributes:
        whole: The class.
        parts: Small classes of its students.
        intruded: By student, the essay with an outsider's passage in it.
        foreign: The passages of a class of those essays, if they are enough.
    """

    whole: ScoredClass
    parts: list[ScoredClass]
    intruded: dict[int, str]
    foreign: Table | None


def sample_class(drawn: DrawnClass, scorer: ClassScorer) -> SampledClass:
    rng, students = np.random.default_rng(SEED), range(len(drawn.texts))
    texts = {n: problem.text for n in students if (problem := intruded(drawn, n, rng))}
    divided = [own for text in texts.values() if (own := scorer.divided(text, drawn))]
    foreign = passages.passage_table(divided) if len(divided) > 2 else None
    parts = [scorer.score(drawn.part(students[part])) for part in _SMALL_PARTS]
    return SampledClass(scorer.score(drawn), parts, texts, foreign)


def honest_classes(kinds: Mapping[Kind, int]) -> Iterator[DrawnClass]:
    """So many classes of each kind, of the writers whom no model has seen."""
    for kind, count in kinds.items():
        writings = split().measured.get(kind.corpus, ())
        if sized(True, not (kind.has_choice or kind.genre)):
            yield from draw_classes(writings, kind, sized(count, 1), SEED, sized(SIZE, 12))


def _wording_statistics(overlaps: Iterable[Sequence[Overlap]]) -> list[float]:
    # A few of these writers reused pages of their own, which is shared wording and not chance.
    return [
        shared_wording.statistic([o for o in own if o.passages[0].relation != "own earlier work"])
        for own in overlaps
    ]


def school_wording(scorer: ClassScorer) -> list[float]:
    """The statistics of shared wording for the training prompts, many of which give a source."""
    kind, count = Kind("school-en", "prompt"), sized(_SCHOOL_CLASSES, 1)
    writings = (w for fold in split().folds for w in fold if w.corpus == kind.corpus)
    classes = draw_classes(writings, kind, count, SEED)
    return _wording_statistics(own for drawn in classes for own in scorer.overlaps(drawn))


def _statistics(scored: ScoredClass, weights: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """The name and a student's value of each statistic of style that needs a reference."""
    group = scored.group
    if group.passages is not None:
        name = own_style.statistic_name(len(group.passages))
        yield from ((name, own) for own in own_style.statistics(group.passages, weights))
    scores = [language_model.essay_score(essay.check) for essay in scored.essays]
    if len(scores := [own for own in scores if np.isfinite(own)]) >= language_model.LEAST_ESSAYS:
        name = language_model.statistic_name(len(scores))
        yield from ((name, own) for own in language_model.statistics(np.array(scores)))
    for comparison in group.earlier.values():
        if comparison.match:
            yield earlier_work.STATISTIC, comparison.match.shortfall
    ratios = same_writer.own_ratios(group)
    groupings = same_writer.groupings(group.links, np.full(len(ratios), np.nan))
    with_earlier = zip(same_writer.groupings(group.links, ratios), np.isfinite(ratios), strict=True)
    # Ratios from `verify` are left out, so that a new linking model needs no new reference.
    if not any(own.verification for own in group.earlier.values()):
        groupings += [own for own, has_earlier in with_earlier if has_earlier]
    yield from ((own.name, own.statistic) for own in groupings if own)


def _passage_weights(classes: Sequence[SampledClass]) -> dict[str, float]:
    """A logistic regression of outsiders' against honest passages, centred in each class.

    The weights are scaled so that the scores of an honest class have a spread of 1, on average.
    """
    honest, foreign, names = [], [], tuple[str, ...]()
    for own in classes:
        if (table := own.whole.group.passages) is not None and own.foreign is not None:
            honest.append(table.values - table.values.mean(axis=0))
            foreign.append(own.foreign.values - table.values.mean(axis=0))
            names = table.names
    if not names:
        return {}
    rows = np.concatenate([*honest, *foreign]).astype(np.float64)
    is_foreign, deviations = np.arange(len(rows)) >= sum(map(len, honest)), rows.std(axis=0) + 1e-9
    fitted = LogisticRegression(C=0.1, max_iter=1000).fit(rows / deviations, is_foreign)
    weights = fitted.coef_[0] / deviations
    weights /= np.mean([own_style.spread(own @ weights) for own in honest])
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def fit_reference(classes: Sequence[SampledClass], wording: Sequence[float]) -> HonestClasses:
    """`wording` has honest students' statistics of shared wording."""
    weights, pooled = _passage_weights(classes), defaultdict[str, list[float]](list)
    pooled[shared_wording.STATISTIC] += wording
    for scored in (part for own in classes for part in (own.whole, *own.parts)):
        for name, value in _statistics(scored, weights):
            pooled[name].append(value)
    return HonestClasses({n: Distribution.of(own) for n, own in sorted(pooled.items())}, weights)


def students_wording(classes: Iterable[SampledClass]) -> list[float]:
    """In other genres writers share formulas and quote each other, which is no chance."""
    # A sliver may have no class of students.
    of_students = (c.whole for c in classes if sized(c.whole.drawn.kind.corpus in STUDENTS, True))
    return _wording_statistics(own for scored in of_students for own in scored.overlaps)


def build(path: Path) -> None:
    scorer = ClassScorer(lambda _: latest("prose", path.parent), latest("linking", path.parent))
    classes = [sample_class(drawn, scorer) for drawn in honest_classes(KINDS)]
    fit_reference(classes, [*students_wording(classes), *school_wording(scorer)]).save(path)


def _as_on_one_prompt(values: Sequence[float]) -> list[float]:
    """Statistics of shared wording for a class, from `values` of students who had no source.

    Too few of those share any wording to show a tail, so it is exponential, with their mean.
    """
    scale = np.mean([value for value in values if value > 0] or [1])
    levels = (np.arange(len(values)) + 0.5) / len(values)
    return np.maximum(scale * np.log(_SHARING_ON_ONE_PROMPT / levels), 0).tolist()


def build_open(path: Path) -> None:
    """As `build`, for the preset "open" and from corpora that allow commercial use."""
    scorer = ClassScorer(lambda _: latest("open", path.parent), latest("linking-open", path.parent))
    classes = [sample_class(drawn, scorer) for drawn in honest_classes(OPEN_KINDS)]
    reference = fit_reference(classes, _as_on_one_prompt(students_wording(classes)))
    replace(reference, least_model_score=_OPEN_LEAST_MODEL_SCORE).save(path)
