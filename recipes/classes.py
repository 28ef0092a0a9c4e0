"""The statistics of honest classes, from which the tests of `diarize class` take their p-values.

The classes are drawn from writers whom the network has not seen.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import diarize
from diarize.batch.inputs import InputFile
from diarize.classes.essays import Essay
from diarize.classes.reference import Distribution, HonestClasses
from diarize.classes.tests import language_model, same_writer, shared_wording
from diarize.classes.wording.sharing import NamedText, Overlap, find_overlaps
from diarize.classes.writers import Writers, compare_writers
from diarize.datasets.corpus import Writing, by_author
from diarize.report.excerpts import flagged
from diarize.text.document import prepare
from recipes.catalogue import latest
from recipes.generated.corpus import predates_chat
from recipes.prose_corpora import split
from recipes.sliver import sized

SIZE, SMALL_SIZE, RATE, SEED = 30, 12, 0.05, 2026
CORPORA = (
    "university-uk-en",
    "university-us-en",
    "students-en",
    "school-en",
    "learners-en",
    "proposals-en",
    "learners-es",
)
# Shared wording is rare and cheap to find, so it is sought in more classes than are scored.
CLASSES_OF_A_CORPUS, _WORDING_CLASSES, _SOURCE_CLASSES = 4, 8, 27
_OPEN_CORPORA = ("proposals-en", "carpentries-en", "stackexchange-en", "learners-es")
# The share of honest students who are taken to share some wording, where all answer one prompt.
_SHARING_ON_ONE_PROMPT = 0.1
# In these, a topic is a prompt. Of the others, a class is the writers nearest to one text.
_BY_PROMPT = ("school-en", "learners-en", "learners-es")
_MOST_EARLIER, _FEW = 2, 10
_WORDS = range(150, 4_000)

Statistics = dict[str, list[float]]


@dataclass(frozen=True)
class DrawnClass:
    """For each student, a text and the earlier texts."""

    corpus: str
    language: str
    texts: list[str]
    earlier: list[list[str]]
    authors: list[str]


def _pools(
    writings: Sequence[Writing], size: int, rng: np.random.Generator
) -> Iterator[list[Writing]]:
    """Without end: texts in the order in which they join a class."""
    if writings[0].corpus in _BY_PROMPT:
        prompts = defaultdict(list)
        for writing in writings:
            prompts[writing.topic].append(writing)
        large = [own for own in prompts.values() if len({w.author for w in own}) >= size]
        while large:
            yield from ([own[n] for n in rng.permutation(len(own))] for own in large)
        return
    vectors = TfidfVectorizer(sublinear_tf=True, max_df=sized(0.3, 1.0)).fit_transform(
        w.text for w in writings
    )
    while True:
        likeness = (vectors @ vectors[rng.integers(len(writings))].T).toarray().ravel()
        yield [writings[n] for n in np.argsort(-likeness, kind="stable")]


def draw_classes(
    writings: Sequence[Writing], count: int, seed: int, size: int = SIZE
) -> list[DrawnClass]:
    """From one corpus: students who answer one prompt, or write in one field."""
    rng = np.random.default_rng(seed)
    writings = [writing for writing in writings if len(writing.text.split()) in _WORDS]
    authors, classes = by_author(writings), []
    for _, pool in zip(range(count), _pools(writings, size, rng), strict=False):
        firsts: dict[str, Writing] = {}
        for writing in pool:
            firsts.setdefault(writing.author, writing)
        members, earlier = list(firsts.values())[:size], []
        for member in members:
            others = [w.text for w in authors[member.corpus, member.author] if w is not member]
            chosen = rng.permutation(len(others))[: rng.integers(1, _MOST_EARLIER + 1)]
            earlier.append([others[n] for n in chosen])
        texts, names = [w.text for w in members], [w.author for w in members]
        classes.append(DrawnClass(pool[0].corpus, pool[0].language, texts, earlier, names))
    return classes


def _quiet(step: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class ScoredClass:
    """All that the tests read, short of the reference."""

    drawn: DrawnClass
    essays: list[Essay]
    overlaps: list[list[Overlap]]
    writers: Writers


@dataclass
class ClassScorer:
    """Runs the steps of `check_class` with other models, and checks each text only once."""

    prose: Any
    linking: Any
    # From `prose` and a corpus to the model that checks the essays of that corpus.
    for_corpus: Callable[[Any, str], Any] | None = None
    checked: dict[str, Essay] = field(default_factory=dict)
    _set_aside: dict[str, Any] = field(default_factory=dict)

    def essay(self, text: str, language: str, corpus: str = "") -> Essay:
        if text not in self.checked:
            model = self.for_corpus(self.prose, corpus) if self.for_corpus else self.prose
            check = diarize.find_intrusions(text, RATE, language=language, preset=model)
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

    def score(self, drawn: DrawnClass) -> ScoredClass:
        essays = [
            replace(
                self.essay(text, drawn.language, drawn.corpus),
                name=str(number),
                earlier=tuple(InputFile("earlier", "", text=own) for own in earlier),
            )
            for number, (text, earlier) in enumerate(zip(drawn.texts, drawn.earlier, strict=True))
        ]
        return ScoredClass(drawn, essays, self.overlaps(drawn), self.compare(essays))

    def compare(self, essays: Sequence[Essay]) -> Writers:
        options = {"false_alarm_rate": RATE, "language": essays[0].check.language}
        return compare_writers(essays, options, self.linking, _quiet)


def _wording_statistics(overlaps: Iterable[Sequence[Overlap]]) -> list[float]:
    # A few of these writers reused pages of their own, which is shared wording and not chance.
    return [
        shared_wording.statistic([o for o in own if o.passages[0].relation != "own earlier work"])
        for own in overlaps
    ]


def further_wording_statistics(sample: "HonestSample") -> Statistics:
    """Of the classes that would be drawn after the scored ones."""
    drawn = (
        one
        for name in CORPORA
        if sample.unseen.get(name)
        for one in draw_classes(sample.unseen[name], sized(_WORDING_CLASSES, 0), SEED)[
            CLASSES_OF_A_CORPUS:
        ]
    )
    overlaps = (own for one in drawn for own in sample.scorer.overlaps(one))
    return {shared_wording.STATISTIC: _wording_statistics(overlaps)}


def class_statistics(scored: ScoredClass) -> Statistics:
    """By name: each student's value of every statistic that needs a reference."""
    found: Statistics = defaultdict(list)
    found[shared_wording.STATISTIC] = _wording_statistics(scored.overlaps)
    scores = [language_model.essay_score(essay.check) for essay in scored.essays]
    for part in (scores, scores[:SMALL_SIZE], scores[-SMALL_SIZE:]):
        if (count := int(np.isfinite(part).sum())) >= language_model.LEAST_ESSAYS:
            values = language_model.statistics(part)
            found[language_model.statistic_name(count)] += values[np.isfinite(values)].tolist()
    return found | _same_writer_statistics(scored.writers)


