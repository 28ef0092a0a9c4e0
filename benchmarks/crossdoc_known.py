"""Verifying, attributing and naming, by a model that has not seen the writers."""

import argparse
from collections import defaultdict
from itertools import pairwise

import numpy as np
from sklearn.metrics import roc_auc_score

import crossdoc
from benchmarks.crossdoc_sets import (
    NEW_GENRES,
    NEW_TO_OPEN,
    NOVELS,
    RELEASE,
    UNIVERSITY,
    by_topic,
    corpus,
    label,
    measured_models,
    model_without,
    one_of,
    other_work,
    percent,
    sample,
)
from benchmarks.reporting import start
from diarize.datasets.corpus import by_author
from diarize.datasets.problem import Turn
from diarize.evaluation.metrics import bcubed, calibration_error
from diarize.evaluation.tables import Grid
from diarize.methods.resolving import resolve_method
from diarize.models.presets import load_model
from diarize.pipeline.building import build_segmentation
from diarize.pipeline.method import Request
from diarize.text.document import prepare
from diarize.writers import Namer
from recipes.linking.pools import prose_of, stretch
from recipes.sliver import sized

OTHER_LANGUAGES = "learners-es", "speeches-de"
VERDICTS = [f'{who}: "{word}"' for who in ("Own", "Strangers") for word in ("same", "different")]

VERIFY_HEADER = [
    "Corpus",
    "Pairs of each kind",
    "AUC",
    "Calibration error",
    *VERDICTS,
    "Unfamiliar",
]


def verifications(name, count, preset, background=0, source=None):
    """Results for own texts, and for the strangers' texts nearest in topic to the known one.

    The background is of the same corpus, or else of the corpus `source`.
    """
    rng, own, strangers = np.random.default_rng(1), [], []
    # The pairs are the same with any background.
    of_background = np.random.default_rng(2)
    for known in sample([w for w in corpus(name) if other_work(w)], sized(count, 1), rng):
        if not (others := [w for w in by_topic(known) if w.author != known.author]):
            continue
        rest = [
            w for w in corpus(source or name) if w.author not in (known.author, others[0].author)
        ]
        options = {"preset": preset, "language": known.language}
        options["background"] = [w.text for w in sample(rest, background, of_background)]
        for results, asked in ((own, one_of(other_work(known), rng)), (strangers, others[0])):
            result = crossdoc.verify(asked.text, [known.text], **options)
            results += [] if result.probability is None else [result]
    return own, strangers


def strangers_at_random(name, count, preset):
    """Whether each of so many pairs of texts by two writers is called "same"."""
    rng, verdicts = np.random.default_rng(3), []
    for _ in range(sized(count, 1)):
        text, known = (one_of(corpus(name), rng) for _ in range(2))
        if text.author != known.author:
            result = crossdoc.verify(
                text.text, [known.text], preset=preset, language=known.language
            )
            verdicts += [] if result.probability is None else [result.verdict == "same"]
    return verdicts


def verify_cells(own, strangers):
    probabilities = [result.probability for result in (*own, *strangers)]
    same = np.repeat([1, 0], [len(own), len(strangers)])
    return [
        str(len(strangers)),
        f"{roc_auc_score(same, probabilities):.3f}",
        f"{calibration_error(probabilities, same):.2f}",
        *(
            percent([result.verdict == verdict for result in results])
            for results in (own, strangers)
            for verdict in ("same", "different")
        ),
        percent([result.stranger_p_value is None for result in strangers]),
    ]


def verify():
    rows, found = [], {}
    for name in (UNIVERSITY, *NEW_GENRES, *OTHER_LANGUAGES):
        found[name] = verifications(name, 100, model_without(name))
        if all(found[name]) and all(then := verifications(name, 30, RELEASE)):
            cells = verify_cells(*then)
            at_random = percent(strangers_at_random(name, 100, model_without(name)))
            rows.append([label(name), *verify_cells(*found[name]), at_random, cells[1], cells[5]])
    for title, names in (("The new genres", NEW_GENRES), ("All", found)):
        both = [[own for name in names for own in found[name][side]] for side in (0, 1)]
        rows += [[title, *verify_cells(*both), "", "", ""]] if all(both) else []
    others = ['Strangers at random: "same"', "0.2.0: AUC", '0.2.0: strangers "same"']
    among = [
        [
            f"{label(name)}, with {size} of {source or 'its kind'}",
            *verify_cells(*both),
            percent([r.verdict == "same" for r in found[name][1][: len(both[1])]]),
        ]
        for name, size, source in (
            (UNIVERSITY, 8, None),
            ("students-en", 8, None),
            (NOVELS, 6, None),
            ("proposals-en", 8, "extropians-en"),
            ("students-en", 8, "extropians-en"),
            (NOVELS, 8, "students-en"),
        )
        if all(both := verifications(name, 50, model_without(name), size, source))
    ]
    return {
        "Verify": Grid([*VERIFY_HEADER, *others], rows),
        "Verify, with a background": Grid([*VERIFY_HEADER, 'Strangers: "same" without it'], among),
    }


