"""Fit the linking model's neural stage: `python -m diarize.training.linking_neural MODEL FOLDS`.

MODEL and FOLDS are what `diarize.training.linking` wrote. Each model gets its stage as a file
beside it, fitted on authors that are new to the adapters and to the models that score them.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from diarize.evaluation.datasets import data_folder
from diarize.features.table import Table
from diarize.linking.blend import Blend, blend_name, revised, terms
from diarize.linking.model import LinkingModel, load_model, save_neural, shipped_encoders
from diarize.linking.profiles import Prose
from diarize.linking.voices import Listener
from diarize.scoring.encoders import NEURAL, Encoders
from diarize.training.encodings import cached
from diarize.training.linking import (
    Rows,
    Scorer,
    collection_rows,
    likeness_rows,
    link_rows,
    own_trials,
    trial_rows,
    verifier_rows,
)
from diarize.training.linking_norms import lessons_of
from diarize.training.linking_sources import CORPORA, FOLDS, Source, read_sources
from diarize.training.pieces import heard_authors, writing_piece
from diarize.training.prose_corpora import author_writings

# The rows repeat a few hundred texts, so they count for only so many against the penalty.
_INDEPENDENT_ROWS = 3_000
# Sentences of this many words are not written twice by chance.
_TELLING_WORDS = 8
_FEWEST_TEXTS = 4
# A dozen weights need fewer collections than the networks do.
_STEP = 3

Models = Mapping[str, LinkingModel]


@cache
def _heard_sentences() -> set[str]:
    writings = author_writings()
    heard = heard_authors(writings)
    own = (w for w in writings if (w.corpus, w.author) in heard and w.corpus not in CORPORA)
    return {s for w in own for s in writing_piece(w).sentences if len(s.split()) >= _TELLING_WORDS}


def unheard(texts: Sequence[Prose], authors: Sequence[int] | NDArray) -> NDArray[np.bool_]:
    """The PAN problems name nobody, so an author that the adapters heard is told by a sentence."""
    heard = [not _heard_sentences().isdisjoint(prose) for prose in texts]
    return ~np.isin(authors, np.compress(heard, authors))


def unheard_sources() -> Iterator[Source]:
    for source in read_sources(data_folder(), without=heard_authors(author_writings())):
        kept = unheard(source.texts, source.authors)
        if kept.sum() >= _FEWEST_TEXTS:
            texts = list(compress(source.texts, kept))
            yield replace(source, texts=texts, authors=source.authors[kept])


def _listener(encoders: Encoders, sources: Sequence[Source]) -> Listener:
    plain, voices = Listener(encoders, {}), {}
    for language in sorted({source.language for source in sources}):
        texts = {text: None for s in sources if s.language == language for text in s.texts}
        voices[language] = np.mean([plain.voice(text, language) for text in texts], axis=0)
    return Listener(encoders, voices)


def _odds(models: Models, network: str, blend: Blend | None, fold: str, table: Table) -> NDArray:
    return revised(blend, network, getattr(models[fold], network).log_odds(table), table)


def _weights(rows: Sequence[Rows], odds: Scorer) -> dict[str, float]:
    found = [terms(odds(part.draw.source.fold, part.table), part.table) for part in rows]
    values = np.vstack([np.column_stack(list(own.values())) for own in found])
    same, weights = (np.concatenate([getattr(r, key) for r in rows]) for key in ("same", "weights"))
    scale = np.sqrt((values**2).mean(axis=0)) + 1e-6
    fit = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    fit.fit(values / scale, same, sample_weight=weights / weights.sum() * _INDEPENDENT_ROWS)
    return dict(zip(found[0], (fit.coef_[0] / scale).round(5).tolist(), strict=True))


def fit_blend(collections: Sequence[Rows], trials: Sequence[Rows], models: Models) -> Blend:
    blend = {
        "likeness": _weights(likeness_rows(collections), partial(_odds, models, "likeness", None)),
        "verifier": _weights(verifier_rows(trials), partial(_odds, models, "verifier", None)),
    }
    links = link_rows(collections, partial(_odds, models, "likeness", blend))
    return blend | {"links": _weights(links, partial(_odds, models, "links", None))}


def fit_stages(
    collections: Sequence[Rows], trials: Sequence[Rows], models: Models, listener: Listener
) -> Iterator[tuple[str | None, dict[str, Blend], dict[str, NDArray]]]:
    """Without each fold, and under None with all: the blends, and the references for verify."""

    def chosen(rows: Sequence[Rows], role: str, without: str | None) -> list[Rows]:
        sources = ((part, part.draw.source) for part in rows)
        return [r for r, s in sources if blend_name(s.language) == role and s.fold != without]

    roles = {fold: blend_name(fold[:2]) for fold in FOLDS}
    lacking = {
        fold: fit_blend(chosen(collections, role, fold), chosen(trials, role, fold), models)
        for fold, role in roles.items()
    }
    full = {
        role: fit_blend(chosen(collections, role, None), chosen(trials, role, None), models)
        for role in sorted(set(roles.values()))
    }

    def unseen_odds(fold: str, table: Table) -> NDArray:
        return _odds(models, "verifier", lacking[fold], fold, table)

    for fold in (*FOLDS, None):
        seen = [rows for rows in trials if rows.draw.source.fold != fold]
        references = {
            code: own_trials([r for r in seen if r.draw.source.language == code], unseen_odds)
            for code in listener.centres
        }
        yield fold, full | ({roles[fold]: lacking[fold]} if fold else {}), references


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folds", type=Path)
    args = parser.parse_args()
    paths = {None: args.model} | {fold: args.folds / f"{fold}.model" for fold in FOLDS}
    models = {fold: load_model(paths[fold]) for fold in FOLDS}
    norms = {fold: model.norms[fold[:2]] for fold, model in models.items()}
    sources = list(unheard_sources())
    listener = _listener(cached(shipped_encoders(NEURAL)), sources)
    sources = [replace(source, listener=listener) for source in sources]
    lessons = lessons_of([source for source in sources if source.language != "en"])
    trials = list(trial_rows(sources, lessons, norms))
    collections = collection_rows(sources, norms, _STEP)
    for fold, blends, references in fit_stages(collections, trials, models, listener):
        save_neural(paths[fold], listener, blends, references)


if __name__ == "__main__":
    main()
