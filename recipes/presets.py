"""The recipes of the presets, and of the network that they share."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from diarize.cli.terminal import progress
from diarize.datasets.corpus import Writing
from diarize.datasets.loading import NAMES, data_folder, load
from diarize.datasets.problem import Problem
from diarize.datasets.splicing import untouched
from diarize.datasets.threads import forum_parts
from diarize.models.archive import write_archive
from diarize.models.calibration import Calibration
from diarize.models.core import Core, Search, network_parts
from diarize.models.model import Model
from diarize.models.presets import Preset
from diarize.training.examples import make_examples
from diarize.training.fitting import fit_model, with_reference
from diarize.training.forum_model import fit_forum_model
from diarize.training.stages import fit_core, settings_like
from recipes.catalogue import RECIPES, latest
from recipes.generated.fitting import fit_generated
from recipes.long_texts import UNSEEN_NOVELISTS, read_novels
from recipes.network.fitting import Effort, fit_networks
from recipes.network.samples import balanced
from recipes.network.seams import fit_seam_head
from recipes.prose_corpora import STUDENTS, corpus_shares, kept, split, training_prose
from recipes.prose_problems import collections, drawn, fold_problems, novel_problems
from recipes.sliver import sized

_EFFORT = Effort(steps=8000, draws=70_000)
_SEARCH = Search(least_seam=0.025, min_blocks=10, max_blocks=96, runs=40, compared_words=6000)
# Of the first fold, on which the regressions are fitted too, and of each other one.
_SPLICES, _COLLECTIONS, _BOOKS = (7000, 2200), (350, 70), 120
# The most texts in the reference from a corpus of students, and from another.
_REFERENCE_TEXTS = (450, 150)
_FIRST_FOLD = "fold-0"
# In these languages, writers left out show that the stated rate holds.
_WITH_VERDICTS = ("de", "el", "en", "es", "fr", "nl", "pt", "uk")


def _problems(folds: Sequence[Sequence[Writing]]) -> list[Problem]:
    texts = {w: training_prose()[w] for fold in folds for w in fold if w in training_prose()}
    shares, chosen = corpus_shares(texts), list(enumerate(balanced(folds, texts)))
    problems = [
        problem
        for number, fold in chosen
        for problem in fold_problems(number, fold, shares, sized(_SPLICES[number > 0], 20))
    ]
    for number, fold in chosen:
        problems += collections(f"fold-{number}", fold, shares, _COLLECTIONS[number > 0])
    novels = [n for n in read_novels(data_folder() / "novels") if n.author not in UNSEEN_NOVELISTS]
    return problems + novel_problems(_FIRST_FOLD, novels, sized(_BOOKS, 4))


def fit_by_style(name: str, folds: Sequence[Sequence[Writing]]) -> Model:
    """All of a model like `prose` but its scorer of generated text and its reference."""
    networks = fit_networks(name, folds, _EFFORT)
    core = Core(networks[None], _SEARCH, {})
    by_group = {f"fold-{fold}": network for fold, network in networks.items()}
    examples = make_examples(
        _problems(folds), core, prose_only=True, networks=by_group, progress=progress
    )
    with_head = fit_seam_head(examples)
    core.network, whole = with_head(core.network), {n: with_head(n) for n in networks.values()}
    for analysis in (example.analysis for example in examples):
        analysis.sentences = replace(analysis.sentences, network=whole[analysis.sentences.network])
    # The encoder has not seen the first fold, so only that shows how sure it may be of new writers.
    unseen = [example for example in examples if example.problem.group == _FIRST_FOLD]
    fit_core(examples, core, calibrating=unseen, progress=progress)
    settings = settings_like("prose", name, examples)
    return Model(settings=settings, core=core, calibration=Calibration("", "", ()))


def with_measured_reference(model: Model, writings: Sequence[Writing], description: str) -> Model:
    """Give `model` a reference drawn from `writings`, none of which it has learned from."""
    assert model.core is not None
    counts = {w.corpus: _REFERENCE_TEXTS[w.corpus not in STUDENTS] for w in writings}
    chosen = drawn(writings, counts, np.random.default_rng(0))
    problems = [untouched(writing, str(number), "") for number, writing in enumerate(chosen)]
    examples = make_examples(problems, model.core, prose_only=True, progress=progress)
    return with_reference(model, examples, description, _WITH_VERDICTS)


def _prose_by_style() -> Model:
    return kept("prose-by-style", lambda: fit_by_style("prose", split().folds))


def fit_prose() -> Model:
    generated = kept("generated-prose", lambda: fit_generated(split().folds))
    measured = [writing for own in split().measured.values() for writing in own]
    model = replace(_prose_by_style(), generated=generated)
    return with_measured_reference(model, measured, "one-author texts of many genres")


def patchwork_problems() -> list[Problem]:
    return [problem for name in NAMES for problem in load(name)]


def fit_patchwork(problems: Sequence[Problem], prose: Preset = "prose") -> Model:
    return fit_model(problems, like="patchwork", name="patchwork", prose=prose, progress=progress)


def save_beside_network(model: Model, path: Path) -> None:
    """The file borrows the network's parts, if the network's own file lies in its folder."""
    network = path.with_name(RECIPES["network"].shipped.name)
    write_archive(path, "model", model.to_parts(), shares_with=filter(Path.exists, [network]))


def build_network(path: Path) -> None:
    core = _prose_by_style().core
    assert core is not None
    write_archive(path, "network", network_parts(core.network))


def build_prose(path: Path) -> None:
    save_beside_network(fit_prose(), path)


def build_patchwork(path: Path) -> None:
    save_beside_network(fit_patchwork(patchwork_problems(), latest("prose", path.parent)), path)


def build_forum(path: Path) -> None:
    threads, prose = forum_parts(data_folder() / "forum")["train"], latest("prose", path.parent)
    save_beside_network(
        fit_forum_model(threads, name="forum", prose=prose, progress=progress), path
    )