def _same_writer_statistics(writers: Writers) -> Statistics:
    """As if nobody had earlier work, and then for those who have some."""
    found: Statistics = defaultdict(list)
    for uses_earlier in (False, True):
        ratios = writers.own_ratios if uses_earlier else np.full(len(writers.links), np.nan)
        groupings = same_writer.groupings(writers.links, ratios)
        for grouping, links, ratio in zip(groupings, writers.links, ratios, strict=True):
            if grouping and np.isfinite(ratio) == uses_earlier:
                found[same_writer.statistic_name(links, ratio)].append(grouping.statistic)
    return found


def small_class_statistics(scored: ScoredClass, scorer: ClassScorer) -> Iterator[Statistics]:
    """The same-writer test in two small parts of a class."""
    for part in (scored.essays[:_FEW], scored.essays[-_FEW:]):
        yield _same_writer_statistics(scorer.compare(part))


def source_statistics(writings: Iterable[Writing], scorer: ClassScorer, count: int) -> Statistics:
    """Shared wording needs no model, so every school prompt can serve. Many give a source."""
    school = [writing for writing in writings if writing.corpus == "school-en"]
    overlaps = (
        own for drawn in draw_classes(school, count, SEED) for own in scorer.overlaps(drawn)
    )
    return {shared_wording.STATISTIC: list(map(shared_wording.statistic, overlaps))}


