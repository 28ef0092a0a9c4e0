"""False alarms and catches of `check_class`, in classes of writers whom no model has seen."""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from benchmarks import class_plantings as plantings
from benchmarks.accuracy_tables import share
from benchmarks.generated import donors_of, scorer_without_the_maker
from benchmarks.measuring import without_corpus
from benchmarks.reporting import recipe_of, start
from diarize.classes import passages
from diarize.classes.essays import WholeClass
from diarize.classes.judging import TESTS, judge_all, thresholds
from diarize.classes.reference import SHIPPED_FILE, HonestClasses, load_reference
from diarize.classes.tests import language_model, own_style, shared_wording
from diarize.classes.tests.base import Measurement
from diarize.classes.wording.fits import with_fits
from diarize.evaluation.tables import Grid
from diarize.models.presets import load_model
from diarize.writers.model import FILES
from recipes.classes import (
    KINDS,
    RATE,
    ClassScorer,
    SampledClass,
    fit_reference,
    honest_classes,
    sample_class,
    school_wording,
    students_wording,
)
from recipes.prose_corpora import COMMERCIAL, split
from recipes.sliver import sized

SEED = 2027
TITLES = {
    "university-uk-en": "UK university",
    "university-us-en": "US university",
    "students-en": "Second-language university",
    "school-en": "School",
    "learners-en": "Learners of English",
    "learners-es": "Learners of Spanish",
    "essays-uol-pt": "Portuguese students",
    "proposals-en": "Technical proposals",
    "carpentries-en": "An organisation's blog",
    "tech-articles-en": "Technical articles",
    "speeches-de": "German speeches",
}
ENGLISH_STUDENTS = tuple(TITLES)[:5]
# These two may share texts, so they are left out together.
_RELATED = {"learners-en": "school-en"}
_GHOSTWRITTEN, _GHOSTWRITTEN_TIMES = ("university-uk-en", "students-en"), 3
# One essay in this many has an outsider's passage.
_INTRUDED_EVERY = 6
_MODEL_ESSAYS, _FEW_MODELS = (2, 8, 15), 3
_OPEN_CLASSES = 2


def _title(kind):
    form = ", lab reports" if kind.genre else ", a choice of questions" * kind.has_choice
    return TITLES[kind.corpus] + form


@dataclass(frozen=True)
class Bench:
    """Honest classes, and for each corpus the reference that its classes are judged against."""

    scorer: ClassScorer
    classes: list[SampledClass]
    reference: Callable[[str], HonestClasses]

    @classmethod
    def leaving_out_corpora(cls, scorer, classes, at_school):
        def reference(corpus):
            others = [
                own
                for own in classes
                if sized(_family(own.whole.drawn.kind.corpus) != _family(corpus), True)
            ]
            return fit_reference(others, [*students_wording(others), *at_school])

        return cls(scorer, classes, cache(reference))

    def with_sharing(self, drawn, essays, overlaps):
        reference = self.reference(drawn.kind.corpus)
        return [
            replace(essay, sharing=shared_wording.sharing(own, RATE, reference))
            for essay, own in zip(essays, overlaps, strict=True)
        ]

    def findings(self, scored, has_earlier_work=True):
        """For each student, the findings by test."""
        essays = self.with_sharing(scored.drawn, scored.essays, scored.overlaps)
        group = scored.group if has_earlier_work else replace(scored.group, earlier={})
        reference = self.reference(scored.drawn.kind.corpus)
        whole = WholeClass(essays, [group, *scored.apart], RATE, reference)
        return [{own.test: own for own in findings} for findings, _ in judge_all(whole)]

    def on_one_question(self, corpus):
        """The scored classes of `corpus` that have no choice of questions and no one genre."""
        wholes = (own.whole for own in self.classes)
        return [own for own in wholes if _title(own.drawn.kind) == TITLES[corpus]]


def _family(corpus):
    return _RELATED.get(corpus, corpus)


def _share(cases):
    """Of pairs of a hit and the writer or the class that it depends on."""
    return share([bool(hit) for hit, _ in cases], [str(group) for _, group in cases])


def _rate(hits):
    return f"{np.mean(hits):.1%}" if len(hits) else ""


def _flags(findings, test):
    return test in findings and findings[test].flagged


def _any_flag(findings):
    return any(finding.flagged for finding in findings.values())


