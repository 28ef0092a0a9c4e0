"""How often honest essays show a reason by chance, and how often a stranger's writing shows one."""

import argparse
import random
from collections import defaultdict
from itertools import pairwise

import numpy as np

import diarize
from benchmarks.reporting import start
from diarize.classes.habit_evidence import alike, unlike_earlier
from diarize.datasets.corpus import by_author
from diarize.evaluation.tables import Grid
from diarize.features.items import Units
from diarize.features.table import Table
from diarize.models.presets import load_model
from diarize.pipeline.evidence import Explainer
from diarize.pipeline.occurrences import Occurrences
from diarize.text.document import prepare
from recipes.prose_corpora import split
from recipes.sliver import sized

CORPORA = ("university-uk-en", "university-us-en", "school-en", "learners-en", "students-en")
CORPORA += ("learners-es",)
CLASS_SIZE = 20


def _share(flags):
    return f"{np.mean(flags):.0%} of {len(flags)}" if flags else ""


def _has(kind, evidence):
    return any(piece.kind == kind for piece in evidence)


def _strangers_passage(writing, other, rng):
    """The evidence for a run of the `other`'s sentences, added at the end."""
    own, foreign = (prepare(one.text, language=one.language).prose for one in (writing, other))
    size = max(len(own) // 4, 3)
    first = rng.randrange(max(len(foreign) - size, 1))
    host = " ".join(own)
    text = f"{host}\n\n{' '.join(foreign[first : first + size])}"
    document = prepare(text, language=writing.language)
    here = np.array([document.sentences[n].start >= len(host) for n in document.judged])
    explainer = Explainer.of(document, Units(document.prose, document.language))
    return explainer.explain(Table(("style",), np.zeros((1, 1))), here, ~here)


def within(writings, rng):
    found = defaultdict(list)
    for writing, other in pairwise([*writings, *writings[:1]]):
        check = diarize.find_intrusions(writing.text, language=writing.language)
        if not check.candidates:
            continue
        evidence = max(check.candidates, key=lambda passage: passage.probability).evidence
        found["Likeliest passage: style"].append(_has("style", evidence))
        found["… topic"].append(_has("topic", evidence))
        if check.verdict == "suspicious":
            found["… style, if flagged by mistake"].append(_has("style", evidence))
        if len(found["Divided in two"]) < sized(60, 1):
            halves = diarize.segment(writing.text, 2, language=writing.language)
            found["Divided in two"].append(any(halves.author_evidence))
        if other.author != writing.author:
            evidence = _strangers_passage(writing, other, rng)
            found["A stranger's passage: style"].append(_has("style", evidence))
    return found


def _counted(writings):
    documents = (prepare(own.text, language=own.language) for own in writings)
    return [Occurrences(document) for document in documents if document.judged]


def whole(writings, rng):
    found, writers = defaultdict(list), list(by_author(writings).values())
    rng.shuffle(writers)
    several = [own[:3] for own in writers if len(own) > 1][: sized(80, 2)]
    several = [own for own in map(_counted, several) if len(own) > 1]
    for own, other in pairwise([*several, *several[:1]]):
        earlier = {str(number): text for number, text in enumerate(own[1:])}
        found["Own earlier work"].append(bool(unlike_earlier(own[0], earlier).evidence))
        found["Another's earlier work"].append(bool(unlike_earlier(other[0], earlier).evidence))
    firsts = sorted((own[0] for own in writers), key=lambda writing: writing.topic)
    classes = [firsts[n : n + CLASS_SIZE] for n in range(0, len(firsts), CLASS_SIZE)]
    for members in rng.sample(classes, min(len(classes), sized(4, 1))):
        texts = _counted(members)
        for one, other in pairwise(texts if len(texts) >= 5 else ()):
            rest = [text for text in texts if text not in (one, other)]
            found["Alike with a classmate"].append(bool(alike(one, other, "", rest).evidence))
    return found


def _grid(columns, by_corpus):
    pooled = {name: [flag for own in by_corpus.values() for flag in own[name]] for name in columns}
    rows = {**by_corpus, "All": pooled}.items()
    return Grid(["Corpus", *columns], [[n, *(_share(own[c]) for c in columns)] for n, own in rows])


def main():
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    rng, measured, inside, between = random.Random(0), split().measured, {}, {}
    for corpus in filter(measured.__contains__, CORPORA):
        writings = [own for own in measured[corpus] if 230 <= len(own.text.split()) <= 3200]
        inside[corpus] = within(rng.sample(writings, min(len(writings), sized(120, 2))), rng)
        between[corpus] = whole(writings, rng)
    in_one = ["Likeliest passage: style", "… topic", "… style, if flagged by mistake"]
    in_one += ["Divided in two", "A stranger's passage: style"]
    of_wholes = ["Own earlier work", "Another's earlier work", "Alike with a classmate"]
    tables = {"Within an essay": _grid(in_one, inside), "Whole essays": _grid(of_wholes, between)}
    run.save(tables, models=[load_model("prose")])


if __name__ == "__main__":
    main()
