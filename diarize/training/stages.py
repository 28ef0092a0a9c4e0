"""Fit a model's scorers in order, each on the out-of-fold outputs of the earlier ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np

from diarize.datasets.folds import grouped_folds
from diarize.datasets.problem import Problem
from diarize.errors import InputError
from diarize.legacy.analysis import Analysis
from diarize.legacy.sentences import sentence_features
from diarize.legacy.settings import LegacySettings
from diarize.models.comparison import ComparisonModel
from diarize.models.encoders import Encoders
from diarize.models.scorer import Scorer
from diarize.text.annotation import resolve_annotator
from diarize.text.document import Document, prepare
from diarize.training.embedding_cache import with_disk_cache
from diarize.training.examples import Example, require_truth
from diarize.training.hyperparameters import PRETRAINED_WEIGHTS
from diarize.training.progress import ProgressBar, no_progress_bar
from diarize.training.rows import ROW_SOURCES, TrainingRows, joined

Comparisons = Mapping[str | None, ComparisonModel]

N_FOLDS = 3
# The mix of documents for which probabilities are calibrated: seven in ten have one author.
KIND_PRIORS = {"honest": 0.59, "shifted": 0.09, "patched": 0.02, "intruded": 0.05, "mixed": 0.25}
# More documents than these add little to a scorer, and their rows are slow to make.
_MAX_DOCUMENTS = {
    "gaps": 6000,
    "pairs": 5000,
    "outliers": 6000,
    "count": 5000,
    "confidence": 9000,
    "breaches": 8000,
}
# With fewer documents than this, a larger share of each one's rows is kept.
_FEW_DOCUMENTS = 2500
# One document in this many is read as of unknown language, so that the scorers handle those too.
_UNKNOWN_LANGUAGE_EVERY = 32


def _weights(problems: Sequence[Problem]) -> list[float]:
    """Weight each corpus by its texts with several authors, and each kind in it by KIND_PRIORS."""
    sizes = Counter((problem.kind, problem.corpus) for problem in problems)
    spliced = Counter(
        problem.corpus for problem in problems if problem.kind in ("intruded", "mixed")
    )
    return [
        KIND_PRIORS.get(p.kind, 1) * (spliced[p.corpus] + 1) / sizes[p.kind, p.corpus]
        for p in problems
    ]


def folds_of(problems: Sequence[Problem], seed: int) -> list[int]:
    """Assign each problem a fold, keeping groups together. Raise `InputError` for one group."""
    groups = [problem.group or problem.name for problem in problems]
    if len(set(groups)) < 2:
        raise InputError(
            "training needs two or more groups that share no author, as `splice --folds 2` makes"
        )
    return grouped_folds(groups, min(N_FOLDS, len(set(groups))), seed=seed).tolist()


def make_examples(
    problems: Sequence[Problem],
    *,
    settings: LegacySettings,
    comparisons: Comparisons | None = None,
    annotator: Any = None,
    encoders: Encoders | None = None,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> list[Example]:
    """Prepare labelled documents for training. Those of under two sentences are left out.

    Args:
        problems: The documents with their truth.
        settings: Those of the model to train.
        comparisons: By group, a comparison that has not seen it, and under None one for the rest.
        annotator: "stanza" or a folder of its models, for features of syntax.
        encoders: Adapters whose embeddings become features.
        seed: Seeds the folds.
        progress: Wraps the loop over the documents.

    Raises:
        InputError: A document has no truth or cannot be read, or there is only one group.
    """
    require_truth(problems)
    annotator_for = cache(lambda language: resolve_annotator(annotator, language))

    def analyse(problem: Problem, document: Document, language: str) -> Analysis:
        embeddings = with_disk_cache(encoders).embed(document.prose, language) if encoders else None
        comparison = comparisons and comparisons.get(problem.group, comparisons[None])
        comparer = comparison.for_language(document.language) if comparison else None
        return Analysis(
            sentence_features(document, None, annotator_for(language), embeddings, comparer), {}
        )

    entries = list(zip(problems, folds_of(problems, seed), _weights(problems), strict=True))
    examples = []
    for index, (problem, fold, weight) in enumerate(progress(entries, "Reading"), 1):
        try:
            document = prepare(
                problem.text, language=problem.language, prose_only=settings.prose_only
            )
        except InputError as error:
            raise InputError(f"{problem.name}: {error}") from error
        if len(document.prose) < 2:
            continue
        language = document.language
        if index % _UNKNOWN_LANGUAGE_EVERY == 0 and annotator is None:
            document = replace(document, language="und")
        lazily = partial(analyse, problem, document, language)
        examples.append(Example(problem, document, lazily, settings, fold, weight))
    return examples


def _fit(
    name: str, rows: list[TrainingRows], hyperparameters: Mapping[str, Any], seed: int
) -> Scorer:
    if not sum(len(row.table) for row in rows):
        raise InputError(
            f"there is too little to train the {name} scorer: every fold needs documents by "
            "several authors, such as `diarize splice` makes"
        )
    table, targets, weights = joined(rows)
    return Scorer.fit(table, np.clip(targets, 0, 1), weights, seed=seed, **hyperparameters)


def fit_scorers(
    examples: Sequence[Example],
    hyperparameters: Mapping[str, Mapping[str, Any]],
    *,
    pretrained: Mapping[str, Scorer] | None = None,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> dict[str, Scorer]:
    """Fit scorers on all examples, and leave each example with ones that never saw its fold.

    Args:
        examples: The labelled documents.
        hyperparameters: LightGBM's, for each scorer to fit, in order.
        pretrained: Another model's scorers. Those in PRETRAINED_WEIGHTS are averaged in.
        seed: Seeds the sampling of rows and the trees.
        progress: Wraps each long loop.
    """
    rng, keep = np.random.default_rng(seed), max(_FEW_DOCUMENTS / len(examples), 1)
    scorers: dict[int | None, dict[str, Scorer]] = {None: {}}
    for example in examples:
        example.score_with(scorers.setdefault(example.fold, example.scorers))
    shuffled = [examples[index] for index in rng.permutation(len(examples))]
    for name in hyperparameters:
        source, found, rng = ROW_SOURCES[name], [], np.random.default_rng([seed, len(name)])
        chosen = list(islice(filter(source.applies_to, shuffled), _MAX_DOCUMENTS.get(name)))
        for example in progress(chosen, f"Rows for {name}"):
            rows = source.rows(example, rng, keep)
            weight = example.weight * source.kind_weights.get(example.problem.kind, 1)
            found.append((example.fold, rows._replace(weights=rows.weights * weight)))
            example.release()
        for held_out in progress(list(scorers), f"Fitting {name}"):
            seen = [rows for fold, rows in found if fold != held_out]
            scorer = _fit(name, seen, hyperparameters[name], seed)
            if pretrained and (weight := PRETRAINED_WEIGHTS.get(name)):
                scorer = replace(scorer, pretrained=pretrained[name], pretrained_weight=weight)
            scorers[held_out][name] = scorer
    return scorers[None]