def honest(bench):
    def students(scored):
        writers = ((scored.drawn.kind.corpus, author) for author in scored.drawn.authors)
        return zip(bench.findings(scored), bench.findings(scored, False), writers, strict=True)

    groups, small = defaultdict(list), []
    for own in bench.classes:
        groups[_title(own.whole.drawn.kind)] += students(own.whole)
        small += (student for part in own.parts for student in students(part))
    groups["All"] = [student for own in groups.values() for student in own]
    if small:
        groups["All, cut into classes of 7 and 13"] = small
    rows = [
        [
            title,
            _share([(_any_flag(findings), writer) for findings, _, writer in own]),
            *(_rate([f[test.name].flagged for f, _, _ in own if test.name in f]) for test in TESTS),
            _rate([_any_flag(findings) for _, findings, _ in own]),
        ]
        for title, own in groups.items()
    ]
    tests = (test.name.capitalize() for test in TESTS)
    return Grid(["Honest students", "Flagged by any test", *tests, "Any, no earlier work"], rows)


def _intruded_students(bench, sampled):
    """Each student's findings, in a class where some essays, theirs too, have a foreign passage."""
    scored, scorer, drawn = sampled.whole, bench.scorer, sampled.whole.drawn
    honest_parts = [
        scorer.divided(text, drawn, earlier)
        for text, earlier in zip(drawn.texts, drawn.earlier, strict=True)
    ]
    for turn in range(_INTRUDED_EVERY):
        texts = {n: text for n, text in sampled.intruded.items() if n % _INTRUDED_EVERY == turn}
        essays, parts = list(scored.essays), list(honest_parts)
        for student, text in texts.items():
            checked = scorer.essay(text, drawn.language, drawn.kind.corpus)
            essays[student], parts[student] = checked, scorer.divided(text, drawn)
        divided = [student for student, own in enumerate(parts) if own]
        has_background = len(divided) >= passages.LEAST_ESSAYS
        table = passages.passage_table([parts[n] for n in divided]) if has_background else None
        group = replace(scored.group, divided=divided, passages=table)
        planted = replace(scored, essays=essays, group=group)
        findings = bench.findings(planted, False), bench.findings(planted)
        for student in texts:
            if essays[student].check.p_value is not None:
                alone, beside = (own[student][own_style.TEST.name] for own in findings)
                by_check = essays[student].check.p_value <= alone.threshold
                yield alone.flagged, beside.flagged, by_check, drawn.authors[student]


def outsiders_passages(bench):
    groups, english = defaultdict(list), []
    for sampled in bench.classes:
        students, kind = list(_intruded_students(bench, sampled)), sampled.whole.drawn.kind
        groups[TITLES[kind.corpus]] += students
        english += students if kind.corpus in ENGLISH_STUDENTS else ()
    groups["All five groups of students in English"] = english
    rows = [
        [
            title,
            _share([(caught, writer) for caught, _, _, writer in own]),
            *(_rate([student[column] for student in own]) for column in (1, 2)),
        ]
        for title, own in groups.items()
    ]
    header = ["Class", "Caught by own style", "Where earlier work takes some of the rate"]
    return Grid([*header, "The essay's own check, at the same threshold"], rows)


def _with_copies(bench, rng, **planting):
    """For each pair who share a passage: the class's number, and the passages of each side."""
    classes = (bench.on_one_question(corpus)[: sized(3, 1)] for corpus in ENGLISH_STUDENTS)
    for number, scored in enumerate(one for own in classes for one in own):
        if planting.get("from_outside") and len(scored.drawn.outsiders[0]) < plantings.PAIRS:
            continue
        drawn, pairs = plantings.with_copies(scored.drawn, rng, **planting)
        essays = [replace(own, text=t) for own, t in zip(scored.essays, drawn.texts, strict=True)]
        essays = bench.with_sharing(drawn, essays, bench.scorer.overlaps(drawn))
        if "words" in planting:
            essays = with_fits(essays, {}, load_model("prose").core.network)
        for pair in pairs:
            sides = (pair, pair[::-1])
            yield (
                number,
                [[p for p in essays[a].sharing.passages if p.other == str(b)] for a, b in sides],
            )


