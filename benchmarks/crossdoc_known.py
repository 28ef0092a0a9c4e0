"""Verifying, attributing and naming, by a model that has not seen the writers."""

import argparse
import json
from collections import defaultdict
from functools import cache
from itertools import pairwise

import numpy as np
from recipes.held_out import (
    held_out_linking,
    held_out_model,
)
from sklearn.metrics import roc_auc_score

import crossdoc
from benchmarks.crossdoc_sets import (
    NOVELS,
    UNIVERSITY,
    corpus,
    measured_models,
    one_of,
    other_work,
    sample,
)
from benchmarks.reporting import start
from diarize.datasets.corpus import by_author
from diarize.datasets.loading import data_folder
from diarize.datasets.turns import Turn
from diarize.evaluation.metrics import bcubed, calibration_error
from diarize.evaluation.tables import Grid
from diarize.methods.resolving import resolve_method
from diarize.pipeline.building import build_segmentation
from diarize.pipeline.method import Request
from diarize.text.document import prepare
from diarize.writers import Namer, load_model
from diarize.writers.attribution import person_probabilities
from diarize.writers.delta import delta_distances
from diarize.writers.known import KnownWriting, default_prior
from diarize.writers.results import NAMING_THRESHOLD
from recipes.linking.sources import prose_of, stretch
from recipes.prose_corpora import held_out_split
from recipes.sliver import sized

SHORT_NOVELS, LONG_NOVELS = NOVELS
FICTION = ("fiction-es", "fiction-de", "fiction-fr", "fiction-pt")


@cache
def disciplines():
    """The discipline of each university writer."""
    lines = (data_folder() / "students" / f"{UNIVERSITY}.jsonl").read_bytes().splitlines()
    return {record["author"]: record.get("discipline") for record in map(json.loads, lines)}


def percent(values):
    return f"{np.mean(values):.1%}" if len(values) else ""


def verify_row(name, count, background=0, *, shipped=False):
    """One text against one. A stranger is of the same discipline, where those are known."""
    rng, model = np.random.default_rng(1), load_model() if shipped else held_out_linking()
    writings, discipline, own, strangers = corpus(name), disciplines().get, [], []
    for known in sample([w for w in writings if other_work(w)], sized(count, 1), rng):
        if not (others := [w for w in writings if w.author != known.author]):
            continue
        near = [w for w in others if discipline(w.author) == discipline(known.author)]
        stranger = one_of(near or others, rng)
        rest = sample([w for w in others if w.author != stranger.author], None, rng)
        rest.sort(key=lambda w: w not in near)
        options = {"preset": model, "language": known.language}
        options["background"] = [w.text for w in rest[:background]]
        for results, asked in ((own, one_of(other_work(known), rng)), (strangers, stranger)):
            result = crossdoc.verify(asked.text, [known.text], **options)
            if result.probability is not None:
                results.append(result)
    if not own or not strangers:
        return None
    probabilities = [result.probability for result in (*own, *strangers)]
    same = np.repeat([1, 0], [len(own), len(strangers)])
    label = f"{name}, background of {background}" if background else name
    return [
        f"{label}, shipped model" if shipped else label,
        str(len(strangers)),
        f"{roc_auc_score(same, probabilities):.3f}",
        f"{calibration_error(probabilities, same):.3f}",
        *(
            percent([result.verdict == verdict for result in results])
            for results in (own, strangers)
            for verdict in ("same", "different")
        ),
        percent([result.stranger_p_value is None for result in strangers]),
    ]


def verify():
    header = ["Corpus", "Pairs of each kind", "AUC", "Calibration error"]
    header += [f'{who}: "{word}"' for who in ("Own", "Strangers") for word in ("same", "different")]
    header += ["Unfamiliar"]
    trained = [verify_row(UNIVERSITY, 300), verify_row(UNIVERSITY, 30, 8)]
    trained += [verify_row("students-en", 100)]
    left_out = [
        verify_row(name, 40, shipped=shipped)
        for name in (SHORT_NOVELS, "proposals-en")
        for shipped in (False, True)
    ]
    left_out += [verify_row(SHORT_NOVELS, 20, 6)]
    left_out += [verify_row(name, 25) for name in ("fiction-es", "opinion-nl", "reviews-el")]
    tables = {"Verify": trained, "Verify, left out": left_out}
    return {name: Grid(header, [row for row in rows if row]) for name, rows in tables.items()}


