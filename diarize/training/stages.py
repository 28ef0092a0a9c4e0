"""Fit a core's regressions and its outlier scorer in order, each on the earlier ones' outputs."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment, minimize
from scipy.special import expit, logsumexp
from sklearn.linear_model import QuantileRegressor

from diarize.errors import InputError
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.languages import LANGUAGES
from diarize.models.core import Core, Regression
from diarize.models.presets import Preset, load_model
from diarize.models.settings import Settings
from diarize.pipeline.authors import choose_count
from diarize.pipeline.interruptions import WindowAnalysis
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.training.examples import Example
from diarize.training.outliers import candidate_targets, fit_outliers
from diarize.training.progress import ProgressBar, no_progress_bar

# More documents than these add nothing to a regression, and their rows are slow to make.
_MAX_DOCUMENTS = 3000
# A passage is harder to find than a turn, so it weighs more where parts are located.
_INTRUDED_WEIGHT = 3
# Passages count this many times their share of KIND_PRIORS, so that `segment` divides the texts
# that the check flags at a rate of 1%.
_PASSAGE_PRIOR = 2
# The quantile of honest texts' odds that is followed, and the fewest texts that can show it.
_NULL_QUANTILE, _LEAST_HONEST = 0.93, 300
# The prior odds that a window of a long text holds a foreign passage.
_INTERRUPTED = 0.03


class Rows(NamedTuple):
    """Features, with a target from 0 to 1 and a weight for each row."""

    table: Table
    targets: NDArray
    weights: NDArray


def fit_regression(rows: Sequence[Rows], prior: Regression | None, ridge: float) -> Regression:
    """Logistic regression, with the z-scores' coefficients drawn by `ridge` to those of `prior`."""
    table = Table.stacked([own.table for own in rows])
    targets, weights = (np.concatenate([own[field] for own in rows]) for field in (1, 2))
    means, deviations = table.values.mean(axis=0), table.values.std(axis=0) + 1e-3
    inputs = np.column_stack([(table.values - means) / deviations, np.ones(len(table), "f4")])
    offsets = prior.values(table) if prior else 0

    def loss(change: NDArray) -> tuple[float, NDArray]:
        odds = offsets + (inputs @ change.astype("f4")).astype("f8")
        errors = weights * (expit(odds) - targets)
        value = weights @ (np.logaddexp(0, odds) - targets * odds) + ridge / 2 * change @ change
        return value, errors.astype("f4") @ inputs + ridge * change

    fitted = minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B", tol=1e-7).x
    slopes = fitted[:-1] / deviations
    found = np.append(slopes, fitted[-1] - slopes @ means)
    if prior:
        own = dict(zip(prior.features, prior.coefficients, strict=True))
        found += [*(own.get(name, 0) for name in table.names), prior.intercept]
    *coefficients, intercept = (float(f"{value:.6g}") for value in found)
    return Regression(table.names, tuple(coefficients), intercept)


def _locating(example: Example) -> float:
    return _INTRUDED_WEIGHT if example.problem.kind == "intruded" else 1


def _seam_rows(example: Example) -> Iterator[Rows]:
    if example.seams.any() and example.analysis.posts is None:
        yield Rows(example.analysis.seams_table(), example.seams, np.ones(len(example.seams)))


def _pair_rows(example: Example) -> Iterator[Rows]:
    if example.n_authors == 1:
        return
    blocks, mixture = example.analysis.blocks, example.mixture
    first, second = np.triu_indices(len(blocks), 1)
    weights = np.sqrt(blocks.shares[first] * blocks.shares[second])
    weights *= len(blocks) / weights.sum()
    if not example.labels_returning_authors:
        turns = mixture.argmax(axis=1)
        weights *= turns[second] - turns[first] <= 1
    elif not example.labels_all_authors:
        intrudes = blocks.mean(example.is_foreign) > 0.5
        hosts_between: NDArray = np.cumsum(~intrudes)[second] - np.cumsum(~intrudes)[first]
        weights *= ~(intrudes[first] & intrudes[second] & (hosts_between > 0))
    yield Rows(blocks.pair_table(), (mixture @ mixture.T)[first, second], weights)


def _has_passages(example: Example) -> bool:
    return example.n_authors > 1 and example.problem.task == "intrusions"


def _passage_rows(example: Example) -> Iterator[Rows]:
    if (has_passages := _has_passages(example)) or example.n_authors == 1:
        weights = np.array([_PASSAGE_PRIOR if has_passages else 1])
        yield Rows(example.analysis.passage_table(), np.array([has_passages]), weights)


