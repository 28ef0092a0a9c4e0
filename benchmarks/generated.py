"""How well a language model's passage is found and named, with its maker left out of training."""

import argparse

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy_tables import share
from benchmarks.generated_splices import as_writing, checked, mostly_model, spliced
from benchmarks.prose_sets import SEED, problems_of
from benchmarks.reporting import recipe_of, start
from diarize.evaluation.metrics import calibration_error
from diarize.evaluation.tables import Grid
from diarize.models.generated import best_set
from diarize.models.presets import load_model
from recipes.generated.corpus import MOST_KEPT, predates_chat
from recipes.generated.documents import score_texts
from recipes.held_out import (
    generated_split,
    held_out_model,
    style_model,
)
from recipes.prose_corpora import held_out_split
from recipes.sliver import sized

GROUPS = {
    "UK university": "university-uk-en",
    "US university": "university-us-en",
    "School": "school-en",
    "Learners of English": "learners-en",
    "Second-language university": "students-en",
    "Technical proposals, left out": "proposals-en",
    "Academic essays, left out": "essays-en",
}
UNIVERSITY, SCHOOL, LEARNERS = (
    ("university-uk-en", "university-us-en"),
    ("school-en",),
    ("learners-en",),
)
REWRITTEN = ("l2r/AcademicResearch", "l2r/EducationMaterial", "l2r/Environmental", "l2r/Business")


def _of(source, kind, maker=None):
    return lambda text: (text.source, text.kind) == (source, kind) and maker in (None, text.maker)


def _polished(least, most):
    return lambda t: t.source in REWRITTEN and t.kind == "polished" and least < t.kept <= most


# For each row: the maker that is left out, the hosts' corpora, and which texts give passages.
WRITTEN = {
    "University, Google left out": ("Google", UNIVERSITY, _of("biscope/essay", "model", "Google")),
    "University, OpenAI left out": ("OpenAI", UNIVERSITY, _of("biscope/essay", "model", "OpenAI")),
    "School, prompts left out": ("Google", SCHOOL, _of("outfox", "model")),
    "Learners, prompts left out": ("Google", LEARNERS, _of("outfox", "model")),
}
OTHERS = {
    "University, unnamed models": ("Google", UNIVERSITY, _of("hart/arxiv", "model")),
    "School, unnamed models": ("Google", SCHOOL, _of("hart/essay", "model")),
    "Paraphrased by the model": (
        "Google",
        UNIVERSITY,
        _of("biscope/essay", "paraphrased", "Google"),
    ),
    "Paraphrased by a tool": ("Google", SCHOOL, _of("outfox", "paraphrased")),
    "Through a humaniser": ("Google", SCHOOL, _of("hart/essay", "paraphrased")),
    "Polished, up to 15% kept": ("Google", UNIVERSITY, _polished(0, MOST_KEPT)),
    "Polished, 15 to 35% kept": ("Google", UNIVERSITY, _polished(MOST_KEPT, 0.35)),
    "Polished, over 35% kept": ("Google", UNIVERSITY, _polished(0.35, 1)),
}


def _share(records, test):
    return share([bool(test(record)) for record in records], [record["by"] for record in records])


def _mean(records, key):
    return f"{np.mean([record[key] for record in records]):.0%}" if records else ""


def _judged(cases, model):
    records = (checked(text, span, by, model) for text, span, by in cases)
    return [record for record in records if record["p"] is not None]


def _hosts(corpora):
    return [
        w for corpus in corpora for w in held_out_split()[1].get(corpus, ()) if predates_chat(w)
    ]


def _passage_row(title, records):
    caught = [record for record in records if record["p"] <= 0.01]
    return [
        title,
        _share(records, lambda record: record["p"] <= 0.01),
        _share(caught, lambda record: record["named"]),
        _mean(caught, "found"),
        _mean(caught, "right"),
        _share(records, lambda record: record["p"] <= 0.05),
    ]


def passages(unseen):
    def records(maker, corpora, is_donor, count, make=spliced):
        donors = [as_writing(text) for text in unseen if is_donor(text)]
        return _judged(make(_hosts(corpora), donors, sized(count, 3), SEED), held_out_model(maker))

    written = {title: records(*case, 200) for title, case in WRITTEN.items()}
    rows = written | {"All four": [record for own in written.values() for record in own]}
    rows |= {title: records(*case, 80) for title, case in OTHERS.items()}
    first = WRITTEN["University, Google left out"]
    rows["A model's essay with one paragraph by a student"] = records(*first, 80, mostly_model)
    header = ["Passage", "Caught at 1%", "Of those: named", "Its characters found"]
    header += ["Flagged characters that are its", "Caught at 5%"]
    return Grid(header, [_passage_row(title, own) for title, own in rows.items()])


def honest():
    rows = []
    for title, corpus in GROUPS.items():
        writings = _hosts([corpus])
        writings = writings[:: len(writings) // 300 + 1]
        found = _judged(((w.text, None, w.author) for w in writings), held_out_model())
        tests = (lambda r: r["named"], lambda r: r["p"] <= 0.01, lambda r: r["p"] <= 0.05)
        rows.append([title, *(_share(found, test) for test in tests)])
    return Grid(["Honest essays", "A passage called a model's", "Accused at 1%", "At 5%"], rows)


def classmates():
    rows = []
    for title, corpus in list(GROUPS.items())[:4]:
        made = problems_of(held_out_split()[1][corpus], {"honest": 1, "classmate": sized(130, 2)})
        cases = [
            (problem.text, None, problem.host) for name, problem in made if name == "classmate"
        ]
        before, after = (_judged(cases, m) for m in (style_model(), held_out_model()))
        flagged = [record for record in after if record["p"] <= 0.05]
        caught = (_share(own, lambda record: record["p"] <= 0.05) for own in (before, after))
        rows.append([title, *caught, _share(flagged, lambda record: record["named"])])
    header = ["A classmate's passage", "Caught at 5%, by style alone", "With the scorer"]
    return Grid([*header, "Of those: called a model's"], rows)


def hybrids(unseen):
    model, found = held_out_model().generated, {}
    for title, source in {"CoAuthor": "coauthor", "SemEval reviews": "semeval24c/peerread"}.items():
        texts = list(score_texts([text for text in unseen if text.source == source], model.ngrams))
        said = [model.sentence_probabilities(t.odds, best_set(t.odds, model.sets)) for t in texts]
        found[title] = np.concatenate([text.is_model for text in texts]), np.concatenate(said)
    found["Both"] = tuple(map(np.concatenate, zip(*found.values(), strict=True)))
    rows = []
    for title, (true, said) in found.items():
        figures = roc_auc_score(true, said), true.mean(), said.mean(), calibration_error(said, true)
        rows.append([title, f"{len(true):,}", *(f"{figure:.2f}" for figure in figures)])
    return Grid(["Texts", "Sentences", "AUC", "A model's", "Mean score", "Calibration error"], rows)


def main():
    run = start(__file__, argparse.ArgumentParser(description=__doc__))
    unseen, models = generated_split()[1], [recipe_of(load_model("prose"))]
    run.save({"Hybrid texts": hybrids(unseen), "Honest essays": honest()}, models=models)
    run.save({"Passages": passages(unseen), "Classmates": classmates()}, models=models)


if __name__ == "__main__":
    main()