def lineup(name, size, rng):
    """The questioned texts, and for each of `size` people up to three known texts.

    The n-th questioned text is by the n-th person. Two more, if there are any, are by outsiders.
    Where the held-out writers are too few, others fill the lineup, and no text is theirs.
    """
    writers = by_author(w for w in corpus(name) if other_work(w))
    asked = [one_of(own, rng) for own in sample(list(writers.values()), None, rng)]
    if size < 10:
        discipline = disciplines().get
        asked.sort(
            key=lambda w, first=asked[:1]: discipline(w.author) != discipline(first[0].author)
        )
    known = [sample(other_work(own), 3, rng) for own in asked[:size]]
    trained = by_author(w for w in held_out_split()[0] if w.corpus == name)
    known += [own[:3] for own in sample(list(trained.values()), size - len(known), rng)]
    return asked[: size + 2], known


def attribute_row(label, names, size, lineups, *, shipped=False):
    """What `crossdoc.attribute` works out, with each lineup's known writing counted once."""
    rng, model = np.random.default_rng(1), load_model() if shipped else held_out_linking()
    best, is_first, is_inside, by_delta = [], [], [], []
    for name in names * sized(lineups, 1):
        asked, people = lineup(name, size, rng)
        if not asked or len(people) < 2:
            continue
        texts, known = list(map(prose_of, asked)), [list(map(prose_of, own)) for own in people]
        writing = KnownWriting.of(known, (), asked[0].language, model)
        odds = writing.log_odds(writing.profile(texts), default_prior(len(known)))
        for person, probabilities in enumerate(person_probabilities(odds)):
            best.append(probabilities.max())
            is_first.append(probabilities.argmax() == person)
            is_inside.append(person < size)
        by_delta += [delta_distances(t, known).argmin() == n for n, t in enumerate(texts[:size])]
    if not best:
        return None
    best, is_first, is_inside = map(np.array, (best, is_first, is_inside))
    is_named = best >= NAMING_THRESHOLD
    # Outsiders count for the quarter that the prior gives them.
    weights = np.where(is_inside, 3 / is_inside.sum(), 1 / max((~is_inside).sum(), 1))
    has_outsiders = not is_inside.all()
    return [
        label,
        str(size),
        str(is_inside.sum()),
        percent(by_delta),
        percent(is_first[is_inside]),
        percent(is_named[is_inside]),
        percent(is_first[is_inside & is_named]),
        f"{is_named[~is_inside].sum()} of {(~is_inside).sum()}" if has_outsiders else "",
        f"{calibration_error(best, is_first, weights):.2f}" if has_outsiders else "",
    ]


def attribute():
    rows = [
        attribute_row(UNIVERSITY, [UNIVERSITY], 3, 25),
        attribute_row(UNIVERSITY, [UNIVERSITY], 20, 3),
        attribute_row("fiction", FICTION, 20, 1),
        attribute_row("proposals-en, left out", ["proposals-en"], 3, 30),
        attribute_row(f"{SHORT_NOVELS}, left out", [SHORT_NOVELS], 3, 20),
        attribute_row(f"{SHORT_NOVELS}, shipped model", [SHORT_NOVELS], 3, 20, shipped=True),
        attribute_row(f"{LONG_NOVELS}, left out", [LONG_NOVELS], 3, 10),
    ]
    header = ["Corpus", "People", "Texts", "Delta", "Right person first", "Given a name"]
    header += ["Names that are right", "Outsiders named", "Calibration error"]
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
    """What `diarize.segment` gives without and with `known`, by the held-out models."""
    document, method = prepare(text), resolve_method("default", None)
    request, namer = (
        Request(document, held_out_model()),
        Namer.of(document, known, held_out_linking()),
    )
    answers = method.authors(request, 1, 20), namer.authors(method, request, 1, 20)
    return [build_segmentation(document, answer) for answer in answers]


def naming():
    """Three people are known. One of them or a stranger writes all, or the four write in turn."""
    rng, found = np.random.default_rng(1), defaultdict(list)
    people = [own for own in by_author(corpus(UNIVERSITY)).values() if len(own) > 2]
    for _ in range(sized(15, 1)):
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
    parts = {part.__name__: part for part in (verify, attribute, naming)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    run = start(__file__, parser)
    for name in run.args.only:
        run.save(parts[name](), models=measured_models())


if __name__ == "__main__":
    main()
