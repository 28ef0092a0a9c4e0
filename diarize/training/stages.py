"""Fit a model's scorers in order, each on what the earlier ones say about unseen folds."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from diarize.decoding.analysis import Analysis
from diarize.errors import InputError
from diarize.evaluation.problem import Problem
from diarize.evaluation.statistics import grouped_folds
from diarize.features.profile import profile_of
from diarize.features.style import StyleSpace
from diarize.features.table import Table
from diarize.scoring.encoders import Encoders
from diarize.scoring.model import SCORERS
from diarize.scoring.scorer import Scorer
from diarize.text.annotation import resolve_annotator
from diarize.text.document import prepare
from diarize.training.encodings import cached
from diarize.training.examples import ROWS, Example, Rows, joined
from diarize.training.learning import LEARNING

Spaces = Mapping[str, StyleSpace]
Progress = Callable[[Sequence[Any], str], Iterable[Any]]

N_FOLDS = 3
# The mix of documents for which probabilities are calibrated: three in five have one author.
KIND_PRIORS = {"honest": 0.3, "shifted": 0.15, "patched": 0.15, "intruded": 0.22, "mixed": 0.18}
# These scorers are small, and their rows are slow to make.
_MAX_DOCUMENTS = {"count": 2000, "confidence": 2000, "breaches": 4000}
# Up to this many documents, hardly any rows are dropped to save time.
_FEW_DOCUMENTS = 2500
# So that the scorers also learn to do without word lists and a style space.
_UNKNOWN_LANGUAGE_EVERY = 16


def quietly(items: Sequence[Any], title: str) -> Iterable[Any]:
    return items


def _weights(problems: Sequence[Problem]) -> list[float]:
    """Kinds count by their prior, and corpora in each kind as they do among the spliced."""
    sizes = Counter((problem.kind, problem.corpus) for problem in problems)
    spliced = Counter(problem.corpus for problem in problems if problem.kind != "honest")
    shares = {key: spliced[key[1]] + 1 for key in sizes}
    totals = {kind: sum(s for key, s in shares.items() if key[0] == kind) for kind, _ in sizes}
    return [
        KIND_PRIORS.get(p.kind, 1)
        * shares[p.kind, p.corpus]
        / totals[p.kind]
        / sizes[p.kind, p.corpus]
        for p in problems
    ]


def folds_of(problems: Sequence[Problem], seed: int) -> list[int]:
    groups = [problem.group or problem.name for problem in problems]
    if len(set(groups)) < 2:
        raise InputError(
            "training needs two or more groups that share no author, as `splice --folds 2` makes"
        )
    return grouped_folds(groups, min(N_FOLDS, len(set(groups))), seed=seed).tolist()


def make_examples(
    problems: Sequence[Problem],
    spaces_of: Callable[[Problem], Spaces],
    *,
    like: str,
    annotator: Any = None,
    encoders: Encoders | None = None,
    seed: int = 0,
    progress: Progress = quietly,
) -> list[Example]:
    if missing := [problem.name for problem in problems if not problem.truth]:
        raise InputError(f"training needs the truth of every document, and {missing[0]} has none")
    annotator_for = cache(lambda language: resolve_annotator(annotator, language))
    entries = list(zip(problems, folds_of(problems, seed), _weights(problems), strict=True))
    examples = []
    for index, (problem, fold, weight) in enumerate(progress(entries, "Counting features"), 1):
        try:
            document = prepare(problem.text, language=problem.language, prose_only=like == "prose")
        except InputError as error:
            raise InputError(f"{problem.name}: {error}") from error
        if len(document.prose) < 2:
            continue
        tagger = annotator_for(document.language)
        voices = cached(encoders).styles(document.prose, document.language) if encoders else None
        if index % _UNKNOWN_LANGUAGE_EVERY == 0 and not (problem.kind == "honest" or tagger):
            document = replace(document, language="und")
        profile = profile_of(document, spaces_of(problem).get(document.language), tagger, voices)
        examples.append(Example(problem, document, Analysis(profile, {}), like, fold, weight))
    return examples


def _fit(name: str, rows: list[Rows], like: str, without: Collection[str], seed: int) -> Scorer:
    if not sum(len(row.table) for row in rows):
        raise InputError(
            f"there is too little to train the {name} scorer: every fold needs documents by "
            "several authors, such as `diarize splice` makes"
        )
    table, targets, weights = joined(rows)
    kept = [i for i, feature in enumerate(table.names) if feature.split(":")[0] not in without]
    if without:
        table = Table(tuple(table.names[i] for i in kept), table.values[:, kept])
    return Scorer.fit(table, np.clip(targets, 0, 1), weights, seed=seed, **LEARNING[like][name])


def fit_scorers(
    examples: Sequence[Example],
    *,
    names: Sequence[str] = SCORERS,
    without: Collection[str] = (),
    seed: int = 0,
    progress: Progress = quietly,
) -> dict[str, Scorer]:
    """Leaves each example with scorers that never saw its fold. `without` names families."""
    rng, keep = np.random.default_rng(seed), max(_FEW_DOCUMENTS / len(examples), 1)
    scorers: dict[int | None, dict[str, Scorer]] = {None: {}}
    for example in examples:
        example.analysis.scorers = scorers.setdefault(example.fold, dict(example.analysis.scorers))
    shuffled = [examples[index] for index in rng.permutation(len(examples))]
    for name in names:
        found = []
        for example in progress(shuffled[: _MAX_DOCUMENTS.get(name)], f"Rows for {name}"):
            if rows := ROWS[name](example, rng, keep):
                found.append((example.fold, rows._replace(weights=rows.weights * example.weight)))
        for held_out in progress(list(scorers), f"Fitting {name}"):
            seen = [rows for fold, rows in found if fold != held_out]
            scorers[held_out][name] = _fit(name, seen, examples[0].like, without, seed)
    return scorers[None]
