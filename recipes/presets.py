"""The recipes of the presets, and of the network that they share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from diarize.cli.terminal import progress
from diarize.datasets.corpus import Writing
from diarize.datasets.loading import NAMES, data_folder, load
from diarize.datasets.problem import Problem
from diarize.datasets.splicing import untouched
from diarize.models.archive import write_archive
from diarize.models.calibration import LONG, WINDOW, Calibration, ReferenceDocument
from diarize.models.core import Core, Search, network_parts
from diarize.models.model import Model
from diarize.models.presets import Preset
from diarize.models.terms import NON_COMMERCIAL, SHARE_ALIKE
from diarize.network.model import Network
from diarize.pipeline.interruptions import ANALYSES
from diarize.training.examples import Example, make_examples
from diarize.training.fitting import fit_model, with_reference
from diarize.training.stages import fit_core, fit_interruptions, settings_like
from recipes.catalogue import RECIPES, latest
from recipes.generated.fitting import fit_generated
from recipes.long_problems import (
    collections,
    long_honest_problems,
    novel_problems,
    uneven_collection,
    window_problems,
    windows,
)
from recipes.long_texts import UNSEEN_NOVELISTS, read_novels
from recipes.network.fitting import Effort, fit_networks
from recipes.network.samples import balanced
from recipes.network.seams import SeamHead, fit_seam_head
from recipes.prose_corpora import (
    COMMERCIAL,
    LEFT_OUT,
    STUDENTS,
    corpus_shares,
    kept,
    split,
    training_prose,
)
from recipes.prose_problems import drawn, fold_problems
from recipes.sliver import sized

_SEARCH = Search(
    least_seam=0.025,
    min_blocks=10,
    max_blocks=96,
    runs=40,
    compared_words=6000,
    divided_handicap=1.0,
)
# Of the first fold, on which the regressions are fitted too, and of each other one.
_SPLICES, _COLLECTIONS, _BOOKS = (7000, 2200), (350, 70), 120
# The uneven collections of each fold, and the weight of a long text in the regressions.
_UNEVEN, _WEIGHT_OF_LONG = 55, 4
# The most windows of long texts from a corpus: in a fold, of the novels, and in the reference.
_WINDOWS, _WINDOWS_OF_NOVELS, _REFERENCE_WINDOWS = 18, 240, 250
_FIRST_FOLD, _LONG_REFERENCE = "fold-0", 130
# In these languages, writers left out show that the stated rate holds.
_WITH_VERDICTS = ("de", "el", "en", "es", "fr", "nl", "pt", "uk")
# The same for a model that knows no English student's essay, and where its allowance starts.
_WITH_VERDICTS_OF_OPEN, _SHORT_ESSAY = ("en", "es"), 600


class Variant(NamedTuple):
    """A model that is made by the recipe of `prose`.

    Attributes:
        name: The preset's.
        is_commercial: Whether every part learns only from corpora that allow commercial use.
        effort: How long its network is trained.
        size: Scales the numbers of splices and collections.
        reference_texts: The most in the reference from a corpus of students, and from another.
        allowance: As in `with_allowance`.
        length_allowance: As in `for_students`. With one, the reference is changed by that.
    """

    name: str
    is_commercial: bool
    effort: Effort
    size: float
    reference_texts: tuple[int, int]
    allowance: float = 0
    length_allowance: float = 0

    def usable(self, writings: Iterable[Writing]) -> list[Writing]:
        return [w for w in writings if not self.is_commercial or w.corpus in COMMERCIAL]

    @property
    def folds(self) -> list[list[Writing]]:
        return [self.usable(fold) for fold in split().folds]


PROSE = Variant("prose", False, Effort(steps=8000, draws=70_000), 1, (450, 150), allowance=0.15)
OPEN = Variant(
    "open", True, Effort(steps=2000, draws=25_000), 0.35, (450, 300), length_allowance=0.3
)


def _novels() -> list[Writing]:
    return [n for n in read_novels(data_folder() / "novels") if n.author not in UNSEEN_NOVELISTS]


def _problems(
    folds: Sequence[Sequence[Writing]], size: float
) -> tuple[list[Problem], list[Problem]]:
    """The problems that every part learns from, and further ones that the network never sees."""
    texts = {w: training_prose()[w] for fold in folds for w in fold if w in training_prose()}
    shares, chosen = corpus_shares(texts), list(enumerate(balanced(folds, texts)))
    splices = [sized(round(size * count), 20) for count in _SPLICES]
    problems = [p for n, fold in chosen for p in fold_problems(n, fold, shares, splices[n > 0])]
    further = []
    for number, fold in chosen:
        group, count = f"fold-{number}", round(size * _COLLECTIONS[number > 0])
        problems += collections(group, fold, shares, count)
        further += collections(group, fold, shares, round(size * _UNEVEN), uneven_collection)
    return problems + novel_problems(_FIRST_FOLD, _novels(), sized(_BOOKS, 4)), further


def _fit_by_style(variant: Variant) -> Model:
    networks = fit_networks(variant.name, variant.folds, variant.effort)
    core = Core(networks[None], _SEARCH, {})
    problems, further = _problems(variant.folds, variant.size)
    by_group = {f"fold-{fold}": network for fold, network in networks.items()}
    examples = make_examples(
        problems + further, core, prose_only=True, networks=by_group, progress=progress
    )
    excluded = set(map(id, further))
    of_network = [example for example in examples if id(example.problem) not in excluded]
    head = kept(f"{variant.name}-seam-head", lambda: fit_seam_head(of_network))
    core.network = head.added_to(core.network)
    whole = {network: head.added_to(network) for network in networks.values()}
    for analysis in (example.analysis for example in examples):
        analysis.sentences = replace(analysis.sentences, network=whole[analysis.sentences.network])
    # The encoder has not seen the first fold, so only that shows how sure it may be of new writers.
    # It has too few writers with many texts, so the long texts of all folds count.
    calibrating = [
        replace(
            example,
            weight=example.weight * (_WEIGHT_OF_LONG if example.problem.name == LONG else 1),
            could_have_more=example.problem.corpus != "novels",
        )
        for example in examples
        if example.problem.group == _FIRST_FOLD or example.problem.name == LONG
    ]
    fit_core(examples, core, calibrating=calibrating, progress=progress)
    settings = settings_like("prose", variant.name, examples)
    return Model(settings=settings, core=core, calibration=Calibration("", "", ()))


def _by_style(variant: Variant) -> Model:
    """The network, the outlier scorer, and the regressions of an essay and of a whole book."""
    return kept(f"{variant.name}-by-style", lambda: _fit_by_style(variant))


def _fold_networks(variant: Variant, core: Core) -> dict[str, Network]:
    """By group, the network whose comparison and backgrounds have not seen that fold."""
    networks = fit_networks(variant.name, variant.folds, variant.effort)
    head = SeamHead.of(core.network)
    return {f"fold-{fold}": head.added_to(network) for fold, network in networks.items()}


def _with_interruptions(variant: Variant) -> Model:
    """All of the model but its scorer of generated text and its reference."""
    model = _by_style(variant)
    assert model.core is not None
    problems = window_problems(_FIRST_FOLD, _novels(), sized(_WINDOWS_OF_NOVELS, 3))
    for number, fold in enumerate(variant.folds):
        problems += window_problems(f"fold-{number}", fold, sized(_WINDOWS, 1))
    by_group = _fold_networks(variant, model.core)
    examples = make_examples(
        problems, model.core, prose_only=True, networks=by_group, kind=ANALYSES[WINDOW]
    )
    fit_interruptions(examples, model.core, progress)
    return model


def _raised(one: ReferenceDocument, odds: float, model: Model) -> ReferenceDocument:
    if one.kind != "honest" or not odds:
        return one
    shift = odds / model.settings.statistic_scale
    return one._replace(score=round(float(expit(logit(one.score) + shift)), 6))


def with_allowance(model: Model, allowance: float) -> Model:
    """Raise the reference's texts from corpora that the model knows by `allowance`, in log odds.

    Honest texts score higher in a genre that the model has not met, which is what users bring.
    """
    known = tuple(
        _raised(one, allowance * (one.corpus not in LEFT_OUT), model)
        for one in model.calibration.known
    )
    return replace(model, calibration=replace(model.calibration, known=known))


def for_students(model: Model, length_allowance: float) -> Model:
    """Make a reference without English students cautious enough for their long papers.

    A text is raised by `length_allowance`, in log odds, for each factor of e by which it is longer
    than a short essay. Only the languages in which the rate is then shown to hold stay.
    """
    known = tuple(
        _raised(one, length_allowance * max(np.log(one.words / _SHORT_ESSAY), 0), model)
        for one in model.calibration.known
        if one.language in _WITH_VERDICTS_OF_OPEN
    )
    calibration = replace(model.calibration, known=known, pooled=_WITH_VERDICTS_OF_OPEN)
    return replace(model, calibration=calibration)


def _reference_examples(variant: Variant, core: Core) -> Iterator[Example]:
    """Untouched texts, long texts and their windows, by writers that are new to the network."""
    writings = variant.usable(writing for own in split().measured.values() for writing in own)
    counts = {w.corpus: variant.reference_texts[w.corpus not in STUDENTS] for w in writings}
    stretches = windows([*writings, *_novels()], np.random.default_rng(0))
    of_stretches = {writing.corpus: sized(_REFERENCE_WINDOWS, 2) for writing in stretches}
    for kind, texts, most in (("honest", writings, counts), (WINDOW, stretches, of_stretches)):
        chosen = enumerate(drawn(texts, most, np.random.default_rng(0)))
        problems = [untouched(writing, str(number), "") for number, writing in chosen]
        yield from make_examples(problems, core, prose_only=True, kind=ANALYSES[kind])
    problems = long_honest_problems(writings, _novels(), sized(_LONG_REFERENCE, 2))
    # The measured writers have too few long texts to show a tail.
    for number, fold in enumerate(variant.folds):
        own = long_honest_problems(fold, (), sized(_LONG_REFERENCE, 1))
        problems += [replace(problem, group=f"fold-{number}") for problem in own]
    by_group = _fold_networks(variant, core)
    yield from make_examples(
        problems, core, prose_only=True, networks=by_group, kind=ANALYSES[LONG]
    )


def fit_variant(variant: Variant) -> Model:
    generated = kept(
        f"generated-{variant.name}",
        lambda: fit_generated(split().folds, commercial=variant.is_commercial),
    )
    terms = SHARE_ALIKE if variant.is_commercial else NON_COMMERCIAL
    model = kept(f"{variant.name}-with-interruptions", lambda: _with_interruptions(variant))
    model = replace(model, generated=generated, terms=terms)
    assert model.core is not None
    examples = _reference_examples(variant, model.core)
    model = with_reference(model, examples, "one-author texts of many genres", _WITH_VERDICTS)
    model = with_allowance(model, variant.allowance)
    return for_students(model, variant.length_allowance) if variant.length_allowance else model


def patchwork_problems() -> list[Problem]:
    return [problem for name in NAMES for problem in load(name)]


def fit_patchwork(problems: Sequence[Problem], prose: Preset = "prose") -> Model:
    return fit_model(problems, like="patchwork", name="patchwork", prose=prose, progress=progress)


def save_beside(model: Model, path: Path, *recipes: str) -> None:
    """The file borrows the parts that it shares with the files of `recipes` in its folder."""
    others = [path.with_name(RECIPES[name].shipped.name) for name in recipes]
    write_archive(path, "model", model.to_parts(), shares_with=filter(Path.exists, others))


def build_network(path: Path) -> None:
    core = _by_style(PROSE).core
    assert core is not None
    write_archive(path, "network", network_parts(core.network))


def build_prose(path: Path) -> None:
    save_beside(fit_variant(PROSE), path, "network")


def build_open(path: Path) -> None:
    fit_variant(OPEN).save(path)


def build_patchwork(path: Path) -> None:
    model = fit_patchwork(patchwork_problems(), latest("prose", path.parent))
    save_beside(model, path, "network", "prose")
