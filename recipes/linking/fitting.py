"""Fit the linking model on writers whom its network has not seen.

The network is that of a preset, and learns nothing here. The cohort is taken from its folds. The
heads are cross-fitted by corpus, so every trial is scored as a text of a new genre would be.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from diarize.datasets.corpus import Writing
from diarize.datasets.loading import data_folder
from diarize.datasets.pan_clustering import ClusteringProblem, read_problems
from diarize.models.archive import fingerprint
from diarize.models.core import network_parts
from diarize.models.model import Model
from diarize.network.model import Network
from diarize.training.stages import Rows, fit_regression
from diarize.writers.baseline import baseline_table
from diarize.writers.cohort import Cohort
from diarize.writers.model import LinkingModel
from diarize.writers.scores import Scorer
from recipes.catalogue import latest
from recipes.linking.cohorts import cohort_parts, fit_cohorts, without_corpus
from recipes.linking.draws import Cases, Drawer, Draws
from recipes.linking.heads import fit_heads
from recipes.linking.pools import PROBLEM, Pool, corpus_pools, problem_pool, prose_of, stretch
from recipes.long_texts import read_novels
from recipes.presets import OPEN
from recipes.prose_corpora import LEFT_OUT, kept, split
from recipes.sliver import sized

PAN_2016, PAN_2017 = "pan16-clustering", "pan17-clustering"
# The texts that are verified from each pool, with each of its two cohorts.
_CASES = 120
# The collections from each pool with each cohort, by kind: those of a usual size, and large ones.
_COLLECTIONS = {"class": (12, 1), "few": (2, 0), "some": (2, 0), "most": (2, 1)}
_OF_A_PROBLEM = {"class": (2, 0), "most": (1, 0)}
# The plain classifier sees so many texts of a pool.
_BASELINE_TEXTS, _RIDGE = 30, 3.0
_NOVEL_WORDS, _LONG_NOVEL_WORDS, _STRETCHES = 1_500, 4_000, 4
# Other pools get no texts of these corpora, so that a benchmark can leave them out whole.
_NEVER_FOREIGN = (*LEFT_OUT, "novels", "university-uk-en")


def _draws(pool: Pool, network: Network, cohorts: Sequence[Cohort], seed: int) -> Draws:
    """`cohorts` are with and without the pool's corpus, or empty for a language that has none."""
    rng, cases, classes, others = np.random.default_rng(seed), [], [], []
    either = cohorts or [Cohort.empty()]
    for scores in pool.scores(network, either):
        drawer = Drawer(pool, scores, rng)
        cases += list(drawer.cases(_CASES)) if cohorts else []
        for kind, (usual, large) in (
            _OF_A_PROBLEM if pool.cut == PROBLEM else _COLLECTIONS
        ).items():
            drawn = list(drawer.collections(kind, sized(usual, 1), is_large=False))
            drawn += drawer.collections(kind, large * (pool.cut == "whole"), is_large=True)
            classes += drawn if kind == "class" else []
            others += drawn if kind != "class" else []
    texts = np.arange(min(len(pool.authors), _BASELINE_TEXTS))
    table = baseline_table(Scorer(pool.profiles.rows(texts), network, pool.language, either[0]))
    same = np.equal(*pool.authors[np.array(np.triu_indices(len(texts), 1))])
    baseline = Rows(table, same, np.ones(len(same)))
    source = pool.corpus, pool.cut, pool.language, len(set(pool.authors))
    return Draws(*source, Cases.of(cases), classes, others, baseline)


@dataclass(frozen=True, eq=False)
class Material:
    """All that a linking model is fitted on."""

    network: Network
    cohorts: Mapping[str, Cohort]
    draws: list[Draws]

    def fit(self, without: Collection[str] = ()) -> LinkingModel:
        """The corpora `without` stay out of the heads and the trials."""
        draws = [own for own in self.draws if own.corpus not in without]
        heads, trials = fit_heads(draws)
        baseline = fit_regression([own.baseline for own in draws], None, _RIDGE)
        return LinkingModel(self.network, self.cohorts, heads, baseline, trials)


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
        unseen: Sets of writings by other writers, each of one corpus.
        problems: Labelled collections, which are used only for links and groups.
    """
    sizes = repr(
        ([len(fold) for fold in folds], {k: len(v) for k, v in unseen.items()}, len(problems))
    )
    name = f"linking-{fingerprint(network_parts(network) | {'corpora': sizes.encode()})}"

    def pools() -> list[Pool]:
        found = [pool for own in unseen.values() if own for pool in corpus_pools(own, network)]
        return found + [problem_pool(problem, network) for problem in problems]

    def cohorts_for(pool: Pool) -> list[Cohort]:
        if not (whole := cohorts.get(pool.language)):
            return []
        own = [part for part in parts if part.language == pool.language]
        return [whole, without_corpus(whole, own, pool.corpus)]

    def draws() -> list[Draws]:
        found, rng = kept(f"{name}-pools", pools), np.random.default_rng(0)
        sources = [p for p in found if p.corpus not in _NEVER_FOREIGN and p.cut != PROBLEM]
        numbered = enumerate(pool.with_foreign(sources, rng) for pool in found)
        return [_draws(pool, network, cohorts_for(pool), seed) for seed, pool in numbered]

    writings = (writing for fold in folds for writing in fold)
    parts = kept(f"{name}-cohort", lambda: list(cohort_parts(writings, network)))
    cohorts = fit_cohorts(parts)
    return Material(network, cohorts, kept(f"{name}-draws", draws))


def novel_stretches(words: int = _NOVEL_WORDS) -> list[Writing]:
    """From all along each English novel. The topic of a stretch tells its novel."""

    def stretches() -> list[Writing]:
        novels = [(novel, prose_of(novel)) for novel in read_novels(data_folder() / "novels")]
        return [
            Writing("novels", novel.author, "en", (" ".join(own),), str(number))
            for place in (np.arange(_STRETCHES) + 0.5) / _STRETCHES
            for number, (novel, prose) in enumerate(novels)
            for own in [stretch(prose, words, place)]
        ]

    return kept(f"linking-novels-{words}", stretches)


def _novels() -> dict[str, list[Writing]]:
    return {"novels": novel_stretches(), "long novels": novel_stretches(_LONG_NOVEL_WORDS)}


def prose_material(model: Path) -> Material:
    """For the file of the preset "prose"."""
    core = Model.load(model).core
    assert core is not None
    problems = [own for name in (PAN_2016, PAN_2017) for own in read_problems(data_folder() / name)]
    unseen = split().measured | _novels()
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
    model = gather(base.core.network, OPEN.folds, unseen | _novels()).fit()
    replace(model, terms=base.terms).save(path, [sibling] if sibling.exists() else [])
