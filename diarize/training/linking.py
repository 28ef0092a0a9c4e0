"""Train the linking model: `python -m diarize.training.linking OUT [--folds FOLDER]`.

Each of its parts learns from the output of earlier parts that had not seen the same pool or
authors, as will be the case in use. `--folds` also keeps the model that lacks each fold.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.evaluation.datasets import data_folder
from diarize.features.table import Table
from diarize.linking.collection import Collection
from diarize.linking.context import Context, carried_from
from diarize.linking.known import against_known
from diarize.linking.model import TRIAL, LinkingModel
from diarize.linking.norms import Norms
from diarize.linking.profiles import Profiles
from diarize.scoring.network import Network
from diarize.training.forum import read_forum
from diarize.training.linking_draws import Draw, draw_answers, draw_collections, draw_trials
from diarize.training.linking_norms import Lesson, fit_norms, lessons_of
from diarize.training.linking_sources import CORPORA, FOLDS, Source, read_sources
from diarize.training.networks import fit_ensemble, scaling_of
from diarize.training.style_space import Sample

_LANGUAGES = ("en", "nl", "el")
# The model that lacks no fold is the shipped one.
_ALL = "all"
# So many collections are scored as those in a language without norms will be.
_WITHOUT_NORMS = 0.06
# Real paragraphs are few beside the excerpts that are cut from longer texts.
_EMPHASIS = {"pan17": 3}
_CLASSIC = tuple(
    f"standardised: {measure}"
    for measure in ("plain habit nearness", "variety", "words", "function words", "grammar pairs")
)
# In so many sets of trials, one of the four impostors is from another corpus.
_FOREIGN_IMPOSTOR = 0.6
# Essays are what `verify` is for, so they count more.
_ESSAYS = {"essays-en": 3, "students-en": 3}
_REFERENCES = ("essays-en", "students-en", "pan16", "halves")

# Log odds for the rows of a table, by a model that lacks the fold named.
Scorer = Callable[[str, Table], NDArray]


@dataclass(frozen=True, eq=False)
class Rows:
    """The pairs of one collection, or the trials of one set of known writing."""

    draw: Draw
    table: Table
    same: NDArray[np.bool_]
    weights: NDArray[np.float64]

    def sampled(self, odds: NDArray, rng: np.random.Generator) -> "Rows":
        """Each row is kept with its odds, and then counts for those that are not."""
        odds = np.minimum(odds, 1)
        kept = np.flatnonzero(rng.random(len(odds)) < odds)
        return Rows(
            self.draw, self.table.rows(kept), self.same[kept], self.weights[kept] / odds[kept]
        )


def fit_network(rows: Sequence[Rows], **settings: Any) -> Network:
    table = Table.stacked([part.table for part in rows])
    same, weights = (np.concatenate([getattr(r, key) for r in rows]) for key in ("same", "weights"))
    return fit_ensemble(table, same, weights, scaling_of(table), **settings)


def _cross_fit(rows: Sequence[Rows], **settings: float) -> dict[str, Network]:
    return {
        fold: fit_network([part for part in rows if part.draw.source.fold != fold], **settings)
        for fold in (*FOLDS, _ALL)
    }


def fit_all_norms(lessons: Sequence[Lesson], forum: Sequence[Sample]) -> dict[str, Norms]:
    """Under each fold, its language's norms without it; under each language, the full ones."""
    return {
        key: fit_norms(
            [lesson for lesson in lessons if lesson.fold[:2] == key[:2] and lesson.fold != key],
            forum if key.startswith("en") else (),
        )
        for key in (*FOLDS, *_LANGUAGES)
    }


def pair_rows(
    draws: Iterable[Draw], norms: Mapping[str, Norms], rng: np.random.Generator
) -> Iterator[Rows]:
    for draw in draws:
        own = (
            norms[draw.source.fold]
            if rng.random() > _WITHOUT_NORMS or draw.kind == "whole"
            else None
        )
        first, second = np.triu_indices(len(draw.texts), 1)
        table = Collection(draw.profiles, own).table(first, second)
        yield Rows(draw, table, draw.authors[first] == draw.authors[second], np.ones(len(first)))


def collection_rows(
    sources: Sequence[Source], norms: Mapping[str, Norms], step: int = 1
) -> list[Rows]:
    """Of the collections that are drawn, one in `step` is kept."""
    collections: list[Rows] = []
    for draw in (draw_collections, draw_answers):
        rng = np.random.default_rng(0)
        kept = (d for n, d in enumerate(draw(sources, rng)) if n % step == 0 or d.kind == "whole")
        collections += pair_rows(kept, norms, rng)
    return collections


def likeness_rows(collections: Sequence[Rows]) -> list[Rows]:
    """Every collection gets the same share of links, so that only the pair can tell."""
    rng, rows = np.random.default_rng(0), []
    for pairs in collections:
        if 0 < (links := pairs.same.sum()) < len(pairs.same):
            counted, others = min(links, 40), len(pairs.same) - links
            weights = np.where(pairs.same, counted / links, 3 * counted / others)
            odds = np.where(pairs.same, counted / links, min(8 * counted, 120) / others)
            rows.append(replace(pairs, weights=weights).sampled(odds, rng))
    return rows


def link_rows(collections: Sequence[Rows], likeness: Scorer) -> list[Rows]:
    rng, rows = np.random.default_rng(0), []
    for pairs in collections:
        size, source = len(pairs.draw.texts), pairs.draw.source
        first, second = np.triu_indices(size, 1)
        scores = likeness(source.fold, pairs.table)
        context = Context(size, first, second, scores)
        table = context.table(first, second, scores, carried_from(pairs.table))
        weight = min(1, 20 / size) * _EMPHASIS.get(source.corpus, 1)
        # Most pairs are plainly unlike, and a few of those will do.
        odds = expit(scores - 1) * min(1, 40 / size) + 0.02 + 10 / len(scores) + pairs.same
        rows.append(Rows(pairs.draw, table, pairs.same, pairs.weights * weight).sampled(odds, rng))
    return rows