def preset_open():
    rows = [
        [name, *verify_cells(*both)]
        for name in NEW_TO_OPEN
        if all(both := verifications(name, 60, "open"))
    ]
    return {"Verify, open": Grid(VERIFY_HEADER, rows)}


def attribute_row(name, count):
    """Three people with up to three known texts each, and an outsider, all near in topic."""
    rng, inside, outside, by_delta = np.random.default_rng(1), [], [], []
    writings = [w for w in corpus(name) if other_work(w)]
    for text in sample(writings, sized(count, 1), rng):
        near = by_author(
            w for w in by_topic(text)[:200] if w.author != text.author and other_work(w)
        )
        if len(near := sample([own[0] for own in near.values()][:3], 3, rng)) < 3:
            continue
        people = text, *near[:2]
        known = {w.author: [own.text for own in sample(other_work(w), 3, rng)] for w in people}
        options = {"preset": model_without(name), "language": text.language}
        result = crossdoc.attribute(text.text, known, **options)
        if len(result.probabilities) == 3:
            inside.append((result, text.author))
            outside.append(crossdoc.attribute(near[2].text, known, **options))
            delta = crossdoc.attribute(text.text, known, method="delta", **options)
            by_delta.append(delta.author == text.author)
    if not (outside := [result for result in outside if result.probabilities]):
        return None
    best = [max(result.probabilities.values()) for result in (*(r for r, _ in inside), *outside)]
    is_first = [next(iter(result.probabilities)) == author for result, author in inside]
    # Outsiders count for the quarter that the prior gives them.
    weights = np.repeat([3 / len(inside), 1 / len(outside)], [len(inside), len(outside)])
    return [
        label(name),
        str(len(inside)),
        percent(by_delta),
        percent(is_first),
        percent([result.author == author for result, author in inside]),
        percent([result.author not in (author, None) for result, author in inside]),
        percent([result.author is not None for result in outside]),
        f"{calibration_error(best, is_first + [False] * len(outside), weights):.2f}",
    ]


def attribute():
    rows = [attribute_row(name, 40) for name in (UNIVERSITY, *NEW_GENRES)]
    header = ["Corpus", "Lineups", "Delta", "Right person first", "Right name", "Wrong name"]
    header += ["Outsiders named", "Calibration error"]
    return {"Attribute": Grid(header, [row for row in rows if row])}


def naming_scores(parts, names, alone, guided):
    """The BCubed F of both results, and the shares of the text that are known and named."""
    edges = np.cumsum([0, *map(len, parts)]).tolist()
    truth = [Turn(start, end, n) for n, (start, end) in enumerate(pairwise(edges))]
    divisions = [
        bcubed(truth, [Turn(s.start, s.end, s.author) for s in result.segments]).f
        for result in (alone, guided)
    ]
    true = np.repeat(np.array(names, dtype=object), np.diff(edges))
    given = np.repeat(
        np.array([guided.author_names[s.author] for s in guided.segments], dtype=object),
        [s.end - s.start for s in guided.segments],
    )
    is_named = given.astype(bool)
    shares = true.astype(bool), is_named & (given == true), is_named & (given != true)
    return [*divisions, *(share.mean() for share in shares)]


def segmentations(text, known):
    """What `diarize.segment` gives without and with `known`, by models that have not seen them."""
    document, method = prepare(text), resolve_method("default", None)
    request, namer = (
        Request(document, load_model("prose")),
        Namer.of(document, known, model_without(UNIVERSITY)),
    )
    answers = method.authors(request, 1, 20), namer.authors(method, request, 1, 20)
    return [build_segmentation(document, answer, is_number_given=False) for answer in answers]


def naming():
    """Three people are known. One of them or a stranger writes all, or the four write in turn."""
    rng, found = np.random.default_rng(1), defaultdict(list)
    people = [own for own in by_author(corpus(UNIVERSITY)).values() if len(own) > 2]
    for _ in range(sized(10, 1)):
        team = [sample(own, 3, rng) for own in sample(people, 4, rng)]
        known = {own[0].author: [w.text for w in own[1:]] for own in team[:3]}
        for kind, writers, words in (
            ("Four writers", rng.permutation(4), 350),
            ("One writer", [rng.choice([0, 3])], 1400),
        ):
            parts = [" ".join(stretch(prose_of(team[n][0]), words, 0.5)) + "\n\n" for n in writers]
            results = segmentations("".join(parts), known)
            found[kind].append(naming_scores(parts, [[*known, None][n] for n in writers], *results))
    header = ["Text", "BCubed F, style alone", "With known writing", "Text by known people"]
    rows = [
        [kind, f"{alone:.3f}", f"{guided:.3f}", *(f"{share:.0%}" for share in shares)]
        for kind, scores in found.items()
        for alone, guided, *shares in [np.mean(scores, axis=0)]
    ]
    return {"Naming": Grid([*header, "Named rightly", "Named wrongly"], rows)}


def main():
    parts = {part.__name__: part for part in (verify, attribute, naming, preset_open)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    run = start(__file__, parser)
    for name in run.args.only:
        run.save(parts[name](), models=measured_models(name))


if __name__ == "__main__":
    main()