def _divided_rows(example: Example) -> Iterator[Rows]:
    if not _has_passages(example):
        yield Rows(example.analysis.divided_table(), np.array([example.n_authors > 1]), np.ones(1))


def _foreign_rows(example: Example) -> Iterator[Rows]:
    # PAN's texts for Tasks B and C have no main author.
    if example.n_authors > 1 and (example.problem.kind or example.problem.task == "intrusions"):
        blocks = example.analysis.blocks
        weights = blocks.shares * 10 * _locating(example)
        yield Rows(example.analysis.foreign_table(), blocks.mean(example.is_foreign), weights)


def _can_divide(example: Example) -> bool:
    return example.labels_all_authors and 1 < example.n_authors <= len(example.analysis.partitions)


def _emission_rows(example: Example) -> Iterator[Rows]:
    if _can_divide(example):
        analysis, mixture = example.analysis, example.mixture
        start, shares = analysis.start(example.n_authors), analysis.blocks.shares
        others = one_hot(start) * shares * (1 - np.eye(len(start)))[:, None]
        together = np.einsum("bao,ot,bt->ba", others, mixture, mixture)
        sizes = others.sum(axis=2)
        # An author with no other block is right if nobody else has much of the block's writer.
        alone = (shares / (mixture @ mixture.T @ shares) > 0.5)[:, None]
        targets = np.where(sizes > 0, together / np.maximum(sizes, 1e-9), alone).ravel()
        yield Rows(analysis.emissions_table(start), targets, np.ones(len(targets)))


def _next_author_rows(example: Example) -> Iterator[Rows]:
    if example.labels_all_authors and example.could_have_more:
        for k in range(3, min(example.n_authors + 1, len(example.analysis.partitions)) + 1):
            table = example.analysis.next_author_table(k)
            yield Rows(table, np.array([example.n_authors >= k]), np.ones(1))


def _answers(example: Example) -> Iterator[tuple[int, dict[int, float]]]:
    """The divisions that `segment` gives without and with the number of authors."""
    probabilities = example.analysis.count_probabilities(1, MAX_AUTHORS)
    if (k := choose_count(probabilities)) > 1:
        yield k, probabilities
    if _can_divide(example):
        yield example.n_authors, {example.n_authors: 1.0}


def _confidence_rows(example: Example) -> Iterator[Rows]:
    analysis = example.analysis
    for k, probabilities in _answers(example) if example.labels_all_authors else ():
        labels, shares = analysis.labels(k), analysis.blocks.shares
        overlaps = (one_hot(labels) * shares) @ example.mixture
        matched = np.zeros_like(overlaps)
        matched[linear_sum_assignment(overlaps, maximize=True)] = 1
        right = (matched[labels] * example.mixture).sum(axis=1)
        yield Rows(analysis.confidence_table(k, probabilities), right, shares * 10)


def _breach_rows(example: Example) -> Iterator[Rows]:
    analysis = example.analysis
    for k, probabilities in _answers(example):
        if len(probabilities) > 1:
            starts = analysis.blocks.edges[1:-1][np.diff(analysis.labels(k)) != 0]
            changes = np.diff(example.authors)[starts - 1] != 0
            yield Rows(analysis.breaches_table(k, probabilities), changes, np.ones(len(starts)))


class _Stage(NamedTuple):
    rows: Callable[[Example], Iterator[Rows]]
    ridge: float = 1
    max_documents: int = _MAX_DOCUMENTS


_BEFORE_THE_SCORER = {"seams": _Stage(_seam_rows, 100), "pairs": _Stage(_pair_rows, 3)}
_AFTER_THE_SCORER = {
    "passage": _Stage(_passage_rows, 8, 10**6),
    "divided": _Stage(_divided_rows, 8, 10**6),
    "foreign": _Stage(_foreign_rows),
    "emissions": _Stage(_emission_rows, 3),
    "next author": _Stage(_next_author_rows),
    "confidence": _Stage(_confidence_rows, max_documents=1200),
    "breaches": _Stage(_breach_rows, max_documents=1000),
}