def fit_classic(collections: Sequence[Rows]) -> dict[str, Network]:
    """From the PAN problems as they are, with ten false links drawn for each true one."""
    rng, rows = np.random.default_rng(0), []
    for pairs in (pairs for pairs in collections if pairs.draw.kind == "whole"):
        table = Table.of({name: pairs.table[name] for name in _CLASSIC}, len(pairs.same))
        odds = np.minimum(pairs.same + 10 * pairs.same.mean(), 1)
        rows.append(Rows(pairs.draw, table, pairs.same, odds).sampled(odds, rng))
    return _cross_fit(rows, units=8, decay=0.1, epochs=15, batch=256, members=1)


def _halves(lessons: Sequence[Lesson]) -> Iterator[tuple[Source, Norms]]:
    """Dutch and Greek authors under norms that know their genre, as the shipped ones will."""
    for language in _LANGUAGES[1:]:
        own = [lesson for lesson in lessons if lesson.fold.startswith(language)]
        authors = np.unique([x.sample.writing.author for x in own], return_inverse=True)[1]
        for half in (0, 1):
            norms = fit_norms([x for x, a in zip(own, authors, strict=True) if a % 2 != half])
            for fold in sorted({lesson.fold for lesson in own}):
                held = [i for i, x in enumerate(own) if x.fold == fold and authors[i] % 2 == half]
                texts = [own[index].sample.writing.paragraphs for index in held]
                yield Source("halves", fold, language, texts, authors[held]), norms


def trial_rows(
    sources: Sequence[Source], lessons: Sequence[Lesson], norms: Mapping[str, Norms]
) -> Iterator[Rows]:
    rng = np.random.default_rng(0)
    halves = [(replace(s, listener=sources[0].listener), own) for s, own in _halves(lessons)]
    for source, own in [*((source, norms[source.fold]) for source in sources), *halves]:
        foreign = [
            s for s in sources if s.fold == source.fold and s.corpus in CORPORA and s is not source
        ]
        for texts, known in draw_trials(source, rng):
            profiles = texts.profiles
            # A bought essay may come from quite another kind of writer.
            if foreign and rng.random() < _FOREIGN_IMPOSTOR:
                other, replaced = foreign[rng.integers(len(foreign))], rng.integers(4, 8)
                row = other.rows(
                    rng.integers(len(other.texts), size=1), int(np.take(texts.cuts, replaced))
                )
                both = Profiles.stacked([profiles, other.profiles.rows(row)])
                profiles = both.rows(np.where(np.arange(8) == replaced, 8, np.arange(8)))
            table = against_known(profiles, known.profiles, own)
            yield Rows(texts, table, texts.authors == known.authors[0], np.ones(len(table)))


def verifier_rows(trials: Sequence[Rows]) -> list[Rows]:
    return [
        replace(own, weights=own.weights * _ESSAYS.get(own.draw.source.corpus, 1)) for own in trials
    ]


def own_trials(trials: Sequence[Rows], verifier: Scorer) -> NDArray[np.void]:
    records = []
    for rows in trials:
        source, table = rows.draw.source, rows.table.rows(rows.same)
        if source.corpus in _REFERENCES:
            words = np.exp([table["length: text"], table["length: known"]])
            found = zip(*words, verifier(source.fold, table), strict=True)
            # The other English genres are not what `verify` is for, and too few to stand alone.
            if source.language != "en" or source.corpus != "pan16":
                records += [(_REFERENCES.index(source.corpus), *record) for record in found]
    return np.unique(np.array(records, dtype=TRIAL))


def _scorer(networks: Mapping[str, Network]) -> Scorer:
    return lambda fold, table: networks[fold].log_odds(table)


def assemble(
    norms: Mapping[str, Norms], collections: Sequence[Rows], trials: Sequence[Rows]
) -> dict[str, LinkingModel]:
    """The model that lacks each of FOLDS, and under "all" the full one."""
    rows = likeness_rows(collections)
    likeness = _cross_fit(rows, units=48, decay=0.6, epochs=8, batch=512, members=6)
    rows = link_rows(collections, _scorer(likeness))
    links = _cross_fit(rows, units=24, decay=0.03, epochs=12, batch=1024, members=3)
    rows = verifier_rows(trials)
    verifiers = _cross_fit(rows, units=16, decay=0.05, epochs=25, batch=256, members=3)
    classic, verifier, models = fit_classic(collections), _scorer(verifiers), {}
    for fold in (*FOLDS, _ALL):
        seen = [rows for rows in trials if rows.draw.source.fold != fold]
        models[fold] = LinkingModel(
            {code: norms[fold if fold.startswith(code) else code] for code in _LANGUAGES},
            {
                code: own_trials([r for r in seen if r.draw.source.language == code], verifier)
                for code in _LANGUAGES
            },
            likeness[fold],
            links[fold],
            verifiers[fold],
            classic[fold],
        )
    return models


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--folds", type=Path)
    args = parser.parse_args()
    sources = list(read_sources(data_folder()))
    lessons = lessons_of(sources)
    norms = fit_all_norms(lessons, [Sample.of(w) for w in read_forum(data_folder() / "forum")])
    trials = list(trial_rows(sources, lessons, norms))
    models = assemble(norms, collection_rows(sources, norms), trials)
    models.pop(_ALL).save(args.out)
    for fold, model in models.items() if args.folds else ():
        model.save(args.folds / f"{fold}.model")


if __name__ == "__main__":
    main()
