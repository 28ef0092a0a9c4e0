"""Calibrate the linking model on writers whom its network has not seen.

The network is that of a preset, and learns nothing here. The cohort is taken from its folds.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from diarize.datasets.corpus import Writing
from diarize.datasets.loading import data_folder
from diarize.datasets.pan_clustering import ClusteringProblem, read_problems
from diarize.features.table import Table
from diarize.models.archive import fingerprint
from diarize.models.core import Regression, network_parts
from diarize.models.model import Model
from diarize.network.model import Network
from diarize.training.stages import Rows, fit_regression
from diarize.writers.baseline import baseline_table
from diarize.writers.known import MAX_LOG_RATIO
from diarize.writers.link_graph import LinkGraph
from diarize.writers.links import link_graph
from diarize.writers.model import LinkingModel
from diarize.writers.normalisation import OF_THE_KIND_IN_COLLECTIONS, limited
from diarize.writers.scores import Scorer
from diarize.writers.significance import trial_sizes
from diarize.writers.trials import Trials
from recipes.catalogue import latest
from recipes.linking.cohorts import CohortPart, cohort_parts, fit_cohorts
from recipes.linking.draws import Case, Drawer, DrawnCollection
from recipes.linking.pools import PROBLEM, Pool, corpus_pools, problem_pool, prose_of, stretch
from recipes.long_texts import read_novels
from recipes.presets import OPEN
from recipes.prose_corpora import kept, split
from recipes.sliver import sized

PAN_2016, PAN_2017 = "pan16-clustering", "pan17-clustering"
# The draws from each pool: texts to verify, and collections of each kind.
_CASES = 100
_COLLECTIONS = {"class": 30, "few": 4, "some": 3, "most": 4}
# So many of a pool's classes join the other collections in fitting. All of them are trials.
_CLASSES_FITTED = 5
_RIDGE = 3.0
# Added to the log odds of each class's best link, for corpora whose strangers are more alike.
_MARGIN = 0.5
# The plain classifier sees so many texts of a pool.
_BASELINE_TEXTS = 30
_NOVEL_WORDS, _STRETCHES = 1_500, 4


class Draws(NamedTuple):
    """What was drawn from one pool."""

    corpus: str
    language: str
    cases: list[Case]
    classes: list[DrawnCollection]
    others: list[DrawnCollection]
    baseline: Rows


def _draws(pool: Pool, model: LinkingModel, seed: int) -> Draws:
    drawer = Drawer(pool, model.sides(pool.profiles, pool.language), np.random.default_rng(seed))
    counts = {kind: sized(count, 2) for kind, count in _COLLECTIONS.items()}
    if pool.cut == PROBLEM:
        counts = {"class": 4, "most": 1}
    classes = list(drawer.collections("class", counts.pop("class")))
    others = [own for kind, count in counts.items() for own in drawer.collections(kind, count)]
    texts = np.arange(min(len(pool.authors), _BASELINE_TEXTS))
    table = baseline_table(Scorer(pool.profiles.rows(texts), model.network, pool.language))
    same = np.equal(*pool.authors[np.array(np.triu_indices(len(texts), 1))])
    baseline = Rows(table, same, np.ones(len(same)))
    cases = list(drawer.cases(_CASES)) if pool.language in model.languages else []
    return Draws(pool.corpus, pool.language, cases, classes, others, baseline)


def _balanced(tables: Sequence[Table], same: np.ndarray, weight: float) -> list[Rows]:
    """Both answers get the same weight, so that the fitted log odds are likelihood ratios."""
    if not 0 < same.sum() < len(same):
        return []
    weights = min(same.sum(), weight) / np.where(same, same.sum(), (~same).sum())
    return [Rows(Table.stacked(tables), same, weights)]


def _ratio_rows(draws: Draws, rng: np.random.Generator) -> list[Rows]:
    rows = []
    for setting in ("alone", "among"):
        if cases := [case for case in draws.cases if case.setting == setting]:
            same = np.concatenate([case.same.ravel() for case in cases])
            rows += _balanced([case.table for case in cases], same, _CASES)
    for own in draws.others:
        chosen = own.same | (rng.random(len(own.same)) < 100 / len(own.same))
        rows += _balanced([own.table.rows(chosen)], own.same[chosen], 3)
    return rows


def _graph(own: DrawnCollection, ratio: Regression) -> LinkGraph:
    ratios = limited(ratio.values(own.table), own.are_unfamiliar, OF_THE_KIND_IN_COLLECTIONS)
    return link_graph(own.words, own.shared_subject, *np.triu_indices(len(own.words), 1), ratios)


def _link_rows(own: DrawnCollection, graph: LinkGraph, rng: np.random.Generator) -> Rows:
    # Importance sampling: most pairs are clearly unlike, and a few of those stand for the rest.
    chance = np.minimum(expit(graph.ratios + graph.prior + 1) + 30 / len(own.same) + own.same, 1)
    chosen = np.flatnonzero(rng.random(len(chance)) < chance)
    return Rows(graph.table(chosen), own.same[chosen], min(1, 30 / len(own.words)) / chance[chosen])


def _trials(records: Iterable[tuple[float, Sequence[float]]], rng: np.random.Generator) -> Trials:
    """In random order, so that no corpus is favoured among trials of equal sizes."""
    scores, sizes = zip(*records, strict=True)
    order = rng.permutation(len(scores))
    return Trials(np.array(scores, np.float32)[order], np.log(sizes).astype(np.float16)[order])


def _lineup_trials(cases: Sequence[Case], ratio: Regression) -> dict[str, list]:
    """A writer's own ratio, and the best of a case's two strangers.

    The better of two is a margin for genres in which strangers are more alike than usual.
    Unfamiliar texts are no trials for strangers, since they are never called alike.
    """
    values = ratio.values(Table.stacked([case.table for case in cases]))
    values = limited(values, np.concatenate([case.are_unfamiliar for case in cases]))
    ends = np.cumsum([case.same.size for case in cases])[:-1]
    parts, records = np.split(values.clip(-MAX_LOG_RATIO, MAX_LOG_RATIO), ends), defaultdict(list)
    for case, part in zip(cases, parts, strict=True):
        ratios, unfamiliar = (own.reshape(case.same.shape) for own in (part, case.are_unfamiliar))
        if case.same[0].any():
            records[f"{case.setting}, own"].append((ratios[0][case.same[0]][0], case.sizes[0]))
        strangers = np.where(
            case.same.any(axis=1, keepdims=True) | unfamiliar, -np.inf, ratios
        ).max(1)
        if np.isfinite(strangers[best := strangers.argmax()]):
            records[f"{case.setting}, strangers"].append((strangers[best], case.sizes[best]))
    return records


@dataclass(frozen=True, eq=False)
class Material:
    """All that a linking model is fitted on. A fit takes seconds."""

    network: Network
    cohort: list[CohortPart]
    draws: list[Draws]

    def fit(self, without: Collection[str] = ()) -> LinkingModel:
        """The corpora `without` stay out of the cohort, the regressions and the trials."""
        rng, draws = np.random.default_rng(0), [d for d in self.draws if d.corpus not in without]
        ratio = fit_regression([own for d in draws for own in _ratio_rows(d, rng)], None, _RIDGE)
        graphs = {own: _graph(own, ratio) for d in draws for own in (*d.classes, *d.others)}
        fitted = [own for d in draws for own in (*d.classes[:_CLASSES_FITTED], *d.others)]
        links = fit_regression([_link_rows(own, graphs[own], rng) for own in fitted], None, _RIDGE)
        baseline = fit_regression([d.baseline for d in draws], None, _RIDGE)
        records = _lineup_trials([case for d in draws for case in d.cases], ratio)
        records["collections, strangers"] = [
            (links.values(graphs[own].table(slice(None))).max() + _MARGIN, trial_sizes(graphs[own]))
            for d in draws
            for own in d.classes
        ]
        return LinkingModel(
            self.network,
            fit_cohorts(self.cohort, without),
            {"ratio": ratio, "links": links, "baseline": baseline},
            {name: _trials(own, rng) for name, own in records.items()},
        )


def gather(
    network: Network,
    folds: Sequence[Sequence[Writing]],
    unseen: Mapping[str, Sequence[Writing]],
    problems: Sequence[ClusteringProblem] = (),
) -> Material:
    """Encode, score and draw. The slow steps are kept in the data folder.

    Args:
        network: That of the preset.
        folds: What it learned from, and the cohort is taken from.
        unseen: By corpus, writings by other writers.
        problems: Labelled collections, which calibrate only links and groups.
    """
    sizes = repr(
        ([len(fold) for fold in folds], {k: len(v) for k, v in unseen.items()}, len(problems))
    )
    name = f"linking-{fingerprint(network_parts(network) | {'corpora': sizes.encode()})}"

    def pools() -> list[Pool]:
        found = [pool for own in unseen.values() if own for pool in corpus_pools(own, network)]
        return found + [problem_pool(problem, network) for problem in problems]

    def draws() -> list[Draws]:
        model = LinkingModel(network, fit_cohorts(cohort), {}, {})
        return [_draws(pool, model, n) for n, pool in enumerate(kept(f"{name}-pools", pools))]

    writings = (writing for fold in folds for writing in fold)
    cohort = kept(f"{name}-cohort", lambda: list(cohort_parts(writings, network)))
    return Material(network, cohort, kept(f"{name}-draws", draws))


def novel_stretches() -> list[Writing]:
    """From all along each English novel. The topic of a stretch tells its novel."""

    def stretches() -> list[Writing]:
        novels = [(novel, prose_of(novel)) for novel in read_novels(data_folder() / "novels")]
        return [
            Writing("novels", novel.author, "en", (" ".join(own),), str(number))
            for place in (np.arange(_STRETCHES) + 0.5) / _STRETCHES
            for number, (novel, prose) in enumerate(novels)
            for own in [stretch(prose, _NOVEL_WORDS, place)]
        ]

    return kept("linking-novels", stretches)


def prose_material(model: Path) -> Material:
    """For the file of the preset "prose"."""
    core = Model.load(model).core
    assert core is not None
    problems = [own for name in (PAN_2016, PAN_2017) for own in read_problems(data_folder() / name)]
    unseen = split().measured | {"novels": novel_stretches()}
    return gather(core.network, split().folds, unseen, problems)


def build(path: Path) -> None:
    """Write the shipped model, which shares the network with the files beside it."""
    network = path.with_name("prose-network.model")
    model = prose_material(latest("prose", path.parent)).fit()
    model.save(path, [network] if network.exists() else [])


def build_open(path: Path) -> None:
    """As `build`, on the network of "open" and from the corpora that allow commercial use."""
    base, sibling = Model.load(latest("open", path.parent)), path.with_name("open.model")
    assert base.core is not None
    unseen = {name: OPEN.usable(own) for name, own in split().measured.items()}
    model = gather(base.core.network, OPEN.folds, unseen | {"novels": novel_stretches()}).fit()
    replace(model, terms=base.terms).save(path, [sibling] if sibling.exists() else [])
