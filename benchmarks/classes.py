"""False alarms and catches of `check_class`, in classes of 30 writers whom no model has seen."""

import argparse
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from benchmarks import class_plantings as plantings
from benchmarks.accuracy_tables import share
from benchmarks.generated import scorer_without_the_maker
from benchmarks.measuring import without_corpus
from benchmarks.reporting import recipe_of, start
from diarize.classes.judging import TESTS, judge_all, thresholds
from diarize.classes.reference import SHIPPED_FILE, load_reference
from diarize.classes.tests import language_model, shared_wording
from diarize.classes.tests.base import Measurement
from diarize.classes.whole_class import WholeClass
from diarize.evaluation.tables import Grid
from diarize.models.presets import load_model
from diarize.writers.model import FILES
from recipes.classes import (
    RATE,
    SIZE,
    ClassScorer,
    HonestSample,
    draw_classes,
    fit_reference,
    honest_sample,
)
from recipes.prose_corpora import COMMERCIAL, split
from recipes.sliver import sized

SEED = 2027
GROUPS = {
    "university-uk-en": "UK university",
    "university-us-en": "US university",
    "students-en": "Second-language university",
    "school-en": "School",
    "learners-en": "Learners of English",
    "proposals-en": "Technical proposals, left out",
    "learners-es": "Learners of Spanish",
}
# How often each class of these corpora is given a ghostwriter.
GHOSTWRITTEN = {"university-uk-en": 3, "students-en": 2}
_OPEN_CLASSES = 2


@dataclass(eq=False)
class Bench:
    sample: HonestSample

    def __post_init__(self):
        self.reference = cache(self._reference)

    def _reference(self, corpus):
        """A corpus is measured against the honest classes of the others."""
        pairs = zip(self.sample.classes, self.sample.statistics, strict=True)
        others = [own for scored, own in pairs if sized(scored.drawn.corpus != corpus, True)]
        return fit_reference([*others, self.sample.of_sources])

    def findings(self, scored):
        """For each student, the findings by test."""
        reference = self.reference(scored.drawn.corpus)
        essays = [
            replace(essay, sharing=shared_wording.sharing(own, RATE, reference))
            for essay, own in zip(scored.essays, scored.overlaps, strict=True)
        ]
        judged = judge_all(WholeClass(essays, scored.writers, RATE, reference))
        return [{finding.test: finding for finding in findings} for findings, _ in judged]

    def by_corpus(self):
        classes = defaultdict(list)
        for scored in self.sample.classes:
            classes[scored.drawn.corpus].append(scored)
        return classes


def _share(cases):
    """Of pairs of a hit and the writer or the class that it depends on."""
    return share([bool(hit) for hit, _ in cases], [str(group) for _, group in cases])


def _any_flag(findings):
    return any(finding.flagged for finding in findings.values())


def honest(bench):
    def row(title, students):
        rates = (
            [own[test.name].flagged for own, _ in students if test.name in own] for test in TESTS
        )
        any_test = _share([(_any_flag(own), writer) for own, writer in students])
        return [title, any_test, *(f"{np.mean(own):.1%}" if own else "" for own in rates)]

    groups = {
        GROUPS[corpus]: [
            (findings, (corpus, writer))
            for scored in classes
            for findings, writer in zip(bench.findings(scored), scored.drawn.authors, strict=True)
        ]
        for corpus, classes in bench.by_corpus().items()
    }
    groups["All"] = [student for own in groups.values() for student in own]
    header = ["Honest students", "Flagged by any test", *(t.name.capitalize() for t in TESTS)]
    return Grid(header, [row(title, students) for title, students in groups.items()])


def copies(bench):
    kinds = {
        "100 words, word for word": None,
        "Reworded, half of the word triples or more kept": plantings.rewordings(0.5, 1.01),
        "Reworded, 25 to 50% kept": plantings.rewordings(0.25, 0.5),
    }
    rng, rows = np.random.default_rng(SEED), []
    classes = [own[: sized(3, 1)] for name, own in bench.by_corpus().items() if name.endswith("en")]
    for title, reworded in kinds.items():
        cases = []
        for number, scored in enumerate(one for own in classes for one in own):
            drawn, pairs = plantings.with_copies(scored.drawn, rng, reworded)
            reference = bench.reference(drawn.corpus)
            named = [
                {passage.other for passage in shared_wording.sharing(own, RATE, reference).passages}
                for own in bench.sample.scorer.overlaps(drawn)
            ]
            cases += [(str(a) in named[b] and str(b) in named[a], number) for a, b in pairs]
        rows.append([title, _share(cases)])
    return Grid(["A shared passage", "Both flagged, and each named to the other"], rows)


