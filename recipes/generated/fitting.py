"""Fit the scorer of text by language models, each stage on what the last says of unseen folds."""

from collections.abc import Sequence

import numpy as np

from diarize.features.scorer_tables.generated import candidate_sets, sentence_table, set_table
from diarize.features.table import Table
from diarize.models.generated import GeneratedTextModel, best_set
from diarize.models.scorer import Scorer
from recipes.generated.corpus import LabelledText
from recipes.generated.documents import KINDS, Scored, draw_documents
from recipes.generated.ngrams import balanced_sample, fit_ngrams, head_examples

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
        if kind != "hybrid" and (sets := candidate_sets(odds)):
            tables.append(set_table(odds, sets))
            for own in sets:
                inside, outside = (
                    np.average(is_model, weights=odds.tokens * s) for s in (own, ~own)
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
        rounds=300,
        seed=seed,
        learning_rate=0.05,
        num_leaves=8,
        feature_fraction=0.5,
        extra_trees=True,
        lambda_l2=2,
        monotone_constraints=directions,
    )


def fit_sentence_scorer(documents: Documents, sets: Scorer, seed: int) -> Scorer:
    rng, tables, targets, weights = np.random.default_rng(seed), [], [], []
    for kind, (odds, is_model) in documents:
        rows = rng.permutation(len(is_model))
        if kind != "hybrid":
            rows = rows[:_SENTENCES_OF_A_DOCUMENT]
        tables.append(sentence_table(odds, best_set(odds, sets).probabilities).rows(rows))
        targets.append(is_model[rows])
        weights.append(np.full(len(rows), _weight(kind) / len(rows)))
    table = Table.stacked(tables)
    return Scorer.fit(
        table,
        np.concatenate(targets),
        np.concatenate(weights),
        seed=seed,
        learning_rate=0.1,
        lambda_l2=2,
        feature_fraction=0.6,
        monotone_constraints=[int(name.startswith("odds: own")) for name in table.names],
    )


def fit_generated(
    folds: Sequence[Sequence[LabelledText]], size: float = 1, seed: int = 0
) -> dict[int | None, GeneratedTextModel]:
    """Under each fold's number a model whose n-grams have not seen it, under None one from all.

    `size` scales the number of spliced documents.
    """
    rng = np.random.default_rng(seed)
    samples = [balanced_sample(fold, rng) for fold in folds]
    rows = [head_examples(sample) for sample in samples]
    ngrams = {
        held_out: fit_ngrams([own for number, own in enumerate(rows) if number != held_out])
        for held_out in (*range(len(folds)), None)
    }
    documents = [
        document
        for number, sample in enumerate(samples)
        for document in draw_documents(sample, ngrams[number], size / len(folds), rng)
    ]
    sets = fit_set_scorer(documents, seed)
    sentences = fit_sentence_scorer(documents, sets, seed)
    return {fold: GeneratedTextModel(own, sets, sentences) for fold, own in ngrams.items()}