def copies(bench):
    kinds = {
        "100 words, word for word": None,
        "Reworded, half of the word triples or more kept": plantings.rewordings(0.5, 1.01),
        "Reworded, 25 to 50% kept": plantings.rewordings(0.25, 0.5),
    }
    rng, rows = np.random.default_rng(SEED), []
    for title, reworded in kinds.items():
        pairs = _with_copies(bench, rng, reworded=reworded)
        rows.append([title, _share([(all(sides), number) for number, sides in pairs])])
    return Grid(["A shared passage", "Both flagged, and each named to the other"], rows)


def fits(bench):
    rng, rows = np.random.default_rng(SEED), []
    for title, from_outside in (("One copied the other", False), ("Both copied a third", True)):
        answers = [
            (max(first, key=lambda passage: passage.words).fits, number)
            for number, (first, _) in _with_copies(
                bench, rng, words=(100, 300), from_outside=from_outside
            )
            if first
        ]
        right = [(side == "here", number) for side, number in answers if side and not from_outside]
        rows.append([title, _share(answers), _share(right)])
    return Grid(["100 to 300 words", "Pairs with an answer", "Right, of those"], rows)


def _called_a_models(essays, reference):
    """At the threshold of a class in which all five tests run."""
    ran = dict.fromkeys(TESTS, Measurement(1))
    ran[shared_wording.TEST] = Measurement(1, fixed_weight=shared_wording.TEST.weight)
    threshold = thresholds(ran, RATE)[language_model.TEST]
    results = language_model.TEST.run(WholeClass(essays, [], RATE, reference))
    return [isinstance(own, Measurement) and own.finding("", threshold).flagged for own in results]


def _with_models(bench, drawn, texts):
    """The scored class in which `texts` replace the first essays."""
    planted = replace(drawn, texts=[*texts, *drawn.texts[len(texts) :]])
    return bench.scorer.score(planted, bench.reference(drawn.kind.corpus))


def _flagged_beside_models(bench, drawn, texts):
    findings = bench.findings(_with_models(bench, drawn, texts))
    return list(zip(map(_any_flag, findings), drawn.authors, strict=True))[len(texts) :]