def _called_a_models(essays, reference):
    """At the threshold of a class in which all five tests run."""
    threshold = thresholds(list(TESTS), RATE)[language_model.TEST]
    results = language_model.TEST.run(WholeClass(essays, None, RATE, reference))
    return [isinstance(own, Measurement) and own.finding("", threshold).flagged for own in results]


def model_essays(bench):
    rng, texts = np.random.default_rng(SEED), plantings.model_essays()
    texts = [texts[n] for n in rng.permutation(len(texts))[: sized(150, 8)]]
    written = [bench.sample.scorer.essay(text, "en") for text in texts]
    rows, caught = [], defaultdict(list)
    for corpus, classes in bench.by_corpus().items():
        if not corpus.endswith("en"):
            continue
        row, accused = [GROUPS[corpus]], []
        for count in (2, 8):
            cases = []
            for scored in classes * 3:
                chosen = rng.permutation(len(written))[:count]
                kept = rng.permutation(len(scored.essays))[len(chosen) :]
                essays = [*(written[n] for n in chosen), *(scored.essays[n] for n in kept)]
                flags = _called_a_models(essays, bench.reference(corpus))
                cases += zip(flags, chosen, strict=False)
                accused += zip(
                    flags[len(chosen) :], np.take(scored.drawn.authors, kept), strict=True
                )
            row.append(_share(cases))
            caught[count] += cases
        rows.append([*row, _share(accused)])
    rows.append(["All", _share(caught[2]), _share(caught[8]), ""])
    header = [
        "Class",
        "Caught, with 2 in the class",
        "With 8",
        "Honest classmates called a model's",
    ]
    return Grid(header, rows)


def ghostwritten(bench):
    """For each corpus: the scored classes, each with the three students and their ghostwriter."""
    found = defaultdict(list)
    for corpus, times in GHOSTWRITTEN.items():
        rng = np.random.default_rng(SEED)
        for scored in bench.by_corpus()[corpus] * sized(times, 1):
            if made := plantings.with_ghostwriter(scored.drawn, bench.sample.unseen[corpus], rng):
                found[corpus].append((bench.sample.scorer.score(made[0]), *made[1:]))
    return found


def ghostwriters(bench, classes):
    groups = {
        GROUPS[corpus]: [
            (findings, position in clients, ghost)
            for scored, clients, ghost in own
            for position, findings in enumerate(bench.findings(scored))
        ]
        for corpus, own in classes.items()
    }
    groups["Both"] = [student for own in groups.values() for student in own]
    rows = []
    for title, students in groups.items():
        clients = [(own, ghost) for own, is_client, ghost in students if is_client]
        by_test = (
            np.mean([test in own and own[test].flagged for own, _ in clients])
            for test in ("earlier work", "same writer")
        )
        others = np.mean([_any_flag(own) for own, is_client, _ in students if not is_client])
        any_test = _share([(_any_flag(own), ghost) for own, ghost in clients])
        rows.append([title, any_test, *(f"{rate:.0%}" for rate in by_test), f"{others:.1%}"])
    header = ["The three students", "Flagged", "By earlier work", "By same writer"]
    return Grid([*header, "Honest classmates flagged"], rows)


def tables(bench, ghostwritten_classes):
    return {
        "Honest classes": honest(bench),
        "Shared wording": copies(bench),
        "Essays by a model": model_essays(bench),
        "A ghostwriter": ghostwriters(bench, ghostwritten_classes),
    }


def honest_under_open():
    """With the shipped honest classes of `open`, which hold none of these corpora."""
    scorer, count = ClassScorer("open", "open"), sized(_OPEN_CLASSES, 1)
    unseen = (split().measured.get(corpus) for corpus in GROUPS if corpus not in COMMERCIAL)
    size = sized(SIZE, language_model.LEAST_ESSAYS)
    drawn = (one for own in unseen if own for one in draw_classes(own, count, SEED, size))
    bench = Bench(HonestSample(scorer, {}, list(map(scorer.score, drawn)), [], {}))
    bench.reference = lambda corpus: load_reference("open")
    return honest(bench)


def measured_models():
    return [recipe_of(load_model("prose")), FILES["prose"], recipe_of(SHIPPED_FILE)]


def main():
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    prose = replace(load_model("prose"), generated=scorer_without_the_maker())
    by_corpus = cache(lambda corpus: without_corpus(prose, corpus))
    bench = Bench(honest_sample(prose, for_corpus=lambda _, corpus: by_corpus(corpus)))
    run.save(tables(bench, ghostwritten(bench)), models=measured_models())


if __name__ == "__main__":
    main()
