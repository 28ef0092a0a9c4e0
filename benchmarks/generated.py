"""How well a language model's passage is found and named, with its maker left out of training."""

import argparse
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy_tables import share
from benchmarks.generated_splices import (
    as_writing,
    beside_a_classmate,
    checked,
    mostly_model,
    spliced,
    turning,
)
from benchmarks.prose_sets import SEED
from benchmarks.reporting import recipe_of, start
from diarize.evaluation.metrics import calibration_error
from diarize.evaluation.tables import Grid
from diarize.models.model import Model
from diarize.models.presets import PROSE_OF_0_2, load_model
from diarize.spans import Span
from recipes.generated.corpus import predates_chat
from recipes.generated.fitting import fit_generated
from recipes.generated.folds import model_texts
from recipes.prose_corpora import LEFT_OUT, kept, split
from recipes.sliver import sized

MAKER = "Google"
UNIVERSITY, SCHOOL = ("university-uk-en", "university-us-en"), ("school-en", "learners-en")
STUDENTS = (*UNIVERSITY, *SCHOOL, "students-en")
HONEST = {
    "UK university": "university-uk-en",
    "US university": "university-us-en",
    "School": "school-en",
    "Learners of English": "learners-en",
    "Second-language university": "students-en",
    "Academic essays": "essays-en",
    "Technical proposals": "proposals-en",
    "An organisation's blog": "carpentries-en",
    "A mailing list": "extropians-en",
}
# For each row: the hosts' corpora, and the source of the passages.
RECENT = {
    "University, from debates": (UNIVERSITY, "recent/debates"),
    "University, from essays": (UNIVERSITY, "recent/essays"),
    "School, from debates": (SCHOOL, "recent/debates"),
    "School, from essays": (SCHOOL, "recent/essays"),
}


def scorer_without_the_maker():
    """HART does not name its makers, so it is left out too."""

    def fit():
        texts = [t for t in model_texts().training if t.maker != MAKER and "hart" not in t.source]
        return fit_generated(split().folds, texts)

    return kept(f"generated-without-{MAKER}", fit)


def hosts_of(*corpora):
    """The measured writings, equally many of each corpus where it has them."""
    most, found = (
        300,
        ([w for w in split().measured.get(c, ()) if predates_chat(w)] for c in corpora),
    )
    return [writing for own in found for writing in own[:: len(own) // most + 1]]


def donors_of(source, kind="model", maker=MAKER):
    texts = (text for text in model_texts().measured if text.source.startswith(source))
    return [as_writing(t) for t in texts if t.kind == kind and maker in (None, t.maker)]


def _cases(make, corpora, donors, count):
    return list(make(hosts_of(*corpora), donors, sized(count, 3), SEED))


def _share(records, test):
    return share([bool(test(record)) for record in records], [record["by"] for record in records])


def _mean(records, key):
    return f"{np.mean([record[key] for record in records]):.0%}" if records else ""


def _judged(cases, model):
    records = (checked(*case, model) for case in cases)
    return [record for record in records if record["p"] is not None]


def _passage_row(title, records):
    caught = [record for record in records if record["p"] <= 0.01]
    return [
        title,
        _share(records, lambda record: record["p"] <= 0.01),
        _share(caught, lambda record: record["itself named"]),
        _mean(caught, "found"),
        _mean(caught, "right"),
    ]


def passages(model, release):
    recent = {t: _cases(spliced, own, donors_of(source), 70) for t, (own, source) in RECENT.items()}
    rows = {title: _judged(cases, model) for title, cases in recent.items()}
    rows["All four"] = [record for own in rows.values() for record in own]
    rows["All four, release 0.2.0"] = _judged([c for own in recent.values() for c in own], release)
    others = {
        "University, from a model of 2023": (spliced, UNIVERSITY, donors_of("biscope/essay")),
        "School, through a humaniser": (
            spliced,
            SCHOOL,
            donors_of("hart/essay", "paraphrased", None),
        ),
        "A model's essay with a student's passage": (
            mostly_model,
            UNIVERSITY,
            donors_of("recent/essays"),
        ),
    }
    rows |= {title: _judged(_cases(*case, 50), model) for title, case in others.items()}
    header = ["Passage", "Caught at 1%", "Of those: named", "Its characters found"]
    header += ["Flagged characters that are its"]
    return Grid(header, [_passage_row(title, own) for title, own in rows.items()])


def honest(model):
    found = {}
    for title, corpus in HONEST.items():
        cases = [(writing.text, None, f"{corpus} {writing.author}") for writing in hosts_of(corpus)]
        step = len(cases) // 150 + 1
        found[f"{title}, left out" if corpus in LEFT_OUT else title] = _judged(cases[::step], model)
    found["All"] = [record for own in found.values() for record in own]
    tests = (lambda record: record["named"], lambda record: record["p"] <= 0.01)
    rows = [[title, *(_share(own, test) for test in tests)] for title, own in found.items()]
    return Grid(["Honest texts", "A passage called a model's", "Accused at 1%"], rows)


def classmates(model):
    alone = []
    for corpus in STUDENTS:
        writings = hosts_of(corpus)
        donors = set(sorted({writing.author for writing in writings})[::2])
        sides = ([w for w in writings if (w.author in donors) == side] for side in (False, True))
        alone += spliced(*sides, sized(30, 2), SEED)
    beside = _cases(beside_a_classmate, STUDENTS, donors_of("recent"), 150)
    rows = [
        [title, _share(_judged(cases, model), lambda record: record["itself named"])]
        for title, cases in {"Alone": alone, "Right before a model's passage": beside}.items()
    ]
    return Grid(["A classmate's passage", "Called a model's"], rows)


def written_together(source):
    """Cases as `spliced` gives them, from texts that a person and a model wrote together."""
    for text in [text for text in model_texts().measured if text.source == source][:100]:
        joined, spans = "", []
        for sentence, opens, is_model in zip(
            text.sentences, text.opens_paragraph, text.is_model, strict=True
        ):
            joined += ("\n\n" if opens else " ") * bool(joined) + sentence
            spans += [Span(len(joined) - len(sentence), len(joined))] if is_model else []
        if spans:
            yield joined, spans, text.group


def _sentence_figures(cases, model):
    records = [checked(*case, model) for case in cases]
    true, said = (np.concatenate([[], *(r[key] for r in records)]) for key in ("inside", "scores"))
    true, said = true[~np.isnan(said)], said[~np.isnan(said)]
    if len(set(true)) < 2:
        return ["", "", ""]
    figures = roc_auc_score(true, said), calibration_error(said, true)
    return [f"{len(true):,}", *(f"{figure:.2f}" for figure in figures)]


def sentences(model, release):
    turns = _cases(turning, STUDENTS, donors_of("recent"), 120)
    rows = {
        "A student's text turns into a recent model's": (turns, model),
        "The same, release 0.2.0": (turns, release),
        "Reviews that GPT-3.5 finished": (written_together("semeval24c/peerread"), model),
        "CoAuthor": (written_together("coauthor"), model),
    }
    header = ["Texts", "Sentences", "AUC", "Calibration error"]
    return Grid(header, [[title, *_sentence_figures(*own)] for title, own in rows.items()])


def main():
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    shipped, release = load_model("prose"), Model.load(PROSE_OF_0_2)
    model, models = replace(shipped, generated=scorer_without_the_maker()), [recipe_of(shipped)]
    run.save({"Honest texts": honest(model), "Classmates": classmates(model)}, models=models)
    tables = {"Passages": passages(model, release), "Sentences": sentences(model, release)}
    run.save(tables, models=[*models, release])


if __name__ == "__main__":
    main()