@dataclass(frozen=True)
class HonestSample:
    """Scored classes of the `unseen` writings, with the `statistics` of each."""

    scorer: ClassScorer
    unseen: Mapping[str, Sequence[Writing]]
    classes: list[ScoredClass]
    statistics: list[Statistics]
    of_sources: Statistics


def draw_sample(
    seen: Sequence[Writing], unseen: Mapping[str, Sequence[Writing]], scorer: ClassScorer
) -> HonestSample:
    """`unseen` has, by corpus, the writings that the scorer's models were not trained on."""
    count, size = sized((CLASSES_OF_A_CORPUS, SIZE), (1, language_model.LEAST_ESSAYS))
    drawn = (draw_classes(unseen[name], count, SEED, size) for name in CORPORA if unseen.get(name))
    classes = [scorer.score(one) for own in drawn for one in own]
    of_sources = source_statistics(seen, scorer, sized(_SOURCE_CLASSES, 1))
    return HonestSample(scorer, unseen, classes, list(map(class_statistics, classes)), of_sources)


def honest_sample(
    prose: Any = "prose", linking: Any = "prose", for_corpus: Any = None
) -> HonestSample:
    """Of the writers whom the network has not seen, scored by these models."""
    seen = [writing for fold in split().folds for writing in fold]
    unseen = {name: list(filter(predates_chat, own)) for name, own in split().measured.items()}
    return draw_sample(seen, unseen, ClassScorer(prose, linking, for_corpus))


def fit_reference(statistics: Iterable[Statistics]) -> HonestClasses:
    pooled: Statistics = defaultdict(list)
    for own in statistics:
        for name, values in own.items():
            pooled[name] += values
    return HonestClasses(
        {name: Distribution.of(own) for name, own in sorted(pooled.items()) if own}
    )


def build(path: Path) -> None:
    sample = honest_sample(latest("prose", path.parent), latest("linking", path.parent))
    small = [own for one in sample.classes for own in small_class_statistics(one, sample.scorer)]
    further = further_wording_statistics(sample)
    fit_reference([*sample.statistics, sample.of_sources, further, *small]).save(path)


def _as_on_one_prompt(values: Sequence[float]) -> list[float]:
    """Statistics of shared wording for a class, from `values` of writers who had no common prompt.

    Too few of those share any wording to show a tail, so it is exponential, with their mean.
    """
    scale = np.mean([value for value in values if value > 0] or [1])
    levels = (np.arange(len(values)) + 0.5) / len(values)
    return np.maximum(scale * np.log(_SHARING_ON_ONE_PROMPT / levels), 0).tolist()


def build_open(path: Path) -> None:
    """As `build`, for the preset "open" and from corpora that allow commercial use."""
    scorer = ClassScorer(latest("open", path.parent), latest("linking-open", path.parent))
    count, size = sized((CLASSES_OF_A_CORPUS, SIZE), (1, language_model.LEAST_ESSAYS))
    unseen = (list(filter(predates_chat, split().measured.get(c, ()))) for c in _OPEN_CORPORA)
    drawn = (one for own in unseen if own for one in draw_classes(own, count, SEED, size))
    classes = list(map(scorer.score, drawn))
    small = [own for one in classes for own in small_class_statistics(one, scorer)]
    statistics = list(map(class_statistics, classes))
    wording = [value for own in statistics for value in own.pop(shared_wording.STATISTIC)]
    widened = {shared_wording.STATISTIC: _as_on_one_prompt(wording)}
    fit_reference([*statistics, widened, *small]).save(path)