def model_essays(bench):
    rng, texts = np.random.default_rng(SEED), plantings.model_essays()
    texts = [texts[n] for n in rng.permutation(len(texts))[: sized(150, 6)]]
    written = [bench.scorer.essay(text, "en") for text in texts]
    groups = defaultdict(lambda: defaultdict(list))
    for corpus in ENGLISH_STUDENTS:
        classes, cases = bench.on_one_question(corpus), groups[TITLES[corpus]]
        for count in _MODEL_ESSAYS:
            for scored in classes * 3:
                chosen = rng.permutation(len(written))[:count]
                kept = rng.permutation(len(scored.essays))[len(chosen) :]
                essays = [*(written[n] for n in chosen), *(scored.essays[n] for n in kept)]
                flags = _called_a_models(essays, bench.reference(corpus))
                cases[count] += zip(flags, chosen, strict=False)
                authors = np.take(scored.drawn.authors, kept)
                cases["accused"] += zip(flags[len(chosen) :], authors, strict=True)
        for scored in classes[:4]:
            half = [texts[n] for n in rng.permutation(len(texts))[: len(scored.essays) // 2]]
            cases["flagged"] += _flagged_beside_models(bench, scored.drawn, half)
    columns = (*_MODEL_ESSAYS, "accused", "flagged")
    groups["All"] = {key: [case for own in groups.values() for case in own[key]] for key in columns}
    header = ["Class", "Caught, with 2 in the class", "With 8", "With 15"]
    header += ["Honest classmates called a model's", "Flagged by any test, beside 15"]
    return Grid(header, [[t, *(_share(own[key]) for key in columns)] for t, own in groups.items()])


def _few_models(bench):
    rng, donors, cases = np.random.default_rng(SEED), donors_of("biscope/essay"), defaultdict(list)
    classes = (bench.on_one_question(corpus)[: sized(2, 1)] for corpus in ENGLISH_STUDENTS)
    for number, drawn in enumerate([one.drawn for own in classes for one in own] * sized(2, 1)):
        chosen = rng.permutation(len(donors))[:_FEW_MODELS]
        scored = _with_models(bench, drawn, [donors[n].text for n in chosen])
        findings = bench.findings(scored)
        for own, donor in zip(findings, chosen, strict=False):
            cases["Caught"].append((_flags(own, "language model"), donor))
            cases["Flagged as one writer's"].append((_flags(own, "same writer"), number))
        for own, author in list(zip(findings, drawn.authors, strict=True))[len(chosen) :]:
            cases["Classmates called a model's"].append((_flags(own, "language model"), author))
        whole = WholeClass(scored.essays, [], RATE, bench.reference(drawn.kind.corpus))
        cases['Said to be "much of the class"'].append(
            (language_model.class_summary(whole), number)
        )
    return {title: _share(own) for title, own in cases.items()}


def few_model_essays(benches):
    found = {preset: _few_models(bench) for preset, bench in benches.items()}
    rows = [[preset, *own.values()] for preset, own in found.items()]
    return Grid(["Preset", *found["prose"]], rows)


def _ghostwritten(bench, corpus, plant):
    """Each student's findings, their ghostwriter's name or None, and any wrong partner's naming."""
    rng = np.random.default_rng(SEED)
    for scored in bench.on_one_question(corpus) * sized(_GHOSTWRITTEN_TIMES, 1):
        if made := plant(scored.drawn, split().measured[corpus], rng):
            findings = bench.findings(bench.scorer.score(made[0]))
            for student, own in enumerate(findings):
                ghost = made[1].get(student)
                others = own["same writer"].others if "same writer" in own else ()
                yield own, ghost, any(made[1].get(int(other)) != ghost for other in others)


def ghostwriters(bench):
    rows = []
    for title, plant in (
        ("One writer for three students", plantings.with_one_ghostwriter),
        ("One writer for two students", partial(plantings.with_one_ghostwriter, count=2)),
        ("A writer for one student", plantings.with_three_ghostwriters),
    ):
        groups = {TITLES[c]: list(_ghostwritten(bench, c, plant)) for c in _GHOSTWRITTEN}
        groups["Both"] = [student for own in groups.values() for student in own]
        for name, students in groups.items():
            clients = [(own, ghost) for own, ghost, _ in students if ghost]
            by_test = (
                _rate([_flags(own, test) for own, _ in clients])
                for test in ("earlier work", "same writer")
            )
            others = _rate([_any_flag(own) for own, ghost, _ in students if not ghost])
            any_test = _share([(_any_flag(own), ghost) for own, ghost in clients])
            wrongly = _rate([is_wrong for _, ghost, is_wrong in students if ghost])
            rows.append([title, name, any_test, *by_test, wrongly, others])
    header = ["Case", "Class", "Flagged", "By earlier work", "By same writer"]
    return Grid([*header, "A wrong classmate named", "Honest classmates flagged"], rows)


def under_open():
    """With the shipped honest classes of `open`, which hold none of these corpora."""
    scorer = ClassScorer(lambda _: "open", "open")
    kinds = [
        own for own in KINDS if own.corpus not in COMMERCIAL and own.corpus in ENGLISH_STUDENTS
    ]
    drawn = honest_classes({kind: min(KINDS[kind], _OPEN_CLASSES) for kind in kinds})
    classes = [SampledClass(scorer.score(own), [], {}, None) for own in drawn]
    return Bench(scorer, classes, lambda _: load_reference("open"))


TABLES = {
    "Honest classes": honest,
    "An outsider's passage": outsiders_passages,
    "Shared wording": copies,
    "Whose passage": fits,
    "Essays by a model": model_essays,
    "A ghostwriter": ghostwriters,
}


def main():
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    prose = replace(load_model("prose"), generated=scorer_without_the_maker())
    scorer = ClassScorer(cache(lambda corpus: without_corpus(prose, corpus)), "prose")
    classes = [sample_class(drawn, scorer) for drawn in honest_classes(KINDS)]
    bench = Bench.leaving_out_corpora(scorer, classes, school_wording(scorer))
    models = [recipe_of(load_model("prose")), FILES["prose"], recipe_of(SHIPPED_FILE)]
    for title, measure in TABLES.items():
        run.save({title: measure(bench)}, models=models)
    benches, of_open = {"prose": bench, "open": under_open()}, [load_model("open"), FILES["open"]]
    run.save({"Honest classes under open": honest(benches["open"])}, models=of_open)
    run.save({"Three essays by a model": few_model_essays(benches)}, models=[*models, *of_open])


if __name__ == "__main__":
    main()