def _fit_stage(
    name: str, stage: _Stage, examples: Sequence[Example], core: Core, progress: ProgressBar
) -> None:
    rows, weights = [], []
    for example in progress(examples, f"Rows for {name}"):
        own = list(stage.rows(example))
        example.release()
        rows += [one._replace(weights=one.weights * example.weight) for one in own]
        weights += [example.weight] * bool(own)
        if len(weights) >= stage.max_documents:
            break
    prior = core.regressions.get(name)
    if rows:
        ridge = stage.ridge * float(np.mean(weights))
        core.regressions[name] = fit_regression(rows, prior, ridge)
    elif prior is None:
        raise InputError(f"there is too little to fit the regression for {name}")


def fit_interruptions(examples: Sequence[Example], core: Core, progress: ProgressBar) -> None:
    """Fit the regression of `WindowAnalysis` on windows, with and without a foreign passage."""

    def rows(example: Example) -> Iterator[Rows]:
        assert isinstance(example.analysis, WindowAnalysis)
        targets = candidate_targets(example, example.analysis.runs)
        yield Rows(example.analysis.interruption_table(), targets, np.ones(len(targets)))

    has_passage = np.array([example.n_authors > 1 for example in examples])
    weights = np.where(has_passage, _INTERRUPTED / has_passage.mean(), 1 / (~has_passage).mean())
    weighted = [replace(e, weight=weight) for e, weight in zip(examples, weights, strict=True)]
    _fit_stage("interruption", _Stage(rows, 0.1, len(examples)), weighted, core, progress)


def _fit_null_quantile(examples: Sequence[Example], core: Core) -> None:
    """A quantile regression, so that one reference serves every length and genre."""
    honest = [e.analysis for e in examples if e.n_authors == 1 and not e.seams.any()]
    if len(honest) >= _LEAST_HONEST or "null quantile" not in core.regressions:
        table = Table.stacked(
            [analysis.null_quantile_table() for analysis in honest[:_MAX_DOCUMENTS]]
        )
        odds = [logsumexp(analysis.candidate_odds) for analysis in honest[:_MAX_DOCUMENTS]]
        fit = QuantileRegressor(quantile=_NULL_QUANTILE, alpha=1e-4).fit(table.values, odds)
        slopes = tuple(fit.coef_.round(6).tolist())
        core.regressions["null quantile"] = Regression(
            table.names, slopes, round(float(fit.intercept_), 6)
        )


def starting_core(prose: Preset, languages: Collection[str] | None = None) -> Core:
    """A copy of the core of `prose` to train on from, with the backgrounds of `languages`."""
    model = load_model(prose)
    if model.core is None:
        raise InputError(
            f"the model {model.identity} is of an earlier release and has no network to build on: "
            "leave `prose` out, or train that model again"
        )
    network = model.core.network if languages is None else model.core.network.only(languages)
    return replace(model.core, network=network, regressions=dict(model.core.regressions))


def settings_like(like: str, name: str, examples: Sequence[Example]) -> Settings:
    """The settings of a model that follows "prose" or "patchwork", and learned from `examples`."""
    counts = np.bincount([e.n_authors - 1 for e in examples], [e.weight for e in examples])
    return Settings(
        name=name,
        languages=tuple(sorted({example.document.language for example in examples} - {"und"})),
        # In a patchwork every heading and quotation has its source.
        prose_only=like == "prose",
        tuning_corpus=like,
        word_lists=LANGUAGES,
        count_prior=tuple(np.maximum(counts / counts.sum(), 1e-4).round(4).tolist()[:MAX_AUTHORS]),
        verdict_words=200,
        statistic_scale=4,
        section_words=10_000,
        window_words=5_000,
    )


def fit_core(
    examples: Sequence[Example],
    core: Core,
    *,
    calibrating: Sequence[Example] | None = None,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> None:
    """Fit all but the network, and leave each example with odds by trees that never saw its fold.

    Args:
        examples: The labelled documents, whose analyses share `core`.
        core: Changed in place. What it holds already is the prior, which counts for less the more
            examples there are.
        calibrating: Those of `examples` that the regressions are fitted on, if not all.
        seed: Seeds the sampling of documents and the trees.
        progress: Wraps each long loop.

    Raises:
        InputError: A fold's complement has no document by several authors.
    """
    chosen = calibrating or examples
    shuffled = [chosen[i] for i in np.random.default_rng(seed).permutation(len(chosen))]
    for name, stage in _BEFORE_THE_SCORER.items():
        _fit_stage(name, stage, shuffled, core, progress)
    core.outliers = fit_outliers(examples, core.outliers, seed, progress)
    _fit_null_quantile(shuffled, core)
    for name, stage in _AFTER_THE_SCORER.items():
        _fit_stage(name, stage, shuffled, core, progress)
