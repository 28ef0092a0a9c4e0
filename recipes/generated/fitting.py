"""Fit the scorer of text by language models, each stage on what the last says of unseen folds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.corpus import Writing
from diarize.features.generated import candidate_sets, sentence_table, set_table
from diarize.features.table import Table
from diarize.models.generated import BestSet, GeneratedTextModel, Thresholds, best_set
from diarize.models.scorer import Scorer
from recipes.generated.corpus import LabelledText
from recipes.generated.documents import KINDS, Scored, draw_documents
from recipes.generated.folds import labelled_folds, model_texts
from recipes.generated.ngrams import fit_ngrams
from recipes.prose_corpora import COMMERCIAL
from recipes.sliver import sized

_N_FOLDS = 3
# A scorer that has met no student's essay needs log odds higher by this.
_MARGIN_WITHOUT_STUDENTS = 1.5
# The shares of honest documents in which a set may be found, and called a language model's.
_HONEST_FOUND, _HONEST_NAMED = 0.006, 0.003
# A set is not found, nor named, below these log odds, however few honest documents reach them.
_LEAST_FOUND, _LEAST_NAMED = -0.5, 0.0
_SENTENCES_OF_A_DOCUMENT = 12
# The sign of the effect that a feature of a set may have, by the start of its name.
_DIRECTIONS = {"odds: inside": 1, "odds: outside": -1, "contrast": 1, "layout: changes": 1}

Documents = Sequence[tuple[str, Scored]]


def _weight(kind: str) -> float:
    count, share = KINDS[kind]
    return share / count


def fit_set_scorer(documents: Documents, seed: int) -> Scorer:
    """A set is a model's if most of it is, and if a person wrote most of the rest."""
    tables, targets, weights = [], [], []
    for kind, (odds, is_model) in documents:
        if kind != "turn" and (sets := candidate_sets(odds)):
            tables.append(set_table(odds, sets))
            for own in sets:
                inside, outside = (
                    odds.tokens[s] @ is_model[s] / (odds.tokens @ s) for s in (own, ~own)
                )
                targets.append(np.clip(2.5 * inside - 1, 0, 1) * (outside < 0.7))
            weights += [_weight(kind) / len(sets)] * len(sets)
    table = Table.stacked(tables)
    directions = [
        next((sign for start, sign in _DIRECTIONS.items() if name.startswith(start)), 0)
        for name in table.names
    ]
    return Scorer.fit(
        table,
        np.array(targets),
        np.array(weights),
        rounds=200,
        seed=seed,
        learning_rate=0.08,
        num_leaves=8,
        feature_fraction=0.5,
        extra_trees=True,
        lambda_l2=2,
        monotone_constraints=directions,
    )


def fit_sentence_scorer(documents: Documents, best: Sequence[BestSet], seed: int) -> Scorer:
    rng, tables, targets, weights = np.random.default_rng(seed), [], [], []
    for (kind, (odds, is_model)), own in zip(documents, best, strict=True):
        rows = rng.permutation(len(is_model))[:_SENTENCES_OF_A_DOCUMENT]
        tables.append(sentence_table(odds, own.probabilities).rows(rows))
        targets.append(is_model[rows])
        weights.append(np.full(len(rows), _weight(kind) / len(rows)))
    table = Table.stacked(tables)
    return Scorer.fit(
        table,
        np.concatenate(targets),
        np.concatenate(weights),
        rounds=100,
        seed=seed,
        learning_rate=0.12,
        lambda_l2=2,
        feature_fraction=0.6,
        monotone_constraints=[int(name != "odds: text") for name in table.names],
    )


def _thresholds(honest: NDArray[np.float64], margin: float) -> Thresholds:
    """`honest` has the log odds of each honest document's best set."""
    found, named = np.quantile(honest, [1 - _HONEST_FOUND, 1 - _HONEST_NAMED], method="higher")
    return Thresholds(
        found_odds=round(max(float(found), _LEAST_FOUND) + margin, 2),
        naming_odds=round(max(float(named), _LEAST_NAMED) + margin, 2),
        least_share=0.75,
        least_level=0.5,
        run_odds=-1.0,
    )


def fit_generated(
    folds: Sequence[Sequence[Writing]],
    texts: Sequence[LabelledText] | None = None,
    *,
    commercial: bool = False,
    seed: int = 0,
) -> GeneratedTextModel:
    """Fit the scorer.

    Args:
        folds: People's writings: `split().folds`, or a part of each.
        texts: Language models' texts. None takes `model_texts().training`.
        commercial: Whether to keep only the writings and texts whose terms allow commercial use.
        seed: Of all that is drawn.
    """
    rng, texts = np.random.default_rng(seed), model_texts().training if texts is None else texts
    if commercial:
        folds = [[writing for writing in fold if writing.corpus in COMMERCIAL] for fold in folds]
        texts = [text for text in texts if text.allows_commercial_use]
    merged = [[w for fold in folds[first::_N_FOLDS] for w in fold] for first in range(_N_FOLDS)]
    labelled = labelled_folds(merged, texts, rng)
    ngrams, unseen_odds = fit_ngrams(labelled)
    documents = [
        document
        for fold, odds in zip(labelled, unseen_odds, strict=True)
        for document in draw_documents(fold, odds, sized(1, 0.05) / _N_FOLDS, rng)
    ]
    sets = fit_set_scorer(documents, seed)
    best = [best_set(odds, sets) for _, (odds, _) in documents]
    is_honest = [kind == "honest" for kind, _ in documents]
    margin = _MARGIN_WITHOUT_STUDENTS if commercial else 0
    thresholds = _thresholds(np.array([own.log_odds for own in best])[is_honest], margin)
    return GeneratedTextModel(ngrams, sets, fit_sentence_scorer(documents, best, seed), thresholds)
